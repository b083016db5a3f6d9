#include "simulation/results/stored_field.hpp"

#include <algorithm>
#include <sstream>

#include "core/grid/box_set.hpp"
#include "simulation/io/snapshot_format.hpp"
#include "simulation/results/reading.hpp"

namespace selvage::inspect {

StoredField::StoredField(std::filesystem::path file, hdf5::Object values, Centring centring,
                         std::vector<Box> points, const std::vector<Box>& blocks)
    : file_(std::move(file)),
      values_(std::move(values)),
      centring_(centring),
      components_(values_.columns()),
      names_(component_names_of(values_)),
      points_(std::move(points)) {
  std::int64_t rows = 0;
  for (const Box& cells : blocks) {
    stored_.push_back({snapshot::stored_points(cells, centring), rows});
    rows += stored_.back().points.volume();
  }
  if (rows != values_.rows() || components_ < 1 ||
      !snapshot::stored_points(bounds_of(blocks), centring).contains(bounds_of(points_))) {
    throw std::runtime_error("the values of a field do not fit its boxes");
  }
}

template <class T>
std::vector<T> StoredField::read(const Box& box) const {
  return reading(file_, [&] {
    std::vector<T> result(box.volume() * components_);
    std::vector<bool> found(box.volume());
    for (const auto& [stored, first_row] : stored_) {
      const Box part = stored & box;
      if (part.empty()) continue;
      const std::int64_t width = part.extent()[0];
      for (int k = part.lo[2]; k < part.hi[2]; ++k) {
        // One contiguous read, which may take in values to the sides of the part.
        const std::int64_t first = offset_in(stored, {part.lo[0], part.lo[1], k});
        const std::int64_t last = offset_in(stored, {part.hi[0] - 1, part.hi[1] - 1, k});
        const std::vector<T> plane = values_.read<T>(first_row + first, last + 1 - first);
        for (int j = part.lo[1]; j < part.hi[1]; ++j) {
          const std::int64_t from = offset_in(stored, {part.lo[0], j, k}) - first;
          const std::int64_t to = offset_in(box, {part.lo[0], j, k});
          std::copy_n(&plane[from * components_], width * components_, &result[to * components_]);
          std::fill_n(found.begin() + to, width, true);
        }
      }
    }
    if (std::find(found.begin(), found.end(), false) != found.end()) {
      throw std::runtime_error("values are missing from the box at " + to_string(box.lo));
    }
    return result;
  });
}

template std::vector<double> StoredField::read(const Box&) const;
template std::vector<std::int64_t> StoredField::read(const Box&) const;

Box bounds_of(const std::vector<Box>& boxes) {
  Box around;
  for (const Box& box : boxes) around = bounds(around, box);
  return around;
}

ComponentNames default_component_names(int components) {
  if (components == 3) return {"x", "y", "z"};
  ComponentNames names(components > 1 ? components : 0);
  for (std::size_t n = 0; n < names.size(); ++n) names[n] = std::to_string(n);
  return names;
}

ComponentNames component_names_of(const hdf5::Object& dataset) {
  if (!dataset.has_attribute(snapshot::members_attribute))
    return default_component_names(dataset.columns());
  std::istringstream text(dataset.text(snapshot::members_attribute));
  ComponentNames names;
  for (std::string name; text >> name;) names.push_back(name);
  if (std::ssize(names) != dataset.columns())
    throw std::runtime_error("an array does not have a name for each member");
  return names;
}

}  // namespace selvage::inspect
