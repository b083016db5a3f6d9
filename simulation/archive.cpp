#include "archive.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "console.hpp"
#include "files.hpp"
#include "snapshot_format.hpp"
#include "snapshot_writer.hpp"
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
  if (fs::is_symlink(link, error)) fs::remove(link, error);
  fs::create_directory_symlink(folder.filename(), link, error);
  if (error) {
    warn(fmt::format("{} is not linked to {}: {}.", link.string(), folder.string(),
                     error.message()));
  }
}

}  // namespace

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

fs::path create_output_folder(const Problem& problem) {
  const fs::path& filebase = problem.output().filebase;
  fs::path folder = filebase;
  try {
    if (filebase.has_parent_path()) fs::create_directories(filebase.parent_path());
    // Another run may take a number between the look and the creation.
    std::int64_t number = first_unused_number(filebase);
    do {
      folder = fmt::format("{}.{:03}", filebase.string(), number++);
    } while (!fs::create_directory(folder));
  } catch (const fs::filesystem_error& error) {
    refuse_write(folder, error.code().message());
  }
  write_text(folder / "input.xml", problem.document().to_xml());
  link_to(folder, filebase);
  return folder;
}

Archive::Archive(fs::path folder, const Problem& problem, const Layout& layout,
                 const Communicator& ranks)
    : folder_(std::move(folder)),
      program_(problem.program()),
      rules_(problem.output()),
      layout_(layout),
      ranks_(ranks) {}

bool Archive::exists_at(int variable, std::int64_t step) const {
  return step > 0 || program_.initialize.computes(variable);
}

void Archive::write_fields(Runtime& runtime, std::int64_t step, double time) {
  Snapshot snapshot{step, time, {}, rules_.single_precision};
  for (const int saved : program_.saved) {
    const Variable& variable = program_.variables[saved];
    if (variable.is_field() && exists_at(saved, step)) snapshot.fields.push_back(&variable);
  }
  if (snapshot.fields.empty()) return;
  runtime.prepare_output(step);
  const fs::path path = folder_ / snapshot::file_name(step);
  try {
    write_snapshot(unfinished(path), snapshot, layout_, runtime.storage(), ranks_);
  } catch (const std::runtime_error& error) {
    refuse_write(path, error.what());
  }
  ranks_.barrier();  // The file is whole only when every rank has closed it.
  ++files_written_;
  if (!ranks_.is_root()) return;
  fs::rename(unfinished(path), path);
  add_to_series(path.filename(), time);
}

void Archive::add_to_series(const std::string& file, double time) {
  series_ += fmt::format("{}\n    {{\"name\": \"{}\", \"time\": {}}}", series_.empty() ? "" : ",",
                         file, time);
  const fs::path index = folder_ / "fields.vtkhdf.series";
  write_text(
      unfinished(index),
      fmt::format("{{\n  \"file-series-version\": \"1.0\",\n  \"files\": [{}\n  ]\n}}\n", series_));
  fs::rename(unfinished(index), index);
}

void Archive::write_reductions(Runtime& runtime, std::int64_t step, double time, bool is_last) {
  const bool due = is_last || step % rules_.line_interval == rules_.line_phase;
  if (!ranks_.is_root() || !due || (step == 0 && !rules_.initial_step)) return;
  for (const int saved : program_.saved) {
    const Variable& variable = program_.variables[saved];
    if (variable.kind != VariableKind::reduction || !exists_at(saved, step)) continue;
    const auto path = [&] { return folder_ / (variable.name + ".dat"); };
    std::ofstream& table = tables_[saved];
    if (!table.is_open()) table.open(path());

    fmt::memory_buffer line;
    const auto end = std::back_inserter(line);
    if (rules_.step_column) fmt::format_to(end, "{:10}\t", step);
    if (rules_.time_column) fmt::format_to(end, "{:.17g}\t", time);
    fmt::format_to(end, "{1}{0:.17g}{1}\n", fmt::join(runtime.result(saved, step), " "),
                   variable.components == 1 ? "" : " ");
    if (!table.write(line.data(), static_cast<std::streamsize>(line.size())).flush()) {
      refuse_write(path(), system_error_text());
    }
  }
}

}  // namespace selvage
