#include "tests/cli/plot/picture.hpp"

#include <png.h>

#include <algorithm>
#include <stdexcept>

namespace selvage::test {

Picture::Picture(const std::filesystem::path& file) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&png, file.c_str()) == 0)
    throw std::runtime_error(png.message);
  png.format = PNG_FORMAT_RGB;
  columns_ = static_cast<int>(png.width);
  rows_ = static_cast<int>(png.height);
  bytes_.resize(std::size_t{3} * columns_ * rows_);
  if (png_image_finish_read(&png, nullptr, bytes_.data(), 0, nullptr) == 0) {
    throw std::runtime_error(png.message);
  }
  find_frame();
}

Rgb Picture::pixel(int x, int y) const {
  const std::size_t first = 3 * static_cast<std::size_t>(y * columns_ + x);
  return {bytes_.at(first), bytes_.at(first + 1), bytes_.at(first + 2)};
}

// Lettering is pure grey, so the first pixel of the frames' bluish grey is the top left corner.
void Picture::find_frame() {
  const auto in_frame = [&](int x, int y) { return pixel(x, y) == Rgb{0x40, 0x44, 0x48}; };
  int corner = 0;
  while (!in_frame(corner % columns_, corner / columns_)) ++corner;
  left_ = right_ = corner % columns_ + 1;
  top_ = bottom_ = corner / columns_ + 1;
  while (in_frame(right_ + 1, top_ - 1)) ++right_;
  while (in_frame(left_ - 1, bottom_ + 1)) ++bottom_;
  for (int x = columns_ - 1; x > right_; --x) {
    if (in_frame(x, top_ - 1)) bar_ = x + 2;
  }
}

Rgb Picture::at(double across, double up) const {
  return pixel(left_ + static_cast<int>(across * width()),
               bottom_ - 1 - static_cast<int>(up * height()));
}

Rgb Picture::on_bar(double up) const {
  return pixel(bar_, std::max(bottom_ - 1 - static_cast<int>(up * height()), top_));
}

std::optional<double> Picture::read_bar(double across, double up) const {
  const Rgb colour = at(across, up);
  std::optional<double> nearest;
  int least = 7;
  for (int y = top_; y < bottom_; ++y) {
    int distance = 0;
    for (int n = 0; n < 3; ++n) distance += std::abs(pixel(bar_, y)[n] - colour[n]);
    if (distance >= least) continue;
    least = distance;
    nearest = (bottom_ - y - 0.5) / height();
  }
  return nearest;
}

int Picture::count_inside(Rgb colour) const {
  int count = 0;
  for (int y = top_; y < bottom_; ++y) {
    for (int x = left_; x < right_; ++x) count += pixel(x, y) == colour ? 1 : 0;
  }
  return count;
}

int Picture::count_outside(Rgb colour) const {
  int count = 0;
  for (int n = 0; n < columns_ * rows_; ++n)
    count += pixel(n % columns_, n / columns_) == colour ? 1 : 0;
  return count - count_inside(colour);
}

bool Picture::is_lettered_all_round() const {
  std::array<int, 4> dark{};
  for (int y = 0; y < rows_; ++y) {
    for (int x = 0; x < columns_; ++x) {
      const auto [red, green, blue] = pixel(x, y);
      if (red != green || green != blue || red >= 0x60) continue;
      const std::array beyond{x<left_, x> right_, y<top_, y> bottom_};
      for (int side = 0; side < 4; ++side) dark[side] += beyond[side] ? 1 : 0;
    }
  }
  return *std::min_element(dark.begin(), dark.end()) > 50;
}

}  // namespace selvage::test
