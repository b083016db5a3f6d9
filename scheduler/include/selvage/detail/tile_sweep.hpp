// Runs a kernel over one piece on a GPU, a tile to a team, through the team's scratch memory.
#pragma once

#include <cuda_pipeline_primitives.h>
#include <selvage/detail/device_argument.hpp>
#include <selvage/detail/field_view.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/heavy_kernel.hpp>

#include <algorithm>

namespace selvage::detail {

template <class... Bounds>
using TilePolicy =
    Kokkos::TeamPolicy<Kokkos::Cuda, Kokkos::Experimental::WorkItemProperty::HintLightWeight_t,
                       Bounds...>;

template <class Kernel, class... Views>
struct TileSweep {
  static constexpr int arity = sizeof...(Views);
  static constexpr int team_size = 384;

  struct Argument {
    Binding memory;
    TileArray array;
    Divisor by_row = Divisor(1);
  };

  /// Without bounds, a heavy kernel could take too many registers for a whole team. Kokkos cannot
  /// compile them for a launch of 4 KiB or more.
  static constexpr bool is_bounded =
      is_heavy<Kernel> && sizeof(Kernel) + arity * sizeof(Argument) < 3584;
  using Policy =
      std::conditional_t<is_bounded, TilePolicy<Kokkos::LaunchBounds<team_size, 1>>, TilePolicy<>>;

  Kernel kernel;
  Frame frame;
  Box box;
  Int3 shape;
  Divisor by_row;
  Divisor along_x;
  Divisor along_y;
  unsigned tile_count;
  int buffer_bytes;
  Argument arguments[std::max(arity, 1)];

  __device__ void operator()(const TilePolicy<>::member_type& team) const {
    run(team, std::index_sequence_for<Views...>{}, DeviceArgument<Views>()...);
  }

 private:
  template <std::size_t... N>
  __device__ __forceinline__ void run(const TilePolicy<>::member_type& team,
                                      std::index_sequence<N...> /*order*/,
                                      DeviceArgument<Views>... opened) const {
    auto* buffer = static_cast<std::byte*>(team.team_shmem().get_shmem(buffer_bytes));
    __builtin_assume(__isShared(buffer));
    const unsigned thread = team.team_rank();
    for (unsigned number = team.league_rank(); number < tile_count; number += team.league_size()) {
      const unsigned row = along_x.divide(number);
      const unsigned layer = along_y.divide(row);
      const Int3 position{static_cast<int>(number - row * along_x.value()),
                          static_cast<int>(row - layer * along_y.value()), static_cast<int>(layer)};
      const Box tile = Tiles::tile_at(position, shape, box);

      (move<Views, true>(arguments[N], tile, buffer, thread), ...);
      __pipeline_commit();
      __pipeline_wait_prior(0);
      team.team_barrier();
      for_each_column(tile, by_row, thread, [&](Int3 foot) {
        [[maybe_unused]] const Binding views[] = {bind<Views>(arguments[N], tile, buffer, foot)...,
                                                  Binding{}};
        for (int k = 0; k < tile.hi[2] - tile.lo[2]; ++k) {
          kernel(Point({foot[0], foot[1], foot[2] + k}, frame),
                 opened.open(views[N], {.in_scratch = true})...);
          (opened.keep(0), ...);
          (opened.template close<1>(), ...);
        }
      });
      team.team_barrier();
      (move<Views, false>(arguments[N], tile, buffer, thread), ...);
      team.team_barrier();
    }
  }

  /// Threads are assigned to the rows of a whole tile, of which `part` may lack some.
  template <class Visit>
  __device__ __forceinline__ static void for_each_column(const Box& part, const Divisor& by_row,
                                                         unsigned thread, const Visit& visit) {
    for (unsigned n = thread; n < by_row.value() * part.extent()[1]; n += team_size) {
      const unsigned j = by_row.divide(n);
      const Int3 foot =
          part.lo + Int3{static_cast<int>(n - j * by_row.value()), static_cast<int>(j), 0};
      if (foot[0] < part.hi[0]) visit(foot);
    }
  }

  template <class View>
  __device__ __forceinline__ static Binding bind(const Argument& argument, const Box& tile,
                                                 std::byte* buffer, Int3 foot) {
    if constexpr (is_array<View>) {
      return FieldView<View>::centred(argument.array.bind(buffer, tile), foot);
    } else {
      return argument.memory;
    }
  }

  template <class View, bool Loads>
  __device__ __forceinline__ static void move(const Argument& argument, const Box& tile,
                                              std::byte* buffer, unsigned thread) {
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
              __pipeline_memcpy_async(near, far, sizeof(T));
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
  Launch launch{kernel,
                sweep.frame,
                piece.box,
                tiles.shape,
                Divisor(tiles.shape[0]),
                Divisor(counts[0]),
                Divisor(counts[1]),
                static_cast<unsigned>(count),
                tiles.buffer_bytes,
                {}};
  for (int n = 0; n < Launch::arity; ++n) {
    launch.arguments[n] = {sweep.bindings[n], tiles.arrays[n],
                           Divisor(std::max(tiles.arrays[n].extent[0], 1))};
  }
  typename Launch::Policy policy(*sweep.queue->device, std::min(launch.tile_count, most_teams),
                                 Launch::team_size);
  policy.set_scratch_size(0, Kokkos::PerTeam(tiles.buffer_bytes));
  sweep.queue->launch_with(*sweep.label, policy, launch);
}

}  // namespace selvage::detail
