// What the tasks that the input adds need to know of a component's fields.
#pragma once

#include <selvage/detail/sweep.hpp>

#include "taskgraph/model/declarations.hpp"

namespace selvage {

/// The grid fields that an element's attribute `label` names: one, or one for each material.
std::vector<detail::Variable> fields_labelled(const Input& element,
                                              const detail::Declarations& declarations);
/// Likewise, but it refuses several, and a field that the steps leave without a value somewhere.
detail::Variable sampled_field(const Input& element, const std::string& label,
                               detail::Declarations& declarations);

/// With its extra points.
const Points& points_of_field(const detail::Variable& field, int level,
                              detail::Declarations& declarations);
bool has_access(const detail::TaskDeclaration& task, const detail::Variable& field,
                detail::Mode mode);
/// What some tasks of a level compute of a field.
BoxSet points_computed_by(const std::vector<detail::TaskDeclaration>& tasks,
                          const detail::Variable& field, int level, const Points& points);

/// Appends a task that follows all others of step 0, or of the later steps.
void append_task(detail::TaskDeclaration task, bool is_initial, detail::Declarations& declarations);

using PieceFunction = std::function<void(const Box&, const detail::Binding&, std::int64_t step)>;
/// The body of a host task with one argument, which takes whole pieces instead of points.
detail::KernelCall on_each_piece(PieceFunction function);

/// Such as "[0.5, 1, 0]".
std::string position_text(Vec3 position);

}  // namespace selvage
