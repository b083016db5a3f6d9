#pragma once

#include <selvage/input.hpp>

#include "loadbalancer/curve.hpp"

namespace selvage {

/// The <LoadBalancer> block. Without one, the curve is cut once.
struct BalanceRules {
  enum class Assignment : std::uint8_t { by_cost, in_runs, in_turn, at_random };
  enum class Forecaster : std::uint8_t { none, model, least_squares, memory, kalman };

  Assignment assignment = Assignment::by_cost;
  Order order = Order::curve;
  Forecaster forecaster = Forecaster::none;

  /// From one check to the next. Zero turns either off.
  std::int64_t step_interval = 0;
  double time_interval = 0;
  /// The least share of a step's time that a move must save.
  double gain_threshold = 0.05;
  int memory_steps = 10;

  // What `Forecaster::model` charges:
  double patch_cost = 16;
  double cell_cost = 1;
  double extra_cell_cost = 1;
  double particle_cost = 1.25;

  bool is_dynamic() const { return step_interval > 0 || time_interval > 0; }
};

BalanceRules read_balance_rules(const Input& block);
/// For a component that gives weights: says what has no effect then.
void notice_weights(const Input& block, const BalanceRules& rules);
/// Likewise for the tags about particles.
void notice_particles(const Input& block, const BalanceRules& rules, bool has_particles);

}  // namespace selvage
