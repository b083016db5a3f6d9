#include "scheduler/kernels/flag_scan.hpp"

#include <selvage/detail/task_bodies.hpp>
#include "scheduler/kernels/piece_tables.hpp"

#include <cstring>

#include "scheduler/memory/array_shape.hpp"

namespace selvage {
namespace {

using Mark = std::int32_t;

struct MarkPatches {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  PatchFinder finder;

  SELVAGE_FUNCTION void operator()(Point p, In<std::int32_t> flags, InOut<Mark> marks) const {
    if (flags[p] == 0) return;
    const Int3 cell = p;
    for_each_index(finder.over({cell, cell + Int3::filled(1)}),
                   [&](Int3 patch) { marks[patch] = 1; });
  }
};

/// Each block marks an array of its own, since a level may be far larger than its blocks.
class FlagScan {
 public:
  FlagScan(const PatchFinder& finder, int memory, const Backend& backend)
      : finder_(finder), memory_(memory), backend_(&backend) {}

  void add(const Box& cells, const detail::Binding& flags) {
    const unsigned group = pieces_.empty() ? 0 : pieces_.back().threads.end_group();
    pieces_.push_back({.box = cells, .threads = {cells, 1, group}});
    bindings_.push_back(flags);
    bindings_.emplace_back();
    mark_count_ += finder_.over(cells).volume();
  }

  void append_patches_to(std::vector<Box>& patches) {
    std::vector<Mark> marks(mark_count_);
    if (memory_ == host) {
      mark(marks.data(), *Backend::make_host_queue(), [] {});
    } else {
      mark_on_device(marks);
    }
    auto next = marks.begin();
    for (const detail::SweepPiece& piece : pieces_) {
      for_each_index(finder_.over(piece.box), [&](Int3 patch) {
        if (*next++ == 0) return;
        const Int3 end = patch + Int3::filled(1);
        if (!patches.empty() && patches.back().hi == end - Int3{1, 0, 0}) {
          patches.back().hi = end;
        } else {
          patches.push_back({patch, end});
        }
      });
    }
  }

 private:
  /// The tables last until `await` returns.
  void mark(Mark* marks, Queue& queue, const std::function<void()>& await) {
    static const std::string label = "mark tiles";
    for (std::size_t n = 0; n < pieces_.size(); ++n) {
      const Box patches = finder_.over(pieces_[n].box);
      bindings_[2 * n + 1] = packed(marks, patches);
      marks += patches.volume();
    }
    const PieceTables tables(*backend_, memory_, pieces_, bindings_);
    detail::KernelBody<MarkPatches, In<std::int32_t>, InOut<Mark>>{{finder_}}(
        tables.added_to({&label, &queue, {}, pieces_, bindings_.data()}));
    await();
  }

  void mark_on_device(std::vector<Mark>& marks) {
    constexpr auto stream = Device::Stream::bulk;
    Device& device = backend_->device(memory_);
    const std::int64_t bytes = mark_count_ * std::int64_t{sizeof(Mark)};
    const Memory near = backend_->allocate_near(memory_, "marks", bytes).memory;
    device.copy(stream, near.get(), marks.data(), bytes);
    mark(reinterpret_cast<Mark*>(near.get()), device.queue(stream), [&] {
      device.copy(stream, marks.data(), near.get(), bytes);
      device.finish(stream);
    });
  }

  PatchFinder finder_;
  int memory_;
  const Backend* backend_;
  std::vector<detail::SweepPiece> pieces_;
  std::vector<detail::Binding> bindings_;  // the flags and the marks of each piece
  std::int64_t mark_count_ = 0;
};

}  // namespace

std::vector<Box> patches_over_flags(const PatchFinder& finder, int slot,
                                    std::span<const int> blocks, const Layout& layout,
                                    const Storage& storage, const Backend& backend) {
  std::map<int, FlagScan> by_memory;
  for (const int block : blocks) {
    const int memory = layout[block].home.memory();
    by_memory.try_emplace(memory, finder, memory, backend)
        .first->second.add(layout[block].cells, storage.array(slot, block));
  }
  std::vector<Box> patches;
  for (auto& [memory, scan] : by_memory) scan.append_patches_to(patches);
  return patches;
}

}  // namespace selvage
