#include "destinations.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "checkpoint/format.hpp"
#include "console.hpp"
#include "files.hpp"
#include "text.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;

std::int64_t first_unused_number(const fs::path& filebase) {
  const std::string prefix = filebase.filename().string() + '.';
  std::int64_t next = 0;
  for (const auto& entry : fs::directory_iterator(fs::absolute(filebase).parent_path())) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || name.size() > prefix.size() + 9) continue;
    if (name.find_first_not_of("0123456789", prefix.size()) != std::string::npos) continue;
    next = std::max(next, parse_integer(name.substr(prefix.size())).value_or(-1) + 1);
  }
  return next;
}

/// The link is a convenience, so the run goes on without it.
void link_to(const fs::path& folder, const fs::path& link) {
  std::error_code error;
  // An old link is replaced in one stroke, so that a kill cannot leave none.
  const fs::path fresh = fs::is_symlink(link, error) ? folder / unfinished("link") : link;
  fs::create_directory_symlink(folder.filename(), fresh, error);
  if (!error) fs::rename(fresh, link, error);
  if (error) {
    warn(fmt::format("{} is not linked to {}: {}.", link.string(), folder.string(),
                     error.message()));
  }
}

bool belongs_to_a_run(const fs::path& file) {
  std::error_code ignored;
  const bool is_own_kind = file.extension() == ".json" || file.extension() == ".dot";
  return checkpoint::step_of(file) ||
         (!is_own_kind && fs::exists(file.parent_path() / "input.xml", ignored));
}

void check_output_folder(const Problem& problem) {
  fs::path parent = fs::absolute(problem.output().filebase).parent_path();
  std::error_code ignored;
  while (parent.has_relative_path() && !fs::exists(parent, ignored)) parent = parent.parent_path();
  if (is_writable_folder(parent)) return;
  problem.document()
      .root()
      .child("DataArchiver")
      .child("filebase")
      .fail(fmt::format("no folder can be made in {}", parent.string()), "Name another place");
}

}  // namespace

/// A long run must not end by finding that its report has nowhere to go.
void check_destination(std::string_view option, const fs::path& file, const fs::path& input) {
  std::error_code ignored;
  const bool writable = fs::exists(file, ignored)
                            ? access(file.c_str(), W_OK) == 0
                            : is_writable_folder(fs::absolute(file).parent_path());
  const bool is_input = fs::equivalent(file, input, ignored);
  if (fs::exists(file, ignored) && belongs_to_a_run(fs::weakly_canonical(file, ignored))) {
    throw InputError(
        fmt::format("{} {}: that is a run's data. Name another file.", option, file.string()));
  }
  if (is_input || fs::is_directory(file, ignored) || !writable) {
    throw InputError(fmt::format("{} {}: {}. Name another file.", option, file.string(),
                                 is_input ? "that is the input" : "that cannot be written"));
  }
}

void check_destinations(const RunOptions& options, const Problem& problem) {
  std::map<fs::path, std::string_view> taken;
  for (const auto& [option, file] :
       {std::pair("--report", options.report), std::pair("--graph", options.graph),
        std::pair("--trace", options.trace)}) {
    if (file.empty()) continue;
    check_destination(option, file, options.input);
    const auto [first, is_new] = taken.emplace(fs::weakly_canonical(fs::absolute(file)), option);
    if (is_new) continue;
    throw InputError(fmt::format("{} and {} both name {}. Give each its own file.", first->second,
                                 option, file.string()));
  }
  check_output_folder(problem);
}

fs::path create_output_folder(const Problem& problem, std::optional<int> suffix,
                              const fs::path& checkpoint) {
  const fs::path& filebase = problem.output().filebase;
  fs::path folder = filebase;
  try {
    if (filebase.has_parent_path()) fs::create_directories(filebase.parent_path());
    // Another run may take a number between the look and the creation.
    std::int64_t number = suffix ? *suffix : first_unused_number(filebase);
    do {
      folder = fmt::format("{}.{:03}", filebase.string(), number++);
    } while (!fs::create_directory(folder));
  } catch (const fs::filesystem_error& error) {
    refuse_write(folder, error.code().message());
  }
  for (const auto& [name, contents] : problem.document().named_files())
    write_text(folder / name, contents);
  write_text(folder / "input.xml", problem.document().to_xml());
  if (!checkpoint.empty()) {
    write_text(folder / checkpoint::origin_name, fs::proximate(checkpoint, folder).string() + '\n');
  }
  if (suffix && folder.extension() != fmt::format(".{:03}", *suffix)) {
    notify(
        fmt::format("the suffix {} is taken, so the output goes to {}.", *suffix, folder.string()));
  }
  link_to(folder, filebase);
  return folder;
}

}  // namespace selvage
