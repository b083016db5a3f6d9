// The inputs of arches beside this file, and changes to them.
#pragma once

#include "tests/components/ice/runs.hpp"

namespace selvage::test::arches_runs {

using ice_runs::cells_of;
using ice_runs::root_between;
using mpm_runs::below;

inline std::string own_input(const std::string& name) {
  return source_folder() / "tests/components/arches" / (name + ".ups");
}

inline void simulate(const Workspace& workspace, const std::string& name,
                     const Arguments& changes = {}) {
  mpm_runs::simulate(workspace, own_input(name), changes);
}

inline Arguments in_arches(const Arguments& changes) { return below("CFD/ARCHES", changes); }

}  // namespace selvage::test::arches_runs
