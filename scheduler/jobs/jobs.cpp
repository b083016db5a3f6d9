#include "scheduler/jobs/jobs.hpp"

#include <fmt/format.h>

#include "scheduler/flow/flow_job.hpp"
#include "scheduler/jobs/device_run.hpp"
#include "scheduler/jobs/network_jobs.hpp"
#include "scheduler/jobs/relocation_jobs.hpp"
#include "scheduler/jobs/staging_jobs.hpp"
#include "scheduler/kernels/copy_table.hpp"
#include "taskgraph/planning/runs.hpp"

namespace selvage {
namespace {

using Kind = Node::Kind;
using Vertex = JobGraph::Vertex;

/// A replay should last some hundred microseconds, to hide the host's part in it.
constexpr std::int64_t points_per_batch = std::int64_t{1} << 26;
constexpr std::int64_t most_batched_nodes = 128;
/// A larger piece gains nothing, and runs faster with its clock built in.
constexpr std::int64_t most_replayed_points = std::int64_t{1} << 21;

bool is_network(const Node& node) {
  return node.kind == Kind::send || node.kind == Kind::receive || node.kind == Kind::gather ||
         node.kind == Kind::reduce;
}

bool is_brief(const Plan& plan, const Node& node) {
  if (node.relocates()) return node.urgent;
  // A team takes launches only from the thread that started it, which is not the driver.
  const bool packs_on_host = node.message >= 0 && !Backend::has_team();
  return is_network(node) || packs_on_host ||
         (node.device != host && node.staging != Node::Staging::to_host && !plan.is_general(node));
}

bool is_replayable(const Plan& plan, const Node& node, const KernelModes& modes) {
  if (plan.skips_steps(node)) return false;
  if (node.task >= 0) {
    const Task& task = plan.phase->tasks[node.task];
    // The clock of a replay knows only whole steps.
    if (modes.is_tiled(task) || task.substeps > 1 || task.is_at_interface()) return false;
  }
  const auto is_small = [](const Piece& piece) {
    return piece.box.volume() <= most_replayed_points;
  };
  return !plan.is_general(node) && std::all_of(node.pieces.begin(), node.pieces.end(), is_small);
}

/// Makes each long stretch of replayable nodes a run of its own, such as the coarse grids of a
/// large multigrid cycle.
std::vector<bool> with_replays_apart(std::vector<bool> joins, const Plan& plan,
                                     const KernelModes& modes) {
  constexpr std::size_t least_nodes = 8;
  for (std::size_t first = 0; first < joins.size();) {
    std::size_t end = first;
    while (end < joins.size() && (end == first || joins[end]) &&
           is_replayable(plan, plan.nodes[end], modes))
      ++end;
    if (end - first >= least_nodes) {
      joins[first] = false;
      if (end < joins.size()) joins[end] = false;
    }
    first = std::max(end, first + 1);
  }
  return joins;
}

int batch_of(const Plan& plan) {
  std::int64_t points = 1;
  for (const Node& node : plan.nodes) {
    for (const Piece& piece : node.pieces) points += piece.box.volume();
  }
  const std::int64_t steps =
      std::min(points_per_batch / points, most_batched_nodes / std::ssize(plan.nodes));
  return steps < 2 ? 1 : static_cast<int>(steps / 2 * 2);
}

class HostJob final : public Job {
 public:
  HostJob(DeviceRun::BoundNode bound, Dispatcher& dispatcher, const JobContext& context)
      : bound_(std::move(bound)), dispatcher_(dispatcher), context_(context) {}

  bool start(const Step& first, int worker) override {
    Step step = first;
    for (int n = 0; n < bound_.node->step; ++n) step = step.next();
    const WorkerSpan span(context_.timeline, step, bound_.label, worker, bound_.node);
    bound_.launch(step, {context_.host_queues[worker].get()});
    dispatcher_.invalidate(*bound_.node, step.side());
    return true;
  }

 private:
  DeviceRun::BoundNode bound_;
  Dispatcher& dispatcher_;
  const JobContext& context_;
};

class VertexMaker {
 public:
  VertexMaker(const Plan& plan, const std::vector<Backend::NearMemory>& buffers,
              Dispatcher& dispatcher, const JobContext& context)
      : plan_(plan), buffers_(buffers), dispatcher_(dispatcher), context_(context) {
    bind_launchers();
    const std::vector<bool> joins = with_replays_apart(joins_previous(plan), plan, context.modes);
    for (int position = 0; position < std::ssize(plan.nodes); ++position) {
      first_.push_back(static_cast<int>(vertices_.size()) - (joins[position] ? 1 : 0));
      add(position, joins[position]);
      last_.push_back(static_cast<int>(vertices_.size()) - 1);
    }
    link();
  }

  /// Returns how many steps a round takes.
  int allow_replays() {
    const int batch = vertices_.size() == 1 && replayable_.size() == 1 ? batch_of(plan_) : 1;
    for (DeviceRun* run : replayable_) run->allow_replay(batch);
    return batch;
  }

