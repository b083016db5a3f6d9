// Helpers for the checks of mpm against exact solutions.
#pragma once

#include <cmath>
#include <sstream>

#include "tests/support/resuming.hpp"

namespace selvage::test::mpm_runs {

using Rows = std::vector<std::vector<double>>;

inline std::string own_input(const std::string& name) {
  return source_folder() / "tests/components/mpm" / (name + ".ups");
}

/// These changes, each below `parent`.
inline Arguments below(const std::string& parent, Arguments changes) {
  for (std::string& change : changes) change.insert(0, parent + "/");
  return changes;
}

inline Arguments in_material(int number, const Arguments& changes) {
  return below(fmt::format("MaterialProperties/MPM/material[{}]", number + 1), changes);
}

inline Arguments in_model(int material, const Arguments& changes) {
  return in_material(material, below("constitutive_model", changes));
}

inline void simulate(const Workspace& workspace, const std::string& input,
                     const Arguments& changes) {
  workspace.simulate(input, changes, 1, {"--threads", "1"});
}

/// Compares one thread with three ranks whose patches move, and with a restart on two devices from
/// the first checkpoint, which must be that of step 15.
inline void expect_same_bits(const std::string& input, const Arguments& changes,
                             const Arguments& many_patches) {
  const Arguments moving =
      below("LoadBalancer", {"@type=DLB", "dynamicAlgorithm=random", "timestepInterval=5"});
  const Workspace workspace;
  simulate(workspace, input, changes);
  workspace.simulate(input, changes + many_patches + moving, 3,
                     {"--threads", "2", "--ranks-per-group", "1"});
  succeed(workspace, {"compare", "out.000", "out.001"});
  succeed(workspace, {"--restart", "out.001", "--checkpoint", "0", "--devices", two_devices()}, 2);
  expect_rest_of(workspace, "out.000", "out.002", 15);
}

inline void expect_declared_reads(const std::string& input, const Arguments& changes) {
  const Finished run = Workspace().simulate(input, changes + Arguments{"Time/max_Timesteps=6"}, 1,
                                            {"--threads", "1", "--check-access"});
  EXPECT_EQ(run.errors, "");
}

inline Rows rows_of(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == ',' || c == '[' || c == ']'; }, ' ');
  Rows rows;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::istringstream numbers(line);
    std::vector<double> row;
    for (double number = 0; numbers >> number;) row.push_back(number);
    if (!row.empty()) rows.push_back(row);
  }
  if (rows.empty()) throw std::runtime_error("the run has saved no such values");
  return rows;
}

/// For each step, the time and the components of a reduction.
inline Rows series(const Workspace& workspace, const std::string& name) {
  return rows_of(workspace.read("out/" + name + ".dat"));
}

/// The components for each particle at the last output, in the order of the identities.
inline Rows particles(const Workspace& workspace, const std::string& name) {
  Rows rows = rows_of(workspace.csv(name));
  for (std::vector<double>& row : rows) row.erase(row.begin());
  return rows;
}

}  // namespace selvage::test::mpm_runs
