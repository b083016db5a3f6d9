// Runs that do not fit into memory, and ranks that fail alone.
#include <sys/resource.h>

#include "scheduler/backend/backend.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

/// Sanitizers reserve more addresses than any such limit allows.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

/// The programs that start meanwhile inherit it.
class Ulimit {
 public:
  Ulimit(int resource, double gibibytes) : resource_(resource) {
    getrlimit(resource, &former_);
    const rlimit lower{static_cast<rlim_t>(gibibytes * 0x1p30), former_.rlim_max};
    setrlimit(resource, &lower);
  }
  Ulimit(const Ulimit&) = delete;
  Ulimit& operator=(const Ulimit&) = delete;
  ~Ulimit() { setrlimit(resource_, &former_); }

 private:
  int resource_;
  rlimit former_{};
};

Finished run_within(int resource, const std::string& input, const Arguments& changes,
                    const Arguments& options = {}) {
  const Workspace workspace;
  const Ulimit limit(resource, 2);
  Finished run = workspace.run(Arguments{shipped_input(input), "--devices", "none"} +
                               with_changes(changes) + options);
  EXPECT_EQ(workspace.list(), Arguments{});
  return run;
}

/// The program itself counts too, and with CUDA's libraries that is some GiB of addresses.
void expect_gibibytes_needed(const Finished& run, double least) {
  const double needed = std::stod(
      run.errors.substr(run.errors.find_first_of("0123456789", run.errors.find(" need"))));
  EXPECT_GE(needed, least) << run.errors;
  EXPECT_LT(needed, least + (Backend::has_gpus() ? 5 : 1)) << run.errors;
}

TEST(TooLarge, IsRefusedUnderUlimitWithItsSize) {
  const Arguments grid{"Grid/Level/Box/resolution=640 640 640"};  // two fields of 1.95 GiB
  for (const auto& [resource, name] :
       {std::pair<int, std::string>{RLIMIT_AS, "ulimit -v"}, {RLIMIT_DATA, "ulimit -d"}}) {
    const Finished run = run_within(resource, "diffusion", grid);
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {"the fields", name, "has 2.0 GiB"}));
    expect_gibibytes_needed(run, 3.9);
  }
}

TEST(TooLarge, CountsParticlesMatricesAndAngles) {
  const std::vector<std::tuple<std::string, Arguments, Arguments>> cases{
      {"mpm",
       {"MaterialProperties/MPM/material[1]/geom_object/res=32 32 32",
        "Grid/Level/Box/resolution=64 64 32"},
       {"the particles"}},
      {"dense", {"Dense/order=200000"}, {"the matrix"}},
      {"dense", {"Dense/order=1000", "Dense/right_sides=100000"}, {"right-hand sides"}},
      {"scattering_sphere", {"Scattering/sphere/divisions=400"}, {"the compressed matrix"}},
      {"scattering_sphere",
       {"Scattering/sphere/divisions=40", "Scattering/solver=dense"},
       {"the matrix"}},
      {"scattering_sphere",
       {"Scattering/incidence/count=9000", "Scattering/observation/count=9000"},
       {"fewer angles"}}};
  for (const auto& [input, changes, words] : cases) {
    const Finished run = run_within(RLIMIT_DATA, input, changes);
    if (mentions(run.errors, {"without BLAS"})) continue;
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, words + Arguments{"the run needs at least"}));
    if (changes.front() == "Dense/order=200000") expect_gibibytes_needed(run, 298.5);
  }
  const Finished check = run_within(RLIMIT_DATA, "mpm", std::get<1>(cases[0]), {"--check"});
  EXPECT_TRUE(mentions(check.errors, {"the particles", "cannot run here"}));
  EXPECT_TRUE(mentions(check.out, {"needs more memory"}));
}

#endif

TEST(OneRank, WhoseDeviceHasNoRoomEndsAll) {
  const Arguments sound{shipped_input("poisson1"), "--devices", "emulated:1"};
  const Finished run = Workspace().run_each({sound, sound + Arguments{"--device-memory", "1"}});
  EXPECT_EQ(run.status, 1);
  EXPECT_TRUE(mentions(run.errors, {"rank 1: emulated device 0 has no room"}));
}

TEST(OneRank, ThatSkipsACollectiveCallEndsAll) {
  // Only rank 0 goes on to the mesh, which the ranks read together.
  const Finished run =
      Workspace().run_each({{shipped_input("scattering_sphere"), "--set", "Scattering/mesh=a.stl"},
                            {shipped_input("scattering_sphere"), "--set", "nonsense"}});
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(mentions(run.errors, {"rank 1", "nonsense"}));
}

}  // namespace
}  // namespace selvage::test
