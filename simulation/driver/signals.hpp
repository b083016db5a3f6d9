#pragma once

#include <csignal>
#include <map>
#include <string>

namespace selvage {

/// While it lasts, a signal that would end the process only asks the run to stop, and a second one
/// ends it. A file that passes the limit on its size is an error that can be reported.
class Signals {
 public:
  Signals();
  Signals(const Signals&) = delete;
  Signals& operator=(const Signals&) = delete;
  ~Signals();

  /// Takes back the signals that a library has taken since. LLVM, which hwloc may load through
  /// OpenCL, would otherwise swallow SIGQUIT, SIGXCPU and SIGUSR1.
  static void reclaim();
  /// From now on, the first signal ends the process.
  static void stop_listening();
  /// The signal that has asked for a stop, or 0.
  static int received();
  /// Whether the launcher has sent SIGCONT since the last call. Open MPI's does so a second before
  /// SIGTERM, and two before SIGKILL.
  static bool take_warning();
  static std::string name_of(int signal);

 private:
  std::map<int, struct sigaction> before_;
};

}  // namespace selvage
