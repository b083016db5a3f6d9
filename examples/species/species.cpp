// Species that diffuse and react. The input names them, and gives their diffusivities and a table
// of rates by temperature. Each species decays into the next:
//
//   dY[s]/dt = D[s] laplacian(Y[s]) + k[s-1](T) Y[s-1] - k[s](T) Y[s]
#include <selvage/lookup_table.hpp>
#include <selvage/selvage.hpp>

#include <cmath>
#include <numbers>

using namespace selvage;

namespace {

/// The temperature rises along y. The first species starts as a wave along x, and the others at 0.
struct Start {
  double cold;
  double hot;
  Vec3 lower;
  Vec3 size;

  KOKKOS_FUNCTION void operator()(Point p, Out<double> temperature, Out<double[]> y) const {
    const Vec3 r = p.position() - lower;
    temperature[p] = cold + (hot - cold) * r[1] / size[1];
    y(p, 0) = 1 + 0.5 * std::cos(std::numbers::pi * r[0] / size[0]);
    for (int s = 1; s < y.size(); ++s) y(p, s) = 0;
  }
};

/// A forward Euler step of species `s`.
struct React {
  KOKKOS_FUNCTION void operator()(Point p, int s, In<double[]> y, In<double> temperature,
                                  InTable<1> rates, InTable<0> diffusivity,
                                  Out<double[]> next) const {
    const auto k = rates.at(temperature[p]);
    // A factor, and not an `if` around the lookup, lets the loop over the points be vectorised.
    const double has_parent = s > 0 ? 1 : 0;
    const int parent = s > 0 ? s - 1 : 0;
    const double made = has_parent * k[parent] * y(p, parent);
    next(p, s) = y(p, s) + p.dt() * (diffusivity[s] * laplacian(y, p, s) + made - k[s] * y(p, s));
  }
};

/// The longest step that keeps species `s` from turning negative.
struct Limit {
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, int s, In<double> temperature, InTable<1> rates,
                                  InTable<0> diffusivity, double& step) const {
    const double decay = rates.at(temperature[p])[s];
    step = 1 / (decay + 2 * diffusivity[s] * dot(inverse_spacing, inverse_spacing));
  }
};

struct Weigh {
  KOKKOS_FUNCTION void operator()(Point p, int s, In<double[]> y, double& mass) const {
    const Vec3 h = p.spacing();
    mass = y(p, s) * (h[0] * h[1] * h[2]);
  }
};

class Species : public Component {
 public:
  explicit Species(Input input)
      : cold_(input.get<double>("cold")),
        hot_(input.get<double>("hot")),
        y_("Y", input.child("names"), walls::neumann(0)),
        diffusivity_("diffusivity", input.child("diffusivity"), y_.size()),
        rates_("rates", input.child("rates"), y_.size()) {}

  void initialize(Tasks& tasks) override {
    const Grid& grid = tasks.grid();
    tasks.kernel("start", Start{cold_, hot_, grid.lower(), grid.upper() - grid.lower()},
                 computes(temperature_), computes(y_));
    measure(tasks);
  }

  void advance(Tasks& tasks) override {
    tasks.kernel("react", React{}, over(y_), reads(old(y_), halo::faces(1)), reads(temperature_),
                 reads(rates_), reads(diffusivity_), computes(y_));
    measure(tasks);
    tasks.step_size(stable_step_);
  }

 private:
  void measure(Tasks& tasks) const {
    tasks.kernel("limit", Limit{tasks.grid().inverse_spacing()}, over(y_), reads(temperature_),
                 reads(rates_), reads(diffusivity_), computes(stable_step_));
    tasks.kernel("weigh", Weigh{}, over(y_), reads(y_), computes(mass_));
  }

  double cold_;
  double hot_;
  CellField<double[]> y_;
  LookupTable<0> diffusivity_;
  LookupTable<1> rates_;
  CellField<double> temperature_{"temperature"};
  Sum<double[]> mass_{"mass", y_.members()};
  Min<> stable_step_{"stable_step"};
};

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, component<Species>("species")); }
