#pragma once

#include <cublas_v2.h>
#include <cuda/std/complex>

#include <string>

#define SELVAGE_BLAS(name) cublas##name
#define SELVAGE_BLAS_CONSTANT(name) CUBLAS_##name

namespace selvage::dense::vendor {

namespace maths = ::cuda::std;

inline constexpr const char* blas_name = "cuBLAS";
inline constexpr const char* status_text = "cublasGetStatusString";
inline std::string blas_file() { return "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR); }
inline std::string symbol(const std::string& routine) { return "cublas" + routine + "_v2"; }

}  // namespace selvage::dense::vendor
