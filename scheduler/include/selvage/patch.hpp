// What a general task is handed.
#pragma once

#include <selvage/detail/sweep.hpp>

namespace selvage {

template <class Reduction>
class Contribution {
 public:
  using Value = typename Reduction::Value;
  constexpr explicit Contribution(const detail::Binding& binding) : binding_(binding) {}
  constexpr const detail::Binding& binding() const { return binding_; }

 private:
  detail::Binding binding_;
};

namespace detail {

void make_current(Queue& queue);

struct PatchContext {
  const std::string* label;
  Queue* queue;
  bool on_device;
  void* stream;
  /// If set, it starts the device's timer, which should not count the task's host work.
  const std::function<void()>* before_device_work;
  Frame frame;
  int aligned_x;
  bool is_watched = false;
  std::int64_t id = 0;
  Box cells = {};
  std::span<const Box> points = {};
};

}  // namespace detail

/// One patch, during one call of a general task.
///
/// The task's views point into the memory where the data lives. If that is a device's, the task
/// must not index them itself: it uses `for_each`, or gives `stream()` to a library.
class Patch {
 public:
  explicit Patch(const detail::PatchContext& context) : context_(&context) {}

  /// As Uintah numbers patches.
  std::int64_t id() const { return context_->id; }
  const Box& cells() const { return context_->cells; }
  /// The points of the task's region that this patch owns.
  std::span<const Box> points() const { return context_->points; }

  double time() const { return context_->frame.time; }
  double dt() const { return context_->frame.dt; }
  std::int64_t step() const { return context_->frame.step; }

  bool on_device() const { return context_->on_device; }
  /// The `cudaStream_t` that orders this task's device work, or null if it is not on a GPU. It also
  /// makes that GPU the calling thread's, so ask again after a wait.
  void* stream() const {
    if (on_device()) detail::make_current(*context_->queue);
    announce_device_work();
    return context_->stream;
  }

  /// Runs a kernel over `points()`, with any of the task's views and contributions as its
  /// arguments. Calls run in order, but on a device they return before they finish.
  template <class Functor, class... Views>
  void for_each(const Functor& functor, const Views&... views) const {
    for (const Box& box : points()) sweep(box, functor, views...);
  }
  /// Likewise, over those of its points that lie in `window`.
  template <class Functor, class... Views>
  void for_each(const Box& window, const Functor& functor, const Views&... views) const {
    for (const Box& box : points()) sweep(box & window, functor, views...);
  }
  /// Contributes one value that the host has worked out.
  template <class Reduction>
  void contribute(const Contribution<Reduction>& reduction,
                  const typename Reduction::Value& value) const;

 private:
  void announce_device_work() const {
    if (context_->before_device_work != nullptr) (*context_->before_device_work)();
  }
  template <class Functor, class... Views>
  void sweep(const Box& box, const Functor& functor, const Views&... views) const;

  const detail::PatchContext* context_;
};

}  // namespace selvage
