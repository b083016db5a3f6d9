/// @file
/// Vectors, faces, boxes and the grid. All of it is constexpr, so kernels can use it on a device.
#pragma once

#include <selvage/unroll.hpp>

#include <array>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace selvage {

/// A vector of `N` numbers, such as `Vec3{1, 0, 0}`. A 3 by 3 tensor is a `Vec<T, 9>`, row by row.
template <class T, int N>
struct Vec {
  T values[N];  ///< The components. `Vec v{}` sets them to zero; `Vec v` does not.

  ///@{
  /// Component `n`, counted from 0. The index is not checked.
  constexpr T& operator[](int n) { return values[n]; }
  constexpr const T& operator[](int n) const { return values[n]; }
  ///@}

  /// A vector with `value` in every component.
  static constexpr Vec filled(T value) {
    Vec result{};
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) result[n] = value;
    return result;
  }
  ///@{
  /// Arithmetic and comparison, component by component. There is no division.
  constexpr Vec& operator+=(const Vec& other) {
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) values[n] += other[n];
    return *this;
  }
  constexpr Vec& operator-=(const Vec& other) {
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) values[n] -= other[n];
    return *this;
  }
  constexpr Vec& operator*=(T factor) {
    SELVAGE_UNROLL
    for (int n = 0; n < N; ++n) values[n] *= factor;
    return *this;
  }
  friend constexpr Vec operator+(Vec a, const Vec& b) { return a += b; }
  friend constexpr Vec operator-(Vec a, const Vec& b) { return a -= b; }
  friend constexpr Vec operator-(Vec a) { return a *= T(-1); }
  friend constexpr Vec operator*(Vec a, T factor) { return a *= factor; }
  friend constexpr Vec operator*(T factor, Vec a) { return a *= factor; }
  friend constexpr bool operator==(const Vec& a, const Vec& b) {
    for (int n = 0; n < N; ++n) {
      if (a[n] != b[n]) return false;
    }
    return true;
  }
  ///@}
};

/// An index, or a number of cells, along x, y and z.
using Int3 = Vec<int, 3>;
/// A position or another vector in space.
using Vec3 = Vec<double, 3>;

/// The scalar product.
template <class T, int N>
constexpr T dot(const Vec<T, N>& a, const Vec<T, N>& b) {
  T sum = a[0] * b[0];
  SELVAGE_UNROLL
  for (int n = 1; n < N; ++n) sum += a[n] * b[n];
  return sum;
}

