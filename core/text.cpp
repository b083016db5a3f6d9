#include "text.hpp"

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
  if (!real || std::abs(*real) > largest_exact || *real != std::trunc(*real)) return std::nullopt;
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

bool is_misspelling(std::string_view given, std::string_view intended) {
  const std::size_t allowed = intended.size() < 4 ? 0 : 2;
  return edit_distance(lower_case(given), lower_case(intended)) <= allowed;
}

std::string suggestion(std::string_view given, const std::vector<std::string>& known) {
  const auto distance = [&](const std::string& word) {
    return edit_distance(lower_case(given), lower_case(word));
  };
  const auto nearest = std::min_element(
      known.begin(), known.end(), [&](auto& a, auto& b) { return distance(a) < distance(b); });
  if (nearest == known.end() || !is_misspelling(given, *nearest)) return "";
  return fmt::format("Did you mean '{}'? ", nearest->substr(nearest->starts_with('@') ? 1 : 0));
}

std::string format_bytes(double bytes) {
  constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.1f} {}", bytes, units[unit]);
}

}  // namespace selvage
