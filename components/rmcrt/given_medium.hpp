// Copies the fields of a parent into the scene.
#pragma once

#include "scene.hpp"

namespace selvage::components::radiation {

struct TakeMedium {
  KOKKOS_FUNCTION void operator()(Point p, In<double> given_temperature,
                                  In<double> given_absorption, InOut<double> temperature,
                                  InOut<double> absorption) const {
    temperature[p] = given_temperature[p];
    absorption[p] = given_absorption[p];
  }
};

struct TakeIntrusions {
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> given_type, In<double> emissivity,
                                  InOut<std::int32_t> type, InOut<double> absorption) const {
    type[p] = given_type[p];
    if (given_type[p] != flow_cell) absorption[p] = emissivity[p];
  }
};

struct TakeEmission {
  KOKKOS_FUNCTION void operator()(Point p, In<double> given, Optional<In<std::int32_t>> type,
                                  InOut<double> emission) const {
    if (!type || type[p] == flow_cell) emission[p] = given[p];
  }
};

/// The extra cells that share a face with the domain on this side. Rays meet no others.
inline std::vector<Box> walls_behind(const Tasks& tasks, Face face) {
  std::vector<Box> boxes = tasks.side_part(face, nullptr, Centring::cell).boxes;
  for (Box& box : boxes) box = box.shifted(outward(face));
  return boxes;
}

inline void take_medium(Tasks& tasks, const Settings& settings, const Radiation::Medium& given,
                        const Scene& scene) {
  if (given.emissivity.has_value() != (settings.has_given_walls || settings.has_intrusions) ||
      given.cell_type.has_value() != settings.has_intrusions) {
    throw DeclarationError(
        "the medium of Radiation does not suit its options. Give it a cell type just if there are "
        "intrusions, and an emissivity just if there are those or walls in its extra cells.");
  }
  tasks.kernel("take medium", TakeMedium{}, reads(given.temperature), reads(given.absorption),
               modifies(scene.temperature), modifies(scene.absorption));
  if (!given.emissivity) return;
  if (given.cell_type) {
    tasks.kernel("take intrusions", TakeIntrusions{}, reads(*given.cell_type),
                 reads(*given.emissivity), modifies(scene.type), modifies(scene.absorption));
  }
  std::vector<Box> walls;
  for (const Face face : all_faces)
    std::ranges::copy(walls_behind(tasks, face), std::back_inserter(walls));
  if (!settings.has_given_walls || walls.empty()) return;
  tasks.kernel("take walls", TakeMedium{}, on(region::within(std::move(walls))),
               reads(given.temperature), reads(*given.emissivity), modifies(scene.temperature),
               modifies(scene.absorption));
}

inline void take_emission(Tasks& tasks, const Settings& settings, const Radiation::Medium& given,
                          const Scene& scene) {
  if (!given.emission) return;
  tasks.kernel("take emission", TakeEmission{}, reads(*given.emission),
               only_if(settings.has_intrusions, reads(scene.type)), modifies(scene.emission));
}

}  // namespace selvage::components::radiation
