// Runs a kernel over pieces on the host.
#pragma once

#include <selvage/array_access.hpp>
#include <selvage/array_views.hpp>
#include <selvage/contribution_array.hpp>
#include <selvage/detail/accumulator.hpp>
#include <selvage/detail/parameter_checks.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/detail/values.hpp>
#include <selvage/lanes.hpp>

#include <algorithm>
#include <utility>

// The compiler of declarations has proved that no point of a task depends on another.
#if SELVAGE_ON_GPU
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
  static constexpr int arrays = [] {
    if constexpr (is_array<View>) return View::components;
    return 0;
  }();

  explicit HostArgument(const Binding& binding) : value_(Parameter<View>::from(binding)) {}
  /// The view is made here, where the compiler can see that nothing checks it.
  typename Parameter<View>::Type at(int /*place*/,
                                    [[maybe_unused]] const AccessChecker* checker = nullptr) const {
    using Type = typename Parameter<View>::Type;
    if constexpr (is_checkable<Type>) {
      return Type(value_.binding(), {checker});
    } else {
      return value_;
    }
  }
  void prefetch([[maybe_unused]] Int3 first, [[maybe_unused]] int count) const {
    if constexpr (is_array<View>) {
      using Component = typename View::Component;
      constexpr int line = 64 / sizeof(Component);
      const Binding& array = value_.binding();
      for (int component = 0; component < arrays; ++component) {
        const Component* row = array.at<Component>(first) + component * array.component;
        for (int n = 0; n < count; n += line) __builtin_prefetch(row + n, 0, 2);
      }
    }
  }
  Word news_at(int /*place*/) const { return 0; }
  void flush(int /*count*/) const {}
  void finish() const {}

 private:
  typename Parameter<View>::Type value_;
};

/// Points leave their contributions in a buffer, which keeps the kernel's loop a vector loop.
template <class T, Combine How>
class HostArgument<Contribution<Reduction<T, How>>> {
  /// A temporary of the kernel's call, so it stays in registers and is stored when that returns.
  struct Entry {
    T value = identity<T, How>();
    double* place = nullptr;

    ~Entry() {
      SELVAGE_UNROLL
      for (std::ptrdiff_t n = 0; n < components_of<T>; ++n) {
        place[n * Accumulator::most_at_once] = component_of(value, static_cast<int>(n));
      }
    }
  };

 public:
  static constexpr int arrays = 0;

  explicit HostArgument(const Binding& binding) : shared_(static_cast<Word*>(binding.data)) {
    totals_.fill(Accumulator(How));
  }
  T& at(int place, const AccessChecker* /*access checker*/ = nullptr, Entry&& entry = {}) {
    entry.place = &buffer_[place];
    return entry.value;
  }

  template <class Values>
  Values& lanes_at(int place) {
    static_assert(std::is_same_v<T, double>, "A kernel in lanes computes only scalar reductions.");
    return *reinterpret_cast<Values*>(&buffer_[place]) = identity<T, How>();
  }

  /// Zero if the point has surely contributed nothing. The kernel's loop waits for memory, so it
  /// finds that out for free.
  Word news_at([[maybe_unused]] int place) const {
    if constexpr (std::is_same_v<T, double>)
      return bits_of(buffer_[place]) ^ bits_of(identity<T, How>());
    return 1;
  }

