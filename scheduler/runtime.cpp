#include "runtime.hpp"

namespace selvage {
namespace {

constexpr std::array streams{Device::Stream::bulk, Device::Stream::urgent};

}  // namespace

Runtime::Runtime(const Program& program, const Layout& layout, const Plans& plans,
                 const Communicator& ranks, const Backend& backend, const RuntimeOptions& options)
    : program_(program),
      backend_(backend),
      for_jobs_(ranks.handle()),
      for_caller_(ranks.handle()),
      storage_(program, layout, ranks.rank(), backend, options.shuffle_seed.has_value()),
      host_queues_(options.workers),
      initialize_(graph_of(plans.initialize, layout)),
      advance_(graph_of(plans.advance, layout)),
      output_(graph_of(plans.output, layout)) {
  for (auto& queue : host_queues_) queue = Backend::make_host_queue();
  for (int index = 0; index < std::ssize(plans.advance.nodes); ++index) {
    const Node& node = plans.advance.nodes[index];
    if (node.kind == Node::Kind::reduce) reduce_nodes_[node.reduction] = index;
  }
  const auto prepare = [pin = options.pin_worker, device = backend.device()](int worker) {
    if (pin) pin(worker);
    if (device != nullptr) device->attach_thread();
  };
  executor_ = std::make_unique<Executor>(options.workers, prepare, options.shuffle_seed);
}

Runtime::~Runtime() {
  executor_.reset();
  if (backend_.device() == nullptr) return;
  // After a failure, kernels may still be using the memory that is about to go.
  try {
    for (const Device::Stream stream : streams) backend_.device()->finish(stream);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a failed device runs nothing
  }
}

std::unique_ptr<JobGraph> Runtime::graph_of(const Plan& plan, const Layout& layout) const {
  return std::make_unique<JobGraph>(
      make_jobs(plan, {{program_, layout, storage_, backend_}, for_jobs_, host_queues_}));
}

void Runtime::run_to_end(JobGraph& graph, const Step& step) {
  executor_->launch(graph, step);
  executor_->work_until([&] { return graph.finished(graph.rounds() - 1); });
}

void Runtime::initialize(double time) { run_to_end(*initialize_, {0, time, 0}); }

void Runtime::submit(const Step& step) { executor_->launch(*advance_, step); }

void Runtime::wait(std::int64_t step) {
  executor_->work_until([&] {
    return (step < 1 || advance_->finished(step - 1)) && (step < 2 || advance_->finished(step - 2));
  });
}

std::span<const double> Runtime::result(int variable, std::int64_t step) {
  if (const auto node = reduce_nodes_.find(variable); node != reduce_nodes_.end()) {
    executor_->work_until([&] { return advance_->finished(step - 1, node->second); });
  }
  const Variable& reduction = program_.variables[variable];
  return {storage_.reduced(reduction.slot_at(step)).result_on_host,
          static_cast<std::size_t>(reduction.components)};
}

void Runtime::prepare_output(std::int64_t step) {
  wait(step);
  run_to_end(*output_, {step});
}

std::int64_t Runtime::agree_on_max(std::int64_t value) {
  for_caller_.start_max({&value, 1}, agreement_);
  executor_->work_until([&] { return agreement_.test(); });
  return value;
}

std::int64_t Runtime::launches() const {
  std::int64_t count = 0;
  for (const auto& queue : host_queues_) count += Backend::launches(*queue);
  if (Device* device = backend_.device()) {
    for (const Device::Stream stream : streams) count += Backend::launches(device->queue(stream));
  }
  return count;
}

}  // namespace selvage
