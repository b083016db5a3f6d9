#include "jobs.hpp"

#include <fmt/format.h>

namespace selvage {
namespace {

using detail::Accumulator;
using detail::accumulator_words;
using Kind = Node::Kind;
using Stream = Device::Stream;

class HostJob final : public Job {
 public:
  HostJob(Launcher launcher, const std::vector<std::shared_ptr<Queue>>& queues)
      : launcher_(std::move(launcher)), queues_(queues) {}

  bool start(const Step& step, int worker) override {
    launcher_(step, {queues_[worker].get()});
    return true;
  }

 private:
  Launcher launcher_;
  const std::vector<std::shared_ptr<Queue>>& queues_;
};

/// Follows other device jobs by stream order or by their events, without a trip through the host.
class DeviceJob final : public Job {
 public:
  DeviceJob(Launcher launcher, Device& device, Stream stream)
      : launcher_(std::move(launcher)),
        device_(device),
        stream_(stream),
        events_{device.create_event(), device.create_event()} {}

  void follow(const DeviceJob& earlier, bool across_steps) {
    if (earlier.stream_ != stream_) waits_.push_back({&earlier, across_steps ? 1 : 0});
  }

  bool start(const Step& step, int /*worker*/) override {
    for (const Wait& wait : waits_) device_.wait(stream_, wait.job->event(step.number + wait.lag));
    launcher_(step, {&device_.queue(stream_), device_.native(stream_)});
    device_.record(stream_, event(step.number));
    return false;
  }
  bool test(const Step& step) override { return device_.reached(event(step.number)); }

 private:
  struct Wait {
    const DeviceJob* job;
    int lag;
  };
  const Device::Event& event(std::int64_t step) const { return events_[step % 2]; }

  Launcher launcher_;
  Device& device_;
  Stream stream_;
  std::array<Device::Event, 2> events_;
  std::vector<Wait> waits_;
};

class MessageJob final : public Job {
 public:
  MessageJob(Kind kind, const Message& message, Memory buffer, const Communicator& ranks)
      : kind_(kind), message_(message), buffer_(std::move(buffer)), ranks_(ranks) {}

  bool start(const Step& step, int /*worker*/) override {
    const std::span bytes(buffer_.get(), message_.bytes);
    if (kind_ == Kind::send) {
      ranks_.send(bytes, message_.peer, message_.tag, request_);
    } else {
      ranks_.receive(bytes, message_.peer, message_.tag, request_);
    }
    return test(step);
  }
  bool test(const Step& /*step*/) override { return request_.test(); }

 private:
  Kind kind_;
  Message message_;
  Memory buffer_;
  const Communicator& ranks_;
  Request request_;
};

class ReduceJob final : public Job {
 public:
  ReduceJob(const Variable& variable, const Storage& storage, const Communicator& ranks)
      : variable_(variable),
        storage_(storage),
        ranks_(ranks),
        integers_(std::size_t{accumulator_words} * variable.components) {}

  bool start(const Step& step, int /*worker*/) override {
    const Storage::Reduced& reduced = storage_.reduced(variable_.slot_at(step.number));
    for (int component = 0; component < variable_.components; ++component) {
      Accumulator total(variable_.combine);
      for (std::int64_t replica = 0; replica < reduced.replicas; ++replica) {
        total.take(reduced.partial_on_host +
                   (replica * variable_.components + component) * accumulator_words);
      }
      total.export_to(integers_of(component));
    }
    if (variable_.combine == detail::Combine::sum) {
      ranks_.start_sum(integers_, request_);
    } else {
      ranks_.start_max(integers_, request_);
    }
    return test(step);
  }

  bool test(const Step& step) override {
    if (!request_.test()) return false;
    double* result = storage_.reduced(variable_.slot_at(step.number)).result_on_host;
    for (int component = 0; component < variable_.components; ++component) {
      Accumulator total(variable_.combine);
      total.import_from(integers_of(component));
      double value = total.value();
      if (variable_.scalar == detail::Scalar::boolean) value = value > 0 ? 1 : 0;
      result[component] = variable_.finish ? variable_.finish(value) : value;
    }
    return true;
  }

