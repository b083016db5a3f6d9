// Runs a kernel over pieces on a device.
//
// A stencil there is bound by the latency of its loads, so every load that a thread must finish
// before its first real one costs several per cent. A piece launched alone therefore brings its
// box, views and copies as kernel parameters; only small pieces share a table in memory.
#pragma once

#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/detail/values.hpp>

#include <algorithm>
#include <utility>

namespace selvage::detail {

template <class View>
struct DeviceArgument {
  SELVAGE_FUNCTION explicit DeviceArgument(unsigned /*thread*/) {}
  SELVAGE_FUNCTION auto open(const Binding& binding) const { return Parameter<View>::from(binding); }
  SELVAGE_FUNCTION void close() const {}
  SELVAGE_FUNCTION void finish() const {}
};

/// A thread keeps its sum exactly in a few doubles. Only what does not fit goes to memory early.
template <class T, Combine How>
class DeviceArgument<Contribution<Reduction<T, How>>> {
 public:
  SELVAGE_FUNCTION explicit DeviceArgument(unsigned thread) : replica_(thread % device_replicas) {}

  SELVAGE_FUNCTION T& open(const Binding& binding) {
    words_ = static_cast<Word*>(binding.data);
    return point_ = identity<T, How>();
  }

  SELVAGE_FUNCTION void close() {
    for (int component = 0; component < components; ++component) {
      double value = component_of(point_, component);
      if constexpr (How == Combine::sum) {
        if (fabs(value) < 0x1p960) {  // far from overflow, and not NaN
          for (double& term : terms_[component]) value = add_exactly(term, value);
        }
        if (value != 0) deposit(component, value);
      } else {
        const Word key = winning_key(value, How);
        if (key > keys_[component]) keys_[component] = key;
      }
    }
  }

  SELVAGE_FUNCTION void finish() const {
    for (int component = 0; component < components && words_ != nullptr; ++component) {
      if constexpr (How == Combine::sum) {
        for (const double term : terms_[component]) deposit(component, term);
      } else {
        Kokkos::atomic_fetch_max(words_of(component), keys_[component]);
      }
    }
  }

 private:
  static constexpr int components = components_of<T>;

  /// Adds `value` to `term`, and returns the rounding error.
  SELVAGE_FUNCTION static double add_exactly(double& term, double value) {
    const double sum = term + value;
    const double taken = sum - term;
    const double error = (term - (sum - taken)) + (value - taken);
    term = sum;
    return error;
  }

  struct AtomicAdd {
    Word* words;
    SELVAGE_FUNCTION void operator()(int word, Word amount) const {
      Kokkos::atomic_add(words + word, amount);
    }
  };

  SELVAGE_FUNCTION Word* words_of(int component) const {
    return words_ + (replica_ * components + component) * accumulator_words;
  }
  SELVAGE_FUNCTION void deposit(int component, double value) const {
    split_into_words(value, AtomicAdd{words_of(component)});
  }

  unsigned replica_;
  Word* words_ = nullptr;
  T point_{};
  double terms_[components][3] = {};
  Word keys_[components] = {};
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
  SELVAGE_FUNCTION void copy_to_ghosts(Int3 foot, int top) const {
    if (only.uncopied.contains(foot) && top <= only.uncopied.hi[2]) return;
#pragma unroll 1
    for (int n = 0; n < only.copy_count; ++n) {
      const Copy& copy = copies[n];
      const Box& box = copy.box;
      if (foot[0] < box.lo[0] || foot[0] >= box.hi[0] || foot[1] < box.lo[1] ||
          foot[1] >= box.hi[1]) {
        continue;
      }
      const Int3 first{foot[0], foot[1], std::max(foot[2], box.lo[2])};
      const int count = std::min(top, box.hi[2]) - first[2];
      const double* from = static_cast<const double*>(copy.from.data) + copy.from.offset(first);
      double* to = static_cast<double*>(copy.to.data) + copy.to.offset(first);
      double values[ThreadMap::depth] = {};
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        if (k < count) values[k] = from[k * copy.from.plane];
      }
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        if (k < count) to[k * copy.to.plane] = copy.mapped(values[k]);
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
  constexpr void copy_to_ghosts(Int3 /*foot*/, int /*top*/) const {}
};

template <class Kernel, class Pieces, class... Views>
struct DeviceSweep {
  static constexpr bool reduces = (is_contribution<Views> || ...);

  Kernel kernel;
  Frame frame;
  Pieces pieces;
  unsigned first_group = 0;
  unsigned columns = 0;
  unsigned threads = 0;

  __device__ void operator()(unsigned thread) const {
    run(thread, std::index_sequence_for<Views...>{}, DeviceArgument<Views>(thread)...);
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

    [[maybe_unused]] const Binding views[] = {pieces.binding(index, N)..., Binding{}};
    const int top = std::min(foot[2] + ThreadMap::depth, box.hi[2]);
    if (top - foot[2] == ThreadMap::depth) {
#pragma unroll
      for (int k = 0; k < ThreadMap::depth; ++k) {
        kernel(Point({foot[0], foot[1], foot[2] + k}, frame), arguments.open(views[N])...);
        (arguments.close(), ...);
      }
    } else {
#pragma unroll 1
      for (int k = foot[2]; k < top; ++k) {
        kernel(Point({foot[0], foot[1], k}, frame), arguments.open(views[N])...);
        (arguments.close(), ...);
      }
    }
    pieces.copy_to_ghosts(foot, top);
  }
};

template <class... Views, class Kernel>
void sweep_on_device(const Kernel& kernel, const Sweep& sweep) {
  constexpr int arity = sizeof...(Views);
  if (sweep.pieces.size() > 1) {
    const PieceTable<arity> table{sweep.device_pieces, sweep.device_bindings,
                                  static_cast<int>(sweep.pieces.size())};
    DeviceSweep<Kernel, PieceTable<arity>, Views...>{kernel, sweep.frame, table}.launch(sweep);
    return;
  }
  LonePiece<arity> lone{sweep.pieces[0], {}, {}};
  std::copy_n(sweep.bindings, arity, lone.views);
  std::copy_n(sweep.copies + lone.only.first_copy, lone.only.copy_count, lone.copies);
  DeviceSweep<Kernel, LonePiece<arity>, Views...>{kernel, sweep.frame, lone}.launch(sweep);
}

}  // namespace selvage::detail
