#include "arches/domain.hpp"

#include "kernels.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

std::vector<Box> cells_beyond(const Tasks& tasks, Face face, const SidePart& part) {
  std::vector<Box> cells = tasks.side_part(face, part, Centring::cell).boxes;
  for (Box& box : cells) box = box.shifted(outward(face));
  return cells;
}

const std::map<std::string, CellType>& flow_kinds() {
  static const std::map<std::string, CellType> kinds{
      {"WallBC", CellType::wall},         {"VelocityInlet", CellType::velocity_inlet},
      {"OutletBC", CellType::outlet},     {"MassFlowInlet", CellType::mass_flow_inlet},
      {"PressureBC", CellType::pressure}, {"Swirl", CellType::swirl},
      {"OpenBC", CellType::pressure}};
  return kinds;
}

/// Its label is only a name.
Input flow_entry(const Input& face) {
  std::optional<Input> found;
  for (const Input& entry : face.children("BCType")) {
    const auto kind = entry.get<std::string>("@var");
    for (const char* other : {"TurbulentInlet", "VelocityFileInput", "StABL", "NOutletBC"}) {
      if (kind == other) entry.refuse("@var", "the condition " + kind);
    }
    const auto is_meant = [&](const auto& each) { return is_mistyped(kind, each.first); };
    if (std::ranges::none_of(flow_kinds(), is_meant)) continue;
    if (found) entry.fail("this <Face> has two conditions for the flow", "Remove one");
    found = entry;
  }
  if (!found) {
    face.fail("this <Face> has no condition for the flow",
              "Add a <BCType> whose var is WallBC, VelocityInlet, MassFlowInlet, Swirl, OutletBC, "
              "PressureBC or OpenBC");
  }
  return *found;
}

/// The name of a flow's condition that covers no cell would else pass for a slip.
void excuse_name(const Tasks& tasks, const Input& entry, Face face) {
  if (flow_kinds().contains(entry.get<std::string>("@var")))
    tasks.side_conditions(std::string("/").append(entry.get<std::string>("@label")), face);
}

/// For a side that is periodic, or covered by others.
void excuse_names(const Tasks& tasks, const Input& root, Face face) {
  const std::optional<Input> list = root.child("Grid").find_child("BoundaryConditions");
  for (const Input& side : list ? list->children("Face") : std::vector<Input>{}) {
    if (side.find<std::string>("@side") != name_of(face)) continue;
    for (const Input& entry : side.children("BCType")) excuse_name(tasks, entry, face);
  }
}

bool holds_a_centre(const Shape& shape, const Grid& grid) {
  Box near;
  for (int axis = 0; axis < 3; ++axis) {
    const auto index = [&](double place) {
      return static_cast<int>(
          std::clamp<double>(std::floor((place - grid.origin[axis]) / grid.spacing[axis]),
                             grid.cells.lo[axis], grid.cells.hi[axis] - 1));
    };
    near.lo[axis] = index(shape.lower()[axis]);
    near.hi[axis] = index(shape.upper()[axis]) + 1;
  }
  bool holds = false;
  for_each_index(near, [&](Int3 cell) {
    holds = holds || shape.contains(grid.position(cell, Centring::cell));
  });
  return holds;
}

struct MarkIntrusions {
  const std::vector<Intrusion>* intrusions;

  void operator()(Point p, Out<std::int32_t> type, Out<std::int32_t> zone) const {
    int number = static_cast<int>(intrusions->size()) - 1;
    while (number >= 0 && !(*intrusions)[number].contains(p.position())) --number;
    zone[p] = number;
    type[p] = static_cast<int>(number < 0 ? CellType::flow : CellType::intrusion);
  }
};

struct MarkZone {
  int number;
  CellType kind;
  KOKKOS_FUNCTION void operator()(Point p, InOut<std::int32_t> type,
                                  InOut<std::int32_t> zone) const {
    type[p] = static_cast<int>(kind);
    zone[p] = number;
  }
};

struct FindFraction {
  double at_edges;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, In<std::int32_t> zone,
                                  Out<double> fraction) const {
    const auto kind = static_cast<CellType>(type[p]);
    const double closed = zone[p] < 0 ? at_edges : 0;
    fraction[p] = kind == CellType::wall || kind == CellType::intrusion ? closed : 1;
  }
};

