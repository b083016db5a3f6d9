// Declarations in words, as the rows of a `Rehearsal`.
#pragma once

#include "element.hpp"
#include "rehearsal.hpp"

namespace selvage {

/// The cells that others than the printer look at.
namespace column {
constexpr int input_default = 2;
constexpr int variable_savable = 3;
constexpr int variable_outside = 4;
}  // namespace column

Rehearsal::Row input_row(const std::string& path, const detail::Request& request, bool is_required);
Rehearsal::Row variable_row(const detail::Variable& variable, bool is_savable);
Rehearsal::Row task_row(const detail::TaskDeclaration& task);

}  // namespace selvage
