#pragma once

#include "executor.hpp"
#include "jobs.hpp"

namespace selvage {

struct RuntimeOptions {
  int workers = 1;
  std::function<void(int)> pin_worker = nullptr;
  /// For tests: run ready jobs in a random order, on memory that starts as NaN.
  std::optional<unsigned> shuffle_seed = std::nullopt;
};

/// Runs one rank's plans. All ranks make the same calls in the same order, from one thread.
class Runtime {
 public:
  Runtime(const Program& program, const Layout& layout, const Plans& plans,
          const Communicator& ranks, const Backend& backend, const RuntimeOptions& options);
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  ~Runtime();

  /// Runs step 0 to its end.
  void initialize(double time);
  /// Starts the next step, while the one before may still be running.
  void submit(const Step& step);
  /// Works until this step, and so all before it, is complete.
  void wait(std::int64_t step);
  /// Works until a reduction is complete. It lasts until the step after next is submitted.
  std::span<const double> result(int variable, std::int64_t step);

  /// Completes `step`, which is the newest, and makes its saved fields ready for `Storage::read`.
  void prepare_output(std::int64_t step);
  const Storage& storage() const { return storage_; }

  /// The largest `value` of any rank. Unlike a blocking call, this keeps the jobs running.
  std::int64_t agree_on_max(std::int64_t value);
  /// So far. No step may be running.
  std::int64_t launches() const;

 private:
  std::unique_ptr<JobGraph> graph_of(const Plan& plan, const Layout& layout) const;
  void run_to_end(JobGraph& graph, const Step& step);

  const Program& program_;
  const Backend& backend_;
  Communicator for_jobs_;
  Communicator for_caller_;  // so that its collectives cannot get between those of the jobs
  Storage storage_;
  std::vector<std::shared_ptr<Queue>> host_queues_;
  std::unique_ptr<JobGraph> initialize_;
  std::unique_ptr<JobGraph> advance_;
  std::unique_ptr<JobGraph> output_;
  std::map<int, int> reduce_nodes_;  // of `advance`, by variable
  Request agreement_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace selvage
