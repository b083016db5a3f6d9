// Totals of what passes the sides: how much of a fuel burns, and how well a scalar is kept.
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire {
namespace gas_models {
namespace {

/// What a unit of mass carries: a constant, plus a multiple of the sum of some fields.
struct Load {
  double offset = 1;
  double factor = 1;

  SELVAGE_FUNCTION double in(const PerMaterial<In<double>>& fields, const Int3& cell) const {
    double sum = 0;
    for (int n = 0; n < fields.size(); ++n) sum += fields[n][cell];
    return offset + factor * sum;
  }
};

struct SumSideFlows {
  static constexpr HeavyKernel on_gpu{};
  Load load;
  Vec3 areas;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, PerMaterial<In<double>> fields, double& in,
                                  double& out) const {
    const Openings open{openings[p]};
    Vec<double, 2> flows{};
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int sign = 2 * (face % 2) - 1;
      if (!open.is_at_side(axis, sign) || !open.has_open_face(axis, sign)) continue;
      const double leaving =
          sign * areas[axis] * mass_flux(density, velocity, p + face % 2 * unit(axis), axis);
      const double carried = 0.5 * (load.in(fields, p) + load.in(fields, p + sign * unit(axis)));
      flows[0] += math::max(-leaving, 0) * carried;
      flows[1] += math::max(leaving, 0) * carried;
    }
    in = flows[0];
    out = flows[1];
  }
};

struct SumGains {
  static constexpr HeavyKernel on_gpu{};
  Load load;
  double volume;

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, PerMaterial<In<double>> fields,
                                  In<double> old_density, PerMaterial<In<double>> old_fields,
                                  Optional<In<double>> source, double& accumulated,
                                  double& supplied) const {
    const double change = density[p] * load.in(fields, p) - old_density[p] * load.in(old_fields, p);
    accumulated = volume * change / p.dt();
    supplied = density[p] > 0 ? volume * source.value_or(p, 0.0) : 0;
  }
};

struct ClearSum {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double& sum) const { sum = 0; }
};

struct FindEfficiency {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double unburnt, double all,
                                  double& efficiency) const {
    efficiency = all > 1e-16 && unburnt > 1e-16 ? 1 - unburnt / all : 1;
  }
};

struct FindResidual {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double in, double out, double accumulated,
                                  double supplied, double& residual) const {
    residual = out - in + accumulated - supplied;
  }
};

void clear_sum(Stage& stage, const Sum<>& sum) {
  stage.tasks.kernel("clear", ClearSum{}, on_first_cell(stage.tasks), computes(sum));
}

void sum_side_flows(Stage& stage, const Load& load, const std::vector<std::string>& fields,
                    const Sum<>& in, const Sum<>& out) {
  if (stage.domain.faces().empty()) {
    clear_sum(stage, in);
    clear_sum(stage, out);
    return;
  }
  const Grid& grid = stage.tasks.grid();
  stage.tasks.kernel("side flows", SumSideFlows{load, cell_volume(grid) * inverse_spacing(grid)},
                     stage.domain.rim(false), reads(openings()),
                     stage.read(label::density, halo::faces(1)),
                     stage.read<Vec3>(label::velocity, to_high_faces),
                     stage.read_all(fields, halo::faces(1)), computes(in), computes(out));
}

class CombustionEfficiency final : public Model {
 public:
  CombustionEfficiency(const Input& block, Setup& setup)
      : label_(block.get<std::string>("@label")),
        unburnt_(setup.use(block, "phi_label")),
        in_fuel_(positive(block, "phi_at_feq1")) {
    const Input fractions = block.child("mixture_fraction");
    fractions_.push_back(setup.use(fractions, "@mf_label_1"));
    if (fractions.choice("@N", {"1", "2"}) == "2")
      fractions_.push_back(setup.use(fractions, "@mf_label_2"));
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::started && phase != Phase::end_step) return;
    const Sum<> unburnt(label_ + "_numerator");
    const Sum<> all(label_ + "_denominator");
    const Sum<> entering("." + label_ + " entering");
    sum_side_flows(stage, {0, 1}, {unburnt_}, entering, unburnt);
    sum_side_flows(stage, {0, in_fuel_}, fractions_, entering, all);
    stage.tasks.kernel("efficiency", FindEfficiency{}, on_first_cell(stage.tasks), reads(unburnt),
                       reads(all), computes(Sum<>(label_)));
  }

 private:
  std::string label_;
  std::string unburnt_;
  double in_fuel_;
  std::vector<std::string> fractions_;
};

class MassBalance final : public Model {
 public:
  MassBalance(const Input& block, Setup& setup) : label_(block.get<std::string>("@label")) {
    if (const std::optional<Input> scalar = block.find_child("scalar")) {
      scalar_ = setup.use(*scalar, "@label");
      load_ = block.flag("one_minus_scalar") ? Load{1, -1} : Load{0, 1};
    }
    if (const std::optional<Input> source = block.find_child("source"))
      source_ = setup.use(*source, "@label");
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::started && phase != Phase::end_step) return;
    const Sum<> in(label_ + "_in");
    const Sum<> out(label_ + "_out");
    const Sum<> accumulated(label_ + "_accum");
    const Sum<> supplied(label_ + "_source");
    sum_side_flows(stage, load_, {scalar_}, in, out);
    if (stage.is_initial) {
      clear_sum(stage, accumulated);
      clear_sum(stage, supplied);
    } else {
      const std::vector<CellField<double>> scalars{stage.lasting(scalar_)};
      stage.tasks.kernel("gains", SumGains{load_, cell_volume(stage.tasks.grid())},
                         on(region::domain()), stage.read(label::density), reads(scalars),
                         reads(old(stage.lasting(label::density))), reads(old(scalars)),
                         only_if(source_.has_value(), stage.read(source_.value_or(scalar_))),
                         computes(accumulated), computes(supplied));
    }
    stage.tasks.kernel("residual", FindResidual{}, on_first_cell(stage.tasks), reads(in),
                       reads(out), reads(accumulated), reads(supplied), computes(Sum<>(label_)));
  }

 private:
  std::string label_;
  Load load_{1, 0};
  std::string scalar_ = label::density;  ///< For the mass itself, any field will do.
  std::optional<std::string> source_;
};

}  // namespace
}  // namespace gas_models

void add_calculators(const Input& arches, Setup& setup) {
  const std::optional<Input> list = arches.find_child("EfficiencyCalculator");
  if (!list) return;
  Models calculators;
  calculators.add<gas_models::CombustionEfficiency>("combustion_efficiency")
      .add<gas_models::MassBalance>("mass_balance");
  for (const Input& each : list->children("calculator"))
    setup.models.push_back(calculators.make(each, setup));
}

}  // namespace selvage::components::fire
