#pragma once

#include <stdexcept>

namespace selvage {

/// A loop or a particle has ended the run. It is thrown on all ranks at once, when no job is
/// running.
struct StepFailed : std::runtime_error {
  StepFailed(const std::string& message, bool nan) : runtime_error(message), met_nan(nan) {}
  bool met_nan;            ///< In a loop.
  bool is_undone = false;  ///< The state is that of the step before.
};

}  // namespace selvage
