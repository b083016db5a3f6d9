#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <cmath>
#include <sstream>

#include "tests/components/changed_input.hpp"
#include "tests/components/recorded_case.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test::solids {
namespace {

const std::string ball = "MaterialProperties/MPM/material[1]/";
const std::string block = "MaterialProperties/MPM/material[2]/";

std::vector<double> column_of(const Workspace& workspace, const std::string& variable, int column) {
  std::vector<double> values;
  for (const Arguments& row : table_of(workspace.csv(variable), ',')) {
    if (row[0] != "id") values.push_back(std::stod(row.at(column)));
  }
  return values;
}

class MpmUintahCase : public testing::TestWithParam<const char*> {};

TEST_P(MpmUintahCase, TakesItsStepsAndHasItsEnergies) {
  const std::string name = GetParam();
  const double tolerance = name == "mpm_disks" ? 1e-9 : 1e-6;
  const std::filesystem::path folder = source_folder() / "../shared/uintah/cases" / name;
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const Workspace workspace;
  workspace.simulate(folder / "input.ups", {}, 1, {"--threads", "1"});
  const Table expected = table_of(contents_of(folder / "reductions.csv"), ',');
  for (std::size_t column = 2; column < expected[0].size(); ++column) {
    const std::string& label = expected[0][column];
    if (!label.starts_with("Kinetic") && !label.starts_with("Strain") &&
        !label.starts_with("TotalMass"))
      continue;
    const std::vector<double> found = workspace.reduction(label);
    ASSERT_EQ(found.size(), std::stoul(expected.back()[0]));
    for (std::size_t row = 1; row < expected.size(); ++row) {
      const double wanted = std::stod(expected[row][column]);
      EXPECT_NEAR(found[std::stoi(expected[row][0]) - 1], wanted, tolerance * std::max(wanted, 1.0))
          << label;
    }
  }
  const Table particles = table_of(contents_of(folder / "particles.csv"), ',');
  if (particles[0][3] != "p.particleID") return;
  for (std::size_t row = 1; row < particles.size(); ++row) {
    const Table stored = table_of(workspace.csv("p.x_" + particles[row][1]), ',');
    const Arguments& its = stored.at(std::stoul(particles[row][2]) + 1);
    EXPECT_EQ(its[0], particles[row][3]);
    EXPECT_NEAR(std::stod(its[1]), std::stod(particles[row][4]), 1e-6);
  }
}

INSTANTIATE_TEST_SUITE_P(, MpmUintahCase, testing::Values("mpm_disks", "mpm_disks2mat4patch"),
                         [](const auto& each) { return each.param; });

class MpmRecordedCase : public testing::TestWithParam<const char*> {};

TEST_P(MpmRecordedCase, TakesItsStepsAndEndsAsUintahDoes) {
  expect_recorded_end(std::string("mpm_") + GetParam());
}

INSTANTIATE_TEST_SUITE_P(, MpmRecordedCase,
                         testing::Values("adiabatic_cu_jc", "beam_cpdi", "brazil_damage",
                                         "heat_conduction", "hole_plate", "inclined_sphere",
                                         "nairn_friction", "penetration_axi", "shock_tube",
                                         "taylor_jc", "taylor_mts", "two_blocks", "txc_axi",
                                         "water_drop"),
                         [](const auto& each) { return each.param; });

/// The block alone, saved at the last step.
Arguments block_alone() {
  return {"MaterialProperties/MPM/material[1]=", "MaterialProperties/MPM/contact=",
          "DataArchiver/outputLastTimestep=true"};
}
const std::string alone = "MaterialProperties/MPM/material/";

TEST(Mpm, ABodyFallsFreelyThroughPeriodicSides) {
  for (const char* interpolator : {"linear", "gimp"}) {
    const Workspace workspace;
    workspace.simulate(
        shipped_input("mpm"),
        block_alone() + Arguments{"Grid/BoundaryConditions=", "Grid/Level/periodic=1 1 1",
                                  "Grid/Level/Box/resolution=6 5 2", "Time/delt_max=1e-3",
                                  "Time/max_Timesteps=100", alone + "geom_object/velocity=-7 0 9",
                                  "DataArchiver/outputInitTimestep=true",
                                  "DataArchiver/save[6]/@label=p.displacement",
                                  std::string("MPM/interpolator=") + interpolator},
        2);
    const Table start = table_of(workspace.csv("p.x", {"--step", "0"}), ',');
    const Table end = table_of(workspace.csv("p.x"), ',');
    ASSERT_EQ(end.size(), 10 * 3 * 2 + 1);
    for (std::size_t n = 1; n < end.size(); ++n) {
      const auto off = [&](int axis, double moved, double period) {
        return std::remainder(std::stod(end[n][axis + 1]) - std::stod(start[n][axis + 1]) - moved,
                              period);
      };
      EXPECT_NEAR(std::hypot(off(0, -0.7, 1), off(1, -9.81e-6 * 5050, 1), off(2, 0.9, 0.5)), 0,
                  1e-10);
    }
    for (const double moved : column_of(workspace, "p.displacement", 3))
      EXPECT_NEAR(moved, 0.9, 1e-10);
    for (const double stress : column_of(workspace, "p.stress", 1)) EXPECT_NEAR(stress, 0, 1e-4);
  }
}

TEST(Mpm, AWallMovesByItsFormula) {
  const Workspace workspace;
  workspace.simulate(
      shipped_input("mpm"),
      block_alone() + Arguments{"Grid/BoundaryConditions/Face[1]/BCType/@value=[x * t, 0, y]",
                                "Grid/Level/Box/resolution=8 8 4", "Time/delt_max=1e-5",
                                "Time/max_Timesteps=3",
                                "DataArchiver/save[1]/@label=g.velocity_star"});
  const double end = workspace.outputs().at(3);
  int on_floor = 0;
  for (const auto& [node, speed] : workspace.values("g.velocity_star")) {
    if (node[1] != 0) continue;
    EXPECT_NEAR(speed, node[0] / 8.0 * end, 1e-18);
    ++on_floor;
  }
  EXPECT_GE(on_floor, 9 * 4);

  for (const auto& [value, fault] :
       {std::pair("x", "needs three components"), {"[sqrt(x - 0.5), 0, 0]", "is not finite at"}}) {
    const Finished run =
        workspace.run({shipped_input("mpm"), "--set",
                       std::string("Grid/BoundaryConditions/Face[1]/BCType/@value=") + value});
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {fault}));
  }
}

