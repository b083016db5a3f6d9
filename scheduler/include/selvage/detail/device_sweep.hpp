// Runs a kernel over pieces on a device.
//
// A stencil there is bound by the latency of its loads, so every load that a thread must finish
// before its first real one costs several per cent. A piece launched alone therefore brings its
// box, views and copies as kernel parameters; only small pieces share a table in memory.
#pragma once

#include <selvage/detail/device_argument.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/detail/sweep.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {

template <class View>
struct FieldView {
  static constexpr bool is_written = false;
  SELVAGE_FUNCTION static Binding centred(const Binding& binding, Int3 /*foot*/) { return binding; }
};

template <template <class> class View, class T>
  requires std::is_base_of_v<ArrayView<T>, View<T>>
struct FieldView<View<T>> {
  static constexpr bool is_written = std::is_base_of_v<Out<T>, View<T>>;

  /// With the origin at a thread's own point, a stencil's offsets are the same for all threads,
  /// which saves most of the address arithmetic and its registers.
  SELVAGE_FUNCTION static Binding centred(Binding binding, Int3 foot) {
    binding.data = binding.at<ComponentOf<T>>(foot);
    binding.origin = foot;
    return binding;
  }
};

template <int Arity>
struct LonePiece {
  SweepPiece only;
  Binding views[Arity > 0 ? Arity : 1];
  Copy copies[Sweep::most_device_copies];

  constexpr int find(unsigned /*group*/) const { return 0; }
  constexpr const SweepPiece& piece(int /*index*/) const { return only; }
  constexpr const Binding& binding(int /*index*/, int argument) const { return views[argument]; }

  /// Filling the ghosts of an x face in a launch of its own would touch a cache line for each.
  /// `results` are the column's values, if they are still in registers.
  __device__ __forceinline__ void copy_to_ghosts(Int3 foot, int top, const double* results) const {
    if (only.uncopied.contains(foot) && top <= only.uncopied.hi[2]) return;
    // Unrolled, the copies are operands of the instructions. A loop would have to load them.
#pragma unroll
    for (const Copy& copy : copies) {
      const Box& box = copy.box;
      if (!box.contains(Int3{foot[0], foot[1], box.lo[2]})) continue;
      const double* from = copy.from.at<double>(foot);
      double* to = copy.to.at<double>(foot);
      double values[ThreadMap::depth] = {};
      const auto holds = [&](int k) { return foot[2] + k >= box.lo[2] && foot[2] + k < box.hi[2]; };
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        if (results != nullptr || holds(k)) {
          values[k] = copy.mapped(results != nullptr ? results[k] : from[k * copy.from.plane]);
        }
      }
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        if (holds(k)) to[k * copy.to.plane] = values[k];
      }
    }
  }
};

template <int Arity>
struct PieceTable {
  const SweepPiece* pieces;
  const Binding* bindings;
  int count;

  constexpr int find(unsigned group) const {
    int low = 0;
    for (int high = count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (pieces[middle].threads.first_group() <= group ? low : high) = middle;
    }
    return low;
  }
  constexpr const SweepPiece& piece(int index) const { return pieces[index]; }
  constexpr const Binding& binding(int index, int argument) const {
    return bindings[index * Arity + argument];
  }
  constexpr void copy_to_ghosts(Int3 /*foot*/, int /*top*/, const double* /*results*/) const {}
};

template <class Kernel, class Pieces, class... Views>
struct DeviceSweep {
  static constexpr bool reduces = (is_contribution<Views> || ...);
  /// If a kernel writes one field of doubles, its copies can take what it has just stored.
  static constexpr bool has_one_result = (0 + ... + FieldView<Views>::is_written) == 1 &&
                                         (std::is_base_of_v<Out<double>, Views> || ...);

  Kernel kernel;
  Frame launched_frame;
  const Clock* clock;
  Pieces pieces;
  unsigned first_group = 0;
  unsigned columns = 0;
  unsigned threads = 0;

  __device__ void operator()(unsigned thread) const {
    if (gridDim.x * blockDim.x * blockDim.y < threads) __trap();
    run(thread, std::index_sequence_for<Views...>{}, DeviceArgument<Views>(thread)...);
    // Kokkos calls this in a loop that turns once. Ending the thread here lets the compiler drop
    // that loop, which makes a stencil 2 to 3% faster. The trap guards that assumption.
    asm volatile("exit;");
    __builtin_unreachable();
  }

