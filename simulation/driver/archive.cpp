#include "simulation/driver/archive.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "simulation/checkpoint/writer.hpp"
#include "simulation/io/files.hpp"
#include "simulation/io/image_view.hpp"
#include "simulation/io/single_precision.hpp"
#include "simulation/io/snapshot_format.hpp"
#include "simulation/io/table_file.hpp"
#include "simulation/io/viewers/mesh_writer.hpp"
#include "simulation/io/viewers/particle_writer.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;

constexpr const char* field_series = "fields.vtkhdf.series";
constexpr const char* mesh_series = "mesh.vtkhdf.series";

constexpr double guessed_bytes_per_second = 2e8;
constexpr double longest_guess = 30;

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

void flush_together(const std::vector<fs::path>& paths, const WriterGroup& group) {
  if (!group.is_writer()) return;
  group.writers().barrier();  // The root has named the last output.
  flush_all(paths);
  group.writers().barrier();
}

}  // namespace

Archive::Archive(fs::path folder, const Problem& problem, RestartPoint restart_point,
                 const FieldWriter& writer)
    : folder_(std::move(folder)),
      problem_(problem),
      program_(problem.program()),
      rules_(problem.output()),
      restart_point_(std::move(restart_point)),
      writer_(writer),
      async_writer_(writer.async_writer),
      is_root_(async_writer_.ranks().is_root()),
      writes_images_(suits_an_image(*program_.levels, writer.layout)),
      scan_(writer.backend),
      probe_tables_(folder_, problem, is_root_),
      checkpoint_seconds_(std::min(bytes_of_state() / guessed_bytes_per_second, longest_guess)) {}

/// This rank's, roughly.
double Archive::bytes_of_state() const {
  const Layout& layout = writer_.layout;
  double bytes = 0;
  for (const int index : program_.state) {
    const Variable& variable = program_.variables[index];
    std::int64_t values = 0;
    if (variable.particle_set >= 0)
      values = writer_.storage.particles().count(variable.particle_set);
    for (const int block : layout.owned_by(async_writer_.ranks().rank(), variable.level))
      values += variable.is_field() ? layout[block].cells.volume() : 0;
    bytes += static_cast<double>(values) * variable.components * bytes_of(variable.scalar);
  }
  return bytes;
}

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
      if (variable.particle_set == number)
        (exists_at(saved, step) ? set.variables : set.absent).push_back(&variable);
    }
    if (set.variables.empty()) continue;
    set.count = runtime.particle_count(number);
    sets.push_back(std::move(set));
  }
  return sets;
}

void Archive::write_fields(Runtime& runtime, std::int64_t step, double time) {
  probe_tables_.flush();
  Snapshot snapshot{step, time, {}, saved_particles(runtime, step)};
  std::vector<int> variables;
  for (const int saved : program_.saved) {
    const Variable& variable = program_.variables[saved];
    if (variable.kind != VariableKind::reduction && exists_at(saved, step))
      variables.push_back(saved);
    if (variable.is_field())
      (exists_at(saved, step) ? snapshot.fields : snapshot.absent).push_back(&variable);
  }
  snapshot.units = program_.units;
  snapshot.is_image = writes_images_;
  if (snapshot.fields.empty() && snapshot.particles.empty()) return;
  runtime.prepare_output(step);
  if (rules_.single_precision) {
    snapshot.narrowed = fit_for_single_precision(variables, step, program_, writer_.layout,
                                                 async_writer_.ranks().rank(), runtime, scan_);
  }
  async_writer_.wait_for_job(last_output_job_);

  const Stopwatch watch;
  const fs::path path = folder_ / snapshot::file_name(step);
  write_in_series(snapshot_file(path, snapshot, writer_.layout, async_writer_.ranks()),
                  field_series, time);
  if (program_.mesh && exists_at(*program_.mesh, step)) {
    write_mesh(runtime, snapshot, program_.variables[*program_.mesh]);
  }
  for (const Snapshot::Particles& set : snapshot.particles) {
    write_in_series(
        particle_file(folder_ / snapshot::particle_file_name(set.name, step), step, set),
        particle_series(set.name), time);
  }
  async_writer_.post([this, watch] {
    ++tally_.files;
    tally_.seconds += watch.seconds();
  });
  last_output_job_ = async_writer_.posted();
}

/// The mesh's file comes last, so that all it links to is whole when it appears.
void Archive::write_mesh(Runtime& runtime, const Snapshot& snapshot, const Variable& positions) {
  const Layout& layout = writer_.layout;
  std::vector<Box> blocks;
  const int rank = async_writer_.ranks().rank();
  for (const int block : layout.owned_by(rank)) blocks.push_back(layout[block].cells);
  std::int64_t have_moved = blocks != hexahedra_blocks_ ? 1 : 0;
  runtime.agree_on_max({&have_moved, 1});
  if (have_moved != 0) {
    hexahedra_blocks_ = std::move(blocks);
    hexahedra_ = snapshot::hexahedra_name(snapshot.step);
    const fs::path path = unflushed_.emplace_back(folder_ / hexahedra_);
    writer_.write(hexahedra_file(path, hexahedra_blocks_));
  }
  const fs::path path = folder_ / snapshot::mesh_name(snapshot.step);
  write_in_series(mesh_file(path, snapshot, positions, hexahedra_, layout, rank), mesh_series,
                  snapshot.time);
}

