#include "core/parallel/mpi_gpu_support.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

int says_yes() { return 1; }
int says_no() { return 0; }
int must_not_be_asked() {
  ADD_FAILURE() << "this query asserts in that library";
  return 1;
}
std::string unset(const char* /*name*/) { return ""; }

TEST(GpuAwareMpi, OpenMpiIsBelievedFromVersion5) {
  EXPECT_TRUE(is_gpu_aware({"Open MPI v5.0.10, package", nullptr, says_yes, unset, true}));
  EXPECT_FALSE(is_gpu_aware({"Open MPI v5.0.10, package", nullptr, says_no, unset, true}));
  EXPECT_FALSE(is_gpu_aware({"Open MPI v4.1.6, package", nullptr, says_yes, unset, true}));
  EXPECT_FALSE(is_gpu_aware({"Open MPI v5.0.10, package", nullptr, nullptr, unset, true}));
}

TEST(GpuAwareMpi, OpenMpiNeedsATransportThatTakesGpuMemory) {
  const auto is_aware = [](bool has_ucx_for_cuda, std::string variable, std::string value) {
    const auto environment = [=](const char* name) { return name == variable ? value : ""; };
    return is_gpu_aware({"Open MPI v5.0.10", nullptr, says_yes, environment, has_ucx_for_cuda});
  };
  EXPECT_FALSE(is_aware(false, "", ""));
  EXPECT_FALSE(is_aware(false, "OMPI_MCA_pml", "ucx"));
  EXPECT_TRUE(is_aware(false, "OMPI_MCA_pml", "ob1"));
  EXPECT_FALSE(is_aware(true, "UCX_TLS", "rc,sm"));
  EXPECT_FALSE(is_aware(true, "UCX_TLS", "^cuda"));
  EXPECT_TRUE(is_aware(true, "UCX_TLS", "rc,cuda_copy"));
  EXPECT_TRUE(is_aware(true, "UCX_TLS", "^tcp"));
}

TEST(GpuAwareMpi, MpichIsAskedInTheWayThatCannotAssert) {
  const auto supports = [](int, int* supported) { return (*supported = 1) - 1; };
  const auto fails = [](int, int* supported) { return *supported = 1; };
  EXPECT_TRUE(is_gpu_aware({"MPICH Version: 4.2", supports, must_not_be_asked, unset}));
  EXPECT_FALSE(is_gpu_aware({"MPICH Version: 3.4", fails, must_not_be_asked, unset}));
  EXPECT_FALSE(is_gpu_aware({"MPICH Version: 3.3", nullptr, must_not_be_asked, unset}));
}

TEST(GpuAwareMpi, IsAskedAboutTheBuildsOwnKindOfGpu) {
  const auto takes_hip = [](int type, int* supported) {
    return (*supported = type == 2 ? 1 : 0) * 0;
  };
  EXPECT_TRUE(is_gpu_aware({"MPICH Version: 4.2", takes_hip, nullptr, unset, false, "rocm"}));
  EXPECT_FALSE(is_gpu_aware({"MPICH Version: 4.2", takes_hip, nullptr, unset, false, "cuda"}));
  EXPECT_FALSE(is_gpu_aware({"MPICH Version: 4.2", takes_hip, nullptr, unset, false, "ze"}));
  const auto lists_rocm = [](const char* name) -> std::string {
    return name == std::string("UCX_TLS") ? "rc,rocm_copy" : "";
  };
  EXPECT_TRUE(is_gpu_aware({"Open MPI v5.0.10", nullptr, says_yes, lists_rocm, true, "rocm"}));
  EXPECT_FALSE(is_gpu_aware({"Open MPI v5.0.10", nullptr, says_yes, lists_rocm, true, "cuda"}));
}

TEST(GpuAwareMpi, VendorsLibrariesNeedTheirSwitch) {
  for (const char* version : {"MPI VERSION : CRAY MPICH version 8.1", "MVAPICH2 Version : 2.3"}) {
    EXPECT_FALSE(is_gpu_aware({version, nullptr, must_not_be_asked, unset}));
    EXPECT_TRUE(is_gpu_aware({version, nullptr, must_not_be_asked, [](auto) { return "1"; }}));
  }
}

}  // namespace
}  // namespace selvage::test
