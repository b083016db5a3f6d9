#include "cli/plot/cut.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <cmath>

#include "simulation/io/snapshot_format.hpp"

namespace selvage::inspect {
namespace {

/// A position on the edge between two cells goes with the higher.
int nearest_index(const Grid& grid, Centring centring, int axis, std::optional<double> position) {
  constexpr double rounding = 1e-9;
  const int lo = grid.cells.lo[axis];
  const int hi = grid.cells.hi[axis];
  const double cells =
      position ? (*position - grid.origin[axis]) / grid.spacing[axis] : 0.5 * (lo + hi);
  if (std::isnan(cells) || cells < lo - rounding || cells > hi + rounding) {
    throw InputError(
        fmt::format("--{} {} is outside the domain. Give a position from {:.12g} to {:.12g}.",
                    "xyz"[axis], position.value_or(0), grid.lower()[axis], grid.upper()[axis]));
  }
  const int staggered = stagger(centring)[axis];
  const auto index = static_cast<int>(std::floor(cells + rounding + 0.5 * staggered));
  return std::clamp(index, lo, hi - 1 + staggered);
}

}  // namespace

Cut Cut::plane(const OutputFile& coarsest, const OutputFile& file, Centring centring,
               const Positions& at) {
  std::optional<int> normal;
  for (int axis = 0; axis < 3; ++axis) {
    if (!at[axis]) continue;
    if (normal)
      throw InputError("a slice lies across one axis. Give only one of --x, --y and --z.");
    normal = axis;
  }
  for (const int axis : {2, 1, 0}) {
    if (!normal && coarsest.grid().cells.extent()[axis] == 1) normal = axis;
  }
  std::vector axes{0, 1, 2};
  std::erase(axes, normal.value_or(2));
  return {file, centring, at, axes};
}

Cut Cut::line(const OutputFile& file, Centring centring, const Positions& at, int along) {
  if (at[along]) {
    throw InputError(
        fmt::format("the line runs along {0}. Leave out --{0}, or set --along.", "xyz"[along]));
  }
  return {file, centring, at, {along}};
}

Cut Cut::projection(const OutputFile& file, int along) {
  std::vector axes{0, 1, 2};
  std::erase(axes, along);
  return {file.grid(), axes, fmt::format("step {}, time {:.6g}", file.step(), file.time())};
}

Cut::Cut(const OutputFile& file, Centring centring, const Positions& at, std::vector<int> axes)
    : grid_(file.grid()), axes_(std::move(axes)) {
  Box window = snapshot::stored_points(grid_.cells, centring);
  for (int axis = 0; axis < 3; ++axis) {
    if (std::count(axes_.begin(), axes_.end(), axis) > 0) continue;
    const int index = nearest_index(grid_, centring, axis, at[axis]);
    window = window.sliced(axis, index, index + 1);
    description_ += fmt::format("{} = {:.6g} ({} = {}), ", "xyz"[axis],
                                grid_.position(window.lo, centring)[axis], "ijk"[axis], index);
  }
  for (std::size_t block = 0; block < file.blocks().size(); ++block) {
    const Box& cells = file.blocks()[block];
    const Box points = snapshot::stored_points(cells, centring) & window;
    if (!points.empty()) parts_.push_back({block, cells, points});
  }
  if (parts_.empty() && file.level() == 0) {
    throw InputError(fmt::format("at {}the domain has no cell. Move the plot with --x, --y or --z.",
                                 description_));
  }
  if (file.level() > 0) description_ += fmt::format("level {}, ", file.level());
  description_ += fmt::format("step {}, time {:.6g}", file.step(), file.time());
}

FigureAxis Cut::figure_axis(int n) const {
  constexpr int longest_side = 640;
  constexpr int shortest_side = 160;
  const Vec3 size = grid_.upper() - grid_.lower();
  const int axis = axes_[n];
  const double share = size[axis] / std::max(size[axes_.front()], size[axes_.back()]);
  return {Scale(grid_.lower()[axis], grid_.upper()[axis]), std::string(1, "xyz"[axis]),
          std::max(static_cast<int>(std::lround(share * longest_side)), shortest_side)};
}

Rectangle Cut::on(const Figure& figure, Vec3 lower, Vec3 upper) const {
  return figure.between({lower[axes_[0]], lower[axes_[1]]}, {upper[axes_[0]], upper[axes_[1]]});
}

Rectangle Cut::on(const Figure& figure, const Box& cells) const {
  return on(figure, grid_.position(cells.lo, Centring::node),
            grid_.position(cells.hi, Centring::node));
}

}  // namespace selvage::inspect
