#include "core/parallel/mpi_gpu_support.hpp"

#include <dlfcn.h>
#include <mpi.h>

#include <array>
#include <cstdlib>
#include <map>

#include "core/util/text.hpp"

namespace selvage {
namespace {

/// Looked up at run time, since the library may be swapped for another with the same interface.
template <class Function>
void look_up(Function*& function, const char* name) {
  function = reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

bool is_library(const MpiProbes& mpi, const char* name) {
  return lower_case(mpi.version).find(name) != std::string::npos;
}

/// ob1 stages whatever its transports cannot take. UCX is handed the address as it is.
bool has_transport_for_gpus(const MpiProbes& mpi) {
  if (mpi.environment("OMPI_MCA_pml") == "ob1") return true;
  const std::string listed = mpi.environment("UCX_TLS");
  const bool names_gpus = listed.find(mpi.vendor) != std::string::npos;
  return mpi.has_ucx_for_gpus &&
         (listed.empty() || listed == "all" || names_gpus != listed.starts_with('^'));
}

}  // namespace

MpiProbes MpiProbes::of_this_library(const std::string& vendor) {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  MpiProbes probes{text.data(), nullptr, nullptr, [](const char* name) -> std::string {
                     const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
                     return value == nullptr ? "" : value;
                   }};
  look_up(probes.query_gpu_support, "MPIX_GPU_query_support");
  look_up(probes.query_vendor_support, ("MPIX_Query_" + vendor + "_support").c_str());
  probes.vendor = vendor;
  void* const ucx = dlopen(("libuct_" + vendor + ".so.0").c_str(), RTLD_LAZY | RTLD_NOLOAD);
  probes.has_ucx_for_gpus = ucx != nullptr;
  if (ucx != nullptr) dlclose(ucx);
  return probes;
}

bool is_switched_to_gpus(const MpiProbes& mpi) {
  if (is_library(mpi, "cray")) return mpi.environment("MPICH_GPU_SUPPORT_ENABLED") == "1";
  return is_library(mpi, "mvapich2") && mpi.vendor != "ze" &&
         mpi.environment(mpi.vendor == "cuda" ? "MV2_USE_CUDA" : "MV2_USE_ROCM") == "1";
}

bool is_gpu_aware(const MpiProbes& mpi) {
  if (is_library(mpi, "cray") || is_library(mpi, "mvapich2")) return is_switched_to_gpus(mpi);
  // MPICH's other query asserts before version 4, if it was built without GPUs.
  if (mpi.query_gpu_support != nullptr) {
    const int type = std::map<std::string, int>{{"cuda", 0}, {"ze", 1}, {"rocm", 2}}.at(mpi.vendor);
    int supported = 0;
    return mpi.query_gpu_support(type, &supported) == MPI_SUCCESS && supported != 0;
  }
  // Before version 5, Open MPI says how it was built. Since then it says whether it has found a
  // GPU, but asks no transport.
  const std::string version = lower_case(mpi.version);
  constexpr std::string_view open_mpi = "open mpi v";
  if (!version.starts_with(open_mpi) || mpi.query_vendor_support == nullptr) return false;
  const std::string major = version.substr(open_mpi.size(), version.find('.') - open_mpi.size());
  return parse_integer(major).value_or(0) >= 5 && mpi.query_vendor_support() != 0 &&
         has_transport_for_gpus(mpi);
}

}  // namespace selvage