/// A column between mirrors stands on a wall, and gravity is switched on. It swings about its
/// static state with the period 4 L / c.
TEST(Mpm, AColumnSwingsAtTheSpeedOfItsWaves) {
  const std::string model = alone + "constitutive_model/";
  const std::vector<std::pair<Arguments, double>> cases{
      {{"MPM/interpolator=linear"}, 4e5 + 4e5 / 3},
      {{model + "@type=comp_mooney_rivlin", model + "bulk_modulus=", model + "shear_modulus=",
        model + "he_constant_1=1e5", model + "he_constant_2=2e4", model + "he_PR=0.3"},
       4 * 1.2e5 * 0.7 / 0.4}};
  for (const auto& [changes, stiffness] : cases) {
    const double quarter = 0.75 / std::sqrt(stiffness / 900);
    const Workspace workspace;
    workspace.simulate(
        shipped_input("mpm"),
        block_alone() + changes +
            Arguments{"Grid/Level/Box/resolution=1 40 1", "Grid/Level/Box/patches=1 4 1",
                      "Grid/Level/periodic=1 0 0", "Grid/BoundaryConditions/Face[3]/@side=z+",
                      "Grid/BoundaryConditions/Face[3]/BCType/@id=0",
                      "Grid/BoundaryConditions/Face[3]/BCType/@label=Symmetric",
                      "Grid/BoundaryConditions/Face[3]/BCType/@var=symmetry",
                      alone + "geom_object/box/min=0 0 0", alone + "geom_object/box/max=1 0.75 0.5",
                      "PhysicalConstants/gravity=0 -0.1 0",
                      "Time/maxTime=" + std::to_string(2.5 * quarter)});
    const double weight = 900 * 0.375 * 0.1;
    for (const Arguments& row : table_of(workspace.read("out/TotalMomentum.dat"), '\t')) {
      const double time = std::stod(row[0]);
      const double momentum = std::stod(row[1].substr(row[1].find(' ', 1)));
      // The pull on the wall rises evenly, so the momentum is made of parabolas.
      const double phase = std::fmod(time / quarter, 2);
      const double exact =
          -(time < 2 * quarter ? 1 : -1) * weight * quarter * phase * (1 - phase / 2);
      ASSERT_NEAR(momentum, exact, 0.02 * weight * quarter) << time;
    }
  }
}

