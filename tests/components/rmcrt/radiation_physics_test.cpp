// RMCRT_Test against exact solutions, a published table and a plain tracer.
#include <selvage/random.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tests/components/rmcrt/radiation.hpp"

namespace selvage::test::radiation {
namespace {

// The table is at points, so the rays start at the centres. Those of 41 cells of width 1/41 lie
// between the table's points.
TEST(Radiation, MeetsBurnsAndChristonWithinOnePerCent) {
  const Values div_q = traced(one_trace("41 15 15", 4096) + Arguments{"RMCRT/CCRays=true"});
  for (int i = 0; i < 41; ++i) {
    const double exact = burns_and_christon((i + 0.5) / 41);
    EXPECT_NEAR(-div_q.at({i, 7, 7}), exact, 0.01 * exact) << i;
  }
}

/// The root mean square of the difference between two traces.
double noise_with(int rays, const std::string& sampling = "naive") {
  const Workspace workspace;
  workspace.simulate(shipped_input("radiation"),
                     one_trace("12 12 12", rays) +
                         Arguments{"Time/max_Timesteps=2", "RMCRT/rayDirSampleAlgo=" + sampling});
  const Values first = workspace.values("radiationVolq", {"--step", "1"});
  double squares = 0;
  for (const auto& [index, value] : workspace.values("radiationVolq")) {
    squares += std::pow(value - first.at(index), 2);
  }
  return std::sqrt(squares / static_cast<double>(first.size()));
}

TEST(Radiation, NoiseFallsWithTheSquareRootOfTheRays) {
  const double middle = noise_with(48);
  EXPECT_NEAR(noise_with(3) / middle, 4, 0.35);
  EXPECT_NEAR(middle / noise_with(768), 4, 0.35);
  EXPECT_LT(noise_with(48, "LatinHyperCube"), 0.7 * middle);
}

TEST(Radiation, AnIsothermalEnclosureIsInBalance) {
  const Arguments enclosure = one_trace("6 5 4", 7) + uniform_gas(900, 0.7) + all_walls(900, 0.3);
  Arguments insulated;
  for (const Face face : all_faces) {
    insulated =
        insulated + Arguments{condition(face, 1) + "@var=Neumann", condition(face, 1) + "@value=0"};
  }
  for (const Arguments& variant :
       {Arguments{}, insulated, Arguments{"RMCRT/@type=float"},
        Arguments{"Grid/Level/periodic=1 0 1"}, Arguments{"RMCRT/Threshold=0"},
        Arguments{"RMCRT/Threshold=7"}}) {
    for (const auto& [index, value] : traced(enclosure + variant)) {
      ASSERT_NEAR(value, 0, 1e-12 * sigma_t4(900)) << testing::PrintToString(variant);
    }
  }
}

// Along a direction, each wall sends out what it emits and what it mirrors of the other's light.
TEST(Radiation, SolvesAGreySlabBetweenMirroringWalls) {
  constexpr double depth = 1.5;
  const double gas = sigma_t4(700);
  const auto exact = [&](double z) {
    double sum = 0;
    for (int n = 0; n < 1000; ++n) {
      const double mu = (n + 0.5) / 1000;
      const double through = std::exp(-depth / mu);
      const double low = 0.6 * (sigma_t4(1000) - gas);
      const double high = 0.2 * (sigma_t4(300) - gas);
      const double echo = 1 - 0.4 * 0.8 * through * through;
      sum += (low + 0.4 * through * high) / echo * std::exp(-depth * z / mu) +
             (high + 0.8 * through * low) / echo * std::exp(-depth * (1 - z) / mu);
    }
    return 4 * gas + 2 * sum / 1000;
  };
  const Values incident =
      traced(one_trace("1 2 8", 2000) + uniform_gas(700, depth) + wall(Face::z_minus, 1000, 0.6) +
                 wall(Face::z_plus, 300, 0.2) +
                 Arguments{"Grid/Level/periodic=1 1 0", "RMCRT/Threshold=1e-9", "RMCRT/CCRays=true",
                           "RMCRT/rayDirSampleAlgo=LatinHyperCube"},
             "radiationVolq");
  for (const auto& [index, value] : incident) {
    EXPECT_NEAR(value / exact((index[2] + 0.5) / 8), 1, 2e-4);
  }
}

TEST(Radiation, ASlabLosesItsExactHeatAtAnyThreshold) {
  for (const auto& [depth, threshold] : {std::pair{50.0, "0.01"}, {3.0, "0.5"}}) {
    double loss = 0;
    for (const auto& entry :
         traced(slab(50000, depth) + Arguments{std::string("RMCRT/Threshold=") + threshold})) {
      loss -= 0.1 * entry.second;
    }
    EXPECT_NEAR(loss / (2 * sigma_t4(1000) * (1 - 2 * exponential_integral(3, depth))), 1, 0.02);
  }
}

TEST(Radiation, ThinGasWithoutLossesIsInEquilibrium) {
  for (const std::string axes : {"1 1 1", "0 1 0", "0 0 0"}) {
    for (const std::string absorption : {"1e-4", "1e-30"}) {
      const Arguments thin = one_trace("2 2 2", 3) + uniform_gas(500, 0) + all_walls(0, 0) +
                             Arguments{"Grid/Level/periodic=" + axes, "abskg=" + absorption};
      for (const auto& entry : traced(thin, "radiationVolq")) {
        ASSERT_NEAR(entry.second / sigma_t4(500), 4, 1e-10) << axes << ", " << absorption;
      }
    }
  }
}

// Rays that graze the walls go very far, and still do not find the gas opaque.
TEST(Radiation, AThinSlabBetweenColdWallsStaysDark) {
  const Values incident = traced(
      slab(20000, 1e-5) + Arguments{"RMCRT/rayDirSampleAlgo=LatinHyperCube"}, "radiationVolq");
  double mean = 0;
  for (const auto& entry : incident) mean += entry.second / 10 / sigma_t4(1000);
  EXPECT_NEAR(mean / (4 - (2 - 4 * exponential_integral(3, 1e-5)) / 1e-5), 1, 0.25);
}

TEST(Radiation, ARayEndsAtItsLength) {
  const Arguments ball = one_trace("3 3 3", 5) + uniform_gas(500, 2) +
                         Arguments{"RMCRT/algorithm/ROI_extents/length=0.3"};
  EXPECT_NEAR(traced(ball, "radiationVolq").at({1, 1, 1}) / sigma_t4(500), -4 * std::expm1(-0.6),
              1e-13);
}

TEST(Radiation, ARayEndsInClearGasBetweenMirrorsOrWithoutWalls) {
  for (const std::string axes : {"0 0 0", "1 1 1"}) {
    const Arguments endless = one_trace("3 1 2", 40) + uniform_gas(500, 0) + all_walls(500, 0) +
                              Arguments{"Grid/Level/periodic=" + axes, "RMCRT/Threshold=0"};
    for (const auto& [index, value] : traced(endless, "radiationVolq")) EXPECT_EQ(value, 0);
  }
}

/// Benchmark 3, with the component's random numbers but by positions and the C library.
struct PlainTracer {
  Int3 cells;
  bool reflects;

