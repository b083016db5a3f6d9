// Uintah's poisson1 and benchmark: one Jacobi sweep of Laplace's equation a step, on nodes.
// In Uintah the two differ only in extra nodes, which neither ever reads.
#include <selvage/selvage.hpp>

#include "components.hpp"

namespace selvage::components {
namespace {

struct Zero {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> phi, double& /*residual*/) const {
    phi[p] = 0;
  }
};

struct Set {
  double value;
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> phi) const { phi[p] = value; }
};

struct Hold {
  KOKKOS_FUNCTION void operator()(Point p, In<double> phi, Out<double> next) const {
    next[p] = phi[p];
  }
};

struct Jacobi {
  KOKKOS_FUNCTION void operator()(Point p, In<double> phi, Out<double> next,
                                  double& residual) const {
    const double mean = (1.0 / 6) * (phi[p + unit(0)] + phi[p - unit(0)] + phi[p + unit(1)] +
                                     phi[p - unit(1)] + phi[p + unit(2)] + phi[p - unit(2)]);
    residual = (mean - phi[p]) * (mean - phi[p]);
    next[p] = mean;
  }
};

class Poisson : public Component {
 public:
  explicit Poisson(Input input) : dt_(input.non_negative<double>("delt")) {
    input.ignore("maxresidual", "each step is one sweep");
  }

  void initialize(Tasks& tasks) override {
    tasks.kernel("zero", Zero{}, computes(phi_), computes(residual_));
    for (const Face face : all_faces) {  // Where sides meet, the later one wins.
      for (const auto& [region, condition] : tasks.boundary_zones("Phi", face, Centring::node)) {
        if (condition.kind != "Dirichlet") {
          condition.entry.notice("as in Uintah, this holds phi at its value, whatever 'var' says");
        }
        tasks.kernel("set " + std::string(name_of(face)), Set{condition.value<double>()},
                     on(region), modifies(phi_));
      }
    }
  }

  void advance(Tasks& tasks) override {
    tasks.step_size(dt_);
    tasks.kernel("sweep", Jacobi{}, on(region::interior()), reads(old(phi_), halo::faces(1)),
                 computes(phi_), computes(residual_));
    tasks.kernel("keep boundary", Hold{}, on(region::boundary()), reads(old(phi_)), computes(phi_));
  }

 private:
  double dt_;
  NodeField<double> phi_{"phi"};
  Sum<> residual_{"residual"};
};

}  // namespace

ComponentType poisson1() { return component<Poisson>("poisson1", "Poisson"); }
ComponentType benchmark() { return component<Poisson>("benchmark", "Poisson"); }

}  // namespace selvage::components
