/// @file
/// The axes of a lookup table, and the form in which its data is stored.
#pragma once

#include <selvage/views.hpp>

#include <span>

namespace selvage {

class Input;

/// The coordinates of a table's nodes along one axis.
struct TableAxis {
  /// What a lookup gives beyond the first or the last node.
  enum class Outside : std::uint8_t {
    clamp,        ///< The value at that node.
    extrapolate,  ///< The outermost interval's straight line.
    nan,          ///< NaN.
  };

  /// `nodes` evenly spaced nodes, from `first` to `last`. A lookup needs no search.
  static TableAxis uniform(double first, double last, int nodes, Outside outside = Outside::clamp) {
    return {{first, last}, nodes, outside};
  }
  /// A node at each of these rising coordinates. A lookup searches them by bisection.
  static TableAxis at(std::vector<double> coordinates, Outside outside = Outside::clamp) {
    const int nodes = static_cast<int>(coordinates.size());
    return {std::move(coordinates), nodes, outside};
  }

  std::vector<double> coordinates;  ///< Of all nodes, or of the two ends of a uniform axis.
  int nodes;                        ///< Their number, which is at least 2.
  Outside outside;                  ///< The rule beyond its ends.
};

namespace detail {

/// An axis as kernels read it. Its distances count values.
struct PackedAxis {
  double first;
  double last;
  double inverse_step;
  std::int64_t stride;
  std::int64_t coordinates;  ///< From the table's first value, or 0 if the axis is uniform.
  int intervals;
  TableAxis::Outside outside;
};

/// A table in one piece without pointers, so that any memory can hold a copy: the axes, the values,
/// and then the coordinates.
class PackedTable {
 public:
  PackedTable(std::string name, const std::vector<TableAxis>& axes, std::span<const double> values,
              int width);
  static std::shared_ptr<const PackedTable> read(std::string name, const Input& block,
                                                 int dimensions, int width);

  const std::string& name() const { return name_; }
  int width() const { return width_; }
  std::span<const std::byte> bytes() const { return bytes_; }
  /// For the copy at this address.
  Binding bind(const std::byte* copy) const {
    return {.data = const_cast<std::byte*>(copy), .components = width_};
  }

 private:
  std::string name_;
  int width_;
  std::vector<std::byte> bytes_;
};

}  // namespace detail

}  // namespace selvage
