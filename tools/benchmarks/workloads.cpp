#include "tools/benchmarks/workloads.hpp"

#include <selvage/selvage.hpp>

#ifdef SELVAGE_BACKEND_CUDA
#include "tools/benchmarks/cuda/spin.hpp"
#endif

namespace selvage::bench {
namespace {

/// An emulated device sleeps, so that it needs no core of its own.
struct Occupy {
  double seconds;
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> runs) const {
#if SELVAGE_ON_GPU
    spin_on_gpu(seconds);
#else
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds));
#endif
    runs[p] += 1;
  }
};

struct NoRuns {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> runs) const { runs[p] = 0; }
};

const CellField<double> heat{"heat", walls::dirichlet(0)};

struct Ripples {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    u[p] = 1 + (p[0] + 3 * p[1] + 5 * p[2]) % 7;
  }
};

struct FivePoints {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    next[p] = 0.2 * (u[p] + u[p - unit(0)] + u[p + unit(0)] + u[p - unit(1)] + u[p + unit(1)]);
  }
};

struct SevenPoints {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    next[p] = u[p] + 0.1 * laplacian(u, p);
  }
};

void start_with_ripples(Tasks& tasks) { tasks.kernel("ripples", Ripples{}, computes(heat)); }

}  // namespace

Setting independent_tasks(double host_seconds, const std::vector<double>& device_seconds) {
  const int patches = static_cast<int>(device_seconds.size());
  const CellField<double> runs{"runs"};
  const auto task = [=](Patch& patch, InOut<double> count) {
    const double end = seconds_now() + host_seconds;
    while (seconds_now() < end) {
    }
    patch.for_each(Occupy{device_seconds[patch.id()]}, count);
  };
  return {{1, 1, patches},
          {1, 1, patches},
          [=](Tasks& tasks) { tasks.kernel("start", NoRuns{}, computes(runs)); },
          [=](Tasks& tasks) { tasks.general("task", task, modifies(runs)); }};
}

Setting flat_stencil(bool by_patch) {
  const auto advance = [by_patch](Tasks& tasks) {
    const auto input = reads(old(heat), halo::faces({1, 1, 0}));
    const auto on_patch = [](Patch& patch, In<double> u, Out<double> next) {
      patch.for_each(FivePoints{}, u, next);
    };
    if (by_patch) {
      tasks.general("relax", on_patch, input, computes(heat));
    } else {
      tasks.kernel("relax", FivePoints{}, input, computes(heat));
    }
  };
  return {{16384, 16384, 1}, {32, 32, 1}, start_with_ripples, advance, {}, Machine::one_device()};
}

Setting tall_stencil() {
  return {{128, 128, 512}, {8, 8, 32}, start_with_ripples, [](Tasks& tasks) {
            tasks.kernel("diffuse", SevenPoints{}, reads(old(heat), halo::faces(1)),
                         computes(heat));
          }};
}

}  // namespace selvage::bench
