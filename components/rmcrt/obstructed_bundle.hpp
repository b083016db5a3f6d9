// Rays whose legs may also end within the domain: at a cell that is a wall, or where they scatter.
#pragma once

#include "bundle.hpp"

namespace selvage::components::radiation {

/// It takes the place of a `Bundle`. The walls within its medium must be `marked_as_wall`.
class ObstructedBundle : private Bundle {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ObstructedBundle(const Enclosure& enclosure, Int3 cell,
                                               Vec<std::int64_t, 3> strides, const Start& start,
                                               int rays)
      : Bundle(enclosure, cell, strides, start, rays),
        key_(start.lot),
        free_path_(in_all_lanes(INFINITY)),
        spacing_(enclosure.spacing) {
    if (enclosure.scattering > 0) free_path_ = next_flight(enclosure).length;
  }

  using Bundle::intensity;

  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t trace(const Enclosure& enclosure, const Medium& medium) {
    return trace(enclosure, medium, {enclosure.cells, Int3::filled(1), Int3::filled(1)});
  }

  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t trace(const Enclosure& enclosure, const Medium& medium,
                                                 const Shell& shell) {
    end_within_wall(medium[cell_]);
    std::int64_t steps = 0;
    Reals range_beyond{};
    for (int alive = count(range_ > 0); alive > 0; alive = count(range_ > 0)) {
      const Stop stop = march_to_wall(medium, least(leg(), free_path_), enclosure.quantum);
      steps += alive + stop.crossings;
      range_ -= stop.length;
      free_path_ -= stop.length;
      wait_at_open_sides(shell, stop.length, range_beyond);
      const Offsets to_wall = turn_at(stop, enclosure, medium);
      const Matter<Reals> wall = medium[cell_ + to_wall];
      meet_wall(enclosure, {magnitude(wall.absorption), wall.emission}, to_wall != 0);
      const Mask scatters = range_ > 0 && free_path_ == 0;
      if (count(scatters) > 0) scatter(enclosure, scatters);
    }
    range_ = range_beyond;
    return steps;
  }

  KOKKOS_FORCEINLINE_FUNCTION void descend(const Box& left, Int3 ratio, const Enclosure& enclosure,
                                           Int3 origin, Vec<std::int64_t, 3> strides) {
    Bundle::descend(left, ratio, enclosure, origin, strides);
    for (int axis = 0; axis < 3; ++axis) spacing_[axis] *= ratio[axis];
  }

 private:
  /// The end of a leg.
  struct Stop {
    Reals length;
    Mask is_blocked[3];  // by a wall across that axis
    int crossings;
  };

  struct Flight {
    Reals direction[3];
    Reals length;
  };

  /// A ray that has come from a finer level may find itself in a coarse wall, which has no face to
  /// mirror it.
  KOKKOS_FORCEINLINE_FUNCTION void end_within_wall(const Matter<Reals>& here) {
    const Mask ends = range_ > 0 && here.absorption < 0 && least(face_) > 0;
    collect(ends ? least(-here.absorption, in_all_lanes(1)) : Reals{}, here.emission);
    range_ = ends ? Reals{} : range_;
  }

  /// As `march`, but it looks into each cell before it enters. So it crosses one face at a time,
  /// and cannot slip between two walls that share only an edge.
  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION Stop march_to_wall(const Medium& medium, Reals length,
                                                 double quantum) {
    Stop stop{length, {}, 0};
    Reals end = length - quantum / 2;
    Reals here = in_all_lanes(-quantum / 2);
    Matter<Reals> gas = medium[cell_];
    while (count(here != end) > 0) {
      const Reals there = least(least(face_), end);
      const Reals depth = gas.absorption * (there - here);
      collect(absorptance(depth > 0 ? depth : Reals{}), gas.emission);
      here = there;
      Mask crosses[3];
      Offsets across = first_face_at(here, here != end, crosses);
      gas = medium[cell_ + across];
      const Mask is_blocked = across != 0 && gas.absorption < 0;
      if (count(is_blocked) > 0)
          [[unlikely]] {  // A branch, so that a step need not wait for a load.
        hold_back(is_blocked, crosses, stop);
        across = is_blocked ? Offsets{} : across;
        stop.length = is_blocked ? here : stop.length;
        end = is_blocked ? here : end;
      }
      for (int axis = 0; axis < 3; ++axis) face_[axis] += crosses[axis] ? pitch_[axis] : Reals{};
      cell_ += across;
      stop.crossings += count(here != end);
    }
    return stop;
  }

