// Adds the values of a wall's function to ghosts, which have been filled as if it were zero.
#pragma once

#include <selvage/detail/queue.hpp>
#include <selvage/detail/sweep.hpp>
#include <selvage/detail/wall_table.hpp>

namespace selvage::detail {

/// `Function` takes a position, a time and a component.
template <class Function>
struct AddWallValues {
  Function function;
  WallTable table;
  double time;
  double dt;

  SELVAGE_FUNCTION void add_to(const WallGhosts& ghosts, Int3 index, double start,
                               double length) const {
    double sum = 0;
    for (int n = ghosts.first_term; n < ghosts.end_term; ++n) {
      const WallSample& term = table.samples[n];
      Vec3 position{};
      for (int axis = 0; axis < 3; ++axis) {
        position[axis] =
            (table.origin[axis] + table.spacing[axis] * (index[axis] + term.shift[axis])) +
            term.within_cell[axis];
      }
      sum += term.weight * function(position, start + ghosts.fraction * length, term.component);
    }
    if (table.scalar == Scalar::float64) {
      *ghosts.array.at<double>(index) += sum;
    } else if (table.scalar == Scalar::float32) {
      *ghosts.array.at<float>(index) += static_cast<float>(sum);
    } else if (table.scalar == Scalar::int32) {
      *ghosts.array.at<std::int32_t>(index) += static_cast<std::int32_t>(sum);
    } else {
      *ghosts.array.at<std::int64_t>(index) += static_cast<std::int64_t>(sum);
    }
  }

  void add_to_box(int number, double start, double length) const {
    const WallGhosts& ghosts = table.ghosts[number];
    for_each_index(ghosts.box, [&](Int3 index) { add_to(ghosts, index, start, length); });
  }
};

template <class Function>
struct WallValuesOnHost {
  const AddWallValues<Function>* work;
  void operator()(int number) const { work->add_to_box(number, work->time, work->dt); }
};

#ifdef SELVAGE_HAS_DEVICE
template <class Function>
struct WallValuesOnDevice {
  AddWallValues<Function> work;
  const Clock* clock;

  SELVAGE_DEVICE_FUNCTION void operator()(unsigned thread) const {
    int low = 0;
    for (int high = work.table.count; high - low > 1;) {
      const int middle = (low + high) / 2;
      (work.table.ghosts[middle].first_point <= thread ? low : high) = middle;
    }
    const WallGhosts ghosts = work.table.ghosts[low];
    const Int3 extent = ghosts.box.extent();
    const auto point = static_cast<int>(thread - ghosts.first_point);
    const int row = point / extent[0];
    work.add_to(ghosts, ghosts.box.lo + Int3{point % extent[0], row % extent[1], row / extent[1]},
                clock != nullptr ? clock->time : work.time, clock != nullptr ? clock->dt : work.dt);
  }
};
#endif

template <class Function>
void add_wall_values(const Function& function, const WallSweep& sweep) {
  static const std::string label = "wall values";
  Queue& queue = *sweep.queue;
  const AddWallValues<Function> work{function, sweep.table, sweep.time, sweep.dt};
  if (queue.emulate) {
    const SweepPiece all{};
    Sweep deferred{&label, &queue, {.time = sweep.time, .dt = sweep.dt}, {&all, 1}, nullptr};
    deferred.clock = sweep.clock;
    queue.launch_emulated(deferred, 0, [work](const Sweep& now) {
      for (int n = 0; n < work.table.count; ++n) work.add_to_box(n, now.frame.time, now.frame.dt);
    });
    return;
  }
#ifdef SELVAGE_HAS_DEVICE
  if (queue.device) {
    queue.for_each_on_device(label, sweep.points, WallValuesOnDevice<Function>{work, sweep.clock});
    return;
  }
#endif
  queue.launch_on_host(label, work.table.count, WallValuesOnHost<Function>{&work});
}

/// Gives a user's functor the arguments of a `Formula`.
template <class Functor>
struct ByComponent {
  static constexpr bool takes_time = std::is_invocable_v<const Functor&, Vec3, double>;
  Functor functor;

  SELVAGE_FUNCTION auto all(Vec3 position, [[maybe_unused]] double time) const {
    if constexpr (takes_time) {
      return functor(position, time);
    } else {
      return functor(position);
    }
  }
  SELVAGE_FUNCTION double operator()(Vec3 position, double time,
                                     [[maybe_unused]] int component) const {
    const auto value = all(position, time);
    if constexpr (std::is_arithmetic_v<decltype(value)>) {
      return static_cast<double>(value);
    } else {
      return static_cast<double>(value[component]);
    }
  }
};

template <class Functor>
std::shared_ptr<const WallValues> wall_values_of(const Functor& functor) {
  const ByComponent<Functor> function{functor};
  bool depends_on_time = ByComponent<Functor>::takes_time;
  if constexpr (requires { functor.depends_on_time(); })
    depends_on_time = functor.depends_on_time();
  return std::make_shared<const WallValues>(
      WallValues{components_of<decltype(function.all({}, 0))>, depends_on_time, function,
                 [function](const WallSweep& sweep) { add_wall_values(function, sweep); }});
}

}  // namespace selvage::detail

namespace selvage {

template <detail::WallFunctor Functor>
WallFunction::WallFunction(const Functor& functor) : values_(detail::wall_values_of(functor)) {}

}  // namespace selvage
