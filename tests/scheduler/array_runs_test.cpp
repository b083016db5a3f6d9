// Arrays, tables and lists of fields, in whole runs of tests/programs/arrays.cpp.
#include <iterator>
#include <sstream>

#include "tests/support/resuming.hpp"

namespace selvage::test {
namespace {

std::string mixture_input() { return source_folder() / "tests/programs/mixture.ups"; }
std::string grains_input() { return source_folder() / "tests/programs/grains.ups"; }

/// By line and member.
std::vector<std::vector<double>> members_of(const Workspace& workspace, const std::string& name) {
  std::vector<std::vector<double>> lines;
  for (const auto& row : table_of(workspace.read("out/" + name + ".dat"), '\t')) {
    std::istringstream numbers(row.back());
    lines.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  return lines;
}

/// Checks a run of `mixture` against its plain fields, and returns its exact sums.
std::string checked_mixture(const Workspace& workspace, const Arguments& changes, int ranks = 1,
                            const Arguments& options = {}) {
  SCOPED_TRACE(testing::PrintToString(changes + options));
  std::filesystem::remove_all(workspace.path() / "out");
  workspace.simulate(mixture_input(), changes, ranks, options + Arguments{"--threads", "1"});
  EXPECT_EQ(workspace.reduction("mismatch"), std::vector(6, 0.0));
  EXPECT_EQ(members_of(workspace, "mass").back().back(), workspace.reduction("last_mass").back());
  const std::vector<double> counts = members_of(workspace, "counts").back();
  EXPECT_EQ(counts.at(0) + counts.at(1) + counts.at(2), 3 * 12 * 12 * 12);
  EXPECT_GT(counts.at(2), 0);
  return workspace.read("out/mass.dat") + workspace.read("out/counts.dat");
}

std::string errors_of_mixture(const Arguments& changes, const Arguments& options, int status) {
  const Finished run =
      Workspace("arrays").run(Arguments{mixture_input()} + with_changes(changes) + options);
  EXPECT_EQ(run.status, status) << run.errors;
  return run.errors;
}

TEST(Arrays, EqualSeparateFieldsHoweverTheyRun) {
  const Workspace workspace("arrays");
  const std::string plain = checked_mixture(workspace, {});
  const Arguments emulated{"--devices", "emulated:2"};
  EXPECT_EQ(checked_mixture(workspace, {"mixture/how=loop"}, 3), plain);
  EXPECT_EQ(checked_mixture(workspace, {}, 1, {"--check-access"}), plain);
  EXPECT_EQ(checked_mixture(workspace, {}, 1, {"--scratchpad", "8KiB"}), plain);
  EXPECT_EQ(checked_mixture(workspace, {}, 1, emulated + Arguments{"--device-memory", "150KiB"}),
            plain);
  EXPECT_EQ(checked_mixture(workspace, {"mixture/how=host"}, 1, emulated), plain);
  EXPECT_EQ(
      checked_mixture(workspace, {"mixture/how=general", "DataArchiver/save[6]/@label=patches"}, 1,
                      emulated),
      plain);
  EXPECT_EQ(members_of(workspace, "patches").back(), (std::vector{0.0, 0.0, 12.0}));
}

TEST(Arrays, AreConservedOnARefinedGrid) {
  const Workspace workspace("arrays");
  const std::string regridder = "AMR/Regridder/";
  const Arguments refined{"mixture/closed=true",
                          "Grid/BoundaryConditions=",
                          regridder + "@type=Tiled",
                          regridder + "max_levels=2",
                          regridder + "cell_refinement_ratio=[[2,2,2]]",
                          regridder + "min_patch_size=[[4,4,4]]",
                          regridder + "min_boundary_cells=[1,1,1]",
                          regridder + "max_timestep_interval=2"};
  const std::string plain = checked_mixture(workspace, refined);
  const std::size_t fine_cells = workspace.values("Y", {"--level", "1"}).size();
  EXPECT_GT(fine_cells, 0U);
  EXPECT_LT(fine_cells, 24U * 24 * 24);
  const auto mass = members_of(workspace, "mass");
  for (int member = 0; member < 3; ++member)
    EXPECT_NEAR(mass.back().at(member) / mass.front().at(member), 1, 1e-14);
  EXPECT_EQ(checked_mixture(workspace, refined, 2, {"--devices", "emulated:2"}), plain);
}

TEST(Arrays, KeepTheirMembersInFilesAndAcrossARestart) {
  const Workspace workspace("arrays");
  checked_mixture(workspace, {});
  EXPECT_TRUE(workspace.csv("Y").starts_with("i,j,k,Y_a,Y_b,Y_c\n"));
  const Arguments restart{"--restart", "out", "--checkpoint", "0"};
  succeed(workspace, restart + with_changes({"DataArchiver/filebase=resumed"}), 2);
  expect_rest_of(workspace, "out", "resumed", 4);

  const Finished swapped = workspace.run(restart + with_changes({"mixture/members=a c b"}));
  EXPECT_EQ(swapped.status, 2);
  EXPECT_TRUE(mentions(swapped.errors, {"(a b c)", "(a c b)"}));

  succeed(workspace,
          Arguments{mixture_input()} + with_changes({"DataArchiver/filebase=other",
                                                     "mixture/diffusivity/values=0.1 0.06 0.02"}));
  EXPECT_TRUE(mentions(workspace.run({"compare", "out", "other"}).out, {"component b:"}));
}

TEST(Arrays, ReportWrongUses) {
  EXPECT_TRUE(mentions(
      errors_of_mixture({"mixture/how=loop", "mixture/fault=member"}, {"--check-access"}, 1),
      {"step Y", " 3 of ", "which has 3"}));
  EXPECT_TRUE(mentions(errors_of_mixture({"mixture/fault=material"}, {"--check-access"}, 1),
                       {"step w", "field 3 of the list that starts with 'w_0'"}));
  EXPECT_TRUE(mentions(errors_of_mixture({"mixture/fault=sums"}, {}, 1),
                       {"runs over 3 members, but 'few' has 2"}));
  EXPECT_TRUE(mentions(errors_of_mixture({"mixture/fault=scratchpad"}, {}, 1),
                       {"'step w' takes a list of fields in a scratchpad"}));
}

TEST(Arrays, LieOnFacesAndTravelWithParticles) {
  const Workspace workspace("arrays");
  workspace.simulate(grains_input(), {}, 2, {"--devices", "emulated:2", "--threads", "1"});
  // Each of the 8 particles starts with 100 s + i, and gains s + 1 in each of 4 steps.
  const Table load = table_of(workspace.csv("load"), ',');
  ASSERT_EQ(load.size(), 9U);
  EXPECT_EQ(load[0], (Arguments{"id", "load_sand", "load_silt", "load_clay"}));
  for (int n = 0; n < 8; ++n) {
    for (int s = 0; s < 3; ++s)
      EXPECT_EQ(std::stod(load[n + 1][s + 1]), 100 * s + n % 4 + 4 * (s + 1));
  }
  EXPECT_EQ(members_of(workspace, "total").back(), (std::vector{44.0, 876.0, 1708.0}));
  // Every member is normal to the wall, whereas of a vector only one would change its sign.
  EXPECT_TRUE(
      workspace.csv("before").starts_with("i,j,k,before_0,before_1,before_2\n0,0,0,-2,-3,-4\n"));
  for (const auto& [cell, value] : workspace.values("u")) {
    const double x = (cell[0] + 0.5) / 4;
    const double y = (cell[1] + 0.5) / 2;
    EXPECT_NEAR(value, x + 2 * y + 4 * x * y, 1e-14);
  }
  succeed(workspace, {"--restart", "out", "--checkpoint", "0", "--check-access", "--set",
                      "DataArchiver/filebase=resumed"});
  expect_rest_of(workspace, "out", "resumed", 3);

  const Finished few = workspace.run({grains_input(), "--set", "grains/given=2"});
  EXPECT_EQ(few.status, 1);
  EXPECT_TRUE(mentions(few.errors, {"2 values for 'load', which has 3 members"}));
}

TEST(Tables, MustFitOnEachDevice) {
  const Finished run = Workspace("arrays").run(
      {grains_input(), "--devices", "emulated:1", "--device-memory", "512KiB"});
  EXPECT_EQ(run.status, 2);
  EXPECT_TRUE(mentions(run.errors, {"the tables need 1", "MiB"}));
}

}  // namespace
}  // namespace selvage::test
