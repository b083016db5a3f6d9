#pragma once

#include <selvage/component.hpp>

namespace selvage {

struct DescribeOptions {
  std::string name;
  std::vector<std::string> overrides;  ///< For a component that no stand-in satisfies.
};

/// For each component: its block, its outermost tags and what it can save.
std::string list_components(const std::vector<ComponentType>& components);
/// Tables of one component's inputs, variables and tasks. Throws `InputError` if there is none
/// such.
std::string describe_component(const DescribeOptions& options,
                               const std::vector<ComponentType>& components);

}  // namespace selvage
