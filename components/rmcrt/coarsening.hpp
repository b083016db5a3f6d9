// What a coarser level takes from the scene of a finer one.
#pragma once

#include "given_medium.hpp"
#include "kernels.hpp"

namespace selvage::components::radiation {

/// A coarse cell is gas or wall, and takes the means of the fine cells of that kind.
struct AverageOneKind {
  bool any_wall_fills;

  KOKKOS_FUNCTION void operator()(Point p, Box fine, In<std::int32_t> fine_type,
                                  In<double> fine_temperature, In<double> fine_absorption,
                                  In<double> fine_emission, Out<std::int32_t> type,
                                  Out<double> temperature, Out<double> absorption,
                                  Out<double> emission) const {
    std::int64_t walls = 0;
    for_each_index(fine, [&](Int3 cell) { walls += fine_type[cell] == flow_cell ? 0 : 1; });
    const bool is_wall = walls >= (any_wall_fills ? 1 : fine.volume());
    Vec3 sum{};
    for_each_index(fine, [&](Int3 cell) {
      if ((fine_type[cell] != flow_cell) == is_wall)
        sum += Vec3{fine_temperature[cell], fine_absorption[cell], fine_emission[cell]};
    });
    const auto cells = static_cast<double>(is_wall ? walls : fine.volume() - walls);
    type[p] = is_wall ? wall_cell : flow_cell;
    temperature[p] = sum[0] / cells;
    absorption[p] = sum[1] / cells;
    emission[p] = sum[2] / cells;
  }
};

inline void average_scene(Refinement& refinement, const Settings& settings, const Scene& scene) {
  if (!settings.has_intrusions) {
    for (const auto& field : {scene.temperature, scene.absorption, scene.emission})
      refinement.average(field);
    return;
  }
  refinement.average(AverageOneKind{settings.any_wall_fills_coarse_cell}, reads(finer(scene.type)),
                     reads(finer(scene.temperature)), reads(finer(scene.absorption)),
                     reads(finer(scene.emission)), computes(scene.type),
                     computes(scene.temperature), computes(scene.absorption),
                     computes(scene.emission));
}

/// The emissivity, and the intensity that the wall emits.
using WallSurface = Vec<double, 2>;

struct WallToFace {
  Int3 to_wall;
  KOKKOS_FUNCTION void operator()(Point p, In<double> absorption, In<double> emission,
                                  InOut<WallSurface> surface) const {
    const double emissivity = std::fmin(absorption[p + to_wall], 1.0);
    surface[p] = WallSurface{emissivity, emissivity * emission[p + to_wall]};
  }
};

struct FaceToWall {
  Int3 to_face;
  KOKKOS_FUNCTION void operator()(Point p, In<WallSurface> surface, InOut<double> absorption,
                                  InOut<double> emission) const {
    const WallSurface mean = surface[p + to_face];
    absorption[p] = mean[0];
    emission[p] = mean[0] > 0 ? mean[1] / mean[0] : 0;
  }
};

/// Extra cells are not averaged down, but faces are. So the walls go by those of the boundary.
class AveragedWalls {
 public:
  void initialize(Tasks& tasks) const {
    for_each_axis([&](auto axis) {
      tasks.kernel("clear wall surfaces", Fill<WallSurface>{}, on(region::all()),
                   computes(std::get<axis>(surfaces_)));
    });
  }

  void refine(Refinement& refinement) const {
    for_each_axis([&](auto axis) { refinement.average(std::get<axis>(surfaces_)); });
  }

  void send(Tasks& tasks, const Scene& scene) const {
    if (!is_finest(tasks)) return;
    for_each_side(tasks, [&](Face face, const auto& surface) {
      const Int3 along = unit(axis_of(face));
      tasks.kernel("send wall " + std::string(name_of(face)),
                   WallToFace{is_high(face) ? Int3{} : -along}, on(region::side(face)),
                   reads(scene.absorption, halo::faces(along)),
                   reads(scene.emission, halo::faces(along)), modifies(surface));
    });
  }

  void receive(Tasks& tasks, const Scene& scene) const {
    if (is_finest(tasks)) return;
    for_each_side(tasks, [&](Face face, const auto& surface) {
      const Int3 along = unit(axis_of(face));
      tasks.kernel(
          "receive wall " + std::string(name_of(face)), FaceToWall{is_high(face) ? Int3{} : along},
          on(region::within(walls_behind(tasks, face))), reads(surface, halo::faces(along)),
          modifies(scene.absorption), modifies(scene.emission));
    });
  }

 private:
  static bool is_finest(const Tasks& tasks) {
    return tasks.level() + 1 == std::ssize(tasks.levels());
  }

  template <class Visit>
  void for_each_side(const Tasks& tasks, const Visit& visit) const {
    for_each_axis([&](auto axis) {
      if (tasks.grid().periodic[axis] != 0) return;
      for (const bool high : {false, true}) visit(face_of(axis, high), std::get<axis>(surfaces_));
    });
  }

  std::tuple<XFaceField<WallSurface>, YFaceField<WallSurface>, ZFaceField<WallSurface>> surfaces_{
      {".walls x", wall_layer}, {".walls y", wall_layer}, {".walls z", wall_layer}};
};

}  // namespace selvage::components::radiation
