/// @file
/// The arguments of a general task, which is a host function that is called for each patch.
#pragma once

#include <selvage/detail/sweep.hpp>

namespace selvage {

/// A general task's argument for a reduction that it computes, such as `Contribution<Sum<>>`. Pass
/// it to `Patch::contribute` or `Patch::for_each`.
template <class Reduction>
class Contribution {
 public:
  /// The type of the reduction's value.
  using Value = typename Reduction::Value;
  constexpr explicit Contribution(const detail::Binding& binding) : binding_(binding) {}
  /// For the runtime: where the contributions are stored.
  constexpr const detail::Binding& binding() const { return binding_; }

 private:
  detail::Binding binding_;
};

namespace detail {

void make_current(Queue& queue);

class LaunchBatch;

struct PatchContext {
  const std::string* label;
  Queue* queue;
  bool on_device;
  void* stream;
  const std::function<void()>* before_device_work;
  Frame frame;
  int aligned_x;
  bool is_checked = false;
  std::int64_t id = 0;
  Box cells = {};
  std::span<const Box> points = {};
  LaunchBatch* batch = nullptr;  ///< If set, it collects the launches of several patches.
  /// The batch's own: the first of its launches that this patch's next one may join.
  mutable std::size_t next_launch = 0;
  mutable bool has_stream = false;
};

struct KernelOnBox {
  void (*run)(const void* functor, const Sweep& sweep);
  std::span<const std::byte> functor;
  std::size_t alignment;
  std::span<const Binding> bindings;
  Box box;
};

/// Returns whether the patch's batch has taken the launch.
bool defer(const PatchContext& patch, const KernelOnBox& launch);
/// Starts what the batch holds. With `for_good`, it takes no more from this patch.
void start_deferred(const PatchContext& patch, bool for_good);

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
  /// The patch's cells, in the level's indices.
  const Box& cells() const { return context_->cells; }
  /// The points of the task's region that this patch owns.
  std::span<const Box> points() const { return context_->points; }

  ///@{
  /// The time at the start of this step, its size and its number, as in `Point`.
  double time() const { return context_->frame.time; }
  double dt() const { return context_->frame.dt; }
  std::int64_t step() const { return context_->frame.step; }
  ///@}

  /// Whether the task's views point into a device's memory.
  bool on_device() const { return context_->on_device; }
  /// What orders this task's device work: a `cudaStream_t`, a `hipStream_t` or a `sycl::queue*`, or
  /// null if it is not on a GPU. The call also makes that GPU the thread's current one, so call it
  /// again after a wait.
  void* stream() const {
    if (on_device()) detail::make_current(*context_->queue);
    announce_device_work(true);
    return context_->stream;
  }

  /// Runs a kernel over `points()`, with any of the task's views and contributions as its
  /// arguments. Calls run in order, but on a device they return before they finish, and
  /// may start only when `stream()` is called or the task has taken all its patches.
  template <class Functor, class... Views>
  void for_each(const Functor& functor, const Views&... views) const {
    for (const Box& box : points()) sweep(box, functor, views...);
  }
  /// The same, over only those of `points()` that lie in `window`.
  template <class Functor, class... Views>
  void for_each(const Box& window, const Functor& functor, const Views&... views) const {
    for (const Box& box : points()) sweep(box & window, functor, views...);
  }
  /// Contributes one value, computed on the host, to a reduction.
  template <class Reduction>
  void contribute(const Contribution<Reduction>& reduction,
                  const typename Reduction::Value& value) const;
  /// The same for one member of an array of reductions.
  template <detail::Combine How>
  void contribute(const Contribution<Reduction<double[], How>>& reductions, int member,
                  double value) const;

 private:
  void announce_device_work(bool gives_stream = false) const {
    detail::start_deferred(*context_, gives_stream);
    if (context_->before_device_work != nullptr) (*context_->before_device_work)();
  }
  template <class Functor, class... Views>
  void sweep(const Box& box, const Functor& functor, const Views&... views) const;

  const detail::PatchContext* context_;
};

}  // namespace selvage
