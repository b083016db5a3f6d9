#pragma once

#include <string>
#include <string_view>

namespace selvage {

/// `text` with U+FFFD for each byte that is not UTF-8, and for each control character but tab and
/// line feed. Any text format can hold the result.
std::string printable(std::string_view text);

}  // namespace selvage
