// The baseline for lulesh's heaviest kernel: the component's own arithmetic for the corner forces,
// in plain CUDA on undivided arrays. It also measures the two ceilings of a roofline.
//
//   lulesh_baseline [cells per side]
//
// It keeps the best of several block shapes, register limits, kinds of store and prefetches. Each
// must give the bits that the host does.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "lulesh/forces.hpp"
#include "timing.cuh"

namespace {

using namespace selvage;
using namespace selvage::components::sedov;

/// Arrays of one shape, one after another. Each row starts a 128-byte line.
struct Arrays {
  int row, plane;
  long size;
  double* data = nullptr;

  explicit Arrays(int n) : row((n + 15) / 16 * 16), plane(row * n), size(long{plane} * n) {}
  __host__ __device__ double* at(int array, Int3 p) const {
    return data + array * size + (p[0] + p[1] * row + p[2] * plane);
  }
};

__host__ __device__ inline double load(const double* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

struct VectorsFrom {
  const Arrays& nodes;
  const double* first;
  __host__ __device__ Vec3 operator[](Int3 offset) const {
    const double* x = first + (offset[0] + offset[1] * nodes.row + offset[2] * nodes.plane);
    return {load(x), load(x + nodes.size), load(x + 2 * nodes.size)};
  }
};

struct Mesh {
  int n;
  double mass = 1;
  Arrays nodes{n + 1};  // position and velocity
  Arrays gas{n};        // pressure, viscosity, sound speed and volume
  Arrays forces{n};

  __host__ __device__ __forceinline__ Vec<double, 24> forces_at(Int3 p) const {
    const Gas state{load(gas.at(0, p)) + load(gas.at(1, p)), load(gas.at(2, p)),
                    load(gas.at(3, p))};
    Vec<double, 24> corners{};
    spread_to_corners(cell_force(modes_of(VectorsFrom{nodes, nodes.at(0, p)}, {}),
                                 modes_of(VectorsFrom{nodes, nodes.at(3, p)}, {}), state, mass),
                      corners);
    return corners;
  }
};

__device__ __forceinline__ void prefetch(const Arrays& arrays, int count, Int3 p) {
#pragma unroll
  for (int n = 0; n < count; ++n) asm volatile("prefetch.global.L2 [%0];" ::"l"(arrays.at(n, p)));
}

template <int Threads, int Blocks, bool Streams, int Ahead>
__global__ void __launch_bounds__(Threads, Blocks) find_forces(const Mesh mesh) {
  const Int3 p{static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x),
               static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y),
               static_cast<int>(blockIdx.z * blockDim.z + threadIdx.z)};
  if (p[0] >= mesh.n || p[1] >= mesh.n || p[2] >= mesh.n) return;
  if (Ahead > 0 && p[2] + Ahead < mesh.n) {
    prefetch(mesh.nodes, 6, p + unit(2) * Ahead);
    prefetch(mesh.gas, 4, p + unit(2) * Ahead);
  }
  const Vec<double, 24> corners = mesh.forces_at(p);
  double* to = mesh.forces.at(0, p);
#pragma unroll
  for (int n = 0; n < 24; ++n, to += mesh.forces.size) {
    if (Streams) {
      __stcs(to, corners[n]);
    } else {
      *to = corners[n];
    }
  }
}

constexpr int chains = 8;
constexpr int chain_length = 4096;

__global__ void multiply_add(double* result, double factor) {
  double values[chains];
  for (int n = 0; n < chains; ++n) values[n] = threadIdx.x + n;
#pragma unroll 16
  for (int turn = 0; turn < chain_length; ++turn) {
    for (double& value : values) value = fma(value, factor, factor);
  }
  for (const double value : values) *result += value;
}

class Contest {
 public:
  explicit Contest(int n) : host_{n}, device_{n} {
    nodes_.resize(6 * host_.nodes.size);
    gas_.resize(4 * host_.gas.size);
    host_.nodes.data = nodes_.data();
    host_.gas.data = gas_.data();
    for (double& value : nodes_) value = 0.3 * drand48();
    for (double& value : gas_) value = 0.5 + drand48();
    for (int k = 0; k <= n; ++k)
      for (int j = 0; j <= n; ++j)
        for (int i = 0; i <= n; ++i)
          for (int axis = 0; axis < 3; ++axis)
            *host_.nodes.at(axis, {i, j, k}) += Int3{i, j, k}[axis];
    device_.nodes.data = uploaded(nodes_);
    device_.gas.data = uploaded(gas_);
    check(cudaMalloc(&device_.forces.data, force_bytes()));
  }

