#pragma once

#include <span>

#include "loadbalancer/balance_rules.hpp"

namespace selvage {

/// One patch, since the last check.
struct Reading {
  float seconds;  ///< In an average step.
  float cells;    ///< Each counts once for each step of its level.
  float work;     ///< As counted, or its cost if that is given.
  int processor;  ///< A device, or the cores of a rank.
};

/// What each patch will cost, and how fast each processor is. A patch takes its cost over the
/// speed.
///
/// A time alone cannot tell a dear patch from a slow processor. So what most of a processor's
/// patches show is put down to its speed, and the rest to the patches.
class Forecast {
 public:
  /// `speeds` is a first guess for each processor. If `work_is_cost`, only speeds are learnt.
  Forecast(const BalanceRules& rules, std::vector<double> speeds, bool work_is_cost);

  /// The readings are by patch number, and `steps` have passed since the last ones.
  void observe(std::span<const Reading> readings, std::int64_t steps);

  /// Says for each patch of the next readings which number it had in the last, or -1 if it is new.
  void renumber(std::span<const std::int64_t> former);

  const std::vector<float>& costs() const { return costs_; }
  const std::vector<double>& speeds() const { return speeds_; }

 private:
  using Readings = std::span<const Reading>;

  void start_new_patches(Readings readings);
  void fit(Readings readings);
  std::vector<double> speeds_by_total(Readings readings) const;
  std::vector<double> speeds_by_median(Readings readings) const;
  void adopt(const std::vector<double>& measured);
  void fade(Readings readings, std::int64_t steps);
  void filter(Readings readings, std::int64_t steps);
  double cost_of(const Reading& reading) const {
    return reading.seconds * speeds_[reading.processor];
  }

  BalanceRules rules_;
  bool work_is_cost_;
  bool is_first_ = true;
  std::vector<double> speeds_;
  std::vector<float> costs_;

  // The Kalman filter follows each cost and its trend. All are measured together, so they share
  // one covariance, in units of a measurement's variance.
  std::vector<float> levels_;
  std::vector<float> trends_;
  double level_variance_ = 1;
  double covariance_ = 0;
  double trend_variance_ = 1;
  std::int64_t shortest_gap_ = 0;  // in steps: the filter's unit of time
};

}  // namespace selvage
