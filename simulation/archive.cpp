#include "archive.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <utility>

#include "checkpoint/writer.hpp"
#include "console.hpp"
#include "files.hpp"
#include "mesh_writer.hpp"
#include "particle_writer.hpp"
#include "snapshot_format.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;

constexpr const char* field_series = "fields.vtkhdf.series";
constexpr const char* mesh_series = "mesh.vtkhdf.series";

std::string particle_series(const std::string& set) {
  return "particles_" + set + ".vtkhdf.series";
}

void flush_all(const std::vector<fs::path>& paths) {
  for (const fs::path& path : paths) {
    try {
      flush_to_disk(path);
    } catch (const std::runtime_error& error) {
      refuse_write(path, error.what());
    }
  }
}

}  // namespace

Archive::Archive(fs::path folder, const Problem& problem, Origin origin, const FieldWriter& writer)
    : folder_(std::move(folder)),
      problem_(problem),
      program_(problem.program()),
      rules_(problem.output()),
      origin_(std::move(origin)),
      writer_(writer),
      scribe_(writer.scribe),
      is_root_(scribe_.ranks().is_root()) {}

bool Archive::exists_at(int variable, std::int64_t step) const {
  return step > 0 || program_.initialize.computes(variable);
}

fs::path Archive::table_of(const Variable& reduction) const {
  return folder_ / (reduction.name + ".dat");
}

std::vector<Snapshot::Particles> Archive::saved_particles(const Runtime& runtime,
                                                          std::int64_t step) const {
  std::vector<Snapshot::Particles> sets;
  for (int number = 0; number < std::ssize(program_.particles); ++number) {
    const ParticleSet& declared = program_.particles[number];
    Snapshot::Particles set{declared.name, program_.variables[declared.position].name,
                            program_.variables[declared.id].name};
    for (const int saved : program_.saved) {
      const Variable& variable = program_.variables[saved];
      if (variable.particle_set == number && exists_at(saved, step))
        set.variables.push_back(&variable);
    }
    if (set.variables.empty()) continue;
    set.rows = ParticleRows::of(scribe_.ranks().rank(), runtime.particles_before(number));
    sets.push_back(std::move(set));
  }
  return sets;
}

void Archive::write_fields(Runtime& runtime, std::int64_t step, double time) {
  Snapshot snapshot{step, time, {}, rules_.single_precision, saved_particles(runtime, step)};
  for (const int saved : program_.saved) {
    const Variable& variable = program_.variables[saved];
    if (variable.is_field() && exists_at(saved, step)) snapshot.fields.push_back(&variable);
  }
  if (snapshot.fields.empty() && snapshot.particles.empty()) return;
  runtime.prepare_output(step);
  scribe_.wait_for_job(last_output_job_);

  const Stopwatch watch;
  const fs::path path = folder_ / snapshot::file_name(step);
  write_in_series(snapshot_file(path, snapshot, writer_.layout, is_root_), field_series, time);
  if (program_.mesh && exists_at(*program_.mesh, step)) {
    write_mesh(snapshot, program_.variables[*program_.mesh]);
  }
  for (const Snapshot::Particles& set : snapshot.particles) {
    write_in_series(
        particle_file(folder_ / snapshot::particle_file_name(set.name, step), step, set, is_root_),
        particle_series(set.name), time);
  }
  scribe_.post([this, watch] {
    ++tally_.files;
    tally_.seconds += watch.seconds();
  });
  last_output_job_ = scribe_.posted();
}

/// The mesh's file comes last, so that all it links to is whole when it appears.
void Archive::write_mesh(const Snapshot& snapshot, const Variable& positions) {
  const Layout& layout = writer_.layout;
  std::vector<Box> blocks;
  for (const Block& block : layout.blocks()) blocks.push_back(block.cells);
  if (blocks != hexahedra_blocks_) {
    hexahedra_blocks_ = std::move(blocks);
    hexahedra_ = snapshot::hexahedra_name(snapshot.step);
    const fs::path path = unflushed_.emplace_back(folder_ / hexahedra_);
    writer_.write(hexahedra_file(path, layout, scribe_.ranks().rank()));
  }
  const fs::path path = folder_ / snapshot::mesh_name(snapshot.step);
  write_in_series(mesh_file(path, snapshot, positions, hexahedra_, layout), mesh_series,
                  snapshot.time);
}

void Archive::write_in_series(FieldFile file, const std::string& series, double time) {
  const std::string name = unflushed_.emplace_back(file.path).filename();
  const std::int64_t bytes = writer_.write(std::move(file));
  scribe_.post([this, series, name, time, bytes] {
    if (is_root_) add_to_series(series, name, time);
    tally_.bytes += bytes;
  });
}