  template <int Threads, int Blocks>
  void enter() {
    for (const dim3 block : {dim3(32, Threads / 32), dim3(32, Threads / 64, 2),
                             dim3(64, Threads / 64), dim3(Threads, 1)}) {
      time(find_forces<Threads, Blocks, false, 0>, block, std::to_string(Blocks));
      time(find_forces<Threads, Blocks, true, 0>, block, std::to_string(Blocks) + ",streaming");
      time(find_forces<Threads, Blocks, true, 1>, block, std::to_string(Blocks) + ",ahead:1");
      time(find_forces<Threads, Blocks, true, 2>, block, std::to_string(Blocks) + ",ahead:2");
    }
  }

  void report() const {
    const size_t half = force_bytes() / 2;
    auto* memory = reinterpret_cast<char*>(device_.forces.data);
    const double copy =
        2.0 * half / median_seconds(2, [&] {
          check(cudaMemcpyAsync(memory, memory + half, half, cudaMemcpyDeviceToDevice));
        });
    constexpr int blocks = 8192, threads = 256;
    const double operations =
        1.0 * blocks * threads * chains * chain_length /
        median_seconds(1, [&] { multiply_add<<<blocks, threads>>>(device_.forces.data, 0.7); });
    const double n = host_.n;
    std::printf("n=%d copy_GBps=%.0f fp64_Ginstructions=%.0f hand_cuda_Gcells=%.3f best=%s\n",
                host_.n, copy / 1e9, operations / 1e9, n * n * n / best_ / 1e9, winner_.c_str());
  }

 private:
  size_t force_bytes() const { return 24 * device_.forces.size * sizeof(double); }

  static double* uploaded(const std::vector<double>& values) {
    double* data = nullptr;
    check(cudaMalloc(&data, values.size() * sizeof(double)));
    check(cudaMemcpy(data, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice));
    return data;
  }

  void time(void (*kernel)(Mesh), dim3 block, const std::string& variant) {
    const auto parts = [&](unsigned size) { return (host_.n + size - 1) / size; };
    const dim3 grid(parts(block.x), parts(block.y), parts(block.z));
    check(cudaMemset(device_.forces.data, 0xff, force_bytes()));
    const double seconds = median_seconds(1, [&] { kernel<<<grid, block>>>(device_); });
    for (const int k : {0, host_.n / 2, host_.n - 1}) verify_plane(k);
    if (seconds >= best_) return;
    best_ = seconds;
    winner_ = std::to_string(block.x) + "x" + std::to_string(block.y) + "x" +
              std::to_string(block.z) + ",resident:" + variant;
  }

  void verify_plane(int k) const {
    const Arrays& forces = device_.forces;
    const size_t bytes = forces.plane * sizeof(double);
    std::vector<double> found(24 * forces.plane);
    check(cudaMemcpy2D(found.data(), bytes, forces.at(0, {0, 0, k}), forces.size * sizeof(double),
                       bytes, 24, cudaMemcpyDeviceToHost));
    for (int j = 0; j < host_.n; ++j)
      for (int i = 0; i < host_.n; ++i) {
        const Vec<double, 24> wanted = host_.forces_at({i, j, k});
        for (int n = 0; n < 24; ++n) {
          if (found[i + j * forces.row + n * forces.plane] == wanted[n]) continue;
          std::fprintf(stderr, "wrong value at (%d, %d, %d)\n", i, j, k);
          std::exit(1);
        }
      }
  }

  Mesh host_, device_;
  std::vector<double> nodes_, gas_;
  double best_ = INFINITY;
  std::string winner_;
};

}  // namespace

int main(int argc, char** argv) {
  const int n = argc > 1 ? std::atoi(argv[1]) : 256;
  if (n < 1 || n > 512) return std::fprintf(stderr, "cells per side: 1 to 512\n"), 2;
  Contest contest(n);
  contest.enter<128, 2>();
  contest.enter<128, 3>();
  contest.enter<128, 4>();
  contest.enter<64, 7>();
  contest.enter<256, 2>();
  contest.report();
}
