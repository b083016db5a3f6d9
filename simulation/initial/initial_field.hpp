#pragma once

#include <selvage/views.hpp>

#include "core/grid/layout.hpp"
#include "core/settings/initial_rules.hpp"
#include "simulation/initial/stored_values.hpp"
#include "taskgraph/model/declarations.hpp"

namespace selvage {

/// The values that an <Initial> gives to one field, and the tasks that write them.
class InitialField {
 public:
  /// Checks the rule against the field and the grid. Of a file it reads no values yet.
  InitialField(InitialRule rule, detail::Variable field, double time,
               detail::Declarations& declarations);
  InitialField(const InitialField&) = delete;
  InitialField& operator=(const InitialField&) = delete;
  ~InitialField() = default;

  void declare(detail::Declarations& declarations);
  /// Refuses a value on this rank's blocks that the field cannot take. It keeps what it reads from
  /// a file for the tasks, as far as that fits into `spare_bytes`, which it lowers.
  void check_values(const Layout& layout, int rank, double& spare_bytes);
  /// Frees those values and closes the file, which a task would open again.
  void release();

 private:
  struct OnLevel {
    const Points* points;
    BoxSet overridden;
  };
  struct Kept {
    int level;
    Box box;
    std::vector<std::byte> bytes;
  };

  void with_file(const std::function<void()>& work) const;
  std::vector<Number> values_at(int level, const Box& box);
  /// Without an `array`, it only checks the values.
  void compute(int level, const Box& box, const detail::Binding* array);
  void write(int level, const Box& box, const detail::Binding& array);
  [[noreturn]] void refuse_number(Number value, int level, Int3 point, int component) const;

  InitialRule rule_;
  Input source_;
  detail::Variable field_;
  double time_;
  const Hierarchy& hierarchy_;
  std::map<int, OnLevel> levels_;
  std::filesystem::path file_;
  std::optional<StoredValues> stored_;
  std::vector<Kept> kept_;
};

}  // namespace selvage