struct FindNearOpenings {
  KOKKOS_FUNCTION void operator()(Point p, InTable<0> rules, In<double> fraction,
                                  In<std::int32_t> type, In<std::int32_t> zone,
                                  Out<std::int64_t> open) const {
    std::int64_t bits = 0;
    for (int n = 0; n < 27; ++n)
      bits |= std::int64_t{fraction[p + Int3{n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1}] > 0 ? 1 : 0}
              << n;
    for (int n = 0; n < 6; ++n) {
      const int sign = 2 * (n % 2) - 1;
      const auto kind = static_cast<CellType>(type[p + sign * unit(n / 2)]);
      const bool is_side = kind != CellType::flow && kind != CellType::intrusion;
      bits |= std::int64_t{is_side ? 1 : 0} << Openings::side_bit(n / 2, sign);
      const bool is_ambient =
          kind == CellType::pressure && rule_of(rules, zone[p + sign * unit(n / 2)]).is_ambient;
      bits |= std::int64_t{is_ambient ? 1 : 0} << Openings::ambient_bit(n / 2, sign);
    }
    open[p] = bits;
  }
};

struct FindFarOpenings {
  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> near, Out<std::int64_t> open) const {
    std::int64_t bits = near[p];
    for (int n = 0; n < 6; ++n) {
      const int sign = 2 * (n % 2) - 1;
      const Int3 step = sign * unit(n / 2);
      bits |= std::int64_t{Openings{near[p + step]}.is_open(step) ? 1 : 0}
              << Openings::far_bit(n / 2, sign);
    }
    open[p] = bits;
  }
};

}  // namespace

Domain::Domain(const Tasks& tasks, const Setup& setup) : tasks_(&tasks), setup_(&setup) {
  const Grid& grid = tasks.grid();
  for (const Face face : all_faces) {
    const int axis = axis_of(face);
    excuse_names(tasks, setup.block.root(), face);
    if (grid.periodic[axis] != 0) continue;
    faces_.push_back(face);
    const std::vector<SideZone> given = tasks.side_zones(face);
    if (given.empty()) {
      setup.block.root().child("Grid").fail(
          "the side " + std::string(name_of(face)) + " has no condition",
          "Add a <Face> for it to <BoundaryConditions>, or make its axis periodic");
    }
    for (const auto& [element, part] : given) {
      Zone zone{element, face, part, cells_beyond(tasks, face, part)};
      if (zone.cells.empty()) {
        for (const Input& entry : element.children("BCType")) {
          excuse_name(tasks, entry, face);
          ignore_tags(entry, {"massflow_unitVector", "swirl_no", "swirl_centroid"},
                      "this <Face> covers no cell");
        }
        continue;
      }
      zone.position = grid.position(zone.cells.front().lo, Centring::cell);
      zone.position[axis] -= 0.5 * outward(face)[axis] * grid.spacing[axis];
      for (const Box& box : zone.cells)
        zone.area += static_cast<double>(box.volume()) * grid.spacing[(axis + 1) % 3] *
                     grid.spacing[(axis + 2) % 3];
      zone.rule = read_rule(zone);
      zones_.push_back(std::move(zone));
    }
  }
  require_way_out();
  std::vector<double> numbers;
  for (const Zone& zone : zones_) {
    const auto& [type, velocity, swirl, centre, is_ambient] = zone.rule;
    numbers.insert(numbers.end(), {static_cast<double>(type), velocity[0], velocity[1], velocity[2],
                                   swirl, centre[0], centre[1], centre[2], is_ambient ? 1.0 : 0.0});
  }
  if (!numbers.empty()) rules_ = constants("zones", numbers);
  walls_.emplace(".pressure", by_kind(walls::neumann(0), walls::dirichlet(0), walls::neumann(0)));
  walls_.emplace("turb_viscosity",
                 by_kind(walls::neumann(0), walls::neumann(0), walls::constant(0)));
}

void Domain::require_way_out() const {
  const auto inflow = [](const Zone& zone) {
    const int axis = axis_of(zone.face);
    return -outward(zone.face)[axis] * zone.rule.velocity[axis];
  };
  const auto drains = [&](const Zone& zone) { return zone.rule.is_outlet() || inflow(zone) < 0; };
  if (!setup_->mass_sources.empty() || std::ranges::any_of(zones_, drains)) return;
  for (const Zone& zone : zones_) {
    if (inflow(zone) > 0) {
      zone.element.fail("gas enters through this <Face>, but cannot leave through any",
                        "Give one an OutletBC or an OpenBC");
    }
  }
}

