#pragma once

#include <functional>
#include <string>

namespace selvage {

/// What an MPI library offers for finding out whether it can take GPU memory.
struct MpiProbes {
  std::string version;
  int (*query_gpu_support)(int type, int* supported) = nullptr;  ///< MPICH and its heirs.
  int (*query_cuda_support)() = nullptr;
  std::function<std::string(const char*)> environment;

  static MpiProbes of_this_library();
};

/// True only if the library is sure to take GPU memory now, since a wrong guess ends in a signal.
bool is_gpu_aware(const MpiProbes& mpi);

}  // namespace selvage
