#include "simulation/initial/array_on_grid.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace selvage {
namespace {

using Extents = StoredArray::Extents;

/// How an array's dimensions lie on a grid.
struct ArrayFit {
  Box points;
  /// By axis, and last for the components. It is -1 if the array does not vary along that.
  std::array<int, 4> dimensions = {-1, -1, -1, -1};
};

/// `omitted` has a bit for each axis of one cell for which the array has no dimension.
std::optional<ArrayFit> fit_without(unsigned omitted, const Extents& shape,
                                    const detail::Variable& field, const Grid& grid) {
  ArrayFit fit{grid.cells.grown({}, stagger(field.centring))};
  int next = 0;
  for (int axis = 0; axis < 3; ++axis) {
    const int cells = grid.cells.extent()[axis];
    if ((omitted >> axis & 1U) != 0) {
      if (cells > 1) return std::nullopt;
      continue;
    }
    if (next == std::ssize(shape)) return std::nullopt;
    const std::int64_t extent = shape[next++];
    if (extent == 1 && cells == 1) continue;
    // The last node of a periodic axis is the first again.
    if (extent == cells && grid.periodic[axis] == 1) fit.points.hi[axis] = grid.cells.hi[axis];
    if (extent != fit.points.extent()[axis]) return std::nullopt;
    fit.dimensions[axis] = next - 1;
  }
  if (next == std::ssize(shape) && field.components == 1) return fit;
  if (next + 1 != std::ssize(shape) || shape.back() != field.components) return std::nullopt;
  fit.dimensions.back() = next;
  return fit;
}

std::optional<ArrayFit> fit_on(const Extents& shape, const detail::Variable& field,
                               const Grid& grid) {
  for (unsigned omitted = 0; omitted < 8; ++omitted) {
    if (const std::optional<ArrayFit> fit = fit_without(omitted, shape, field, grid)) return fit;
  }
  return std::nullopt;
}

std::vector<Number> read_fitted(const StoredArray& array, const ArrayFit& fit, int components,
                                const Box& box) {
  const auto rank = static_cast<int>(array.shape.size());
  Extents start(rank, 0);
  Extents counts = array.shape;
  for (int axis = 0; axis < 3; ++axis) {
    if (fit.dimensions[axis] < 0) continue;
    start[fit.dimensions[axis]] = box.lo[axis] - fit.points.lo[axis];
    counts[fit.dimensions[axis]] = box.extent()[axis];
  }
  std::array<std::int64_t, 4> strides{};
  std::int64_t stride = 1;
  for (int n = 0; n < rank; ++n) {
    const int dimension = array.is_fortran_order ? n : rank - 1 - n;
    for (std::size_t axis = 0; axis < strides.size(); ++axis) {
      if (fit.dimensions[axis] == dimension) strides[axis] = stride;
    }
    stride *= counts[dimension];
  }
  const std::vector<Number> read = array.read(start, counts);
  std::vector<Number> values;
  values.reserve(box.volume() * components);
  for_each_index({{}, box.extent()}, [&](Int3 at) {
    const std::int64_t first = at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2];
    for (int n = 0; n < components; ++n) values.push_back(read[first + n * strides[3]]);
  });
  return values;
}

/// As NumPy prints it.
std::string shape_text(const Extents& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

Extents full_shape(const detail::Variable& field, const Grid& grid) {
  const Int3 points = grid.cells.extent() + stagger(field.centring);
  Extents shape{points[0], points[1], points[2]};
  if (field.components > 1) shape.push_back(field.components);
  return shape;
}

}  // namespace

StoredValues array_on_grid(const StoredArray& array, const detail::Variable& field,
                           const Hierarchy& levels) {
  std::vector<std::string> wanted;
  bool is_transposed = false;
  for (int level = 0; level < levels.rules().levels(); ++level) {
    const Grid& grid = levels[level].grid();
    if (const std::optional<ArrayFit> fit = fit_on(array.shape, field, grid)) {
      const auto read = [array, fitted = *fit, components = field.components](const Box& box) {
        return read_fitted(array, fitted, components, box);
      };
      return {{{grid, {fit->points}, read}}, field.centring, field.components};
    }
    wanted.push_back(shape_text(full_shape(field, grid)));
    is_transposed = is_transposed ||
                    fit_on({array.shape.rbegin(), array.shape.rend()}, field, grid).has_value();
  }
  throw UnfitFile(
      fmt::format("it has the shape {}, but the {} field '{}' needs {}", shape_text(array.shape),
                  name_of(field.centring), field.name, fmt::join(wanted, " or ")),
      is_transposed ? "Transpose it: the first index goes along x"
                    : fmt::format("Save an array of that shape, indexed [i, j, k{}]",
                                  field.components > 1 ? ", component" : ""));
}

}  // namespace selvage
