#include "dense/gpu_kernels.hpp"

#include <selvage/detail/tuned/runtime.hpp>
#ifdef SELVAGE_BACKEND_HIP
#include "dense/hip/blas_names.hpp"
#else
#include "dense/cuda/blas_names.hpp"
#endif

#include <cfloat>
#include <map>
#include <stdexcept>

#include <selvage/shared_library.hpp>

namespace selvage::dense {
namespace {

namespace gpu = detail::gpu;
using Status = SELVAGE_BLAS(Status_t);
using Handle = SELVAGE_BLAS(Handle_t);

const SharedLibrary& blas() {
  static const SharedLibrary library(
      SELVAGE_GPU_BLAS, vendor::blas_file(),
      std::string("Add ") + gpu::vendor + "'s libraries to LD_LIBRARY_PATH");
  return library;
}

void check(Status status) {
  if (status == SELVAGE_BLAS_CONSTANT(STATUS_SUCCESS)) return;
  const auto describe = blas().function<const char*(Status)>(vendor::status_text);
  throw std::runtime_error(vendor::blas_name + (" failed: " + std::string(describe(status))));
}

/// Calls the routine for `T`. The three differ only in what their pointers point to.
template <class T, class... Arguments>
void call_blas(const std::string& name, Arguments... arguments) {
  const char* letter = std::same_as<T, float> ? "S" : std::same_as<T, double> ? "D" : "Z";
  check(blas().function<Status(Arguments...)>(vendor::symbol(letter + name))(arguments...));
}

/// Only with a handle for each stream does the library promise the same bits in every run.
struct StreamHandle {
  std::mutex mutex;
  Handle handle = nullptr;
};

StreamHandle& handle_of(void* stream) {
  static std::mutex mutex;
  static std::map<std::pair<int, void*>, StreamHandle> handles;
  int device = 0;
  gpu::check(SELVAGE_GPU(GetDevice)(&device));
  const std::scoped_lock lock(mutex);
  StreamHandle& found = handles[{device, stream}];
  if (found.handle == nullptr) {
    check(blas().function<Status(Handle*)>(vendor::symbol("Create"))(&found.handle));
  }
  return found;
}

SELVAGE_BLAS(Operation_t) operation(Op op) {
  if (op == Op::plain) return SELVAGE_BLAS_CONSTANT(OP_N);
  return op == Op::transposed ? SELVAGE_BLAS_CONSTANT(OP_T) : SELVAGE_BLAS_CONSTANT(OP_C);
}

template <class T>
using OnDevice = std::conditional_t<std::same_as<T, Complex>, vendor::maths::complex<double>, T>;

constexpr int leaf_order = 32;
/// With so few threads, the block finds room on a GPU that is busy with products.
constexpr int leaf_columns_at_once = 4;

/// One block factors the leaf in shared memory. A thread keeps to one row.
template <class T, bool is_symmetric>
__global__ void factor_leaf(T* data, int order, int stride, int first, PivotCheck* check) {
  alignas(T) __shared__ char storage[sizeof(T) * leaf_order * leaf_order];
  const auto a = [&](int i, int j) -> T& {
    return reinterpret_cast<T*>(storage)[i + j * leaf_order];
  };
  const int i = threadIdx.x;
  const int lane = threadIdx.y;
  const int row_end = i >= order ? 0 : is_symmetric ? i + 1 : order;
  for (int j = lane; j < row_end; j += blockDim.y) a(i, j) = data[i + std::int64_t{j} * stride];

  for (int k = 0; k < order; ++k) {
    __syncthreads();
    const T pivot = a(k, k);
    const T diagonal = is_symmetric ? vendor::maths::sqrt(pivot) : pivot;
    __syncthreads();
    if (lane == 0 && i > k && i < order) a(i, k) *= T{1} / diagonal;
    if (lane == 1 && i == k) {
      a(k, k) = diagonal;
      const double size = is_symmetric && std::is_floating_point_v<T> ? vendor::maths::real(pivot)
                                                                      : vendor::maths::abs(pivot);
      const bool is_sound = size > check->tiny && size <= DBL_MAX;
      if (!is_sound && check->bad.row < 0) check->bad = {first + k, size};
    }
    __syncthreads();
    for (int j = k + 1 + lane; i > k && j < row_end; j += blockDim.y) {
      a(i, j) -= a(i, k) * (is_symmetric ? a(j, k) : a(k, j));
    }
  }
  __syncthreads();
  for (int j = lane; j < row_end; j += blockDim.y) data[i + std::int64_t{j} * stride] = a(i, j);
}

template <class T>
struct GpuLeaves {
  static constexpr int order = leaf_order;

