#include "scheduler/kernels/extremes.hpp"

#include <selvage/detail/task_bodies.hpp>

namespace selvage {
namespace {

template <class T>
struct Extremes {
  static constexpr HeavyKernel on_gpu{};
  using Body = detail::KernelBody<Extremes, In<T>, Contribution<Min<T>>, Contribution<Max<T>>>;

  SELVAGE_FUNCTION void operator()(Point p, In<T> field, T& least, T& most) const {
    least = most = field[p];
  }
};

}  // namespace

detail::KernelCall extremes_kernel(int components) {
  if (components == 1) return Extremes<double>::Body{};
  return Extremes<Vec3>::Body{};
}

}  // namespace selvage
