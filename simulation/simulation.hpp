#pragma once

#include "command_line.hpp"
#include "memory_check.hpp"
#include "summary.hpp"
#include "together.hpp"

namespace selvage {

/// One run, from the command line to the closing summary. All ranks make the same calls.
class Simulation {
 public:
  /// Reads, checks, partitions and compiles. It writes nothing.
  Simulation(RunOptions options, const std::vector<ComponentType>& components,
             const std::vector<DevicePolicy>& policies, const Communicator& ranks);

  /// An exception other than `SetUpFailed` leaves the other ranks waiting, and must end the job.
  void run();

 private:
  void read_input(const std::vector<ComponentType>& components,
                  const std::vector<DevicePolicy>& policies);
  void choose_kernel_options();
  void compile(double host_share);
  void start();
  void start_backend();
  void start_runtime(bool tracing);
  Outcome step_through(const RunFacts& known, const std::filesystem::path& folder);

  int workers() const { return target_.team ? 1 : target_.threads; }
  MemoryCheck memory_check() const;
  RunFacts facts() const;

  RunOptions options_;
  const Communicator& ranks_;
  Placement placement_;
  Equipment equipment_;
  std::optional<DevicePolicy> policy_;
  KernelOptions kernels_;
  Target target_;
  double analysis_seconds_ = 0;
  double compile_seconds_ = 0;
  Usage usage_;

  std::unique_ptr<Problem> problem_;
  std::unique_ptr<Layout> layout_;
  std::unique_ptr<Plans> plans_;
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Runtime> runtime_;
};

}  // namespace selvage