TEST(Mpm, ContactKeepsMomentumAndNearlyEnergy) {
  const Workspace workspace;
  workspace.simulate(
      shipped_input("mpm"),
      {"Grid/BoundaryConditions=", "Grid/Level/periodic=1 1 1", "Grid/Level/Box/resolution=12 12 4",
       "PhysicalConstants/gravity=0 0 0", "Time/maxTime=0.1", "Time/timestep_multiplier=0.2"});
  const std::vector<double> momentum = workspace.reduction("TotalMomentum");
  EXPECT_NEAR(momentum.back(), momentum.front(), 1e-12 * momentum.front());
  EXPECT_GT(workspace.reduction("TotalMomentum_1").back(), 0.1 * momentum.front());
  const double first = workspace.reduction("KineticEnergy").front();
  const double stored = workspace.reduction("StrainEnergy").back();
  EXPECT_GT(stored, 0.05 * first);
  EXPECT_NEAR(workspace.reduction("KineticEnergy").back() + stored, first, 0.2 * first);
}

TEST(Mpm, GivesTheSameBitsOnAnyLayoutAcrossMovesAndRestarts) {
  const Arguments model{"Grid/Level/Box/resolution=12 10 4",
                        "Grid/Level/periodic=1 0 0",
                        "Time/max_Timesteps=24",
                        ball + "geom_object/velocity=30 -9 -1",
                        block + "geom_object/velocity=25 0 0",
                        block + "geom_object/res=3 2 1",
                        "DataArchiver/outputInterval=",
                        "DataArchiver/outputTimestepInterval=8",
                        "DataArchiver/checkpoint/@timestepInterval=10",
                        "DataArchiver/checkpoint/@cycle=9"};
  const Arguments moving{"Grid/Level/Box/patches=4 3 2", "LoadBalancer/@type=DLB",
                         "LoadBalancer/dynamicAlgorithm=random", "LoadBalancer/timestepInterval=3"};
  const Workspace workspace;
  workspace.simulate(shipped_input("mpm"), model + Arguments{"Grid/Level/Box/patches=1 1 1"}, 1,
                     {"--threads", "1"});
  workspace.simulate(shipped_input("mpm"), model + moving, 3,
                     {"--threads", "2", "--ranks-per-group", "1"});
  succeed(workspace, {"compare", "out.000", "out.001"});
  succeed(workspace, {"--restart", "out.001", "--checkpoint", "0", "--devices", two_devices()}, 2);
  expect_rest_of(workspace, "out.000", "out.002", 11);
}

/// Cells cost nothing here, so only particles can make a load uneven. A move must also repay its
/// time, so the run grows until one does.
TEST(Mpm, ParticlesCountInTheBalanceOfTheLoad) {
  for (const int steps : {20, 80, 320}) {
    const Workspace workspace;
    Arguments changes = block_alone() + Arguments{alone + "geom_object/box/max=0.45 0.45 0.25",
                                                  "Grid/Level/Box/patches=6 6 3",
                                                  "Time/max_Timesteps=" + std::to_string(steps)};
    for (const std::string tag :
         {"@type=PLB", "timestepInterval=2", "cellCost=0", "patchCost=0", "extraCellCost=0"}) {
      changes.push_back("LoadBalancer/" + tag);
    }
    workspace.simulate(shipped_input("mpm"), changes, 2,
                       {"--report", "report", "--devices", "none"});
    if (nlohmann::json::parse(workspace.read("report"))["migrated_patches"] > 0) return;
  }
  ADD_FAILURE() << "no patch has moved";
}

TEST(Mpm, SavesAndBoundsEachMaterialAsTheInputSays) {
  const Workspace workspace;
  workspace.simulate(shipped_input("mpm"),
                     {"Time/max_Timesteps=1", "DataArchiver/save[4]/@material=1",
                      "DataArchiver/save[5]/@label=g.velocity_star",
                      "Grid/BoundaryConditions/Face[1]/BCType/@id=1",
                      "Grid/BoundaryConditions/Face[1]/BCType/@value=3 0 0"});
  EXPECT_EQ(workspace.values("g.velocity_star_1").at({12, 0, 2}), 3);
  EXPECT_EQ(workspace.values("g.velocity_star_0").at({12, 0, 2}), 0);
  EXPECT_EQ(column_of(workspace, "p.velocity_1", 1).size(), 38 * 14 * 14U);
  EXPECT_EQ(workspace.run({"extract", "out", "p.velocity_0"}).status, 2);
  EXPECT_EQ(workspace.values("g.mass").at({12, 3, 2}), workspace.values("g.mass_1").at({12, 3, 2}));
}

