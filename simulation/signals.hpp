#pragma once

#include <array>
#include <csignal>
#include <string_view>

namespace selvage {

/// While it lasts, SIGTERM and SIGUSR1 only ask the run to stop, and a file that passes the limit
/// on its size is an error that can be reported.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  /// From now on, the first two end the process as usual.
  static void stop_listening();
  /// The signal that has asked for a stop, or 0.
  static int received();
  static std::string_view name_of(int signal);

 private:
  std::array<struct sigaction, 3> before_{};
};

}  // namespace selvage
