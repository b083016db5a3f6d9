// Packs the scene into the one field that rays read.
#pragma once

#include "kernels.hpp"
#include "levels.hpp"
#include "medium.hpp"
#include "scene.hpp"

namespace selvage::components::radiation {

/// On level 0.
template <class Medium>
CellField<typename Medium::Value> packed_level() {
  return {"medium", wall_layer};
}

/// On the finer levels. A halo must not reach beyond the extra cells, though no ray does.
template <class Medium>
CellField<typename Medium::Value> packed_shells(const Settings& settings,
                                                const std::vector<GridLevel>& levels) {
  int widest = 0;
  for (int level = 1; level < std::ssize(levels); ++level) {
    const Int3 reach = shell_reach(settings, levels, level).above;
    widest = std::max({widest, reach[0], reach[1], reach[2]});
  }
  return {"near medium", ExtraCells{widest}};
}

template <class Medium>
struct PackCell {
  KOKKOS_FUNCTION void operator()(Point p, In<double> absorption, In<double> emission,
                                  Optional<In<std::int32_t>> type,
                                  Out<typename Medium::Value> medium) const {
    const bool is_wall = type && type[p] != flow_cell;
    medium[p] =
        Medium::value_of(is_wall ? marked_as_wall(absorption[p]) : absorption[p], emission[p]);
  }
};

template <class Medium>
void pack_as(Tasks& tasks, const Settings& settings, const Scene& scene, int period) {
  const auto declare = [&](Region where, const auto& result) {
    tasks.kernel("medium", PackCell<Medium>{}, every(period, on(std::move(where))),
                 reads(scene.absorption), reads(scene.emission),
                 only_if(has_inner_walls(settings, tasks), reads(scene.type)), result);
  };
  if (tasks.level() == 0) {
    declare(region::all(), computes(packed_level<Medium>()));
  } else if (settings.algorithm == Algorithm::data_onion) {
    const auto near = packed_shells<Medium>(settings, tasks.levels());
    tasks.kernel("pad", Fill<typename Medium::Value>{}, every(period, on(region::all())),
                 computes(near));
    std::vector<Box> with_walls = tasks.levels()[tasks.level()].boxes;
    for (Box& box : with_walls) box = box.grown(Int3::filled(1));
    declare(region::within(std::move(with_walls)), modifies(near));
  }
}

/// Once if the gas is constant, and otherwise for each trace.
inline void pack(Tasks& tasks, const Settings& settings, const Scene& scene, int period) {
  if (settings.single_precision) {
    pack_as<FloatMedium>(tasks, settings, scene, period);
  } else {
    pack_as<DoubleMedium>(tasks, settings, scene, period);
  }
}

}  // namespace selvage::components::radiation
