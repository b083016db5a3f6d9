/// @file
/// The boundary conditions of the input, for a component that applies them itself.
#pragma once

#include <selvage/input.hpp>

namespace selvage {

/// One `<BCType>` of the input. `Tasks::side_condition` and `Tasks::boundary_zones` return it.
struct BoundaryCondition {
  std::string kind;  ///< Its `var` attribute, such as "Dirichlet".
  Input entry;       ///< The element itself, for its other attributes and children.

  /// Its value, whether that is given as a child or as an attribute.
  template <class T>
  T value() const {
    return entry.get<T>(entry.find_child("@value") ? "@value" : "value");
  }
};

}  // namespace selvage
