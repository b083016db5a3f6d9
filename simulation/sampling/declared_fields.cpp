#include "simulation/sampling/declared_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input/refusal.hpp"
#include "core/util/text.hpp"
#include "taskgraph/model/program.hpp"

namespace selvage {

std::vector<detail::Variable> fields_labelled(const Input& element,
                                              const detail::Declarations& declarations) {
  const Input attribute = element.child("@label");
  const auto label = attribute.value<std::string>();
  std::set<std::string> labels;
  std::vector<detail::Variable> fields;
  bool is_of_other_kind = false;
  for (const auto& [name, variable] : declarations.savable()) {
    const bool matches = name == label || variable.label() == label;
    if (variable.kind != VariableKind::field) {
      is_of_other_kind = is_of_other_kind || matches;
      continue;
    }
    labels.insert(variable.label());
    if (matches) fields.push_back(variable);
  }
  if (!fields.empty()) return fields;
  refuse_label(attribute,
               is_of_other_kind ? fmt::format("'{}' is not a field on the grid", label)
                                : fmt::format("there is no field '{}'", abridged(label)),
               labels.empty() ? "This component has none, so remove the tag"
                              : fmt::format("{}Use one of: {}",
                                            suggestion(label, {labels.begin(), labels.end()}),
                                            fmt::join(labels, ", ")));
}

detail::Variable sampled_field(const Input& element, const std::string& label,
                               detail::Declarations& declarations) {
  std::vector<detail::Variable> fields = fields_labelled(element, declarations);
  if (const auto named = std::ranges::find(fields, label, &detail::Variable::name);
      named != fields.end())
    fields = {*named};
  std::vector<std::string> names;
  names.reserve(fields.size());
  for (const detail::Variable& field : fields) names.push_back(field.name);
  if (fields.size() > 1) {
    refuse_label(element.child("@label"), fmt::format("'{}' stands for several fields", label),
                 fmt::format("Use one of: {}", fmt::join(names, ", ")));
  }
  const detail::Variable& field = fields.front();
  for (const int level : declarations.levels_with(field)) {
    const Points& points = points_of_field(field, level, declarations);
    BoxSet computed = points_computed_by(declarations.stepping_tasks(), field, level, points);
    if (computed.empty())
      computed = points_computed_by(declarations.initial_tasks(), field, level, points);
    const BoxSet missing = points.domain() - computed;
    if (missing.empty()) continue;
    refuse_label(element.child("@label"),
                 fmt::format("'{}' has no value at {}", label, to_string(missing.begin()->lo)),
                 "Use a field that is computed on the whole domain");
  }
  return field;
}

const Points& points_of_field(const detail::Variable& field, int level,
                              detail::Declarations& declarations) {
  Int3 extra = declarations.levels()[level].grid().extra_cells;
  if (field.extra_layers) extra = largest(*field.extra_layers, {});
  return *declarations.points(field.centring, field.walls ? Int3{} : extra, level);
}

bool has_access(const detail::TaskDeclaration& task, const detail::Variable& field,
                detail::Mode mode) {
  return std::ranges::any_of(task.accesses, [&](const detail::Access& access) {
    return access.mode == mode && access.variable.name == field.name;
  });
}

BoxSet points_computed_by(const std::vector<detail::TaskDeclaration>& tasks,
                          const detail::Variable& field, int level, const Points& points) {
  BoxSet computed;
  for (const detail::TaskDeclaration& task : tasks) {
    if (task.level == level && has_access(task, field, Mode::computes))
      computed |= points_in(task.where.region, points);
  }
  return computed;
}

void append_task(detail::TaskDeclaration task, bool is_initial,
                 detail::Declarations& declarations) {
  const auto& loops = is_initial ? declarations.initial_loops() : declarations.stepping_loops();
  task.segment = 2 * static_cast<int>(loops.size());
  (is_initial ? declarations.initial_tasks() : declarations.stepping_tasks())
      .push_back(std::move(task));
}

detail::KernelCall on_each_piece(PieceFunction function) {
  return [function = std::move(function)](const detail::Sweep& sweep) {
    const detail::Binding* array = sweep.bindings;
    for (const detail::SweepPiece& piece : sweep.pieces) {
      function(piece.box, *array++, sweep.frame.step);
      detail::run_copies(
          {sweep.copies + piece.first_copy, static_cast<std::size_t>(piece.copy_count)}, piece.box);
    }
  };
}

std::string position_text(Vec3 position) {
  return fmt::format("[{:.12g}, {:.12g}, {:.12g}]", position[0], position[1], position[2]);
}

}  // namespace selvage
