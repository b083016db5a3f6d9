// A GPU takes the pieces of an upwind sweep by hyperplanes, with one launch for each. A thread
// takes a short run of cells along x for one octant, so that it uses whole sectors of memory.
#pragma once

#include <selvage/detail/direct_sweep.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/detail/upwind/kernel.hpp>

namespace selvage::detail {

/// Blocks of threads count the runs along x, the octants along y and the pieces along z.
template <class Kernel, class Pieces, class... Views>
struct UpwindPlane {
  static constexpr int most_threads = 128;
  static constexpr int registers = is_heavy<Kernel> ? heavy_settings<Kernel>().registers : 0;
  static constexpr int run_cells = 4;

  Pieces pieces;
  const Clock* clock;
  UpwindKernel<Kernel> kernel;
  Frame frame;
  Int3 longest;        ///< The unit vector of an axis. Each thread has one line of runs along it,
  BoxNumbering lines;  ///< which it finds by its number.
  int line_count;
  int first_piece = 0;
  int plane = 0;  ///< The sum of a run's steps from where the octant enters its piece.

  static constexpr Int3 runs_in(Int3 cells) {
    return {(cells[0] + run_cells - 1) / run_cells, cells[1], cells[2]};
  }

  SELVAGE_DEVICE_FUNCTION void run(const Thread& thread) const {
    if (thread.position(0) >= line_count) return;
    const Int3 line = lines[thread.position(0)];
    const Int3 steps = line + longest * (plane - line[0] - line[1] - line[2]);
    const int index = first_piece + thread.block[2];
    const Box box = pieces.piece(index).box;
    const Box runs{{}, runs_in(box.extent())};
    if (!runs.contains(steps)) return;

    const Octant octant{thread.block[1]};
    const Int3 place = downwind_in(runs, octant, steps);
    const Int3 foot = box.lo + Int3{place[0] * run_cells, place[1], place[2]};
    const int left = box.hi[0] - foot[0];
    take(index, foot, left < run_cells ? left : run_cells, octant,
         std::index_sequence_for<Views...>{});
  }

  template <std::size_t... N>
  SELVAGE_DEVICE_FUNCTION void take(int index, Int3 foot, int count, Octant octant,
                                    std::index_sequence<N...> /*order*/) const {
    const Binding views[] = {pieces.template centred<InOut<Octants>>(index, 0, foot),
                             pieces.template centred<Views>(index, N + 1, foot)...};
    const Frame now = at_clock(frame, clock);
    const Int3 first{octant.sign(0) > 0 ? foot[0] : foot[0] + count - 1, foot[1], foot[2]};
    kernel.along_row(views[0], first, count, octant, [&](Int3 cell) {
      kernel.functor(Point(cell, now), octant, Parameter<Views>::from(views[N + 1])...);
      // The threads of other octants may be at this cell too.
      atomic_add(views[0].template at<Octants>(cell), -bit_of(octant));
    });
  }
};

template <class... Views, class Kernel, class Pieces>
void launch_upwind_planes(const UpwindKernel<Kernel>& kernel, const Sweep& sweep,
                          const Pieces& pieces) {
  using Plane = UpwindPlane<Kernel, Pieces, Views...>;
  Int3 runs{};
  for (const SweepPiece& piece : sweep.pieces) {
    const Int3 its = Plane::runs_in(piece.box.extent());
    for (int axis = 0; axis < 3; ++axis) runs[axis] = std::max(runs[axis], its[axis]);
  }
  int longest = runs[2] >= runs[1] ? 2 : 1;
  if (runs[0] > runs[longest]) longest = 0;
  const Box lines = Box{{}, runs}.sliced(longest, 0, 1);
  const int line_count = static_cast<int>(lines.volume());
  Plane body{pieces,    sweep.clock, kernel, sweep.frame, unit(longest), BoxNumbering(lines.hi),
             line_count};

  const int count = static_cast<int>(sweep.pieces.size());
  for (; body.first_piece < count; body.first_piece += ThreadGrid::most_blocks) {
    const ThreadGrid grid{{(line_count - 1) / Plane::most_threads + 1, Octant::count,
                           std::min(count - body.first_piece, int{ThreadGrid::most_blocks})},
                          {Plane::most_threads, 1, 1}};
    for (body.plane = 0; body.plane < runs[0] + runs[1] + runs[2] - 2; ++body.plane)
      sweep.queue->launch_on_device(*sweep.label, grid, body);
  }
}

/// No two of the pieces lie in one block.
template <class... Views, class Kernel>
void sweep_upwind_on_device(const UpwindKernel<Kernel>& kernel, const Sweep& sweep) {
  constexpr int arity = sizeof...(Views) + 1;
  if (sweep.pieces.size() > 1) {
    launch_upwind_planes<Views...>(
        kernel, sweep, PieceTable<arity>{sweep.device_pieces, sweep.device_bindings, nullptr});
    return;
  }
  const Int3 first = sweep.pieces[0].box.lo;
  LonePiece<arity> lone{sweep.pieces[0], first, {}};
  lone.views[0] = FieldView<InOut<Octants>>::centred(sweep.bindings[0], first);
  [[maybe_unused]] int n = 1;
  ((lone.views[n] = FieldView<Views>::centred(sweep.bindings[n], first), ++n), ...);
  launch_upwind_planes<Views...>(kernel, sweep, lone);
}

}  // namespace selvage::detail
