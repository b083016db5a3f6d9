#include "simulation/driver/trace.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <fstream>
#include <map>
#include <utility>

#include "scheduler/device/device.hpp"
#include "simulation/io/files.hpp"

namespace selvage {
namespace {

/// Shorter gaps are the scheduler's own time between jobs.
constexpr double least_idle_seconds = 2e-6;

std::string quoted(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string_view category_of(const Span& span, Activity activity) {
  constexpr std::array names{"task", "ghosts", "copy", "message", "output"};
  return activity == Activity::task && span.device != host ? "kernel"
                                                           : names[static_cast<int>(activity)];
}

/// One rank's events, each after a comma. The rank is a process, and each lane a thread.
class RankTrace {
 public:
  RankTrace(const Timeline& timeline, const TraceLanes& lanes, int rank)
      : labels_(timeline.labels()), lanes_(lanes), rank_(rank) {
    for (const Label& label : labels_) names_.push_back(quoted(label.name));
    std::map<std::pair<int, int>, std::vector<Span>> by_lane;
    for (int worker = 0; worker < lanes.workers; ++worker) by_lane[{host, worker}];
    std::vector<std::vector<Span>> kernels(lanes.devices.size());
    for (const Span& span : timeline.trace()) {
      by_lane[{span.device, span.lane}].push_back(span);
      if (span.device > host && !labels_[span.label].is_travel())
        kernels[span.device].push_back(span);
      end_ = std::max(end_, span.end);
    }
    describe("process_name", 0, fmt::format("rank {}", rank));
    for (auto& [lane, spans] : by_lane) {
      const int thread = add_lane(name_of(lane.first, lane.second), spans);
      if (lane.first == host && lane.second < lanes.workers) add_gaps(thread, spans);
    }
    for (std::size_t device = 0; device < kernels.size(); ++device) {
      add_gaps(add_thread(lanes.devices[device] + ": idle"), kernels[device]);
    }
  }

  const std::string& text() const { return text_; }

 private:
  static void sort_by_start(std::vector<Span>& spans) {
    std::sort(spans.begin(), spans.end(),
              [](const Span& a, const Span& b) { return a.begin < b.begin; });
  }

  std::string name_of(int device, int lane) const {
    if (device == Span::network) return "messages";
    if (device == host) return lane < lanes_.workers ? fmt::format("worker {}", lane) : "driver";
    constexpr std::array streams{"kernels", "urgent", "fetch", "store", "more kernels"};
    const int side = lane - static_cast<int>(Device::Stream::side);
    return lanes_.devices[device] + ": " +
           (side < 0 ? streams.at(lane) : fmt::format("side {}", side));
  }

  void describe(std::string_view what, int thread, const std::string& name) {
    fmt::format_to(std::back_inserter(text_),
                   R"(,{}{{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", '\n',
                   what, rank_, thread, quoted(name));
  }

  int add_thread(const std::string& name) {
    describe("thread_name", ++threads_, name);
    return threads_;
  }

  /// Whole nanoseconds, so that spans that touch do not overlap once they are printed.
  std::int64_t nanoseconds(double time) const {
    return std::llround((time - lanes_.restart_point) * 1e9);
  }

  void add_event(int thread, std::string_view name, std::string_view category, const Span& span) {
    const auto microseconds = [](std::int64_t count) { return static_cast<double>(count) / 1e3; };
    fmt::format_to(
        std::back_inserter(text_),
        R"(,{}{{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},)"
        R"("args":{{"step":{}}}}})",
        '\n', name, category, rank_, thread, microseconds(nanoseconds(span.begin)),
        microseconds(nanoseconds(span.end) - nanoseconds(span.begin)), span.step);
  }

  /// Spans that overlap, as messages do, go on further threads of the same name.
  int add_lane(const std::string& name, std::vector<Span>& spans) {
    sort_by_start(spans);
    std::vector<std::pair<int, double>> rows{
        {add_thread(name), lanes_.restart_point}};  // and free from
    for (const Span& span : spans) {
      auto row = std::find_if(rows.begin(), rows.end(),
                              [&](const auto& each) { return each.second <= span.begin; });
      if (row == rows.end()) row = rows.insert(row, {add_thread(name), 0});
      row->second = span.end;
      add_event(row->first, names_[span.label], category_of(span, labels_[span.label].activity),
                span);
    }
    return rows.front().first;
  }

  void add_gaps(int thread, std::vector<Span>& spans) {
    sort_by_start(spans);
    Span gap{lanes_.restart_point, 0, 0, 0, host, 0};
    const auto end_gap = [&](double end) {
      gap.end = end;
      if (gap.end - gap.begin >= least_idle_seconds) add_event(thread, R"("idle")", "idle", gap);
    };
    for (const Span& span : spans) {
      gap.step = span.step;
      end_gap(span.begin);
      gap.begin = std::max(gap.begin, span.end);
    }
    end_gap(end_);
  }

  const std::vector<Label>& labels_;
  const TraceLanes& lanes_;
  int rank_;
  std::vector<std::string> names_;
  double end_ = 0;
  int threads_ = 0;
  std::string text_;
};

}  // namespace

void write_trace(const std::filesystem::path& path, const Timeline& timeline,
                 const TraceLanes& lanes, const Communicator& ranks) {
  std::ofstream file;
  if (ranks.is_root()) {
    file.open(path);
    file << R"({"displayTimeUnit":"ns","traceEvents":[)";
  }
  bool is_first = true;
  ranks.gather_in_turn(RankTrace(timeline, lanes, ranks.rank()).text(), [&](std::string_view text) {
    file << text.substr(std::exchange(is_first, false) ? 1 : 0);
  });
  if (ranks.is_root() && !(file << "\n]}\n").flush()) refuse_write(path, system_error_text());
}

}  // namespace selvage
