// Fluxes onto walls and radiometers, walls within the domain, scattering, and a parent's walls.
#include <numbers>

#include "scheduler/backend/backend.hpp"
#include "tests/components/rmcrt/radiation.hpp"

namespace selvage::test::radiation {
namespace {

const Arguments evenly{"RMCRT/rayDirSampleAlgo=LatinHyperCube"};

Arguments wall_flux(int rays) {
  return {"RMCRT/solveBoundaryFlux=true", fmt::format("RMCRT/nFluxRays={}", rays),
          "DataArchiver/save[5]/@label=RMCRTboundFlux"};
}

Arguments radiometer(const std::string& normal, double degrees, int rays,
                     const std::string& upper = "1 1 1") {
  const std::string block = "RMCRT/Radiometer/";
  return {block + "normalVector=" + normal,       fmt::format("{}viewAngle={}", block, degrees),
          fmt::format("{}nRays={}", block, rays), block + "locationsMin=0 0 0",
          block + "locationsMax=" + upper,        "DataArchiver/save[4]/@label=VRFlux"};
}

Arguments intrusion(const std::string& lower, const std::string& upper, double temperature,
                    double emissivity) {
  const std::string object = "Intrusion/geom_object/";
  return {object + "box/min=" + lower, object + "box/max=" + upper,
          fmt::format("{}temperature={}", object, temperature),
          fmt::format("{}emissivity={}", object, emissivity)};
}

Values flux_onto(Face face, const Workspace& workspace, int level = 0) {
  Values values;
  const std::string text = workspace.csv("RMCRTboundFlux", {"--level", std::to_string(level)});
  for (const auto& row : table_of(text, ',')) {
    if (row[0] == "i") continue;
    const double flux = std::stod(row.at(3 + index_of(face)));
    if (flux != 0) values[{std::stoi(row[0]), std::stoi(row[1]), std::stoi(row[2])}] = flux;
  }
  return values;
}

double total_of(const Values& values) {
  double total = 0;
  for (const auto& entry : values) total += entry.second;
  return total;
}

double mean_of(const Values& values) {
  return total_of(values) / static_cast<double>(values.size());
}

/// At the cells of the first.
void expect_same_light(const Workspace& first, const Workspace& second, int second_level = 0,
                       int first_level = 0) {
  const auto incident = [](const Workspace& workspace, int level) {
    Values values = workspace.values("radiationVolq", {"--level", std::to_string(level)});
    std::erase_if(values, [](const auto& entry) { return entry.second == 0; });
    return values;
  };
  EXPECT_EQ(incident(first, first_level).size(), incident(second, second_level).size());
  EXPECT_LT(greatest_change(incident(first, first_level), incident(second, second_level)), 1e-9);
  for (const Face face : all_faces) {
    const Values expected = flux_onto(face, first, first_level);
    const Values found = flux_onto(face, second, second_level);
    ASSERT_EQ(found.size(), expected.size()) << name_of(face);
    EXPECT_TRUE(expected.empty() || greatest_change(expected, found) < 1e-9) << name_of(face);
  }
}

struct Traced : Workspace {
  explicit Traced(const Arguments& changes, const std::string& program = "selvage")
      : Workspace(program) {
    simulate(shipped_input("radiation"), changes);
  }
};

TEST(RadiationWalls, AGreySlabSendsItsExactFluxToItsWalls) {
  const Traced run(slab(1, 0.7) + wall_flux(2000) + evenly);
  for (const Face face : all_faces) {
    const Values flux = flux_onto(face, run);
    ASSERT_EQ(flux.size(), axis_of(face) == 0 ? 1U : 0U);
    if (flux.empty()) continue;
    EXPECT_NEAR(flux.at({is_high(face) ? 9 : 0, 0, 0}) / sigma_t4(1000),
                1 - 2 * exponential_integral(3, 0.7), 1e-4);
  }
}

TEST(RadiationWalls, TheSidesOfACubeHaveTheirViewFactors) {
  const Traced run(one_trace("4 5 3", 1) + uniform_gas(0, 0) + wall(Face::y_plus, 1000, 1) +
                   wall_flux(20000) + Arguments{"RMCRT/solveDivQ=false"});
  EXPECT_TRUE(flux_onto(Face::y_plus, run).empty());
  for (const Face face :
       {Face::x_minus, Face::x_plus, Face::y_minus, Face::z_minus, Face::z_plus}) {
    EXPECT_NEAR(mean_of(flux_onto(face, run)) / sigma_t4(1000),
                face == Face::y_minus ? 0.199825 : 0.200044, 0.0025);
  }
}

TEST(RadiationWalls, ARadiometerSeesItsShareOfABlackPlane) {
  const Arguments planes = one_trace("1 1 2", 1) + uniform_gas(0, 0) + wall(Face::z_plus, 1000, 1) +
                           evenly + Arguments{"Grid/Level/periodic=1 1 0"};
  const auto share = [&](const std::string& normal, double degrees) {
    return mean_of(traced(planes + radiometer(normal, degrees, 4000), "VRFlux")) / sigma_t4(1000);
  };
  EXPECT_NEAR(share("0 0 2", 60), 0.25, 1e-12);
  EXPECT_NEAR(share("0 0 1", 180), 1, 1e-12);
  EXPECT_NEAR(share("0 0 -1", 360), -1, 1e-12);
  EXPECT_NEAR(share("0 0 -1", 240), -0.25, 1e-12);
  // A tilted surface sees (1 + cos tilt) / 2 of a plane.
  EXPECT_NEAR(share("-1 -2 2", 180), (1 + 2.0 / 3) / 2, 0.004);
  EXPECT_NEAR(share("6 -3 -2", 180), (1 - 2.0 / 7) / 2, 0.004);

  const Values intensity = traced(planes + radiometer("0 0 1", 2, 3, "1 1 0.5") +
                                      Arguments{"RMCRT/algorithm/@type=radiometerOnly",
                                                "DataArchiver/save[4]/@label=VRIntensity"},
                                  "VRIntensity");
  EXPECT_NEAR(intensity.at({0, 0, 0}) * std::numbers::pi / sigma_t4(1000), 1, 1e-4);
  EXPECT_EQ(intensity.at({0, 0, 1}), 0);
}

// Heaslet and Warming's slab, of optical depth 1, neither absorbs nor emits.
TEST(RadiationWalls, AScatteringSlabPassesItsExactShare) {
  const Traced run(slab(1, 0) + wall(Face::x_minus, 1000, 1) + wall_flux(200000) +
                   Arguments{"RMCRT/sigmaScat=1"});
  EXPECT_NEAR(mean_of(flux_onto(Face::x_plus, run)) / sigma_t4(1000), 0.5534, 0.004);
  EXPECT_NEAR(mean_of(flux_onto(Face::x_minus, run)) / sigma_t4(1000), 1 - 0.5534, 0.004);
}

double total_flux(const Workspace& workspace) {
  double total = 0;
  for (const Face face : all_faces) total += total_of(flux_onto(face, workspace));
  return total;
}

// Uintah traced 100 rays from each cell, 300 from each face and 200 from each radiometer.
TEST(RadiationWalls, AgreesWithUintahsSums) {
  const Arguments cube = one_trace("12 12 12", 100) + wall_flux(300) + evenly;
  const Traced open(cube + radiometer("-1 0.5 0.3", 120, 200, "0.51 1 1"));
  EXPECT_NEAR(total_flux(open) / 108.088, 1, 0.006);
  EXPECT_NEAR(total_of(open.values("VRFlux")) / 35.752, 1, 0.006);

  const std::string pipe = "Intrusion/geom_object/cylinder/";
  const Traced pierced(cube + Arguments{pipe + "bottom=0 0.5 0.5", pipe + "top=1 0.5 0.5",
                                        pipe + "radius=0.2", "RMCRT/allowReflect=false"});
  EXPECT_NEAR(total_flux(pierced) / 154.504, 1, 0.006);
  EXPECT_NEAR(total_of(pierced.values("divQ")) / -977.367, 1, 0.002);
}

Arguments grey_room() {
  return uniform_gas(300, 0.7) + all_walls(400, 0.5) + wall(Face::z_minus, 800, 0.9) +
         wall_flux(6) + Arguments{"RMCRT/Threshold=1e-12"};
}

TEST(RadiationWalls, AnIntrusionActsAsASideDoes) {
  for (const char* scattering : {"RMCRT/sigmaScat=0", "RMCRT/sigmaScat=2"}) {
    const Arguments room = grey_room() + Arguments{scattering};
    const Traced shorter(room + one_trace("6 5 4", 7) + wall(Face::x_minus, 900, 0.2) +
                         wall(Face::x_plus, 900, 0.2) + Arguments{"Grid/Level/Box/upper=0.75 1 1"});
    const Arguments filled =
        room + one_trace("8 5 4", 7) + intrusion("0.75 0 0", "1 1 1", 900, 0.2);
    expect_same_light(shorter, Traced(filled + wall(Face::x_minus, 900, 0.2)));
    expect_same_light(shorter, Traced(filled + Arguments{"Grid/Level/periodic=1 0 0"}));
  }
}

/// A unit cube without the quarter where x and y are high.
Arguments bent_level(int level, int count) {
  const std::string first = fmt::format("Grid/Level[{}]/Box[1]/", level + 1);
  const std::string second = fmt::format("Grid/Level[{}]/Box[2]/", level + 1);
  return {first + "lower=0 0 0",
          first + "upper=0.5 1 1",
          fmt::format("{}resolution={} {} 2", first, count / 2, count),
          second + "lower=0.5 0 0",
          second + "upper=1 0.5 1",
          fmt::format("{0}resolution={1} {1} 2", second, count / 2)};
}

TEST(RadiationWalls, AGapBetweenBoxesActsAsAnIntrusionDoes) {
  const Arguments room = grey_room() + wall(Face::z_minus, 100, 1);
  const Traced bent(room + one_trace("1 1 1", 7) + bent_level(0, 6));
  expect_same_light(
      bent, Traced(room + one_trace("6 6 2", 7) + intrusion("0.5 0.5 0", "1 1 1", 400, 0.5)));
}

TEST(RadiationWalls, TheOnionGivesWhatOneLevelDoesInADomainWithAGap) {
  const Arguments room = grey_room() + one_trace("1 1 1", 5);
  expect_same_light(Traced(room + bent_level(0, 8)),
                    Traced(room + bent_level(0, 2) + bent_level(1, 4) + bent_level(2, 8) +
                           onion("haloCells=1 1 1") +
                           Arguments{"AMR/@type=StaticGridML", "AMR/useLockStep=true"}),
                    2);
}

TEST(RadiationWalls, TheOnionGivesWhatOneLevelDoesIfItResolvesTheIntrusion) {
  const Arguments room = grey_room() + intrusion("0.5 0 0.5", "0.75 0.5 1", 900, 0.3) +
                         Arguments{"RMCRT/sigmaScat=0.5"};
  expect_same_light(Traced(room + one_trace("8 8 4", 5) + Arguments{"Grid/Level/periodic=0 1 0"}),
                    Traced(room + one_trace("4 2 2", 5) +
                           finer_levels({"4 4 4", "8 8 4"}, "0 1 0") + onion("haloCells=1 0 1")),
                    2);
}

TEST(RadiationWalls, AnIsothermalEnclosureIsInBalanceAroundAnUnresolvedIntrusion) {
  const Arguments room = uniform_gas(900, 0.4) + all_walls(900, 0.3) + wall_flux(3) +
                         intrusion("0.375 0.25 0.25", "0.75 0.75 0.75", 900, 0.6) +
                         one_trace("4 4 4", 3) + finer_levels({"8 8 8"}) +
                         Arguments{"RMCRT/sigmaScat=1", "DataArchiver/save[4]/@label=cellType"};
  for (const bool is_up : {true, false}) {
    for (const Arguments& algorithm : {onion("haloCells=1 1 1"), on_coarse_level(0)}) {
      const Traced run(room + algorithm +
                       Arguments{is_up ? "RMCRT/cellTypeCoarsenLogic=ROUNDUP"
                                       : "RMCRT/cellTypeCoarsenLogic=ROUNDDOWN"});
      EXPECT_EQ(run.values("cellType").at({1, 1, 1}), is_up ? 8 : -1);
      const Values incident = run.values("radiationVolq", {"--level", "1"});
      EXPECT_EQ(incident.at({3, 3, 3}), 0);
      EXPECT_NEAR(incident.at({1, 3, 3}) / sigma_t4(900), 4, 1e-10);
      const Values flux = flux_onto(Face::x_plus, run, 1);
      EXPECT_EQ(flux.size(), 64U + 16U);
      for (const auto& entry : flux) ASSERT_NEAR(entry.second / sigma_t4(900), 1, 1e-10);
    }
  }
}

TEST(RadiationWalls, TheBitsAreTheSameOnAnyLayoutAndAcrossARestart) {
  const Arguments changes = grey_room() + one_trace("8 6 4", 5) +
                            intrusion("0.3 0.3 0", "0.6 0.6 0.6", 900, 0.3) +
                            radiometer("1 2 3", 200, 5, "0.6 1 0.6") +
                            Arguments{"RMCRT/sigmaScat=1",
                                      "RMCRT/Threshold=0.05",
                                      "Time/max_Timesteps=5",
                                      "calc_frequency=4",
                                      "DataArchiver/checkpoint/@timestepInterval=2",
                                      "DataArchiver/checkpoint/@cycle=9"};
  const Workspace workspace;
  const Arguments checked = Backend::has_gpus() ? Arguments{} : Arguments{"--check-access"};
  workspace.simulate(shipped_input("radiation"), changes, 1, checked);
  workspace.simulate(shipped_input("radiation"),
                     changes + Arguments{"Grid/Level/Box/patches=4 2 2"}, 3);
  succeed(workspace, {"compare", "out.000", "out.001"});
  succeed(workspace, {"--restart", "out.001", "--checkpoint", "0", "--devices", two_devices()}, 2);
  succeed(workspace, {"compare", "out.000", "out.002", "--common-steps"});
}

/// What `grey_room` with an intrusion is, by the formulas of tests/programs/furnace.cpp.
Arguments furnace_room() {
  const std::string solid = "(x > 0.5 && x < 0.75 && y > 0 && y < 0.5 && z > 0.5 && z < 1)";
  const std::string outside = "(min(x, y, z) < 0 || max(x, y, z) > 1)";
  return wall_flux(6) +
         Arguments{"SimulationComponent/@type=furnace",
                   "Grid/BoundaryConditions=",
                   "RMCRT/Threshold=1e-12",
                   "furnace/solid=" + solid,
                   "furnace/absorption=0.7",
                   fmt::format("furnace/temperature=z < 0 ? 800 : {} ? 400 : {} ? 900 : 50",
                               outside, solid),
                   fmt::format("furnace/emissivity=z < 0 ? 0.9 : {} ? 0.5 : 0.3", outside),
                   fmt::format("furnace/emission={}", sigma_t4(300) / std::numbers::pi)};
}

TEST(RadiationWalls, AParentSuppliesWallsIntrusionsAndEmission) {
  const Traced expected(grey_room() + one_trace("8 8 4", 5) +
                        intrusion("0.5 0 0.5", "0.75 0.5 1", 900, 0.3));
  expect_same_light(expected, Traced(furnace_room() + one_trace("8 8 4", 5), "furnace"));
  const Arguments levels = one_trace("4 2 2", 5) + finer_levels({"4 4 4", "8 8 4"}) +
                           onion("haloCells=1 0 1") + Arguments{"Grid/Level[3]/Box/patches=2 2 1"};
  expect_same_light(expected, Traced(furnace_room() + levels, "furnace"), 2);
}

// In step 2 the rays see the walls of the end of step 1. Half of each coarse wall is a mirror.
TEST(RadiationWalls, ACoarseWallEmitsWhatItsFineOnesDoInTheLastStep) {
  const Traced run(one_trace("2 1 1", 1) + finer_levels({"4 2 1"}, "0 1 1") + on_coarse_level(0) +
                       wall_flux(2) +
                       Arguments{"SimulationComponent/@type=furnace", "Grid/BoundaryConditions=",
                                 "Time/maxTime=0", "Time/max_Timesteps=2", "furnace/absorption=0",
                                 "furnace/temperature=x < 0 ? (y < 0.5 ? 1000 * t : 77) : 0",
                                 "furnace/emissivity=x > 1 || y < 0.5"},
                   "furnace");
  EXPECT_NEAR(mean_of(flux_onto(Face::x_plus, run, 1)) / sigma_t4(1000), 0.5, 1e-12);
}

TEST(RadiationWalls, RefusesBadInput) {
  const std::vector<std::pair<Arguments, std::string>> cases{
      {wall_flux(-1), "<nFluxRays> cannot be -1"},
      {radiometer("0 0 0", 90, 1), "has no length"},
      {radiometer("1 0 0", 361, 1), "up to 360 degrees"},
      {radiometer("1 0 0", 90, 1, "1 1 2"), "beyond the domain"},
      {radiometer("1 0 0", 90, 1, "1 1 0.001"), "holds no cell"},
      {intrusion("2 2 2", "3 3 3", 1, 1), "this intrusion"},
      {intrusion("0 0 0", "1 1 1", -1, 1), "is negative"},
      {intrusion("0 0 0", "1 1 1", 1, 2), "is above 1"}};
  expect_refusals(cases);
}

}  // namespace
}  // namespace selvage::test::radiation
