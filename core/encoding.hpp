#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace selvage {

/// The bytes of an XML file as UTF-8, with lines that end in '\n' and the declaration blanked out.
/// Nothing if they are not text.
///
/// Editors change a file's encoding and leave its declaration as it was. So the bytes decide, and
/// the declaration counts only where they are neither UTF-8, UTF-16 nor UTF-32.
std::optional<std::string> decode_xml(std::string_view bytes);

/// `text` with U+FFFD for each byte that is not UTF-8, and for each control character but tab and
/// line feed. Any text format can hold the result.
std::string printable(std::string_view text);

}  // namespace selvage
