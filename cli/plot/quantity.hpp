// What a plot shows of a variable, and on what scale.
#pragma once

#include <limits>
#include <span>

#include "cli/drawing/figure.hpp"
#include "cli/plot/plot.hpp"
#include "simulation/results/stored_field.hpp"

namespace selvage::inspect {

/// One number from each value of a variable.
struct Quantity {
  std::string label;
  std::optional<int> component;  ///< Or else the magnitude.

  double of(std::span<const double> value) const;
  /// Of each of `values`, which have their components side by side.
  std::vector<double> of_each(std::span<const double> values, int components) const;
};

/// The one that --component names; by default, each component.
std::vector<Quantity> choose_quantities(const PlotOptions& options, const ComponentNames& names);
/// The one that --component names; by default, a vector's magnitude.
Quantity choose_quantity(const PlotOptions& options, const ComponentNames& names);

/// Collects the numbers of a plot, to find their scale and those that no scale can show.
class Spread {
 public:
  explicit Spread(const PlotOptions& options)
      : range_(options.range), logarithmic_(options.logarithmic) {}

  void add(double value);
  /// The colour that marks a value which has no place on the scale.
  std::optional<Colour> mark_for(double value) const;

  /// --range, or else the numbers' own with this share of room beyond each end.
  Scale scale(double room) const;
  /// Explains the marks that occur.
  std::vector<LegendEntry> legend() const;
  /// Such as "from 0 to 1.5".
  std::string description() const;

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();

  std::optional<std::pair<double, double>> range_;
  bool logarithmic_;
  double least_ = infinity;
  double least_shown_ = infinity;
  double most_ = -infinity;
  bool any_not_finite_ = false;
};

}  // namespace selvage::inspect
