// The temperatures that radiation sees in intrusions and beyond the sides.
#include "arches/flow.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

struct HeatIntrusions {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, InTable<0> temperatures, In<std::int32_t> zone,
                                  InOut<double> temperature) const {
    if (zone[p] >= 0) temperature[p] = temperatures[zone[p]];
  }
};

/// The table has a factor on the cell inside, and an offset, for each zone.
struct SetBeyond {
  static constexpr HeavyKernel on_gpu{};
  Int3 inwards;
  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<std::int32_t> zone,
                                  InOut<double> field) const {
    field[p] = rules[2 * zone[p]] * field[p + inwards] + rules[2 * zone[p] + 1];
  }
};

}  // namespace

void heat_intrusions(Stage& stage) {
  std::vector<double> temperatures;
  temperatures.reserve(stage.setup.intrusions.size());
  for (const Intrusion& intrusion : stage.setup.intrusions)
    temperatures.push_back(intrusion.temperature);
  if (temperatures.empty()) return;
  stage.tasks.kernel("heat intrusions", HeatIntrusions{},
                     reads(constants("intrusions", temperatures)), reads(zone_numbers()),
                     modifies(stage.newest(label::temperature).field));
}

void set_extra_cells(Stage& stage, const std::string& label, const CellField<double>& field) {
  const Domain& domain = stage.domain;
  if (domain.zones().empty()) return;
  std::vector<double> numbers;
  for (const Zone& zone : domain.zones()) {
    const BoundaryCondition given = domain.condition(zone, label);
    const bool is_gradient = given.entry.choice("@var", {"Dirichlet", "Neumann", "ForcedDirichlet",
                                                         "Tabulated"}) == "Neumann";
    const int axis = axis_of(zone.face);
    const double distance = outward(zone.face)[axis] * stage.tasks.grid().spacing[axis];
    numbers.insert(numbers.end(), {is_gradient ? 1.0 : 0.0,
                                   domain.value(zone, given) * (is_gradient ? distance : 1)});
  }
  const LookupTable<0> rules = constants(label + " on the sides", numbers);
  stage.tasks.kernel("side", Fill<double>{}, on(region::extra()), computes(field));
  for (const Face face : domain.faces()) {
    stage.tasks.kernel("side", SetBeyond{-1 * outward(face)}, domain.beyond(face), reads(rules),
                       reads(zone_numbers()), modifies(field, halo::toward(opposite(face), 1)));
  }
}

void set_radiation_temperature(Stage& stage) {
  if (!stage.setup.provides(label::radiation_temperature)) return;
  const CellField<double> field = stage.renew(label::radiation_temperature, region::all());
  stage.tasks.kernel("radiation temperature", CopyValue<double>{}, stage.read(label::temperature),
                     computes(field));
  set_extra_cells(stage, label::radiation_temperature, field);
}

}  // namespace selvage::components::fire
