#pragma once

#include <selvage/components/rmcrt.hpp>
#include <selvage/input.hpp>

#include <cstdint>

namespace selvage::components::radiation {

/// The fields of the gas, under the numbers of <benchmark>.
enum class Benchmark : std::uint8_t { uniform, burns_christon, unit_absorption, hot_centre };

enum class Algorithm : std::uint8_t { single_level, coarse_level, data_onion };

inline constexpr int widest_halo = 256;  ///< In cells.

/// Where the gas comes from: Uintah's top-level tags, or the fields of a parent.
enum class GasSource : std::uint8_t { input, parent };

inline constexpr int flow_cell = Radiation::gas_cell;
inline constexpr int wall_cell = 8;

struct Radiometer {
  Input element;
  Vec3 normal;        ///< Of length 1.
  double half_angle;  ///< In radians.
  int rays;
  Vec3 lower;  ///< The corners of the box of cells that each hold one.
  Vec3 upper;
};

/// The <RMCRT> block and the top-level tags that go with it.
struct Settings {
  /// Refuses what is not supported.
  Settings(const Input& block, GasSource gas_source, const Radiation::Options& options);

  GasSource source;
  bool has_given_walls = false;  ///< By the parent, in its extra cells.
  bool has_intrusions = false;
  Benchmark benchmark = Benchmark::uniform;
  double temperature = 0;
  double absorption = 0;
  int period = 1;  ///< Of the steps that trace.

  bool traces_gas = true;
  int flux_rays = 0;  ///< From each face of a wall, or 0 for no fluxes.
  std::vector<Radiometer> radiometers;
  bool single_precision = false;
  double stefan_boltzmann = 0;
  int rays = 1;
  bool varies_by_step = true;
  bool from_centre = false;
  bool latin_hypercube = false;
  bool reflects = true;
  double threshold = 0;
  double scattering = 0;

  Algorithm algorithm = Algorithm::single_level;
  std::optional<double> range;
  bool averages_walls = false;
  bool any_wall_fills_coarse_cell = true;  ///< Otherwise all its fine cells must be walls.
  bool interpolates_linearly = true;
  Int3 halo_cells{};
  std::optional<double> halo_length;  ///< In place of `halo_cells`.
};

}  // namespace selvage::components::radiation