/// The floor slides under a block at rest, whose lowest particles lie in the cell above it.
TEST(Mpm, SavesTheGradientOfTheVelocity) {
  const Workspace workspace;
  workspace.simulate(
      shipped_input("mpm"),
      block_alone() + Arguments{"Grid/Level/Box/resolution=8 8 4", "Time/max_Timesteps=1",
                                "Grid/BoundaryConditions/Face[1]/BCType/@value=3 0 0",
                                "DataArchiver/save[6]/@label=p.velocityGradient"});
  EXPECT_NEAR(column_of(workspace, "p.velocityGradient", 2).at(0), -3 * 8, 1e-9);
}

/// A mirror carries the block. The ball has none, but at the floor it shares the block's velocity.
TEST(Mpm, ForcesThatAMirrorTakesDoNotPassThroughContact) {
  const std::string floor = "Grid/BoundaryConditions/Face[1]/BCType/";
  const Workspace workspace;
  workspace.simulate(
      shipped_input("mpm"),
      {"Time/max_Timesteps=3", "DataArchiver/outputLastTimestep=true",
       "DataArchiver/save[5]/@label=g.velocity_star", "PhysicalConstants/gravity=0 0 0",
       block + "geom_object/velocity=0 -1 0", floor + "@id=1", floor + "@label=Symmetric",
       floor + "@var=symmetry", floor + "@value="});
  int nodes = 0;
  for (const Arguments& row : table_of(workspace.csv("g.velocity_star_0"), ',')) {
    if (row[1] != "0") continue;
    ++nodes;
    ASSERT_EQ(std::stod(row[4]), 0);
  }
  EXPECT_EQ(nodes, 25 * 13);
}

TEST(Mpm, AnInvertedParticleEndsTheRunAndIsNamed) {
  const Arguments unstable =
      with_changes({"Grid/Level/Box/resolution=12 12 4", "Time/max_Timesteps=1",
                    "Grid/BoundaryConditions/Face[1]/BCType/@value=0 1e9 0"});
  const Finished one = Workspace().run(Arguments{shipped_input("mpm")} + unstable);
  const Finished three = Workspace().run(Arguments{shipped_input("mpm")} + unstable, 3);
  EXPECT_EQ(one.status, 1);
  EXPECT_EQ(three.status, 1);
  ASSERT_TRUE(
      mentions(one.errors, {"error: in step", ", particle ", " at [", "has turned inside out"}));
  EXPECT_TRUE(mentions(three.errors, {one.errors.substr(one.errors.find("error: in step"))}));
}

TEST(Mpm, WaterDropsItsInvertedParticlesAndSaysSo) {
  const std::string model = alone + "constitutive_model/";
  const Workspace workspace;
  const Finished run = workspace.simulate(
      shipped_input("mpm"),
      block_alone() +
          Arguments{"Grid/Level/Box/resolution=6 6 2", "Time/max_Timesteps=3", "Time/delt_max=1e-9",
                    "Grid/BoundaryConditions/Face[1]/BCType/@value=0 3e8 0", model + "@type=water",
                    model + "shear_modulus=", model + "viscosity=0", model + "gamma=1",
                    "MPM/minimum_subcycles_for_F=-1"},
      2, {"--report", "report"});
  EXPECT_TRUE(mentions(run.errors, {"warning: in step 1, particle ", "inside out in", "'block'"}));
  const auto report = nlohmann::json::parse(workspace.read("report"));
  EXPECT_GT(report["particles_discarded"], 0);
  EXPECT_EQ(report["particles"].get<int>() + report["particles_outside"].get<int>() +
                report["particles_discarded"].get<int>(),
            10 * 4 * 2);
}

/// Powers of two change no rounding. The particles then weigh under 1e-20.
TEST(Mpm, GivesTheSameResultInOtherUnits) {
  const auto kinetic_energy = [](double length) {
    const auto scaled = [&](double x, double y, double z) {
      return fmt::format("{} {} {}", x * length, y * length, z * length);
    };
    const Workspace workspace;
    workspace.simulate(
        shipped_input("mpm"),
        block_alone() + Arguments{"Grid/Level/Box/resolution=6 6 2", "Time/max_Timesteps=20",
                                  "Grid/Level/Box/upper=" + scaled(1, 1, 0.5),
                                  alone + "geom_object/box/min=" + scaled(0.1, 0, 0),
                                  alone + "geom_object/box/max=" + scaled(0.9, 0.3, 0.3),
                                  alone + "geom_object/velocity=1 -2 0",
                                  fmt::format("PhysicalConstants/gravity=0 {} 0", -9.81 / length)});
    return workspace.reduction("KineticEnergy").back() / (length * length * length);
  };
  const double in_metres = kinetic_energy(1);
  EXPECT_GT(in_metres, 1);
  EXPECT_DOUBLE_EQ(kinetic_energy(0x1p-24), in_metres);
}

