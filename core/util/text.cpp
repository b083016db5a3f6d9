#include "core/util/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>

namespace selvage {
namespace {

std::string_view trim(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const char* const begin = std::to_address(text.begin());
  const auto [end, error] = std::from_chars(begin, begin + text.size(), number);
  if (error != std::errc() || end != begin + text.size()) return std::nullopt;
  return number;
}

std::size_t edit_distance(const std::string& a, const std::string& b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t n = 1; n < row.size(); ++n) {
      const std::size_t replaced = diagonal + (letter == b[n - 1] ? 0 : 1);
      diagonal = row[n];
      row[n] = std::min({replaced, row[n] + 1, row[n - 1] + 1});
    }
  }
  return row.back();
}

/// The edits between two names, if they are few for the length of `intended`.
std::optional<std::size_t> near_distance(std::string_view given, std::string_view intended) {
  const std::size_t length = intended.size() - (intended.starts_with('@') ? 1 : 0);
  const std::size_t allowed = length < 4 ? length / 2 : std::max<std::size_t>(length / 3, 2);
  if (given.size() > intended.size() + allowed) return std::nullopt;
  const std::string a = lower_case(given);
  const std::string b = lower_case(intended);
  const std::size_t distance = edit_distance(a, b);
  // Two letters that have changed places are one slip.
  if (distance == 2 && std::is_permutation(a.begin(), a.end(), b.begin(), b.end())) return 1;
  return distance <= allowed ? std::optional(distance) : std::nullopt;
}

/// Whether a real's digits that the exponent leaves behind the point are all zeros. Rounding to a
/// double would hide the fraction of 1.00000000000000001.
bool is_exactly_whole(std::string_view real) {
  const std::string_view digits = real.substr(0, real.find_first_of("eEdD"));
  const std::size_t last = digits.find_last_of("123456789");
  if (last == std::string_view::npos) return true;
  const std::size_t point = std::min(digits.find('.'), digits.size());
  const std::int64_t decimals =
      static_cast<std::int64_t>(last) - static_cast<std::int64_t>(point) + (last < point ? 1 : 0);
  return digits.size() == real.size()
             ? decimals <= 0
             : decimals <= parse_whole_text<std::int64_t>(real.substr(digits.size() + 1));
}

}  // namespace

std::string squeeze_blanks(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (std::isspace(static_cast<unsigned char>(letter)) == 0) {
      result += letter;
    } else if (!result.empty() && result.back() != ' ') {
      result += ' ';
    }
  }
  return std::string(trim(result));
}

std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& letter : result) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::optional<double> parse_real(std::string_view text) {
  std::string spelled = lower_case(text);
  std::replace(spelled.begin(), spelled.end(), 'd', 'e');  // Fortran's exponent
  const auto number = parse_whole_text<double>(spelled);
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto number = parse_whole_text<std::int64_t>(text)) return number;
  const std::optional<double> real = parse_real(text);
  constexpr double largest_exact = 0x1p53;
  if (!real || std::abs(*real) >= largest_exact || !is_exactly_whole(text)) return std::nullopt;
  return static_cast<std::int64_t>(*real);
}

std::optional<bool> parse_boolean(std::string_view text) {
  const std::string word = lower_case(text);
  if (word != "true" && word != "false") return std::nullopt;
  return word == "true";
}

std::optional<std::vector<std::string_view>> split_list(std::string_view text) {
  if (text.starts_with('[')) text.remove_prefix(1);
  if (text.ends_with(']')) text.remove_suffix(1);
  text = trim(text);
  const char separator = text.find(',') == std::string_view::npos ? ' ' : ',';
  std::vector<std::string_view> items;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    const std::string_view item = trim(text.substr(start, end - start));
    if (item.empty() || item.find(' ') != std::string_view::npos) return std::nullopt;
    items.push_back(item);
    start = end + 1;
  }
  return items;
}

std::string with_decimal_points(std::string_view text) {
  const auto is_digit = [&](std::size_t at) {
    return at < text.size() && std::isdigit(static_cast<unsigned char>(text[at])) != 0;
  };
  std::string result(text);
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == ',' && is_digit(at + 1) && (at == 0 || is_digit(at - 1))) result[at] = '.';
  }
  if (result == text) return result;
  std::replace(result.begin(), result.end(), ';', ' ');
  return squeeze_blanks(result);
}

bool is_misspelling(std::string_view given, std::string_view intended) {
  const std::size_t allowed = intended.size() < 4 ? 0 : 2;
  return edit_distance(lower_case(given), lower_case(intended)) <= allowed;
}

std::optional<std::string> nearest_spelling(std::string_view given,
                                            const std::vector<std::string>& known) {
  std::optional<std::string> nearest;
  std::size_t least = std::string::npos;
  for (const std::string& word : known) {
    const std::optional<std::size_t> distance = near_distance(given, word);
    if (!distance || *distance > least) continue;
    nearest = *distance < least ? std::optional(word) : std::nullopt;
    least = *distance;
  }
  return nearest;
}

std::string suggestion(std::string_view given, const std::vector<std::string>& known) {
  const std::optional<std::string> nearest = nearest_spelling(given, known);
  if (!nearest) return "";
  return fmt::format("Did you mean '{}'? ", nearest->substr(nearest->starts_with('@') ? 1 : 0));
}

std::string abridged(std::string_view text) {
  std::size_t length = 80;
  if (text.size() <= length) return std::string(text);
  const auto continues_a_letter = [](char byte) { return (byte & 0xc0) == 0x80; };
  while (length > 0 && continues_a_letter(text[length])) --length;
  return fmt::format("{}...", text.substr(0, length));
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB", "ZiB", "YiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  if (bytes >= 1e5) return fmt::format("{:.1e} {}", bytes, units[unit]);
  return fmt::format("{:.1f} {}", bytes, units[unit]);
}

}  // namespace selvage