void Archive::write_in_series(FieldFile file, const std::string& series, double time) {
  const std::string name = unflushed_.emplace_back(file.path).filename();
  const std::int64_t bytes = writer_.write(std::move(file));
  async_writer_.post([this, series, name, time, bytes] {
    if (is_root_) series_.try_emplace(series, folder_ / series).first->second.add(name, time);
    tally_.bytes += bytes;
  });
}

std::vector<fs::path> Archive::take_unflushed() {
  std::vector<fs::path> paths = std::exchange(unflushed_, {});
  if (!is_root_) return paths;
  for (const auto& table : tables_) paths.push_back(table_of(program_.variables[table.first]));
  paths.insert(paths.end(), probe_tables_.paths().begin(), probe_tables_.paths().end());
  for (const ParticleSet& set : program_.particles)
    paths.push_back(folder_ / particle_series(set.name));
  for (const Document::File& file : problem_.document().named_files())
    paths.push_back(folder_ / file.name);
  paths.insert(paths.end(), {folder_ / "input.xml", folder_ / field_series, folder_ / mesh_series,
                             folder_ / checkpoint::resumed_from_name, folder_,
                             fs::absolute(folder_).parent_path()});
  return paths;
}

bool Archive::has_room_for_checkpoint(Runtime& runtime) const {
  std::int64_t is_full = 0;
  if (writer_.group.is_writer()) {
    std::error_code error;
    const auto room = static_cast<double>(fs::space(folder_, error).available);
    is_full = !error && room < 2 * bytes_of_state() * async_writer_.ranks().size() ? 1 : 0;
  }
  runtime.agree_on_max({&is_full, 1});
  return is_full == 0;
}

void Archive::write_checkpoint(Runtime& runtime, const StepSchedule& schedule, bool is_automatic) {
  const Moment& now = schedule.now();
  const fs::path path = folder_ / checkpoint::folder_name / checkpoint::file_name(now.step);
  runtime.wait(now.step);
  probe_tables_.flush();
  async_writer_.wait_for_job(last_checkpoint_job_);
  since_restart_point_ = {};
  async_writer_.post([this, path, earlier = take_unflushed()] {
    std::error_code error;
    if (is_root_) fs::create_directory(path.parent_path(), error);
    if (error) refuse_write(path, error.message());
    flush_together(earlier, writer_.group);
  });
  writer_.write(
      checkpoint::file_of(path, problem_, writer_.layout, runtime, now, async_writer_.ranks()));
  async_writer_.post([this, path, is_automatic, watch = since_restart_point_] {
    if (is_root_) drop_old_checkpoints(path, is_automatic);
    checkpoint_seconds_ = watch.seconds();
  });
  last_checkpoint_job_ = async_writer_.posted();
  restart_point_ = {schedule, path, writer_.layout.cover()};
}

void Archive::drop_old_checkpoints(const fs::path& newest, bool is_automatic) {
  flush_all({newest.parent_path()});
  std::error_code ignored;
  fs::remove(std::exchange(automatic_checkpoint_, is_automatic ? newest : ""), ignored);
  if (is_automatic) return;
  checkpoints_.push_back(newest);
  if (rules_.kept_checkpoints == 0 || std::ssize(checkpoints_) <= rules_.kept_checkpoints) return;
  fs::remove(checkpoints_.front(), ignored);
  checkpoints_.pop_front();
}

Archive::Tally Archive::finish() {
  probe_tables_.flush();
  async_writer_.post([this] {
    for (auto& series : series_) series.second.trim();
  });
  async_writer_.finish();
  return tally_;
}

void Archive::mark_finished() {
  flush_together(take_unflushed(), writer_.group);  // A crash must not leave the mark alone.
  if (is_root_) write_text(folder_ / checkpoint::finished_name, "This run has come to its end.\n");
}

void Archive::write_texts(Runtime& runtime, std::int64_t step) {
  if (!is_root_) return;
  for (const auto& [name, text] : runtime.take_texts(step))
    replace_text(unflushed_.emplace_back(folder_ / name), text);
}

void Archive::check_result(const Variable& reduction, std::span<const double> result,
                           std::int64_t step) {
  for (const double value : result) {
    const bool is_of_nothing = (reduction.combine == detail::Combine::min && value > 0) ||
                               (reduction.combine == detail::Combine::max && value < 0);
    if (std::isfinite(value) || is_of_nothing || non_finite_reduction_) continue;
    non_finite_reduction_ =
        NonFiniteValue{step, fmt::format("the reduction '{}' is {}", reduction.name,
                                         std::isnan(value) ? std::abs(value) : value)};
  }
}

void Archive::write_reductions(Runtime& runtime, std::int64_t step, double time, bool is_last) {
  const bool due = is_last || step % rules_.line_interval == rules_.line_phase;
  const double before = std::exchange(last_time_, time);
  probe_tables_.add(runtime, step, before, time, due);
  if (!is_root_ || !due || (step == 0 && !rules_.initial_step)) return;
  for (const int saved : program_.saved) {
    const Variable& variable = program_.variables[saved];
    if (variable.kind != VariableKind::reduction || !exists_at(saved, step)) continue;
    const auto& windows = problem_.added_tasks().extremes();
    if (const auto its = windows.find(variable.name);
        its != windows.end() && !its->second.takes(before, time))
      continue;
    const std::span<const double> result = runtime.result(saved, step);
    check_result(variable, result, step);
    append_to_table(tables_[saved], table_of(variable), table_line(rules_, step, time, result));
  }
}

}  // namespace selvage
