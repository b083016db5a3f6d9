// Runs this program again, as a process of its own.
#pragma once

#include <array>
#include <csignal>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

namespace selvage::scaling {

using Words = std::vector<std::string>;

std::filesystem::path own_executable();

/// While it lasts, the signals that would end this process end only its child, so that there is
/// time to save results and to clear up.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  static bool has_come();

 private:
  std::array<struct sigaction, 5> before_{};
};

struct Child {
  Words command;  ///< It goes through no shell.
  std::filesystem::path log;
  bool logs_errors = false;  ///< Otherwise they appear with this process's.
  bool is_alone = false;     ///< It must not take itself for a rank of this process's job.
  double most_seconds = std::numeric_limits<double>::infinity();
};

/// The exit status, as a shell gives it. Throws `InputError` if there is no such program.
int run_to_end(const Child& child);

/// A new folder, which goes with all that is in it.
class ScratchFolder {
 public:
  /// Its name starts with `stem`.
  explicit ScratchFolder(const std::filesystem::path& stem);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// The arguments of a run that writes nothing outside `folder`.
Words confined_run(const std::filesystem::path& input, const Words& overrides, int threads,
                   const ScratchFolder& folder);
inline constexpr const char* report_name = "report.json";

}  // namespace selvage::scaling