/// The vector product.
template <class T>
constexpr Vec<T, 3> cross(const Vec<T, 3>& a, const Vec<T, 3>& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// The index offset of one cell along `axis`, which is 0, 1 or 2 for x, y or z.
constexpr Int3 unit(int axis) { return {axis == 0 ? 1 : 0, axis == 1 ? 1 : 0, axis == 2 ? 1 : 0}; }

/// The cell that covers `cell` on a level that is coarser by `ratio`.
constexpr Int3 coarse_index(Int3 cell, Int3 ratio) {
  const auto along = [](int index, int by) { return index / by - (index % by < 0 ? 1 : 0); };
  return {along(cell[0], ratio[0]), along(cell[1], ratio[1]), along(cell[2], ratio[2])};
}

/// A side of a box or of the domain. "Minus" is the low side of an axis, and "plus" the high side.
enum class Face : std::uint8_t { x_minus, x_plus, y_minus, y_plus, z_minus, z_plus };

/// The six faces, in the order of `index_of`.
inline constexpr std::array all_faces{Face::x_minus, Face::x_plus,  Face::y_minus,
                                      Face::y_plus,  Face::z_minus, Face::z_plus};

/// The face's number, from 0 for x- to 5 for z+.
constexpr int index_of(Face face) { return static_cast<int>(face); }
/// The axis normal to the face.
constexpr int axis_of(Face face) { return index_of(face) / 2; }
/// Whether the face is on the high side of its axis.
constexpr bool is_high(Face face) { return index_of(face) % 2 == 1; }
/// The low or the high face of an axis.
constexpr Face face_of(int axis, bool high) { return static_cast<Face>(2 * axis + (high ? 1 : 0)); }
/// The other face of the same axis.
constexpr Face opposite(Face face) { return face_of(axis_of(face), !is_high(face)); }
/// The outward unit normal, as an index offset.
constexpr Int3 outward(Face face) { return unit(axis_of(face)) * (is_high(face) ? 1 : -1); }

/// The face as inputs spell it, such as "x-".
constexpr std::string_view name_of(Face face) {
  return std::array{"x-", "x+", "y-", "y+", "z-", "z+"}[index_of(face)];
}

/// Where in a cell a variable lives: at its centre, at a node, on a face normal to x, y or z, or on
/// an edge along x, y or z. Node i, face i and edge i are on the low sides of cell i.
enum class Centring : std::uint8_t { cell, node, x_face, y_face, z_face, x_edge, y_edge, z_edge };

/// The eight centrings.
inline constexpr std::array all_centrings{Centring::cell,   Centring::node,   Centring::x_face,
                                          Centring::y_face, Centring::z_face, Centring::x_edge,
                                          Centring::y_edge, Centring::z_edge};

/// Whether such points are the middles of edges.
constexpr bool is_on_edges(Centring centring) { return centring >= Centring::x_edge; }

/// The axis that such faces are normal to, or that such edges run along. It is -1 for cells and
/// nodes.
constexpr int axis_of(Centring centring) {
  if (centring < Centring::x_face) return -1;
  return (static_cast<int>(centring) - static_cast<int>(Centring::x_face)) % 3;
}

/// 1 for each axis along which such points lie between cells, and 0 for the others.
constexpr Int3 stagger(Centring centring) {
  if (centring == Centring::cell) return {0, 0, 0};
  if (centring == Centring::node) return {1, 1, 1};
  const Int3 own = unit(axis_of(centring));
  return is_on_edges(centring) ? Int3{1, 1, 1} - own : own;
}

/// The centring as messages spell it, such as "x-face".
constexpr std::string_view name_of(Centring centring) {
  return std::array{
      "cell", "node", "x-face", "y-face", "z-face", "x-edge", "y-edge", "z-edge"}[static_cast<int>(
      centring)];
}

/// A box of indices, from `lo` up to but not including `hi`.
struct Box {
  Int3 lo{};  ///< The first index along each axis.
  Int3 hi{};  ///< One past the last index along each axis.

  /// `hi - lo`: the number of indices along each axis.
  constexpr Int3 extent() const { return hi - lo; }
  /// Whether it holds no index.
  constexpr bool empty() const { return hi[0] <= lo[0] || hi[1] <= lo[1] || hi[2] <= lo[2]; }
  /// The number of indices, or 0 if it is empty.
  constexpr std::int64_t volume() const {
    return empty() ? 0 : std::int64_t{hi[0] - lo[0]} * (hi[1] - lo[1]) * (hi[2] - lo[2]);
  }
  /// Whether it holds this index.
  constexpr bool contains(Int3 index) const {
    return lo[0] <= index[0] && index[0] < hi[0] && lo[1] <= index[1] && index[1] < hi[1] &&
           lo[2] <= index[2] && index[2] < hi[2];
  }
  /// Whether it holds every index of `other`. That is true of any empty `other`.
  constexpr bool contains(const Box& other) const {
    return other.empty() || (*this & other) == other;
  }
  /// Whether the two have an index in common.
  constexpr bool overlaps(const Box& other) const { return !(*this & other).empty(); }
  /// This box, moved by an index offset.
  constexpr Box shifted(Int3 by) const { return {lo + by, hi + by}; }
  ///@{
  /// This box with layers added on its low and high sides. Negative numbers remove layers.
  constexpr Box grown(Int3 below, Int3 above) const { return {lo - below, hi + above}; }
  constexpr Box grown(Int3 by) const { return grown(by, by); }
  ///@}

  /// This box with its range along `axis` replaced by [`from`, `to`).
  constexpr Box sliced(int axis, int from, int to) const {
    Box slice = *this;
    slice.lo[axis] = from;
    slice.hi[axis] = to;
    return slice;
  }

  /// The intersection, which may be empty.
  constexpr Box operator&(const Box& other) const {
    Box common;
    for (int axis = 0; axis < 3; ++axis) {
      common.lo[axis] = lo[axis] > other.lo[axis] ? lo[axis] : other.lo[axis];
      common.hi[axis] = hi[axis] < other.hi[axis] ? hi[axis] : other.hi[axis];
    }
    return common;
  }
  /// Compares the corners, so two empty boxes may differ.
  constexpr bool operator==(const Box& other) const { return lo == other.lo && hi == other.hi; }
};

/// Calls `visit(Int3)` for each index of a box, x fastest.
template <class Visit>
constexpr void for_each_index(const Box& box, Visit visit) {
  for (int k = box.lo[2]; k < box.hi[2]; ++k) {
    for (int j = box.lo[1]; j < box.hi[1]; ++j) {
      for (int i = box.lo[0]; i < box.hi[0]; ++i) visit(Int3{i, j, k});
    }
  }
}

/// The geometry of a level, in the input's unit of length. `Tasks::grid` returns it.
struct Grid {
  Vec3 origin{};       ///< The position of node (0, 0, 0).
  Vec3 spacing{};      ///< The size of a cell.
  Box cells;           ///< The smallest box around the domain.
  Int3 periodic{};     ///< 1 for each periodic axis, and 0 for the others.
  Int3 extra_cells{};  ///< The input's `extraCells`: layers beyond each boundary.

  /// The position of the node with this index, or of the centre of that cell, face or edge.
  constexpr Vec3 position(Int3 index, Centring centring) const {
    Vec3 result{};
    for (int axis = 0; axis < 3; ++axis) {
      const double within = stagger(centring)[axis] == 1 ? 0.0 : 0.5;
      result[axis] = (origin[axis] + spacing[axis] * index[axis]) + spacing[axis] * within;
    }
    return result;
  }
  /// Whether the axis is periodic and one cell long. Nothing varies along it, so its spacing should
  /// limit no step.
  constexpr bool is_flat(int axis) const {
    return periodic[axis] != 0 && cells.extent()[axis] == 1;
  }
  /// One over the spacing, and 0 along a flat axis.
  constexpr Vec3 inverse_spacing() const {
    Vec3 inverse{};
    for (int axis = 0; axis < 3; ++axis) inverse[axis] = is_flat(axis) ? 0 : 1 / spacing[axis];
    return inverse;
  }
  ///@{
  /// The positions of the low and the high corner of `cells`.
  constexpr Vec3 lower() const { return position(cells.lo, Centring::node); }
  constexpr Vec3 upper() const { return position(cells.hi, Centring::node); }
  ///@}
};

}  // namespace selvage
