// What ran where and when: in sums for the summary, and span by span for a trace.
#pragma once

#include <deque>
#include <functional>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "core/grid/layout.hpp"

namespace selvage {

struct Node;

enum class Activity : std::uint8_t { task, ghosts, copy, message, output };

struct Label {
  std::string name;
  Activity activity;

  bool is_travel() const { return activity == Activity::copy || activity == Activity::message; }
  bool operator==(const Label&) const = default;
};

struct Span {
  /// Stands for MPI where a device's number would.
  static constexpr int network = host - 1;

  double begin;
  double end;
  std::int64_t step;
  int label;
  int device;
  int lane;                    ///< The worker, or the device's stream.
  const Node* node = nullptr;  ///< Whose work it was, for as long as its plan lasts.
};

/// Sums, in seconds, over the steps that were timed.
struct Profile {
  std::int64_t steps = 0;
  std::vector<double> on_cores;  ///< By label.
  std::vector<double> on_devices;
  std::vector<double> device_busy;  ///< By device: while any kernel was running.
  double travel = 0;                ///< While any message or copy was outstanding,
  double hidden_travel = 0;         ///< and of that, while anything was computing.
};

class Timeline {
 public:
  /// A trace stops growing here, at about what Perfetto can load.
  static constexpr std::size_t most_traced_spans = std::size_t{1} << 20;

  Timeline(int workers, int devices, bool tracing);

  /// The steps after `before` up to `last`, once those are complete.
  struct Settled {
    std::span<const Span> spans;
    std::int64_t before;
    std::int64_t last;
    std::span<const double> occupied = {};  ///< By device: while it ran or copied anything.
  };
  using Listener = std::function<void(const Settled&)>;
  /// Unless it `needs_all`, it hears only of the steps that are timed anyway.
  void listen(Listener listener, bool needs_all);

  /// Equal labels get the same number. Any thread may call this.
  int number_of(const Label& label);
  /// Not while a flow is running, which may add some.
  const std::vector<Label>& labels() const { return labels_; }

  /// Any thread may call this.
  void add(const Span& span);

  /// A timed step starts a pass of a loop.
  void count_pass(std::int64_t step);

  /// Whether to time this step, which is the next. Timing a device slows its shortest steps, so
  /// without a trace it is done for a few steps at a time, with pauses.
  bool times(std::int64_t step);
  /// The next step starts together with one that is timed.
  void times_too(std::int64_t step) { last_timed_ = step; }
  /// Adds up the spans of the steps up to `finished`, once there are enough. Says if it did.
  bool settle(std::int64_t finished);
  /// How busy each device was, in seconds a step, in the steps that were settled last.
  const std::vector<double>& recent_load() const { return recent_load_; }
  /// For these two, all steps must be complete. The second gives the sums since its last call.
  void settle_all();
  Profile take_profile();

  bool is_tracing() const { return tracing_; }
  /// All that was settled.
  const std::vector<Span>& trace() const { return trace_; }
  bool trace_is_whole() const { return trace_.size() < most_traced_spans; }

  /// The run resumes after this step.
  void skip_to(std::int64_t step) { folded_ = last_timed_ = window_end_ = step; }

 private:
  struct alignas(64) Track {
    std::mutex mutex;
    std::vector<Span> spans;
  };
  using Intervals = std::vector<std::pair<double, double>>;

  /// Bounds the memory of a step that loops for long. Its spans of one kind become one, and those
  /// of a lane follow each other without gaps: the sums stay right, and what overlapped is a guess.
  void condense(std::int64_t step);
  void pause();
  void fold(std::int64_t last_step);
  void add_up(std::int64_t steps);
  template <class Counts>
  void unite(Intervals& intervals, const Counts& counts) const;

  bool tracing_;
  bool needs_all_;
  bool times_all_;
  Listener listener_;
  std::mutex labels_mutex_;
  std::vector<Label> labels_;
  std::deque<Track> tracks_;  // one for each worker, and one for all else

  std::int64_t folded_ = 0;      // steps
  std::int64_t last_timed_ = 0;  // step
  std::int64_t window_end_ = 0;
  double pause_end_ = 0;
  std::int64_t passes_ = 0;  // since the last pause

  std::vector<Span> batch_;
  std::vector<double> occupied_;
  Intervals travel_;
  Intervals work_;
  std::vector<double> recent_load_;
  Profile profile_;
  std::vector<Span> trace_;
};

}  // namespace selvage
