#include "core/settings/boundary_conditions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/input/refusal.hpp"
#include "core/input/value_forms.hpp"
#include "core/settings/wall_formulas.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

using detail::Element;

/// Nothing stands for all.
std::optional<std::vector<double>> materials_of(const Input& entry,
                                                const std::optional<Input>& default_material) {
  std::optional<Input> ids = entry.find_child("@id");
  if (ids && entry.find_child("@ids")) entry.ignore("@ids", "'id' names the material");
  if (!ids) ids = entry.find_child("@ids");
  if (!ids) ids = default_material;
  if (!ids) {
    throw Refusal(Element::of(entry), "this <BCType> names no material",
                  R"(Add id="0" or id="all")", Doubt::everything, [entry] {
                    Element& id = Element::of(entry).add_stand_in("@id");
                    id.state = Element::State::corrected;
                    id.correction = "all";
                    return true;
                  });
  }
  const auto text = ids->value<std::string>();
  if (text == "all") return std::nullopt;
  if (!Element::of(*ids).is_guessed() && !ValueForm<std::vector<double>>::parse(text)) {
    refuse_value(*ids,
                 fmt::format("{} cannot be '{}'", Element::of(*ids).described(), abridged(text)),
                 "Give the number of a material, a list of those, or all");
  }
  return ids->value<std::vector<double>>();
}

BoundaryCondition read_condition(const Input& entry) {
  // Whoever uses a value parses it as the type that they need.
  entry.find_child("@type");
  const bool has_child = entry.find<std::string>("value").has_value();
  if (entry.find<std::string>("@value") && has_child) {
    entry.fail("this <BCType> has a value as an attribute and as a child", "Remove one of them");
  }
  return {entry.get<std::string>("@var"), entry};
}

BoxSet covered_or_noticed(const FaceShape& shape, const BoundaryCondition& condition,
                          const Points& points) {
  BoxSet covered = covered_by(shape.part(), shape.face(), points);
  if (covered.empty()) {
    condition.entry.notice(
        fmt::format("this condition has no effect: its {} covers no point of that side",
                    shape.is_of_box() ? "box" : "shape"));
  }
  return covered;
}

/// Takes from each part what a later one covers.
template <class Zone>
void leave_to_later(std::vector<Zone>& zones, SidePart Zone::* part_of) {
  std::vector<SidePart> later;
  for (auto each = zones.rbegin(); each != zones.rend(); ++each) {
    const SidePart own = (*each).*part_of;
    if (!later.empty()) {
      (*each).*part_of = [own, later](Vec3 position) {
        return (!own || own(position)) &&
               std::ranges::none_of(later, [&](const SidePart& part) { return part(position); });
      };
    }
    later.push_back(own);
  }
}

}  // namespace

BoundaryConditions::BoundaryConditions(const Input& grid, const Level& level) : place_(grid) {
  const std::optional<Input> block = grid.find_child("BoundaryConditions");
  if (!block) return;
  place_ = *block;
  refuse_unsupported(*block, "InteriorFace", "a boundary inside the domain",
                     "Remove it, or leave a hole between boxes");
  default_material_ = block->find_child("DefaultMaterial");
  if (default_material_) default_material_->value<std::string>();

  for (const Input& face : block->children("Face")) read_face(face, grid, level);
  const Points cells(level, Centring::cell, {});
  for (const Entry& entry : entries_) {
    const Face face = entry.shape.face();
    if (cells.side(face).empty()) {
      entry.element.notice(
          fmt::format("face {} is periodic, so this has no effect", name_of(face)));
    } else if (!has_side(face) && !entry.shape.is_of_box()) {
      entry.element.fail(fmt::format("there is a shape on face {} but no side", name_of(face)),
                         fmt::format("Add <Face side=\"{}\">", name_of(face)));
    }
  }
}

bool BoundaryConditions::has_side(Face face) const {
  return std::any_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return entry.shape.face() == face && entry.shape.is_whole_side();
  });
}

bool BoundaryConditions::has_shapes() const {
  return std::any_of(entries_.begin(), entries_.end(),
                     [](const Entry& entry) { return !entry.shape.is_whole_side(); });
}

