#pragma once

#include "taskgraph/planning/touches.hpp"

namespace selvage {

/// A touch within one piece of an array. The arrays of a group's blocks count as one point of its
/// first.
struct PieceTouch : Touch {
  int piece;
};

/// Tells the linker what each node touches.
///
/// The nodes of many blocks, or of a level's edges, touch very many small boxes. One box around
/// those in a piece is far quicker, adds few edges, and serves all invocations of a leaf.
class Footprints {
 public:
  Footprints(const Compilation& context, bool merges) : context_(context), merges_(merges) {}

  /// They last until the next call.
  const std::vector<PieceTouch>& of(const Node& node, int side);

 private:
  using Key = std::array<std::int64_t, 17>;

  void split(std::vector<PieceTouch>& parts) const;
  template <class Add>
  void add_merged(const Key& key, int slot, int window, const Add& add);

  const Compilation& context_;
  bool merges_;
  std::map<Key, std::vector<PieceTouch>> merged_;
  std::vector<Touch> touches_;
  std::vector<PieceTouch> result_;
};

}  // namespace selvage
