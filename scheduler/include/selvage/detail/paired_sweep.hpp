// Runs two steps of a stencil in one sweep of a GPU's memory.
//
// A group of threads marches along z. It keeps the first step's results in shared memory, a few
// planes at a time, and takes the second step from there. The groups overlap by the halo. A ghost
// of the first step is worked out by running the kernel at its source, so no bit changes.
#pragma once

#include <selvage/detail/field_view.hpp>
#include <selvage/detail/queue.hpp>

#include <algorithm>

namespace selvage::detail {

template <class... Views>
inline constexpr bool has_one_result =
    (0 + ... + FieldView<Views>::is_written) == 1 && (std::is_base_of_v<Out<double>, Views> || ...);

/// The kernel reads a field of doubles first, computes one, and otherwise only reads.
template <class... Views>
inline constexpr bool can_pair = false;
template <class... Others>
inline constexpr bool can_pair<In<double>, Others...> =
    has_one_result<Others...> && !reduces<Others...>;

template <class Kernel, class... Views>
struct PairedSweep {
  /// Wider or larger groups are slower.
  static constexpr int width = 32;
  static constexpr int height = 16;
  static constexpr int depth = 4;
  static constexpr int march = 44;
  static constexpr int plane = width * height;

  Kernel kernel;
  Frame first;
  Frame second;
  Box box;
  Binding views[sizeof...(Views)];
  StepPair::Wall walls[6];

  template <std::size_t... N>
  __device__ __forceinline__ void run(double* shared, std::index_sequence<N...> order) const {
    const int x = box.lo[0] - 1 + static_cast<int>(blockIdx.x * (width - 2) + threadIdx.x);
    const int y = box.lo[1] - 1 + static_cast<int>(blockIdx.y * (height - 2) + threadIdx.y);
    const int bottom = box.lo[2] + static_cast<int>(blockIdx.z) * march;
    const int top = std::min(bottom + march, box.hi[2]);
    const Int3 source{std::clamp(x, box.lo[0], box.hi[0] - 1),
                      std::clamp(y, box.lo[1], box.hi[1] - 1), 0};
    const bool is_ghost = source[0] != x || source[1] != y;
    const int face = source[0] != x ? (x > source[0] ? 1 : 0) : (y > source[1] ? 3 : 2);
    const bool is_output = !is_ghost && threadIdx.x - 1 < width - 2 && threadIdx.y - 1 < height - 2;
    const bool is_at_side =
        x == box.lo[0] || x == box.hi[0] - 1 || y == box.lo[1] || y == box.hi[1] - 1;
    double* own = shared + threadIdx.y * width + threadIdx.x;

    prefetch({source[0], source[1], bottom + 1});
    double values[depth + 2];  // of the first step, from the plane below the column up
#pragma unroll
    for (int k = 0; k < 2; ++k)
      values[depth + k] = first_step(source, bottom - 1 + k, is_ghost, face, order);
    for (int z = bottom; z < top; z += depth) {
      values[0] = values[depth];
      values[1] = values[depth + 1];
      if (z + depth < box.hi[2]) {
        const Int3 foot{source[0], source[1], z + 1};
        const Binding centred[] = {FieldView<Views>::centred(views[N], foot)...};
        prefetch(foot + unit(2) * depth);
#pragma unroll
        for (int k = 0; k < depth; ++k) {
          values[k + 2] = value_at<false>({foot[0], foot[1], foot[2] + k}, first, centred, order);
        }
        if (is_ghost) {
#pragma unroll
          for (int k = 0; k < depth; ++k) {
            values[k + 2] = mapped(values[k + 2], walls[face].scale, walls[face].offset);
          }
        }
      } else {
#pragma unroll
        for (int k = 0; k < depth; ++k)
          values[k + 2] = first_step(source, z + 1 + k, is_ghost, face, order);
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < depth + 2; ++k) own[k * plane] = values[k];
      __syncthreads();
      if (is_output) second_step({x, y, z}, top, own + plane, is_at_side, order);
    }
  }

 private:
  /// The group waits at barriers, so its next loads are started early.
  __device__ __forceinline__ void prefetch(Int3 foot) const {
    const bool starts_sector = threadIdx.x % 4 == 0;
    if (!starts_sector || foot[2] + depth > box.hi[2]) return;
#pragma unroll
    for (int k = 0; k < depth; ++k) {
      asm volatile("prefetch.global.L2 [%0];"
                   :
                   : "l"(views[0].template at<double>(foot + unit(2) * k)));
    }
  }

