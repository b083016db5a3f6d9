#include "simulation/driver/non_finite.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/util/stopwatch.hpp"
#include "simulation/io/field_file.hpp"

namespace selvage {
namespace {

/// As numbers that ranks can exchange and sort: the variable, k, j, i, the component and the value.
/// A particle has the high and the low half of its identifier for k and j.
using Spot = std::vector<double>;
constexpr int spot_size = 6;
constexpr std::int64_t half_identifier = std::int64_t{1} << 32;

bool comes_first(const Spot& a, const Spot& b) {
  return std::lexicographical_compare(a.begin(), a.end() - 1, b.begin(), b.end() - 1);
}

void keep_first(std::optional<Spot>& first, const std::optional<Spot>& other) {
  if (other && (!first || comes_first(*other, *first))) first = other;
}

Spot spot_at(int variable, Int3 index, int component, double value) {
  Spot spot;
  for (const int number : {variable, index[2], index[1], index[0], component})
    spot.push_back(number);
  spot.push_back(value);
  return spot;
}

std::string describe_spot(const Spot& spot, const Program& program) {
  const auto whole = [&](int n) { return static_cast<int>(spot[n]); };
  const Variable& variable = program.variables[whole(0)];
  const double value = std::isnan(spot[5]) ? std::abs(spot[5]) : spot[5];
  const std::string place =
      variable.is_field()
          ? "at " + to_string({whole(3), whole(2), whole(1)})
          : fmt::format("on particle {}", static_cast<std::int64_t>(spot[1]) * half_identifier +
                                              static_cast<std::int64_t>(spot[2]));
  return fmt::format("{}'{}' is {} {}{}",
                     variable.components > 1 ? fmt::format("component {} of ", whole(4)) : "",
                     program.is_refined() ? variable.plain_name() : variable.name, value, place,
                     program.is_refined() ? fmt::format(" of level {}", variable.level) : "");
}

/// Whether a diagnostic that writes it has not run, so that its memory may hold anything.
bool is_left_out(const Program& program, int variable, Saves saves) {
  return std::ranges::any_of(program.advance.tasks, [&](const Task& task) {
    return !is_wanted(task.serves, saves) && task.writes(variable);
  });
}

}  // namespace

NonFiniteFinder::NonFiniteFinder(const Program& program, const Layout& layout, Runtime& runtime,
                                 const Backend& backend, const Communicator& ranks)
    : program_(program), layout_(layout), runtime_(runtime), ranks_(ranks), scan_(backend) {}

std::optional<Spot> NonFiniteFinder::first_in(int variable, std::int64_t step, int block) const {
  const Variable& field = program_.variables[variable];
  const Storage& storage = runtime_.storage();
  std::optional<Spot> first;
  for (const Box& box : program_.held_by(layout_, block, variable, step)) {
    for (int component = 0; component < field.components; ++component) {
      const detail::Binding array = storage.array(field.slot_at(step), block, component);
      if (scan_.is_finite(array, box, field.scalar, layout_[block].home.memory())) continue;
      std::optional<Spot> found;
      for (int k = box.lo[2]; k < box.hi[2] && !found; ++k) {
        const Box plane = box.sliced(2, k, k + 1);
        with_scalar(field.scalar, [&]<class T>(T) {
          std::vector<T> values(plane.volume());
          storage.read(field, step, block, plane, component, values.data());
          auto next = values.begin();
          for_each_index(plane, [&](Int3 index) {
            const auto value = static_cast<double>(*next++);
            if (!found && !std::isfinite(value)) found = spot_at(variable, index, component, value);
          });
        });
      }
      keep_first(first, found);
    }
  }
  return first;
}

std::optional<Spot> NonFiniteFinder::first_among_particles(int variable, std::int64_t step,
                                                           int block) const {
  const Variable& field = program_.variables[variable];
  const Variable& id = program_.variables[program_.particles[field.particle_set].id];
  std::optional<Spot> first;
  if (runtime_.storage().particles().on(field.particle_set, block).is_finite(field, step))
    return first;
  with_scalar(field.scalar, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      const std::vector<T> values = particle_values<T>(runtime_.storage(), field, step, block);
      const auto ids = particle_values<std::int64_t>(runtime_.storage(), id, step, block);
      for (std::int64_t n = 0; n < std::ssize(values); ++n) {
        if (std::isfinite(values[n])) continue;
        const auto halves = std::div(ids[n / field.components], half_identifier);
        Spot spot = spot_at(variable, {}, static_cast<int>(n % field.components), values[n]);
        spot[1] = static_cast<double>(halves.quot);
        spot[2] = static_cast<double>(halves.rem);
        keep_first(first, spot);
      }
    }
  });
  return first;
}

std::optional<NonFiniteValue> NonFiniteFinder::scan(std::int64_t step, bool only_saved) const {
  std::optional<Spot> first;
  for (int variable = 0; variable < std::ssize(program_.variables) && !first; ++variable) {
    const Variable& field = program_.variables[variable];
    if (!field.lasts || (!field.is_field() && field.kind != VariableKind::particle)) continue;
    if (only_saved && std::ranges::count(program_.saved, variable) == 0) continue;
    if (is_left_out(program_, variable, runtime_.saves())) continue;
    for (const int block : program_.blocks_with(field, layout_, ranks_.rank())) {
      keep_first(first, field.is_field() ? first_in(variable, step, block)
                                         : first_among_particles(variable, step, block));
    }
  }
  if (ranks_.max(first ? 1 : 0) == 0) return std::nullopt;
  Spot earliest(spot_size, std::numeric_limits<double>::infinity());
  const std::vector<double> all = ranks_.gather_all(first.value_or(earliest));
  for (auto spot = all.begin(); spot != all.end(); spot += spot_size) {
    earliest = std::min(earliest, Spot(spot, spot + spot_size), comes_first);
  }
  return NonFiniteValue{step, describe_spot(earliest, program_)};
}

NonFiniteValue NonFiniteFinder::first_non_finite(StepSchedule schedule, Regridder* regridder,
                                                 std::int64_t& sound_step,
                                                 const NonFiniteValue& known,
                                                 double seconds) const {
  const Stopwatch watch;
  for (const Moment& now = schedule.now(); now.step + 1 < known.step;) {
    const TimeRules::Choice choice =
        schedule.choose(runtime_.proposed_step(schedule.step_end()).size);
    if (regridder != nullptr && regridder->is_due(now)) regridder->check(schedule);
    schedule.advance(choice,
                     runtime_.submit({now.step + 1, now.time, choice.dt}, {schedule.least_step()}));
    if (now.step <= sound_step) continue;
    runtime_.wait(now.step);
    if (const std::optional<NonFiniteValue> non_finite = scan(now.step)) return *non_finite;
    sound_step = now.step;
    if (ranks_.max(watch.seconds()) > seconds) break;
  }
  return known;
}

}  // namespace selvage
