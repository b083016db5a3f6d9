// Rays that travel side by side, one in each lane, and collect the light that reaches their start.
//
// A ray's path is a series of legs, each of which ends on the boundary. Where that is follows from
// the geometry, so the march along a leg tests no cell, and never waits for a load.
#pragma once

#include "medium.hpp"
#include "sampler.hpp"

namespace selvage::components::radiation {

/// The box of gas, and when rays stop.
struct Enclosure {
  Box cells;
  Vec3 spacing;
  Int3 periodic;
  /// Distances to faces are multiples of this power of two. Their sums are then exact, so rounding
  /// cannot carry a ray past the boundary.
  double quantum;
  double range;  ///< No ray goes further, but for its `detour`.
  /// A ray almost parallel to the walls may add the way to both of them, up to this length.
  double detour;
  Vec3 round_trip;   ///< That way in cells, which is infinite on a periodic axis.
  bool is_bounded;   ///< By the input: no light comes from beyond the range.
  double threshold;  ///< A ray with less weight plays Russian roulette at the boundary.
  bool reflects;
  double scattering;  ///< Per length. Only an `ObstructedBundle` scatters.
};

/// The cells of one level that the rays of a cell cross before they go on in the next coarser one.
struct Shell {
  Box cells;  ///< They may reach beyond a periodic side.
  /// 1 where a side of those is a wall.
  Int3 wall_below;
  Int3 wall_above;
};

/// 1 - exp(-depth): the share of the light that a path absorbs, to a few parts in 10^16.
KOKKOS_FORCEINLINE_FUNCTION Reals absorptance(Reals depth) {
  const auto if_thin = [](Reals x) {
    const Reals odd = polynomial(x * x, 1.0 / 6, 1.0 / 120, 1.0 / 5040);
    const Reals even = polynomial(x * x, -1.0 / 2, -1.0 / 24, -1.0 / 720, -1.0 / 40320);
    return multiply_add(x * x, multiply_add(x, odd, even), x);
  };
  if (count(depth > 1.0 / 16) == 0) [[likely]]
    return if_thin(depth);
  constexpr int doublings = 10;
  constexpr double opaque = 64;
  Reals share = if_thin(least(depth, in_all_lanes(opaque)) / (1 << doublings));
  for (int n = 0; n < doublings; ++n) share *= 2 - share;
  return share;
}

class Bundle {
 public:
  /// Only the first `rays` lanes travel. `strides` are the medium's.
  KOKKOS_FORCEINLINE_FUNCTION Bundle(const Enclosure& enclosure, Int3 cell,
                                     Vec<std::int64_t, 3> strides, const Start& start, int rays)
      : lot_(start.lot) {
    Reals detour = in_all_lanes(enclosure.detour);
    for (int axis = 0; axis < 3; ++axis) {
      const Mask backwards = start.direction[axis] < 0;
      const Reals speed = magnitude(start.direction[axis]) + 1e-100;  // never 0
      const Reals cells_ahead = backwards ? in_all_lanes(cell[axis] - enclosure.cells.lo[axis])
                                          : in_all_lanes(enclosure.cells.hi[axis] - 1 - cell[axis]);
      stride_[axis] = backwards ? Offsets{} - strides[axis] : Offsets{} + strides[axis];
      pitch_[axis] = rounded(enclosure.spacing[axis] / speed, enclosure.quantum);
      face_[axis] = rounded(pitch_[axis] * start.to_face[axis], enclosure.quantum);
      boundary_[axis] = face_[axis] + cells_ahead * pitch_[axis];
      detour = least(enclosure.round_trip[axis] * pitch_[axis], detour);
    }
    range_ =
        by_lane([&](int lane) { return lane < rays ? 1.0 : 0.0; }) * (enclosure.range + detour);
  }

  /// About how many cells the first leg crosses.
  KOKKOS_FORCEINLINE_FUNCTION Reals cells_in_leg() const {
    return leg() * (1 / pitch_[0] + 1 / pitch_[1] + 1 / pitch_[2]);
  }

  /// Follows the rays to their ends, and returns how many cells they crossed.
  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t trace(const Enclosure& enclosure, const Medium& medium) {
    std::int64_t steps = 0;
    for (int alive = count(range_ > 0); alive > 0; alive = count(range_ > 0)) {
      const Reals length = leg();
      steps += alive + march(medium, length, enclosure.quantum);
      range_ -= length;
      const Offsets to_wall = turn(enclosure, length);
      meet_wall(enclosure, medium[cell_ + to_wall], to_wall != 0);
    }
    return steps;
  }

