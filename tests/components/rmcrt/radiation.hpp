// Variations on inputs/radiation.ups.
#pragma once

#include <fmt/format.h>

#include <cmath>
#include <sstream>

#include "tests/support/resuming.hpp"

namespace selvage::test::radiation {

/// One trace with so many cells and rays.
inline Arguments one_trace(const std::string& cells, int rays) {
  return {"Grid/Level/Box/resolution=" + cells, "Grid/Level/Box/patches=1 1 1",
          "RMCRT/nDivQRays=" + std::to_string(rays), "Time/max_Timesteps=1"};
}

inline Arguments uniform_gas(double temperature, double absorption) {
  return {"benchmark=0", "Temperature=" + std::to_string(temperature),
          "abskg=" + std::to_string(absorption)};
}

/// The path of a condition: 1 is the temperature, 2 the emissivity and 3 the cell type.
inline std::string condition(Face face, int number) {
  return "Grid/BoundaryConditions/Face[" + std::to_string(index_of(face) + 1) + "]/BCType[" +
         std::to_string(number) + "]/";
}

inline Arguments wall(Face face, double temperature, double emissivity) {
  return {condition(face, 1) + "@value=" + std::to_string(temperature),
          condition(face, 2) + "@value=" + std::to_string(emissivity)};
}

inline Arguments all_walls(double temperature, double emissivity) {
  Arguments all;
  for (const Face face : all_faces) all = all + wall(face, temperature, emissivity);
  return all;
}

inline Values traced(const Arguments& changes, const std::string& field = "divQ") {
  const Workspace workspace;
  workspace.simulate(shipped_input("radiation"), changes);
  return workspace.values(field);
}

/// Adds levels of so many cells, coarsest first, to those of `one_trace`.
inline Arguments finer_levels(const Arguments& cells, const std::string& periodic = "0 0 0") {
  Arguments changes{"AMR/@type=StaticGridML", "AMR/useLockStep=true",
                    "Grid/Level[1]/periodic=" + periodic};
  for (std::size_t n = 0; n < cells.size(); ++n) {
    const std::string level = fmt::format("Grid/Level[{}]/", n + 2);
    changes = changes + Arguments{level + "Box/lower=0 0 0", level + "Box/upper=1 1 1",
                                  level + "Box/resolution=" + cells[n],
                                  fmt::format("{}periodic={}", level, periodic)};
  }
  return changes;
}

inline Arguments onion(const std::string& halo) {
  return {"RMCRT/algorithm/@type=dataOnion", "RMCRT/algorithm/" + halo};
}

inline Arguments on_coarse_level(int order) {
  return {"RMCRT/algorithm/@type=RMCRT_coarseLevel",
          "RMCRT/algorithm/orderOfInterpolation=" + std::to_string(order)};
}

inline Values traced_on(int level, const Arguments& changes, const std::string& field = "divQ") {
  const Workspace workspace;
  workspace.simulate(shipped_input("radiation"), changes);
  return workspace.values(field, {"--level", std::to_string(level)});
}

inline double greatest_change(const Values& from, const Values& to) {
  double most = 0;
  for (const auto& [cell, value] : from) {
    const double change = std::abs(to.at(cell) / value - 1);
    if (std::isnan(change)) return INFINITY;
    most = std::max(most, change);
  }
  return from.empty() ? INFINITY : most;
}

/// The integral of mu^(order - 2) exp(-depth / mu) over the directions: the exponential integral.
inline double exponential_integral(int order, double depth) {
  double value = -std::expint(-depth);
  for (int n = 1; n < order; ++n) value = (std::exp(-depth) - depth * value) / n;
  return value;
}

inline Arguments slab(int rays, double depth) {
  return one_trace("10 1 1", rays) + uniform_gas(1000, depth) +
         Arguments{"Grid/Level/Box/upper=1 0.1 0.1", "Grid/Level/periodic=0 1 1"};
}

inline double sigma_t4(double temperature) {
  return 5.67051e-8 * temperature * temperature * temperature * temperature;
}

/// The exact -divQ of benchmark 1 on the centre line.
inline double burns_and_christon(double x) {
  constexpr std::array table{3.07561, 2.94305, 2.81667, 2.69362, 2.57196, 2.45069, 2.32896,
                             2.20616, 2.08181, 1.95549, 1.82691, 1.69575, 1.56180, 1.42485,
                             1.28473, 1.14130, 0.99443, 0.84405, 0.69010, 0.53255, 0.37165};
  const double place = std::abs(x - 0.5) * 40;
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(table.at(below), table.at(below + 1), place - std::floor(place));
}

inline std::filesystem::path uintah_case(const std::string& name) {
  return source_folder() / "../shared/uintah/cases" / name;
}

/// Over the interior, of the values and of their squares.
inline void expect_uintahs_sums(const Workspace& workspace, const std::filesystem::path& folder,
                                const std::string& field, double tolerance,
                                const std::string& level = "0") {
  long double sum = 0;
  long double squares = 0;
  std::istringstream lines(workspace.csv(field, {"--level", level}));  // A map would be slow.
  std::string line;
  std::getline(lines, line);
  while (std::getline(lines, line)) {
    const double value = std::strtod(&line[line.rfind(',') + 1], nullptr);
    sum += value;
    squares += value * value;
  }
  for (const auto& row : table_of(contents_of(folder / "stats.csv"), ',')) {
    if (row[1] != level || row[2] != field || row[4] != "interior") continue;
    EXPECT_NEAR(sum / std::stod(row[8]), 1, tolerance) << field;
    EXPECT_NEAR(squares / std::stod(row[9]), 1, 2 * tolerance) << field;
    return;
  }
  ADD_FAILURE() << "there are no statistics of " << field;
}

/// Each set of changes to the shipped input gets its complaint.
inline void expect_refusals(const std::vector<std::pair<Arguments, std::string>>& cases) {
  for (const auto& [changes, complaint] : cases) {
    const Finished run =
        Workspace().run(Arguments{shipped_input("radiation"), "--check"} + with_changes(changes));
    EXPECT_EQ(run.status, 2) << complaint;
    EXPECT_TRUE(mentions(run.errors, {complaint}));
  }
}

}  // namespace selvage::test::radiation