  void prefetch(Int3 /*first*/, int /*count*/) const {}
  void flush(int count) {
    for (std::size_t n = 0; n < totals_.size(); ++n) {
      totals_[n].add(std::span(buffer_ + n * Accumulator::most_at_once, count));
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
  double buffer_[components_of<T> * Accumulator::most_at_once] = {};  // by component
};

/// A point may contribute to any member, and more than once, so nothing is buffered.
template <Combine How>
class HostArgument<Contribution<Reduction<double[], How>>> {
 public:
  static constexpr int arrays = 0;

  explicit HostArgument(const Binding& binding)
      : shared_(static_cast<Word*>(binding.data)), totals_(binding.components, Accumulator(How)) {}
  ContributionArray at(int /*place*/, const AccessChecker* checker = nullptr) {
    return {totals_.data(), static_cast<int>(totals_.size()), How, checker};
  }
  template <class Values>
  void lanes_at(int /*place*/) {
    static_assert(!HasLanes<Values>, "A kernel in lanes computes only scalar reductions.");
  }
  Word news_at(int /*place*/) const { return 0; }
  void prefetch(Int3 /*first*/, int /*count*/) const {}
  void flush(int /*count*/) const {}
  void finish() {
    for (std::size_t n = 0; n < totals_.size(); ++n) {
      totals_[n].merge_into(shared_ + n * accumulator_words);
    }
  }

 private:
  Word* shared_;
  std::vector<Accumulator> totals_;
};

/// The search along an uneven axis is a loop, and would keep the loop over points from being
/// vectorised. So a kernel with tables is compiled once more, for when all their axes are uniform.
template <class View>
class UniformArgument : public HostArgument<View> {
 public:
  static constexpr bool differs = false;
  using HostArgument<View>::HostArgument;
  static bool suits(const Binding& /*binding*/) { return true; }
};

template <int Dimensions>
class UniformArgument<InTable<Dimensions>> : public HostArgument<InTable<Dimensions>> {
 public:
  static constexpr bool differs = Dimensions > 0;
  using HostArgument<InTable<Dimensions>>::HostArgument;
  static bool suits(const Binding& binding) { return InTable<Dimensions>(binding).is_uniform(); }
  InTable<Dimensions> at(int place) const {
    return InTable<Dimensions>(HostArgument<InTable<Dimensions>>::at(place).binding(), {}, true);
  }
};

/// Runs a kernel that takes lanes on as much of a row as fills them, and returns that many points.
template <class Kernel, class... Arguments>
int run_in_lanes([[maybe_unused]] const Kernel& functor, [[maybe_unused]] const Point& first,
                 [[maybe_unused]] int count, [[maybe_unused]] int place,
                 [[maybe_unused]] Word& news, [[maybe_unused]] Arguments&... arguments) {
  int done = 0;
#if !SELVAGE_GPU_COMPILER
  if constexpr (takes_lanes<Kernel>) {
    const auto view = [&](auto& argument) -> decltype(auto) {
      if constexpr (requires { argument.template lanes_at<Lanes<double>>(0); }) {
        return argument.template lanes_at<Lanes<double>>(place + done);
      } else {
        return argument.at(place + done);
      }
    };
    for (; done + LanePoint::lanes <= count; done += LanePoint::lanes)
      functor(LanePoint(first.at({first[0] + done, first[1], first[2]})), view(arguments)...);
    for (int n = 0; n < done; ++n) news = (news | ... | arguments.news_at(place + n));
  }
#endif
  return done;
}

template <class Kernel, class... Views>
struct MemberLoop;
template <class Kernel>
inline constexpr bool is_member_loop = false;
template <class Kernel, class... Views>
inline constexpr bool is_member_loop<MemberLoop<Kernel, Views...>> = true;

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
    const Box box = piece.box.sliced(axis, edge(job % slices), edge(job % slices + 1));
    const std::span copies(sweep->copies + piece.first_copy, piece.copy_count);
    const Binding* bindings = sweep->bindings + index * sizeof...(Views);
    if (piece.tiles == nullptr) {
      bind(box, copies, bindings, std::index_sequence_for<Views...>{});
      return;
    }
    run_in_tiles(*piece.tiles, box, bindings, copies,
                 [this](const Box& tile, const Binding* views) {
                   bind(tile, {}, views, std::index_sequence_for<Views...>{});
                 });
  }

 private:
  template <class, class...>
  friend struct MemberLoop;

  /// A core follows only so many arrays by itself.
  /// Beyond that, asking for the next row gains 30%. A stencil gains nothing from it, nor from
  /// unrolling its loop or taking two planes at once.
  static constexpr bool outruns_prefetcher = (0 + ... + HostArgument<Views>::arrays) > 24;

  template <std::size_t... N>
  void bind(const Box& box, std::span<const Copy> copies, const Binding* bindings,
            std::index_sequence<N...> order) const {
    if (sweep->checkers != nullptr) {
      run_checked(box, bindings, order, HostArgument<Views>(bindings[N])...);
      run_copies(copies, box);
    } else if constexpr (is_member_loop<Kernel>) {
      kernel->run_in_slabs(sweep->frame, box, copies, bindings);
    } else if constexpr (recomputes<Kernel>) {
      run_chain(box, copies, bindings, order);
    } else {
      run_unchecked(*kernel, sweep->frame, box, copies, bindings, order);
    }
  }

