#include "simulation/sampling/probe.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "simulation/io/field_file.hpp"
#include "simulation/sampling/declared_fields.hpp"

namespace selvage {
namespace {

/// Of a point that another rank owns, or none. These are the bits of minus zero.
constexpr std::int64_t not_copied = std::numeric_limits<std::int64_t>::min();

bool lies_in(const std::vector<GridBox>& boxes, const Grid& grid, Vec3 position) {
  const Vec3 index = index_at(grid, Centring::node, position);
  return std::ranges::any_of(boxes, [&](const GridBox& box) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int axis) {
      return box.cells.lo[axis] <= index[axis] && index[axis] <= box.cells.hi[axis];
    });
  });
}

}  // namespace

Probe::Probe(ProbeRule rule, detail::Declarations& declarations)
    : rule_(std::move(rule)), field_(sampled_field(rule_.element, rule_.label, declarations)) {
  const std::set<int> levels = declarations.levels_with(field_);
  check_positions(declarations.levels(), *levels.begin());
  for (const int level : levels) {
    const Points& points = points_of_field(field_, level, declarations);
    const BoxSet initial = points_computed_by(declarations.initial_tasks(), field_, level, points);
    is_in_step_0_ = is_in_step_0_ && (points.domain() - initial).empty();
  }
  for (const int level : levels) {
    detail::TaskDeclaration task{
        task_name(), on(region::domain()), {{field_, Mode::reads}}, {}, {}};
    task.on_host = true;
    task.level = level;
    if (is_in_step_0_) append_task(task, true, declarations);
    append_task(task, false, declarations);
  }
}

std::string Probe::task_name() const {
  return fmt::format("<{}> {}", tag_of(rule_.element), rule_.name);
}

void Probe::check_positions(const Hierarchy& levels, int coarsest) const {
  const Grid& grid = levels[0].grid();
  const bool is_partial = coarsest > 0 && !levels.rules().regridder;
  for (const Vec3& position : rule_.positions) {
    if (!lies_in(levels[0].boxes(), grid, position)) {
      const std::string range =
          fmt::format("{} to {}", position_text(grid.lower()), position_text(grid.upper()));
      rule_.element.fail(
          fmt::format("'{}' has the position {}, which is outside the domain", rule_.name,
                      position_text(position)),
          fmt::format("Keep it within {}{}", range,
                      levels[0].boxes().size() > 1 ? ", and in one of the boxes" : ""));
    }
    if (is_partial &&
        !lies_in(levels.rules().finer[coarsest - 1].boxes, levels[coarsest].grid(), position)) {
      rule_.element.fail(fmt::format("'{}' has the position {}, where no level has '{}'",
                                     rule_.name, position_text(position), field_.name),
                         fmt::format("Keep it within level {}", coarsest));
    }
  }
}

void Probe::bind(Program& program) {
  const std::string name = task_name();
  std::map<int, const Variable*, std::greater<>> fields;  // by level
  for (const Task& task : program.advance.tasks) {
    if (task.name == name) fields[task.level] = &program.variables[task.uses.front().variable];
  }
  std::vector<Vec3> positions = rule_.positions;
  for (const auto& [level, field] : fields) {
    const Grid& grid = field->points->level().grid();
    const ProbeStencil& stencil =
        levels_.emplace(level, OnLevel{{*field, positions}, grid, record_size_})
            .first->second.stencil;
    record_size_ += std::ssize(stencil.sources()) * field_.components;
    if (level == fields.rbegin()->first) break;
    // Where a level ends, the coarser ones stand in for its points.
    for (const Int3 point : stencil.points())
      positions.push_back(grid.position(point, field_.centring));
  }
  for (Phase* phase : {&program.initialize, &program.advance}) {
    for (Task& task : phase->tasks) {
      if (task.name != name) continue;
      const OnLevel& level = levels_.at(task.level);
      task.region = level.stencil.region() & task.region;
      task.kernel =
          on_each_piece([this, &level](const Box& box, const detail::Binding& array,
                                       std::int64_t step) { copy(level, box, array, step); });
    }
  }
}

bool Probe::samples(std::int64_t step) const {
  return (step > 0 || is_in_step_0_) && step % rule_.period.value_or(1) == 0;
}

void Probe::copy(const OnLevel& level, const Box& box, const detail::Binding& array,
                 std::int64_t step) {
  if (!samples(step)) return;
  const std::scoped_lock lock(mutex_);
  if (is_stopped_) return;
  Record& record = records_.try_emplace(step, record_size_, not_copied).first->second;
  const std::vector<Int3>& sources = level.stencil.sources();
  with_scalar(field_.scalar, [&]<class T>(T) {
    for_each_index(box.sliced(0, box.lo[0], box.lo[0] + 1), [&](Int3 row) {
      const Int3 end{box.hi[0], row[1], row[2]};
      for (auto source = std::ranges::lower_bound(sources, row, is_stored_before);
           source != sources.end() && is_stored_before(*source, end); ++source) {
        const std::int64_t first = level.first + (source - sources.begin()) * field_.components;
        for (int n = 0; n < field_.components; ++n) {
          const auto value = static_cast<double>(array.at<T>(*source)[n * array.component]);
          record[first + n] = std::bit_cast<std::int64_t>(value + 0.0);
        }
      }
    });
  });
}

Probe::Record Probe::take(std::int64_t step) {
  const std::scoped_lock lock(mutex_);
  return std::move(records_.try_emplace(step, record_size_, not_copied).first->second);
}

void Probe::forget(std::int64_t step) {
  const std::scoped_lock lock(mutex_);
  records_.erase(records_.begin(), records_.upper_bound(step));
}

void Probe::stop() {
  const std::scoped_lock lock(mutex_);
  is_stopped_ = true;
}

std::vector<double> Probe::interpolate(std::span<const std::int64_t> record, double time) const {
  std::vector<const OnLevel*> levels;
  std::vector<Grid> grids;
  for (const auto& [number, level] : levels_) {
    levels.push_back(&level);
    grids.push_back(level.grid);
  }
  Vec3 sampled{};
  const auto look_up = [&](int level, Int3 point, std::span<Number> values) {
    const std::optional<ProbeStencil::Source> source =
        levels[level]->stencil.source_of(point, sampled);
    if (!source) return false;
    const auto bits = record.subspan(levels[level]->first + source->number * field_.components);
    if (bits.front() == not_copied) return false;
    for (std::size_t n = 0; n < values.size(); ++n) {
      const Affine map = source->maps.empty() ? Affine{} : source->maps[n];
      values[n] = detail::mapped<Number>(std::bit_cast<double>(bits[n]), map.scale, map.offset);
    }
    for (const WallTerm& term : source->terms)
      values[term.component] += term.value_for(point, levels[level]->grid, time);
    return true;
  };
  Interpolator interpolator(std::move(grids), field_.centring, field_.components, look_up);
  std::vector<double> samples;
  samples.reserve(rule_.positions.size() * field_.components);
  for (const Vec3& position : rule_.positions) {
    sampled = position;
    const std::span<const Number> values = interpolator(position);
    for (int n = 0; n < field_.components; ++n) {
      samples.push_back(values.empty() ? std::numeric_limits<double>::quiet_NaN()
                                       : static_cast<double>(values[n]));
    }
  }
  return samples;
}

}  // namespace selvage
