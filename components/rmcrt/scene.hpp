// The fields of the gas and the walls, and the kernels that set them.
#pragma once

#include <selvage/selvage.hpp>

#include <Kokkos_Macros.hpp>
#include <algorithm>
#include <cmath>
#include <numbers>

#include "settings.hpp"

namespace selvage::components::radiation {

inline constexpr ExtraCells wall_layer{1};

/// A wall is a cell, whose `absorption` is its emissivity.
struct Scene {
  CellField<double> temperature{"color", wall_layer};
  CellField<double> absorption{"abskg", wall_layer};
  CellField<std::int32_t> type{"cellType", wall_layer};
  CellField<double> emission{"sigmaT4", wall_layer};
};

/// A field that rays compute. Interpolation reads it in the walls.
template <class T>
CellField<T> result_field(const Settings& settings, const std::string& name) {
  if (settings.algorithm == Algorithm::coarse_level) return {name, wall_layer};
  return CellField<T>(name);
}

struct Results {
  explicit Results(const Settings& settings)
      : div_q(result_field<double>(settings, "divQ")),
        incident(result_field<double>(settings, "radiationVolq")),
        work(result_field<float>(settings, "ray_work")),
        wall_flux(result_field<Radiation::WallFlux>(settings, "RMCRTboundFlux")) {}

  CellField<double> div_q;
  CellField<double> incident;
  CellField<float> work;
  CellField<Radiation::WallFlux> wall_flux;
  CellField<double> radiometer_flux{"VRFlux"};
  CellField<double> radiometer_intensity{"VRIntensity"};
  Sum<> steps{"ray_steps"};
};

/// The gas at any index. Beyond the boundary it is that of the nearest cell.
class Gas {
 public:
  Gas(const Settings& settings, const Grid& grid)
      : grid_(grid),
        benchmark_(settings.benchmark),
        temperature_(settings.temperature),
        absorption_(settings.absorption) {}

  KOKKOS_FUNCTION double temperature(Int3 index) const {
    return benchmark_ == Benchmark::hot_centre ? 1000 * absorption(index) : temperature_;
  }

  KOKKOS_FUNCTION double absorption(Int3 index) const {
    if (benchmark_ == Benchmark::uniform) return absorption_;
    if (benchmark_ == Benchmark::unit_absorption) return 1;
    double peak = 0.9;
    for (int axis = 0; axis < 3; ++axis) {
      const int last = grid_.cells.extent()[axis] - 1;
      const int cell = std::min(std::max(index[axis] - grid_.cells.lo[axis], 0), last);
      peak *= 1 - 2 * std::abs((cell - last / 2.0) * grid_.spacing[axis]);
    }
    return peak + 0.1;
  }

 private:
  Grid grid_;
  Benchmark benchmark_;
  double temperature_;
  double absorption_;
};

struct FillWithGas {
  Gas gas;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> temperature, Out<double> absorption,
                                  Out<std::int32_t> type) const {
    temperature[p] = gas.temperature(p);
    absorption[p] = gas.absorption(p);
    type[p] = flow_cell;
  }
};

struct Emit {
  double stefan_boltzmann;
  KOKKOS_FUNCTION void operator()(Point p, In<double> temperature, Out<double> emission) const {
    const double square = temperature[p] * temperature[p];
    emission[p] = stefan_boltzmann / std::numbers::pi * square * square;
  }
};

template <class T>
struct Overwrite {
  T value;
  KOKKOS_FUNCTION void operator()(Point p, InOut<T> field) const { field[p] = value; }
};

struct ClearResults {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> div_q, Out<double> incident, Out<float> work,
                                  double& /*steps*/) const {
    div_q[p] = 0;
    incident[p] = 0;
    work[p] = 0;
  }
};

}  // namespace selvage::components::radiation
