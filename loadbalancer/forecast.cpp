#include "loadbalancer/forecast.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "loadbalancer/cost_fit.hpp"

namespace selvage {
namespace {

using Forecaster = BalanceRules::Forecaster;

/// `measured`, scaled to the sum of `known`, which stands in for its zeros. That keeps the unit of
/// cost from drifting.
std::vector<double> in_units_of(const std::vector<double>& known, std::vector<double> measured) {
  double known_sum = 0;
  double measured_sum = 0;
  for (std::size_t n = 0; n < known.size(); ++n) {
    known_sum += measured[n] > 0 ? known[n] : 0;
    measured_sum += measured[n];
  }
  for (std::size_t n = 0; n < known.size(); ++n) {
    measured[n] = measured[n] > 0 ? measured[n] * known_sum / measured_sum : known[n];
  }
  return measured;
}

}  // namespace

Forecast::Forecast(const BalanceRules& rules, std::vector<double> speeds, bool work_is_cost)
    : rules_(rules), work_is_cost_(work_is_cost), speeds_(std::move(speeds)) {}

void Forecast::renumber(std::span<const std::int64_t> former) {
  for (std::vector<float>* values : {&costs_, &levels_, &trends_}) {
    if (values->empty()) continue;
    std::vector<float> renumbered(former.size());
    std::ranges::transform(former, renumbered.begin(), [&](std::int64_t number) {
      return number < 0 ? std::numeric_limits<float>::quiet_NaN() : (*values)[number];
    });
    *values = std::move(renumbered);
  }
}

void Forecast::start_new_patches(Readings readings) {
  for (std::size_t patch = 0; patch < readings.size(); ++patch) {
    if (!std::isnan(costs_[patch])) continue;
    costs_[patch] = static_cast<float>(cost_of(readings[patch]));
    if (levels_.empty()) continue;
    levels_[patch] = costs_[patch];
    trends_[patch] = 0;
  }
}

void Forecast::observe(Readings readings, std::int64_t steps) {
  costs_.resize(readings.size());
  start_new_patches(readings);
  if (work_is_cost_) {
    std::transform(readings.begin(), readings.end(), costs_.begin(), std::mem_fn(&Reading::work));
    if (rules_.forecaster != Forecaster::model) adopt(speeds_by_total(readings));
  } else if (rules_.forecaster == Forecaster::least_squares) {
    fit(readings);
    // By totals, so that what the model cannot explain still moves the cuts.
    adopt(speeds_by_total(readings));
  } else {
    if (is_first_) fit(readings);
    adopt(speeds_by_median(readings));
    rules_.forecaster == Forecaster::memory ? fade(readings, steps) : filter(readings, steps);
  }
  is_first_ = false;
}

/// Prices and speeds are fitted in turns.
void Forecast::fit(Readings readings) {
  constexpr int first_turns = 10;
  // The work that every cell has goes into the price of a cell, and may be cheaper than the rest.
  double least = std::numeric_limits<double>::infinity();
  for (const Reading& each : readings) least = std::min<double>(least, each.work / each.cells);
  const auto extra_work = [&](const Reading& each) {
    return std::max(each.work - least * each.cells, 0.0);
  };
  std::vector<double> speeds = speeds_;
  for (int turn = 0; turn < (is_first_ ? first_turns : 1); ++turn) {
    if (turn > 0) speeds = speeds_by_total(readings);
    CostFit model;
    for (const Reading& each : readings) {
      model.add(each.cells, extra_work(each), each.seconds * speeds[each.processor]);
    }
    const CostFit::Terms prices = model.prices();
    std::transform(readings.begin(), readings.end(), costs_.begin(), [&](const Reading& each) {
      return static_cast<float>(prices[0] + prices[1] * each.cells + prices[2] * extra_work(each));
    });
  }
}

std::vector<double> Forecast::speeds_by_total(Readings readings) const {
  std::vector<double> speeds(speeds_.size());
  std::vector<double> seconds(speeds_.size());
  for (std::size_t patch = 0; patch < readings.size(); ++patch) {
    speeds[readings[patch].processor] += costs_[patch];
    seconds[readings[patch].processor] += readings[patch].seconds;
  }
  for (std::size_t n = 0; n < speeds.size(); ++n) {
    speeds[n] = seconds[n] > 0 ? speeds[n] / seconds[n] : 0;
  }
  return in_units_of(speeds_, speeds);
}

std::vector<double> Forecast::speeds_by_median(Readings readings) const {
  std::vector<std::vector<float>> ratios(speeds_.size());
  for (std::size_t patch = 0; patch < readings.size(); ++patch) {
    const Reading& reading = readings[patch];
    if (reading.seconds > 0) ratios[reading.processor].push_back(costs_[patch] / reading.seconds);
  }
  std::vector<double> speeds;
  speeds.reserve(ratios.size());
  for (std::vector<float>& its : ratios) {
    const auto middle = its.begin() + std::ssize(its) / 2;
    std::nth_element(its.begin(), middle, its.end());
    speeds.push_back(its.empty() ? 0 : *middle);
  }
  return in_units_of(speeds_, speeds);
}

/// Later speeds go half the way, since a processor's pace wavers.
void Forecast::adopt(const std::vector<double>& measured) {
  for (std::size_t n = 0; n < speeds_.size(); ++n) {
    speeds_[n] = is_first_ ? measured[n] : (speeds_[n] + measured[n]) / 2;
  }
}

void Forecast::fade(Readings readings, std::int64_t steps) {
  const double kept =
      is_first_ ? 0 : std::pow(1 - 2 / (rules_.memory_steps + 1.0), static_cast<double>(steps));
  for (std::size_t patch = 0; patch < readings.size(); ++patch) {
    costs_[patch] =
        static_cast<float>(kept * costs_[patch] + (1 - kept) * cost_of(readings[patch]));
  }
}

void Forecast::filter(Readings readings, std::int64_t steps) {
  if (is_first_) {
    for (const Reading& reading : readings) levels_.push_back(static_cast<float>(cost_of(reading)));
    trends_.resize(readings.size());
    costs_ = levels_;
    shortest_gap_ = steps;
    return;
  }
  shortest_gap_ = std::min(shortest_gap_, steps);
  const double gap = static_cast<double>(steps) / static_cast<double>(shortest_gap_);
  // In a unit of time, a trend wanders by as much as a measurement errs.
  level_variance_ += gap * (2 * covariance_ + gap * (trend_variance_ + gap / 3));
  covariance_ += gap * (trend_variance_ + gap / 2);
  trend_variance_ += gap;
  const double level_gain = level_variance_ / (level_variance_ + 1);
  const double trend_gain = covariance_ / (level_variance_ + 1);
  trend_variance_ -= trend_gain * covariance_;
  covariance_ *= 1 - level_gain;
  level_variance_ *= 1 - level_gain;

  for (std::size_t patch = 0; patch < readings.size(); ++patch) {
    const double expected = levels_[patch] + gap * trends_[patch];
    const double surprise = cost_of(readings[patch]) - expected;
    levels_[patch] = static_cast<float>(std::max(expected + level_gain * surprise, 0.0));
    trends_[patch] += static_cast<float>(trend_gain * surprise);
    costs_[patch] = std::max(levels_[patch] + trends_[patch], levels_[patch] / 2);
  }
}

}  // namespace selvage