Vec3 Domain::inputs_on(const Zone& zone) const {
  Vec3 inputs{};
  for (int n = 0; n < std::ssize(setup_->mixing.inputs); ++n) {
    const std::string& label = setup_->mixing.inputs[n];
    const BoundaryCondition given = condition(zone, label);
    if (!is_mistyped(given.kind, "Dirichlet")) {
      given.entry.fail(
          "this <Face> needs the table's state, but '" + label + "' has no value on it",
          "Give it a Dirichlet condition");
    }
    inputs[n] = given.value<double>();
    setup_->mixing.require_within(n, inputs[n], given.entry);
  }
  return inputs;
}

ZoneRule Domain::read_rule(const Zone& zone) const {
  const Input entry = flow_entry(zone.element);
  tasks_->side_conditions(std::string("/").append(entry.get<std::string>("@label")), zone.face);
  std::vector<std::string> kinds;
  for (const auto& each : flow_kinds()) kinds.push_back(each.first);
  const BoundaryCondition given{entry.choice("@var", kinds), entry};
  ZoneRule rule{flow_kinds().at(given.kind)};
  rule.is_ambient = given.kind == "OpenBC";
  if ((rule.type == CellType::wall || rule.is_outlet()) &&
      entry.get<std::string>("value", "").find_first_of("123456789") != std::string::npos) {
    entry.ignore("value", rule.is_outlet() ? "the pressure there is 0" : "walls are at rest");
  }
  if (rule.type == CellType::velocity_inlet) rule.velocity = given.value<Vec3>();
  if (rule.type != CellType::mass_flow_inlet && rule.type != CellType::swirl) return rule;

  const int axis = axis_of(zone.face);
  const double inwards = -outward(zone.face)[axis];
  Vec3 direction{};
  direction[axis] = inwards;
  if (rule.type == CellType::swirl) {
    rule.swirl = 1.5 * entry.get<double>("swirl_no");
    const std::optional<Vec3> centre = entry.find<Vec3>("swirl_centroid");
    rule.centre = centre ? *centre : zone.element.get<Vec3>("@origin");
  } else {
    direction = entry.get("massflow_unitVector", direction);
    if (!(direction[axis] * inwards > 0))
      entry.child("massflow_unitVector").fail("it does not point into the domain", "Turn it");
  }
  const double speed = entry.non_negative<double>("value") /
                       (zone.area * setup_->mixing.value("density", inputs_on(zone)));
  rule.velocity = direction * (speed * inwards / direction[axis]);
  return rule;
}

Where Domain::beyond(Face face) const {
  return on(region::within(cells_beyond(*tasks_, face, nullptr)), Centring::cell);
}

Where Domain::rim(bool is_beyond) const {
  std::vector<Box> cells;
  for (const Face face : faces_) {
    for (const Box& box : cells_beyond(*tasks_, face, nullptr))
      cells.push_back(is_beyond ? box : box.shifted(-1 * outward(face)));
  }
  return on(region::within(cells), Centring::cell);
}

bool Domain::has_walls() const {
  return !setup_->intrusions.empty() || std::ranges::any_of(zones_, [](const Zone& zone) {
    return zone.rule.type == CellType::wall;
  });
}

std::optional<BoundaryCondition> Domain::find_condition(const Zone& zone,
                                                        const std::string& label) const {
  const auto [all, is_new] = conditions_.try_emplace({label, zone.face});
  if (is_new) all->second = tasks_->side_conditions(label, zone.face);
  for (const BoundaryCondition& given : all->second) {
    if (!given.part || given.part(zone.position)) return given;
  }
  return std::nullopt;
}

BoundaryCondition Domain::condition(const Zone& zone, const std::string& label) const {
  const std::optional<BoundaryCondition> given = find_condition(zone, label);
  if (!given) {
    zone.element.fail("this <Face> has no condition for '" + label + "'",
                      "Add a <BCType label=\"" + label + "\"> whose var is Dirichlet or Neumann");
  }
  return *given;
}

double Domain::value(const Zone& zone, const BoundaryCondition& condition) const {
  if (!is_mistyped(condition.kind, "Tabulated")) return condition.value<double>();
  const std::string column = setup_->mixing.column_named(condition.entry.child("value"));
  return setup_->mixing.value(column, inputs_on(zone));
}

