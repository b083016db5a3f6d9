/// @file
/// All that kernels use of a vendor's compiler, each with a fallback in plain C++.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

/// @def SELVAGE_ON_GPU
/// 1 while a file is being compiled for a GPU, and 0 while it is being compiled for the host.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define SELVAGE_ON_GPU 1
#else
#define SELVAGE_ON_GPU 0
#endif

/// @def SELVAGE_FUNCTION
/// Like `KOKKOS_FORCEINLINE_FUNCTION`, for headers that files without kernels include too.
#if defined(__CUDACC__)
#define SELVAGE_FUNCTION __host__ __device__ __forceinline__
#elif defined(__HIP__)
#define SELVAGE_FUNCTION [[gnu::always_inline]] __attribute__((host, device)) inline
#else
#define SELVAGE_FUNCTION [[gnu::always_inline]] inline
#endif

/// @cond
// For what only a device calls.
#if defined(__CUDACC__)
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_pipeline_primitives.h>
#define SELVAGE_DEVICE_FUNCTION __device__ __forceinline__
#define SELVAGE_DEVICE_CALL __device__ __noinline__
#elif defined(__HIP__)
#include <hip/hip_runtime.h>
#define SELVAGE_DEVICE_FUNCTION [[gnu::always_inline]] __device__ inline
#define SELVAGE_DEVICE_CALL [[gnu::noinline]] __device__
#elif defined(SYCL_LANGUAGE_VERSION)
#include <sycl/sycl.hpp>
#define SELVAGE_DEVICE_FUNCTION [[gnu::always_inline]] inline
#define SELVAGE_DEVICE_CALL
#else
#define SELVAGE_DEVICE_FUNCTION inline
#define SELVAGE_DEVICE_CALL
#endif

// The file is compiled for both the host and a GPU.
#if defined(__CUDACC__) || defined(__HIP__) || defined(SYCL_LANGUAGE_VERSION)
#define SELVAGE_GPU_COMPILER 1
#else
#define SELVAGE_GPU_COMPILER 0
#endif

// A device may run this code: a GPU, or in a build without one, the device on host Kokkos.
#if SELVAGE_ON_GPU || (defined(SELVAGE_BACKEND_CPU) && defined(SELVAGE_DEVICE_KOKKOS))
#define SELVAGE_DEVICE_CODE 1
#else
#define SELVAGE_DEVICE_CODE 0
#endif

#ifdef __NVCC__
#pragma nv_diag_suppress 1675  // nvcc does not know GCC's pragmas, but passes them on.
#endif