 private:
  std::span<std::int64_t, accumulator_words> integers_of(std::size_t component) {
    return std::span(integers_).subspan(component * accumulator_words).first<accumulator_words>();
  }

  const Variable& variable_;
  const Storage& storage_;
  const Communicator& ranks_;
  std::vector<std::int64_t> integers_;
  Request request_;
};

class JobMaker {
 public:
  JobMaker(const Plan& plan, const JobContext& context) : plan_(plan), context_(context) {
    // Kernels pack straight into host memory, so any MPI will do, whether it knows GPUs or not.
    for (const Message& message : plan.messages) {
      buffers_.push_back(context.backend.allocate_shared("message", message.bytes));
    }
  }

  JobGraph::Vertex make(const Node& node) const {
    return {job_of(node), name_of(node), node.urgent, node.home};
  }

 private:
  std::unique_ptr<Job> job_of(const Node& node) const {
    if (node.kind == Kind::send || node.kind == Kind::receive) {
      return std::make_unique<MessageJob>(node.kind, plan_.messages[node.message],
                                          buffers_[node.message], context_.ranks);
    }
    if (node.kind == Kind::reduce) {
      return std::make_unique<ReduceJob>(context_.program.variables[node.reduction],
                                         context_.storage, context_.ranks);
    }
    if (Device* device = context_.backend.device()) {
      return std::make_unique<DeviceJob>(launcher_of(node), *device, stream_of(node));
    }
    return std::make_unique<HostJob>(launcher_of(node), context_.host_queues);
  }

  static Stream stream_of(const Node& node) { return node.urgent ? Stream::urgent : Stream::bulk; }

  Launcher launcher_of(const Node& node) const {
    if (node.kind == Kind::task) {
      const Task& task = plan_.phase->tasks[node.task];
      return (task.kernel ? kernel_launcher : general_launcher)(context_, task, node);
    }
    if (node.kind == Kind::transfer) {
      return transfer_launcher(context_, node,
                               node.message >= 0 ? buffers_[node.message].get() : nullptr);
    }
    return
        [&node, &variable = context_.program.variables[node.reduction], &storage = context_.storage,
         &device = *context_.backend.device()](const Step& step, const Lane& /*lane*/) {
          const Storage::Reduced& reduced = storage.reduced(variable.slot_at(step.number));
          if (node.kind == Kind::collect) {
            device.copy(stream_of(node), reduced.partial_on_host, reduced.partial,
                        reduced.partial_bytes);
            device.fill(stream_of(node), reduced.partial, std::byte{0}, reduced.partial_bytes);
          } else {
            device.copy(stream_of(node), reduced.result, reduced.result_on_host,
                        variable.components * std::int64_t{sizeof(double)});
          }
        };
  }

  std::string name_of(const Node& node) const {
    if (node.task >= 0) return fmt::format("task '{}'", plan_.phase->tasks[node.task].name);
    if (node.reduction >= 0) {
      return fmt::format("reduction '{}'", context_.program.variables[node.reduction].name);
    }
    if (node.message < 0) return "filling ghosts";
    return fmt::format("halo exchange with rank {}", plan_.messages[node.message].peer);
  }

  const Plan& plan_;
  const JobContext& context_;
  std::vector<Memory> buffers_;
};

}  // namespace

std::vector<JobGraph::Vertex> make_jobs(const Plan& plan, const JobContext& context) {
  const JobMaker maker(plan, context);
  std::vector<JobGraph::Vertex> vertices;
  vertices.reserve(plan.nodes.size());
  for (const Node& node : plan.nodes) vertices.push_back(maker.make(node));

  for (int index = 0; index < std::ssize(plan.nodes); ++index) {
    auto* later = dynamic_cast<DeviceJob*>(vertices[index].job.get());
    for (const Edge& edge : plan.nodes[index].predecessors) {
      const auto* earlier = dynamic_cast<const DeviceJob*>(vertices[edge.node].job.get());
      const bool both_on_device = earlier != nullptr && later != nullptr;
      if (both_on_device) later->follow(*earlier, edge.across_steps);
      vertices[edge.node].successors.push_back({index, edge.across_steps, both_on_device});
    }
  }
  return vertices;
}

}  // namespace selvage
