#pragma once

#include <filesystem>

#include "cli/drawing/colours.hpp"
#include "cli/drawing/font.hpp"

namespace selvage::inspect {

/// Without plots, nothing that draws is linked: call it only under `if constexpr`.
inline constexpr bool has_plots = SELVAGE_PLOTS != 0;

/// The pixels from `left` and `top` up to, and without, `right` and `bottom`.
struct Rectangle {
  int left;
  int top;
  int right;
  int bottom;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  Rectangle grown(int by) const { return {left - by, top - by, right + by, bottom + by}; }
  Rectangle operator&(const Rectangle& other) const;
};

/// A place on an image, in pixels from its top left corner.
struct Spot {
  double x;
  double y;
};

/// Pixels, at first the colour of paper. What is drawn beyond them is cut off.
class Image {
 public:
  Image(int width, int height);

  void fill(const Rectangle& area, Colour colour, double opacity = 1);
  /// Colours the outermost pixels of `area`.
  void outline(const Rectangle& area, Colour colour);
  /// A smooth line with round ends, as far as it lies `within`.
  void stroke(Spot from, Spot to, double thickness, Colour colour, const Rectangle& within);
  void write(const Lettering& text, int left, int top, Colour colour);
  void write_upwards(const Lettering& text, int left, int top, Colour colour);

  friend Image side_by_side(const Image& left, const Image& right);

  /// Writes a PNG file. It replaces no other kind of file.
  void save(const std::filesystem::path& file) const;

 private:
  void blend(int x, int y, Colour colour, double opacity);

  Rectangle whole_;
  std::vector<Colour> pixels_;
};

/// Throws `InputError` where `Image::save` would refuse the file.
void check_png_destination(const std::filesystem::path& file);

}  // namespace selvage::inspect
