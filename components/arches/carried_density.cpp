#include "arches/carried_density.hpp"

namespace selvage::components::fire {
namespace {

constexpr const char* carried_label = ".carried density";
constexpr const char* rate_label = ".relaxation rate";

Min<> least_density_guess() { return Min<>(".least density guess"); }

struct CarryDensity {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<Vec3> velocity,
                                  Optional<In<double>> mass_source, Out<double> next,
                                  double& least_guess) const {
    const double rate =
        mass_source.value_or(p, 0.0) - outflow(density, velocity, p, inverse_spacing);
    const double guess = density[p] + p.dt() * rate;
    next[p] = density[p] > 0 && guess > 0 ? guess : density[p];
    least_guess = density[p] > 0 ? guess : 1;
  }
};

struct BlendDensity {
  static constexpr HeavyKernel on_gpu{};
  flow::Blend blend;

  KOKKOS_FUNCTION void operator()(Point p, In<double> first, In<double> stepped,
                                  Out<double> next) const {
    next[p] = blend(first[p], stepped[p]);
  }
};

struct AdoptDensity {
  static constexpr HeavyKernel on_gpu{};
  double relaxation;

  KOKKOS_FUNCTION void operator()(Point p, In<double> carried, InOut<double> density,
                                  Out<double> rate) const {
    rate[p] = relaxation * (density[p] - carried[p]) / p.dt();
    density[p] = carried[p];
  }
};

}  // namespace

Version<> carry_density(Stage& stage, const StageStart& start) {
  const SourceSum sources(stage, stage.setup.mass_sources);
  stage.tasks.kernel("carry density", CarryDensity{inverse_spacing(stage.tasks.grid())},
                     start.density.read(halo::faces(1)), start.carrier.read(to_high_faces),
                     sources.read(), computes(stage.renew(carried_label, Renewal::passing)),
                     computes(least_density_guess()));
  return stage.newest(carried_label);
}

void check_density_guess(Stage& stage) {
  if (!stage.setup.redoes_negative_density) return;
  stage.tasks.redo_if(when([](double least) { return least < 0; }, least_density_guess()),
                      "the flow takes more from a cell than it holds");
}

void blend_carried_density(Stage& stage) {
  const auto stepped = stage.read(carried_label);
  stage.tasks.kernel("blend", BlendDensity{stage.scheme().blend},
                     reads(old(stage.lasting(label::density))), stepped,
                     computes(stage.renew(carried_label, Renewal::passing)));
}

void adopt_carried_density(Stage& stage, const CellField<double>& density) {
  stage.tasks.kernel("adopt density", AdoptDensity{stage.setup.relaxation.value_or(1)},
                     stage.read(carried_label), modifies(density),
                     computes(stage.renew(rate_label, Renewal::passing)));
}

CellField<double> relaxation_rate(const Stage& stage) { return stage.newest(rate_label).field; }

}  // namespace selvage::components::fire
