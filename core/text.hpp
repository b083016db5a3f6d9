// Parsing of values, and help with spelling.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace selvage {

/// Trims the ends and turns each run of white space into one blank.
std::string squeeze_blanks(std::string_view text);
std::string lower_case(std::string_view text);

/// Each of these takes the whole text or nothing, whatever the locale.
std::optional<double> parse_real(std::string_view text);
std::optional<std::int64_t> parse_integer(std::string_view text);
std::optional<bool> parse_boolean(std::string_view text);

/// The items of "[a, b]", "a, b" or "a b". Nothing if an item is empty or both separators occur,
/// since "0,5 1" could mean two numbers or three.
std::optional<std::vector<std::string_view>> split_list(std::string_view text);

bool is_misspelling(std::string_view given, std::string_view intended);
/// "Did you mean 'x'? " if one of `known` is close to `given`, else nothing.
std::string suggestion(std::string_view given, const std::vector<std::string>& known);

/// Such as "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace selvage
