// Messages and tables.
#pragma once

#include <array>
#include <charconv>
#include <sstream>

namespace selvage::components::bem {

template <class... Parts>
std::string sentence(const Parts&... parts) {
  std::ostringstream text;
  text.precision(4);
  (text << ... << parts);
  return text.str();
}

/// With the fewest digits that give the same number.
inline void add_number(std::string& text, double value) {
  std::array<char, 32> digits{};
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr);
}

inline void add_csv_row(std::string& table, std::initializer_list<double> values) {
  for (const double value : values) {
    add_number(table, value);
    table += ',';
  }
  table.back() = '\n';
}

}  // namespace selvage::components::bem
