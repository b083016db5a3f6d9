// Where in its cell a ray starts, and which way it goes.
#pragma once

#include <selvage/random.hpp>

#include <numbers>

#include "lanes.hpp"

namespace selvage::components::radiation {

struct Start {
  Reals direction[3];
  Reals to_face[3];  ///< The share of the cell that lies ahead, along each axis.
  Reals lot;         ///< Between 0 and 1, for Russian roulette.
};

/// Spreads pairs of numbers between 0 and 1 evenly over the sphere.
KOKKOS_FORCEINLINE_FUNCTION void aim(Reals (&direction)[3], Reals height, Reals azimuth) {
  // For a quarter of the angle a short series is exact, and much faster than a call.
  const Reals angle = (azimuth - 0.5) * (std::numbers::pi / 2);
  Reals sine = angle * polynomial(angle * angle, 1, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880,
                                  -1.0 / 39916800, 1.0 / 6227020800, -1.0 / 1307674368000);
  Reals cosine = square_root(1 - sine * sine);
  for (int doubling = 0; doubling < 2; ++doubling) {
    const Reals half_sine = sine;
    sine = 2 * half_sine * cosine;
    cosine = 1 - 2 * half_sine * half_sine;
  }
  const Reals z = 2 * height - 1;
  const Reals radius = square_root(1 - z * z);
  direction[0] = radius * cosine;
  direction[1] = radius * sine;
  direction[2] = z;
}

struct Sampler {
  int rays = 1;  ///< From each cell.
  bool from_centre = false;
  /// If not 0, the directions form a Latin hypercube. Ray n lies in band n of the height, and this
  /// many sectors of the azimuth after ray n - 1. It has no factor in common with `rays`.
  int sector_step = 0;

  /// The rays from number `first` on. A ray depends only on its cell, its number and the seed.
  KOKKOS_FORCEINLINE_FUNCTION Start operator()(Int3 cell, int first, std::int64_t seed) const {
    Draw draws[lane_count];
    for (int lane = 0; lane < lane_count; ++lane) draws[lane] = draw(cell, first + lane, seed);
    if (sector_step != 0) stratify(draws, first, Random(cell, -1, seed).uniform());

    Start start{};
    aim(start.direction, by_lane([&](int lane) { return draws[lane].height; }),
        by_lane([&](int lane) { return draws[lane].azimuth; }));
    for (int axis = 0; axis < 3; ++axis) {
      const Reals part = by_lane([&](int lane) -> double {
        return static_cast<int>(draws[lane].place >> (21 * axis)) & 0x1FFFFF;
      });
      start.to_face[axis] = from_centre ? in_all_lanes(0.5) : (part + 0.5) * 0x1p-21;
    }
    // All the bits are taken, but this hash of them has nothing to do with the path.
    start.lot = by_lane([&](int lane) {
      return (static_cast<int>(draws[lane].place * 0x9E3779B97F4A7C15U >> 33) + 0.5) * 0x1p-31;
    });
    return start;
  }

 private:
  /// The 128 bits of one call of the generator.
  struct Draw {
    double height;  // These two are between 0 and 1.
    double azimuth;
    std::uint64_t place;  // 21 bits for each axis
  };

  KOKKOS_FORCEINLINE_FUNCTION static Draw draw(Int3 cell, int ray, std::int64_t seed) {
    Random random(cell, ray, seed);
    Draw drawn{random.uniform(), random.uniform(), random.bits()};
    drawn.place = drawn.place << 32 | random.bits();
    return drawn;
  }

  /// The cell's random `turn` makes each sector as likely as any other for each band.
  KOKKOS_FORCEINLINE_FUNCTION void stratify(Draw (&draws)[lane_count], int first,
                                            double turn) const {
    for (int lane = 0; lane < lane_count; ++lane) {
      const std::int64_t band = (first + lane) % rays;
      const std::int64_t sector = (band * sector_step + static_cast<int>(turn * rays)) % rays;
      draws[lane].height = (static_cast<double>(band) + draws[lane].height) / rays;
      draws[lane].azimuth = (static_cast<double>(sector) + draws[lane].azimuth) / rays;
    }
  }
};

/// Rays whose mean intensity is that on a flat surface, from a range of angles to its normal: their
/// density is as the cosine. They take the stratification of the sphere's.
struct ConeSampler {
  Sampler sphere;
  Vec3 frame[3];  ///< Orthonormal, with the normal last.
  /// The squared sines of the least and the greatest angle.
  double inner = 0;
  double outer = 1;
  int face_axis = -1;  ///< If set, rays start on the face of their cell that lies behind them.

  KOKKOS_FORCEINLINE_FUNCTION Start operator()(Int3 cell, int first, std::int64_t seed) const {
    Start start = sphere(cell, first, seed);
    const Reals x = start.direction[0];
    const Reals y = start.direction[1];
    const Reals squared_sine = inner + (outer - inner) * (1 + start.direction[2]) / 2;
    const Reals scale = square_root(squared_sine / (x * x + y * y + 1e-100));
    const Reals cosine = square_root(magnitude(1 - squared_sine));
    for (int axis = 0; axis < 3; ++axis) {
      start.direction[axis] =
          scale * (x * frame[0][axis] + y * frame[1][axis]) + cosine * frame[2][axis];
      if (axis == face_axis) start.to_face[axis] = in_all_lanes(1);
    }
    return start;
  }
};

}  // namespace selvage::components::radiation
