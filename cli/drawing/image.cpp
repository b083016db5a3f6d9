#include "cli/drawing/image.hpp"

#include <png.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <fstream>

#include "core/util/text.hpp"
#include "simulation/io/files.hpp"

namespace selvage::inspect {
namespace {

namespace fs = std::filesystem;

bool holds_png(const fs::path& file) {
  std::array<png_byte, 8> signature{};
  std::ifstream(file, std::ios::binary)
      .read(reinterpret_cast<char*>(signature.data()), signature.size());
  return png_sig_cmp(signature.data(), 0, signature.size()) == 0;
}

double distance_to_segment(Spot spot, Spot from, Spot to) {
  const Spot along{to.x - from.x, to.y - from.y};
  const Spot away{spot.x - from.x, spot.y - from.y};
  const double squared = along.x * along.x + along.y * along.y;
  const double share =
      squared > 0 ? std::clamp((away.x * along.x + away.y * along.y) / squared, 0.0, 1.0) : 0;
  return std::hypot(away.x - share * along.x, away.y - share * along.y);
}

}  // namespace

Rectangle Rectangle::operator&(const Rectangle& other) const {
  return {std::max(left, other.left), std::max(top, other.top), std::min(right, other.right),
          std::min(bottom, other.bottom)};
}

Image::Image(int width, int height)
    : whole_{0, 0, width, height},
      pixels_(static_cast<std::size_t>(width) * height, colours::paper) {}

void Image::blend(int x, int y, Colour colour, double opacity) {
  if (opacity <= 0 || x < 0 || y < 0 || x >= whole_.right || y >= whole_.bottom) return;
  Colour& pixel = pixels_[static_cast<std::size_t>(y) * whole_.right + x];
  pixel = opacity >= 1 ? colour : mix(pixel, colour, opacity);
}

void Image::fill(const Rectangle& area, Colour colour, double opacity) {
  for (int y = area.top; y < area.bottom; ++y) {
    for (int x = area.left; x < area.right; ++x) blend(x, y, colour, opacity);
  }
}

void Image::outline(const Rectangle& area, Colour colour) {
  const auto [left, top, right, bottom] = area;
  fill({left, top, right, top + 1}, colour);
  fill({left, bottom - 1, right, bottom}, colour);
  fill({left, top, left + 1, bottom}, colour);
  fill({right - 1, top, right, bottom}, colour);
}

void Image::stroke(Spot from, Spot to, double thickness, Colour colour, const Rectangle& within) {
  const double reach = (thickness + 1) / 2;
  const auto before = [&](double a, double b) { return static_cast<int>(std::min(a, b) - reach); };
  const auto after = [&](double a, double b) {
    return static_cast<int>(std::max(a, b) + reach) + 1;
  };
  const Rectangle near = within & Rectangle{before(from.x, to.x), before(from.y, to.y),
                                            after(from.x, to.x), after(from.y, to.y)};
  for (int y = near.top; y < near.bottom; ++y) {
    for (int x = near.left; x < near.right; ++x) {
      blend(x, y, colour, reach - distance_to_segment({x + 0.5, y + 0.5}, from, to));
    }
  }
}

void Image::write(const Lettering& text, int left, int top, Colour colour) {
  for (int y = 0; y < text.height; ++y) {
    for (int x = 0; x < text.width; ++x) {
      blend(left + x, top + y, colour, text.coverage[y * text.width + x] / 255.0);
    }
  }
}

void Image::write_upwards(const Lettering& text, int left, int top, Colour colour) {
  for (int y = 0; y < text.height; ++y) {
    for (int x = 0; x < text.width; ++x) {
      blend(left + y, top + text.width - 1 - x, colour, text.coverage[y * text.width + x] / 255.0);
    }
  }
}

Image side_by_side(const Image& left, const Image& right) {
  Image both(left.whole_.width() + right.whole_.width(),
             std::max(left.whole_.height(), right.whole_.height()));
  int offset = 0;
  for (const Image* part : {&left, &right}) {
    const int width = part->whole_.width();
    for (int pixel = 0; pixel < std::ssize(part->pixels_); ++pixel) {
      both.blend(offset + pixel % width, pixel / width, part->pixels_[pixel], 1);
    }
    offset += width;
  }
  return both;
}

/// The name keeps a slip of the hand off a run's files, and the content keeps a link off them.
void check_png_destination(const fs::path& file) {
  if (lower_case(file.extension().string()) != ".png") {
    throw InputError("'" + file.string() +
                     "' does not end in .png. Give --output a name that does.");
  }
  if (fs::exists(file) && !(fs::is_regular_file(file) && (fs::is_empty(file) || holds_png(file)))) {
    throw InputError(file.string() + " exists and is not a PNG. Give --output another name.");
  }
}

void Image::save(const fs::path& file) const {
  static_assert(sizeof(Colour) == 3);
  check_png_destination(file);
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = whole_.width();
  png.height = whole_.height();
  png.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    refuse_write(file, png.message);
  }
  bytes.resize(size);
  write_text(file, bytes);
}

}  // namespace selvage::inspect
