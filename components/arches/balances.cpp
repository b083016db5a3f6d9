#include "arches/balances.hpp"

#include <sstream>

#include "arches/scalar_flux.hpp"

namespace selvage::components::fire {
namespace {

/// Adds what passes a face into the domain to what has come in or left, by the way of the flow.
SELVAGE_FUNCTION void book(Vec3& moved, double mass, double amount) {
  moved[0] += mass >= 0 ? amount : 0;
  moved[1] -= mass >= 0 ? 0 : amount;
}

struct CountScalarFlow {
  static constexpr HeavyKernel on_gpu{};
  ScalarFlux flux;
  double weight;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, In<double> eddy, In<double> scalar,
                                  Optional<In<double>> molecular, Vec3& moved) const {
    for (int face = 0; face < 6; ++face) {
      if (!Openings{openings[p]}.is_at_side(face / 2, 2 * (face % 2) - 1)) continue;
      ScalarGain gain;
      flux.add(gain, {openings, density, velocity, eddy, scalar, molecular}, p, face / 2,
               2 * (face % 2) - 1);
      book(moved, gain.mass, weight * p.dt() * (gain.convected + gain.diffused));
    }
  }
};

struct CountMassFlow {
  static constexpr HeavyKernel on_gpu{};
  Vec3 areas;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, Vec3& moved) const {
    const Openings open{openings[p]};
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const int sign = 2 * (face % 2) - 1;
      if (!open.is_at_side(axis, sign) || !open.has_open_face(axis, sign)) continue;
      const double mass =
          -sign * areas[axis] * mass_flux(density, velocity, p + face % 2 * unit(axis), axis);
      book(moved, mass, p.dt() * mass);
    }
  }
};

struct CountSupply {
  static constexpr HeavyKernel on_gpu{};
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, Optional<In<double>> rate,
                                  Vec3& moved) const {
    moved[2] = Openings{openings[p]}.is_open() ? weight * p.dt() * rate[p] : 0;
  }
};

struct CountContent {
  static constexpr HeavyKernel on_gpu{};
  double volume;
  KOKKOS_FUNCTION void operator()(Point p, In<double> density, Optional<In<double>> scalar,
                                  double& content) const {
    content = volume * density[p] * scalar.value_or(p, 1.0);
  }
};

struct ClearTotals {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Vec3& totals) const { totals = {}; }
};

struct AddStep {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Vec3 before, Vec3 moved, Vec3& totals) const {
    totals = before + moved;
  }
};

/// The name of the balance that a scalar has, if any.
std::optional<std::string> balance_of(const Setup& setup, const Scalar& scalar) {
  if (scalar.label == setup.enthalpy) return Balance::energy;
  return std::ranges::count(setup.mixing.inputs, scalar.label) > 0 ? std::optional(scalar.label)
                                                                   : std::nullopt;
}

void count_supply(Stage& stage, const std::string& name, std::vector<WeightedSource> sources,
                  double weight) {
  for (const auto& source : stage.setup.sources) {
    if (!source->is_exchange || (name != Balance::mass && name != Balance::energy)) continue;
    std::erase_if(sources, [&](const WeightedSource& each) {
      return std::ranges::count(source->rates, each.label) > 0;
    });
  }
  if (sources.empty()) return;
  stage.tasks.kernel("balance", CountSupply{weight * cell_volume(stage.tasks.grid())},
                     reads(openings()), SourceSum(stage, sources).read(),
                     computes(Balance(stage, name).moved));
}

std::string describe_balance(const std::string& title, double last, double first,
                             const Vec3& moved) {
  const double change = last - first;
  const double error = change - (moved[0] - moved[1] + moved[2]);
  const double size = std::max({std::abs(first), std::abs(last), std::abs(moved[0]),
                                std::abs(moved[1]), std::abs(moved[2])});
  std::ostringstream line;
  line.precision(6);
  line << title << ": in " << moved[0] << ", out " << moved[1] << ", from sources " << moved[2]
       << ", held " << first << " to " << last;
  line.precision(2);
  line << "; error " << error << ", or " << (size > 0 ? std::abs(error) / size : 0)
       << " of the largest";
  return line.str();
}

void declare_balance(Stage& stage, const std::string& name,
                     const std::optional<std::string>& scalar) {
  Tasks& tasks = stage.tasks;
  const Balance balance(stage, name);
  const Sum<Vec3> totals(name + "_moved");
  tasks.kernel("balance", CountContent{cell_volume(tasks.grid())}, on(region::domain()),
               stage.read(label::density),
               only_if(scalar.has_value(), stage.read(scalar.value_or(label::density))),
               computes(balance.content));
  tasks.kernel("balance", ClearTotals{}, on_first_cell(tasks),
               computes(stage.is_initial ? totals : balance.moved));
  if (stage.is_initial) return;
  tasks.kernel("balance", AddStep{}, on_first_cell(tasks), reads(old(totals)), reads(balance.moved),
               computes(totals));
  const bool is_stream = name != Balance::mass && name != Balance::energy;
  tasks.report([title = is_stream ? "balance of the elements in " + name : "balance of " + name](
                   double last, double first,
                   Vec3 moved) { return describe_balance(title, last, first, moved); },
               balance.content, Sum<>("first_" + name), totals);
}

}  // namespace

void count_inflow(Stage& stage, const Scalar& scalar, const StageStart& start) {
  const std::optional<std::string> name = balance_of(stage.setup, scalar);
  if (!name) return;
  const double weight = stage.scheme().weight;
  const Grid& grid = stage.tasks.grid();
  count_supply(stage, *name, scalar.sources, weight);
  if (stage.domain.faces().empty()) return;
  with_scalar(stage, "balance", CountScalarFlow{{scalar, grid}, weight * cell_volume(grid)},
              stage.domain.rim(false), scalar, stage.newest(scalar.label), start,
              computes(Balance(stage, *name).moved));
}

void count_mass(Stage& stage, const StageStart& gas, double weight) {
  const Grid& grid = stage.tasks.grid();
  count_supply(stage, Balance::mass, stage.setup.mass_sources, weight);
  if (stage.domain.faces().empty()) return;
  stage.tasks.kernel("balance", CountMassFlow{weight * cell_volume(grid) * inverse_spacing(grid)},
                     stage.domain.rim(false), reads(openings()), gas.density.read(halo::faces(1)),
                     gas.velocity.read(to_high_faces),
                     computes(Balance(stage, Balance::mass).moved));
}

void declare_balances(Stage& stage) {
  const Setup& setup = stage.setup;
  // In Uintah's scheme continuity holds with the flows at the end of the step.
  if (!stage.is_initial && !setup.relaxation) count_mass(stage, StageStart(stage), 1);
  declare_balance(stage, Balance::mass, std::nullopt);
  for (const Scalar& scalar : setup.scalars) {
    if (const std::optional<std::string> name = balance_of(setup, scalar))
      declare_balance(stage, *name, scalar.label);
  }
  if (stage.is_initial || !setup.enthalpy) return;
  stage.tasks.report(
      [](double most) {
        return "enthalpy beyond the table's heat losses in the last step: at most " +
               std::to_string(std::lround(most)) + " J/kg";
      },
      enthalpy_beyond_table());
}

}  // namespace selvage::components::fire
