#include "scheduler/flow/saved_texts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <stdexcept>

namespace selvage {

void SavedTexts::add(std::int64_t step, const std::string& name, std::string text) {
  constexpr std::array suffixes{".csv", ".json", ".txt", ".svg", ".vtp"};
  const std::string stem = name.substr(0, name.rfind('.'));
  const std::string suffix = name.substr(stem.size());
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (stem.empty() || !std::all_of(stem.begin(), stem.end(), is_plain) ||
      std::ranges::count(suffixes, suffix) == 0) {
    throw std::invalid_argument(fmt::format(
        "a flow cannot save '{}'. Use letters, digits, '_' and '-', and then one of {}.", name,
        fmt::join(suffixes, ", ")));
  }
  const std::scoped_lock lock(mutex_);
  if (!by_step_[step]
           .emplace(fmt::format("{}_{:06}{}", stem, step, suffix), std::move(text))
           .second) {
    throw std::invalid_argument(
        fmt::format("'{}' is saved twice in step {}. Give each text its own name.", name, step));
  }
}

SavedTexts::Files SavedTexts::take(std::int64_t step) {
  const std::scoped_lock lock(mutex_);
  auto found = by_step_.extract(step);
  return found ? std::move(found.mapped()) : Files();
}

}  // namespace selvage
