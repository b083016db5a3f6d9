// The kinds of plot. Each reads what it needs of the options.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>

#include "cli/drawing/image.hpp"

namespace selvage::inspect {

/// A position along some of the axes.
using Positions = std::array<std::optional<double>, 3>;

struct PlotOptions {
  std::filesystem::path folder;
  std::string variable;
  std::optional<std::int64_t> step;  ///< The last output by default.
  std::optional<int> level;          ///< The finest to show.
  Positions at;                      ///< The middle of the domain by default.
  int along = 0;                     ///< The axis of a line.
  int view_along = 2;                ///< For particles.
  std::optional<std::string> component;
  std::optional<std::pair<double, double>> range;
  bool logarithmic = false;
};

Image plot_slice(const PlotOptions& options);
Image plot_patches(const PlotOptions& options);
Image plot_particles(const PlotOptions& options);
Image plot_line(const PlotOptions& options);
Image plot_series(const PlotOptions& options);

}  // namespace selvage::inspect
