// Runs a kernel over pieces on the host.
#pragma once

#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/detail/values.hpp>

#include <algorithm>
#include <utility>

// The compiler of declarations has proved that no point of a task depends on another.
#if defined(__CUDA_ARCH__)
#define SELVAGE_INDEPENDENT_LOOP
#elif defined(__clang__)
#define SELVAGE_INDEPENDENT_LOOP _Pragma("clang loop vectorize(assume_safety)")
#else
#define SELVAGE_INDEPENDENT_LOOP _Pragma("GCC ivdep")
#endif

namespace selvage::detail {

template <class View>
class HostArgument {
 public:
  explicit HostArgument(const Binding& binding) : value_(Parameter<View>::from(binding)) {}
  typename Parameter<View>::Type at(int /*place*/) const { return value_; }
  void flush(int /*count*/) const {}
  void finish() const {}

 private:
  typename Parameter<View>::Type value_;
};

/// Points leave their contributions in a buffer, which keeps the kernel's loop a vector loop.
template <class T, Combine How>
class HostArgument<Contribution<Reduction<T, How>>> {
 public:
  explicit HostArgument(const Binding& binding) : shared_(static_cast<Word*>(binding.data)) {
    totals_.fill(Accumulator(How));
  }
  T& at(int place) { return buffer_[place] = identity<T, How>(); }

  void flush(int count) {
    if constexpr (std::is_same_v<T, double>) {
      totals_[0].add(std::span(buffer_.data(), count));
    } else {
      std::array<double, Accumulator::most_at_once> values{};
      for (int component = 0; component < components_of<T>; ++component) {
        for (int n = 0; n < count; ++n) values[n] = component_of(buffer_[n], component);
        totals_[component].add(std::span(values.data(), count));
      }
    }
  }
  void finish() {
    for (std::size_t n = 0; n < totals_.size(); ++n) {
      totals_[n].merge_into(shared_ + n * accumulator_words);
    }
  }

 private:
  Word* shared_;
  std::array<Accumulator, components_of<T>> totals_;
  std::array<T, Accumulator::most_at_once> buffer_{};
};

template <class Kernel, class... Views>
struct HostSweep {
  const Kernel* kernel;
  const Sweep* sweep;
  int slices;  ///< Of each piece, for a team that would otherwise idle.

  void operator()(int job) const {
    const int index = job / slices;
    const SweepPiece& piece = sweep->pieces[index];
    const int axis = piece.box.extent()[2] >= piece.box.extent()[1] ? 2 : 1;
    const auto edge = [&](std::int64_t slice) {
      return piece.box.lo[axis] + static_cast<int>(piece.box.extent()[axis] * slice / slices);
    };
    bind(piece.box.sliced(axis, edge(job % slices), edge(job % slices + 1)),
         {sweep->copies + piece.first_copy, static_cast<std::size_t>(piece.copy_count)},
         sweep->bindings + index * sizeof...(Views), std::index_sequence_for<Views...>{});
  }

 private:
  template <std::size_t... N>
  void bind(const Box& box, std::span<const Copy> copies, const Binding* bindings,
            std::index_sequence<N...> /*unused*/) const {
    run(*kernel, sweep->frame, box, copies, HostArgument<Views>(bindings[N])...);
  }

  // All is passed by value, so that the compiler can see that no store of the kernel changes it.
  template <class... Arguments>
  [[gnu::flatten, gnu::noinline]] static void run(const Kernel functor, const Frame frame,
                                                  const Box box, std::span<const Copy> copies,
                                                  Arguments... arguments) {
    const int longest = reduces<Views...> ? Accumulator::most_at_once : box.extent()[0];
    int buffered = 0;
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      for (int j = box.lo[1]; j < box.hi[1]; ++j) {
        for (int first = box.lo[0]; first < box.hi[0]; first += longest) {
          const int count = std::min(longest, box.hi[0] - first);
          if (buffered + count > longest) {
            (arguments.flush(buffered), ...);
            buffered = 0;
          }
          SELVAGE_INDEPENDENT_LOOP
          for (int n = 0; n < count; ++n) {
            functor(Point({first + n, j, k}, frame), arguments.at(buffered + n)...);
          }
          buffered += count;
        }
      }
      run_copies(copies, box.sliced(2, k, k + 1));  // while the plane is in cache
    }
    (arguments.flush(buffered), ...);
    (arguments.finish(), ...);
  }
};

template <class... Views, class Kernel>
void sweep_on_host(const Kernel& kernel, const Sweep& sweep) {
  const int pieces = static_cast<int>(sweep.pieces.size());
  if (sweep.queue == nullptr) {
    for (int n = 0; n < pieces; ++n) HostSweep<Kernel, Views...>{&kernel, &sweep, 1}(n);
    return;
  }
  const int threads = sweep.queue->host.concurrency();
  const int slices = pieces < threads ? threads : 1;
  sweep.queue->launch_on_host(*sweep.label, pieces * slices,
                              HostSweep<Kernel, Views...>{&kernel, &sweep, slices});
}

}  // namespace selvage::detail
