#include "simulation/sampling/statistic.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/input/refusal.hpp"
#include "scheduler/kernels/running_moments.hpp"
#include "simulation/sampling/declared_fields.hpp"

namespace selvage {
namespace {

bool is_name_taken(const std::string& name, const detail::Declarations& declarations) {
  const auto has_it = [&](const detail::Variable& variable) {
    return variable.name == name || variable.label() == name;
  };
  const auto uses_it = [&](const detail::TaskDeclaration& task) {
    return std::ranges::any_of(task.accesses, has_it, &detail::Access::variable);
  };
  return std::ranges::any_of(declarations.savable(),
                             [&](const auto& entry) { return has_it(entry.second); }) ||
         std::ranges::any_of(declarations.initial_tasks(), uses_it) ||
         std::ranges::any_of(declarations.stepping_tasks(), uses_it);
}

detail::KernelCall clearing_body(int components) {
  return on_each_piece([=](const Box& box, const detail::Binding& array, std::int64_t /*step*/) {
    for_each_index(box.sliced(0, box.lo[0], box.lo[0] + 1), [&](Int3 row) {
      for (int n = 0; n < components; ++n)
        std::fill_n(array.at<double>(row) + n * array.component, box.extent()[0], 0.0);
    });
  });
}

}  // namespace

bool Statistic::has_begun(double time, double dt) const {
  constexpr double shortest_next_step = 1e-3;
  return time - start > RunningMoments::rounding * shortest_next_step * dt;
}

Statistic declare_statistic(const StatisticRule& rule, double initial_time,
                            detail::Declarations& declarations) {
  const detail::Variable field = sampled_field(rule.element, rule.label, declarations);
  if (is_name_taken(rule.name, declarations)) {
    refuse_element(rule.element, fmt::format("there is already a variable '{}'", rule.name),
                   R"(Choose another name, with name="...")");
  }
  const std::string tag = rule.is_variance ? "variance" : "mean";
  const double start = std::max(rule.start.value_or(initial_time), initial_time);
  Statistic statistic{rule.element,
                      {rule.name},
                      start,
                      fmt::format("{} of {} from time {}", tag, field.name, start)};
  if (rule.is_variance) statistic.fields.insert(statistic.fields.begin(), ".mean of " + rule.name);

  const std::string task_name = fmt::format("<{}> {}", tag, rule.name);
  for (const int level : declarations.levels_with(field)) {
    detail::TaskDeclaration update{
        task_name,
        on(region::domain()),
        {{field, detail::Mode::reads}},
        running_moments_kernel({field.scalar, field.components, start, rule.is_variance}),
        {}};
    update.level = level;
    for (const std::string& name : statistic.fields) {
      detail::Variable moment{name, field.kind, detail::Scalar::float64, field.components,
                              field.centring};
      moment.extra_layers = Int3{};
      moment.members = field.members;
      update.accesses.push_back({moment, detail::Mode::modifies});
      detail::TaskDeclaration clear{task_name,
                                    on(region::domain()),
                                    {{moment, detail::Mode::computes}},
                                    clearing_body(field.components),
                                    {}};
      clear.on_host = true;
      clear.level = level;
      append_task(std::move(clear), true, declarations);
    }
    append_task(std::move(update), false, declarations);
  }
  return statistic;
}

}  // namespace selvage
