#include "mpi_gpu_support.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdlib>

#include "text.hpp"

namespace selvage {
namespace {

/// Looked up at run time, since the library may be swapped for another with the same interface.
template <class Function>
void look_up(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

}  // namespace

MpiProbes MpiProbes::of_this_library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  MpiProbes probes{text.data(), nullptr, nullptr, [](const char* name) -> std::string {
                     const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
                     return value == nullptr ? "" : value;
                   }};
  look_up(probes.query_gpu_support, "MPIX_GPU_query_support");
  look_up(probes.query_cuda_support, "MPIX_Query_cuda_support");
  return probes;
}

bool is_gpu_aware(const MpiProbes& mpi) {
  const std::string version = lower_case(mpi.version);
  const auto is = [&](const char* name) { return version.find(name) != std::string::npos; };
  if (is("cray")) return mpi.environment("MPICH_GPU_SUPPORT_ENABLED") == "1";
  if (is("mvapich2")) return mpi.environment("MV2_USE_CUDA") == "1";
  // MPICH's other query asserts before version 4, if it was built without GPUs.
  if (mpi.query_gpu_support != nullptr) {
    constexpr int cuda = 0;
    int supported = 0;
    return mpi.query_gpu_support(cuda, &supported) == MPI_SUCCESS && supported != 0;
  }
  // Before version 5, Open MPI says how it was built, not whether its transports can do it.
  constexpr std::string_view open_mpi = "open mpi v";
  if (!version.starts_with(open_mpi) || mpi.query_cuda_support == nullptr) return false;
  const std::string major = version.substr(open_mpi.size(), version.find('.') - open_mpi.size());
  return parse_integer(major).value_or(0) >= 5 && mpi.query_cuda_support() != 0;
}

}  // namespace selvage
