#include "scheduler/launch/access_checkers.hpp"

namespace selvage {

std::vector<detail::AccessChecker> checkers_of(const Program& program, const Task& task) {
  std::vector<detail::AccessChecker> checkers;
  for (const Use& use : task.uses) {
    const Variable& variable = program.variables[use.variable];
    checkers.push_back(
        {&task.name, program.slots[variable.slot].is_on_the_grid() ? &variable : nullptr,
         use.reach.below, use.reach.above, use.reach.corners, use.mode == Mode::computes});
    checkers.back().finer_by = use.map.finer_by;
    checkers.back().coarser_by = use.map.coarser_by;
    if (use.whole) checkers.back().whole = variable.points->all().bounds();
  }
  return checkers;
}

void detail::poison_results(std::span<const AccessChecker> checkers, const Binding* bindings,
                            const Box& box) {
  for (std::size_t n = 0; n < checkers.size(); ++n) {
    const Variable* variable = checkers[n].variable;
    if (variable == nullptr || !checkers[n].is_computed) continue;
    const bool is_line = variable->kind == Variable::Kind::line;
    for_each_index(box, [&](Int3 index) {
      const std::int64_t offset =
          bindings[n].offset(is_line ? Int3{index[variable->line_axis], 0, 0} : index);
      for (int component = 0; component < variable->components; ++component) {
        checkers[n].poison(static_cast<std::byte*>(bindings[n].data) +
                           (offset + component * bindings[n].component) *
                               bytes_of(variable->scalar));
      }
    });
  }
}

}  // namespace selvage
