// Cells that have gone wrong: the step is redone, or the run ends with the first of them.
#pragma once

#include "ice/variables.hpp"

namespace selvage::components::fluids {

/// The first four end the run at once.
enum class Trouble : std::uint8_t {
  gap,
  overlap,
  unphysical_start,
  no_equilibrium,
  outflow,
  negative_volume,
  unphysical_end
};

/// Numbers a trouble and its cell, so that one `Min` finds the first.
class TroubleCode {
 public:
  static constexpr double for_each_kind = 0x1p50;
  explicit TroubleCode(const Tasks& tasks);

  /// For a kernel's contribution.
  SELVAGE_FUNCTION double unless(bool is_sound, Trouble kind, const Point& cell) const {
    return is_sound ? INFINITY : static_cast<int>(kind) * for_each_kind + of_cell(cell);
  }
  template <class P>
  SELVAGE_FUNCTION ValueAt<P> unless(const ValueAt<P, bool>& is_sound, Trouble kind,
                                     const P& cells) const {
    const auto of_one = [&](const Point& cell) { return unless(false, kind, cell); };
    return math::branch(
        is_sound, [] { return HUGE_VAL; }, [&] { return each_lane(of_one, cells); });
  }
  SELVAGE_FUNCTION double of_cell(const Point& cell) const {
    return first_ + cell[0] + row_ * cell[1] + plane_ * cell[2];
  }

 private:
  double first_ = 0;
  double row_ = 0;
  double plane_ = 0;
};

inline Min<> first_trouble() { return Min<>(".trouble"); }

/// Declares what follows from it, at the end of `initialize` or of `advance`.
void check_troubles(Tasks& tasks, const Settings& settings, bool is_initial);

}  // namespace selvage::components::fluids
