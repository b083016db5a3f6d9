#include "taskgraph/planning/compiler.hpp"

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

}  // namespace

Plans compile(const Program& program, const Layout& layout, int rank, const Target& target) {
  RouteCache route_cache(program, layout);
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
