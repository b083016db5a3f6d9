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

struct Settings {
  explicit Settings(const Input& input);

  /// Refuses a start that does not fit the domain, which has this many cells.
  void check_start(const Grid& grid, std::int64_t cells) const;

  Input block;
  Fluid fluid;
  Start start = Start::rest;
  double speed = 0;
  Vec3 drift{};
  bool has_scalar_waves = false;
};

}  // namespace selvage::components::flow
