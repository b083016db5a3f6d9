// The source rmcrt_radiation, and arches on several levels.
#include "tests/components/arches/runs.hpp"
#include "tests/components/rmcrt/radiation.hpp"

namespace selvage::test::arches_rays {
namespace {

using arches_runs::below;
using arches_runs::in_arches;
using radiation::finer_levels;

Arguments in_source(const Arguments& changes) {
  return in_arches(below("TransportEqns/Sources/src", changes));
}
Arguments in_tracer(const Arguments& changes) { return in_source(below("RMCRT", changes)); }
Arguments cells(const std::string& resolution) {
  return {"Grid/Level[1]/Box/resolution=" + resolution};
}
Arguments with_halo(int width) {
  return in_tracer(
      {"algorithm/@type=dataOnion", fmt::format("algorithm/haloCells={0} {0} {0}", width)});
}
Arguments on_coarse_level() {
  return in_tracer({"algorithm/@type=RMCRT_coarseLevel", "algorithm/orderOfInterpolation=0"});
}

struct Furnace : Workspace {
  explicit Furnace(const Arguments& changes, int level = 0)
      : finest{"--level", std::to_string(level)} {
    arches_runs::simulate(*this, "rays", changes);
  }
  Values operator[](const std::string& label) const { return values(label, finest); }
  double total(const std::string& label) const {
    double sum = 0;
    for (const auto& entry : (*this)[label]) sum += entry.second;
    return sum;
  }
  Arguments finest;
};

/// Of what the gas loses, in a unit cube of so many cells along each axis.
double share_on_walls(const Furnace& run, int count) {
  double flux = 0;
  for (const char side : std::string("WESNBT"))
    flux += run.total(std::string("radiationFlux") + side);
  return -flux * count / run.total("divQ");
}

TEST(ArchesRays, MeetBurnsAndChriston) {
  const Arguments rays = in_tracer({"nDivQRays=256", "CCRays=true"});
  const Furnace one(rays + cells("21 9 9"));
  const Furnace two(rays + cells("7 3 3") + finer_levels({"21 9 9"}) + with_halo(3), 1);
  for (const auto& [div_q, tolerance] : {std::pair{one["divQ"], 0.015}, {two["divQ"], 0.025}}) {
    for (int i = 0; i < 21; ++i)
      EXPECT_NEAR(-div_q.at({i, 4, 4}) / radiation::burns_and_christon((i + 0.5) / 21), 1,
                  tolerance)
          << i;
  }
}

TEST(ArchesRays, TheWallsGetWhatTheGasLoses) {
  const Arguments rays = in_tracer({"nDivQRays=64", "nFluxRays=256"});
  const Furnace one(rays);
  EXPECT_NEAR(share_on_walls(one, 8), 1, 0.01);
  EXPECT_EQ(one["radiationFluxN"].at({3, 0, 3}), 0);
  EXPECT_GT(one["radiationFluxN"].at({3, 7, 3}), 0.1);
  const double step = one.outputs().at(1);
  EXPECT_NEAR(2 * one.total("enthalpy") / (step * one.total("divQ")), 1, 1e-12);
  const Furnace two(rays + cells("4 4 4") + finer_levels({"8 8 8"}) + on_coarse_level(), 1);
  EXPECT_NEAR(share_on_walls(two, 8), 1, 0.02);
}

Arguments side(int number, const Arguments& changes) {
  return below(fmt::format("Grid/BoundaryConditions/Face[{}]", number), changes);
}

Arguments hot_block() {
  return in_arches(below("BoundaryConditions/intrusions/intrusion",
                         {"constant_temperature/@T=90", "geom_object/box/min=0.375 0.25 0",
                          "geom_object/box/max=0.625 0.5 0.625"}));
}

// The ordinates are of first order in the cell size, so two grids give their limit.
TEST(ArchesRays, AgreeWithTheOrdinatesAroundAHotBlock) {
  const Arguments scene = hot_block() + side(3, {"BCType[2]/@value=70"});
  const Arguments ordinates =
      scene + in_source({"@type=do_radiation", "RMCRT=", "absorptionCoeffs=", "calc_frequency=1",
                         "DORadiationModel/ordinates=8"});
  const double coarse = Furnace(ordinates).total("divQ");
  const double fine = Furnace(ordinates + cells("16 16 16")).total("divQ") / 8;
  const double rays = Furnace(scene + in_tracer({"nDivQRays=64"})).total("divQ");
  EXPECT_NEAR((2 * fine - coarse) / rays, 1, 0.025);
}

Arguments wind() {
  return side(1, {"BCType[1]/@var=VelocityInlet", "BCType[1]/value=1 0 0", "BCType[2]/@value=80"}) +
         side(2, {"BCType[1]/@var=OutletBC"}) + Arguments{"Time/max_Timesteps=3"};
}

void expect_same_furnace(const Furnace& expected, const Furnace& found) {
  for (const char* label : {"CCVelocity", "enthalpy", "divQ", "radiationFluxE"}) {
    const Values others = found[label];
    ASSERT_EQ(others.size(), expected[label].size());
    for (const auto& [cell, value] : expected[label])
      ASSERT_NEAR(others.at(cell), value, 1e-9) << label;
  }
}

// These rays never leave the finest level.
TEST(ArchesRays, CoarserLevelsLeaveTheFlowAsItIs) {
  const Arguments scene = wind() + hot_block();
  expect_same_furnace(
      Furnace(scene),
      Furnace(scene + cells("2 2 2") + finer_levels({"4 4 4", "8 8 8"}) + with_halo(8), 2));
}

/// Without the quarter where x and y are low.
Arguments bent_level(int level, int count) {
  const std::string box = fmt::format("Grid/Level[{}]/Box", level + 1);
  return below(box + "[1]", {"lower=0 0.5 0", "upper=0.5 1 1",
                             fmt::format("resolution={0} {0} {1}", count / 2, count)}) +
         below(box + "[2]", {"lower=0.5 0 0", "upper=1 1 1",
                             fmt::format("resolution={0} {1} {1}", count / 2, count)});
}

Arguments bent_levels() {
  return Arguments{"AMR/@type=StaticGridML", "AMR/useLockStep=true"} + bent_level(0, 4) +
         bent_level(1, 8);
}

TEST(ArchesRays, TheLevelsMayHaveGaps) {
  expect_same_furnace(Furnace(wind() + bent_level(0, 8)),
                      Furnace(wind() + bent_levels() + with_halo(8), 1));
}

TEST(ArchesRays, HaveTheSameBitsOnAnyLayoutAndAcrossARestart) {
  const Arguments run =
      wind() + in_source({"calc_frequency=4"}) +
      Arguments{"Time/max_Timesteps=17", "DataArchiver/checkpoint/@timestepInterval=14",
                "DataArchiver/checkpoint/@cycle=9", "DataArchiver/outputTimestepInterval=4"};
  mpm_runs::expect_same_bits(
      arches_runs::own_input("rays"), run + bent_levels() + with_halo(1),
      {"Grid/Level[1]/Box[2]/patches=1 2 1", "Grid/Level[2]/Box[1]/patches=2 1 2",
       "Grid/Level[2]/Box[2]/patches=1 2 2"});
}

TEST(ArchesRays, RefuseBadInput) {
  const Arguments two = cells("4 4 4") + finer_levels({"8 8 8"});
  const std::vector<std::pair<Arguments, std::string>> cases{
      {two + in_arches({"TransportEqns/Sources=", "TransportEqns/Eqn/src="}), "Use one level"},
      {two, "singleLevel is not supported on several levels"},
      {two + with_halo(1) + Arguments{"Grid/Level[2]/Box/upper=0.5 1 1"},
       "only part of the domain"},
      {bent_level(0, 4) + finer_levels({"8 8 8"}) + with_halo(1),
       "static levels that each have its shape"},
      {in_source({"absorptionCoeffs/gas_absk=smoke"}), "nothing computes 'smoke'"},
      {in_source({"absorptionCoeffs/includeParticleRad/particle_absk=abskp"}), "DQMOM"}};
  for (const auto& [changes, complaint] : cases) {
    const Finished run = Workspace().run(Arguments{arches_runs::own_input("rays"), "--check"} +
                                         with_changes(changes));
    EXPECT_EQ(run.status, 2) << complaint;
    EXPECT_TRUE(mentions(run.errors, {complaint}));
  }
}

}  // namespace
}  // namespace selvage::test::arches_rays
