#include "simulation/driver/watchdog.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "simulation/setup/console.hpp"

namespace selvage {

Watchdog::Watchdog(const Runtime& runtime, const AsyncWriter& async_writer, double patience)
    : runtime_(runtime), async_writer_(async_writer), patience_(patience) {
  if (patience > 0) thread_ = std::jthread([this](const std::stop_token& stop) { watch(stop); });
}

void Watchdog::watch(const std::stop_token& stop) const {
  constexpr double looks = 8;
  const std::chrono::duration<double> pause(std::clamp(patience_ / looks, 1e-3, 60.0));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;

  std::int64_t seen = -1;
  Stopwatch quiet;
  double bearable = patience_;
  while (!never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    const std::int64_t pulse = runtime_.pulse() + async_writer_.finished();
    if (std::exchange(seen, pulse) != pulse) {
      quiet = {};
      bearable = patience_;
    }
    if (quiet.seconds() < bearable) continue;
    bearable = 2 * quiet.seconds();
    std::vector<std::string> awaited = runtime_.awaited();
    if (async_writer_.finished() < async_writer_.posted())
      awaited.emplace_back("a file to be written");
    if (awaited.empty()) awaited.emplace_back("the other ranks");
    warn(fmt::format("rank {} has stalled for {}. It waits for {}.", async_writer_.ranks().rank(),
                     format_duration(quiet.seconds()), fmt::join(awaited, "; ")));
  }
}

}  // namespace selvage
