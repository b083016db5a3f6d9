// What a kernel knows of the walls around a cell.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::components::fire {

/// The values of `cellType`, which are Uintah's.
enum class CellType : std::int8_t {
  flow = -1,
  velocity_inlet = 0,
  mass_flow_inlet = 1,
  pressure = 5,
  outlet = 6,
  wall = 8,
  intrusion = 10,
  swirl = 11
};

/// Which cells nearby are *open*: of the flow, or beyond an inlet or an outlet. One word spares a
/// stencil the loads of the volume fraction. It is 0 beyond the domain.
struct Openings {
  std::int64_t bits;

  static constexpr int near_bit(Int3 offset) {
    return 13 + offset[0] + 3 * offset[1] + 9 * offset[2];
  }
  static constexpr int far_bit(int axis, int sign) { return 27 + 2 * axis + (sign > 0 ? 1 : 0); }
  static constexpr int side_bit(int axis, int sign) { return 6 + far_bit(axis, sign); }
  static constexpr int ambient_bit(int axis, int sign) { return 6 + side_bit(axis, sign); }

  constexpr bool has(int bit) const { return ((bits >> bit) & 1) != 0; }
  /// For an offset of at most one cell along each axis.
  constexpr bool is_open(Int3 offset = {}) const { return has(near_bit(offset)); }
  /// The cell two steps away.
  constexpr bool is_open_further(int axis, int sign) const { return has(far_bit(axis, sign)); }
  /// Whether the domain ends at that face of the cell.
  constexpr bool is_at_side(int axis, int sign) const { return has(side_bit(axis, sign)); }
  /// Whether that side is an OpenBC.
  constexpr bool is_at_ambient(int axis, int sign) const { return has(ambient_bit(axis, sign)); }
  constexpr bool has_open_face(int axis, int sign) const {
    return is_open() && is_open(sign * unit(axis));
  }
  /// The same for the low faces across an axis, given the openings of the cell before.
  constexpr Openings of_faces(Openings before) const { return {bits & before.bits}; }
};

inline CellField<std::int64_t> openings() { return {".openings", walls::constant(0).fixed()}; }
inline CellField<std::int32_t> cell_types() { return {"cellType", ExtraCells{1}}; }
/// 1 in open cells, and else 0.
inline CellField<double> volume_fraction() { return {"volFraction", ExtraCells{1}}; }
/// The number of a side's zone in the cells beyond it, of an intrusion within it, and else -1.
inline CellField<std::int32_t> zone_numbers() { return {".zone", ExtraCells{1}}; }

}  // namespace selvage::components::fire
