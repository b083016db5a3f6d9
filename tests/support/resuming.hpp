// Helps to test runs that are stopped and resumed.
#pragma once

#include <fmt/format.h>

#include <algorithm>

#include "tests/support/workspace.hpp"

namespace selvage::test {

inline std::string memory_input() { return source_folder() / "tests/programs/memory.ups"; }

inline Arguments operator+(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

inline Arguments with_changes(const Arguments& changes) {
  Arguments options;
  for (const std::string& change : changes) options.insert(options.end(), {"--set", change});
  return options;
}

inline Finished succeed(const Workspace& workspace, const Arguments& arguments, int ranks = 1) {
  Finished run = workspace.run(arguments, ranks);
  EXPECT_EQ(run.status, 0) << run.out << run.errors;
  return run;
}

/// Those of the whole files in a folder, which need not exist.
inline std::vector<int> steps_in(const Workspace& workspace, const std::string& folder) {
  std::vector<int> steps;
  if (!std::filesystem::exists(workspace.path() / folder)) return steps;
  for (const std::string& name : workspace.list(folder)) {
    if (name.starts_with("step_") && !name.ends_with(".part"))
      steps.push_back(std::stoi(name.substr(5)));
  }
  return steps;
}

/// On a busy machine a run may add an automatic one, which comes late and which `other` lacks.
inline std::vector<int> asked_checkpoints(const Workspace& workspace, const std::string& run,
                                          const std::string& other) {
  const auto written = [&](const std::string& file) {
    return std::filesystem::last_write_time(workspace.path() / run / file);
  };
  const std::vector<int> of_other = steps_in(workspace, other + "/checkpoints");
  std::vector<int> steps = steps_in(workspace, run + "/checkpoints");
  std::erase_if(steps, [&](int step) {
    const auto age = written(fmt::format("checkpoints/step_{:06}.h5", step)) - written("input.xml");
    return age > std::chrono::seconds(4) && std::ranges::count(of_other, step) == 0;
  });
  return steps;
}

/// `resumed` must hold all that `unbroken` wrote after `step`, to the bit, and nothing else.
inline void expect_rest_of(const Workspace& workspace, const std::string& unbroken,
                           const std::string& resumed, int step, int unbroken_from = 0) {
  const auto after_step = [&](std::vector<int> steps) {
    std::erase_if(steps, [&](int each) { return each <= step; });
    return steps;
  };
  EXPECT_EQ(steps_in(workspace, resumed), after_step(steps_in(workspace, unbroken))) << resumed;
  EXPECT_EQ(asked_checkpoints(workspace, resumed, unbroken),
            after_step(asked_checkpoints(workspace, unbroken, resumed)))
      << resumed;
  succeed(workspace, {"compare", unbroken, resumed, "--common-steps"});
  for (const std::string& name : workspace.list(unbroken)) {
    if (!name.ends_with(".dat")) continue;
    const Table all = table_of(workspace.read(std::filesystem::path(unbroken) / name), '\t');
    EXPECT_EQ(table_of(workspace.read(std::filesystem::path(resumed) / name), '\t'),
              Table(all.begin() + (step - unbroken_from), all.end()));
  }
}

}  // namespace selvage::test
