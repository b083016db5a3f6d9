#include <selvage/compression.hpp>

#include <numbers>

#include "components/scattering/near_field.hpp"
#include "components/scattering/series.hpp"
#include "components/scattering/single_layer.hpp"
#include "tests/components/boundary_elements/meshes.hpp"
#include "tests/components/boundary_elements/tables.hpp"
#include "tests/support/problems.hpp"

namespace selvage::test {
namespace {

constexpr double whole_sphere = 4 * std::numbers::pi;

std::vector<Complex> matrix_of(const bem::Surface& surface, double wavenumber) {
  const int size = static_cast<int>(surface.size());
  std::vector<Complex> entries(surface.size() * surface.size());
  bem::SingleLayer(surface, wavenumber).fill(0, 0, {entries.data(), size, size});
  return entries;
}

TEST(SphereSeries, HasTheKnownLimits) {
  for (const double cosine : {-1.0, 0.3, 1.0})
    EXPECT_LT(std::abs(bem::SphereSeries(2, 1e-7).amplitude(cosine) + 2.0), 1e-6);
  EXPECT_LT(std::abs(bem::SphereSeries(2, 1e-90).amplitude(0) + 2.0), 1e-15);
  // A large sphere reflects as a mirror, and takes twice its shadow from the wave.
  const bem::SphereSeries large(1, 400);
  EXPECT_NEAR(std::abs(large.amplitude(-1)), 0.5, 1e-4);
  EXPECT_NEAR(large.amplitude(1).imag() * 2 / 400, 1 + 0.99615 * std::pow(400, -2.0 / 3), 5e-4);
}

TEST(SphereSeries, MeetsTheOpticalTheorem) {
  const bem::SphereSeries series(1.5, 4);
  constexpr int steps = 20000;
  double scattered = 0;
  for (int n = 0; n < steps; ++n)
    scattered += whole_sphere / steps * std::norm(series.amplitude((2 * n + 1.0) / steps - 1));
  EXPECT_NEAR(scattered / (whole_sphere / 4 * series.amplitude(1).imag()), 1, 1e-6);
}

TEST(SphereSeries, KnowsTheResonances) {
  EXPECT_NEAR(bem::sphere_resonance_near(3.14, 1e-3).value_or(0), std::numbers::pi, 1e-4);
  EXPECT_NEAR(bem::sphere_resonance_near(5.76, 1e-3).value_or(0), 5.76346, 1e-4);
  EXPECT_FALSE(bem::sphere_resonance_near(5, 1e-2));
}

TEST(SingleLayer, IntegratesOverASquareOnAnyMesh) {
  const double exact = 4 * std::asinh(1.0) - 4.0 / 3 * (std::numbers::sqrt2 - 1);
  bem::Surface square = sides_of_cube(1);
  for (const double error : {4e-3, 3e-3, 2e-3, 1e-3}) {
    const std::vector<Complex> entries = matrix_of(square, 1e-9);
    Complex sum = 0;
    for (const Complex& entry : entries) sum += entry;
    EXPECT_NEAR(sum.real() / static_cast<double>(entries.size()) / exact, 1, error);
    square = quartered(square);
  }
}

TEST(SingleLayer, IsSymmetricAndItsTwoFormulasAgree) {
  const bem::Surface sphere = bem::geodesic_sphere(1, 3);
  const std::vector<Complex> entries = matrix_of(sphere, 1.5);
  for (std::size_t i = 0; i < sphere.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      const Complex entry = entries[i + j * sphere.size()];
      ASSERT_EQ(entry, entries[j + i * sphere.size()]);
      if (bem::length(sphere[i].centre() - sphere[j].centre()) < 0.7) continue;
      ASSERT_LT(std::abs(bem::mean_between(sphere[i], sphere[j], 1.5) / entry - 1.0), 4e-3);
    }
  }
}

/// The shipped input with this block.
std::string scattering_input(const std::string& block) {
  std::string text = contents_of(shipped_input("scattering_sphere"));
  const std::size_t start = text.find("<Scattering>") + std::size("Scattering>");
  text.replace(start, text.find("</Scattering>") - start, block);
  const std::size_t save = text.find(R"(<save label="far_field_error"/>)");
  return mentions(block, {"<mesh>"}) ? text.erase(save, text.find('\n', save) - save) : text;
}

Verdict scattering_verdict(const std::string& block, const std::string& stl = "") {
  return verdict_on("in.ups", [=](const std::filesystem::path& path, std::size_t /*most*/) {
    if (path == "in.ups") return std::optional(scattering_input(block));
    return path == "body.stl" ? std::optional(stl) : std::nullopt;
  });
}

TEST(Scattering, RefusesABadMesh) {
  const bem::Surface square = sides_of_cube(1);
  const auto with = [&](const bem::Triangle& third) {
    return bem::Surface{square[0], square[1], third};
  };
  const auto& [a, b, c] = square[1].corners;
  const Vec3 far = Vec3::filled(1e6);
  const std::string text = ascii_stl(square);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "is empty"},
      {ascii_stl({}), "no triangles"},
      {binary_stl({}), "no triangles"},
      {"v 0 0 0\n", "let its name end in .obj"},
      {text.substr(0, 150), "truncated after 1 triangles"},
      {binary_stl(square).substr(0, 150), "announces 2 triangles, which take 184 bytes"},
      {binary_stl(square) + binary_stl(square).substr(84), "miscounts"},
      {std::string(text).replace(text.find("x 0 0 0"), 3, "x one"), "Assimp cannot read it"},
      {ascii_stl(with({{a, b, Vec3::filled(std::nan(""))}})), "triangle 3 has a coordinate"},
      {binary_stl(with({{a, b, Vec3::filled(HUGE_VAL)}})), "triangle 3 has a coordinate"},
      {ascii_stl({{{a, c, c * 2.0}}}), "no triangles with an area"},
      {ascii_stl({{{a + far, b + far, c + far}}}), "far from the origin"}};
  for (const auto& [stl, fault] : cases) {
    const Verdict verdict =
        scattering_verdict("<wavenumber>0.1</wavenumber><mesh>body.stl</mesh>", stl);
    ASSERT_EQ(verdict.faults.size(), 1U) << fault << testing::PrintToString(verdict.faults);
    EXPECT_TRUE(mentions(verdict.faults[0], {"in.ups:", "body.stl", fault}));
  }
}