TEST(Mpm, RefusesABodyThatWouldHaveNoParticle) {
  const std::string box = block + "geom_object/box/";
  const std::vector<std::pair<Arguments, Arguments>> cases{
      {{box + "min=10 0 0", box + "max=90 30 30"}, {"'block' gets no particle", "along x"}},
      {{box + "min=0 0 -2", box + "max=1 1 0"}, {"'block' gets no particle", "along z"}},
      {{box + "max=0.9 0.01 0.3", block + "@name="}, {"material 1 gets no particle", "no seed"}},
      {{ball + "geom_object/difference/sphere[2]/radius=0.3"}, {"'ball' gets no particle"}},
      {{"MPM/minimum_particle_mass=0.009"}, {"'block' would lose all its particles"}}};
  for (const auto& [changes, parts] : cases) {
    EXPECT_TRUE(mentions(faults_of_changed("mpm", changes), parts));
  }
  EXPECT_EQ(faults_of_changed("mpm", {box + "max=0.115 0.011 0.011"}), "");
}

/// Two bodies in one place move against each other. Particles take what the nodes gain after the
/// first pass, so only without that pass do they get the common velocity.
TEST(Mpm, OneOrTwoStepChoosesThePassesOfContact) {
  for (const int passes : {1, 2}) {
    const Workspace workspace;
    workspace.simulate(shipped_input("mpm"),
                       {"Grid/BoundaryConditions=", "Grid/Level/periodic=1 1 1",
                        "Grid/Level/Box/resolution=2 2 2", "PhysicalConstants/gravity=0 0 0",
                        "Time/max_Timesteps=1", ball + "geom_object/difference=",
                        ball + "geom_object/box/min=0 0 0", ball + "geom_object/box/max=1 1 1",
                        block + "geom_object/box/min=0 0 0", block + "geom_object/box/max=1 1 1",
                        "MaterialProperties/MPM/contact/OneOrTwoStep=" + std::to_string(passes)});
    EXPECT_NEAR(column_of(workspace, "p.velocity_1", 1).at(0), passes == 1 ? 0.55 : 0, 1e-14);
  }
  EXPECT_TRUE(mentions(faults_of_changed("mpm", {"MaterialProperties/MPM/contact/OneOrTwoStep=3"}),
                       {"Use 1 or 2"}));
}

TEST(Mpm, RefusesPhysicsThatItLacksAndPassesOverAnalysis) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {{"MPM/interpolator=cubicBS"}, "'cubicBS' rather than linear"},
      {{"MPM/time_integrator=implicit"}, "'implicit' rather than explicit"},
      {{"SimulationComponent/@type=amrmpm"}, "not supported"},
      {{ball + "constitutive_model/@type=Arenisca3"}, "not supported"},
      {{"MPM/nodes8or27=27"}, "a retired setting (now <interpolator>)"},
      {{"MaterialProperties/MPM/contact/type=friction"}, "now friction_bard or friction_LR"},
      {{"DataArchiver/save[1]/@label=CenterOfMassVelocity"}, "Save 'TotalMomentum'"},
      {{"MPM/boundary_traction_faces=[xminus, up]"}, "no list of different sides"},
      {{ball + "constitutive_model/he_PR=0.5"}, "out of range"},
      {{block + "geom_object/res=2 0 2"}, "out of range"},
      {{block + "density=0"}, "<density> is 0"},
      {{"DataArchiver/save[4]/@material=2"}, "no material that exists"}};
  for (const auto& [changes, complaint] : cases) {
    const Finished run =
        Workspace().run(Arguments{shipped_input("mpm"), "--check"} + with_changes(changes));
    EXPECT_EQ(run.status, 2) << complaint;
    EXPECT_TRUE(mentions(run.errors, {complaint}));
  }
  const Finished run = Workspace().simulate(
      shipped_input("mpm"),
      {"DataAnalysis/Module/@name=planeAverage", "DataAnalysis/Module/timeStart=0"}, 1,
      {"--check"});
  EXPECT_TRUE(mentions(run.errors, {"the analysis module 'planeAverage' is skipped"}));
}

}  // namespace
}  // namespace selvage::test::solids
