#include "arches/walls/cells.hpp"

#include <selvage/boxes.hpp>

namespace selvage::components::fire::wall {
namespace {

struct FindExposure {
  Int3 below;  ///< How far the halo reaches.
  Int3 above;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type,
                                  InOut<std::int32_t> exposure) const {
    std::int32_t bits = 0;
    for (int face = 0; face < 6; ++face) {
      const int reach = face % 2 == 0 ? below[face / 2] : above[face / 2];
      if (reach > 0 && type[p + step_over(face)] == static_cast<int>(CellType::flow))
        bits |= 1 << face;
    }
    exposure[p] = is_solid(type[p]) ? bits : 0;
  }
};

/// Outside the regions of <WallHT>, the input gives the temperatures. The table has a factor on the
/// gas's, and an offset, for each zone.
struct TakeTemperatures {
  static constexpr HeavyKernel on_gpu{};
  bool is_side;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<std::int32_t> zone,
                                  In<std::int32_t> exposure, Optional<In<std::int32_t>> region,
                                  In<double> temperature, InOut<double> real,
                                  InOut<double> met) const {
    if (zone[p] < 0) return;
    const bool is_given = region.value_or(p, -1) < 0;
    if (is_given && !is_side) real[p] = temperature[p];
    for (int face = 0; face < 6 && is_given && is_side; ++face) {
      if (Exposure{exposure[p]}.has(face))
        real[p] = rules[2 * zone[p]] * temperature[p + step_over(face)] + rules[2 * zone[p] + 1];
    }
    met[p] = real[p];
  }
};

LookupTable<0> temperature_rules(const Stage& stage) {
  std::vector<double> numbers;
  for (const Zone& zone : stage.domain.zones()) {
    const auto given = stage.domain.find_condition(zone, label::radiation_temperature);
    const bool follows_gas = !given || is_mistyped(given->kind, "Neumann");
    const int axis = axis_of(zone.face);
    const double distance = outward(zone.face)[axis] * stage.tasks.grid().spacing[axis];
    const double value = given ? stage.domain.value(zone, *given) : 0;
    numbers.insert(numbers.end(),
                   {follows_gas ? 1.0 : 0.0, follows_gas ? value * distance : value});
  }
  if (numbers.empty()) numbers.push_back(0);
  return constants("temperatures of walls", numbers);
}

class WallCells final : public Model {
 public:
  explicit WallCells(Setup& setup) : temperatures_({true_temperature, met_temperature}, setup) {}

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) start(stage);
    if (phase != Phase::started && phase != Phase::begin_step) return;
    const bool has_regions =
        !stage.is_initial && stage.setup.provides(region_numbers().variable().name);
    const LookupTable<0> rules = temperature_rules(stage);
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.kernel(
          "wall temperature", TakeTemperatures{piece.is_side}, piece.where, reads(rules),
          reads(zone_numbers()), reads(exposures()), only_if(has_regions, reads(region_numbers())),
          stage.read(label::temperature, piece.is_side ? piece.halo : Halo{}),
          modifies(stage.in_place(true_temperature)), modifies(stage.in_place(met_temperature)));
    }
  }

 private:
  void start(Stage& stage) const {
    temperatures_.clear(stage);
    stage.tasks.kernel("clear", Fill<std::int32_t>{}, on(region::all()), computes(exposures()));
    for (const Piece& piece : pieces(stage)) {
      const auto& [below, above, has_corners] = piece.halo;
      stage.tasks.kernel("wall faces", FindExposure{below, above}, piece.where,
                         reads(cell_types(), piece.halo), modifies(exposures()));
    }
  }

  Fields temperatures_;
};

/// Cells beyond the sides, with the faces at which the domain lies beside them.
struct Rim {
  std::vector<Box> cells;
  Int3 below{};
  Int3 above{};
};

/// At a concave edge a cell lies beyond several sides.
void add_side(std::vector<Rim>& rims, std::vector<Box> cells, Face face) {
  const auto facing = [face](Rim rim) {
    (is_high(face) ? rim.below : rim.above)[axis_of(face)] = 1;
    return rim;
  };
  std::vector<Rim> parts;
  for (const Rim& rim : rims) {
    const std::vector<Box> apart = without(rim.cells, cells);
    parts.push_back({apart, rim.below, rim.above});
    parts.push_back(facing({without(rim.cells, apart), rim.below, rim.above}));
    cells = without(cells, rim.cells);
  }
  parts.push_back(facing({cells}));
  std::erase_if(parts, [](const Rim& rim) { return rim.cells.empty(); });
  rims = parts;
}

}  // namespace

std::vector<Piece> pieces(const Stage& stage) {
  std::vector<Piece> all;
  if (!stage.setup.intrusions.empty())
    all.push_back({on(region::domain(), Centring::cell), halo::faces(1), false});
  std::vector<Rim> rims;
  for (const Face face : stage.domain.faces()) {
    const auto is_wall = [face](const Zone& zone) {
      return zone.face == face && zone.rule.type == CellType::wall;
    };
    if (std::ranges::any_of(stage.domain.zones(), is_wall))
      add_side(rims, stage.domain.beyond(face).region.boxes, face);
  }
  for (const Rim& rim : rims)
    all.push_back(
        {on(region::within(rim.cells), Centring::cell), {rim.below, rim.above, false}, true});
  return all;
}

void need_walls(const Input& asker, Setup& setup) {
  if (setup.provides(met_temperature)) return;
  setup.use(label::temperature, asker);
  std::unique_ptr<Model> cells = std::make_unique<WallCells>(setup);
  setup.models.insert(setup.models.begin(), std::move(cells));
}

std::vector<Input> sources_of(const Setup& setup) {
  const std::optional<Input> equations = setup.block.find_child("TransportEqns");
  const std::optional<Input> list = equations ? equations->find_child("Sources") : std::nullopt;
  return list ? list->children("src") : std::vector<Input>{};
}

std::vector<std::string> flux_labels(const Input& asker, Setup& setup) {
  std::vector<std::string> labels;
  for (const char* side : {"E", "W", "N", "S", "T", "B"})
    labels.push_back(setup.use(std::string("radiationFlux") + side, asker));
  return labels;
}

Fields::Fields(std::vector<std::string> labels, Setup& setup) : labels_(std::move(labels)) {
  for (const std::string& label : labels_) setup.provide(label, Beyond::extra_cells);
}

void Fields::clear(Stage& stage) const {
  for (const std::string& label : labels_)
    stage.tasks.kernel("clear", Fill<double>{}, on(region::all()), computes(stage.in_place(label)));
}

}  // namespace selvage::components::fire::wall
