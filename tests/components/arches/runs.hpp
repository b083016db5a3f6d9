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

inline Arguments conservative() { return in_arches({"Properties/density_relaxation=0.5"}); }
inline Arguments of_order(const std::string& order) {
  return in_arches({"TimeIntegrator/ExplicitIntegrator/@order=" + order});
}

/// What `--check` says of an input, which it must refuse or accept.
inline std::string complaints(const std::string& name, const Arguments& changes, int status = 2) {
  const Finished run =
      Workspace().run(Arguments{own_input(name), "--check"} + with_changes(changes));
  EXPECT_EQ(run.status, status) << run.errors;
  return run.errors;
}

/// The relative error that the closing summary gives for a balance.
inline double balance_error(const Finished& run, const std::string& name) {
  const std::size_t line = run.out.find("balance of " + name + ":");
  if (line == std::string::npos) throw std::runtime_error("there is no balance of " + name);
  return std::stod(run.out.substr(run.out.find(", or ", line) + 5));
}

}  // namespace selvage::test::arches_runs
