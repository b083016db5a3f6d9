#include <csignal>

#include "tests/components/boundary_elements/tables.hpp"
#include "tests/components/rcs/bodies.hpp"
#include "tests/components/rcs/mie.hpp"
#include "tests/support/problems.hpp"

namespace selvage::test {
namespace {

constexpr double degree = std::numbers::pi / 180;

std::string rcs_input(const std::string& block) {
  return R"(<Uintah_specification> <SimulationComponent type="rcs"/>
    <DataArchiver> <filebase>out</filebase> <outputTimestepInterval>1</outputTimestepInterval>
      <save label="solve_residual"/> <save label="factor_bytes"/> </DataArchiver>
    <RCS>)" +
         block + "</RCS> </Uintah_specification>";
}

std::string frequencies_of(std::initializer_list<double> wavenumbers) {
  std::ostringstream text;
  text.precision(17);
  for (const double k : wavenumbers) text << k * 299792458 / (360 * degree) << ' ';
  return "<frequency>" + text.str() + "</frequency>";
}

std::string angles(const std::string& name, double first, double last, int count) {
  return '<' + name + "><first>" + std::to_string(first) + "</first><last>" + std::to_string(last) +
         "</last><count>" + std::to_string(count) + "</count></" + name + '>';
}

/// A run on this body, with these further tags.
class RadarRun : public Workspace {
 public:
  RadarRun(const bem::Surface& body, const std::string& tags, int ranks = 1,
           const Arguments& options = {}) {
    write("body.stl", binary_stl(body));
    write("in.ups", rcs_input("<mesh>body.stl</mesh><residual_rows>100</residual_rows>" + tags));
    simulate("in.ups", {}, ranks, options);
  }
  std::vector<double> operator[](const std::string& column) const {
    return csv_column(*this, "rcs_000001.csv", column);
  }
  std::vector<double> vtk_array(const std::string& file, const std::string& name) const {
    const std::string text = read("out/" + file);
    std::istringstream numbers(text.substr(text.find('>', text.find("Name=\"" + name + '"')) + 1));
    return {std::istream_iterator<double>(numbers), {}};
  }
};

void expect_all_near(const std::vector<double>& a, const std::vector<double>& b, double error) {
  ASSERT_EQ(a.size(), b.size());
  ASSERT_FALSE(a.empty());
  for (std::size_t n = 0; n < a.size(); ++n) EXPECT_NEAR(a[n], b[n], error) << n;
}

TEST(Rcs, NeedsOnlyItsOwnBlockAndTakesListsAndRanges) {
  const Workspace workspace;
  workspace.write("plate.obj", "v 0 0 0\nv .4 0 0\nv .4 .4 0\nv 0 .4 0\nf 1 2 3 4\n");
  workspace.write("in.ups", R"(<Uintah_specification> <SimulationComponent type="rcs"/>
    <DataArchiver> <filebase>out</filebase> </DataArchiver>
    <RCS> <mesh>plate.obj</mesh> <theta>10, 45</theta> <phi> <first>5</first> <last>6</last> </phi>
      <frequency> <first>1e7</first> <last>3e7</last> <count>3</count> </frequency>
    </RCS> </Uintah_specification>)");
  for (const Arguments& more : {Arguments{}, {"DataArchiver/outputTimestepInterval=1"}}) {
    const Finished run = workspace.simulate("in.ups", more);
    EXPECT_EQ(run.errors, "");
    EXPECT_TRUE(mentions(run.out, {"0.4 m long, 2 triangles, 4 edges on rims, 1 unknowns"}));
    const auto column = [&](const char* name) {
      return csv_column(workspace, "rcs_000002.csv", name);
    };
    EXPECT_EQ(column("frequency"), std::vector(4, 2e7));
    EXPECT_EQ(column("theta"), (std::vector<double>{10, 10, 45, 45}));
    EXPECT_EQ(column("phi"), (std::vector<double>{5, 6, 5, 6}));
  }
}

TEST(Rcs, TheShippedSphereHasMiesPatterns) {
  const Workspace workspace;
  EXPECT_EQ(workspace.simulate(shipped_input("rcs_sphere"), {}).errors, "");
  const Mie mie(50e6 * 360 * degree / 299792458);
  EXPECT_TRUE(
      workspace.read("out/rcs_000001.csv").starts_with("frequency,theta,phi,VV,HH,VH,HV\n"));
  const auto column = [&](const char* name) {
    return csv_column(workspace, "bistatic_000001.csv", name);
  };
  const std::array table{column("phi"), column("receiver_phi"), column("VV"), column("HH"),
                         column("VH")};
  ASSERT_EQ(table[0].size(), 19U * 73);
  for (std::size_t n = 0; n < table[0].size(); ++n) {
    const auto [vv, hh] = mie.cross_sections((table[1][n] - table[0][n]) * degree);
    ASSERT_NEAR(table[2][n], vv, 0.1);
    ASSERT_NEAR(table[3][n], hh, 0.1);
    ASSERT_LT(table[4][n], -60);
  }
  expect_all_near(csv_column(workspace, "rcs_000001.csv", "HH"),
                  std::vector(19, mie.cross_sections(0)[0]), 0.05);
  EXPECT_LT(workspace.reduction("solve_residual").at(0), 1e-3);
  EXPECT_TRUE(mentions(workspace.read("out/rcs_000001.svg"), {"50 MHz", "phi, degrees", "</svg>"}));
}

TEST(Rcs, CrossSectionAndCurrentsHoldAtAnInteriorResonance) {
  constexpr double k = 2.7516466;  // The polyhedron's own, which is a little above the sphere's.
  const bem::Surface sphere = bem::geodesic_sphere(1, 8);
  const RadarRun run(sphere, frequencies_of({k}) + angles("phi", 0, 90, 4) + "<currents/>");
  // The sphere of the same volume.
  double volume = 0;
  for (const bem::Triangle& each : sphere)
    volume += std::abs(dot(each.centre(), each.vector_area()));
  const double radius = std::cbrt(volume / (720 * degree));
  const Mie mie(k * radius);
  expect_all_near(run["VV"], std::vector(4, mie.cross_sections(0)[0] + 20 * std::log10(radius)),
                  0.1);

  const std::vector<double> currents = run.vtk_array("currents_000001.vtp", "V_magnitude");
  ASSERT_EQ(currents.size(), sphere.size());
  double squared_error = 0;
  for (std::size_t n = 0; n < sphere.size(); ++n) {
    const Vec3 at = sphere[n].centre();
    const double exact = mie.current(std::acos(at[0] / bem::length(at)), std::atan2(at[1], at[2]));
    squared_error += std::pow(currents[n] / exact - 1, 2) / static_cast<double>(sphere.size());
  }
  EXPECT_LT(std::sqrt(squared_error), 0.06);
}

/// Seen along its axis, a small disc is an electric dipole. From its edge, loops of current add a
/// magnetic one of half the strength.
TEST(Rcs, ADiscHasItsDipolesAtAHundredthOfAWavelengthAndBelow) {
  for (const std::string solver : {"hierarchical", "block_low_rank"}) {
    const RadarRun run(disc(16), frequencies_of({0.0314, 0.0006}) + angles("theta", 0, 90, 2) +
                                     angles("phi", 10, 10, 1) + "<solver>" + solver + "</solver>");
    for (const auto& [file, k] :
         {std::pair("rcs_000001.csv", 0.0314), {"rcs_000002.csv", 0.0006}}) {
      const double facing = 10 * std::log10(64 * std::pow(k, 4) / (9 * std::numbers::pi));
      expect_all_near(csv_column(run, file, "HH"), {facing, facing + 20 * std::log10(1.5)}, 0.15);
      EXPECT_LT(csv_column(run, file, "VV").at(1), facing - 100);
    }
  }
}

TEST(Rcs, GradingHalvesTheErrorAtARim) {
  const double exact = 10 * std::log10(64e-8 / (9 * std::numbers::pi));
  const std::string tags = frequencies_of({0.01}) + angles("theta", 0, 0, 1);
  const double plain = RadarRun(disc(10), tags + "<grade_edges>false</grade_edges>")["VV"].at(0);
  EXPECT_LT(std::abs(RadarRun(disc(10), tags)["VV"].at(0) - exact), std::abs(plain - exact) / 2);
}

/// A fin in the plane of symmetry, normal to the field, changes nothing if current can pass it.
TEST(Rcs, CurrentCrossesAJunction) {
  const bem::Surface wall = plate({0, -1, -1}, {0, 2, 0}, 8, {0, 0, 2}, 8);
  const bem::Surface fin = plate({0, -1, 0}, {0, 2, 0}, 8, {1, 0, 0}, 4);
  const std::string tags = frequencies_of({1.2}) + angles("phi", 0, 60, 3);
  expect_all_near(RadarRun(joined(fin, wall), tags)["VV"], RadarRun(wall, tags)["VV"], 0.05);
}

TEST(Rcs, AnglesPointTowardsTheRadarAndVIsAlongTheta) {
  const bem::Surface corner = joined(plate({0, 0, -1}, {1, 0, 0}, 8, {0, 0, 2}, 16),
                                     plate({0, 0, -1}, {0, 1, 0}, 8, {0, 0, 2}, 16));
  const std::vector<double> hh =
      RadarRun(corner, frequencies_of({5}) + angles("phi", 45, 225, 2))["HH"];
  EXPECT_GT(hh.at(0), hh.at(1) + 9);

  // A wire that leans from z towards y by the angle whose tangent is 1/2.
  const RadarRun wire(plate({}, {0, 0.002, -0.001}, 1, {0, 0.5, 1}, 20),
                      frequencies_of({2.7}) + angles("phi", 0, 0, 1));
  const double half = 20 * std::log10(0.5);
  EXPECT_NEAR(wire["VH"].at(0) - wire["VV"].at(0), half, 0.01);
  EXPECT_NEAR(wire["HV"].at(0), wire["VH"].at(0), 1e-6);
  EXPECT_NEAR(wire["HH"].at(0) - wire["VV"].at(0), 2 * half, 0.01);
}

TEST(Rcs, AllSolversAgreeAndEachHasTheSameBitsAnywhere) {
  const bem::Surface cube = quartered(quartered(sides_of_cube(6)));
  const std::string tags =
      frequencies_of({2.5}) + angles("theta", 20, 70, 2) + angles("phi", 0, 40, 3);
  const RadarRun dense(cube, tags + "<solver>dense</solver>");
  EXPECT_LT(dense.reduction("solve_residual").at(0), 1e-10);
  for (const char* solver : {"<solver>hierarchical</solver>", "<solver>block_low_rank</solver>"}) {
    const std::string chosen = tags + solver;
    const RadarRun alone(cube, chosen, 1, {"--threads", "1"});
    expect_all_near(alone["VV"], dense["VV"], 0.005);
    const RadarRun spread(cube, chosen, 2, {"--devices", two_devices(), "--device-memory", "4MiB"});
    EXPECT_EQ(spread.read("out/rcs_000001.csv"), alone.read("out/rcs_000001.csv"));
  }
}

TEST(Rcs, AScaleModelHasTheScaledCrossSection) {
  const std::string tags = angles("theta", 10, 50, 3) + angles("phi", 0, 0, 1);
  std::vector<double> scaled = RadarRun(disc(6), frequencies_of({1}) + tags)["HH"];
  for (double& value : scaled) value -= 60;
  const RadarRun model(disc(6), frequencies_of({1000}) + tags + "<scale>0.001</scale>");
  expect_all_near(model["HH"], scaled, 1e-4);
  EXPECT_TRUE(mentions(model.read("out/rcs_000001.svg"), {"theta, degrees"}));
}

TEST(Rcs, SolvesAgainIfTheResidualIsTooLarge) {
  const std::string tags = frequencies_of({3}) + angles("theta", 40, 40, 1) +
                           angles("phi", 0, 90, 2) + "<solver>block_low_rank</solver>";
  const RadarRun loose(bem::geodesic_sphere(1, 7), tags + "<tolerance>0.1</tolerance>");
  const RadarRun tight(bem::geodesic_sphere(1, 7), tags + "<tolerance>0.001</tolerance>");
  EXPECT_NEAR(loose.reduction("solve_residual").at(0) / tight.reduction("solve_residual").at(0), 1,
              1e-3);
}

TEST(Rcs, ASampleOfRowsAndDirectionsEstimatesTheResidual) {
  const RadarRun run(disc(14), frequencies_of({3}) + angles("theta", 0, 80, 400) + "<phi>20</phi>");
  const double sampled = run.reduction("solve_residual").at(0);
  run.simulate("in.ups", {"RCS/residual_rows=0"});
  EXPECT_NEAR(sampled / run.reduction("solve_residual").at(0), 1, 0.5);
}

TEST(Rcs, CheckForeseesTheMemory) {
  const RadarRun run(bem::geodesic_sphere(1, 12), frequencies_of({3}) + angles("phi", 0, 0, 1), 1,
                     {"--devices", "none"});
  const std::string printed = run.run({"in.ups", "--check"}).out;
  const std::size_t end = printed.find(" MiB for the factored matrix");
  ASSERT_NE(end, std::string::npos) << printed;
  const double foreseen = std::stod(printed.substr(printed.rfind(' ', end - 1))) * (1 << 20);
  EXPECT_NEAR(foreseen / run.reduction("factor_bytes").at(0), 1.4, 0.5);
}

TEST(Rcs, AListOfFrequenciesResumesAfterAKill) {
  const RadarRun whole(bem::geodesic_sphere(1, 6), frequencies_of({1, 1.2, 1.4, 1.6, 1.8, 2}));
  const Workspace workspace;
  for (const char* file : {"in.ups", "body.stl"}) workspace.write(file, whole.read(file));
  Running killed = workspace.start({"in.ups"});
  ASSERT_TRUE(killed.reaches("out/rcs_000003.csv"));
  killed.signal(SIGKILL);
  killed.wait();
  const Finished resumed = workspace.run({"--restart", "out"});
  ASSERT_EQ(resumed.status, 0) << resumed.errors;
  EXPECT_EQ(workspace.read("out.001/rcs_000001.csv"), "");
  for (int step = 1; step <= 6; ++step) {
    const std::string file = "/rcs_00000" + std::to_string(step) + ".csv";
    const std::string later = workspace.read("out.001" + file);
    EXPECT_EQ(later.empty() ? workspace.read("out.000" + file) : later, whole.read("out" + file));
  }
}

TEST(Rcs, RefusesWhatItCannotSolveWithThePlaceAndTheCause) {
  const bem::Surface square = plate({}, {1, 0, 0}, 2, {0, 1, 0}, 2);
  const std::string sound = "<frequency>1e7</frequency>";
  struct Case {
    bem::Surface body;
    std::string tags;
    std::string fault;
  };
  const std::vector<Case> cases{
      {square, "", "<frequency> is missing"},
      {square, "<frequency>1e7 0</frequency>", "a frequency cannot be 0"},
      {square, "<frequency>5.12</frequency>", "Check that it is in hertz"},
      {square, "<frequency>1e7 1e9</frequency>",
       "0.7071 m, in the triangle at (0.333333, 0.166667, 0)"},
      {square, sound + "<scale>0</scale>", "<scale> cannot be 0"},
      {square, sound + angles("phi", 0, 400, 2), "<last> cannot be 400"},
      {square, sound + angles("phi", 5, 5, 2), "all 2 values are 5"},
      {square, sound + angles("phi", 0, 9, 999) + angles("theta", 0, 9, 999), "999 by 999"},
      {joined(square, plate({0.1, 0.2, -1}, {0.6, 0, 0}, 1, {0, 0, 2.1}, 1)), sound,
       "a sheet passes through"},
      {square, sound + "<theta>30 400</theta>", "from -360 to 360"},
      {square, "<frequency><first>1e7</first><last>2e7</last></frequency>", "<count> is missing"},
      {joined(square, plate({0.1, 0.2, 0}, {0.6, 0, 0}, 1, {0, 0, 1}, 1)), sound,
       "(0.1, 0.2, 0) touches"},
      {joined(square, {{{{{0, 0, 3}, {3, 0, 3}, {0, 3, 3}}}}}), sound, "(1, 1, 3) shares no edge"}};
  for (const Case& each : cases) {
    const Verdict verdict =
        verdict_on("in.ups", [&](const std::filesystem::path& path, std::size_t /*most*/) {
          return std::optional(path == "in.ups" ? rcs_input("<mesh>body.stl</mesh>" + each.tags)
                                                : binary_stl(each.body));
        });
    ASSERT_EQ(verdict.faults.size(), 1U) << each.fault << testing::PrintToString(verdict.faults);
    EXPECT_TRUE(mentions(verdict.faults[0], {"in.ups:", each.fault}));
  }
}

}  // namespace
}  // namespace selvage::test
