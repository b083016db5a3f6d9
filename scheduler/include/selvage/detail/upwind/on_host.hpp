// A core takes a piece of an upwind sweep row by row, for one octant after another.
#pragma once

#include <selvage/detail/field_view.hpp>
#include <selvage/detail/host_sweep.hpp>
#include <selvage/detail/upwind/kernel.hpp>

namespace selvage::detail {

template <class Kernel, class... Views>
struct UpwindOnHost {
  UpwindKernel<Kernel> kernel;

  void operator()(const Sweep& sweep) const {
    const int pieces = static_cast<int>(sweep.pieces.size());
    if (sweep.queue == nullptr || sweep.checkers != nullptr) {
      for (int n = 0; n < pieces; ++n) Job{this, &sweep}(n);
    } else {
      sweep.queue->launch_on_host(*sweep.label, pieces, Job{this, &sweep});
    }
  }

 private:
  struct Job {
    const UpwindOnHost* body;
    const Sweep* sweep;

    void operator()(int piece) const {
      const Binding* bindings = sweep->bindings + piece * (sizeof...(Views) + 1);
      for (int number = 0; number < Octant::count; ++number) {
        body->take(*sweep, sweep->pieces[piece].box, {number}, bindings,
                   std::index_sequence_for<Views...>{});
      }
    }
  };

  template <std::size_t... N>
  void take(const Sweep& sweep, const Box& box, Octant octant, const Binding* bindings,
            std::index_sequence<N...> order) const {
    // All other cells of the box follow its first, and its last follows all others.
    const Int3 last = downwind_in(box, octant, box.extent() - Int3::filled(1));
    if ((*bindings->at<Octants>(last) & bit_of(octant)) == 0 ||
        !kernel.is_ready(*bindings, downwind_in(box, octant, {}), octant, 0)) {
      return;
    }
    if (sweep.checkers == nullptr) {
      run(kernel, sweep.frame, box, octant, *bindings, HostArgument<Views>(bindings[N + 1])...);
      return;
    }
    for_each_ready(kernel, box, octant, *bindings,
                   [&](Int3 cell) { call_checked(sweep, cell, octant, bindings, order); });
  }

  template <std::size_t... N>
  [[gnu::cold]] void call_checked(const Sweep& sweep, Int3 cell, Octant octant,
                                  const Binding* bindings,
                                  std::index_sequence<N...> /*order*/) const {
    const std::array<AccessChecker, sizeof...(Views)> checkers{
        checker_at<Views>(sweep.checkers[N + 1], cell, octant)...};
    kernel.functor(Point(cell, sweep.frame), octant,
                   HostArgument<Views>(bindings[N + 1]).at(0, &checkers[N])...);
  }

  /// Of what the sweep writes, the downwind neighbours are out of reach.
  template <class View>
  static AccessChecker checker_at(AccessChecker checker, Int3 cell, Octant octant) {
    checker.points = {cell, cell + Int3::filled(1)};
    for (int axis = 0; axis < 3 && FieldView<View>::is_written; ++axis)
      (octant.sign(axis) > 0 ? checker.above : checker.below)[axis] = 0;
    return checker;
  }

  // All is passed by value, so that the compiler can see that no store of the kernel changes it.
  template <class... Arguments>
  [[gnu::flatten, gnu::noinline]] static void run(const UpwindKernel<Kernel> own, const Frame frame,
                                                  const Box box, const Octant octant,
                                                  const Binding pending,
                                                  const Arguments... arguments) {
    for_each_ready(own, box, octant, pending,
                   [&](Int3 cell) { own.functor(Point(cell, frame), octant, arguments.at(0)...); });
  }

  template <class Call>
  static void for_each_ready(const UpwindKernel<Kernel>& own, const Box& box, Octant octant,
                             const Binding& pending, const Call& call) {
    const auto take = [&](Int3 cell) {
      call(cell);
      *pending.at<Octants>(cell) -= bit_of(octant);
    };
    const Int3 extent = box.extent();
    for (int k = 0; k < extent[2]; ++k) {
      for (int j = 0; j < extent[1]; ++j)
        own.along_row(pending, downwind_in(box, octant, {0, j, k}), extent[0], octant, take);
    }
  }
};

}  // namespace selvage::detail
