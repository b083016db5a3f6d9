// The emissivity of carbon dioxide and water vapour at one atmosphere. Up to 1200 K it is a fit to
// Hottel's charts, from 2100 K on the three grey gases of Coppalle and Vervisch, and linear
// between.
#pragma once

#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

namespace selvage::components::fire::optics {

/// The charts give paths in feet times atmospheres, and temperatures in degrees Rankine.
struct HottelCharts {
  /// At one temperature, ln(emissivity) is a parabola in ln(path).
  struct Curve {
    double rankine;
    Vec3 parabola;
  };

  template <int Count>
  SELVAGE_FUNCTION static double read(const Curve (&curves)[Count], double rankine, double path) {
    Vec3 parabola = curves[0].parabola;
    SELVAGE_UNROLL
    for (int n = 1; n < Count; ++n) {
      const double share =
          (rankine - curves[n - 1].rankine) / (curves[n].rankine - curves[n - 1].rankine);
      parabola += math::min(math::max(share, 0), 1) * (curves[n].parabola - curves[n - 1].parabola);
    }
    const double x = math::log(path);
    return math::exp(parabola[0] + x * (parabola[1] + x * parabola[2]));
  }

  SELVAGE_FUNCTION static double of_dioxide(double rankine, double path) {
    const Curve curves[] = {{500, {-1.86189, 0.18990, -0.02613}},
                            {1000, {-2.04189, 0.22385, -0.02004}},
                            {1500, {-1.89565, 0.18790, -0.03814}},
                            {2000, {-1.83814, 0.21910, -0.04054}},
                            {2500, {-1.94996, 0.25793, -0.03876}}};
    return path < 0.001 ? 0 : read(curves, rankine, math::min(path, 5));
  }

  SELVAGE_FUNCTION static double of_water(double rankine, double path) {
    const Curve curves[] = {{500, {-1.03668, 0.33619, -0.04208}},
                            {1000, {-1.26274, 0.37853, -0.04386}},
                            {1500, {-1.3823, 0.4274, -0.04796}},
                            {2000, {-1.5577, 0.4708, -0.053}},
                            {5000, {-2.75, 0.6896, -0.09528}}};
    return path < 0.005 ? 0 : read(curves, rankine, math::min(path, 20));
  }
};

/// Partial pressures in atmospheres, and a length in metres.
struct GasPath {
  static constexpr double feet = 3.281;
  static constexpr double most_charted = 1200;
  static constexpr double least_hot = 2100;

  double dioxide;
  double water;
  double length;

  SELVAGE_FUNCTION double emissivity(double temperature) const {
    const double share =
        math::min(math::max((temperature - most_charted) / (least_hot - most_charted), 0), 1);
    const double cool = share < 1 ? from_charts(math::min(temperature, most_charted)) : 0;
    const double hot = share > 0 ? of_grey_gases(math::max(temperature, least_hot)) : 0;
    return math::min(math::max(cool + share * (hot - cool), 0), 0.9);
  }

 private:
  SELVAGE_FUNCTION double both_in_feet() const {
    return math::max((dioxide + water) * feet * length, 1e-4);
  }

  SELVAGE_FUNCTION double from_charts(double temperature) const {
    const double water_path = water * feet * length;
    const double mean_pressure = math::log(0.5 * (1 + math::max(water, 0)));
    const double broadening =
        water_path > 1 ? 1.29703 + 0.43168 * mean_pressure : 1.46701 + 0.6663 * mean_pressure;
    const double both = math::log(both_in_feet());
    const double overlap = temperature < 1005 ? math::min(0.01544 + 0.01045 * both, 0.035)
                                              : math::min(0.03047 + 0.01717 * both, 0.06);
    return HottelCharts::of_dioxide(1.8 * temperature, dioxide * feet * length) +
           broadening * HottelCharts::of_water(1.8 * temperature, water_path) -
           math::max(overlap, 0);
  }

  /// There is a fit for as much water as dioxide, and one for twice as much.
  SELVAGE_FUNCTION double of_grey_gases(double t) const {
    const bool is_wet = water > 1.5 * math::max(dioxide, 1e-40);
    const Vec3 absorption = is_wet ? Vec3{0.527, 3.78, 99.54} : Vec3{0.464, 3.47, 121.6};
    Vec3 weights = is_wet ? Vec3{0.132, 0.547, 0.0489} + t * Vec3{7.25e-5, -1.71e-4, -1.76e-5}
                          : Vec3{0.136, 0.516, 0.0517} + t * Vec3{7.26e-5, -1.63e-4, -1.76e-5};
    if (t >= 2500) {
      weights = is_wet ? Vec3{0.430, 0.370, 0.0184} - t * Vec3{4.72e-5, 1.01e-4, 5.11e-6}
                       : Vec3{0.464, 0.336, 0.0245} - t * Vec3{5.96e-5, 9.09e-5, 6.54e-6};
    }
    double sum = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n)
      sum += weights[n] * (1 - math::exp(-absorption[n] * both_in_feet() / feet));
    return sum;
  }
};

/// That of small particles of soot, for their volume fraction, after Sarofim and Hottel.
SELVAGE_FUNCTION double soot_absorption(double fraction, double temperature) {
  constexpr double optical_constant = 5.5046;
  constexpr double second_radiation_constant = 0.014388;
  return 3.72 * optical_constant / second_radiation_constant * fraction * temperature;
}

}  // namespace selvage::components::fire::optics