  /// Likewise, but a ray that reaches an open side of the shell waits there. The enclosure has the
  /// shell's cells, and no periodic axis.
  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t trace(const Enclosure& enclosure, const Medium& medium,
                                                 const Shell& shell) {
    std::int64_t steps = 0;
    Reals range_beyond{};
    for (int alive = count(range_ > 0); alive > 0; alive = count(range_ > 0)) {
      const Reals length = leg();
      steps += alive + march(medium, length, enclosure.quantum);
      range_ -= length;
      wait_at_open_sides(shell, length, range_beyond);
      const Offsets to_wall = turn(enclosure, length);
      meet_wall(enclosure, medium[cell_ + to_wall], to_wall != 0);
    }
    range_ = range_beyond;
    return steps;
  }

  /// Moves the rays from the cells `left` into an enclosure whose cells are larger by `ratio`, and
  /// whose medium counts from `origin`. Its faces are among the finer ones, so no ray is displaced.
  KOKKOS_FORCEINLINE_FUNCTION void descend(const Box& left, Int3 ratio, const Enclosure& enclosure,
                                           Int3 origin, Vec<std::int64_t, 3> strides) {
    cell_ = Offsets{};
    for (int axis = 0; axis < 3; ++axis) {
      const Mask backwards = stride_[axis] < 0;
      const double parts = ratio[axis];
      const Reals ahead = rounded((boundary_[axis] - face_[axis]) / pitch_[axis], 1);
      const Reals fine = backwards ? 1.0 * left.lo[axis] + ahead : left.hi[axis] - 1.0 - ahead;
      Reals index = round_down((fine + 0.5) / parts);
      const Reals part = fine - index * parts;
      face_[axis] += (backwards ? part : parts - 1 - part) * pitch_[axis];
      pitch_[axis] *= parts;

      const double first = enclosure.cells.lo[axis];
      const double cells = enclosure.cells.extent()[axis];
      if (enclosure.periodic[axis] != 0) index -= round_down((index - first + 0.5) / cells) * cells;
      const Reals cells_ahead = backwards ? index - first : first + cells - 1 - index;
      boundary_[axis] = face_[axis] + cells_ahead * pitch_[axis];
      stride_[axis] = backwards ? Offsets{} - strides[axis] : Offsets{} + strides[axis];
      cell_ += as_offsets(index - 1.0 * origin[axis]) * strides[axis];
    }
  }

  /// A ray that has come to the end of its range has crossed the domain so often that the rest of
  /// its way would be as bright as the part that it has seen.
  KOKKOS_FORCEINLINE_FUNCTION Reals intensity(const Enclosure& enclosure) const {
    return enclosure.is_bounded || count(absorbed_ < 1) == 0 ? intensity_ : mean_emission();
  }

 protected:
  KOKKOS_FORCEINLINE_FUNCTION Reals leg() const { return least(least(boundary_), range_); }

  KOKKOS_FORCEINLINE_FUNCTION void collect(Reals share, Reals emission) {
    const Reals taken = multiply_add(-share, absorbed_, share);
    intensity_ = multiply_add(taken, emission, intensity_);
    absorbed_ += taken;
  }

  KOKKOS_FORCEINLINE_FUNCTION Reals mean_emission() const {
    return intensity_ / (absorbed_ > 0 ? absorbed_ : in_all_lanes(1));
  }

  /// Returns how many faces the rays crossed. A leg lies half a quantum back, so that no face is at
  /// its end: a ray that has arrived stays in its cell, with steps of no length.
  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION int march(const Medium& medium, Reals length, double quantum) {
    constexpr int burst = lane_count == 1 ? 4 : 1;  // A GPU must be given its loads early.
    const Reals end = length - quantum / 2;
    Reals here = in_all_lanes(-quantum / 2);
    int crossings = 0;
    while (count(here != end) > 0) {
      Matter<Reals> gas[burst];
      Reals step[burst];
      for (int n = 0; n < burst; ++n) {
        const Reals there = least(least(face_[0], face_[1]), least(face_[2], end));
        gas[n] = medium[cell_];
        step[n] = there - here;
        here = there;
        crossings += count(here != end);
        cross_faces_at(here);
      }
      for (int n = 0; n < burst; ++n) {
        collect(absorptance(gas[n].absorption * step[n]), gas[n].emission);
      }
    }
    return crossings;
  }

