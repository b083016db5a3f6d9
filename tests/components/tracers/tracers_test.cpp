// The tracers, and through them what a user does with any particles.
#include <nlohmann/json.hpp>

#include <cmath>
#include <complex>
#include <numbers>

#include "tests/components/changed_input.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

const Arguments quarter_turn{"Time/maxTime=0.25"};

TEST(Tracers, TurnAsTheMidpointRuleDoesAndNoneIsLost) {
  const Workspace workspace;
  workspace.simulate(shipped_input("tracers"), quarter_turn, 3);
  const Table start = table_of(workspace.csv("tracer.x", {"--step", "0"}), ',');
  const Table end = table_of(workspace.csv("tracer.x"), ',');
  const Table paths = table_of(workspace.csv("tracer.path"), ',');
  ASSERT_EQ(end.size(), start.size());
  EXPECT_EQ(end[0], (Arguments{"id", "tracer.x_x", "tracer.x_y", "tracer.x_z"}));
  const auto from_centre = [](const Arguments& row) {
    return std::complex(std::stod(row[1]) - 0.5, std::stod(row[2]) - 0.5);
  };
  const double angle = 2 * std::numbers::pi / 256;
  const std::complex turn = std::pow(std::complex(1 - angle * angle / 2, angle), 64);
  for (std::size_t n = 1; n < end.size(); ++n) {
    ASSERT_EQ(end[n][0], start[n][0]);
    ASSERT_LT(std::abs(from_centre(end[n]) - turn * from_centre(start[n])), 1e-13);
    ASSERT_NEAR(std::stod(paths[n][1]), std::numbers::pi / 2 * std::abs(from_centre(start[n])),
                1e-4);
  }
  double counted = 0;
  for (const auto& entry : workspace.values("count")) counted += entry.second;
  EXPECT_EQ(counted, start.size() - 1);
}

TEST(Tracers, CrossStaticAndAdaptiveLevelsAsIfThereWereNone) {
  const Arguments static_level{"AMR/@type=StaticGridML", "Grid/Level[2]/Box/lower=[0.125, 0.5, 0]",
                               "Grid/Level[2]/Box/upper=[0.375, 1, 1]",
                               "Grid/Level[2]/Box/resolution=[48, 96, 1]"};
  const std::string regridder = "AMR/Regridder/";
  const Arguments adaptive{regridder + "@type=Tiled",
                           regridder + "max_levels=3",
                           regridder + "cell_refinement_ratio=[[2, 2, 1]]",
                           regridder + "min_patch_size=[[16, 16, 1]]",
                           regridder + "min_boundary_cells=[1, 1, 0]",
                           "DataArchiver/checkpoint/@timestepInterval=40"};
  const Workspace workspace;
  workspace.simulate(shipped_input("tracers"), quarter_turn);
  const std::string positions = workspace.csv("tracer.x");
  const Values counts = workspace.values("count");
  for (const Arguments& levels : {static_level, adaptive}) {
    workspace.simulate(shipped_input("tracers"), quarter_turn + levels, 2);
    EXPECT_TRUE(workspace.csv("tracer.x") == positions);
    EXPECT_TRUE(workspace.values("count") == counts);  // Covered cells see their particles too.
  }
  double on_the_finest = 0;
  for (const auto& entry : workspace.values("count", {"--level", "2"}))
    on_the_finest += entry.second;
  EXPECT_EQ(on_the_finest, table_of(positions, ',').size() - 1);
  succeed(workspace, {"--restart", "out.002", "--devices", two_devices()});
  expect_rest_of(workspace, "out.002", "out.003", 41);
}

TEST(Tracers, ThatLeaveTheDomainAreCountedAndToldOf) {
  const Workspace workspace;
  const Finished run = workspace.simulate(
      shipped_input("tracers"),
      quarter_turn + Arguments{"Tracers/difference=", "Tracers/box/min=0.9375 0.9375 0",
                               "Tracers/box/max=1 1 1", "DataArchiver/compression=gzip"},
      2, {"--report", "report"});
  EXPECT_TRUE(mentions(run.errors, {"warning", "particles have left the domain"}));
  const auto report = nlohmann::json::parse(workspace.read("report"));
  EXPECT_EQ(report["particles"], 0);
  EXPECT_EQ(report["particles_outside"], 64);
  EXPECT_EQ(workspace.csv("tracer.path"), "id,tracer.path\n");
}

TEST(Tracers, AShapeThatGetsNoneIsRefused) {
  EXPECT_TRUE(mentions(faults_of_changed("tracers", {"Tracers/difference/cylinder/radius=0.02"}),
                       {"the shape in <Tracers> gets no particle"}));
}

TEST(Tracers, AreComparedByTheirIdentifiers) {
  const Workspace workspace;
  const Arguments brief{"Time/max_Timesteps=32"};
  workspace.simulate(shipped_input("tracers"), brief);
  workspace.simulate(shipped_input("tracers"), brief + Arguments{"Tracers/spin=6.2832"});
  workspace.simulate(shipped_input("tracers"),
                     brief + Arguments{"Tracers/difference/cylinder/radius=0.14"});
  const Finished faster = workspace.run({"compare", "out.000", "out.001"});
  EXPECT_EQ(faster.status, 1);
  EXPECT_TRUE(mentions(faster.out, {"tracer.path", "step 32, particle "}));
  succeed(workspace,
          {"compare", "out.000", "out.001", "--variable", "tracer.x", "--abs-tolerance", "1e-5"});
  const Finished fewer = workspace.run({"compare", "out.000", "out.002", "--variable", "tracer.x"});
  EXPECT_EQ(fewer.status, 1);
  EXPECT_TRUE(mentions(fewer.out, {"tracer.x: only one run has"}));
}

}  // namespace
}  // namespace selvage::test
