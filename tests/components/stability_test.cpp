// A component's own step is stable, an unstable one is refused, and a blow-up ends with status 1.
#include <algorithm>
#include <cmath>

#include "tests/components/changed_input.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test::stability {
namespace {

const std::string box = "Grid/Level/Box/";

void expect_failure(const std::string& input, const Arguments& changes, const Arguments& parts,
                    int ranks = 1) {
  const Finished run =
      Workspace().run(Arguments{shipped_input(input)} + with_changes(changes), ranks);
  EXPECT_EQ(run.status, 1) << testing::PrintToString(changes);
  EXPECT_TRUE(mentions(run.errors, parts));
}

TEST(Stability, AConstantStepAboveTheLimitIsRefused) {
  const std::vector<std::pair<std::string, Arguments>> cases{
      {"diffusion", {"Diffusion/delt=1e-3"}},
      {"diffusion", {"Time/timestep_multiplier=1.2"}},
      {"diffusion", {"Time/delt_min=1e-3"}},
      {"burgers3d", {"Burgers3D/delt=0.1"}},
      {"hotspot", {"HotSpot/delt=0.01"}},
      {"tracers", {"Time/delt_max=0.5", "Time/timestep_multiplier=9"}}};
  for (const auto& [input, changes] : cases) {
    EXPECT_TRUE(mentions(faults_of_changed(input, changes), {input + " is stable only up to"}));
  }
  EXPECT_TRUE(mentions(faults_of_changed("diffusion", {"Diffusion/delt=0.5"}), {"4.06901e-05"}));
}

TEST(Stability, SoIsAFirstStepAfterARestart) {
  const Workspace workspace;
  workspace.simulate(shipped_input("diffusion"),
                     {"Time/max_Timesteps=1", "DataArchiver/checkpoint/@lastTimestep=true"});
  const Finished run = workspace.run({"--restart", "out", "--set", "Time/max_Timesteps=2", "--set",
                                      "Time/override_restart_delt=1e-3"});
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(mentions(run.errors, {"stable only up to", "<override_restart_delt>"}));
}

TEST(Stability, WhatCountsIsTheStepAsItIsTaken) {
  for (const Arguments& changes :
       {Arguments{"Diffusion/delt=1", "Time/delt_max=4e-5"},
        Arguments{"Diffusion/delt=1", "Time/timestep_multiplier=4e-5"},
        Arguments{"Diffusion/delt=0.00390625", box + "resolution=8 8 1", box + "patches=1 1 1",
                  box + "upper=1 1 1e-3", "Grid/Level/periodic=0 0 1"}}) {
    EXPECT_EQ(faults_of_changed("diffusion", changes), "");
  }
}

TEST(Stability, AVaryingStepAboveTheLimitEndsTheRun) {
  const Arguments one_step{box + "patches=2 1 1", "Time/max_Timesteps=1", "Time/delt_max=0"};
  const Arguments vortex = one_step + Arguments{box + "resolution=8 8 1"};
  const Arguments solids = one_step + Arguments{box + "resolution=6 6 2"};
  expect_failure("taylor_green", vortex + Arguments{"Time/timestep_multiplier=2"},
                 {"stability limit"}, 2);
  expect_failure("mpm", solids + Arguments{"Time/timestep_multiplier=3"}, {"stability limit"});
  expect_failure("mpm", solids + Arguments{"Time/delt_min=0.005"}, {"stability limit"});
  expect_failure("lulesh", {box + "resolution=8 8 8", "Time/timestep_multiplier=3"},
                 {"stability limit"});
}

TEST(Stability, BurgerEndsWhenItOutgrowsItsStart) {
  expect_failure("burger", {box + "resolution=16 16 16", "Burger/delt=0.002", "Time/maxTime=0.2"},
                 {"'u' is"});
}

TEST(Stability, TracersKeepToTheirCirclesAtTheirOwnStep) {
  const Workspace workspace;
  workspace.simulate(shipped_input("tracers"),
                     {"Time/delt_max=0.5", "DataArchiver/outputLastTimestep=true"});
  const Table start = table_of(workspace.csv("tracer.x", {"--step", "0"}), ',');
  const Table end = table_of(workspace.csv("tracer.x"), ',');
  ASSERT_EQ(end.size(), start.size());
  const auto radius = [](const Arguments& row) {
    return std::hypot(std::stod(row[1]) - 0.5, std::stod(row[2]) - 0.5);
  };
  EXPECT_NEAR(radius(end[1]) / radius(start[1]), 1, 1e-3);
}

std::vector<double> energies_in(const Workspace& workspace) {
  std::vector<double> energies = workspace.reduction("KineticEnergy");
  const std::vector<double> stored = workspace.reduction("StrainEnergy");
  for (std::size_t n = 0; n < energies.size(); ++n) energies[n] += stored.at(n);
  return energies;
}

void expect_no_gain(const Arguments& changes) {
  const Workspace workspace;
  workspace.simulate(shipped_input("mpm"), changes, 1, {"--threads", "1"});
  const std::vector<double> energies = energies_in(workspace);
  EXPECT_LT(std::ranges::max(energies), 1.01 * energies.front());
  EXPECT_GT(energies.back(), 0.3 * energies.front());
}

const std::string material = "MaterialProperties/MPM/material/";
const std::string body = material + "geom_object/";

/// A flat block hits the floor at 3 m/s.
Arguments bounce() {
  return {"MaterialProperties/MPM/material[1]=",
          "MaterialProperties/MPM/contact=",
          "PhysicalConstants/gravity=0 0 0",
          "Grid/BoundaryConditions/Face[2]=",
          "Grid/Level/periodic=0 0 1",
          box + "upper=1 1 0.05",
          box + "resolution=20 20 1",
          box + "patches=2 1 1",
          body + "box/min=0.3 0.1 0",
          body + "box/max=0.7 0.4 1",
          body + "res=2 2 1",
          body + "velocity=1 -3 0",
          "DataArchiver/outputInterval=9"};
}

TEST(Stability, MpmsOwnStepIsStable) {
  expect_no_gain({box + "resolution=12 12 6", "PhysicalConstants/gravity=0 0 0",
                  "Time/timestep_multiplier=1", "Time/maxTime=0.06"});
  expect_no_gain(bounce() + Arguments{"Time/timestep_multiplier=1", body + "res=5 5 1"});
}

TEST(Stability, MpmsStrongDampingStopsABody) {
  const Workspace workspace;
  workspace.simulate(shipped_input("mpm"), bounce() + Arguments{"MPM/artificial_damping_coeff=1e5",
                                                                "Time/max_Timesteps=9"});
  EXPECT_LT(energies_in(workspace).back(), 1e-10);
}

TEST(Stability, MpmsLinearWeightsEndTheRunAtAnyStepAndGimpCuresThem) {
  for (const std::string multiplier : {"0.4", "0.1"}) {
    const Arguments changes = bounce() + Arguments{"Time/timestep_multiplier=" + multiplier};
    expect_failure("mpm", changes + Arguments{"MPM/interpolator=linear"},
                   {"<interpolator>gimp</interpolator>"}, multiplier == "0.4" ? 2 : 1);
  }
  expect_no_gain(bounce());
}

TEST(Stability, MpmEndsWhenItGainsEnergyThoughNoParticleInverts) {
  expect_failure("mpm",
                 {box + "resolution=12 12 6", "Time/timestep_multiplier=2.4", "Time/maxTime=0.06"},
                 {"have gained energy", "<timestep_multiplier>"});
}

TEST(Stability, MpmTakesEnergyFromAMovingWallAndFromGravity) {
  const Arguments at_rest =
      bounce() + Arguments{body + "velocity=0 0 0", "Time/maxTime=0.05", body + "box/min=0.3 0 0"};
  for (const char* drive :
       {"Grid/BoundaryConditions/Face/BCType/@value=0.5 1 0", "PhysicalConstants/gravity=0 -9.81 0",
        "PhysicalConstants/gravity=0 -1e-9 0"}) {
    const Workspace workspace;
    workspace.simulate(shipped_input("mpm"), at_rest + Arguments{drive});
    const std::vector<double> kinetic = workspace.reduction("KineticEnergy");
    EXPECT_GT(std::ranges::max(kinetic), 5 * kinetic.front()) << drive;
  }
}

}  // namespace
}  // namespace selvage::test::stability