  /// Moves out the vertices of a segment, which then count from 0.
  std::vector<Vertex> take_vertices(int segment) {
    const int first = first_of(segment);
    std::vector<Vertex> taken;
    for (int number = first, end = first_of(segment + 1); number < end; ++number) {
      Vertex& vertex = taken.emplace_back(std::move(vertices_[number]));
      vertex.number = number;
      for (JobGraph::Link& link : vertex.successors) link.vertex -= first;
    }
    return taken;
  }
  int within_segment(int position) const {
    return last_[position] - first_of(plan_.nodes[position].segment);
  }

 private:
  int first_of(int segment) const {
    const auto node =
        std::partition_point(plan_.nodes.begin(), plan_.nodes.end(),
                             [&](const Node& each) { return each.segment < segment; });
    return node == plan_.nodes.end() ? static_cast<int>(vertices_.size())
                                     : first_[node - plan_.nodes.begin()];
  }
  DeviceRun* run_at(int vertex) const {
    return dynamic_cast<DeviceRun*>(vertices_[vertex].job.get());
  }
  std::byte* buffer_of(int message) const {
    return message < 0 ? nullptr : buffers_[message].memory.get();
  }

  Vertex& append(std::unique_ptr<Job> job, const Node& node) {
    Vertex& vertex = vertices_.emplace_back(
        Vertex{std::move(job), name_of(node), node.urgent, node.worker, is_brief(plan_, node)});
    vertex.may_wait = plan_.is_general(node) || plan_.is_flow(node);
    return vertex;
  }

  void add(int position, bool joins) {
    const Node& node = plan_.nodes[position];
    if (joins) {
      run_at(first_.back())->append(bind_node(position));
      if (!is_replayable(plan_, node, context_.modes))
        std::erase(replayable_, run_at(first_.back()));
    } else if (node.staging != Node::Staging::none) {
      add_staged(position);
    } else if (is_network(node)) {
      append(make_network_job(plan_, node, buffer_of(node.message), context_), node);
    } else if (node.relocates()) {
      append(make_relocation_job(node, context_), node);
    } else if (plan_.is_flow(node)) {
      const Task& task = plan_.phase->tasks[node.task];
      append(make_flow_job(task.name, bind_flow(context_, task), context_.flows), node);
    } else if (node.device == host) {
      append(std::make_unique<HostJob>(bind_node(position), dispatcher_, context_), node);
    } else {
      const auto stream = stream_of(node, position, plan_, context_.backend.device(node.device));
      auto run = std::make_unique<DeviceRun>(node.device, stream, dispatcher_, context_);
      run->append(bind_node(position));
      if (is_replayable(plan_, node, context_.modes)) replayable_.push_back(run.get());
      append(std::move(run), node);
    }
  }

  void add_staged(int position) {
    const Node& node = plan_.nodes[position];
    const int first = first_.back();
    auto [arrival, work, departure] = make_staging_jobs(
        plan_, dispatcher_.add_staged_task(position, first), dispatcher_, context_);
    Vertex& arriving = append(std::move(arrival), node);
    arriving.brief = arriving.gated = true;
    arriving.may_wait = false;
    arriving.successors.push_back({first + 1});
    append(std::move(work), node).successors.push_back({first + 2});
    Vertex& departing = append(std::move(departure), node);
    departing.brief = true;
    departing.may_wait = false;
  }

  void link() {
    std::vector<std::map<int, bool>> across_steps(vertices_.size());  // by later and earlier vertex
    for (std::size_t position = 0; position < plan_.nodes.size(); ++position) {
      for (const Edge& edge : plan_.nodes[position].predecessors) {
        if (last_[edge.node] == first_[position] && !edge.across_steps) continue;
        bool& across =
            across_steps[first_[position]].try_emplace(last_[edge.node], true).first->second;
        across = across && edge.across_steps;
      }
    }
    for (int later = 0; later < std::ssize(vertices_); ++later) {
      for (const auto& [earlier, across] : across_steps[later]) {
        const bool both_on_devices = run_at(earlier) != nullptr && run_at(later) != nullptr;
        if (both_on_devices) run_at(later)->follow(*run_at(earlier), across);
        vertices_[earlier].successors.push_back({later, across, both_on_devices});
      }
    }
  }

  void bind_launchers() {
    launchers_.resize(plan_.nodes.size());
    context_.helpers->for_each(plan_.nodes.size(), [this](std::size_t position) {
      const Node& node = plan_.nodes[position];
      if (node.staging == Node::Staging::none && !is_network(node) && !plan_.is_flow(node) &&
          !node.relocates())
        launchers_[position] = launcher_of(node);
    });
  }

