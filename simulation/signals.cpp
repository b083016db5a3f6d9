#include "signals.hpp"

#include <atomic>

namespace selvage {
namespace {

constexpr std::array handled_signals{SIGTERM, SIGUSR1, SIGXFSZ};
std::atomic<int> stop_signal = 0;  // NOLINT(*-avoid-non-const-global-variables): for the handler

void note_signal(int signal) {
  if (signal != SIGXFSZ) stop_signal = signal;
}

}  // namespace

Signals::Signals() {
  stop_signal = 0;
  struct sigaction action{};
  action.sa_handler = note_signal;
  action.sa_flags = SA_RESTART;
  for (std::size_t n = 0; n < before_.size(); ++n)
    sigaction(handled_signals[n], &action, &before_[n]);
}

Signals::~Signals() {
  for (std::size_t n = 0; n < before_.size(); ++n)
    sigaction(handled_signals[n], &before_[n], nullptr);
}

void Signals::stop_listening() {
  for (const int signal : {SIGTERM, SIGUSR1}) static_cast<void>(std::signal(signal, SIG_DFL));
}

int Signals::received() { return stop_signal; }

std::string_view Signals::name_of(int signal) { return signal == SIGTERM ? "SIGTERM" : "SIGUSR1"; }

}  // namespace selvage
