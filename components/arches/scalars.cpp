// Convection, diffusion and sources of the scalars that the gas carries.
#include "arches/scalar_flux.hpp"

namespace selvage::components::fire {
namespace {

struct StartField {
  const Profile* profile;
  void operator()(Point p, In<double> fraction, Out<double> field) const {
    field[p] = fraction[p] > 0 ? (*profile)(p) : 0;
  }
};

struct SumSources {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  double weights[most_sources] = {};

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, PerMaterial<In<double>> rates, Out<double> sum) const {
    ValueAt<P> total = 0;
    for (int n = 0; n < rates.size(); ++n) total += weights[n] * rates(p, n);
    sum[p] = total;
  }
};

struct Transport {
  static constexpr HeavyKernel on_gpu{.registers = 80};
  ScalarFlux flux;
  Clipping clipping;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, In<double> eddy, In<double> scalar,
                                  Optional<In<double>> molecular, Optional<In<double>> source,
                                  In<double> new_density, Out<double> next) const {
    const ScalarGain gain = flux.of_cell({openings, density, velocity, eddy, scalar, molecular}, p);
    const double rate = gain.convected + gain.diffused + source.value_or(p, 0.0);
    const bool is_gas = Openings{openings[p]}.is_open();
    next[p] = clipping(is_gas ? (density[p] * scalar[p] + p.dt() * rate) / new_density[p] : 0);
  }
};

/// The terms of the equation, for the whole cell.
struct ShowTerms {
  static constexpr HeavyKernel on_gpu{};
  ScalarFlux flux;
  double volume;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, In<double> eddy, In<double> scalar,
                                  Optional<In<double>> molecular, Optional<In<double>> source,
                                  Out<double> convection, Out<double> diffusion,
                                  Out<double> sum) const {
    const ScalarGain gain = flux.of_cell({openings, density, velocity, eddy, scalar, molecular}, p);
    convection[p] = -volume * gain.convected;
    diffusion[p] = volume * gain.diffused;
    sum[p] = volume * (gain.convected + gain.diffused + source.value_or(p, 0.0));
  }
};

/// As in Uintah, a value that the stage has clipped stays at its bound.
struct BlendScalar {
  static constexpr HeavyKernel on_gpu{};
  flow::Blend blend;
  Clipping clipping;

  KOKKOS_FUNCTION void operator()(Point p, In<double> first_density, In<double> first,
                                  In<double> density, In<double> stepped, Out<double> next) const {
    const double mass = blend(first_density[p], density[p]);
    const double mean = blend(first_density[p] * first[p], density[p] * stepped[p]) / mass;
    next[p] = mass > 0 && !clipping.takes(stepped[p]) ? mean : stepped[p];
  }
};

}  // namespace

SourceSum::SourceSum(Stage& stage, const std::vector<WeightedSource>& sources)
    : is_present_(!sources.empty()), sum_(stage.newest(is_present_ ? sources[0].label : ".none")) {
  if (sources.empty() || (sources.size() == 1 && sources[0].weight == 1)) return;
  SumSources kernel;
  std::vector<std::string> labels;
  for (const WeightedSource& source : sources) {
    kernel.weights[labels.size()] = source.weight;
    labels.push_back(source.label);
  }
  sum_ = {stage.temporary("sources"), false};
  stage.tasks.kernel("sum sources", kernel, stage.read_all(labels), computes(sum_.field));
}

void start_field(Stage& stage, const Profile& profile, const CellField<double>& field) {
  stage.tasks.host_kernel("start", StartField{&profile}, reads(volume_fraction()), computes(field));
}

void transport(Stage& stage, const Scalar& scalar, const StageStart& start,
               const Version<>& density) {
  const SourceSum sources(stage, scalar.sources);
  count_inflow(stage, scalar, start);
  const Grid& grid = stage.tasks.grid();
  const Version<> before = stage.newest(scalar.label);
  const ScalarFlux flux(scalar, grid);
  with_scalar(stage, "transport", Transport{flux, scalar.clipping}, {}, scalar, before, start,
              sources.read(), density.read(), computes(stage.renew(scalar.label)));
  if (!stage.is_last()) return;
  with_scalar(stage, "show", ShowTerms{flux, cell_volume(grid)}, {}, scalar, before, start,
              sources.read(), computes(stage.lasting(scalar.label + "_Fconv")),
              computes(stage.lasting(scalar.label + "_Fdiff")),
              computes(stage.lasting(scalar.label + "_RHS")));
}

void start_scalar(Stage& stage, const Scalar& scalar) {
  start_field(stage, scalar.start, stage.renew(scalar.label));
  for (const char* term : {"_Fconv", "_Fdiff", "_RHS"})
    stage.tasks.kernel("clear", Fill<double>{}, computes(stage.lasting(scalar.label + term)));
}

void blend_with_start(Stage& stage, const Scalar& scalar, const Version<>& density) {
  const auto stepped = stage.read(scalar.label);
  stage.tasks.kernel("blend", BlendScalar{stage.scheme().blend, scalar.clipping},
                     reads(old(stage.lasting(label::density))),
                     reads(old(stage.lasting(scalar.label))), density.read(), stepped,
                     computes(stage.renew(scalar.label)));
}

}  // namespace selvage::components::fire
