// The opening and closing summaries, and the report. All ranks call these together.
#pragma once

#include "time_loop.hpp"

namespace selvage {

/// One rank's view of the run.
struct RunFacts {
  const Problem& problem;
  const Layout& layout;
  int threads;
  std::string cpu_mask;
  std::string device;  ///< Empty if it has none.
  std::int64_t field_bytes;
  double compile_seconds;
  int messages_per_step;
};

void print_opening(const RunFacts& facts, const Communicator& ranks);
void print_closing(const RunFacts& facts, const Outcome& outcome, const std::string& written,
                   const Communicator& ranks);
/// As JSON. Where ranks differ, it gives the largest figure.
std::string make_report(const RunFacts& facts, const Outcome& outcome, const Communicator& ranks);

}  // namespace selvage