  /// The tests for the sides would keep the loop from being vectorised.
  template <class Order>
  void run_chain(const Box& box, std::span<const Copy> copies, const Binding* bindings,
                 Order order) const {
    const typename Kernel::Interior interior{*kernel};
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      const Box plane = box.sliced(2, k, k + 1);
      const Box inner = plane & kernel->walls.sides.interior;
      if (inner.empty()) {
        run_unchecked(*kernel, sweep->frame, plane, {}, bindings, order);
      } else {
        run_unchecked(interior, sweep->frame, inner, {}, bindings, order);
        for (const Box& rim :
             {plane.sliced(1, plane.lo[1], inner.lo[1]), plane.sliced(1, inner.hi[1], plane.hi[1]),
              inner.sliced(0, plane.lo[0], inner.lo[0]),
              inner.sliced(0, inner.hi[0], plane.hi[0])}) {
          if (!rim.empty()) run_unchecked(*kernel, sweep->frame, rim, {}, bindings, order);
        }
      }
      run_copies(copies, plane);
    }
  }

  template <class Functor = Kernel, std::size_t... N>
  static void run_unchecked(const Functor& functor, const Frame& frame, const Box& box,
                            std::span<const Copy> copies, [[maybe_unused]] const Binding* bindings,
                            std::index_sequence<N...> /*order*/) {
    if constexpr ((UniformArgument<Views>::differs || ...)) {
      if ((UniformArgument<Views>::suits(bindings[N]) && ...)) {
        run(functor, frame, box, copies, UniformArgument<Views>(bindings[N])...);
        return;
      }
    }
    run(functor, frame, box, copies, HostArgument<Views>(bindings[N])...);
  }

  template <std::size_t... N>
  [[gnu::cold, gnu::noinline]] void run_checked(const Box& box, const Binding* bindings,
                                                std::index_sequence<N...> /*order*/,
                                                HostArgument<Views>... arguments) const {
    std::array<AccessChecker, sizeof...(Views)> checkers{sweep->checkers[N]...};
    const bool is_kernel_task = (... && checkers[N].points.empty());
    const std::span<AccessChecker> moving(checkers.data(), is_kernel_task ? checkers.size() : 0);
    poison_results(moving, bindings, box);
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      for (int j = box.lo[1]; j < box.hi[1]; ++j) {
        for (int i = box.lo[0]; i < box.hi[0]; ++i) {
          for (AccessChecker& checker : moving) checker.points = {{i, j, k}, {i + 1, j + 1, k + 1}};
          (*kernel)(Point({i, j, k}, sweep->frame), arguments.at(0, &checkers[N])...);
          (arguments.flush(1), ...);
        }
      }
    }
    (arguments.finish(), ...);
  }

  // All is passed by value, so that the compiler can see that no store of the kernel changes it.
  template <class Functor, class... Arguments>
  [[gnu::flatten, gnu::noinline]] static void run(const Functor functor, const Frame frame,
                                                  const Box box, std::span<const Copy> copies,
                                                  Arguments... arguments) {
    const int longest = reduces<Views...> ? Accumulator::most_at_once : box.extent()[0];
    int buffered = 0;
    Word news = 0;
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      for (int j = box.lo[1]; j < box.hi[1]; ++j) {
        for (int first = box.lo[0]; first < box.hi[0]; first += longest) {
          const int count = std::min(longest, box.hi[0] - first);
          if (buffered + count > longest) {
            if (std::exchange(news, 0) != 0) (arguments.flush(buffered), ...);
            buffered = 0;
          }
          if constexpr (outruns_prefetcher) (arguments.prefetch({first, j + 1, k}, count), ...);
          int done = 0;
          if constexpr (takes_lanes<Kernel>) {
            done = run_in_lanes(functor, Point({first, j, k}, frame), count, buffered, news,
                                arguments...);
          }
          SELVAGE_INDEPENDENT_LOOP
          for (int n = done; n < count; ++n) {
            functor(Point({first + n, j, k}, frame), arguments.at(buffered + n)...);
            news = (news | ... | arguments.news_at(buffered + n));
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
  // A fault that an access checker finds is thrown, which a team could not pass on.
  if (sweep.queue == nullptr || sweep.checkers != nullptr) {
    for (int n = 0; n < pieces; ++n) HostSweep<Kernel, Views...>{&kernel, &sweep, 1}(n);
    return;
  }
  const int threads = sweep.queue->host.concurrency();
  const int slices = pieces < threads ? threads : 1;
  sweep.queue->launch_on_host(*sweep.label, pieces * slices,
                              HostSweep<Kernel, Views...>{&kernel, &sweep, slices});
}

}  // namespace selvage::detail
