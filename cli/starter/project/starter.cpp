// The heat equation, du/dt = D laplacian(u), in a unit cube whose walls are held at 0.
#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

#include <numbers>

using namespace selvage;

struct WarmCentre {  // A kernel handles one point.
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    const Vec3 angle = p.position() * std::numbers::pi;
    u[p] = math::sin(angle[0]) * math::sin(angle[1]) * math::sin(angle[2]);
  }
};

struct Conduct {  // Its views arrive in the order in which the task declares them.
  double diffusivity;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next, double& peak) const {
    next[p] = u[p] + p.dt() * diffusivity * laplacian(u, p);
    peak = next[p];
  }
};

class StarterModel : public Component {
 public:
  explicit StarterModel(Input input) : diffusivity_(input.non_negative<double>("diffusivity")) {}

  void initialize(Tasks& tasks) override { tasks.kernel("warm", WarmCentre{}, computes(u_)); }

  void advance(Tasks& tasks) override {
    const Vec3 dx = tasks.grid().spacing;
    const Vec3 inverse{1 / dx[0], 1 / dx[1], 1 / dx[2]};
    const double stable = 1 / (2 * diffusivity_ * dot(inverse, inverse));
    tasks.step_size(stable / 2, stable);
    tasks.kernel("conduct", Conduct{diffusivity_}, reads(old(u_), halo::faces(1)), computes(u_),
                 computes(peak_));
  }

 private:
  double diffusivity_;
  CellField<double> u_{"u", walls::dirichlet(0.0)};
  Max<> peak_{"peak"};
};

int main(int argc, char** argv) {
  return run(argc, argv, component<StarterModel>("starter", "Starter"));
}
