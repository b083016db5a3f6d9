#include "blas.hpp"

#include <selvage/errors.hpp>

namespace selvage::dense {

const SharedLibrary& openblas() {
  static const SharedLibrary library = [] {
    const std::string path = SELVAGE_OPENBLAS;
    const std::string remedy = "Install OpenBLAS with LAPACK (Debian: libopenblas-dev)";
    if (path.empty()) {
      throw InputError("This Selvage was built without BLAS, so it has no dense solver. " + remedy +
                       ", and configure and build again.");
    }
    SharedLibrary loaded(path, "libopenblas.so.0", remedy);
    loaded.function<void(int)>("openblas_set_num_threads")(1);
    return loaded;
  }();
  return library;
}

}  // namespace selvage::dense
