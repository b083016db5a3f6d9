// What the readers of the input share.
#pragma once

#include <selvage/input.hpp>

#include <algorithm>
#include <cctype>

namespace selvage::components {

using TagList = std::initializer_list<const char*>;

inline void refuse_if_true(const Input& block, TagList tags) {
  for (const char* tag : tags) {
    if (block.get(tag, false)) block.refuse(tag, "further physics");
  }
}

inline void refuse_tags(const Input& block, TagList tags, std::string_view feature) {
  for (const char* tag : tags) block.refuse(tag, feature);
}

inline void ignore_tags(const Input& block, TagList tags, std::string_view reason) {
  for (const char* tag : tags) block.ignore(tag, reason);
}

inline std::vector<Input> at_least_one(const Input& block, const char* tag) {
  const std::vector<Input> all = block.children(tag);
  return all.empty() ? std::vector{block.child(tag)} : all;
}

inline double positive(const Input& block, const std::string& tag,
                       std::optional<double> fallback = std::nullopt) {
  const auto number = block.non_negative<double>(tag, fallback);
  if (number == 0) block.child(tag).fail("<" + tag + "> is 0", "Use a positive number");
  return number;
}

/// Says what is asked for, if that is none of the options. Uintah has more of each.
inline std::optional<std::string> other_than(const std::vector<std::string>& options,
                                             const std::optional<std::string>& given) {
  if (!given || std::ranges::count(options, *given) > 0) return std::nullopt;
  std::string text = "'" + *given + "' rather than " + options.front();
  for (std::size_t n = 1; n < options.size(); ++n)
    text += (n + 1 < options.size() ? ", " : " or ") + options[n];
  return text;
}

/// In its case, or by one letter. Names that are short or numbered differ that little on purpose.
inline bool is_mistyped(std::string_view given, std::string_view option) {
  const auto same = [](unsigned char a, unsigned char b) {
    return std::tolower(a) == std::tolower(b);
  };
  const auto is_slip = [is_long = option.size() > 4](std::string_view rest) {
    return rest.empty() || (is_long && rest.size() == 1 && (rest[0] < '0' || rest[0] > '9'));
  };
  for (; !given.empty() && !option.empty() && same(given.front(), option.front());
       given.remove_prefix(1))
    option.remove_prefix(1);
  for (; !given.empty() && !option.empty() && same(given.back(), option.back());
       given.remove_suffix(1))
    option.remove_suffix(1);
  return is_slip(given) && is_slip(option);
}

/// As `other_than`, for a value that `Input::choice` reads next, which deals with slips of typing.
inline std::optional<std::string> unknown_option(const std::vector<std::string>& options,
                                                 const std::optional<std::string>& given) {
  const auto is_meant = [&](const std::string& option) {
    return given && is_mistyped(*given, option);
  };
  return std::ranges::any_of(options, is_meant) ? std::nullopt : other_than(options, given);
}

/// The first is the default.
inline std::string supported(const Input& block, const std::string& tag,
                             const std::vector<std::string>& options) {
  if (const auto other = unknown_option(options, block.find<std::string>(tag)))
    block.refuse(tag, *other);
  return block.choice(tag, options, options.front());
}

/// The same for the `type` of an optional child.
inline std::string supported_type(const Input& parent, const std::string& tag,
                                  const std::vector<std::string>& options) {
  const std::optional<Input> block = parent.find_child(tag);
  if (!block) return options.front();
  if (const auto other = unknown_option(options, block->find<std::string>("@type")))
    parent.refuse(tag, *other);
  return block->choice("@type", options);
}

/// The rising times in the first column of a file's rows.
inline std::vector<double> times_of(const std::vector<double>& rows, int columns,
                                    const Input& file) {
  std::vector<double> times;
  for (std::size_t n = 0; n < rows.size(); n += columns) {
    if (n > 0 && rows[n] <= times.back()) {
      file.fail(
          "the time in row " + std::to_string(times.size() + 1) + " of this file does not rise",
          "Put the rows in order");
    }
    times.push_back(rows[n]);
  }
  if (times.size() == 1) file.fail("this file has only one row", "Give it at least two");
  return times;
}

}  // namespace selvage::components