TEST(Scattering, RefusesBadSettings) {
  const std::string sound = "<sphere/><wavenumber>1</wavenumber>";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<sphere/>", "<wavenumber> is missing"},
      {"<wavenumber>1</wavenumber>", "<sphere> is missing"},
      {"<wavenumber>1</wavenumber><mesh>none.stl</mesh>", "cannot read the file 'none.stl'"},
      {sound + "<mesh>body.stl</mesh>", "both a <sphere> and a <mesh>"},
      {"<sphere/><wavenumber>[1, 0]</wavenumber>", "wavenumber cannot be 0"},
      {"<sphere/><wavenumber>40</wavenumber>", "Use smaller triangles"},
      {"<sphere><radius>0</radius></sphere><wavenumber>1</wavenumber>", "<radius> cannot be 0"},
      {"<sphere><divisions>0</divisions></sphere><wavenumber>1</wavenumber>", "Use 1 to 500"},
      {sound + "<incidence><count>0</count></incidence>", "<count> cannot be 0"},
      {sound + "<observation><last>400</last></observation>", "<last> cannot be 400"},
      {sound + "<tolerance>0</tolerance>", "<tolerance> cannot be 0"},
      {sound + "<solver>dense</solver><tile_rows>0</tile_rows>", "<tile_rows> cannot be 0"},
      {"<sphere><divisions>15</divisions></sphere><wavenumber>1</wavenumber><solver>dense</solver>"
       "<tile_rows>1</tile_rows>",
       "Enlarge <tile_rows>"}};
  for (const auto& [block, fault] : cases) {
    const Verdict verdict = scattering_verdict(block, ascii_stl(sides_of_cube(1)));
    ASSERT_EQ(verdict.faults.size(), 1U) << fault << testing::PrintToString(verdict.faults);
    EXPECT_TRUE(mentions(verdict.faults[0], {"in.ups:", fault}));
  }
}

TEST(Scattering, TellsOfResonancesCoarseMeshesAndIdleTags) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"<wavenumber>3.1416</wavenumber>", "resonates at the wavenumber 3.142"},
      {"<wavenumber>12</wavenumber>", "a wavelength is 4."},
      {"<wavenumber>1</wavenumber><solver>dense</solver><tolerance>1</tolerance>", "no effect"}};
  for (const auto& [block, notice] : cases) {
    const Verdict verdict = scattering_verdict("<sphere/>" + block);
    ASSERT_EQ(verdict.notices.size(), 1U) << notice << testing::PrintToString(verdict.faults);
    EXPECT_TRUE(mentions(verdict.notices[0], {notice}));
  }
}

/// A sphere of 720 triangles, at this wavenumber.
Arguments small_sphere(const std::string& wavenumber, const Arguments& more = {}) {
  Arguments overrides{"Scattering/sphere/divisions=6", "Scattering/wavenumber=" + wavenumber,
                      "Scattering/incidence/count=5", "Scattering/observation/count=5"};
  overrides.insert(overrides.end(), more.begin(), more.end());
  return overrides;
}

