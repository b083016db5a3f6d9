#include "simulation/setup/fixed_step_count.hpp"

#include <fmt/format.h>

#include "core/input/element.hpp"
#include "simulation/setup/console.hpp"

namespace selvage {

void fix_step_count(const Input& time, std::int64_t steps, TimeRules& rules) {
  const std::string reason = fmt::format("this input takes {}", count_of(steps, "step"));
  // What was said of the end that <Time> gives no longer holds.
  detail::Element::of(time.child("maxTime")).notices.clear();
  if (rules.end > 0) time.ignore("maxTime", reason);
  if (rules.last_step > 0 && rules.last_step != steps) time.ignore("max_Timesteps", reason);
  rules.end = 0;
  rules.last_step = steps;
}

}  // namespace selvage
