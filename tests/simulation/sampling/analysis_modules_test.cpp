// Uintah's <DataAnalysis> against the fields that the same run saves in each step.
#include "tests/components/ice/runs.hpp"

namespace selvage::test::analysis_modules {
namespace {

using ice_runs::cells_of;
using mpm_runs::Rows;

/// Two gases on 24 x 16 cells, each 1/16 wide.
Finished analyse(const Workspace& workspace, const std::string& name, const std::string& tags,
                 const Arguments& changes = {}) {
  std::string input = contents_of(ice_runs::own_input("bubble"));
  input.insert(input.find("<Grid>"),
               fmt::format(R"(<DataAnalysis><Module name="{}"><material>dense</material>{})"
                           "</Module></DataAnalysis>",
                           name, tags));
  workspace.write("in.ups", input);
  return workspace.simulate(
      "in.ups",
      Arguments{"AMR=", "Time/max_Timesteps=6", "Time/delt_max=0.0078125",
                "DataArchiver/outputTimestepInterval=1", "Grid/Level/Box/patches=3 2 1"} +
          changes,
      1, {"--threads", "1"});
}

constexpr double dt = 0.0078125;
constexpr const char* three_fields =
    R"(<Variables><analyze label="press_CC"/>)"
    R"(<analyze label="vel_CC"/><analyze label="vel_CC" matl="0"/>)"
    "</Variables>";

Arguments at_step(int step) { return {"--step", std::to_string(step)}; }

TEST(DataAnalysis, LineExtractGivesTheCellsAlongALine) {
  const Workspace workspace;
  analyse(workspace, "lineExtract",
          std::string(three_fields) +
              R"(<lines><line name="row"><startingPt>0 0.4 0.05</startingPt>)"
              "<endingPt>1.5 0.4 0.05</endingPt><stepSize>0.125</stepSize></line></lines>");
  EXPECT_EQ(mpm_runs::rows_of(workspace.read("out/row_press_CC_points.csv")).at(1),
            (std::vector{2.5 / 16, 6.5 / 16, 0.05}));
  for (const auto& [field, components] :
       {std::pair<std::string, int>("press_CC", 1), {"vel_CC_0", 3}, {"vel_CC_1", 3}}) {
    const Rows lines = mpm_runs::series(workspace, "row_" + field);
    ASSERT_EQ(lines.size(), 6U);
    const Rows saved = mpm_runs::rows_of(workspace.csv(field));
    std::vector<double> expected{6 * dt};
    for (int i = 0; i < 24; i += 2) {
      for (int n = 0; n < components; ++n) expected.push_back(saved.at(6 * 24 + i).at(3 + n));
    }
    EXPECT_EQ(lines.back(), expected) << field;
  }
}

TEST(DataAnalysis, MinMaxGivesEachComponentsExtremesAtItsFrequency) {
  const Workspace workspace;
  analyse(workspace, "minMax",
          std::string(three_fields) +
              "<timeStart>0.01</timeStart><timeStop>0.035</timeStop>"
              "<samplingFrequency>64</samplingFrequency>");
  for (const auto& [field, components] :
       {std::pair<std::string, int>("press_CC", 1), {"vel_CC_1", 2}}) {
    Rows least;
    Rows most;
    for (const int step : {2, 4}) {
      least.push_back({step * dt});
      most.push_back({step * dt});
      for (int n = 0; n < components; ++n) {
        const auto [low, high] = std::ranges::minmax(cells_of(workspace, field, n, at_step(step)));
        least.back().push_back(low);
        most.back().push_back(high);
      }
      if (components == 1) continue;
      least.back().push_back(0);
      most.back().push_back(0);
    }
    EXPECT_EQ(mpm_runs::series(workspace, "min_" + field), least);
    EXPECT_EQ(mpm_runs::series(workspace, "max_" + field), most);
  }
}

/// A label's second material needs its number.
TEST(DataAnalysis, StatisticsAreThoseOfTheStepsAfterTheStart) {
  const Workspace workspace;
  const Arguments saved = ice_runs::below(
      "DataArchiver", {"save[1]/@label=mean_vel_CC", "save[2]/@label=variance_vel_CC",
                       "save[4]/@label=mean_vel_CC_0", "save[5]/@label=variance_vel_CC_0"});
  analyse(workspace, "statistics", fmt::format("{}<timeStart>{}</timeStart>", three_fields, 3 * dt),
          saved);
  for (const auto& [field, name] :
       {std::pair<std::string, std::string>("vel_CC_1", "vel_CC"), {"vel_CC_0", "vel_CC_0"}}) {
    Rows steps;
    for (const int step : {4, 5, 6}) steps.push_back(cells_of(workspace, field, 1, at_step(step)));
    const std::vector<double> means = cells_of(workspace, "mean_" + name, 1);
    const std::vector<double> variances = cells_of(workspace, "variance_" + name, 1);
    ASSERT_EQ(means.size(), 24U * 16);
    for (std::size_t cell = 0; cell < means.size(); ++cell) {
      const double mean = (steps[0][cell] + steps[1][cell] + steps[2][cell]) / 3;
      double variance = 0;
      for (const std::vector<double>& step : steps) variance += std::pow(step[cell] - mean, 2) / 3;
      ASSERT_NEAR(means[cell], mean, 1e-15) << name;
      ASSERT_NEAR(variances[cell], variance, 1e-16) << name;
    }
  }
}

TEST(DataAnalysis, VorticityIsTheCurlOfTheSavedVelocity) {
  const Workspace workspace;
  const Finished run = analyse(workspace, "vorticity", "",
                               {"DataArchiver/save[1]/@label=vorticity", "Initial/@label=vel_CC",
                                "Initial/@value=[0.2 * y * y, 0.1 * sin(2 * pi * x / 1.5), 0]"});
  EXPECT_EQ(run.errors, "");
  const std::vector<double> u = cells_of(workspace, "vel_CC_1", 0);
  const std::vector<double> v = cells_of(workspace, "vel_CC_1", 1);
  const std::vector<double> curl = cells_of(workspace, "vorticity_1", 2);
  EXPECT_GT(std::ranges::max(curl), 0.1);
  for (int j = 1; j < 15; ++j) {
    for (int i = 0; i < 24; ++i) {
      const int row = 24 * j;
      const double across = v[row + (i + 1) % 24] - v[row + (i + 23) % 24];
      ASSERT_NEAR(curl[row + i], 8 * (across - u[row + 24 + i] + u[row - 24 + i]), 1e-13);
    }
  }
}

TEST(DataAnalysis, SaysWhatItSkips) {
  EXPECT_TRUE(mentions(analyse(Workspace(), "planeAverage", "<planeOrientation/>").errors,
                       {"'planeAverage' is skipped"}));
  EXPECT_TRUE(mentions(
      analyse(Workspace(), "minMax", R"(<Variables><analyze label="soot"/></Variables>)").errors,
      {"no field 'soot'"}));
}

}  // namespace
}  // namespace selvage::test::analysis_modules
