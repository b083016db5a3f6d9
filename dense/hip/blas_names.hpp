#pragma once

#include <hipblas/hipblas.h>

#include <complex>
#include <string>

#define SELVAGE_BLAS(name) hipblas##name
#define SELVAGE_BLAS_CONSTANT(name) HIPBLAS_##name

namespace selvage::dense::vendor {

namespace maths = std;

inline constexpr const char* blas_name = "hipBLAS";
inline constexpr const char* status_text = "hipblasStatusToString";
inline std::string blas_file() { return "libhipblas.so." + std::to_string(hipblasVersionMajor); }
inline std::string symbol(const std::string& routine) { return "hipblas" + routine; }

}  // namespace selvage::dense::vendor
