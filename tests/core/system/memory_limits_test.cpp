#include <gtest/gtest.h>
#include <unistd.h>
#include <selvage/memory_limits.hpp>

#include <fstream>
#include <map>

#include "core/system/cgroups.hpp"

namespace selvage::test {
namespace {

using CgroupLimits = std::map<std::string, double>;

using MachineFiles = std::map<std::string, std::string>;

std::filesystem::path machine_with(const MachineFiles& files) {
  std::filesystem::path root = testing::TempDir() + "cgroups-" + std::to_string(getpid());
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  return root;
}

/// By cgroup.
CgroupLimits cgroup_limits_with(const MachineFiles& files) {
  const std::filesystem::path root = machine_with(files);
  CgroupLimits found;
  for (const MemoryLimit& limit : memory_limits(root)) {
    if (limit.kind == MemoryLimit::Kind::cgroup) found[limit.cgroup] += limit.bytes;
  }
  std::filesystem::remove_all(root);
  return found;
}

TEST(CpuQuotas, ComeFromEveryAncestorInEitherVersion) {
  const auto cores_with = [](const MachineFiles& files) {
    const std::filesystem::path root = machine_with(files);
    std::vector<double> cores;
    for (const CpuQuota& quota : cpu_quotas(root)) cores.push_back(quota.cores);
    std::filesystem::remove_all(root);
    return cores;
  };
  EXPECT_EQ(cores_with({{"proc/self/cgroup", "0::/job/step/task"},
                        {"proc/self/mountinfo", "30 22 0:26 / /cg rw - cgroup2 cgroup2 rw"},
                        {"cg/job/cpu.max", "800000 100000"},
                        {"cg/job/step/cpu.max", "max 100000"},
                        {"cg/job/step/task/cpu.max", "250000 100000"}}),
            (std::vector{2.5, 8.0}));
  EXPECT_EQ(
      cores_with({{"proc/self/cgroup", "6:cpuset:/other\n5:cpu,cpuacct:/job/step"},
                  {"proc/self/mountinfo", "37 36 0:33 / /cg rw - cgroup cgroup rw,cpu,cpuacct"},
                  {"cg/job/cpu.cfs_quota_us", "150000"},
                  {"cg/job/cpu.cfs_period_us", "50000"},
                  {"cg/job/step/cpu.cfs_quota_us", "-1"},
                  {"cg/job/step/cpu.cfs_period_us", "50000"}}),
      std::vector{3.0});
}

TEST(MemoryLimits, ComeFromEveryAncestorInVersion2) {
  EXPECT_EQ(cgroup_limits_with(
                {{"proc/self/cgroup", "0::/slurm/job_7/step_0/task_1"},
                 {"proc/self/mountinfo",
                  "22 1 8:1 / / rw - ext4 /dev/sda1 rw\n"
                  "30 22 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw,nsdelegate"},
                 {"sys/fs/cgroup/slurm/memory.max", "9000"},
                 {"sys/fs/cgroup/slurm/job_7/memory.max", "4000"},
                 {"sys/fs/cgroup/slurm/job_8/memory.max", "10"},
                 {"sys/fs/cgroup/slurm/job_7/step_0/memory.max", "max"},
                 {"sys/fs/cgroup/slurm/job_7/step_0/task_1/memory.max", "5000"}}),
            (CgroupLimits{
                {"/slurm", 9000}, {"/slurm/job_7", 4000}, {"/slurm/job_7/step_0/task_1", 5000}}));
}

TEST(MemoryLimits, ComeFromTheMemoryControllerInVersion1) {
  EXPECT_EQ(cgroup_limits_with(
                {{"proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/slurm/job_7/step_0\n0::/"},
                 {"proc/self/mountinfo",
                  "37 36 0:33 / /cg/cpu rw - cgroup cgroup rw,cpu,cpuacct\n"
                  "40 36 0:36 / /cg/memory rw - cgroup cgroup rw,memory\n"
                  "46 36 0:42 / /cg/unified rw - cgroup2 cgroup2 rw"},
                 {"cg/memory/memory.limit_in_bytes", "9223372036854771712"},
                 {"cg/memory/other/memory.limit_in_bytes", "10"},
                 {"cg/memory/slurm/job_7/memory.limit_in_bytes", "4000"},
                 {"cg/memory/slurm/job_7/step_0/memory.limit_in_bytes", "9223372036854771712"}}),
            (CgroupLimits{{"/slurm/job_7", 4000}}));
}

TEST(MemoryLimits, AContainerSeesItsOwnCgroupAtTheTop) {
  EXPECT_EQ(cgroup_limits_with(
                {{"proc/self/cgroup", "4:memory:/docker/abc"},
                 {"proc/self/mountinfo", "40 36 0:36 /docker/abc /cg rw - cgroup cgroup rw,memory"},
                 {"cg/memory.limit_in_bytes", "3000"}}),
            (CgroupLimits{{"/docker/abc", 3000}}));
  EXPECT_EQ(cgroup_limits_with({{"proc/self/cgroup", "0::/"},
                                {"proc/self/mountinfo",
                                 "30 22 0:26 / /cg rw - cgroup2 cgroup2 rw\n"
                                 "31 22 0:26 / /cg rw - cgroup2 cgroup2 rw"},
                                {"cg/memory.max", "2000"}}),
            (CgroupLimits{{"/", 2000}}));
  EXPECT_EQ(cgroup_limits_with({}), CgroupLimits{});
}

}  // namespace
}  // namespace selvage::test
