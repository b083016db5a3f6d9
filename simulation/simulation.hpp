#pragma once

#include "command_line.hpp"
#include "placement.hpp"
#include "summary.hpp"

namespace selvage {

/// Thrown on every rank when set-up has failed on any, after the cause has been printed.
struct SetUpFailed : std::exception {
  explicit SetUpFailed(int exit_status) : status(exit_status) {}
  int status;
};

/// One run, from the command line to the closing summary. All ranks make the same calls.
class Simulation {
 public:
  /// Reads, checks, partitions and compiles. It writes nothing.
  Simulation(RunOptions options, const std::vector<ComponentType>& components,
             const Communicator& ranks);

  /// An exception other than `SetUpFailed` leaves the other ranks waiting, and must end the job.
  void run();

 private:
  void compile(const std::vector<ComponentType>& components, Document document);
  void start_runtime();
  void check_memory() const;
  RunFacts facts() const;

  RunOptions options_;
  const Communicator& ranks_;
  Placement placement_;
  Target target_;
  double compile_seconds_ = 0;
  std::int64_t field_bytes_ = 0;

  std::unique_ptr<Problem> problem_;
  std::unique_ptr<Layout> layout_;
  std::unique_ptr<Plans> plans_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace selvage
