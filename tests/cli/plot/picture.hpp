#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <vector>

namespace selvage::test {

using Rgb = std::array<int, 3>;

/// A plot, decoded and read as a person would: by its frame and its colour bar.
class Picture {
 public:
  explicit Picture(const std::filesystem::path& file);

  /// Of the inside of the frame, in pixels.
  int width() const { return right_ - left_; }
  int height() const { return bottom_ - top_; }
  /// At these shares of the frame's width and height, from its lower left corner.
  Rgb at(double across, double up) const;
  Rgb on_bar(double up) const;
  /// How far up the colour bar the colour at a place is, if it is on the bar.
  std::optional<double> read_bar(double across, double up) const;

  /// The pixels of a colour, inside the frame or outside it.
  int count_inside(Rgb colour) const;
  int count_outside(Rgb colour) const;
  /// Whether there is dark lettering on all four sides of the frame.
  bool is_lettered_all_round() const;

 private:
  Rgb pixel(int x, int y) const;
  void find_frame();

  int columns_ = 0;
  int rows_ = 0;
  std::vector<unsigned char> bytes_;
  int left_ = 0;
  int right_ = 0;
  int top_ = 0;
  int bottom_ = 0;
  int bar_ = 0;  ///< A column within the colour bar.
};

}  // namespace selvage::test