  /// Runs the kernel at one point, with its result kept in a register.
  template <bool FromShared, std::size_t... N>
  __device__ __forceinline__ double value_at(Int3 point, const Frame& frame,
                                             const Binding* bindings,
                                             std::index_sequence<N...> /*order*/) const {
    double value = 0;
    const Binding result{.data = &value, .origin = point};
    kernel(Point(point, frame),
           Parameter<Views>::from(FieldView<Views>::is_written ? result : bindings[N],
                                  {nullptr, FromShared && N == 0})...);
    return value;
  }

  template <std::size_t... N>
  __device__ __forceinline__ double first_step(Int3 source, int z, bool is_ghost, int face,
                                               std::index_sequence<N...> order) const {
    source[2] = std::clamp(z, box.lo[2], box.hi[2] - 1);
    const Binding centred[] = {FieldView<Views>::centred(views[N], source)...};
    const double value = value_at<false>(source, first, centred, order);
    if (source[2] != z) face = z > source[2] ? 5 : 4;
    return is_ghost || source[2] != z ? mapped(value, walls[face].scale, walls[face].offset)
                                      : value;
  }

  template <std::size_t... N>
  __device__ __forceinline__ void second_step(Int3 foot, int top, double* shared, bool is_at_side,
                                              std::index_sequence<N...> order) const {
    constexpr std::size_t written = (0 + ... + (FieldView<Views>::is_written ? N : 0));
    const Binding scratch{.data = shared, .plane = plane, .row = width, .origin = foot};
    const Binding centred[] = {(N == 0 ? scratch : FieldView<Views>::centred(views[N], foot))...};
    const Binding& out = centred[written];
    const bool is_inner = !is_at_side && foot[2] > box.lo[2] && foot[2] + depth < box.hi[2];
    if (is_inner) {
#pragma unroll
      for (int k = 0; k < depth; ++k) {
        const Int3 point{foot[0], foot[1], foot[2] + k};
        *out.at<double>(point) = value_at<true>(point, second, centred, order);
      }
      return;
    }
#pragma unroll 1
    for (Int3 point = foot; point[2] < std::min(foot[2] + depth, top); ++point[2]) {
      const double value = *out.at<double>(point) = value_at<true>(point, second, centred, order);
#pragma unroll
      for (int face = 0; face < 6; ++face) {
        const int axis = face / 2;
        if (!walls[face].is_read ||
            point[axis] != (face % 2 == 0 ? box.lo[axis] : box.hi[axis] - 1))
          continue;
        *out.at<double>(point + outward(static_cast<Face>(face))) =
            mapped(value, walls[face].scale, walls[face].offset);
      }
    }
  }
};

template <class Kernel, class... Views>
__global__ void __launch_bounds__(PairedSweep<Kernel, Views...>::plane, 3)
    paired_sweep(const PairedSweep<Kernel, Views...> sweep) {
  using Paired = PairedSweep<Kernel, Views...>;
  __shared__ double shared[(Paired::depth + 2) * Paired::plane];
  sweep.run(shared, std::index_sequence_for<Views...>{});
}

template <class... Views, class Kernel>
void sweep_pair(const Kernel& kernel, const Sweep& sweep) {
  using Paired = PairedSweep<Kernel, Views...>;
  Paired paired{kernel, sweep.frame, sweep.frame, sweep.pieces[0].box, {}, {}};
  paired.second.time += sweep.frame.dt;
  paired.second.step += 1;
  std::copy_n(sweep.bindings, sizeof...(Views), paired.views);
  std::copy_n(sweep.pair->walls, 6, paired.walls);
  const Int3 groups =
      Tiles::counts(paired.box.extent(), {Paired::width - 2, Paired::height - 2, Paired::march});
  const dim3 grid(groups[0], groups[1], groups[2]);
  sweep.queue->launch_plain(*sweep.label, [&](cudaStream_t stream) {
    paired_sweep<<<grid, dim3(Paired::width, Paired::height), 0, stream>>>(paired);
  });
}

}  // namespace selvage::detail
