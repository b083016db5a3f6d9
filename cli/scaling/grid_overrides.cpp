#include "cli/scaling/grid_overrides.hpp"

#include <fmt/format.h>

#include <cmath>

namespace selvage::scaling {
namespace {

std::vector<Input> boxes_in(const Document& document) {
  return document.root().child("Grid").child("Level").children("Box");
}

template <class Triple>
std::string box_setting(std::size_t box, std::string_view name, const Triple& value) {
  return fmt::format("Grid/Level/Box[{}]/{}=[{}, {}, {}]", box + 1, name, value[0], value[1],
                     value[2]);
}

/// In doubles, since a count that is too large must reach the input's own checks.
Vec3 growth_by_axis(Int3 cells, int factor) {
  std::vector<int> primes;
  for (int prime = 2; factor > 1; ++prime) {
    for (; factor % prime == 0; factor /= prime) primes.insert(primes.begin(), prime);
  }
  Vec3 growth = Vec3::filled(1);
  for (const int prime : primes) {
    int shortest = 2;  // Among equals z, which keeps the rows as they are.
    for (const int axis : {1, 0}) {
      const bool is_shorter = cells[axis] * growth[axis] < cells[shortest] * growth[shortest];
      if (cells[axis] > 1 && (is_shorter || cells[shortest] == 1)) shortest = axis;
    }
    growth[shortest] *= prime;
  }
  return growth;
}

}  // namespace

Document Source::read() const {
  Document document(file);
  for (const std::string& assignment : overrides) document.set(assignment);
  return document;
}

Source Source::with(const Words& further) const {
  Source source = *this;
  source.overrides.insert(source.overrides.end(), further.begin(), further.end());
  return source;
}

Words grown_grid(const Source& source, int factor) {
  if (factor == 1) return {};
  const Document document = source.read();
  if (document.root().child("Grid").children("Level").size() > 1) {
    document.root().child("Grid").fail("--weak cannot grow a grid of several <Level>s",
                                       "Leave out --weak");
  }
  const Level level = read_level(document.root().child("Grid"), 1);
  const Grid& grid = level.grid();
  const Vec3 growth = growth_by_axis(grid.cells.extent(), factor);
  const auto times_growth = [&](auto triple) {
    Vec3 result{};
    for (int axis = 0; axis < 3; ++axis) result[axis] = triple[axis] * growth[axis];
    return result;
  };
  Words overrides;
  const std::vector<Input> boxes = boxes_in(document);
  for (std::size_t n = 0; n < boxes.size(); ++n) {
    for (const char* corner : {"lower", "upper"}) {
      const Vec3 offset = boxes[n].get<Vec3>(corner) - grid.origin;
      overrides.push_back(box_setting(n, corner, grid.origin + times_growth(offset)));
    }
    const GridBox& box = level.boxes()[n];
    const auto set_counts = [&](std::string_view name, Int3 counts) {
      const Vec3 grown = times_growth(counts);
      overrides.push_back(box_setting(
          n, name,
          std::array{std::llround(grown[0]), std::llround(grown[1]), std::llround(grown[2])}));
    };
    if (boxes[n].find_child("resolution")) set_counts("resolution", box.cells.extent());
    if (!boxes[n].find_child("autoPatch")) set_counts("patches", box.patch_counts);
  }
  return overrides;
}

Words one_box_grid(const Source& source, Int3 cells, Int3 patches) {
  const Document document = source.read();
  const Input level = document.root().child("Grid").child("Level");
  const std::vector<Input> boxes = boxes_in(document);
  auto lower = boxes.front().get<Vec3>("lower");
  auto upper = boxes.front().get<Vec3>("upper");
  Words overrides;
  for (std::size_t n = 1; n < boxes.size(); ++n) {
    for (int axis = 0; axis < 3; ++axis) {
      lower[axis] = std::min(lower[axis], boxes[n].get<Vec3>("lower")[axis]);
      upper[axis] = std::max(upper[axis], boxes[n].get<Vec3>("upper")[axis]);
    }
    overrides.emplace_back("Grid/Level/Box[2]=");
  }
  if (level.find_child("spacing")) overrides.emplace_back("Grid/Level/spacing=");
  if (boxes.front().find_child("autoPatch")) overrides.emplace_back("Grid/Level/Box/autoPatch=");
  overrides.insert(overrides.end(),
                   {box_setting(0, "lower", lower), box_setting(0, "upper", upper),
                    box_setting(0, "resolution", cells), box_setting(0, "patches", patches)});
  return overrides;
}

}  // namespace selvage::scaling
