// Each component against an exact solution, a published figure or a second implementation.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/support/workspace.hpp"

namespace selvage::test {
namespace {

using Index = std::array<int, 3>;
using std::numbers::pi;

const std::string box = "Grid/Level/Box/";

Index moved(Index index, int axis, int by) {
  index[axis] += by;
  return index;
}

void expect_near(const Values& field, std::size_t count, double tolerance,
                 const std::function<double(Index)>& expected) {
  EXPECT_EQ(field.size(), count);
  for (const auto& [index, value] : field) {
    ASSERT_NEAR(value, expected(index), tolerance) << testing::PrintToString(index);
  }
}

/// A grid of 12 x 9 x 7 cells of size 0.25 x 0.5 x 1, and output after `steps`.
Arguments small_run(int steps, const Arguments& more) {
  Arguments all{box + "lower=[-1,2,0]",
                box + "upper=[2,6.5,7]",
                box + "resolution=[12,9,7]",
                box + "patches=[3,2,2]",
                "Time/maxTime=0",
                "DataArchiver/outputLastTimestep=true",
                "Time/max_Timesteps=" + std::to_string(steps)};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}
constexpr Index cells{12, 9, 7};
constexpr std::array spacing{0.25, 0.5, 1.0};
constexpr std::size_t cell_count = 756;

double sine_mode(Index index) {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) product *= std::sin(pi * (index[axis] + 0.5) / cells[axis]);
  return product;
}

TEST(Diffusion, TheSineModeDecaysAtItsExactDiscreteRate) {
  const Workspace workspace;
  for (const Arguments& step : {Arguments{"Diffusion/delt=0.01"}, Arguments{}}) {
    Arguments overrides = small_run(50, step);
    overrides.emplace_back("Diffusion/diffusivity=0.7");
    workspace.simulate(shipped_input("diffusion"), overrides);
    const double dt = workspace.outputs().at(50) / 50;
    EXPECT_NEAR(dt, step.empty() ? 0.9 / (2 * 0.7 * 21) : 0.01, 1e-15);
    double factor = 1;
    for (int axis = 0; axis < 3; ++axis) {
      factor -= dt * 0.7 * std::pow(2 * std::sin(pi / (2 * cells[axis])) / spacing[axis], 2);
    }
    expect_near(workspace.values("temperature"), cell_count, 1e-13,
                [&](Index index) { return std::pow(factor, 50) * sine_mode(index); });
  }
}

TEST(Diffusion, ReachesTheSteadyStateOfTheInputsWalls) {
  Arguments overrides{"Grid/Level/periodic=[0,1,1]", "DataArchiver/outputInterval=1000"};
  const auto wall = [&](const std::string& face, const Arguments& settings) {
    const std::string path = "Grid/BoundaryConditions/" + face;
    for (const std::string& each : settings) overrides.push_back(path + each);
  };
  wall("Face[1]/", {"@side=x-", "BCType/@id=0", "BCType/@label=temperature",
                    "BCType/@var=Dirichlet", "BCType/value=2"});
  wall("Face[2]/", {"@side=x+", "BCType/@id=0", "BCType/@label=temperature", "BCType/@var=Neumann",
                    "BCType/value=-3"});
  const Workspace workspace;
  workspace.simulate(shipped_input("diffusion"), small_run(5000, overrides));
  expect_near(workspace.values("temperature"), cell_count, 1e-9,
              [](Index index) { return 2 + 3 * (index[0] + 0.5) * spacing[0]; });
}

TEST(Burgers3D, ReproducesItsTable) {
  struct Row {
    int cells;
    std::string delt;
    std::string coefficients;
    double max_error;
    double rms_error;
    double centre;
  };
  const Workspace workspace;
  for (const Row& row :
       {Row{32, "0.001", "per_node", 6.336321048964e-02, 4.876873120825e-03, 4.701641845350513e-02},
        Row{64, "0.0005", "tabulated", 3.548675105458e-02, 2.743520292383e-03,
            4.740163230160199e-02}}) {
    workspace.simulate(
        shipped_input("burgers3d"),
        {box + "resolution=" + testing::PrintToString(Int3::filled(row.cells)),
         "Burgers3D/delt=" + row.delt, "Burgers3D/coefficients=" + row.coefficients});
    EXPECT_NEAR(workspace.reduction("max_error").back(), row.max_error, 1e-13);
    EXPECT_NEAR(workspace.reduction("rms_error").back(), row.rms_error, 1e-14);
    const int middle = row.cells / 2;
    EXPECT_NEAR(workspace.values("u").at({middle, middle, middle}), row.centre, 1e-14);
  }
}

TEST(Burgers3D, ItsOwnStepIsStable) {
  const Workspace workspace;
  workspace.simulate(shipped_input("burgers3d"),
                     {box + "resolution=[16,16,16]", "Burgers3D/delt=", "Time/maxTime=2"});
  for (const auto& [index, value] : workspace.values("u")) ASSERT_TRUE(value > 0 && value <= 1);
}

TEST(Poisson, GivesUintahsResiduals) {
  Arguments overrides{"Grid/Level/Box[3]=", "Grid/Level/Box[2]=",
                      "Grid/Level/spacing=0.02 0.02 0.02", "Time/max_Timesteps=10"};
  for (const char* change : {"Face[7]=", "Face[1]/BCType/value=1", "Face[5]/BCType/value=0"}) {
    overrides.push_back(std::string("Grid/BoundaryConditions/") + change);
  }
  const Workspace workspace;
  workspace.simulate(shipped_input("poisson1"), overrides);
  const std::vector<double> residuals = workspace.reduction("residual");
  ASSERT_EQ(residuals.size(), 11U);
  EXPECT_NEAR(residuals[1], 49.0 * 49 / 36, 1e-12);
  EXPECT_NEAR(residuals[2], 30.44212963, 1e-8);
  EXPECT_NEAR(residuals[10], 2.699804821, 1e-9);
}

TEST(Burger, EqualsASecondImplementation) {
  const Workspace workspace;
  workspace.simulate(shipped_input("burger"),
                     small_run(5, {"Burger/delt=0.01", "DataArchiver/outputInitTimestep=true"}));
  Values u = workspace.values("u", {"--step", "0"});
  EXPECT_NEAR(u.at({5, 0, 0}), std::sqrt(0.5), 1e-9);
  for (int step = 0; step < 5; ++step) {
    const Values before = u;
    for (auto& [node, value] : u) {
      Index inner = node;
      for (int axis = 0; axis < 3; ++axis) inner[axis] = std::clamp(node[axis], 1, cells[axis] - 1);
      double slope = 0;
      for (int axis = 0; axis < 3; ++axis) {
        slope +=
            (before.at(moved(inner, axis, 1)) - before.at(moved(inner, axis, -1))) / spacing[axis];
      }
      value = before.at(inner) * (1 - 0.005 * slope);
    }
  }
  expect_near(workspace.values("u"), 1040, 1e-13, [&](Index node) { return u.at(node); });
}

/// For a linear equation, Euler and RK4 are the exponential's series up to order 1 and 4.
void step_wave(Values& phi, Values& speed, double dt, int order) {
  Values phi_term = phi;
  Values speed_term = speed;
  for (int power = 1; power <= order; ++power) {
    const Values before = phi_term;
    for (auto& [cell, term] : phi_term) {
      double force = 0;
      for (int axis = 0; axis < 3; ++axis) {
        for (const int by : {1, cells[axis] - 1}) {
          Index other = cell;
          other[axis] = (cell[axis] + by) % cells[axis];
          force += (before.at(other) - before.at(cell)) / (spacing[axis] * spacing[axis]);
        }
      }
      phi[cell] += term = speed_term[cell] * dt / power;
      speed[cell] += speed_term[cell] = force * dt / power;
    }
  }
}

TEST(Wave, EqualsTheSeriesOfItsOrder) {
  const Workspace workspace;
  for (const auto& [method, order] : {std::pair("Euler", 1), std::pair("RK4", 4)}) {
    workspace.simulate(shipped_input("wave"),
                       small_run(6, {"Wave/radius=3", std::string("Wave/integration=") + method}));
    Values phi = workspace.values("phi", {"--step", "0"});
    Values speed = workspace.values("pi", {"--step", "0"});
    EXPECT_NEAR(phi.at({0, 0, 2}), std::exp(-1) / 27, 1e-16);
    for (int step = 0; step < 6; ++step) step_wave(phi, speed, 0.0625, order);
    expect_near(workspace.values("phi"), cell_count, 1e-15,
                [&](Index cell) { return phi.at(cell); });
    expect_near(workspace.values("pi"), cell_count, 1e-14,
                [&](Index cell) { return speed.at(cell); });
  }
}

}  // namespace
}  // namespace selvage::test