std::vector<fs::path> Archive::take_unflushed() {
  std::vector<fs::path> paths = std::exchange(unflushed_, {});
  if (!is_root_) return paths;
  for (const auto& table : tables_) paths.push_back(table_of(program_.variables[table.first]));
  for (const ParticleSet& set : program_.particles)
    paths.push_back(folder_ / particle_series(set.name));
  for (const Document::File& file : problem_.document().named_files())
    paths.push_back(folder_ / file.name);
  paths.insert(paths.end(),
               {folder_ / "input.xml", folder_ / field_series, folder_ / mesh_series,
                folder_ / checkpoint::origin_name, folder_, fs::absolute(folder_).parent_path()});
  return paths;
}

void Archive::write_checkpoint(Runtime& runtime, const Calendar& calendar) {
  const Moment& now = calendar.now();
  const fs::path path = folder_ / checkpoint::folder_name / checkpoint::file_name(now.step);
  runtime.wait(now.step);
  scribe_.wait_for_job(last_checkpoint_job_);
  scribe_.post([this, path, earlier = take_unflushed()] {
    std::error_code error;
    if (is_root_) fs::create_directory(path.parent_path(), error);
    if (error) refuse_write(path, error.message());
    scribe_.ranks().barrier();  // The root has named the last output.
    flush_all(earlier);
    scribe_.ranks().barrier();
  });
  writer_.write(checkpoint::file_of(path, problem_, writer_.layout, runtime, now, scribe_.ranks()));
  scribe_.post([this, path] {
    if (is_root_) drop_old_checkpoints(path);
  });
  last_checkpoint_job_ = scribe_.posted();
  origin_ = {calendar, path, writer_.layout.cover()};
}

void Archive::drop_old_checkpoints(const fs::path& newest) {
  flush_all({newest.parent_path()});
  checkpoints_.push_back(newest);
  if (rules_.kept_checkpoints == 0 || std::ssize(checkpoints_) <= rules_.kept_checkpoints) return;
  std::error_code ignored;
  fs::remove(checkpoints_.front(), ignored);
  checkpoints_.pop_front();
}

Archive::Tally Archive::finish() {
  scribe_.finish();
  return tally_;
}

void Archive::add_to_series(const std::string& series, const std::string& file, double time) {
  std::string& entries = series_[series];
  entries += fmt::format("{}\n    {{\"name\": \"{}\", \"time\": {}}}", entries.empty() ? "" : ",",
                         file, time);
  const fs::path index = folder_ / series;
  write_text(
      unfinished(index),
      fmt::format("{{\n  \"file-series-version\": \"1.0\",\n  \"files\": [{}\n  ]\n}}\n", entries));
  fs::rename(unfinished(index), index);
}

void Archive::write_texts(Runtime& runtime, std::int64_t step) {
  if (!is_root_) return;
  for (const auto& [name, text] : runtime.take_texts(step)) {
    const fs::path& path = unflushed_.emplace_back(folder_ / name);
    try {
      write_text(unfinished(path), text);
    } catch (const std::runtime_error&) {
      std::error_code ignored;
      fs::remove(unfinished(path), ignored);
      throw;
    }
    fs::rename(unfinished(path), path);
  }
}

/// A minimum or a maximum of nothing is infinite by right.
void Archive::check_result(const Variable& reduction, std::span<const double> result,
                           std::int64_t step) {
  for (const double value : result) {
    const bool is_flawed =
        reduction.combine == detail::Combine::sum ? !std::isfinite(value) : std::isnan(value);
    if (!is_flawed || std::exchange(has_seen_a_flaw_, true)) continue;
    warn(fmt::format("the reduction '{}' is {} after step {}.", reduction.name, value, step));
  }
}

void Archive::write_reductions(Runtime& runtime, std::int64_t step, double time, bool is_last) {
  const bool due = is_last || step % rules_.line_interval == rules_.line_phase;
  if (!is_root_ || !due || (step == 0 && !rules_.initial_step)) return;
  for (const int saved : program_.saved) {
    const Variable& variable = program_.variables[saved];
    if (variable.kind != VariableKind::reduction || !exists_at(saved, step)) continue;
    const std::span<const double> result = runtime.result(saved, step);
    check_result(variable, result, step);
    std::ofstream& table = tables_[saved];
    if (!table.is_open()) table.open(table_of(variable));

    fmt::memory_buffer line;
    const auto end = std::back_inserter(line);
    if (rules_.step_column) fmt::format_to(end, "{:10}\t", step);
    if (rules_.time_column) fmt::format_to(end, "{:.17g}\t", time);
    fmt::format_to(end, "{1}{0:.17g}{1}\n", fmt::join(result, " "),
                   variable.components == 1 ? "" : " ");
    const std::streamoff whole_bytes = table.tellp();
    if (table.write(line.data(), static_cast<std::streamsize>(line.size())).flush()) continue;
    const std::string cause = system_error_text();
    // Half a number would read as a wrong one.
    table.close();
    std::error_code ignored;
    fs::resize_file(table_of(variable), std::max<std::streamoff>(whole_bytes, 0), ignored);
    refuse_write(table_of(variable), cause);
  }
}

}  // namespace selvage