  static double wall_temperature(Face face) { return 200 + 100 * index_of(face); }
  static double emissivity(Face face) { return 0.125 * index_of(face); }

  double absorption(Int3 cell) const {
    double product = 0.9;
    for (int axis = 0; axis < 3; ++axis) {
      product *= 1 - std::abs(2 * (cell[axis] + 0.5) / cells[axis] - 1);
    }
    return product + 0.1;
  }

  double incident(Int3 cell, int ray) const {
    Random random(cell, ray, 1);
    const double z = 2 * random.uniform() - 1;
    const double angle = 2 * std::numbers::pi * (random.uniform() - 0.5);
    const double radius = std::sqrt(1 - z * z);
    const Vec3 heading{radius * std::cos(angle), radius * std::sin(angle), z};
    const std::uint64_t high = random.bits();
    const std::uint64_t place = high << 32 | random.bits();
    Vec3 position{};
    for (int axis = 0; axis < 3; ++axis) {
      const double ahead = (static_cast<double>(place >> (21 * axis) & 0x1FFFFF) + 0.5) / (1 << 21);
      position[axis] = (cell[axis] + (heading[axis] > 0 ? 1 - ahead : ahead)) / cells[axis];
    }
    const double lot = (static_cast<double>(place * 0x9E3779B97F4A7C15U >> 33) + 0.5) * 0x1p-31;
    return 4 * follow(cell, position, heading, lot);
  }

  double follow(Int3 cell, Vec3 position, Vec3 heading, double lot) const {
    double light = 0;
    for (double weight = 1;;) {
      std::array<double, 3> distances{};
      for (int axis = 0; axis < 3; ++axis) {
        const double plane = (cell[axis] + (heading[axis] > 0 ? 1.0 : 0.0)) / cells[axis];
        distances[axis] = (plane - position[axis]) / heading[axis];
      }
      const auto axis = static_cast<int>(std::ranges::min_element(distances) - distances.begin());
      const double through = std::exp(-absorption(cell) * distances[axis]);
      light += weight * (1 - through) * sigma_t4(1000 * absorption(cell));
      weight *= through;
      position += heading * distances[axis];
      const Face face = face_of(axis, heading[axis] > 0);
      if (Box{{}, cells}.contains(cell + outward(face))) {
        cell += outward(face);
        continue;
      }
      light += weight * emissivity(face) * sigma_t4(wall_temperature(face));
      if (!reflects) return light;
      weight *= 1 - emissivity(face);
      if (weight < 0.04) {
        lot /= weight / 0.04;
        if (lot >= 1) return light / (1 - weight);
        light *= 0.96 / (1 - weight);
        weight = 0.04;
      }
      heading[axis] = -heading[axis];
    }
  }
};

TEST(Radiation, AgreesRayForRayWithAPlainTracer) {
  constexpr int rays = 37;
  for (const bool reflects : {true, false}) {
    Arguments changes =
        one_trace("7 5 3", rays) +
        Arguments{"benchmark=3", reflects ? "RMCRT/allowReflect=true" : "RMCRT/allowReflect=false"};
    for (const Face face : all_faces) {
      changes =
          changes + wall(face, PlainTracer::wall_temperature(face), PlainTracer::emissivity(face));
    }
    const PlainTracer plain{{7, 5, 3}, reflects};
    for (const auto& [index, value] : traced(changes)) {
      const Int3 cell{index[0], index[1], index[2]};
      double incident = 0;
      for (int ray = 0; ray < rays; ++ray) incident += plain.incident(cell, ray) / rays;
      const double k = plain.absorption(cell);
      ASSERT_NEAR(value, k * (incident - 4 * sigma_t4(1000 * k)), 1e-11 * incident);
    }
  }
}

}  // namespace
}  // namespace selvage::test::radiation
