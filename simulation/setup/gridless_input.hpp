#pragma once

#include "core/input/document.hpp"

namespace selvage {

/// Gives the input of a `GridlessComponent` one cell, and the times and intervals that it lacks.
/// The stored input then has them too, so checkpoints and their readers need no special case.
void complete_gridless_input(Document& document);

}  // namespace selvage
