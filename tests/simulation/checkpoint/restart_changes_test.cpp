// A change of the input at a restart acts, or is refused by name.
#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

/// A run of two steps in "out.000", with a checkpoint at its end.
class ChangedRestart : public testing::Test {
 protected:
  void start(const std::string& input, const Arguments& settings) const {
    workspace_.simulate(
        input,
        settings + Arguments{"Time/max_Timesteps=2", "DataArchiver/checkpoint/@lastTimestep=true",
                             "DataArchiver/outputLastTimestep=true"},
        1, {"--threads", "1"});
  }
  Finished resume(const Arguments& changes, int ranks = 1,
                  const Arguments& from = {"--restart", "out.000"}) const {
    return workspace_.run(from + Arguments{"--threads", "1"} +
                              with_changes(changes + Arguments{"Time/max_Timesteps=4"}),
                          ranks);
  }
  void expect_refusal(const Finished& run, const std::string& part) const {
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(mentions(run.errors, {part}));
    EXPECT_FALSE(std::filesystem::exists(workspace_.path() / "out.001"));
  }
  /// The result must differ from that of a plain restart.
  void expect_effect(const Arguments& changes, int ranks = 1) const {
    EXPECT_EQ(resume({}).status, 0);
    const Finished run = resume(changes, ranks);
    EXPECT_EQ(run.status, 0) << run.errors;
    EXPECT_TRUE(mentions(run.errors, {"act from step 3 on"}));
    EXPECT_EQ(workspace_.run({"compare", "out.001", "out.002", "--common-steps"}).status, 1);
  }

  Workspace workspace_;
};

TEST_F(ChangedRestart, OfParticles) {
  start(shipped_input("mpm"), {"Grid/Level/Box/resolution=8 8 4"});
  const std::string material = "MaterialProperties/MPM/material";
  expect_refusal(resume({material + "[1]/density=5000"}, 2),
                 "material[1]/density (1100, now 5000)");
  expect_refusal(resume({material + "[1]="}), "material (2 of them, now 1)");
  const std::string stiffer = material + "[2]/constitutive_model/bulk_modulus=4e7";
  expect_effect({stiffer, "Grid/Level/Box/patches=1 2 1"}, 2);
  // Its sound is nine times as fast, and the very first step must allow for that.
  const auto first_step = [&](const std::string& folder) {
    const auto time_in = [&](const std::string& run, std::size_t line) {
      return std::stod(table_of(workspace_.read(run + "/KineticEnergy.dat"), '\t').at(line).at(0));
    };
    return time_in(folder, 0) - time_in("out.000", 1);
  };
  EXPECT_LT(first_step("out.002"), first_step("out.001") / 2);
}

TEST_F(ChangedRestart, OfBoundaryValuesThatOnlyTheStartSets) {
  start(shipped_input("poisson1"), {});
  expect_refusal(resume({"Grid/BoundaryConditions/Face[1]/BCType/@value=5"}),
                 "Face[1]/BCType/@value (0, now 5)");
  expect_refusal(resume({"Time/initTime=1"}), "Time/initTime (0, now 1)");
  expect_refusal(resume({"Grid/Level/Box[3]/lower=1 1 0", "Grid/Level/Box[3]/upper=2 2.5 1"}),
                 "Box[3]/lower");
}

TEST_F(ChangedRestart, OfRadiation) {
  start(shipped_input("radiation"), {"Grid/Level/Box/resolution=5 5 5", "RMCRT/nDivQRays=2"});
  expect_refusal(resume({"Temperature=1000"}), "Temperature (");
  expect_effect({"RMCRT/nDivQRays=3"});
}

TEST_F(ChangedRestart, OfAClosureThatEachStepEvaluates) {
  start(shipped_input("taylor_green"),
        {"Grid/Level/Box/resolution=8 8 8", "Incompressible/smagorinsky=0.1"});
  expect_refusal(resume({"Incompressible/speed=2"}), "Incompressible/speed");
  expect_effect({"Incompressible/smagorinsky=0.2", "Incompressible/viscosity=0.02"});
}

TEST_F(ChangedRestart, OnARefinedGrid) {
  start(shipped_input("sedov_amr"), {"AMR/Regridder/max_levels=2"});
  expect_refusal(resume({"Euler/geom_object/energy=7"}), "Euler/geom_object/energy");
  EXPECT_EQ(resume({"Euler/pressure_jump=0.01", "Euler/cfl=0.3"}, 2).status, 0);
}

TEST_F(ChangedRestart, OfAnotherCaseBehindTheLink) {
  const Arguments small{"Grid/Level/Box/resolution=8 8 8"};
  start(shipped_input("diffusion"), small);
  workspace_.write("case.ups", workspace_.read("out/input.xml"));
  start(shipped_input("diffusion"), small + Arguments{"Diffusion/diffusivity=0.5"});
  const Finished wrong = resume({}, 1, {"case.ups", "--restart", "out"});
  EXPECT_EQ(wrong.status, 2);
  EXPECT_TRUE(mentions(wrong.errors, {"the input of out.000", "Diffusion/diffusivity (0.5, now"}));
  EXPECT_EQ(resume({}, 1, {"case.ups", "--restart", "out.001"}).status, 0);
}

TEST_F(ChangedRestart, MadeInTheFoldersOwnInput) {
  start(shipped_input("poisson1"), {});
  std::string input = workspace_.read("out/input.xml");
  workspace_.write("out/input.xml", input.replace(input.find("\"0.25\""), 6, "\"0.75\""));
  expect_refusal(resume({}), "(0.25, now 0.75)");
}

TEST(FormatVersion1, TellsChangesByTheInputInItsFolder) {
  const Workspace workspace("probe");
  std::filesystem::copy(source_folder() / "tests/fixtures/version_1", workspace.path() / "old",
                        std::filesystem::copy_options::recursive);
  const Arguments resume{"--restart", "old", "--set", "Time/max_Timesteps=7", "--set"};
  EXPECT_TRUE(mentions(succeed(workspace, resume + Arguments{"Memory/push=1"}).errors,
                       {"act from step 6 on: Memory"}));
  const Finished refused = workspace.run(resume + Arguments{"Memory/spoilt_step=0"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_TRUE(mentions(refused.errors, {"the initial 'flow'", "Memory"}));
}

}  // namespace
}  // namespace selvage::test
