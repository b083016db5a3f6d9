#include "cli/drawing/colours.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace selvage::inspect {
namespace {

/// Steps of the golden angle, from blue, never come back to a hue.
Colour on_colour_wheel(int number, double mean, double swing) {
  constexpr double turn = 2 * std::numbers::pi;
  const double hue = turn * (0.58 + number * (2 - std::numbers::phi));
  const auto channel = [&](int n) {
    return static_cast<std::uint8_t>(std::lround(mean + swing * std::cos(hue - turn * n / 3)));
  };
  return {channel(0), channel(1), channel(2)};
}

}  // namespace

Colour mix(Colour from, Colour to, double share) {
  const auto channel = [&](double a, double b) {
    return static_cast<std::uint8_t>(std::lround(a + share * (b - a)));
  };
  return {channel(from.red, to.red), channel(from.green, to.green), channel(from.blue, to.blue)};
}

// Even samples of viridis, by Nathaniel Smith, Stefan van der Walt and Eric Firing (CC0). Its
// lightness rises steadily, so it reads in grey and to the colour-blind.
Colour shade(double fraction) {
  constexpr std::array<std::uint32_t, 17> samples{
      0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c,
      0x1fa088, 0x28ae80, 0x3fbc73, 0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725};
  const double place = std::clamp(fraction, 0.0, 1.0) * (samples.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), samples.size() - 2);
  return mix(rgb(samples[below]), rgb(samples[below + 1]), place - static_cast<double>(below));
}

Colour pale_colour(int number) { return on_colour_wheel(number, 202, 42); }

Colour strong_colour(int number) { return on_colour_wheel(number, 105, 80); }

}  // namespace selvage::inspect