namespace selvage::detail {

/// How many threads run in step, as a warp or a wavefront. Only speed depends on it.
#ifdef SELVAGE_BACKEND_HIP
inline constexpr int subgroup_width = 64;
#else
inline constexpr int subgroup_width = 32;
#endif

/// The second launch bound that leaves each thread so many registers; 0 for any number.
constexpr unsigned occupancy_hint([[maybe_unused]] unsigned threads, int registers) {
#ifdef SELVAGE_BACKEND_HIP  // in wavefronts of an execution unit. With 8, clang may run out of
                            // them.
  return registers == 0 ? 1 : (registers <= 128 ? 4 : 512 / registers);
#else  // in blocks of a multiprocessor
  return registers == 0 ? 0 : 65536 / (threads * registers);
#endif
}

/// What a vendor's libraries take as the stream of a Kokkos instance; null on the host.
template <class Space>
void* native_stream_of([[maybe_unused]] const Space& space) {
#if defined(SELVAGE_BACKEND_CUDA)
  return space.cuda_stream();
#elif defined(SELVAGE_BACKEND_HIP)
  return space.hip_stream();
#elif defined(SELVAGE_BACKEND_SYCL)
  return &space.sycl_queue();
#else
  return nullptr;
#endif
}

// Loads and stores.

template <class T>
SELVAGE_FUNCTION void assume_global([[maybe_unused]] const T* address) {
#ifdef __CUDA_ARCH__
  __builtin_assume(__isGlobal(address));
#endif
}

/// No store in the kernel may change the value.
template <class T>
SELVAGE_FUNCTION T load_constant(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

#ifdef __CUDA_ARCH__
/// Loads the whole pack around a value. Where the points of a thread need the same pack, the
/// compiler loads it once.
template <int Count, bool IsConstant, class T>
SELVAGE_DEVICE_FUNCTION T load_from_pack(const T* address, int x) {
  using Integer = std::conditional_t<Count * sizeof(T) == 8, std::uint64_t, unsigned __int128>;
  const int place = x & (Count - 1);
  const auto* first = reinterpret_cast<const Integer*>(address - place);
  Integer pack;
  if constexpr (IsConstant) {
    // The compiler would split the load of a struct, and would not merge two calls of `__ldg`.
    assume_global(first);
    pack = *first;
  } else if constexpr (sizeof(pack) == 8) {  // The kernel stores there, as another type.
    asm("ld.global.b64 %0, [%1];" : "=l"(pack) : "l"(first));
  } else {
    std::uint64_t low, high;
    asm("ld.global.v2.b64 {%0, %1}, [%2];" : "=l"(low), "=l"(high) : "l"(first));
    pack = Integer{high} << 64 | low;
  }
  using Bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
  auto bits = static_cast<Bits>(pack);
#pragma unroll
  for (int n = 1; n < Count; ++n)
    bits = n == place ? static_cast<Bits>(pack >> (8 * sizeof(T) * n)) : bits;
  T value;
  memcpy(&value, &bits, sizeof(T));
  return value;
}
#endif

/// The value lies `x` values from an address that is aligned to `pack` of them.
template <bool IsConstant, class T>
SELVAGE_FUNCTION T load_value(const T* address, [[maybe_unused]] int pack, [[maybe_unused]] int x) {
#ifdef __CUDA_ARCH__
  if (pack == 2) return load_from_pack<2, IsConstant>(address, x);
  if constexpr (sizeof(T) == 4) {
    if (pack == 4) return load_from_pack<4, IsConstant>(address, x);
  }
#endif
  return IsConstant ? load_constant(address) : *address;
}

/// Stores 8 or 16 bytes, at an address that is aligned to that.
template <class T, int Count>
SELVAGE_DEVICE_FUNCTION void store_pack(T* to, const T (&values)[Count]) {
#ifdef __CUDA_ARCH__  // The compiler would split a plain store again.
  int words[sizeof(values) / sizeof(int)];
  memcpy(words, values, sizeof(values));
  if constexpr (sizeof(values) == 8) {
    asm volatile("st.global.v2.b32 [%0], {%1, %2};" ::"l"(to), "r"(words[0]), "r"(words[1])
                 : "memory");
  } else {
    asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(words[0]), "r"(words[1]),
                 "r"(words[2]), "r"(words[3])
                 : "memory");
  }
#else
  auto* aligned = static_cast<T*>(__builtin_assume_aligned(to, sizeof(values)));
  for (int n = 0; n < Count; ++n) aligned[n] = values[n];
#endif
}

/// The cache evicts it first.
template <class T>
SELVAGE_DEVICE_FUNCTION void store_past_cache(T* to, T value) {
#if defined(__CUDA_ARCH__)
  __stcs(to, value);
#elif defined(__HIP_DEVICE_COMPILE__)
  __builtin_nontemporal_store(value, to);
#else
  *to = value;
#endif
}

SELVAGE_DEVICE_FUNCTION void prefetch([[maybe_unused]] const void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

/// The value arrives by the end of the thread's next `await_scratch_copies`.
template <class T>
SELVAGE_DEVICE_FUNCTION void copy_to_scratch(T* to, const T* from) {
#ifdef __CUDA_ARCH__
  __pipeline_memcpy_async(to, from, sizeof(T));
#else
  *to = *from;
#endif
}

SELVAGE_DEVICE_FUNCTION void await_scratch_copies() {
#ifdef __CUDA_ARCH__
  __pipeline_commit();
  __pipeline_wait_prior(0);
#endif
}

// Atomics. Those of Kokkos 3 are plain operations where Serial is its only backend.

/// Returns the value before.
template <class T>
SELVAGE_FUNCTION T atomic_add(T* total, T amount) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  return atomicAdd(total, amount);
#elif defined(__SYCL_DEVICE_ONLY__)
  return sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device>(*total)
      .fetch_add(amount);
#else
  T seen{};
  T sum = amount;
  while (!__atomic_compare_exchange(total, &seen, &sum, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    sum = seen + amount;
  return seen;
#endif
}

template <class Integer>
SELVAGE_FUNCTION void atomic_max(Integer* most, Integer value) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
  atomicMax(most, value);
#elif defined(__SYCL_DEVICE_ONLY__)
  sycl::atomic_ref<Integer, sycl::memory_order::relaxed, sycl::memory_scope::device>(*most)
      .fetch_max(value);
#else
  Integer seen = __atomic_load_n(most, __ATOMIC_RELAXED);
  while (seen < value && !__atomic_compare_exchange_n(most, &seen, value, true, __ATOMIC_RELAXED,
                                                      __ATOMIC_RELAXED)) {
  }
#endif
}

// Arithmetic.

/// Its place. `bits` is not 0.
SELVAGE_DEVICE_FUNCTION int lowest_bit_of(unsigned bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return __builtin_ctz(bits);
#endif
}

/// These two are for magnitudes from 1e-290 to 1e290.
SELVAGE_FUNCTION double plain_reciprocal(double x) {
#ifdef __CUDA_ARCH__
  double guess = 0;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
  // The last bit breaks the tie that a significand of all ones would end in.
  guess = __hiloint2double(__double2hiint(guess), 1);
  const double error = fma(-x, guess, 1.0);
  guess = fma(guess, fma(error, error, error), guess);
  return fma(guess, fma(-x, guess, 1.0), guess);
#else
  return 1 / x;
#endif
}

SELVAGE_FUNCTION double plain_square_root(double x) {
#ifdef __CUDA_ARCH__
  double inverse = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(x));
  const double error = fma(x, -(inverse * inverse), 1.0);
  inverse = fma(fma(error, 0.375, 0.5), inverse * error, inverse);
  const double root = x * inverse;
  return fma(fma(root, -root, x), 0.5 * inverse, root);
#else
  return std::sqrt(x);
#endif
}

/// Threads that have reached a call together, and combine values in registers. `largest` takes 32
/// bits, and `total` magnitudes below 2^53.
#if defined(__CUDA_ARCH__)
class Subgroup {
 public:
  SELVAGE_DEVICE_FUNCTION Subgroup() : group_(cooperative_groups::coalesced_threads()) {}
  /// Only threads with the same key are together.
  SELVAGE_DEVICE_FUNCTION explicit Subgroup(int key)
      : group_(cooperative_groups::labeled_partition(Subgroup().group_, key)) {}

