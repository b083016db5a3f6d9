// Divides the sides by their conditions.
#include <selvage/boxes.hpp>

#include <set>

#include "ice/sides.hpp"
#include "reading.hpp"

namespace selvage::components::fluids {
namespace {

using Kind = Condition::Kind;

Condition read_condition(const BoundaryCondition& given, const std::string& label) {
  std::vector<std::string> kinds{"Dirichlet", "Neumann", "symmetry", "zeroNeumann"};
  if (label == "Velocity") kinds.emplace_back("FreeSlipWall");
  if (label == "SpecificVol") kinds.emplace_back("computeFromDensity");
  if (label == "Density" || label == "Velocity" || label == "Temperature" || label == "Pressure")
    kinds.emplace_back("LODI");
  if (const auto other = unknown_option(kinds, given.kind); other && label != "Symmetric")
    given.entry.refuse("@var", *other);
  const std::string kind = given.entry.choice(
      "@var", label == "Symmetric" ? std::vector<std::string>{"symmetry"} : kinds);
  if (kind == "symmetry") return {Kind::symmetry};
  if (kind == "zeroNeumann") return {Kind::neumann};
  if (kind == "FreeSlipWall") return {Kind::free_slip};
  if (kind == "computeFromDensity") return {Kind::from_density};
  if (kind == "LODI") return {Kind::lodi};
  const int components = label == "Velocity" ? 3 : 1;
  const Formula value = given.formula(components);
  if (value.components() != components)
    given.entry.fail("a velocity needs three components", "Write it as [1, 0, 0]");
  if (kind == "Neumann" && !value.is_constant())
    given.entry.fail("a gradient that varies is not supported", "Give a number");
  const bool must_be_positive = label == "Density" || label == "Temperature" || label == "Pressure";
  if (kind == "Dirichlet" && must_be_positive && value.is_constant() && !(value({}, 0) > 0))
    given.entry.fail("this " + label + " is not positive", "Use a value above 0");
  return {kind == "Dirichlet" ? Kind::dirichlet : Kind::neumann, value};
}

struct Candidate {
  SidePart part;
  Condition condition;
};

/// The first that holds a position counts: a shape's before the side's, and a label's before a
/// symmetry.
std::vector<Candidate> candidates_for(const Tasks& tasks, const std::string& label, Face face,
                                      int material) {
  std::vector<Candidate> candidates;
  for (const bool of_side : {false, true}) {
    for (const std::string& each : {label, std::string("Symmetric")}) {
      for (const BoundaryCondition& given : tasks.side_conditions(each, face, material)) {
        if (given.is_of_side == of_side)
          candidates.push_back({of_side ? nullptr : given.part, read_condition(given, each)});
      }
    }
  }
  candidates.push_back({});
  return candidates;
}

std::vector<Box> beyond(const Tasks& tasks, Face face, const SidePart& part) {
  std::vector<Box> cells = tasks.side_part(face, part, Centring::cell).boxes;
  for (Box& box : cells) box = box.shifted(outward(face));
  return cells;
}

void add_zones(const Tasks& tasks, Face face, const std::vector<std::vector<Candidate>>& by_label,
               std::vector<Zone>& zones) {
  using Choice = std::vector<std::size_t>;
  const auto choice_at = [by_label](std::optional<Vec3> position) {
    Choice choice;
    for (const std::vector<Candidate>& candidates : by_label) {
      const auto holds = [&](const Candidate& each) {
        return !each.part || (position && each.part(*position));
      };
      choice.push_back(std::ranges::find_if(candidates, holds) - candidates.begin());
    }
    return choice;
  };
  const auto zone_with = [&](const Choice& choice, const SidePart& part) {
    Zone zone{face, part, beyond(tasks, face, part), {}, {}};
    zone.with_edges = zone.cells;
    for (std::size_t n = 0; n < choice.size(); ++n)
      zone.conditions.push_back(by_label[n][choice[n]].condition);
    return zone;
  };
  const Choice of_side = choice_at(std::nullopt);
  std::set<Choice> choices;
  if (std::ranges::max(of_side) > 0) {
    tasks.side_part(
        face, [&](Vec3 position) { return choices.insert(choice_at(position)).second; },
        Centring::cell);
    choices.erase(of_side);
  }
  Zone side = zone_with(of_side, nullptr);
  if (side.cells.empty()) return;
  for (Box& box : side.with_edges) box = box.grown(Int3::filled(1) - unit(axis_of(face)));
  if (tasks.level() == 0) side.with_edges = without(side.with_edges, tasks.levels().front().boxes);
  for (const Choice& choice : choices) {
    zones.push_back(
        zone_with(choice, [=](Vec3 position) { return choice_at(position) == choice; }));
    side.cells = without(side.cells, zones.back().cells);
    side.with_edges = without(side.with_edges, zones.back().cells);
  }
  if (!choices.empty()) side.part = [=](Vec3 position) { return choice_at(position) == of_side; };
  zones.push_back(std::move(side));
}

}  // namespace

std::vector<Zone> zones_of(const Tasks& tasks, const std::vector<std::string>& labels,
                           int material) {
  std::vector<Zone> zones;
  for (const Face face : all_faces) {
    std::vector<std::vector<Candidate>> by_label;
    by_label.reserve(labels.size());
    for (const std::string& label : labels)
      by_label.push_back(candidates_for(tasks, label, face, material));
    add_zones(tasks, face, by_label, zones);
  }
  return zones;
}

}  // namespace selvage::components::fluids
