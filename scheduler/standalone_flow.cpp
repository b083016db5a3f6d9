#include "scheduler/standalone_flow.hpp"

#include "scheduler/executor/executor.hpp"
#include "scheduler/flow/flow_job.hpp"

namespace selvage {

FlowTally run_flow(const Communicator& ranks, const Backend& backend, const RuntimeOptions& options,
                   const std::function<void(Flow&)>& function) {
  const Communicator own(ranks.handle());
  Timeline timeline(options.workers + 1, backend.device_count(), false);
  FlowTally tally;
  const FlowSetting setting{&own,
                            &backend,
                            &timeline,
                            options.policy,
                            &tally,
                            options.synchronous,
                            nullptr,
                            own.node().size(),
                            options.show_progress};
  std::vector<JobGraph::Vertex> vertices;
  vertices.push_back(
      {.job = make_flow_job("flow", function, setting), .name = "task 'flow'", .may_wait = true});
  JobGraph graph(std::move(vertices));

  const bool has_driver = backend.device_count() > 0;
  const auto pin = [&](int worker) {
    if (options.pin) options.pin(worker, options.workers + (has_driver ? 1 : 0));
  };
  Executor executor({options.workers,
                     has_driver ? Executor::Driver::caller : Executor::Driver::none, pin,
                     options.shuffle_seed});
  executor.launch(graph, {1});
  executor.work_until([&] { return graph.is_idle(); });
  return tally;
}

}  // namespace selvage
