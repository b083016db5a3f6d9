// The shipped inputs with the parameters of Uintah's examples, against numbers that Uintah gave.
#include <algorithm>
#include <cmath>

#include "tests/support/resuming.hpp"

namespace selvage::test::uintah_numbers {
namespace {

const std::string box = "Grid/Level/Box/";

struct Statistics {
  double count;
  double least;
  double most;
  double sum;
  double squares;
};

/// Of the last output.
Statistics statistics_of(const Workspace& workspace, const std::string& field) {
  const std::string text = workspace.csv(field);
  Statistics all{0, HUGE_VAL, -HUGE_VAL, 0, 0};
  for (std::size_t end = text.find('\n', text.find('\n') + 1); end != std::string::npos;
       end = text.find('\n', end + 1)) {
    const double value = std::strtod(&text[text.rfind(',', end) + 1], nullptr);
    all = {all.count + 1, std::min(all.least, value), std::max(all.most, value), all.sum + value,
           all.squares + value * value};
  }
  return all;
}

void expect_agreement(const Statistics& found, const Statistics& uintahs) {
  constexpr double tolerance = 1e-10;
  const double largest = std::max(-uintahs.least, uintahs.most);
  EXPECT_EQ(found.count, uintahs.count);
  EXPECT_NEAR(found.least, uintahs.least, tolerance * largest);
  EXPECT_NEAR(found.most, uintahs.most, tolerance * largest);
  EXPECT_NEAR(found.sum / uintahs.sum, 1, tolerance);
  EXPECT_NEAR(found.squares / uintahs.squares, 1, tolerance);
}

/// A unit cube of 50^3 cells with 1 on its side x-.
Arguments warm_side() {
  const std::string face = "Grid/BoundaryConditions/Face";
  return {"Grid/Level/Box[3]=",
          "Grid/Level/Box[2]=",
          face + "[7]=",
          "Grid/Level/spacing=0.02 0.02 0.02",
          face + "[1]/BCType/value=1",
          face + "[5]/BCType/value=0",
          "DataArchiver/outputLastTimestep=true"};
}

TEST(UintahNumbers, Poisson1) {
  const Workspace workspace;
  workspace.simulate(shipped_input("poisson1"), warm_side() + Arguments{"Time/max_Timesteps=10"});
  expect_agreement(statistics_of(workspace, "phi"),
                   {132651, 0, 1, 4773.294402245645, 3405.9370277105536});
  EXPECT_NEAR(workspace.reduction("residual").back(), 2.6998048206891974, 1e-11);
}

TEST(UintahNumbers, Poisson2) {
  const Workspace workspace;
  workspace.simulate(shipped_input("poisson1"),
                     warm_side() + Arguments{"SimulationComponent/@type=poisson2",
                                             "Poisson/maxresidual=0.01", "Time/max_Timesteps=1"});
  expect_agreement(statistics_of(workspace, "phi"),
                   {132651, 0, 1, 14374.427906811839, 8551.4007588488275});
}

TEST(UintahNumbers, SolverTest) {
  const Workspace workspace;
  workspace.simulate(shipped_input("solvertest"),
                     {box + "resolution=10 10 10", "SolverTest/Y_Laplacian=",
                      "SolverTest/Z_Laplacian=", "Solver/@type=hypre", "Time/max_Timesteps=1"});
  expect_agreement(statistics_of(workspace, "pressure"),
                   {1000, 0, 0.90909090909090917, 5.0000000000000009, 3.1818181818181825});
}

TEST(UintahNumbers, Burger) {
  const Workspace workspace;
  workspace.simulate(shipped_input("burger"), {box + "upper=1 1 1", box + "resolution=50 50 50",
                                               "Burger/delt=1e-4", "Time/maxTime=0.0101"});
  EXPECT_EQ(workspace.outputs().rbegin()->first, 101);
  expect_agreement(statistics_of(workspace, "u"), {132651, -1.9599789489903787, 2.9999875272373666,
                                                   111685.50811304039, 231408.03592787767});
}

TEST(UintahNumbers, Wave) {
  const Workspace workspace;
  workspace.simulate(shipped_input("wave"),
                     {box + "lower=-0.5 -0.5 -0.5", box + "upper=0.5 0.5 0.5",
                      box + "resolution=32 32 32", "Wave/radius=0.1", "Time/maxTime=0.4",
                      "Time/timestep_multiplier=0.5", "DataArchiver/outputLastTimestep=true"});
  EXPECT_EQ(workspace.outputs().at(26), 0.40625);
  expect_agreement(statistics_of(workspace, "phi"), {32768, -70.737021563882337, 66.944581533971032,
                                                     182462.97179873081, 35156625.706823893});
}

// Uintah traced 200 rays from each cell, and other ones.
TEST(UintahNumbers, Radiation) {
  const Workspace workspace;
  workspace.simulate(shipped_input("radiation"),
                     {"Time/max_Timesteps=1", "RMCRT/nDivQRays=8", "RMCRT/Threshold=0.05"});
  const Statistics found = statistics_of(workspace, "divQ");
  EXPECT_NEAR(found.sum / -51729.723121997704, 1, 4e-4);
  EXPECT_NEAR(found.squares / 50767.043123366377, 1, 2e-3);
}

/// Two rubber discs of two materials collide in a box.
Arguments colliding_discs() {
  Arguments changes{box + "upper=1 1 0.15",
                    box + "resolution=20 20 3",
                    "Time/max_Timesteps=200",
                    "Time/timestep_multiplier=0.6",
                    "Time/delt_max=0.001",
                    "PhysicalConstants/gravity=0 0 0",
                    "MaterialProperties/MPM/material[2]=",
                    "MaterialProperties/MPM/material=",
                    "Grid/BoundaryConditions="};
  const auto add = [&](const std::string& path, const Arguments& settings) {
    for (const std::string& setting : settings) changes.push_back(path + setting);
  };
  for (const bool is_first : {true, false}) {
    const std::string material =
        std::string("MaterialProperties/MPM/material") + (is_first ? "[1]/" : "[2]/");
    const std::string centre = is_first ? "0.25 0.25" : "0.75 0.75";
    add(material, {"density=1000"});
    add(material + "constitutive_model/",
        {"@type=comp_mooney_rivlin", "he_constant_1=1e5", "he_constant_2=2e4", "he_PR=0.49"});
    add(material + "geom_object/",
        {"cylinder/bottom=" + centre + " 0.05", "cylinder/top=" + centre + " 0.1",
         "cylinder/radius=0.2", "res=2 2 2", is_first ? "velocity=2 2 0" : "velocity=-2 -2 0"});
  }
  for (const Face face : all_faces) {
    const std::string path =
        "Grid/BoundaryConditions/Face[" + std::to_string(index_of(face) + 1) + "]/";
    add(path, {"@side=" + std::string(name_of(face)), "BCType/@id=all"});
    add(path + "BCType/@", axis_of(face) == 2
                               ? Arguments{"label=Symmetric", "var=symmetry"}
                               : Arguments{"label=Velocity", "var=Dirichlet", "value=0 0 0"});
  }
  return changes;
}

TEST(UintahNumbers, Mpm) {
  const Workspace workspace;
  workspace.simulate(shipped_input("mpm"), colliding_discs(), 1, {"--threads", "1"});
  const Arguments last = table_of(workspace.read("out/KineticEnergy.dat"), '\t').back();
  EXPECT_NEAR(std::stod(last[0]), 0.052779069275693036, 1e-9);
  EXPECT_NEAR(std::stod(last[1]), 28.239205469807306, 2e-5);
  EXPECT_NEAR(workspace.reduction("StrainEnergy").back(), 21.719447465179485, 2e-5);
}

}  // namespace
}  // namespace selvage::test::uintah_numbers
