#pragma once

#include <functional>

#include "core/parallel/communicator.hpp"

namespace selvage {

/// Thrown on every rank when set-up has failed on any, after the cause has been printed.
struct SetUpFailed : std::exception {
  explicit SetUpFailed(int exit_status) : status(exit_status) {}
  int status;
};

/// Runs one section of the set-up, so that all ranks pass it or all fail, with one message. If a
/// rank fails and the others do not get to the section's end, as when they wait for it in a
/// collective call, it ends the job.
void run_collectively(const Communicator& ranks, const std::function<void()>& section);

}  // namespace selvage
