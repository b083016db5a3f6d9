#include "cli/scaling/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <atomic>
#include <optional>
#include <thread>

#include "core/util/stopwatch.hpp"
#include "simulation/io/files.hpp"

namespace selvage::scaling {
namespace {

namespace fs = std::filesystem;

constexpr std::array ending_signals{SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGPIPE};
std::atomic<bool> interrupted = false;  // NOLINT(*-avoid-non-const-global-variables)

void note_interruption(int /*signal*/) { interrupted = true; }

std::vector<char*> environment_of(const Child& child) {
  constexpr std::array of_the_job{"PMI",          "SLURM_",        "OMPI_COMM_WORLD_", "OMPI_APP_",
                                  "OMPI_MCA_ess", "OMPI_MCA_orte", "OMPI_MCA_pmix"};
  std::vector<char*> settings;
  for (char** setting = environ; *setting != nullptr; ++setting) {
    const auto starts_it = [&](const char* start) {
      return std::string_view(*setting).starts_with(start);
    };
    if (child.is_alone && std::any_of(of_the_job.begin(), of_the_job.end(), starts_it)) continue;
    settings.push_back(*setting);
  }
  settings.push_back(nullptr);
  return settings;
}

/// In a process group of its own, since mpirun leaves its ranks behind if it gets a signal twice:
/// once from the terminal, and once from here.
pid_t spawn(const Child& child) {
  Words words = child.command;
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, child.log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
  if (child.logs_errors) posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t traits;
  posix_spawnattr_init(&traits);
  posix_spawnattr_setflags(&traits, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments.front(), &files, &traits, arguments.data(),
                                 environment_of(child).data());
  posix_spawnattr_destroy(&traits);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    throw InputError(fmt::format("cannot start {}: {}.", child.command.front(),
                                 std::generic_category().message(error)));
  }
  return process;
}

}  // namespace

fs::path own_executable() { return fs::read_symlink("/proc/self/exe"); }

Interruption::Interruption() {
  interrupted = false;
  struct sigaction action{};
  action.sa_handler = note_interruption;
  action.sa_flags = SA_RESTART;
  for (std::size_t n = 0; n < before_.size(); ++n) {
    sigaction(ending_signals[n], nullptr, &before_[n]);
    // One that is ignored, as under nohup, stays so.
    if (before_[n].sa_handler != SIG_IGN) sigaction(ending_signals[n], &action, nullptr);
  }
}

Interruption::~Interruption() {
  for (std::size_t n = 0; n < before_.size(); ++n)
    sigaction(ending_signals[n], &before_[n], nullptr);
}

bool Interruption::has_come() { return interrupted; }

int run_to_end(const Child& child) {
  constexpr double seconds_of_grace = 3;
  const pid_t process = spawn(child);
  const Stopwatch watch;
  std::optional<Stopwatch> since_asked;
  int status = 0;
  for (pid_t ended = 0; ended != process; ended = waitpid(process, &status, WNOHANG)) {
    if (ended < 0) throw std::runtime_error("cannot wait for a run: " + system_error_text());
    if (!since_asked && (interrupted || watch.seconds() > child.most_seconds)) {
      kill(-process, SIGTERM);
      since_asked.emplace();
    }
    // A launcher is given longer, since only it can reach the ranks on other nodes.
    const double grace = interrupted ? 10 * seconds_of_grace : seconds_of_grace;
    if (since_asked && since_asked->seconds() > grace) kill(-process, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

ScratchFolder::ScratchFolder(const fs::path& stem) {
  std::string name = fs::absolute(stem).string() + ".XXXXXX";
  if (mkdtemp(name.data()) == nullptr) refuse_write(name, system_error_text());
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Words confined_run(const fs::path& input, const Words& overrides, int threads,
                   const ScratchFolder& folder) {
  Words words{own_executable(),        fs::absolute(input), "--threads",
              std::to_string(threads), "--report",          folder / report_name};
  for (const std::string& assignment : overrides) words.insert(words.end(), {"--set", assignment});
  words.insert(words.end(), {"--set", "DataArchiver/filebase=" + (folder / "output").string()});
  return words;
}

}  // namespace selvage::scaling
