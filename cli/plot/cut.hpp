#pragma once

#include "cli/drawing/figure.hpp"
#include "cli/plot/plot.hpp"
#include "simulation/results/output_file.hpp"

namespace selvage::inspect {

/// The points of one centring that are nearest to a plane or a line through an output's domain.
class Cut {
 public:
  /// Normal to the one axis that `at` gives. By default that is z, or an axis along which the
  /// `coarsest` level is one cell thick.
  static Cut plane(const OutputFile& coarsest, const OutputFile& file, Centring centring,
                   const Positions& at);
  static Cut line(const OutputFile& file, Centring centring, const Positions& at, int along);
  /// The plane onto which a view along an axis falls. It has no parts.
  static Cut projection(const OutputFile& file, int along);

  /// What it takes from one block.
  struct Part {
    std::size_t block;
    Box cells;   ///< All of the block's.
    Box points;  ///< Nodes and faces between two blocks are in both.
  };
  const std::vector<Part>& parts() const { return parts_; }
  /// The axes that it extends along, in order.
  const std::vector<int>& axes() const { return axes_; }
  /// Such as "z = 0.5 (k = 32), step 7, time 0.25".
  const std::string& description() const { return description_; }

  /// The domain along `axes()[n]`. The two axes of a plane are to scale, unless it is a sliver.
  FigureAxis figure_axis(int n) const;
  /// Where a plane's figure shows what lies between two corners.
  Rectangle on(const Figure& figure, Vec3 lower, Vec3 upper) const;
  Rectangle on(const Figure& figure, const Box& cells) const;

 private:
  Cut(const Grid& grid, std::vector<int> axes, std::string description)
      : grid_(grid), axes_(std::move(axes)), description_(std::move(description)) {}
  Cut(const OutputFile& file, Centring centring, const Positions& at, std::vector<int> axes);

  Grid grid_;
  std::vector<int> axes_;
  std::vector<Part> parts_;
  std::string description_;
};

}  // namespace selvage::inspect
