#include "cli/drawing/font.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb_truetype.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

// The assembler copies the system's font into the program, since compute nodes seldom have one.
asm(".pushsection .rodata\n"
    ".globl selvage_font\n"
    ".hidden selvage_font\n"
    "selvage_font: .incbin \"" SELVAGE_FONT
    "\"\n"
    ".popsection");
extern "C" const unsigned char selvage_font[];

namespace selvage::inspect {
namespace {

const stbtt_fontinfo& typeface() {
  static const stbtt_fontinfo font = [] {
    stbtt_fontinfo loaded{};
    if (stbtt_InitFont(&loaded, selvage_font, 0) == 0) {
      throw std::runtime_error(
          "the built-in font is not TrueType. Build with another SELVAGE_FONT.");
    }
    return loaded;
  }();
  return font;
}

/// A byte that belongs to no character becomes the replacement character.
std::vector<int> code_points(std::string_view text) {
  constexpr int replacement = 0xfffd;
  std::vector<int> codes;
  for (std::size_t n = 0; n < text.size();) {
    const auto lead = static_cast<unsigned char>(text[n++]);
    const int length = std::countl_one(lead);
    int code = lead & (0xff >> length);
    int taken = 1;
    for (; taken < std::min(length, 4) && n < text.size() && (text[n] & 0xc0) == 0x80; ++taken) {
      code = code << 6 | (text[n++] & 0x3f);
    }
    codes.push_back(length == 0 || (length > 1 && taken == length) ? code : replacement);
  }
  return codes;
}

void add_glyph(int code, float scale, float pen, int baseline, Lettering& line) {
  const float whole = std::floor(pen);
  int width = 0;
  int height = 0;
  int left = 0;
  int top = 0;
  unsigned char* const glyph = stbtt_GetCodepointBitmapSubpixel(
      &typeface(), scale, scale, pen - whole, 0, code, &width, &height, &left, &top);
  left += static_cast<int>(whole);
  top += baseline;
  for (int y = std::max(top, 0); y < std::min(top + height, line.height); ++y) {
    for (int x = std::max(left, 0); x < std::min(left + width, line.width); ++x) {
      std::uint8_t& covered = line.coverage[y * line.width + x];
      covered = std::max(covered, glyph[(y - top) * width + (x - left)]);
    }
  }
  stbtt_FreeBitmap(glyph, nullptr);
}

}  // namespace

Lettering typeset(std::string_view text, int height) {
  const float scale = stbtt_ScaleForPixelHeight(&typeface(), static_cast<float>(height));
  const std::vector<int> codes = code_points(text);
  std::vector<float> pens{0};
  for (const int code : codes) {
    int advance = 0;
    stbtt_GetCodepointHMetrics(&typeface(), code, &advance, nullptr);
    pens.push_back(pens.back() + scale * static_cast<float>(advance));
  }
  int ascent = 0;
  stbtt_GetFontVMetrics(&typeface(), &ascent, nullptr, nullptr);
  const auto baseline = static_cast<int>(std::lround(scale * static_cast<float>(ascent)));

  Lettering line{static_cast<int>(std::ceil(pens.back())), height, {}};
  line.coverage.resize(static_cast<std::size_t>(line.width) * height);
  for (std::size_t n = 0; n < codes.size(); ++n)
    add_glyph(codes[n], scale, pens[n], baseline, line);
  return line;
}

}  // namespace selvage::inspect
