#include "scheduler/launch/launch_batch.hpp"

#include <algorithm>
#include <cstring>

#include "core/grid/box_set.hpp"

namespace selvage::detail {
namespace {

/// Beyond this, the patches' kernels evidently differ.
constexpr std::size_t most_waiting = 64;

/// The task may free what a functor points to, once the device is idle.
bool may_hold_an_address(const KernelOnBox& launch) {
  if (launch.alignment < alignof(void*)) return false;
  for (std::size_t at = 0; at < launch.functor.size(); at += sizeof(std::uint64_t)) {
    std::uint64_t word = 0;
    std::memcpy(&word, &launch.functor[at], sizeof(word));
    // As a double, such a word would be far below 1e-290.
    if (word >> 20 != 0 && word >> 57 == 0) return true;
  }
  return false;
}

bool are_same(const Binding& a, const Binding& b) {
  return a.data == b.data && a.plane == b.plane && a.component == b.component && a.row == b.row &&
         a.origin == b.origin && a.components == b.components;
}

/// Patches that come in the order of their rows join into rows, and those into planes.
void append_joined(std::vector<Box>& boxes, Box box) {
  for (; !boxes.empty(); boxes.pop_back()) {
    const std::optional<Box> both = joined(boxes.back(), box);
    if (!both || both->volume() != boxes.back().volume() + box.volume()) break;
    box = *both;
  }
  boxes.push_back(box);
}

}  // namespace

bool LaunchBatch::Launch::equals(const KernelOnBox& other) const {
  return run == other.run &&
         std::ranges::equal(other.functor,
                            std::as_bytes(std::span(functor)).first(other.functor.size())) &&
         std::ranges::equal(bindings, other.bindings, are_same);
}

bool LaunchBatch::add(const PatchContext& patch, const KernelOnBox& launch) {
  const std::scoped_lock lock(mutex_);
  if (patch.has_stream || may_hold_an_address(launch)) return false;
  if (waiting_.size() == most_waiting) start_all(patch);
  std::size_t place = std::max(patch.next_launch, started_) - started_;
  while (place < waiting_.size() && !waiting_[place].equals(launch)) ++place;
  if (place == waiting_.size()) {
    std::vector<std::max_align_t> functor(launch.functor.size() / sizeof(std::max_align_t) + 1);
    std::ranges::copy(launch.functor, std::as_writable_bytes(std::span(functor)).begin());
    waiting_.push_back(
        {launch.run, std::move(functor), {launch.bindings.begin(), launch.bindings.end()}});
  }
  append_joined(waiting_[place].boxes, launch.box);
  patch.next_launch = started_ + place + 1;
  return true;
}

void LaunchBatch::start(const PatchContext& patch, bool for_good) {
  const std::scoped_lock lock(mutex_);
  patch.has_stream = patch.has_stream || for_good;
  start_all(patch);
}

void LaunchBatch::start_all(const PatchContext& patch) {
  if (!waiting_.empty() && patch.before_device_work != nullptr) (*patch.before_device_work)();
  for (Launch& launch : waiting_) {
    // Threads may have taken the patches in any order.
    std::ranges::sort(launch.boxes, {},
                      [](const Box& box) { return std::array{box.lo[2], box.lo[1], box.lo[0]}; });
    std::vector<Box> boxes;
    for (const Box& box : launch.boxes) append_joined(boxes, box);
    for (const Box& box : boxes) {
      const SweepPiece piece{box};
      launch.run(launch.functor.data(), {.label = patch.label,
                                         .queue = patch.queue,
                                         .frame = patch.frame,
                                         .pieces = {&piece, 1},
                                         .bindings = launch.bindings.data(),
                                         .aligned_x = patch.aligned_x});
    }
  }
  started_ += waiting_.size();
  waiting_.clear();
}

bool defer(const PatchContext& patch, const KernelOnBox& launch) {
  return patch.batch != nullptr && patch.batch->add(patch, launch);
}

void start_deferred(const PatchContext& patch, bool for_good) {
  if (patch.batch != nullptr) patch.batch->start(patch, for_good);
}

}  // namespace selvage::detail
