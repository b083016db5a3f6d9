#pragma once

#include <selvage/input.hpp>

namespace selvage {

/// One <BCType> of the input.
struct BoundaryCondition {
  std::string kind;  ///< Its `var` attribute, such as "Dirichlet".
  Input entry;

  /// Its value, whether that is given as a child or as an attribute.
  template <class T>
  T value() const {
    return entry.get<T>(entry.find_child("@value") ? "@value" : "value");
  }
};

}  // namespace selvage
