#pragma once

#include <cstdint>

namespace selvage::inspect {

struct Colour {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

constexpr Colour rgb(std::uint32_t code) {
  return {static_cast<std::uint8_t>(code >> 16), static_cast<std::uint8_t>(code >> 8),
          static_cast<std::uint8_t>(code)};
}

namespace colours {
inline constexpr Colour paper = rgb(0xffffff);
inline constexpr Colour ink = rgb(0x1a1a1a);
inline constexpr Colour frame = rgb(0x404448);
inline constexpr Colour faint_ink = rgb(0x606060);
inline constexpr Colour grid_line = rgb(0xe6e6e6);
/// Neither of these is on the colour bar.
inline constexpr Colour not_finite = rgb(0xff00a0);
inline constexpr Colour not_positive = rgb(0xb4b4b4);
}  // namespace colours

/// `from` at a `share` of 0, and `to` at 1.
Colour mix(Colour from, Colour to, double share);
/// The colour bar, from 0 to 1. Beyond that it keeps its end colours.
Colour shade(double fraction);
/// Colours for things that have no order. Close numbers get distant hues.
Colour pale_colour(int number);
Colour strong_colour(int number);

}  // namespace selvage::inspect
