#include "taskgraph/planning/compiler.hpp"

#include <future>
#include <mutex>

#include "taskgraph/planning/dependencies.hpp"

namespace selvage {
namespace {

Plan nodes_of_one_step(const Compilation& context) {
  const Phase& phase = context.phase;
  Plan plan{&phase};
  if (context.cut == Cut::overlapped && context.step == 0) {
    add_exchange_nodes(plan, opening_exchange(context.program), context);
  }
  std::size_t staged = 0;
  const auto mark = [&](int segment) {
    for (; staged < plan.nodes.size(); ++staged) plan.nodes[staged].segment = segment;
  };
  for (int task = 0; task <= std::ssize(phase.tasks); ++task) {
    for (const Exchange& exchange : phase.exchanges) {
      if (exchange.before_task != task) continue;
      add_exchange_nodes(plan, exchange, context);
      mark(exchange.segment);
    }
    for (int gather = 0; gather < std::ssize(phase.gathers); ++gather) {
      if (phase.gathers[gather].before_task == task) add_gather_nodes(plan, gather, context);
    }
    if (task == std::ssize(phase.tasks)) break;
    add_task_nodes(plan, task, context);
    mark(phase.tasks[task].segment);
  }
  return plan;
}

/// All steps use the first's buffers, which keeps their messages in order.
Plan compile_phase(Compilation context, int steps = 1) {
  Plan plan = nodes_of_one_step(context);
  plan.steps = steps;
  plan.nodes.reserve(plan.nodes.size() * steps);
  for (context.step = 1; context.step < steps; ++context.step) {
    for (Node& node : nodes_of_one_step(context).nodes) {
      node.step = context.step;
      plan.nodes.push_back(std::move(node));
    }
  }
  link_nodes(plan, context);
  list_subarrays(plan, context);
  return plan;
}

/// Each thread works on a copy of the layout, whose queries keep their answers.
void prepare_routes(RouteCache& route_cache, const Program& program, const Layout& layout, int rank,
                    const PlanningThreads& threads) {
  const std::vector<int> blocks = layout.on_all_levels_of(rank);
  std::mutex merging;
  const auto prepare_share = [&](int thread) {
    if (threads.pin) threads.pin(thread);
    const Layout copy = layout;  // NOLINT(performance-unnecessary-copy-initialization)
    RouteCache own(program, copy);
    for (std::size_t n = thread; n < blocks.size(); n += threads.count) {
      for (const Phase* phase : {&program.advance, &program.resume, &program.flagging})
        own.prepare(*phase, blocks[n]);
    }
    const std::scoped_lock lock(merging);
    route_cache.merge(own);
  };
  std::vector<std::future<void>> shares(threads.count);
  for (int thread = 0; thread < threads.count; ++thread)
    shares[thread] = std::async(std::launch::async, prepare_share, thread);
  for (std::future<void>& share : shares) share.get();
}

}  // namespace

Plans compile(const Program& program, const Layout& layout, int rank, const Target& target,
              const PlanningThreads& threads) {
  RouteCache route_cache(program, layout);
  if (threads.count > 1) prepare_routes(route_cache, program, layout, rank, threads);
  std::map<Cut, LocalBlocks> locals;
  const auto plan = [&](const Phase& phase, Cut cut = Cut::plain, int steps = 1) {
    const LocalBlocks& local =
        locals.try_emplace(cut, program, layout, rank, target, cut).first->second;
    return compile_phase({program, phase, layout, rank, target, local, route_cache, cut}, steps);
  };
  Plans plans{layout.follows_another() ? Plan{&program.initialize} : plan(program.initialize),
              plan(program.advance), plan(program.output), plan(program.resume),
              plan(program.flagging)};
  if (target.devices > 1) {
    plans.relocatable = plan(program.advance, Cut::relocatable);
  }
  if (target.overlapped_steps > 1) {
    plans.fused = plan(program.advance, Cut::overlapped, target.overlapped_steps);
  } else if (const int steps = plan_reuse(program, layout, rank, target).steps; steps > 1) {
    plans.fused = plan(program.advance, Cut::plain, steps);
  }
  return plans;
}

}  // namespace selvage
