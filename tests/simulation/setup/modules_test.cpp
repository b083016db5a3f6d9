// Scopes, phases and registered models.
#include "tests/support/steering.hpp"

namespace selvage::test {
namespace {

/// The three fields called `level` have the values 1, 2 and 3 on the high x side, and 0 on the low.
void write_tanks_input(const Workspace& workspace) {
  write_steering_input(
      workspace, "tanks",
      {"upper.amount", "lower.amount", "lower.store", "upper.doses", "lower.doses", "upper.level",
       "lower.level", "level", "upper.gauge.dose", "lower.visitor.dose"},
      R"(<Tanks> <upper> <start>8</start> <reaction type="Decay"> <rate>0.25</rate> </reaction> </upper>
                 <lower> <reaction type="leak"> <store>4</store> </reaction> </lower> </Tanks>)",
      R"(<BoundaryConditions> <Face side="x+">
        <BCType id="all" label="upper.level" var="Dirichlet"> <value>1</value> </BCType>
        <BCType id="all" label="lower.level" var="Dirichlet"> <value>2</value> </BCType>
        <BCType id="all" label="level" var="Dirichlet"> <value>3</value> </BCType>
      </Face> </BoundaryConditions>)",
      "[0,1,1]");
}

TEST(Modules, TwoCopiesKeepTheirOwnVariablesWallsAndHistories) {
  const Workspace workspace("steering");
  write_tanks_input(workspace);
  succeed(workspace, steering_run("out", {"Time/max_Timesteps=3",
                                          "DataArchiver/checkpoint/@timestepInterval=1"}));
  double upper = 8;
  double lower = 0;
  double store = 4;
  std::vector<double> upper_doses{0};
  std::vector<double> lower_doses{0};
  for (int step = 1; step <= 3; ++step) {
    upper *= 0.75 / 2;
    store /= 2;
    lower += upper + store;
    upper_doses.push_back(upper_doses.back() + 2 * upper);
    lower_doses.push_back(lower_doses.back() + 2 * lower);
  }
  EXPECT_EQ(workspace.reduction("upper.doses"),
            std::vector(upper_doses.begin() + 1, upper_doses.end()));
  EXPECT_EQ(workspace.reduction("lower.doses"),
            std::vector(lower_doses.begin() + 1, lower_doses.end()));
  EXPECT_EQ(workspace.values("lower.store").at({1, 2, 3}), store);
  for (const auto& [name, wall] : {std::pair("upper.level", 1), {"lower.level", 2}, {"level", 3}}) {
    EXPECT_NEAR(workspace.values(name).at({5, 1, 2}), wall * 5.5 / 8, 1e-9) << name;
  }
  succeed(workspace,
          {"--restart", "out", "--checkpoint", "0", "--set", "DataArchiver/filebase=resumed",
           "--devices", "emulated:2"},
          2);
  expect_rest_of(workspace, "out", "resumed", 2);
}

TEST(Modules, TheRegisteredModelsAreListed) {
  const Workspace workspace("steering");
  write_tanks_input(workspace);
  const Finished unknown = workspace.run(steering_run("out", {"Tanks/lower/reaction/@type=burn"}));
  EXPECT_EQ(unknown.status, 2);
  EXPECT_TRUE(mentions(unknown.errors, {"cannot be 'burn'", "Use one of: decay, leak"}));
  EXPECT_TRUE(mentions(succeed(workspace, {"describe", "tanks"}).out,
                       {"Tanks/upper/reaction/@type", "decay | leak", "Tanks/upper/reaction/rate",
                        "Tanks/lower/reaction/store", "lower.store", "upper.decay"}));
}

}  // namespace
}  // namespace selvage::test
