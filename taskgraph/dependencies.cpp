#include "dependencies.hpp"

#include <algorithm>

namespace selvage {
namespace {

/// Who last wrote each part of some memory, and who has read it since.
class History {
 public:
  /// Adds the nodes that `node` must wait for to `earlier`.
  void touch(int node, const Box& box, bool writes, std::vector<int>& earlier) {
    const auto wait_for = [&](std::vector<Touch>& touches) {
      for (const Touch& touch : touches) {
        if (touch.node != node && touch.box.overlaps(box)) earlier.push_back(touch.node);
      }
      if (writes) std::erase_if(touches, [&](const Touch& t) { return box.contains(t.box); });
    };
    wait_for(writes_);
    if (writes) wait_for(reads_);
    (writes ? writes_ : reads_).push_back({node, box});
  }

 private:
  struct Touch {
    int node;
    Box box;
  };
  std::vector<Touch> writes_;
  std::vector<Touch> reads_;
};

class Linker {
 public:
  Linker(const Plan& plan, const Program& program, const LocalBlocks& local)
      : plan_(plan), program_(program), local_(local) {}

  /// Nodes are counted on through the steps, here and in the result.
  std::vector<int> predecessors_of(int index, int step) {
    const Node& node = plan_.nodes[index];
    node_ = index + step * static_cast<int>(plan_.nodes.size());
    step_ = step;
    earlier_.clear();
    if (node.kind == Node::Kind::task) touch_task(node);
    for (const Transfer& transfer : node.transfers) touch_transfer(transfer);
    if (node.message >= 0) touch_whole(Space::message, node.message, true);
    if (node.reduction >= 0) touch_reduction(node);
    return earlier_;
  }

 private:
  enum class Space : std::uint8_t { slot, message, partial_result, collective };

  void touch_task(const Node& node) {
    for (const Use& use : plan_.phase->tasks[node.task].uses) {
      const Variable& variable = program_.variables[use.variable];
      const int slot = variable.slot_at(step_, use.old);
      if (variable.kind == VariableKind::reduction) {
        // Contributions commute, so they count as reads, which the reduction then waits for.
        touch_whole(use.writes() ? Space::partial_result : Space::slot, slot, false);
        continue;
      }
      for (const Piece& piece : node.pieces) {
        if (variable.kind == VariableKind::line) {
          touch_whole(Space::slot, slot, use.writes(), piece.block);
          continue;
        }
        if (use.mode == Mode::reads || use.crosses) {
          for (const Box& box : reach_of(piece.box, use.reach))
            touch(slot, piece.block, box, false);
        }
        if (use.writes()) touch(slot, piece.block, piece.box, true);
      }
    }
  }

  void touch_transfer(const Transfer& transfer) {
    const int slot = program_.variables[transfer.variable].slot_at(step_);
    if (transfer.from_block != Transfer::message) {
      touch(slot, transfer.from_block, transfer.source, false);
    }
    if (transfer.to_block != Transfer::message) {
      touch(slot, transfer.to_block, transfer.source.shifted(-transfer.shift), true);
    }
  }

  void touch_reduction(const Node& node) {
    const int slot = program_.variables[node.reduction].slot_at(step_);
    if (node.kind != Node::Kind::publish) touch_whole(Space::partial_result, slot, true);
    if (node.kind != Node::Kind::collect) touch_whole(Space::slot, slot, true);
    // MPI matches collectives by the order in which they start.
    if (node.kind == Node::Kind::reduce) touch_whole(Space::collective, 0, true);
  }

  void touch(int slot, int block, const Box& box, bool writes) {
    local_.tilings().at(block).split(box, [&](int tile, const Box& part) {
      histories_[{Space::slot, slot, block, tile}].touch(node_, part, writes, earlier_);
    });
  }

  void touch_whole(Space space, int index, bool writes, int block = -1) {
    histories_[{space, index, block, 0}].touch(node_, {{0, 0, 0}, {1, 1, 1}}, writes, earlier_);
  }

  const Plan& plan_;
  const Program& program_;
  const LocalBlocks& local_;
  std::map<std::tuple<Space, int, int, int>, History> histories_;
  int node_ = 0;
  int step_ = 0;
  std::vector<int> earlier_;
};

}  // namespace

void link_nodes(Plan& plan, const Program& program, const LocalBlocks& local) {
  const int count = static_cast<int>(plan.nodes.size());
  const bool repeats = plan.phase == &program.advance;
  Linker linker(plan, program, local);
  for (int node = 0; repeats && node < count; ++node) linker.predecessors_of(node, 0);
  for (int node = 0; node < count; ++node) {
    // A node also follows itself, so waiting for one step's node covers the step before.
    std::map<int, bool> across_steps{{node, true}};
    for (const int earlier : linker.predecessors_of(node, 1)) {
      const auto entry = across_steps.try_emplace(earlier % count, true).first;
      if (earlier >= count) entry->second = false;
    }
    for (const auto& [earlier, across] : across_steps) {
      plan.nodes[node].predecessors.push_back({earlier, across});
    }
  }
}

}  // namespace selvage