  KOKKOS_FORCEINLINE_FUNCTION static void hold_back(Mask is_blocked, Mask (&crosses)[3],
                                                    Stop& stop) {
    for (int axis = 0; axis < 3; ++axis) {
      stop.is_blocked[axis] = stop.is_blocked[axis] || (crosses[axis] && is_blocked);
      crosses[axis] = crosses[axis] && !is_blocked;
    }
  }

  /// Returns the offset to the cell beyond it.
  KOKKOS_FORCEINLINE_FUNCTION Offsets first_face_at(Reals distance, Mask undecided,
                                                    Mask (&crosses)[3]) const {
    Offsets across{};
    for (int axis = 0; axis < 3; ++axis) {
      crosses[axis] = undecided && face_[axis] == distance;
      undecided = undecided && !crosses[axis];
      across += crosses[axis] ? stride_[axis] : Offsets{};
    }
    return across;
  }

  /// As `turn`, also at a wall within the domain, which may lie across a periodic side.
  template <class Medium>
  KOKKOS_FORCEINLINE_FUNCTION Offsets turn_at(const Stop& stop, const Enclosure& enclosure,
                                              const Medium& medium) {
    const Offsets before = cell_;
    Offsets to_wall = turn(enclosure, stop.length);
    const Offsets wrap = cell_ - before;
    Mask is_shut_out = wrap != 0;
    if (count(is_shut_out) > 0) is_shut_out = is_shut_out && medium[cell_].absorption < 0;
    cell_ = is_shut_out ? before : cell_;
    to_wall = is_shut_out ? wrap : to_wall;
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = enclosure.cells.extent()[axis];
      stride_[axis] =
          is_shut_out && wrap == stride_[axis] * (1 - cells) ? -stride_[axis] : stride_[axis];
      if (count(stop.is_blocked[axis]) == 0) continue;
      to_wall = stop.is_blocked[axis] ? stride_[axis] : to_wall;
      reverse(axis, cells, stop.is_blocked[axis]);
    }
    return to_wall;
  }

  KOKKOS_FORCEINLINE_FUNCTION Reals cells_ahead(int axis) const {
    return rounded((boundary_[axis] - face_[axis]) / pitch_[axis], 1);
  }

  KOKKOS_FORCEINLINE_FUNCTION void reverse(int axis, int cells, Mask turns) {
    const Reals behind = (cells - 1.0) - cells_ahead(axis);
    face_[axis] = turns ? pitch_[axis] - face_[axis] : face_[axis];
    boundary_[axis] = turns ? face_[axis] + behind * pitch_[axis] : boundary_[axis];
    stride_[axis] = turns ? -stride_[axis] : stride_[axis];
  }

  /// All directions are as likely, so the new one may be taken relative to the signs of the old.
  KOKKOS_FORCEINLINE_FUNCTION void scatter(const Enclosure& enclosure, Mask scatters) {
    flights_ += scatters ? in_all_lanes(1) : Reals{};
    const Flight flight = next_flight(enclosure);
    free_path_ = scatters ? flight.length : free_path_;
    for (int axis = 0; axis < 3; ++axis) {
      reverse(axis, enclosure.cells.extent()[axis], scatters && flight.direction[axis] < 0);
      const Reals speed = magnitude(flight.direction[axis]) + 1e-100;
      const Reals pitch = rounded(spacing_[axis] / speed, enclosure.quantum);
      const Reals face = rounded(face_[axis] / pitch_[axis] * pitch, enclosure.quantum);
      boundary_[axis] = scatters ? face + cells_ahead(axis) * pitch : boundary_[axis];
      face_[axis] = scatters ? face : face_[axis];
      pitch_[axis] = scatters ? pitch : pitch_[axis];
    }
  }

  /// It depends only on the ray, and on how often that has scattered.
  KOKKOS_FORCEINLINE_FUNCTION Flight next_flight(const Enclosure& enclosure) const {
    Vec3 draws[lane_count];
    for (int lane = 0; lane < lane_count; ++lane) {
      const auto key = static_cast<int>(in_lane(key_, lane) * 0x1p31);
      Random random({key, 0, 0}, -2, static_cast<std::int64_t>(in_lane(flights_, lane)));
      draws[lane] = {random.uniform(), random.uniform(), -std::log(random.uniform())};
    }
    Flight flight{};
    aim(flight.direction, by_lane([&](int lane) { return draws[lane][0]; }),
        by_lane([&](int lane) { return draws[lane][1]; }));
    flight.length =
        rounded(by_lane([&](int lane) { return draws[lane][2]; }) / enclosure.scattering,
                enclosure.quantum);
    return flight;
  }

  Reals key_;  // of its random numbers
  Reals flights_{};
  Reals free_path_;  // to where it scatters next
  Vec3 spacing_;     // of the level that it is on
};

}  // namespace selvage::components::radiation
