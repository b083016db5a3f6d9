// Runs that a batch system starts again and again, and ranks that lose each other.
#include <csignal>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

Arguments job_of(int steps) {
  return {memory_input(), "--resume", "--set", "Time/max_Timesteps=" + std::to_string(steps)};
}

TEST(Resume, StartsGoesOnOrDoesNothing) {
  const Workspace workspace("probe");
  int step = 0;
  for (const int ranks : {1, 3}) {
    Running run = workspace.start(job_of(0) + Arguments{"--writers", "2"}, ranks);
    ASSERT_TRUE(run.reaches(ranks == 1 ? "out.000/checkpoints" : "out.001/checkpoints"));
    run.signal(SIGUSR1);
    const Finished stopped = run.wait();
    EXPECT_EQ(stopped.status, 75);
    EXPECT_EQ(mentions(stopped.out, {"after step " + std::to_string(step) + " at"}), ranks > 1);
    step = steps_in(workspace, "out/checkpoints").back();
  }
  EXPECT_EQ(workspace.run(job_of(step + 6)).status, 0);
  const Arguments folders = workspace.list();
  const Finished again = workspace.run(job_of(step + 6), 2);
  EXPECT_EQ(again.status, 0);
  EXPECT_TRUE(mentions(again.out, {"out has finished"}));
  EXPECT_EQ(workspace.list(), folders);

  // A later end makes the run due again.
  const Finished longer = workspace.run(job_of(step + 12));
  EXPECT_EQ(longer.status, 0);
  EXPECT_TRUE(mentions(longer.out, {"restart: from"}));
  succeed(workspace, {memory_input(), "--set", "Time/max_Timesteps=" + std::to_string(step + 12),
                      "--set", "DataArchiver/filebase=unbroken"});
  succeed(workspace, {"compare", "unbroken", "out", "--common-steps"});
}

TEST(Resume, StartsAgainIfNoCheckpointIsIntact) {
  const Workspace workspace("probe");
  ASSERT_EQ(workspace.run(job_of(3) + Arguments{"--set", "Time/max_wall_time=1e-9"}).status, 75);
  workspace.write("out/checkpoints/step_000000.h5", "cut short");
  const Finished run = workspace.run(job_of(3));
  EXPECT_EQ(run.status, 0);
  EXPECT_TRUE(mentions(run.errors, {"skipped the checkpoint"}));
  EXPECT_FALSE(mentions(run.out, {"restart: from"}));
  EXPECT_EQ(workspace.run(job_of(3) + Arguments{"--restart", "out"}).status, 2);
}

TEST(Peers, ARankThatIsLostEndsTheOthers) {
  const Workspace workspace("probe");
  Running run = workspace.start(job_of(0) + Arguments{"--peer-seconds", "3"}, 2);
  ASSERT_TRUE(run.reaches("out/input.xml")) << run.wait().errors;
  run.signal(SIGSTOP, 1);
  const Finished ended = run.wait();
  EXPECT_NE(ended.status, 0);
  EXPECT_TRUE(mentions(ended.errors, {"has not heard from all other ranks for 3"})) << ended.errors;
}

}  // namespace
}  // namespace selvage::test
