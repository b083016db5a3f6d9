// What launchers and MPI do to a process before Selvage gets to it.
#include <cstdlib>

#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

// NOLINTBEGIN(concurrency-mt-unsafe): the tests run on one thread
class WithVariable {
 public:
  WithVariable(const char* name, const char* value) : name_(name) { setenv(name, value, 1); }
  WithVariable(const WithVariable&) = delete;
  WithVariable& operator=(const WithVariable&) = delete;
  ~WithVariable() { unsetenv(name_); }

 private:
  const char* name_;
};
// NOLINTEND(concurrency-mt-unsafe)

TEST(Launch, CopiesThatMpiDoesNotJoinAreRefused) {
  for (const char* name : {"PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const Workspace workspace;
    const WithVariable launcher(name, "4");
    const Finished run = workspace.run({shipped_input("diffusion")});
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {"started 4 processes", "--mpi", name}));
    EXPECT_EQ(workspace.list(), Arguments{});
  }
}

TEST(Launch, MpiWithSerializedCallsGivesTheSameBits) {
  const Workspace workspace;
  const auto results = [&](const std::string& level) {
    workspace.simulate(shipped_input("poisson1"), {"Time/max_Timesteps=9"}, 2,
                       {"--mpi-threads", level, "--threads", "2"});
    return workspace.csv("phi") + workspace.read("out/residual.dat");
  };
  EXPECT_TRUE(results("serialized") == results("multiple"));
}

}  // namespace
}  // namespace selvage::test
