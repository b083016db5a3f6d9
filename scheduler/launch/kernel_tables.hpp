#pragma once

#include "scheduler/kernels/piece_tables.hpp"
#include "scheduler/launch/binding.hpp"

namespace selvage {

/// The pieces of a node with their arrays, and the copies from them, as a kernel takes them.
class KernelTables {
 public:
  /// From the cache, if it has them.
  static std::shared_ptr<const KernelTables> of(const LaunchContext& context, const Task& task,
                                                const Node& node, int side);

  KernelTables(const LaunchContext& context, const Task& task, const Node& node, int side);

  /// `sweep` has all but the tables.
  void launch(const Task& task, detail::Sweep sweep) const;
  /// The copies to ghosts that a device's kernel does not make itself.
  const CopyTable& afterwards() const { return afterwards_; }
  /// The copies of constants to ghosts that nothing else ever writes.
  const CopyTable& constants() const { return constants_; }
  /// Likewise for the fields whose arrays depend on the side.
  const CopyTable& constants_of_side() const { return constants_of_side_; }

 private:
  struct Launch {
    std::vector<detail::SweepPiece> pieces;
    std::vector<detail::Binding> bindings;
    std::vector<detail::Copy> copies;
    PieceTables tables;
    std::shared_ptr<const detail::Copy> device_copies;
    int aligned_x = 0;

    detail::SweepPiece& add(const Box& box, std::span<const detail::Copy> its_copies);
  };

  std::vector<Launch> launches_;
  BindingLists lists_;
  CopyTable afterwards_;
  CopyTable constants_;
  CopyTable constants_of_side_;
};

/// The indices that a task's kernel runs over in a piece.
Box kernel_indices(const Program& program, const Task& task, const Box& piece);

}  // namespace selvage
