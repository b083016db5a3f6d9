#include "simulation/driver/signals.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <string_view>
#include <vector>

namespace selvage {
namespace {

struct StopSignal {
  int number;
  std::string_view name;
  bool repeats = false;       ///< It comes again by itself, so it is never a second request.
  bool may_be_taken = false;  ///< Profilers and libraries use it, and keep their handlers.
};

constexpr std::array<StopSignal, 14> named_signals{{{SIGINT, "SIGINT"},
                                                    {SIGQUIT, "SIGQUIT"},
                                                    {SIGTERM, "SIGTERM"},
                                                    {SIGUSR1, "SIGUSR1"},
                                                    {SIGUSR2, "SIGUSR2", false, true},
                                                    {SIGPWR, "SIGPWR"},
                                                    {SIGSTKFLT, "SIGSTKFLT"},
                                                    {SIGHUP, "SIGHUP", true},
                                                    {SIGPIPE, "SIGPIPE", true},
                                                    {SIGXCPU, "SIGXCPU", true},
                                                    {SIGALRM, "SIGALRM", true, true},
                                                    {SIGVTALRM, "SIGVTALRM", true, true},
                                                    {SIGPROF, "SIGPROF", true, true},
                                                    {SIGIO, "SIGIO", true, true}}};

/// Those without a name are the real-time ones.
StopSignal stop_signal_of(int number) {
  const auto* found = std::ranges::find(named_signals, number, &StopSignal::number);
  return found != named_signals.end() ? *found : StopSignal{number, {}, false, number >= SIGRTMIN};
}

/// What the handler knows. It may run on several threads at once.
struct Requests {
  std::atomic<bool> is_listening;
  std::atomic<bool> is_warned;
  std::atomic<std::int64_t> first_milliseconds;
  std::atomic<pid_t> first_sender;
  std::atomic<int> first;
};
Requests requests;  // NOLINT(*-avoid-non-const-global-variables): for the handler

/// One request often comes twice: to the process and to its group, or from the batch system and
/// then through the launcher, which takes a second or two.
bool is_duplicate(std::int64_t milliseconds_later, pid_t sender) {
  const pid_t first = requests.first_sender;
  const bool is_forwarded = sender != first && (sender == getppid() || first == getppid());
  return milliseconds_later < (is_forwarded ? 3000 : 100);
}

void end_by(int signal) {
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

void note_signal(int signal, siginfo_t* origin, void* /*context*/) {
  if (signal == SIGXFSZ) return;
  if (signal == SIGCONT) {
    if (origin->si_pid == getppid()) requests.is_warned = true;
    return;
  }
  const std::int64_t now = std::chrono::duration_cast<std::chrono::milliseconds>(
                               std::chrono::steady_clock::now().time_since_epoch())
                               .count();
  if (!requests.is_listening) end_by(signal);
  if (std::int64_t first = 0; requests.first_milliseconds.compare_exchange_strong(first, now)) {
    requests.first_sender = origin->si_pid;
    requests.first = signal;
  } else if (!stop_signal_of(signal).repeats && !is_duplicate(now - first, origin->si_pid)) {
    end_by(signal);
  }
}

/// Returns the actions that it has replaced.
std::map<int, struct sigaction> install_handlers() {
  std::vector numbers{SIGXFSZ, SIGCONT};
  for (const StopSignal& each : named_signals) numbers.push_back(each.number);
  for (int number = SIGRTMIN; number <= SIGRTMAX; ++number) numbers.push_back(number);

  struct sigaction action{};
  action.sa_sigaction = note_signal;
  action.sa_flags = SA_RESTART | SA_SIGINFO;
  std::map<int, struct sigaction> replaced;
  for (const int number : numbers) {
    struct sigaction before{};
    sigaction(number, nullptr, &before);
    // One that is ignored, as under nohup, would not end the run.
    if (before.sa_handler == SIG_IGN) continue;
    if (before.sa_handler != SIG_DFL && stop_signal_of(number).may_be_taken) continue;
    sigaction(number, &action, &replaced[number]);
  }
  return replaced;
}

}  // namespace

Signals::Signals() {
  requests.first = 0;
  requests.first_milliseconds = 0;
  requests.is_warned = false;
  requests.is_listening = true;
  before_ = install_handlers();
}

Signals::~Signals() {
  for (const auto& [number, action] : before_) sigaction(number, &action, nullptr);
}

void Signals::reclaim() { install_handlers(); }

void Signals::stop_listening() { requests.is_listening = false; }

int Signals::received() { return requests.first; }

bool Signals::take_warning() { return requests.is_warned && requests.is_warned.exchange(false); }

std::string Signals::name_of(int signal) {
  const std::string_view name = stop_signal_of(signal).name;
  return name.empty() ? "signal " + std::to_string(signal) : std::string(name);
}

}  // namespace selvage