/// Uintah's boilers do that. Faces without names of their own are more likely a slip.
void BoundaryConditions::replace_side(const Input& later, Face face) {
  const auto earlier = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.shape.face() == face && entry.shape.is_whole_side();
  });
  const auto name = later.find<std::string>("@name");
  const auto other = earlier->element.find<std::string>("@name");
  if (!name || !other || name == other)
    later.fail(fmt::format("side {} is given twice", name_of(face)),
               "Merge the two <Face> elements");
  earlier->element.notice(fmt::format("this <Face> has no effect: '{}' takes its place", *name));
  entries_.erase(earlier);
}

void BoundaryConditions::read_face(const Input& face, const Input& grid, const Level& level) {
  face.find_child("@name");  // These two are for the reader of the file.
  face.find_child("@type");
  Entry entry{face, FaceShape(face, grid, level), {}};
  if (entry.shape.is_whole_side() && has_side(entry.shape.face()))
    replace_side(face, entry.shape.face());
  for (const Input& element : face.children("BCType")) {
    const auto label = element.get<std::string>("@label");
    BoundaryCondition condition = read_condition(element);
    condition.is_of_side = entry.shape.is_whole_side();
    std::set<int> materials{all_materials};
    if (const auto listed = materials_of(element, default_material_)) {
      constexpr int none = std::numeric_limits<int>::max();
      materials.clear();
      for (const double index : *listed) {
        const bool exists = index >= 0 && index < none && index == std::floor(index);
        materials.insert(exists ? static_cast<int>(index) : none);
      }
    }
    for (const int material : materials) {
      if (entry.conditions.emplace(std::pair(label, material), condition).second) continue;
      const std::string cause = fmt::format("'{}' has two conditions on this face", label);
      if (material <= 0) element.fail(cause, "Remove one");
      // Most components have no such material, and for them the input is sound.
      element.notice(fmt::format("{} for material {}, so this one has no effect", cause, material));
    }
  }
  entries_.push_back(std::move(entry));
}

const BoundaryCondition* BoundaryConditions::Entry::find(const std::string& label,
                                                         int material) const {
  for (const int each : {material, all_materials}) {
    if (const auto found = conditions.find({label, each}); found != conditions.end()) {
      return &found->second;
    }
  }
  return nullptr;
}

std::optional<BoundaryCondition> BoundaryConditions::on_side(const std::string& label, Face face,
                                                             int material) {
  labels_asked_for_.insert(label);
  materials_ = std::max(materials_, material + 1);
  std::optional<BoundaryCondition> whole;
  for (const Entry& entry : entries_) {
    const BoundaryCondition* found = entry.find(label, material);
    if (entry.shape.face() != face || found == nullptr) continue;
    if (!entry.shape.is_whole_side()) {
      found->entry.fail(fmt::format("'{}' on part of a side is not supported", label),
                        "Give it to the whole side");
    }
    whole = *found;
  }
  return whole;
}

std::vector<BoundaryCondition> BoundaryConditions::by_part(const std::string& label, Face face,
                                                           int material, const Points& cells) {
  labels_asked_for_.insert(label);
  materials_ = std::max(materials_, material + 1);
  std::vector<BoundaryCondition> given;
  if (cells.side(face).empty()) return given;
  for (const Entry& entry : entries_) {
    const BoundaryCondition* found = entry.find(label, material);
    if (entry.shape.face() != face || found == nullptr) continue;
    if (!found->is_of_side && covered_or_noticed(entry.shape, *found, cells).empty()) continue;
    given.insert(found->is_of_side ? given.begin() : given.end(), *found)->part =
        entry.shape.part();
  }
  leave_to_later(given, &BoundaryCondition::part);
  return given;
}

std::vector<std::pair<Input, SidePart>> BoundaryConditions::faces_of(Face face) const {
  std::vector<std::pair<Input, SidePart>> faces;
  for (const Entry& entry : entries_) {
    if (entry.shape.face() != face) continue;
    faces.emplace(entry.shape.is_whole_side() ? faces.begin() : faces.end(), entry.element,
                  entry.shape.part());
  }
  leave_to_later(faces, &std::pair<Input, SidePart>::second);
  return faces;
}

