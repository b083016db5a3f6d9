// Small kernels and regions that several components need.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::components {

template <class T>
struct Fill {
  static constexpr HeavyKernel on_gpu{};
  T value{};
  KOKKOS_FUNCTION void operator()(Point p, Out<T> field) const { field[p] = value; }
};

/// For a task that must run once, such as a kernel over reductions alone.
inline Where on_first_cell(const Tasks& tasks) {
  const std::vector<GridLevel> levels = tasks.levels();
  Int3 cell = levels.front().boxes.front().lo;
  for (int axis = 0; axis < 3; ++axis) cell[axis] *= levels[tasks.level()].ratio[axis];
  return on(region::within({{cell, cell + Int3::filled(1)}}), Centring::cell);
}

/// Calls `visit(axis)` with constants, which `std::get` takes.
template <class Visit>
void for_each_axis(const Visit& visit) {
  visit(std::integral_constant<int, 0>{});
  visit(std::integral_constant<int, 1>{});
  visit(std::integral_constant<int, 2>{});
}

}  // namespace selvage::components
