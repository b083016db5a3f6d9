// Variations on inputs/radiation.ups.
#pragma once

#include "resuming.hpp"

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

inline double sigma_t4(double temperature) {
  return 5.67051e-8 * temperature * temperature * temperature * temperature;
}

}  // namespace selvage::test::radiation
