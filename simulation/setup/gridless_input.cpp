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

/// The flows' own files are written in any case, so an interval matters only for what is saved.
void complete_output(const detail::Element* archiver, Document& document) {
  const bool saves = given_child(archiver, "save") != nullptr;
  bool has_interval = false;
  for (const char* name : {"outputInterval", "outputTimestepInterval"}) {
    if (given_child(archiver, name) == nullptr) continue;
    has_interval = true;
    if (!saves) document.set(fmt::format("DataArchiver/{}=0", name));
  }
  if (!has_interval) document.set(fmt::format("DataArchiver/outputTimestepInterval={:d}", saves));
}

}  // namespace

void complete_gridless_input(Document& document) {
  const detail::Element* root = &detail::Element::of(document.root());
  if (given_child(root, "Grid") == nullptr) {
    for (const char* setting : {"lower=[0, 0, 0]", "upper=[1, 1, 1]", "resolution=[1, 1, 1]"})
      document.set(fmt::format("Grid/Level/Box/{}", setting));
  }
  if (const auto* archiver = given_child(root, "DataArchiver")) complete_output(archiver, document);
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
