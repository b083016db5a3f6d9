// Regions stand for materials whose equations of state differ in cost. They change no result.
#pragma once

#include <selvage/input.hpp>
#include <selvage/random.hpp>

#include <Kokkos_Macros.hpp>

namespace selvage::components::sedov {

/// How often each region repeats its equation of state.
struct RegionCosts {
  int regions = 0;  ///< None if they are off.
  int cost = 1;

  KOKKOS_FUNCTION int repeats(int region) const {
    if (region < regions / 2) return 1;
    return region < regions - (regions + 15) / 20 ? 1 + cost : 10 * (1 + cost);
  }
};

/// Assigns the cells, with x running fastest, to the regions in runs of random length.
class RegionMap {
 public:
  static constexpr int most_regions = 128;

  explicit RegionMap(const Input& block);
  const RegionCosts& costs() const { return costs_; }

  /// Each stretch of cells has its own random numbers, so a cell need only draw the runs before it
  /// in that stretch.
  KOKKOS_FUNCTION int region_of(std::int64_t cell_number) const {
    constexpr int stretch = 4096;
    Random random({}, cell_number / stretch);
    int region = -1;
    for (std::int64_t left = cell_number % stretch; left >= 0; left -= draw_length(random)) {
      region = draw_region(random, region);
    }
    return region;
  }

 private:
  KOKKOS_FUNCTION int draw_region(Random& random, int previous) const {
    if (costs_.regions == 1) return 0;
    // The previous region's weight is left out, so that no region gets two runs in a row.
    const double gap = previous < 0 ? 0 : weight_below_[previous + 1] - weight_below_[previous];
    double drawn = random.uniform() * (weight_below_[costs_.regions] - gap);
    if (previous >= 0 && drawn >= weight_below_[previous]) drawn += gap;
    int region = costs_.regions - 1;
    while (drawn < weight_below_[region]) --region;
    return region;
  }

  KOKKOS_FUNCTION static int draw_length(Random& random) {
    const double kind = random.uniform();
    const auto between = [&](int least, int most) {
      return least + static_cast<int>(random.uniform() * (most - least + 1));
    };
    if (kind < 0.773) return between(1, 15);
    if (kind < 0.937) return between(16, 31);
    if (kind < 0.970) return between(32, 63);
    if (kind < 0.974) return between(64, 127);
    if (kind < 0.978) return between(128, 255);
    return kind < 0.981 ? between(256, 511) : between(512, 2048);
  }

  RegionCosts costs_;
  double weight_below_[most_regions + 1] = {};
};

}  // namespace selvage::components::sedov