  void launch(const Sweep& sweep) {
    // Each thread of a reduction ends in atomics, so there are only enough to fill the device.
    constexpr unsigned reducing_threads = 1U << 18;
    constexpr unsigned most_groups = 1U << 22;  // keeps thread numbers within 32 bits
    const unsigned end = sweep.pieces.back().threads.end_group();
    for (; first_group < end; first_group += most_groups) {
      columns = std::min(end - first_group, most_groups) * ThreadMap::group_size;
      threads = reduces ? std::min(columns, reducing_threads) : columns;
      sweep.queue->launch_on_device(*sweep.label, threads, *this);
    }
  }

 private:
  /// The compiler drops the loads of whatever the kernel does not ask for.
  __device__ __forceinline__ Frame current_frame() const {
    Frame frame = launched_frame;
    if (clock != nullptr) {
      frame.time = load_constant(&clock->time);
      frame.dt = load_constant(&clock->dt);
      frame.step = load_constant(&clock->step);
    }
    return frame;
  }

  template <std::size_t... N>
  __device__ __forceinline__ void run(unsigned thread, std::index_sequence<N...> order,
                                      DeviceArgument<Views>... arguments) const {
    if constexpr (reduces) {
      for (unsigned n = thread; n < columns; n += threads) run_column(n, order, arguments...);
      (arguments.finish(), ...);
    } else {
      run_column(thread, order, arguments...);
    }
  }

  template <std::size_t... N>
  __device__ __forceinline__ void run_column(unsigned column, std::index_sequence<N...> /*order*/,
                                             DeviceArgument<Views>&... arguments) const {
    const unsigned group = first_group + (column >> ThreadMap::group_bits);
    const int index = pieces.find(group);
    const Box box = pieces.piece(index).box;
    const Int3 foot = pieces.piece(index).threads.foot(group, column % ThreadMap::group_size);
    if (foot[0] < box.lo[0] || foot[0] >= box.hi[0] || foot[1] >= box.hi[1]) return;

    [[maybe_unused]] const Binding views[] = {
        FieldView<Views>::centred(pieces.binding(index, N), foot)..., Binding{}};
    const int top = std::min(foot[2] + ThreadMap::depth, box.hi[2]);
    const Frame frame = current_frame();
    double results[ThreadMap::depth] = {};
    const auto run_point = [&](int k) {
      const Point point({foot[0], foot[1], foot[2] + k}, frame);
      kernel(point, arguments.open(views[N])...);
      (arguments.close(), ...);
      if constexpr (has_one_result) {
        constexpr std::size_t written = (0 + ... + (FieldView<Views>::is_written ? N : 0));
        const double result = *views[written].template at<double>(point);
#pragma unroll
        for (int n = 0; n < ThreadMap::depth; ++n) results[n] = n == k ? result : results[n];
      }
    };
    if (top - foot[2] == ThreadMap::depth) {
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) run_point(k);
    } else {
#pragma unroll 1
      for (int k = 0; k < top - foot[2]; ++k) run_point(k);
    }
    pieces.copy_to_ghosts(foot, top, has_one_result ? results : nullptr);
  }
};

template <class... Views, class Kernel>
void sweep_on_device(const Kernel& kernel, const Sweep& sweep) {
  constexpr int arity = sizeof...(Views);
  if (sweep.pieces.size() > 1) {
    const PieceTable<arity> table{sweep.device_pieces, sweep.device_bindings,
                                  static_cast<int>(sweep.pieces.size())};
    DeviceSweep<Kernel, PieceTable<arity>, Views...>{kernel, sweep.frame, sweep.clock, table}
        .launch(sweep);
    return;
  }
  LonePiece<arity> lone{sweep.pieces[0], {}, {}};
  std::copy_n(sweep.bindings, arity, lone.views);
  std::copy_n(sweep.copies + lone.only.first_copy, lone.only.copy_count, lone.copies);
  DeviceSweep<Kernel, LonePiece<arity>, Views...>{kernel, sweep.frame, sweep.clock, lone}.launch(
      sweep);
}

}  // namespace selvage::detail
