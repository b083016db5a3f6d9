#pragma once

#include "scheduler/jobs/dispatcher.hpp"

namespace selvage {

/// The three jobs of a visit, in order: its cargo arrives, it works, and its results go home.
std::array<std::unique_ptr<Job>, 3> make_visit_jobs(const Plan& plan, Trip& trip,
                                                    Dispatcher& dispatcher,
                                                    const JobContext& context);

}  // namespace selvage
