// What the input says about the fluid and its start.
#pragma once

#include <selvage/input.hpp>

namespace selvage::components::flow {

enum class Start : std::uint8_t { rest, taylor_green_2d, taylor_green_3d };

struct Fluid {
  double viscosity = 0;
  double diffusivity = 0;
  double smagorinsky = 0;
  double turbulent_schmidt = 1;
};

/// In Boussinesq's approximation, where only the weight of the fluid depends on the scalar.
struct Gravity {
  Vec3 acceleration{};
  double expansion = 0;
  double reference_scalar = 0;

  /// The density, less 1.
  constexpr double excess(double scalar) const { return expansion * (reference_scalar - scalar); }
  constexpr double along(int axis, double scalar) const {
    return acceleration[axis] * (1 + excess(scalar));
  }
};

/// Beyond either, a cell is refined.
struct Thresholds {
  double vorticity;
  double scalar_jump;  ///< To a neighbour.
};

struct Settings {
  explicit Settings(const Input& input);

  /// Refuses a start that does not fit the domain, which has this many cells.
  void check_start(const Grid& grid, std::int64_t cells) const;

  Input block;
  Fluid fluid;
  Gravity gravity;
  Thresholds thresholds;
  Start start = Start::rest;
  double speed = 0;
  Vec3 drift{};
  bool has_scalar_waves = false;
};

}  // namespace selvage::components::flow
