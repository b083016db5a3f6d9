#pragma once

#include <functional>
#include <string>

namespace selvage {

/// What an MPI library offers for finding out whether it can take GPU memory.
struct MpiProbes {
  std::string version;
  int (*query_gpu_support)(int type, int* supported) = nullptr;  ///< MPICH and its heirs.
  int (*query_vendor_support)() = nullptr;                       ///< Open MPI.
  std::function<std::string(const char*)> environment;
  bool has_ucx_for_gpus = false;  ///< UCX has loaded their transports into this process.
  std::string vendor = "cuda";    ///< Or rocm, or ze.

  static MpiProbes of_this_library(const std::string& vendor);
};

/// Whether the environment tells the library to take GPU memory. It may be asked before MPI starts.
bool is_switched_to_gpus(const MpiProbes& mpi);

/// True only if the library is sure to take GPU memory now, since a wrong guess ends in a signal.
bool is_gpu_aware(const MpiProbes& mpi);

}  // namespace selvage