  /// Whether it holds for all the threads that would be together.
  SELVAGE_DEVICE_FUNCTION static bool all(bool holds) { return __all_sync(__activemask(), holds); }
  SELVAGE_DEVICE_FUNCTION int rank() const { return group_.thread_rank(); }
  SELVAGE_DEVICE_FUNCTION int size() const { return group_.size(); }

  template <class Integer>
  SELVAGE_DEVICE_FUNCTION Integer largest(Integer value) const {
    return cooperative_groups::reduce(group_, value, cooperative_groups::greater<Integer>());
  }
  /// The hardware adds 32 bits, so this goes in two halves.
  SELVAGE_DEVICE_FUNCTION std::int64_t total(std::int64_t amount) const {
    constexpr int half = 27;
    const int high = cooperative_groups::reduce(group_, static_cast<int>(amount >> half),
                                                cooperative_groups::plus<int>());
    const unsigned low =
        cooperative_groups::reduce(group_, static_cast<unsigned>(amount) & ((1U << half) - 1),
                                   cooperative_groups::plus<unsigned>());
    return std::int64_t{high} * (1 << half) + low;
  }

 private:
  cooperative_groups::coalesced_group group_;
};
#elif defined(__HIP_DEVICE_COMPILE__)
/// A shuffle needs the whole wavefront, so the threads of an incomplete one each work alone.
class Subgroup {
 public:
  SELVAGE_DEVICE_FUNCTION Subgroup() : size_(__popcll(__ballot(1)) == warpSize ? warpSize : 1) {}
  SELVAGE_DEVICE_FUNCTION explicit Subgroup(int key) : Subgroup() {
    if (!all(key == __builtin_amdgcn_readfirstlane(key))) size_ = 1;
  }

  SELVAGE_DEVICE_FUNCTION static bool all(bool holds) { return __all(holds) != 0; }
  SELVAGE_DEVICE_FUNCTION int rank() const { return static_cast<int>(__lane_id()) & (size_ - 1); }
  SELVAGE_DEVICE_FUNCTION int size() const { return size_; }

  template <class Integer>
  SELVAGE_DEVICE_FUNCTION Integer largest(Integer value) const {
    for (int lanes = size_ / 2; lanes > 0; lanes /= 2) value = max(value, __shfl_xor(value, lanes));
    return value;
  }
  SELVAGE_DEVICE_FUNCTION std::int64_t total(std::int64_t amount) const {
    for (int lanes = size_ / 2; lanes > 0; lanes /= 2) amount += __shfl_xor(amount, lanes);
    return amount;
  }

 private:
  int size_;
};
#else
// NOLINTBEGIN(readability-convert-member-functions-to-static): as on a GPU
class Subgroup {
 public:
  constexpr explicit Subgroup(int /*key*/ = 0) {}

  static constexpr bool all(bool holds) { return holds; }
  constexpr int rank() const { return 0; }
  constexpr int size() const { return 1; }
  template <class Integer>
  constexpr Integer largest(Integer value) const {
    return value;
  }
  constexpr std::int64_t total(std::int64_t amount) const { return amount; }
};
// NOLINTEND(readability-convert-member-functions-to-static)
#endif

}  // namespace selvage::detail
/// @endcond
