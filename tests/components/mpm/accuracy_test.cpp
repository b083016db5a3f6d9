// Bodies against exact solutions and a measurement. docs/physics/mpm-accuracy.md has the errors.
#include <numbers>

#include "tests/components/mpm/runs.hpp"

namespace selvage::test::mpm_accuracy {
namespace {

using namespace mpm_runs;

Arguments in_contact(const Arguments& changes) {
  return below("MaterialProperties/MPM/contact", changes);
}

/// The sphere's mean acceleration along the plane, by the distance that it has covered.
double acceleration_on_incline(const std::string& contact, double friction) {
  const Workspace workspace;
  simulate(workspace, own_input("incline"),
           in_contact({"type=" + contact, fmt::format("mu={}", friction)}));
  const Rows moment = series(workspace, "CenterOfMassPosition_1");
  const double time = moment.back()[0];
  return 2 * (moment.back()[1] - moment[0][1]) / series(workspace, "TotalMass_1")[0][1] /
         (time * time);
}

class MpmIncline : public testing::TestWithParam<const char*> {};

/// Its surface is a staircase of 13 particles to the radius, on which it hops.
TEST_P(MpmIncline, ASphereRolls) {
  EXPECT_NEAR(acceleration_on_incline(GetParam(), 1.5) / (9 * 5.0 / 7), 1, 0.05);
}

TEST_P(MpmIncline, ASphereSlips) {
  EXPECT_NEAR(acceleration_on_incline(GetParam(), 0.4) / (9 - 0.4 * 3), 1, 0.06);
}

INSTANTIATE_TEST_SUITE_P(, MpmIncline, testing::Values("friction_bard", "friction_LR"),
                         [](const auto& each) { return each.param; });

/// The mean errors in the middle half of the wall, where the point loads are not felt: of the
/// radial, hoop and axial stresses over the pressure, and of the displacement over its value.
std::array<double, 4> errors_from_lame(const Workspace& workspace, bool is_plane) {
  constexpr double bulk = 2e6;
  constexpr double shear = 1e6;
  constexpr double poisson = (3 * bulk - 2 * shear) / (6 * bulk + 2 * shear);
  constexpr double pressure = 100;
  constexpr double mean = pressure / 3;  // p a^2 / (b^2 - a^2)
  const Rows position = particles(workspace, "p.x");
  const Rows stress = particles(workspace, "p.stress");
  const Rows moved = particles(workspace, "p.displacement");
  std::array<double, 4> errors{};
  int count = 0;
  for (std::size_t n = 0; n < position.size(); ++n) {
    const double x = position[n][0];
    const double y = is_plane ? position[n][1] : 0;
    const double r = std::hypot(x, y);
    if (std::abs(r - 1.5) > 0.25) continue;
    const std::vector<double>& s = stress[n];
    const double radial = (s[0] * x * x + 2 * s[1] * x * y + s[4] * y * y) / (r * r);
    const double axial = s[is_plane ? 8 : 4];
    errors[0] += (radial - mean * (1 - 4 / (r * r))) / pressure;
    errors[1] += (s[0] + s[4] + s[8] - radial - axial - mean * (1 + 4 / (r * r))) / pressure;
    errors[2] += (axial - 2 * poisson * mean) / pressure;
    const double exact = mean / (2 * shear) * ((1 - 2 * poisson) * r + 4 / r);
    errors[3] += (moved[n][0] * x + moved[n][1] * y) / r / exact - 1;
    ++count;
  }
  for (double& error : errors) error /= count;
  return errors;
}

void expect_lame(const std::string& input, const Arguments& changes, double tolerance) {
  SCOPED_TRACE(testing::PrintToString(changes));
  const Workspace workspace;
  simulate(workspace, own_input(input), changes);
  for (const double error : errors_from_lame(workspace, input == "tube_plane"))
    EXPECT_NEAR(error, 0, tolerance);
}

TEST(MpmTube, HasLamesStressesInPlaneStrain) {
  expect_lame("tube_plane", {"MPM/interpolator=gimp"}, 0.01);
  expect_lame("tube_plane", {"MPM/interpolator=cpdi"}, 0.01);
}

TEST(MpmTube, HasLamesStressesAboutAnAxis) {
  expect_lame("tube_axisymmetric", {"MPM/interpolator=gimp"}, 0.015);
  expect_lame("tube_axisymmetric", {"MPM/interpolator=cpdi"}, 0.015);
}

/// Loads on particles act a quarter of a cell inside the surface.
TEST(MpmTube, LoadsOnFacesAreMoreAccurate) {
  expect_lame("tube_axisymmetric",
              {"MPM/interpolator=cpdi", "MPM/use_CBDI_boundary_condition=true",
               "PhysicalBC/MPM/pressure/outward_normal=false"},
              0.002);
}

TEST(MpmTube, StabilisationGivesEachCellOnePressure) {
  const Workspace workspace;
  simulate(workspace, own_input("tube_plane"), {"MPM/DoPressureStabilization=true"});
  for (const double error : errors_from_lame(workspace, true)) EXPECT_NEAR(error, 0, 0.01);
  const Rows position = particles(workspace, "p.x");
  const Rows stress = particles(workspace, "p.stress");
  std::map<std::pair<int, int>, double> first_in_cell;
  double spread = 0;
  for (std::size_t n = 0; n < position.size(); ++n) {
    const double mean = (stress[n][0] + stress[n][4] + stress[n][8]) / 3;
    const std::pair cell(static_cast<int>(8 * position[n][0]),
                         static_cast<int>(8 * position[n][1]));
    spread = std::max(spread, std::abs(mean - first_in_cell.emplace(cell, mean).first->second));
  }
  EXPECT_NEAR(spread / 100, 0, 1e-4);
}

/// The shipped bar about its axis, with so many times its cells along each axis.
double final_length_of_bar(int refinement, const Arguments& flow_stress) {
  const Workspace workspace;
  simulate(workspace, shipped_input("taylor_bar"),
           Arguments{"MPM/axisymmetric=true", "Time/maxTime=80e-6", "DataArchiver/outputInterval=1",
                     "DataArchiver/outputLastTimestep=true"} +
               below("Grid/Level/Box",
                     {"lower=0 -0.79375e-3 -1e-3", "upper=7.6e-3 25.4e-3 1e-3", "patches=1 1 1",
                      fmt::format("resolution={} {} 1", 10 * refinement, 33 * refinement)}) +
               in_material(0, {"geom_object/box/min=0 -1 -1"}) +
               in_material(1, {"geom_object/res=2 2 1"}) +
               in_model(1, below("flow_model", flow_stress)));
  const Rows energy = series(workspace, "KineticEnergy");
  EXPECT_LT(energy.back()[1], 0.01 * energy[0][1]) << "the bar has not stopped";
  const Rows position = particles(workspace, "p.x_1");
  EXPECT_EQ(std::ssize(position), 640 * refinement * refinement) << "particles are lost";
  double top = 0;
  for (const std::vector<double>& each : position) top = std::max(top, each[1]);
  return top + 0.79375e-3 / refinement / 4;  // The last particles are hardly strained.
}

constexpr double measured_length = 16.2e-3;

/// The line that MPM3D-F90, by Zhang and others, has for the copper of this shot.
Arguments linear_hardening() { return {"A=157e6", "B=425e6", "n=1", "C=0", "T_m=1e12"}; }

TEST(MpmTaylorBar, EndsAtItsMeasuredLength) {
  EXPECT_NEAR(final_length_of_bar(1, linear_hardening()) / measured_length, 1, 0.03);
}

/// Johnson and Cook's own constants are not fitted to this shot, and leave the bar longer.
TEST(MpmTaylorBar, EndsAtItsMeasuredLengthOnALargeGrid) {
  EXPECT_NEAR(final_length_of_bar(2, linear_hardening()) / measured_length, 1, 0.02);
  EXPECT_NEAR(final_length_of_bar(2, {}) / measured_length, 1, 0.1);
}

/// The mean of one component over the particles in the middle half of the shocked copper.
double mean_behind(double front, const Rows& position, const Rows& values) {
  double sum = 0;
  int count = 0;
  for (std::size_t n = 0; n < position.size(); ++n) {
    if (std::abs(position[n][0] / front - 0.5) > 0.25) continue;
    sum += values[n][0];
    ++count;
  }
  return sum / count;
}

TEST(MpmShock, LiesOnTheHugoniot) {
  for (const double speed : {500, 1000}) {
    const Workspace workspace;
    simulate(workspace, own_input("shock"),
             in_material(0, {fmt::format("geom_object/velocity={} 0 0", -speed)}));
    const double shock_speed = 3940 + 1.49 * speed;
    const double pressure = 8960 * shock_speed * speed;
    const double front = (shock_speed - speed) * 1.2e-6;
    const Rows position = particles(workspace, "p.x");
    const Rows stress = particles(workspace, "p.stress");
    const auto mean_of = [&](const char* name) {
      return mean_behind(front, position, particles(workspace, name));
    };
    EXPECT_NEAR(-mean_behind(front, position, stress) / pressure, 1, 0.01);
    EXPECT_NEAR((1 - mean_of("p.deformationMeasure")) * shock_speed / speed, 1, 0.01);
    EXPECT_NEAR(mean_of("p.energy") / (speed * speed / 2), 1, 0.05);
    const auto is_shocked = [&](const std::vector<double>& s) { return -s[0] > pressure / 2; };
    const double depth = 0.05e-3 * static_cast<double>(std::ranges::count_if(stress, is_shocked));
    EXPECT_NEAR(depth / (shock_speed * 1.2e-6), 1, 0.02);
  }
}

/// Fourier's series, at the end of the run.
double slab_temperature(double x) {
  double sum = 300;
  for (int n = 1; n < 20; n += 2) {
    const double k = n * std::numbers::pi;
    sum += 400 / k * std::sin(k * x) * std::exp(-0.5 * k * k * 0.1);
  }
  return sum;
}

/// Near the walls the particles keep a ripple from the first step's jump, which no node sees.
TEST(MpmHeat, ASlabCoolsByItsSeries) {
  for (const char* interpolator : {"linear", "gimp", "cpdi"}) {
    const Workspace workspace;
    simulate(workspace, own_input("slab"), {std::string("MPM/interpolator=") + interpolator});
    const Rows position = particles(workspace, "p.x");
    const Rows temperature = particles(workspace, "p.temperature");
    ASSERT_EQ(position.size(), 40U);
    double error = 0;
    for (std::size_t n = 0; n < position.size(); ++n) {
      if (std::abs(position[n][0] - 0.5) > 0.35) continue;
      error = std::max(error, std::abs(temperature[n][0] - slab_temperature(position[n][0])));
    }
    EXPECT_NEAR(error / 100, 0, 0.005) << interpolator;
  }
}

TEST(MpmHeat, ConductionLimitsTheStep) {
  const Workspace workspace;
  simulate(workspace, own_input("slab"), {"Time/delt_max=1"});
  const Rows energy = series(workspace, "ThermalEnergy");
  EXPECT_NEAR(energy.front()[0], 0.18 * 0.05 * 0.05 / 0.5, 1e-15);
  EXPECT_NEAR(particles(workspace, "p.temperature").at(20)[0], slab_temperature(0.5125), 2);
}

/// Both walls drag the slab as a liquid, whose momentum diffuses as its heat would.
TEST(MpmMethod, ViscosityLimitsTheStep) {
  const Workspace workspace;
  simulate(workspace, own_input("slab"),
           in_material(0, below("constitutive_model",
                                {"@type=water", "bulk_modulus=0.01", "viscosity=1", "gamma=1"})) +
               below("Grid/BoundaryConditions",
                     {"Face[5]/BCType/@label=Velocity", "Face[5]/BCType/@value=0 1e-3 0",
                      "Face[6]/BCType/@label=Velocity", "Face[6]/BCType/@value=0 1e-3 0",
                      "Face[1]=", "Face[1]="}) +
               Arguments{"Grid/Level/periodic=0 1 0", "Time/delt_max=1",
                         "DataArchiver/save[1]/@label=p.velocity"});
  const double share = (400 - slab_temperature(0.5125)) / 100;
  EXPECT_NEAR(particles(workspace, "p.velocity").at(20)[1], 1e-3 * share, 3e-5);
}

TEST(MpmHeat, ThermalContactKeepsTheHeatAndEvensItOut) {
  const Workspace workspace;
  simulate(workspace, own_input("touching_slabs"), {});
  constexpr double heat = 3 * 400 + 2 * 300;
  for (const std::vector<double>& row : series(workspace, "ThermalEnergy"))
    ASSERT_NEAR(row[1] / heat, 1, 1e-13);
  for (const char* name : {"p.temperature_0", "p.temperature_1"}) {
    for (const std::vector<double>& each : particles(workspace, name))
      EXPECT_NEAR(each[0], heat / (3 + 2), 0.03);
  }
}

/// The right bar's momentum after the left has moved at 0.01, over what a piston would give it:
/// the impedance times the speed and the time. The file "path" has that mean speed.
double share_of_piston(const Arguments& changes) {
  const Workspace workspace;
  workspace.write("path", "0 0 0 0\n0.4 0.02 0 0\n");
  simulate(workspace, own_input("bars"), changes);
  return series(workspace, "TotalMomentum_1").back()[1] / (4 * 0.01 * 0.4);
}

Arguments left_bar_at(double speed) {
  return in_material(0, {fmt::format("geom_object/velocity={} 0 0", speed)});
}

TEST(MpmContact, ARigidPistonPushesPullsAndStops) {
  const Arguments piston = in_contact({"type=rigid", "materials=0 1", "direction=1 0 0"});
  EXPECT_NEAR(share_of_piston(piston + left_bar_at(0.01)), 1, 0.03);
  EXPECT_NEAR(share_of_piston(piston + left_bar_at(-0.01)), -1, 0.03);
  EXPECT_NEAR(share_of_piston(piston + left_bar_at(0.01) + in_contact({"stop_time=0.2"})), 0.5,
              0.03);
  EXPECT_EQ(share_of_piston(piston + left_bar_at(0.01) + in_contact({"direction=0 1 1"})), 0);
}

TEST(MpmContact, ASpecifiedPistonFollowsItsTable) {
  const Arguments piston =
      in_contact({"type=specified", "materials=0 1", "direction=1 0 0", "filename=path"});
  EXPECT_NEAR(share_of_piston(piston + Arguments{"Grid/Level/Box/resolution=160 1 1"}), 1, 0.02);
}

/// The face between two equal bars moves at half the speed.
TEST(MpmContact, BarsPushButDoNotPull) {
  for (const std::string type : {"approach", "friction_bard", "friction_LR"}) {
    const Arguments contact = in_contact({"type=" + type, "mu=0"});
    EXPECT_NEAR(share_of_piston(contact + left_bar_at(0.01)), 0.5, 0.02) << type;
    EXPECT_NEAR(share_of_piston(contact + left_bar_at(-0.01)), 0, 1e-10) << type;
  }
}

const Arguments one_bar{"MaterialProperties/MPM/material[1]="};

/// The nodes on the wall bear the weight of their own half cell without any stress.
TEST(MpmMethod, TheForceOnASideBalancesTheWeight) {
  const Workspace workspace;
  simulate(
      workspace, own_input("bars"),
      one_bar + below("Grid/Level/Box", {"lower=0 0 0", "resolution=10 1 1"}) +
          below("Grid/BoundaryConditions/Face",
                {"@side=x-", "BCType/@id=all", "BCType/@label=Symmetric", "BCType/@var=symmetry"}) +
          Arguments{"PhysicalConstants/gravity=-1e-5 0 0", "Time/maxTime=6",
                    "MPM/artificial_damping_coeff=6", "MPM/boundary_traction_faces=[xminus]",
                    "DataArchiver/save/@label=BndyForce_xminus"});
  const double weight = 2 * (1 - 0.125 / 2) * 1e-5;
  EXPECT_NEAR(series(workspace, "BndyForce_xminus").back()[1] / weight, 1, 1e-4);
}

/// With a particle at each cell's centre, the way to the nodes and back leaves a half of a wave of
/// four cells. XPIC(2) leaves 1 - (1 - 1/2)^2 of it in each step, and FLIP all.
TEST(MpmMethod, XpicDampsAShortWaveByItsFactor) {
  Arguments wave{"Grid/Level/periodic=1 1 1",  "Grid/Level/Box/lower=0 0 0",
                 "Grid/Level/Box/upper=1 1 1", "Grid/Level/Box/resolution=4 1 1",
                 "Time/max_Timesteps=3",       "DataArchiver/save/@label=p.velocity"};
  wave = one_bar + wave + in_model(0, {"G=0"}) +
         in_material(0, {"geom_object/box/max=0.5 1 1", "geom_object/res=1 1 1",
                         "geom_object/velocity=0 1 0"}) +
         in_material(0, below("geom_object[2]", {"box/min=0.5 0 0", "box/max=1 1 1", "res=1 1 1",
                                                 "velocity=0 -1 0"}));
  for (const auto& [xpic, factor] : {std::pair("false", 1.0), {"true", 0.75}}) {
    const Workspace workspace;
    simulate(workspace, own_input("bars"), wave + Arguments{std::string("MPM/XPIC2=") + xpic});
    for (const std::vector<double>& velocity : particles(workspace, "p.velocity"))
      EXPECT_NEAR(std::abs(velocity[1]), std::pow(factor, 3), 1e-13);
  }
}

TEST(MpmMethod, ParticlesOfOneColourAreInsertedOnTime) {
  const Workspace workspace;
  workspace.write("insertions", "0.0995 7 0.125 0 0 0.25 0 0\n");
  simulate(
      workspace, own_input("bars"),
      below("MPM", {"withColor=true", "InsertParticles=true", "InsertParticlesFile=insertions"}) +
          in_material(1, {"geom_object/color=7"}) +
          Arguments{"Time/delt_max=0.005", "DataArchiver/save/@label=CenterOfMassPosition"});
  EXPECT_NEAR(series(workspace, "CenterOfMassPosition_0").back()[1] / 2, -0.5, 1e-12);
  EXPECT_NEAR(series(workspace, "CenterOfMassPosition_1").back()[1] / 2, 0.5 + 0.125 + 0.25 * 0.3,
              1e-12);
}

/// Rounding alone carries the edges of its particles past the nodes.
TEST(MpmMethod, ARingUnderPressureMayMoveAlongTheAxis) {
  const Workspace workspace;
  simulate(workspace, own_input("all_axisymmetric"),
           in_material(3, {"geom_object/velocity=0 20 0"}) +
               Arguments{"Time/max_Timesteps=4", "DataArchiver/outputLastTimestep=true"});
  for (const std::vector<double>& velocity : particles(workspace, "p.velocity_3"))
    EXPECT_LT(std::hypot(velocity[0], velocity[1]), 400) << "that is the rod's speed";
}

TEST(MpmWalls, AConditionOnPartOfASideHoldsOnlyItsNodes) {
  const Workspace workspace;
  simulate(workspace, own_input("slab"),
           below("Grid/BoundaryConditions/Face[7]",
                 {"@rectangle=x-", "@lower=0 0.2 -1", "@upper=0 0.55 2", "BCType/@id=all",
                  "BCType/@label=Temperature", "BCType/@var=Dirichlet", "BCType/@value=500"}) +
               Arguments{"Grid/Level/Box/resolution=4 8 1", "Grid/Level/Box/patches=1 3 1",
                         "Time/max_Timesteps=1", "DataArchiver/save[1]/@label=g.temperature"});
  const Values nodes = workspace.values("g.temperature");
  for (int j = 0; j <= 8; ++j) EXPECT_EQ(nodes.at({0, j, 0}), j >= 2 && j <= 4 ? 500 : 300) << j;
}

}  // namespace
}  // namespace selvage::test::mpm_accuracy
