#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace selvage::inspect {

/// How much of each pixel a line of text covers, from 0 to 255, row by row from the top.
struct Lettering {
  int width;
  int height;
  std::vector<std::uint8_t> coverage;
};

/// Sets UTF-8 `text` in a line that is `height` pixels high.
Lettering typeset(std::string_view text, int height);

}  // namespace selvage::inspect
