#include "cli/scaling/launcher.hpp"

#include <selvage/errors.hpp>

#include <algorithm>
#include <cctype>
#include <cstdlib>

#include "core/util/text.hpp"

namespace selvage::scaling {
namespace {

Words split_command(const std::string& command) {
  Words words;
  char quote = 0;
  bool in_word = false;
  for (const char letter : command) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (quote == 0 ? letter == '"' || letter == '\'' : letter == quote) {
      quote = quote == 0 ? letter : '\0';
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw InputError("--launcher has a quote that is not closed.");
  if (words.empty()) throw InputError("--launcher is empty. Give a command such as mpirun.");
  return words;
}

void fill_in(std::string& word, const std::string& placeholder, int number) {
  for (std::size_t at = word.find(placeholder); at != std::string::npos;
       at = word.find(placeholder)) {
    word.replace(at, placeholder.size(), std::to_string(number));
  }
}

}  // namespace

Launcher::Launcher(const std::string& command)
    : words_(split_command(command)),
      has_placeholder_(command.find("{ranks}") != std::string::npos) {
  const std::string name = std::filesystem::path(words_.front()).filename();
  is_slurm_ = name == "srun";
  is_mpirun_ = name.starts_with("mpirun") || name.starts_with("mpiexec");
  if (!has_placeholder_ && (is_slurm_ || is_mpirun_) &&
      has_option({"-n", "-np", "--np", "--ntasks"})) {
    throw InputError("--launcher fixes the number of ranks. Leave that out, or write {ranks}.");
  }
}

/// Also in the forms "--nodes=2" and "-N2".
bool Launcher::has_option(const Words& names) const {
  return std::any_of(words_.begin() + 1, words_.end(), [&](const std::string& word) {
    const std::string name = word.substr(0, word.find_first_of("={0123456789"));
    return std::find(names.begin(), names.end(), name) != names.end();
  });
}

Words Launcher::slurm_options(int ranks, int threads) const {
  Words options{"--ntasks=" + std::to_string(ranks)};
  if (!has_option({"-c", "--cpus-per-task", "--cpus-per-gpu"})) {
    options.push_back("--cpus-per-task=" + std::to_string(threads));
  }
  // Otherwise a small run would be spread over all the nodes of the job.
  const char* text = std::getenv("SLURM_NTASKS_PER_NODE");  // NOLINT(concurrency-mt-unsafe)
  const std::int64_t on_node = parse_integer(text == nullptr ? "" : text).value_or(0);
  if (on_node > 0 && !has_option({"-N", "--nodes"})) {
    options.push_back("--nodes=" + std::to_string((ranks - 1) / on_node + 1));
  }
  return options;
}

Words Launcher::words_for(int ranks, int threads) const {
  Words words = words_;
  for (std::string& word : words) {
    fill_in(word, "{ranks}", ranks);
    fill_in(word, "{threads}", threads);
  }
  if (has_placeholder_) return words;
  Words added = is_slurm_ ? slurm_options(ranks, threads) : Words{"-n", std::to_string(ranks)};
  // Open MPI would bind a rank, and so all its threads, to one core.
  if (is_mpirun_ && !has_option({"--bind-to", "-bind-to", "--map-by", "-map-by", "--cpu-bind"})) {
    added.insert(added.end(), {"--bind-to", "none"});
  }
  words.insert(words.end(), added.begin(), added.end());
  return words;
}

}  // namespace selvage::scaling
