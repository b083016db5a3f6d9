#include "simulation/io/single_precision.hpp"

#include <algorithm>
#include <cmath>

#include "simulation/io/field_file.hpp"

namespace selvage {
namespace {

/// The range of some values is that of the largest.
enum class Range : std::uint8_t { zero, underflows, fits, overflows };

/// `is_within(bound)` tells whether no magnitude is above that.
template <class Test>
Range range_by(const Test& is_within) {
  if (!is_within(std::numeric_limits<float>::max())) return Range::overflows;
  if (!is_within(std::numeric_limits<float>::min())) return Range::fits;
  return is_within(0) ? Range::zero : Range::underflows;
}

void widen(std::int64_t& range, Range other) {
  range = std::max(range, static_cast<std::int64_t>(other));
}

void widen_by_particles(std::span<std::int64_t> ranges, const std::vector<double>& values) {
  for (std::size_t n = 0; n < values.size(); ++n) {
    widen(ranges[n % ranges.size()],
          range_by([&](double bound) { return std::abs(values[n]) <= bound; }));
  }
}

}  // namespace

std::set<std::string> fit_for_single_precision(const std::vector<int>& variables, std::int64_t step,
                                               const Program& program, const Layout& layout,
                                               int rank, Runtime& runtime, const FiniteScan& scan) {
  const Storage& storage = runtime.storage();
  std::vector<std::int64_t> ranges;  // of each component of each variable
  std::vector<std::string> names;
  for (const int index : variables) {
    const Variable& variable = program.variables[index];
    names.insert(names.end(), variable.components, variable.plain_name());
    ranges.resize(names.size());
    const std::span own = std::span(ranges).last(variable.components);
    if (variable.scalar != detail::Scalar::float64) continue;
    for (const int block : program.blocks_with(variable, layout, rank)) {
      if (!variable.is_field())
        widen_by_particles(own, particle_values<double>(storage, variable, step, block));
      for (const Box& box : program.held_by(layout, block, index, step)) {
        for (int component = 0; component < variable.components; ++component) {
          const detail::Binding array = storage.array(variable.slot_at(step), block, component);
          widen(own[component], range_by([&](double bound) {
                  return scan.is_finite(array, box, variable.scalar, layout[block].home.memory(),
                                        bound);
                }));
        }
      }
    }
  }
  runtime.agree_on_max(ranges);
  std::set<std::string> fit(names.begin(), names.end());
  for (std::size_t n = 0; n < names.size(); ++n) {
    const auto range = static_cast<Range>(ranges[n]);
    if (range == Range::underflows || range == Range::overflows) fit.erase(names[n]);
  }
  return fit;
}

}  // namespace selvage
