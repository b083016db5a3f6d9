// cuBLAS's rate for c -= a b^T on random complex matrices, in 10^12 operations a second: the best
// of several orders, each kept up for a second, as in a factorisation.
#include <cublas_v2.h>
#include <thrust/device_vector.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <vector>

int main() {
  constexpr std::size_t largest = 8192;
  std::vector<double> parts(2 * largest * largest);
  std::mt19937_64 generator;
  for (double& part : parts) part = std::uniform_real_distribution<double>(-1, 1)(generator);
  thrust::device_vector<double> a(parts);
  thrust::device_vector<double> b(a.rbegin(), a.rend());
  thrust::device_vector<double> c = a;
  const auto entries = [](thrust::device_vector<double>& matrix) {
    return reinterpret_cast<cuDoubleComplex*>(matrix.data().get());
  };
  cublasHandle_t handle = nullptr;
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return 1;

  double best = 0;
  for (int order = largest; order >= 2048; order /= 2) {
    const auto multiply = [&](int times) {
      const cuDoubleComplex minus_one{-1, 0};
      const cuDoubleComplex one{1, 0};
      for (int n = 0; n < times; ++n) {
        if (cublasZgemm(handle, CUBLAS_OP_N, CUBLAS_OP_T, order, order, order, &minus_one,
                        entries(a), order, entries(b), order, &one, entries(c),
                        order) != CUBLAS_STATUS_SUCCESS) {
          std::exit(1);
        }
      }
      if (cudaDeviceSynchronize() != cudaSuccess) std::exit(1);
    };
    const double operations = 8e-12 * order * order * order;
    const int times = static_cast<int>(50 / operations);
    multiply(1);
    const auto start = std::chrono::steady_clock::now();
    multiply(times);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    std::printf("order_%d=%g\n", order, times * operations / taken.count());
    best = std::max(best, times * operations / taken.count());
  }
  std::printf("rate=%g\n", best);
}
