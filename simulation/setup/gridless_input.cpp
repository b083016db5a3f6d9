#include "simulation/setup/gridless_input.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/input/element.hpp"

namespace selvage {
namespace {

/// Looking does not count as reading.
const detail::Element* given_child(const detail::Element* parent, std::string_view name) {
  if (parent == nullptr) return nullptr;
  const auto found = std::ranges::find(parent->children, name, &detail::Element::name);
  return found == parent->children.end() ? nullptr : found->get();
}

}  // namespace

void complete_gridless_input(Document& document) {
  const detail::Element* root = &detail::Element::of(document.root());
  if (given_child(root, "Grid") == nullptr) {
    for (const char* setting : {"lower=[0, 0, 0]", "upper=[1, 1, 1]", "resolution=[1, 1, 1]"})
      document.set(fmt::format("Grid/Level/Box/{}", setting));
  }
  constexpr std::array<std::pair<const char*, int>, 5> clock{{{"initTime", 0},
                                                              {"maxTime", 0},
                                                              {"delt_min", 0},
                                                              {"delt_max", 1},
                                                              {"timestep_multiplier", 1}}};
  for (const auto& [name, value] : clock) {
    if (given_child(given_child(root, "Time"), name) == nullptr)
      document.set(fmt::format("Time/{}={}", name, value));
  }
}

}  // namespace selvage
