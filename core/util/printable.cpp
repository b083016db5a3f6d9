#include "core/util/printable.hpp"

#include <libxml/chvalid.h>
#include <libxml/parserInternals.h>

#include <algorithm>
#include <array>

namespace selvage {

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    std::array<xmlChar, 4> shortest{};
    auto bytes = static_cast<int>(std::min(text.size(), shortest.size()));
    const int letter = xmlGetUTF8Char(reinterpret_cast<const xmlChar*>(text.data()), &bytes);
    // Writing it again shows up the overlong forms, which reading lets through.
    const bool is_sound = xmlIsCharQ(letter) && letter != '\r' &&
                          xmlCopyCharMultiByte(shortest.data(), letter) == bytes &&
                          shortest[0] == static_cast<xmlChar>(text[0]);
    result += is_sound ? text.substr(0, bytes) : "\xef\xbf\xbd";
    text.remove_prefix(is_sound ? bytes : 1);
  }
  return result;
}

}  // namespace selvage
