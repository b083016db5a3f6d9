#include "simulation/driver/heartbeat.hpp"

#include <fmt/format.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "core/util/polling.hpp"
#include "simulation/setup/console.hpp"
#include "simulation/setup/run_options.hpp"

namespace selvage {
namespace {

constexpr double usual_patience = 300;
constexpr double beats_in_patience = 10;

}  // namespace

Heartbeat::Heartbeat(const Communicator& ranks, std::optional<double> patience)
    : ranks_(ranks.handle()), patience_(ranks.max(patience.value_or(usual_patience))) {
  if (ranks_.size() == 1 || patience_ == 0) return;
  if (ranks_.max(Communicator::is_concurrent() ? 0 : 1) == 0) {
    thread_ = std::jthread([this](const std::stop_token& stop) { beat(stop); });
  } else if (patience && ranks_.is_root()) {
    notify("--peer-seconds has no effect, since this MPI takes calls from one thread at a time.");
  }
}

void Heartbeat::beat(const std::stop_token& stop) const {
  const std::chrono::duration<double> pause(std::min(patience_ / beats_in_patience, 60.0));
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any never;
  Request request;
  for (std::int64_t any_goes_on = 1; any_goes_on != 0;) {
    any_goes_on = never.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); }) ? 0 : 1;
    try {
      ranks_.start_max({&any_goes_on, 1}, request);
      await(request);
    } catch (const std::runtime_error& error) {
      report_error(fmt::format("rank {}: {}", ranks_.rank(), error.what()));
      std::_Exit(status_unfinished);
    }
  }
}

void Heartbeat::await(Request& request) const {
  double waited = 0;
  Stopwatch since_look;
  poll_until([&] {
    // Time in which this process was itself suspended does not count.
    waited += std::min(since_look.seconds(), patience_ / beats_in_patience);
    since_look = {};
    return request.test() || waited > patience_;
  });
  if (request.test()) return;
  // At most a few ranks speak, but one on each side of any cut through the middle.
  if (ranks_.rank() % (ranks_.size() / 8 + 1) == 0) {
    report_error(fmt::format(
        "rank {} has not heard from all other ranks for {}, so it ends. Check the nodes and the "
        "network, and go on from the newest checkpoint.",
        ranks_.rank(), format_duration(patience_)));
  }
  std::_Exit(status_unfinished);  // MPI_Abort could wait for the others too.
}

}  // namespace selvage