  KOKKOS_FORCEINLINE_FUNCTION void cross_faces_at(Reals distance) {
    for (int axis = 0; axis < 3; ++axis) {
      const Mask crosses = face_[axis] == distance;
      face_[axis] += crosses ? pitch_[axis] : Reals{};
      cell_ += crosses ? stride_[axis] : Offsets{};
    }
  }

  /// A ray that waits has put its range aside.
  KOKKOS_FORCEINLINE_FUNCTION void wait_at_open_sides(const Shell& shell, Reals length,
                                                      Reals& range_beyond) {
    for (int axis = 0; axis < 3; ++axis) {
      const Reals wall = stride_[axis] < 0 ? in_all_lanes(shell.wall_below[axis])
                                           : in_all_lanes(shell.wall_above[axis]);
      const Mask leaves = range_ > 0 && boundary_[axis] == length && wall == 0;
      range_beyond = leaves ? range_ : range_beyond;
      range_ = leaves ? Reals{} : range_;
    }
  }

  /// Starts the next leg: in a mirror at a wall, or at the far side on a periodic axis. Returns the
  /// offset from each ray's cell to the wall that it has met, or 0.
  KOKKOS_FORCEINLINE_FUNCTION Offsets turn(const Enclosure& enclosure, Reals length) {
    Offsets to_wall{};
    Mask undecided = range_ > 0;  // At an edge, the second side takes a leg of its own.
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = enclosure.cells.extent()[axis];
      const Mask arrived = undecided && boundary_[axis] == length;
      undecided = undecided && !arrived;
      // Counted anew, since the distances of a ray almost parallel to the faces are not exact.
      const Reals cells_ahead = arrived
                                    ? in_all_lanes(cells - 1)
                                    : rounded((boundary_[axis] - face_[axis]) / pitch_[axis], 1);
      face_[axis] = arrived ? pitch_[axis] : face_[axis] - length;
      boundary_[axis] = face_[axis] + cells_ahead * pitch_[axis];
      const Offsets outwards = arrived ? stride_[axis] : Offsets{};
      if (enclosure.periodic[axis] != 0) {
        cell_ -= outwards * (cells - 1);
      } else {
        to_wall += outwards;
        stride_[axis] -= 2 * outwards;
      }
    }
    return to_wall;
  }

  KOKKOS_FORCEINLINE_FUNCTION void meet_wall(const Enclosure& enclosure, const Matter<Reals>& wall,
                                             Mask meets) {
    collect(meets ? least(wall.absorption, in_all_lanes(1)) : Reals{}, wall.emission);
    if (!enclosure.reflects) absorbed_ = meets ? in_all_lanes(1) : absorbed_;
    const Mask is_faint = range_ > 0 && absorbed_ < 1 && 1 - absorbed_ < enclosure.threshold;
    if (count(is_faint) > 0) play_roulette(is_faint, enclosure.threshold);
    range_ = absorbed_ < 1 ? range_ : Reals{};
  }

  /// A ray goes on with the threshold for its weight, or ends with none, so that its expected
  /// weight stays. The difference counts at the mean emission so far. That adds no bias, and in an
  /// isothermal enclosure no noise.
  KOKKOS_FORCEINLINE_FUNCTION void play_roulette(Mask plays, double threshold) {
    const Reals chance = plays ? (1 - absorbed_) / threshold : in_all_lanes(1);
    const Reals absorbed = lot_ < chance ? in_all_lanes(1 - threshold) : in_all_lanes(1);
    intensity_ = plays ? mean_emission() * absorbed : intensity_;
    absorbed_ = plays ? absorbed : absorbed_;
    lot_ /= chance;  // A survivor's is again evenly spread.
  }

  // Distances are along the ray, from the start of its leg.
  Reals face_[3];      // to the next face across each axis
  Reals pitch_[3];     // between such faces
  Reals boundary_[3];  // to the last of them
  Reals range_;        // to its end at the latest, or 0 once it has ended
  Offsets stride_[3];  // what crossing a face adds to its cell
  Offsets cell_{};
  Reals lot_;
  // 1 less its weight, the share of the light from here that reaches its start. In thin gas the
  // weight itself would round to 1.
  Reals absorbed_{};
  Reals intensity_{};
};

}  // namespace selvage::components::radiation