std::vector<Complex> amplitudes_in(const Workspace& workspace) {
  const std::vector<double> imaginary = csv_column(workspace, "far_field_000001.csv", "imaginary");
  std::vector<Complex> amplitudes;
  for (const double real : csv_column(workspace, "far_field_000001.csv", "real"))
    amplitudes.emplace_back(real, imaginary[amplitudes.size()]);
  return amplitudes;
}

void expect_amplitudes_near(const std::vector<Complex>& a, const std::vector<Complex>& b,
                            double error) {
  ASSERT_EQ(a.size(), b.size());
  ASSERT_FALSE(a.empty());
  for (std::size_t n = 0; n < a.size(); ++n) EXPECT_LT(std::abs(a[n] / b[n] - 1.0), error) << n;
}

TEST(Scattering, TheShippedSphereConvergesToTheSeries) {
  const Workspace coarse;
  coarse.simulate(shipped_input("scattering_sphere"), {"Scattering/sphere/divisions=6"});
  const Workspace fine;
  EXPECT_EQ(fine.simulate(shipped_input("scattering_sphere"), {}).errors, "");
  const double error = fine.reduction("far_field_error").at(0);
  EXPECT_LT(error, 0.01);
  EXPECT_NEAR(coarse.reduction("far_field_error").at(0) / error, 4, 0.5);
  EXPECT_LT(fine.reduction("solve_residual").at(0), 1e-4);
  EXPECT_LT(fine.reduction("factor_bytes").at(0), 0.35 * 2880 * 2880 / 2 * sizeof(Complex));

  const bem::SphereSeries series(1, 5);
  const std::string file = "cross_section_000001.csv";
  EXPECT_EQ(csv_column(fine, file, "incidence").at(36), 180);
  for (const double backward : csv_column(fine, file, "cross_section"))
    EXPECT_NEAR(backward / (whole_sphere * std::norm(series.amplitude(-1))), 1, 0.01);
  for (const double total : csv_column(fine, file, "total_cross_section"))
    EXPECT_NEAR(total / (whole_sphere / 5 * series.amplitude(1).imag()), 1, 0.01);
}

TEST(Scattering, CompressedAgreesWithDenseEvenAtAResonance) {
  for (const std::string wavenumber : {"2", "3.15812"}) {  // The polyhedron is a little smaller.
    const Workspace dense;
    dense.simulate(
        shipped_input("scattering_sphere"),
        small_sphere(wavenumber, {"Scattering/solver=dense", "Scattering/tile_rows=200"}));
    EXPECT_LT(dense.reduction("solve_residual").at(0), 1e-12);
    EXPECT_LT(dense.reduction("far_field_error").at(0), 0.035);
    const Workspace compressed;
    for (const std::string solver : {"hierarchical", "block_low_rank"}) {
      compressed.simulate(shipped_input("scattering_sphere"),
                          small_sphere(wavenumber, {"Scattering/solver=" + solver}));
      expect_amplitudes_near(amplitudes_in(compressed), amplitudes_in(dense),
                             wavenumber == "2" ? 1e-4 : 2e-3);
    }
  }
}

TEST(Scattering, ASampleOfRowsEstimatesTheResidual) {
  std::vector<double> residuals;
  for (const std::string rows : {"0", "240"}) {
    const Workspace workspace;
    workspace.simulate(shipped_input("scattering_sphere"),
                       small_sphere("2", {"Scattering/residual_rows=" + rows}));
    residuals.push_back(workspace.reduction("solve_residual").at(0));
  }
  EXPECT_NE(residuals[1], residuals[0]);
  EXPECT_NEAR(residuals[1] / residuals[0], 1, 0.3);
}

TEST(Scattering, AnStlOfTheSphereGivesWhatTheBuiltInOneDoes) {
  const Workspace built_in;
  built_in.simulate(shipped_input("scattering_sphere"), small_sphere("2"));
  const bem::Surface sphere = bem::geodesic_sphere(1, 6);
  for (const std::string& stl : {ascii_stl(sphere), binary_stl(sphere)}) {
    const Workspace workspace;
    std::filesystem::create_directory(workspace.path() / "case");
    workspace.write("case/ball.stl", stl);
    workspace.write("case/in.ups",
                    scattering_input("<mesh>ball.stl</mesh><wavenumber>2</wavenumber>"));
    workspace.simulate("case/in.ups",
                       {"Scattering/incidence/count=5", "Scattering/observation/count=5"});
    expect_amplitudes_near(amplitudes_in(workspace), amplitudes_in(built_in), 1e-4);
  }
}

