#pragma once

#include <array>
#include <optional>

#include "cli/drawing/image.hpp"
#include "cli/drawing/scale.hpp"

namespace selvage::inspect {

struct FigureAxis {
  Scale scale;
  std::string label;
  int pixels;
};

struct LegendEntry {
  Colour colour;
  std::string label;
};

/// All that surrounds the data.
struct Surround {
  std::string title;
  std::string subtitle;
  FigureAxis x;
  FigureAxis y;
  std::optional<Scale> colour_bar = std::nullopt;
  std::vector<LegendEntry> legend = {};
  bool grid_lines = false;
};

/// An image with its surround drawn, in margins that fit the text. The data goes into `area`.
class Figure {
 public:
  explicit Figure(Surround surround);

  Image& image() { return image_; }
  const Rectangle& area() const { return area_; }
  /// Where a pair of values lies.
  Spot spot(double x, double y) const;
  /// The pixels whose centres lie between two pairs of values, within `area`.
  Rectangle between(std::array<double, 2> low, std::array<double, 2> high) const;

 private:
  void draw_x_axis();
  void draw_y_axis();
  void draw_colour_bar(const Scale& scale);
  void draw_legend();
  int row_at(double fraction) const;

  Surround surround_;
  Rectangle area_;
  Image image_;
};

/// The height of small text, such as a tick's.
inline constexpr int small_text = 16;

}  // namespace selvage::inspect
