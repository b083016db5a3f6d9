// The checking mode's view of one argument of a task.
#pragma once

#include <selvage/variables.hpp>

namespace selvage::detail {

struct AccessChecker {
  const std::string* task = nullptr;
  const Variable* variable = nullptr;  ///< Null if there is nothing to check.
  Int3 below{};                        ///< The declared halo.
  Int3 above{};
  bool corners = false;
  bool is_computed = false;  ///< The task writes it, and may not count on what was there.
  Box points = {};  ///< That the task is at: one for a kernel, a patch's for a general task.
  Box whole = {};   ///< If the task reads the whole level: what it may read in place of a halo.
  /// If the field is on another level, the ratio to that. The other of these two is all ones.
  Int3 finer_by{1, 1, 1};
  Int3 coarser_by{1, 1, 1};
  int materials = 0;  ///< If the argument is a list of fields. `variable` is then the first.
  /// If the argument is a table, in place of a variable.
  const std::string* table = nullptr;
  int table_width = 0;

  /// Throws if `index` is beyond the halo, or if the task needs a value at `address` that no task
  /// has written. A line's index lies along x.
  void check(Int3 index, const void* address) const;
  /// Throws if the variable has no such component.
  void check_component(int component) const;
  /// Throws if the list has no such field.
  void check_material(int material) const;
  /// Marks a value as not written yet.
  void poison(void* address) const;
};

}  // namespace selvage::detail