  void symmetric(MatrixView<T> a, int first) const { launch<true>(a, first); }
  void lu(MatrixView<T> a, int first) const { launch<false>(a, first); }

  template <bool is_symmetric>
  void launch(MatrixView<T> a, int first) const {
    factor_leaf<OnDevice<T>, is_symmetric>
        <<<1, dim3(leaf_order, leaf_columns_at_once), 0, static_cast<gpu::Stream>(stream)>>>(
            reinterpret_cast<OnDevice<T>*>(a.data), a.rows, a.stride, first, check);
    gpu::check(SELVAGE_GPU(GetLastError)());
  }

  void* stream;
  PivotCheck* check;
};

}  // namespace

template <class T>
GpuKernels<T>::GpuKernels(void* stream) : stream_(stream) {
  StreamHandle& own = handle_of(stream);
  turn_ = std::unique_lock(own.mutex);
  blas_ = own.handle;
  static const auto set = blas().function<Status(Handle, gpu::Stream)>(vendor::symbol("SetStream"));
  check(set(own.handle, static_cast<gpu::Stream>(stream)));
}

template <class T>
void GpuKernels<T>::subtract_product(Operand<T> a, Op op_a, Operand<T> b, Op op_b,
                                     MatrixView<T> c) const {
  alignas(16) const T minus_one = -1;
  alignas(16) const T one = 1;
  call_blas<T>("gemm", blas_, operation(op_a), operation(op_b), c.rows, c.columns,
               op_a == Op::plain ? a.columns : a.rows, &minus_one, a.data, a.stride, b.data,
               b.stride, &one, c.data, c.stride);
}

template <class T>
void GpuKernels<T>::subtract_square(Operand<T> a, MatrixView<T> c) const {
  alignas(16) const T minus_one = -1;
  alignas(16) const T one = 1;
  call_blas<T>("syrk", blas_, SELVAGE_BLAS_CONSTANT(FILL_MODE_LOWER), SELVAGE_BLAS_CONSTANT(OP_N),
               c.rows, a.columns, &minus_one, a.data, a.stride, &one, c.data, c.stride);
}

template <class T>
void GpuKernels<T>::divide(Side side, Triangle triangle, Op op, Operand<T> a,
                           MatrixView<T> b) const {
  alignas(16) const T one = 1;
  call_blas<T>(
      "trsm", blas_,
      side == Side::left ? SELVAGE_BLAS_CONSTANT(SIDE_LEFT) : SELVAGE_BLAS_CONSTANT(SIDE_RIGHT),
      triangle == Triangle::upper ? SELVAGE_BLAS_CONSTANT(FILL_MODE_UPPER)
                                  : SELVAGE_BLAS_CONSTANT(FILL_MODE_LOWER),
      operation(op),
      triangle == Triangle::unit_lower ? SELVAGE_BLAS_CONSTANT(DIAG_UNIT)
                                       : SELVAGE_BLAS_CONSTANT(DIAG_NON_UNIT),
      b.rows, b.columns, &one, a.data, a.stride, b.data, b.stride);
}

template <class T>
void GpuKernels<T>::factor_symmetric(MatrixView<T> a, PivotCheck* check) const {
  halve_symmetric(*this, GpuLeaves<T>{stream_, check}, a);
}

template <class T>
void GpuKernels<T>::factor_lu(MatrixView<T> a, PivotCheck* check) const {
  halve_lu(*this, GpuLeaves<T>{stream_, check}, a);
}

template class GpuKernels<float>;
template class GpuKernels<double>;
template class GpuKernels<Complex>;

}  // namespace selvage::dense
