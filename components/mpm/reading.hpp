// What the settings and the constitutive models share in reading the input.
#pragma once

#include <selvage/input.hpp>

namespace selvage::components::solids {

using TagList = std::initializer_list<const char*>;

inline void refuse_if_true(const Input& block, TagList tags) {
  for (const char* tag : tags) {
    if (block.get(tag, false)) block.refuse(tag, "further physics");
  }
}

inline void ignore_tags(const Input& block, TagList tags, std::string_view reason) {
  for (const char* tag : tags) block.ignore(tag, reason);
}

inline double positive(const Input& block, const std::string& tag) {
  const auto number = block.non_negative<double>(tag);
  if (number == 0) block.child(tag).fail("<" + tag + "> is 0", "Use a positive number");
  return number;
}

}  // namespace selvage::components::solids
