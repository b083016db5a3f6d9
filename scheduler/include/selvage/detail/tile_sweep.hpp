// Runs a kernel over one piece on a GPU, a tile to a team, through the team's scratch memory.
#pragma once

#include <selvage/detail/device_argument.hpp>
#include <selvage/detail/field_view.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/heavy_kernel.hpp>

#include <algorithm>

namespace selvage::detail {

template <class Kernel, class... Views>
struct TileSweep {
  static constexpr int arity = sizeof...(Views);
  static constexpr int most_threads = 384;
  static constexpr int registers = 0;
  static constexpr bool has_teams = true;

  struct Argument {
    Binding memory;
    TileArray array;
    Divisor by_row = Divisor(1);
  };

  Kernel kernel;
  Frame frame;
  Box box;
  Int3 shape;
  Divisor by_row;
  BoxNumbering positions;
  unsigned tile_count;
  unsigned teams;
  Argument arguments[std::max(arity, 1)];

  template <class Team>
  SELVAGE_DEVICE_FUNCTION void run_team(const Team& team) const {
    run(team, std::index_sequence_for<Views...>{}, DeviceArgument<Views>(team)...);
  }

 private:
  template <class Team, std::size_t... N>
  SELVAGE_DEVICE_FUNCTION void run(const Team& team, std::index_sequence<N...> /*order*/,
                                   DeviceArgument<Views>... opened) const {
    [[maybe_unused]] std::byte* buffer = team.scratch();
    for (unsigned number = team.block[0]; number < tile_count; number += teams) {
      const Box tile = Tiles::tile_at(positions[number], shape, box);
      (move<Views, true>(arguments[N], tile, buffer, team), ...);
      await_scratch_copies();
      team.barrier();
      for_each_column(tile, by_row, team, [&](Int3 foot) {
        [[maybe_unused]] const Binding views[] = {bind<Views>(arguments[N], tile, buffer, foot)...,
                                                  Binding{}};
        for (int k = 0; k < tile.hi[2] - tile.lo[2]; ++k) {
          kernel(Point({foot[0], foot[1], foot[2] + k}, frame),
                 opened.open(views[N], {.plain_loads = true})...);
          (opened.keep(0), ...);
          (opened.template close<1>(), ...);
        }
      });
      team.barrier();
      (move<Views, false>(arguments[N], tile, buffer, team), ...);
      team.barrier();
    }
  }

  /// Threads are assigned to the rows of a whole tile, of which `part` may lack some.
  template <class Visit>
  SELVAGE_DEVICE_FUNCTION static void for_each_column(const Box& part, const Divisor& by_row,
                                                      const Thread& thread, const Visit& visit) {
    for (unsigned n = thread.index[0]; n < by_row.value() * part.extent()[1]; n += thread.size[0]) {
      const unsigned j = by_row.divide(n);
      const Int3 foot =
          part.lo + Int3{static_cast<int>(n - j * by_row.value()), static_cast<int>(j), 0};
      if (foot[0] < part.hi[0]) visit(foot);
    }
  }

  template <class View>
  SELVAGE_DEVICE_FUNCTION static Binding bind(const Argument& argument, const Box& tile,
                                              std::byte* buffer, Int3 foot) {
    if constexpr (is_array<View>) {
      return FieldView<View>::centred(argument.array.bind(buffer, tile), foot);
    } else {
      return argument.memory;
    }
  }

  template <class View, bool Loads>
  SELVAGE_DEVICE_FUNCTION static void move(const Argument& argument, const Box& tile,
                                           std::byte* buffer, const Thread& thread) {
    if constexpr (is_array<View>) {
      using T = typename View::Component;
      const TileArray& array = argument.array;
      if (!(Loads ? array.loaded : array.stored)) return;
      const Box part = Loads || array.line_axis >= 0 ? array.around(tile) : tile;
      const Binding scratch = array.bind(buffer, tile);
      for_each_column(part, argument.by_row, thread, [&](Int3 foot) {
        Int3 stored = foot;
        if (array.flat[0] != 0) stored[0] = tile.lo[0];
        const int components = View::components > 0 ? View::components : array.components;
        for (int component = 0; component < components; ++component) {
          T* near = scratch.at<T>(foot) + component * scratch.component;
          T* far = argument.memory.template at<T>(stored) + component * argument.memory.component;
          for (int k = part.lo[2]; k < part.hi[2]; ++k) {
            if constexpr (Loads) {
              copy_to_scratch(near, far);
            } else {
              *far = *near;
            }
            near += scratch.plane;
            far += argument.memory.plane;
          }
        }
      });
    }
  }
};

template <class... Views, class Kernel>
void sweep_tiles_on_device(const Kernel& kernel, const Sweep& sweep) {
  using Launch = TileSweep<Kernel, Views...>;
  constexpr unsigned most_teams = 1U << 22;
  const SweepPiece& piece = sweep.pieces[0];
  const Tiles& tiles = *piece.tiles;
  const Int3 counts = Tiles::counts(piece.box.extent(), tiles.shape);
  const std::int64_t count = Box{{}, counts}.volume();
  if (count > std::numeric_limits<int>::max()) {
    throw std::length_error("a launch has over 2^31 tiles. Use a larger scratchpad.");
  }
  const unsigned teams = std::min(static_cast<unsigned>(count), most_teams);
  Launch launch{kernel,
                sweep.frame,
                piece.box,
                tiles.shape,
                Divisor(tiles.shape[0]),
                BoxNumbering(counts),
                static_cast<unsigned>(count),
                teams,
                {}};
  for (int n = 0; n < Launch::arity; ++n) {
    launch.arguments[n] = {sweep.bindings[n], tiles.arrays[n],
                           Divisor(std::max(tiles.arrays[n].extent[0], 1))};
  }
  sweep.queue->launch_on_device(
      *sweep.label,
      {{static_cast<int>(teams), 1, 1}, {Launch::most_threads, 1, 1}, tiles.buffer_bytes}, launch);
}

}  // namespace selvage::detail
