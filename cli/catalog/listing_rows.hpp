// Declarations in words, as the rows of a `DryRun`.
#pragma once

#include "cli/catalog/dry_run.hpp"
#include "core/input/element.hpp"

namespace selvage {

/// The cells that others than the printer look at.
namespace listing_cell {
constexpr int input_default = 2;
constexpr int variable_savable = 3;
constexpr int variable_outside = 4;
}  // namespace listing_cell

ListingRow input_row(const std::string& path, const detail::Request& request, bool is_required);
ListingRow variable_row(const detail::Variable& variable, bool is_savable);
ListingRow task_row(const detail::TaskDeclaration& task);

}  // namespace selvage
