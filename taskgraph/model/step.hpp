#pragma once

#include <cstdint>

namespace selvage {

/// The kinds of results that are written, each at intervals of its own.
struct Saves {
  bool fields = false;  ///< Those of particles too.
  bool reductions = false;
  bool reports = false;  ///< The component's lines in the closing summary.

  static constexpr Saves all() { return {true, true, true}; }
  constexpr bool any() const { return fields || reductions || reports; }
  constexpr Saves operator|(Saves other) const {
    return {fields || other.fields, reductions || other.reductions, reports || other.reports};
  }
  constexpr Saves operator&(Saves other) const {
    return {fields && other.fields, reductions && other.reductions, reports && other.reports};
  }
  constexpr Saves operator~() const { return {!fields, !reductions, !reports}; }
};

/// Whether what `serves` only these saves, or is no diagnostic, runs in a step that `saves` those.
constexpr bool is_wanted(Saves serves, Saves saves) {
  return !serves.any() || (serves & saves).any();
}

/// What one run of a plan is told.
struct Step {
  std::int64_t number = 0;
  double time = 0;  ///< At its start.
  double dt = 0;
  /// The round runs this many steps of that size, if its graph can.
  int count = 1;
  bool timed = false;
  std::int64_t round = 0;  ///< The graph sets it.
  /// What is written after the last of the `count` steps, which decides on the diagnostics.
  Saves saves = Saves::all();
  /// A pair of steps swaps old and new only once, so they lie the other way for the next pair.
  bool follows_a_pair = false;

  int side() const { return static_cast<int>((number + (follows_a_pair ? 1 : 0)) % 2); }
  Step next() const { return {number + 1, time + dt, dt, count - 1, timed, round, saves}; }
  Saves saves_now() const { return count == 1 ? saves : Saves{}; }
};

}  // namespace selvage
