#include "scheduler/launch/wall_launches.hpp"

#include <algorithm>

#include "scheduler/kernels/wall_formulas.hpp"

namespace selvage {

WallLaunches::WallLaunches(const LaunchContext& context, const Node& node, int side) {
  for (const FieldTransfers& field : node.transfers) {
    if (context.program.variables[field.variable].wall_functions.empty()) continue;
    for (const Transfer& transfer : field.list) {
      if (!transfer.terms.empty()) add(context, field, transfer, side);
    }
  }
  const bool is_on_gpu = node.device != host && !context.backend.device(node.device).is_emulated();
  for (auto& [key, each] : launches_) {
    const Variable& field = context.program.variables[key.first];
    const Grid& grid = field.points->level().grid();
    each.function = field.wall_functions[key.second];
    each.table = {each.ghosts.data(), each.samples.data(), static_cast<int>(each.ghosts.size()),
                  field.scalar,       grid.origin,         grid.spacing};
    if (!is_on_gpu) continue;
    each.mirrored_ghosts = context.backend.mirror(node.device, each.ghosts);
    each.mirrored_samples = context.backend.mirror(node.device, each.samples);
    each.table.ghosts = each.mirrored_ghosts.get();
    each.table.samples = each.mirrored_samples.get();
  }
}

void WallLaunches::add(const LaunchContext& context, const FieldTransfers& transfers,
                       const Transfer& transfer, int side) {
  const Variable& field = context.program.variables[transfers.variable];
  const Box box = transfer.source.shifted(-transfer.shift);
  std::map<std::pair<std::ptrdiff_t, int>, std::vector<detail::WallSample>> samples;
  for (const WallTerm& term : transfer.terms) {
    const auto function = std::ranges::find(field.wall_functions, term.function);
    Vec3 within_cell = field.points->level().grid().spacing;
    for (int axis = 0; axis < 3; ++axis) within_cell[axis] *= term.on_nodes[axis] == 1 ? 0 : 0.5;
    samples[{function - field.wall_functions.begin(), term.component}].push_back(
        {term.weight, term.component_of_function(), term.shift, within_cell});
  }
  for (const auto& [key, its] : samples) {
    const auto [function, component] = key;
    Launch& each = launches_[{transfers.variable, function}];
    const auto first = static_cast<int>(each.samples.size());
    each.samples.insert(each.samples.end(), its.begin(), its.end());
    each.ghosts.push_back({box,
                           context.storage.array(transfers.to_slot(context.program, side),
                                                 transfer.to_block, component),
                           transfers.fraction, first, static_cast<int>(each.samples.size()),
                           each.points});
    each.points += static_cast<unsigned>(box.volume());
  }
}

void WallLaunches::launch(const Step& step, const Lane& lane) const {
  for (const auto& [key, each] : launches_) {
    const detail::WallSweep sweep{lane.queue, each.table, each.points,
                                  step.time,  step.dt,    lane.clock};
    if (each.function->launch) {
      each.function->launch(sweep);
    } else {
      add_formula_values(*each.function->formula, sweep);
    }
  }
}

}  // namespace selvage