  DeviceRun::BoundNode bind_node(int position) {
    const Node& node = plan_.nodes[position];
    Launcher launch = std::move(launchers_[position]);
    if (plan_.skips_steps(node) || node.serves.any()) {
      launch = [&plan = plan_, &node, launch](const Step& step, const Lane& lane) {
        if (plan.runs_in(node, step.number, step.saves_now())) launch(step, lane);
      };
    }
    return {&node, launch, context_.timeline.number_of(label_of(node)), plan_.is_general(node)};
  }

  Launcher launcher_of(const Node& node) const {
    if (node.kind == Kind::task)
      return task_launcher(context_, plan_.phase->tasks[node.task], node);
    if (node.kind == Kind::transfer)
      return transfer_launcher(context_, node, buffer_of(node.message));
    if (node.kind != Kind::forward) return reduction_launcher(context_, node);
    return forwarder_of(node);
  }

  Launcher forwarder_of(const Node& node) const {
    // CUDA would make the host wait for a copy within its own memory, so a kernel does that one.
    if (!buffers_[node.message].is_near && !buffers_[node.message + 1].is_near) {
      const Box words{
          {}, {static_cast<int>(plan_.messages[node.message].bytes / sizeof(std::int64_t)), 1, 1}};
      const detail::Copy copy{.box = words,
                              .from = packed(buffer_of(node.message), words),
                              .to = packed(buffer_of(node.message + 1), words),
                              .scalar = detail::Scalar::int64};
      return [table = CopyTable({copy}, context_.backend, node.device)](
                 const Step& /*step*/, const Lane& lane) { table.launch(*lane.queue); };
    }
    return [to = buffer_of(node.message + 1), from = buffer_of(node.message),
            bytes = plan_.messages[node.message].bytes](const Step& /*step*/, const Lane& lane) {
      lane.device->copy(lane.stream, to, from, bytes);
    };
  }

  Label label_of(const Node& node) const {
    if (node.kind == Kind::task) return {plan_.phase->tasks[node.task].name, Activity::task};
    if (node.kind == Kind::forward) return {"halo to another device", Activity::copy};
    if (node.reduction >= 0) {
      return {(node.kind == Kind::collect ? "collect " : "publish ") +
                  context_.program.variables[node.reduction].name,
              Activity::copy};
    }
    if (node.message < 0) return filling_ghosts();
    const bool packs = node.transfers.front().list.front().to_block == Transfer::message;
    return {packs ? "pack" : "unpack", Activity::ghosts};
  }

  std::string name_of(const Node& node) const {
    if (node.task >= 0) return fmt::format("task '{}'", plan_.phase->tasks[node.task].name);
    if (node.relocates()) return "relocating particles";
    if (node.reduction >= 0) {
      return fmt::format("reduction '{}'", context_.program.variables[node.reduction].name);
    }
    if (node.gather >= 0) {
      const int variable = context_.program.replicas[node.replica];
      return fmt::format("the whole of '{}'", context_.program.variables[variable].name);
    }
    if (node.message < 0) return "filling ghosts";
    const char* way = node.kind == Kind::send ? "to" : "from";
    return fmt::format("halos {} rank {}", is_network(node) ? way : "shared with",
                       plan_.messages[node.message].peer);
  }

  const Plan& plan_;
  const std::vector<Backend::NearMemory>& buffers_;
  Dispatcher& dispatcher_;
  const JobContext& context_;
  std::vector<Launcher> launchers_;  // by node
  std::vector<Vertex> vertices_;
  std::vector<int> first_;  // vertex, by node
  std::vector<int> last_;
  std::vector<DeviceRun*> replayable_;
};

}  // namespace

bool has_host_work(const Plan& plan) {
  return !std::all_of(plan.nodes.begin(), plan.nodes.end(),
                      [&](const Node& node) { return is_brief(plan, node); });
}

Jobs::Jobs(const Plan& plan, const JobContext& context) : plan_(plan), dispatcher_(plan, context) {
  for (const Message& message : plan.messages) {
    buffers_.push_back(context.backend.allocate_near(message.memory, "message", message.bytes));
  }
  VertexMaker maker(plan, buffers_, dispatcher_, context);
  // A trace or a tool should see each kernel, and a tool's fences would spoil a capture.
  const bool is_checked = context.options.tracing || Backend::has_tool();
  if (plan.phase == &context.program.advance && !is_checked && !context.options.synchronous) {
    batch_ = maker.allow_replays();
  }
  for (int position = 0; position < std::ssize(plan.nodes); ++position) {
    const Node& node = plan.nodes[position];
    if (node.kind != Kind::reduce) continue;
    reducing_vertices_[{node.reduction, node.segment}] = maker.within_segment(position);
  }
  for (int segment = 0; segment < plan.phase->segments(); ++segment) {
    graphs_.push_back(std::make_unique<JobGraph>(
        maker.take_vertices(segment), dispatcher_.has_staged_tasks() ? &dispatcher_ : nullptr));
  }
}

std::optional<int> Jobs::reducing_vertex(int variable, int segment) const {
  const auto found = reducing_vertices_.find({variable, segment});
  return found == reducing_vertices_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace selvage
