#pragma once

#include <selvage/geometry.hpp>

#include "simulation/io/hdf5.hpp"

namespace selvage::inspect {

/// Of the components of a variable. A scalar has none.
using ComponentNames = std::vector<std::string>;

/// A field in an output file. It is read by index, so the run's decomposition does not show.
class StoredField {
 public:
  /// `values` holds the points of the `blocks` of cells, one block after another.
  StoredField(std::filesystem::path file, hdf5::Object values, Centring centring,
              std::vector<Box> points, const std::vector<Box>& blocks);

  Centring centring() const { return centring_; }
  int components() const { return components_; }
  const ComponentNames& component_names() const { return names_; }
  bool holds_integers() const { return values_.holds_integers(); }
  /// Boxes that hold each point once.
  const std::vector<Box>& points() const { return points_; }

  /// The values in `box` as `double` or `std::int64_t`: x fastest, with the components of a point
  /// side by side. Beside the result it holds one plane of one block at a time.
  template <class T>
  std::vector<T> read(const Box& box) const;

 private:
  struct StoredBox {
    Box points;
    std::int64_t first_row;
  };

  std::filesystem::path file_;
  hdf5::Object values_;
  Centring centring_;
  int components_;
  ComponentNames names_;
  std::vector<Box> points_;
  std::vector<StoredBox> stored_;
};

/// Where `index` comes among the points of `box`, x fastest.
constexpr std::int64_t offset_in(const Box& box, Int3 index) {
  const Int3 within = index - box.lo;
  return (std::int64_t{within[2]} * box.extent()[1] + within[1]) * box.extent()[0] + within[0];
}

/// The smallest box around `boxes`.
Box bounds_of(const std::vector<Box>& boxes);

/// "x", "y" and "z" for a vector, and otherwise the numbers.
ComponentNames default_component_names(int components);
/// Those of an array's members, or else the default ones.
ComponentNames component_names_of(const hdf5::Object& dataset);
/// Empty for a scalar.
inline std::string component_name(const ComponentNames& names, std::int64_t component) {
  return names.empty() ? "" : names[component];
}

}  // namespace selvage::inspect
