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

/// `text` as it was meant if its commas between digits are decimal ones: "0,5; 1" gives "0.5 1".
std::string with_decimal_points(std::string_view text);

/// Whether `given` is so close to `intended` that it is unlikely to be a name of its own.
bool is_misspelling(std::string_view given, std::string_view intended);
/// The one of `known` that is nearest to `given`, if it is near and no other is as near.
std::optional<std::string> nearest_spelling(std::string_view given,
                                            const std::vector<std::string>& known);
/// "Did you mean 'x'? " if there is a nearest spelling, else nothing.
std::string suggestion(std::string_view given, const std::vector<std::string>& known);
/// The start of a text that is too long to quote in a message.
std::string abridged(std::string_view text);

/// Such as "1.5 GiB".
std::string format_bytes(double bytes);

}  // namespace selvage
