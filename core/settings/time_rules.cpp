#include "core/settings/time_rules.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/input/refusal.hpp"

namespace selvage {
namespace {

TimeRules::Clamp read_clamp(const Input& time, std::string_view name, bool required) {
  if (!required && !time.find_child(name)) return {};
  const Input clamp = time.child(name);
  return {time.non_negative<double>(name), clamp.get("@output", false),
          clamp.get("@checkpoint", false)};
}

}  // namespace

double TimeRules::rounding(std::int64_t step, double time) const {
  const double unit =
      std::numeric_limits<double>::epsilon() * std::max(std::abs(start), std::abs(time));
  const auto steps = static_cast<double>(std::max<std::int64_t>(step, 1));
  // However long the sum, a real part of a step never counts as rounding.
  constexpr double most_of_a_step = 0.01;
  return 4 * unit + std::min(steps * unit, most_of_a_step * std::abs(time - start) / steps);
}

TimeRules::Choice TimeRules::choose(double proposal, double time, double previous, double landing,
                                    std::int64_t step) const {
  Choice choice{proposal * multiplier};
  const auto apply = [&](const Clamp& clamp, bool exceeded, double bound) {
    if (clamp.value == 0 || !exceeded) return false;
    choice.dt = bound;
    choice.asks_for_output |= clamp.asks_for_output;
    choice.asks_for_checkpoint |= clamp.asks_for_checkpoint;
    return true;
  };
  const double grown = (1 + growth.value) * previous;
  apply(growth, previous > 0 && choice.dt > grown, grown);
  choice.raised = apply(smallest, choice.dt < smallest.value, smallest.value);
  apply(largest, choice.dt > largest.value, largest.value);
  apply(initial, time - rounding(step, time) <= initial_until && choice.dt > initial.value,
        initial.value);
  choice.unshortened = choice.dt;
  const auto land_on = [&](double target) {
    if (target > time && time + choice.dt + rounding(step + 1, target) >= target)
      choice.dt = target - time;
  };
  if (land_on_outputs && std::isfinite(landing)) land_on(landing);
  if (end_exactly && end > 0) land_on(end);
  return choice;
}

TimeRules read_time_rules(const Input& time) {
  const TimeRules rules{
      .start = time.get<double>("initTime"),
      .end = time.non_negative<double>("maxTime"),
      .last_step = time.non_negative<std::int64_t>("max_Timesteps", 0),
      .wall_seconds = time.non_negative<double>("max_wall_time", 0),
      .multiplier = time.get<double>("timestep_multiplier"),
      .smallest = read_clamp(time, "delt_min", true),
      .largest = read_clamp(time, "delt_max", true),
      .initial = read_clamp(time, "delt_init", false),
      .growth = read_clamp(time, "max_delt_increase", false),
      .initial_until = time.get("initial_delt_range", 0.0),
      .end_exactly = time.get("end_at_max_time_exactly", false),
      .land_on_outputs = time.get("clamp_time_to_output", false),
      .restart_step = time.non_negative<double>("override_restart_delt", 0),
  };
  if (rules.multiplier <= 0) {
    refuse_value(time.child("timestep_multiplier"), "<timestep_multiplier> is not positive",
                 "Use 1 for the component's own step");
  }
  if (rules.initial.value == 0 && rules.initial_until != 0) {
    time.ignore("initial_delt_range", "there is no <delt_init>");
  }
  if (rules.end == 0 && rules.end_exactly) {
    time.ignore("end_at_max_time_exactly", "<maxTime> is 0");
  }
  if (rules.largest.value > 0 && rules.smallest.value > rules.largest.value) {
    time.child("delt_min").notice("<delt_min> is above <delt_max>, which wins");
  }
  if (rules.end == 0 && rules.last_step == 0 && rules.wall_seconds == 0) {
    time.child("maxTime").notice("<maxTime> is 0 and nothing else ends the run");
  } else if (rules.finished(0, rules.start)) {
    time.child("maxTime").notice("<maxTime> is not after <initTime>, so no step is taken");
  }
  return rules;
}

}  // namespace selvage
