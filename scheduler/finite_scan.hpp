#pragma once

#include "backend.hpp"

namespace selvage {

/// Tests arrays where they lie. No job may be running.
class FiniteScan {
 public:
  explicit FiniteScan(const Backend& backend);

  /// Of one component.
  bool is_finite(const detail::Binding& array, const Box& box, detail::Scalar scalar,
                 int memory) const;

 private:
  template <class T>
  bool is_finite_as(const detail::Binding& array, const Box& box, int memory) const;

  const Backend* backend_;  // NOLINT(clang-diagnostic-unused-private-field): only with CUDA
  Memory verdict_;          // which a GPU's threads can set
};

}  // namespace selvage