std::vector<BoundaryConditions::Zone> BoundaryConditions::zones(const std::string& label, Face face,
                                                                const Points& points) {
  labels_asked_for_.insert(label);
  zoned_labels_.insert(label);
  if (refused_.contains({label, face})) return {};
  std::vector<Zone> zones{{points.side(face), std::nullopt}};
  for (const Entry& entry : entries_) {
    const BoundaryCondition* found = entry.find(label, 0);
    if (entry.shape.face() != face || found == nullptr) continue;
    if (entry.shape.is_whole_side()) {
      zones.front().condition = *found;
      continue;
    }
    const BoxSet covered = covered_or_noticed(entry.shape, *found, points);
    for (Zone& earlier : zones) (earlier.points -= covered).coalesce();
    zones.push_back({covered, *found});
  }
  for (const Zone& zone : zones) {
    if (zone.condition) check_wall_formula(*zone.condition, zone.points, face, points);
  }
  return zones;
}

void BoundaryConditions::refuse_missing(const std::string& label, Face face) {
  const auto excuse = [this, label, face] { return refused_.emplace(label, face).second; };
  const std::string cause =
      fmt::format("face {} has no boundary condition labelled '{}'", name_of(face), label);
  for (const Entry& entry : entries_) {
    if (entry.shape.face() != face || !entry.shape.is_whole_side()) continue;
    for (const auto& [key, condition] : entry.conditions) {
      const std::string& other = key.first;
      if (labels_asked_for_.contains(other) || !nearest_spelling(other, {label})) continue;
      Element& misspelt = Element::of(condition.entry.child("@label"));
      throw Refusal(misspelt, fmt::format("{}, but one labelled '{}'", cause, other),
                    suggestion(other, {label}) + "Correct it, or add one", Doubt::structure,
                    [excuse, &misspelt] {
                      misspelt.state = Element::State::guessed;
                      return excuse();
                    });
    }
  }
  throw Refusal(
      Element::of(place_), cause,
      fmt::format(R"(Add a <BCType label="{}"> to <Face side="{}"> in <BoundaryConditions>)", label,
                  name_of(face)),
      Doubt::values, excuse);
}

void BoundaryConditions::notice_other_materials(const Entry& entry) const {
  std::set<const Element*> acting;
  for (const auto& [key, condition] : entry.conditions) {
    for (int material = 0; material < materials_; ++material) {
      if (entry.find(key.first, material) == &condition)
        acting.insert(&Element::of(condition.entry));
    }
  }
  const bool has_one = materials_ == 1;
  for (const auto& [key, condition] : entry.conditions) {
    if (acting.contains(&Element::of(condition.entry))) continue;
    std::string reason = has_one ? "there is only material 0"
                                 : fmt::format("there are only materials 0 to {}", materials_ - 1);
    if (key.second < materials_) {
      reason =
          fmt::format("the one for {} takes its place", has_one ? "material 0" : "each material");
    }
    condition.entry.notice("this <BCType> has no effect: " + reason);
  }
}

void BoundaryConditions::notice_unused() const {
  const std::vector<std::string> known(labels_asked_for_.begin(), labels_asked_for_.end());
  const std::string reason =
      known.empty() ? "none" : fmt::format("only those labelled {}", fmt::join(known, ", "));
  std::set<std::string> reported;
  for (const Entry& entry : entries_) {
    notice_other_materials(entry);
    for (const auto& [key, condition] : entry.conditions) {
      const std::string& label = key.first;
      const Input given = condition.entry.child("@label");
      if (key.second >= materials_ || labels_asked_for_.contains(label) ||
          Element::of(given).is_guessed())
        continue;
      for (const std::string& intended : known) {
        if (!is_misspelling(label, intended)) continue;
        refuse_label(given, fmt::format("the label '{}' is unknown", label),
                     suggestion(label, {nearest_spelling(label, known).value_or(intended)}) +
                         "Correct or remove it");
      }
      if (!reported.insert(label).second) continue;
      condition.entry.notice(fmt::format(
          "conditions labelled '{}' have no effect: the component reads {}", label, reason));
    }
  }
}

}  // namespace selvage