TEST(Scattering, ACubeHasItsCapacitanceAtALowFrequency) {
  const Workspace workspace;
  workspace.write("cube.stl", binary_stl(quartered(quartered(quartered(sides_of_cube(6))))));
  workspace.write("in.ups", scattering_input("<mesh>cube.stl</mesh><wavenumber>1e-4</wavenumber>"));
  workspace.simulate("in.ups", {"Scattering/incidence/count=2", "Scattering/observation/count=2"});
  expect_amplitudes_near(amplitudes_in(workspace), std::vector<Complex>(4, -0.660678), 4e-3);
}

TEST(Scattering, AnOpenCornerIsReciprocalAndReflectsOnlyFromItsFront) {
  const Workspace workspace;
  workspace.write("corner.stl", ascii_stl(quartered(quartered(quartered(sides_of_cube(3))))));
  const std::string fan = "<count>4</count><first>55</first><last>325</last><azimuth>45</azimuth>";
  workspace.write(
      "in.ups", scattering_input("<mesh>corner.stl</mesh><wavenumber>5.5</wavenumber><incidence>" +
                                 fan + "</incidence><observation>" + fan + "</observation>"));
  workspace.simulate("in.ups", {});
  const std::vector<Complex> f = amplitudes_in(workspace);
  const std::vector<double> backward =
      csv_column(workspace, "cross_section_000001.csv", "cross_section");
  ASSERT_EQ(f.size(), 16U);
  for (std::size_t i = 0; i < 4; ++i) {
    for (std::size_t j = 0; j < i; ++j) EXPECT_LT(std::abs(f[4 * i + j] - f[4 * j + i]), 1e-12);
    EXPECT_NEAR(backward.at(i), whole_sphere * std::norm(f[5 * i]), 1e-10);
  }
  EXPECT_GT(backward[0], 5 * backward[2]);
}

TEST(Scattering, SolvesEachWavenumberOnceWhateverTimeSays) {
  for (const Arguments& time :
       {Arguments{"Time/max_Timesteps=1"}, Arguments{"Time/max_Timesteps=0", "Time/maxTime=0.5"},
        Arguments{"Time/max_Timesteps=7"}}) {
    Arguments changes = small_sphere("0.5 1 1.5", time);
    changes.emplace_back("Scattering/sphere/divisions=2");
    const Workspace workspace;
    const Finished run = workspace.simulate(shipped_input("scattering_sphere"), changes);
    EXPECT_TRUE(mentions(run.errors, {"this input takes 3 steps"}));
    EXPECT_EQ(workspace.reduction("far_field_error").size(), 3U);
    for (int step = 1; step <= 3; ++step) {
      const std::string file = "cross_section_00000" + std::to_string(step) + ".csv";
      EXPECT_EQ(csv_column(workspace, file, "wavenumber").at(0), 0.5 * step);
    }
  }
}

TEST(Scattering, AFactorIsLargerThanItsLowEstimate) {
  const Workspace workspace;
  bem::Surface plate = sides_of_cube(1);
  for (int n = 0; n < 5; ++n) plate = quartered(plate);
  workspace.write("plate.stl", binary_stl(plate));
  workspace.write("in.ups",
                  scattering_input("<mesh>plate.stl</mesh><wavenumber>1e-3</wavenumber>"));
  workspace.simulate("in.ups", {"Scattering/incidence/count=1", "Scattering/residual_rows=10"});
  const double ratio =
      workspace.reduction("factor_bytes").at(0) / CompressedFactors::least_bytes(2048, 1e-4);
  EXPECT_TRUE(ratio > 1 && ratio < 3) << ratio;
}

TEST(Scattering, ResumesElsewhereWithTheSameBitsAndWithoutItsMesh) {
  const Workspace workspace;
  workspace.write("ball.stl", binary_stl(bem::geodesic_sphere(1, 4)));
  workspace.write("in.ups",
                  scattering_input("<mesh>ball.stl</mesh><wavenumber>1 1.5 2</wavenumber>"));
  workspace.simulate("in.ups", {}, 1, {"--threads", "1"});
  workspace.simulate("in.ups", {"DataArchiver/checkpoint/@timestepInterval=1"}, 2);
  std::filesystem::remove(workspace.path() / "ball.stl");
  const Finished resumed =
      workspace.run({"--restart", "out", "--checkpoint", "0", "--threads", "2"}, 3);
  ASSERT_EQ(resumed.status, 0) << resumed.errors;
  EXPECT_FALSE(mentions(resumed.errors, {"setting"}));
  EXPECT_EQ(csv_column(workspace, "cross_section_000003.csv", "wavenumber").at(0), 2);
  for (const std::string table : {"/cross_section_00000", "/far_field_00000"}) {
    EXPECT_EQ(workspace.read("out.001" + table + "1.csv"),
              workspace.read("out.000" + table + "1.csv"));
    EXPECT_EQ(workspace.read("out.002" + table + "3.csv"),
              workspace.read("out.000" + table + "3.csv"));
  }
}

}  // namespace
}  // namespace selvage::test
