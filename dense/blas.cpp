#include "dense/blas.hpp"

#include <selvage/errors.hpp>

namespace selvage::dense {

SerialBlas::SerialBlas(SharedLibrary library) : library_(std::move(library)) {
  constexpr int with_openmp = 2;
  if (library_.function<int()>("openblas_get_parallel")() == with_openmp) {
    get_threads_ = library_.function<int()>("omp_get_max_threads");
    set_threads_ = library_.function<void(int)>("omp_set_num_threads");
  } else {
    library_.function<void(int)>("openblas_set_num_threads")(1);
  }
}

const SerialBlas& openblas() {
  static const SerialBlas library = [] {
    const std::string path = SELVAGE_OPENBLAS;
    const std::string remedy = "Install OpenBLAS with LAPACK (Debian: libopenblas-dev)";
    if (path.empty()) {
      throw InputError("This Selvage was built without BLAS, so it has no dense solver. " + remedy +
                       ", and configure and build again.");
    }
    return SerialBlas({path, "libopenblas.so.0", remedy});
  }();
  return library;
}

}  // namespace selvage::dense
