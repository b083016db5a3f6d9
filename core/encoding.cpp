#include "encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "text.hpp"

namespace selvage {
namespace {

using namespace std::string_view_literals;

std::optional<std::string> converted(std::string bytes, const char* from,
                                     const char* to = "UTF-8") {
  iconv_t converter = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string result(4 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = result.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.size();
  iconv(converter, &in, &unread, &out, &room);
  iconv_close(converter);
  result.resize(result.size() - room);
  return unread == 0 ? std::optional(std::move(result)) : std::nullopt;
}

/// Going from UTF-8 to itself would let surrogates and numbers beyond Unicode through.
bool is_utf8(std::string_view bytes) {
  return converted(std::string(bytes), "UTF-8", "UTF-16LE").has_value();
}

/// A file starts with a byte-order mark or with an ASCII character, whose zeros tell as much.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.size() < 4) return nullptr;
  if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
  if (bytes.substr(2).starts_with("\0\0"sv)) return "UTF-32LE";
  if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return "UTF-16BE";
  if (bytes.starts_with("\xff\xfe") || bytes[1] == 0) return "UTF-16LE";
  return nullptr;
}

/// XML wants the declaration first, but people put blank lines and comments before it.
std::string_view declaration_in(std::string_view text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const bool is_comment = text.starts_with("<!--");
    const std::string_view close = is_comment ? "-->" : "?>";
    const std::size_t end = text.find(close);
    if (end == std::string_view::npos) return text.substr(0, 0);
    if (is_comment) {
      text.remove_prefix(end + close.size());
      continue;
    }
    const std::string_view whole = text.substr(0, end + close.size());
    const bool is_declaration =
        squeeze_blanks(whole).starts_with("<?xml ") && whole.find('<', 1) == std::string_view::npos;
    return is_declaration ? whole : text.substr(0, 0);
  }
}

std::string declared_encoding(std::string_view bytes) {
  const std::string_view declaration = declaration_in(bytes);
  const std::size_t open = declaration.find_first_of("'\"", declaration.find("encoding"));
  if (open == std::string_view::npos) return "";
  const std::string_view rest = declaration.substr(open + 1);
  return squeeze_blanks(rest.substr(0, rest.find_first_of("'\"/")));
}

std::optional<std::string> to_utf8(std::string_view bytes) {
  if (const char* wide = wide_encoding(bytes)) return converted(std::string(bytes), wide);
  if (is_utf8(bytes)) return std::string(bytes);
  const std::string declared = declared_encoding(bytes);
  if (!declared.empty() && !lower_case(declared).starts_with("utf")) {
    if (auto text = converted(std::string(bytes), declared.c_str())) return text;
  }
  return converted(std::string(bytes), "ISO-8859-1");
}

std::string with_line_feeds(std::string_view text) {
  std::string result;
  char previous = 0;
  for (const char letter : text) {
    if (letter != '\n' || previous != '\r') result += letter == '\r' ? '\n' : letter;
    previous = letter;
  }
  return result;
}

}  // namespace

std::optional<std::string> decode_xml(std::string_view bytes) {
  const auto without_mark = [](std::string_view text) {
    constexpr std::string_view mark = "\xef\xbb\xbf";
    return text.substr(text.starts_with(mark) ? mark.size() : 0);
  };
  const std::optional<std::string> unicode = to_utf8(without_mark(bytes));
  if (!unicode || unicode->find('\0') != std::string::npos) return std::nullopt;
  std::string text = with_line_feeds(without_mark(*unicode));
  const std::string_view declaration = declaration_in(text);
  const auto first = text.begin() + (std::to_address(declaration.begin()) - text.data());
  std::replace_if(
      first, first + std::ssize(declaration), [](char letter) { return letter != '\n'; }, ' ');
  return text;
}

std::string printable(std::string_view text) {
  constexpr std::array non_characters{"\xef\xbf\xbe"sv, "\xef\xbf\xbf"sv};
  std::string result;
  while (!text.empty()) {
    const auto first = static_cast<unsigned char>(text[0]);
    const std::string_view letter = text.substr(0, std::max(std::countl_one(first), 1));
    const bool is_sound =
        first < 0x80 ? first >= ' ' || first == '\t' || first == '\n'
                     : is_utf8(letter) &&
                           std::count(non_characters.begin(), non_characters.end(), letter) == 0;
    result += is_sound ? letter : "\xef\xbf\xbd";
    text.remove_prefix(is_sound ? letter.size() : 1);
  }
  return result;
}

}  // namespace selvage
