// What Uintah's inputs may hold that Selvage has no use for, or no code for.
#pragma once

#include "core/input/document.hpp"

namespace selvage {

bool is_uintah_component(std::string_view name);

/// Of the top-level blocks that `component` does not read, gives a notice for those that could not
/// change its results, and refuses those that ask for more physics.
void settle_unread_blocks(Document& document, const std::string& component);

}  // namespace selvage
