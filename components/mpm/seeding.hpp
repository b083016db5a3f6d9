#pragma once

#include <selvage/tasks.hpp>

#include "settings.hpp"
#include "variables.hpp"

namespace selvage::components::solids {

/// Fills the bodies of one material with particles, and refuses one that would get none.
void declare_seeding(Tasks& tasks, const Settings& settings, int material, const Variables& own);

}  // namespace selvage::components::solids
