// Declares the tasks of a scenario.
#pragma once

#include <selvage/selvage.hpp>

#include "tests/scheduler/scenario.hpp"

namespace selvage::test {

using detail::ComponentOf;
using detail::components_of;

template <class T>
struct Start {
  int field;
  Int3 cells;
  KOKKOS_FUNCTION void operator()(Point p, Out<T> out) const {
    for (int n = 0; n < components_of<T>; ++n) {
      *out.address(p, n) = static_cast<ComponentOf<T>>(first_value(field, p, n, cells));
    }
  }
};

template <class T>
struct Mix {
  struct Around {
    In<T> field;
    Int3 centre;
    int component;
    KOKKOS_FUNCTION auto operator()(Int3 offset) const {
      return *field.address(centre + offset, component);
    }
  };

  Stencil first;
  Stencil second;
  bool modifies;
  KOKKOS_FUNCTION void operator()(Point p, In<T> a, In<T> b, double total, Out<T> out) const {
    for (int n = 0; n < components_of<T>; ++n) {
      const auto sum = static_cast<std::int64_t>(total + (modifies ? *out.address(p, n) : 0)) +
                       first.weighted_sum(Around{a, p, n}) + second.weighted_sum(Around{b, p, n});
      *out.address(p, n) = static_cast<ComponentOf<T>>(folded(sum));
    }
  }
};

/// A general task has a reduction's result as a plain number, and gives it to its kernel itself.
template <class T>
struct MixInPatches {
  struct Kernel {
    Mix<T> mix;
    double total;
    KOKKOS_FUNCTION void operator()(Point p, In<T> a, In<T> b, Out<T> out) const {
      mix(p, a, b, total, out);
    }
  };

  Mix<T> mix;
  void operator()(Patch& patch, In<T> a, In<T> b, double total, Out<T> out) const {
    patch.for_each(Kernel{mix, total}, a, b, out);
  }
};

template <class T>
struct Total {
  KOKKOS_FUNCTION void operator()(Point p, In<T> field, double& total) const {
    for (int n = 0; n < components_of<T>; ++n) total += *field.address(p, n);
  }
};

inline std::string name_of_field(int field) { return "field " + std::to_string(field); }

template <class T>
class Declarer {
 public:
  explicit Declarer(const Scenario& scenario) : scenario_(scenario) {}

  void initialize(Tasks& tasks) const {
    for (int field = 0; field < std::ssize(scenario_.fields); ++field) {
      tasks.kernel("start", Start<T>{field, tasks.grid().cells.hi},
                   access(computes(handle(field)), field));
    }
    take_total(tasks);
  }

  void advance(Tasks& tasks) const {
    add_operations(tasks, 0, scenario_.first_repeated);
    if (scenario_.first_repeated < scenario_.end_of_repeated) {
      const Sum<> within("total within the loop");
      tasks.repeat("twice", until([](double /*total*/) { return false; }, within).at_most(2), [&] {
        add_operations(tasks, scenario_.first_repeated, scenario_.end_of_repeated);
        tasks.kernel("total", Total<T>{}, reading({0, true, {}}), computes(within));
      });
    }
    add_operations(tasks, scenario_.end_of_repeated, static_cast<int>(scenario_.operations.size()));
    if (scenario_.totals_each_step) take_total(tasks);
  }

 private:
  void add_operations(Tasks& tasks, int first, int end) const {
    for (const auto& operation : std::span(scenario_.operations).subspan(first, end - first)) {
      const CellField<T> target = handle(operation.target);
      if (operation.modifies) {
        add(tasks, operation, region::within({operation.window}), modifies(target));
      } else {
        add(tasks, operation, region::domain(), computes(target));
      }
    }
  }

  CellField<T> handle(int field) const {
    return {name_of_field(field), scenario_.fields[field].walls};
  }

  /// A handle's type fixes its centring, which here is known only at run time.
  template <class View>
  detail::Argument<View> access(detail::Argument<View> argument, int field) const {
    argument.variable.centring = scenario_.fields[field].centring;
    return argument;
  }

  detail::Argument<In<T>> reading(const Scenario::Read& read) const {
    const CellField<T> field = handle(read.field);
    if (read.older) return access(reads(older(field), read.halo), read.field);
    return access(read.old ? reads(old(field), read.halo) : reads(field, read.halo), read.field);
  }

  template <class View>
  void add(Tasks& tasks, const Scenario::Operation& operation, const Region& region,
           const detail::Argument<View>& target) const {
    const auto stencil = [&](const Scenario::Read& read) {
      return Stencil(scenario_.fields[operation.target].centring,
                     scenario_.fields[read.field].centring, read.halo);
    };
    const auto& [a, b] = operation.reads;
    const Mix<T> mix{stencil(a), stencil(b), operation.modifies};
    if (operation.general && operation.on_host) {
      tasks.host_general("mix", MixInPatches<T>{mix}, on(region), reading(a), reading(b),
                         reads(old(total_)), access(target, operation.target));
    } else if (operation.on_host) {
      tasks.host_kernel("mix", mix, on(region), reading(a), reading(b), reads(old(total_)),
                        access(target, operation.target));
    } else if (operation.general) {
      tasks.general("mix", MixInPatches<T>{mix}, on(region), reading(a), reading(b),
                    reads(old(total_)), access(target, operation.target));
    } else {
      tasks.kernel("mix", mix, on(region), reading(a), reading(b), reads(old(total_)),
                   access(target, operation.target));
    }
  }

  void take_total(Tasks& tasks) const {
    tasks.kernel("total", Total<T>{}, reading({scenario_.totalled, false, {}}), computes(total_));
  }

  const Scenario& scenario_;
  Sum<> total_{"total"};
};

}  // namespace selvage::test