Walls Domain::walls_on(const Zone& zone, const std::string& label) const {
  const bool is_inlet = zone.rule.type != CellType::wall && !zone.rule.is_outlet();
  if (!is_inlet && !find_condition(zone, label)) {
    const auto scalar = std::ranges::find(setup_->scalars, label, &Scalar::label);
    if (!zone.rule.is_ambient || scalar == setup_->scalars.end()) return walls::neumann(0);
    if (const std::optional<double> ambient = scalar->ambient) return walls::dirichlet(*ambient);
  }
  const BoundaryCondition given = condition(zone, label);
  const std::vector<std::string> kinds{"Dirichlet", "Neumann", "ForcedDirichlet", "Tabulated"};
  if (const auto other = unknown_option(kinds, given.kind)) given.entry.refuse("@var", *other);
  const std::string kind = given.entry.choice("@var", kinds);
  if (kind == "Dirichlet" && !given.formula().is_constant())
    return walls::dirichlet(given.formula());
  const double number = value(zone, given);
  // Uintah's gradient is along the axis.
  if (kind == "Neumann") return walls::neumann(is_high(zone.face) ? -number : number);
  return kind == "ForcedDirichlet" ? walls::constant(number) : walls::dirichlet(number);
}

const Walls& Domain::walls(const std::string& label) const {
  if (const auto found = walls_.find(label); found != walls_.end()) return found->second;
  Walls all = walls::neumann(0);
  for (int n = 0; n < std::ssize(zones_); ++n) {
    const Zone& zone = zones_[n];
    const auto own = imposed_.find({label, n});
    all =
        all.with(zone.face, zone.part, own != imposed_.end() ? own->second : walls_on(zone, label));
  }
  return walls_.emplace(label, all.fixed()).first->second;
}

void Domain::impose(const std::string& label, int zone, const Walls& walls) {
  imposed_.insert_or_assign({label, zone}, walls);
}

Walls Domain::by_kind(const Walls& inlets, const Walls& outlets, const Walls& walls) const {
  Walls all = inlets;
  for (const Zone& zone : zones_) {
    if (zone.rule.is_outlet()) all = all.with(zone.face, zone.part, outlets);
    if (zone.rule.type == CellType::wall) all = all.with(zone.face, zone.part, walls);
  }
  return all.fixed();
}

void Domain::mark_cells(Tasks& tasks) const {
  const Where extra = on(region::extra());
  for (const Intrusion& intrusion : setup_->intrusions) {
    if (!intrusion.is_inverted && !holds_a_centre(intrusion.shape, tasks.grid()))
      intrusion.block.notice("this intrusion has no effect: it holds the centre of no cell");
  }
  tasks.host_kernel("mark intrusions", MarkIntrusions{&setup_->intrusions}, computes(cell_types()),
                    computes(zone_numbers()));
  tasks.kernel("mark sides", Fill<std::int32_t>{static_cast<int>(CellType::wall)}, extra,
               computes(cell_types()));
  tasks.kernel("mark sides", Fill<std::int32_t>{-1}, extra, computes(zone_numbers()));
  for (int n = 0; n < std::ssize(zones_); ++n) {
    tasks.kernel("mark sides", MarkZone{n, zones_[n].rule.type},
                 on(region::within(zones_[n].cells)), modifies(cell_types()),
                 modifies(zone_numbers()));
  }
  // Only the test filter sees the cells beyond the edges.
  const auto is_wall = [](const Zone& zone) { return zone.rule.type == CellType::wall; };
  tasks.kernel("volume fraction", FindFraction{std::ranges::any_of(zones_, is_wall) ? 0.0 : 1.0},
               on(region::all()), reads(cell_types()), reads(zone_numbers()),
               computes(volume_fraction()));
  const CellField<std::int64_t> near(".near openings", walls::constant(0).fixed());
  tasks.kernel("openings", FindNearOpenings{}, reads(rules_),
               reads(volume_fraction(), halo::all(1)), reads(cell_types(), halo::faces(1)),
               reads(zone_numbers(), halo::faces(1)), computes(near));
  tasks.kernel("openings", FindFarOpenings{}, reads(near, halo::faces(1)), computes(openings()));
}

}  // namespace selvage::components::fire
