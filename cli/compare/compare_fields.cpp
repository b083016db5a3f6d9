#include "cli/compare/compare_fields.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/compare/compare_particles.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

/// Allows for rounding, since one grid can be given by its spacing or by its resolution.
bool same_geometry(const Grid& a, const Grid& b) {
  constexpr double rounding = 1e-12;
  for (int axis = 0; axis < 3; ++axis) {
    if (!Tolerance{0, rounding}.allows(a.spacing[axis], b.spacing[axis]) ||
        !Tolerance{rounding * a.spacing[axis], rounding}.allows(a.origin[axis], b.origin[axis])) {
      return false;
    }
  }
  return true;
}

std::string describe_grid(const Grid& grid) {
  return fmt::format("{} cells of size [{}] from [{}]",
                     fmt::join(grid.cells.extent().values, " x "),
                     fmt::join(grid.spacing.values, ", "), fmt::join(grid.origin.values, ", "));
}

BoxSet points_of(const StoredField& field) {
  BoxSet points;
  for (const Box& box : field.points()) points |= box;
  return points;
}

std::string describe_kind(const StoredField& field) {
  return fmt::format("{} a {}",
                     count_of(field.components(), field.holds_integers() ? "integer" : "real"),
                     name_of(field.centring()));
}

/// Why two fields cannot be compared point by point, if they cannot.
std::optional<std::string> mismatch_of(const StoredField& a, const StoredField& b) {
  if (describe_kind(a) != describe_kind(b)) {
    return fmt::format("the types differ: {} against {}", describe_kind(a), describe_kind(b));
  }
  if (a.component_names() != b.component_names()) {
    return fmt::format("the members differ: {} against {}", fmt::join(a.component_names(), " "),
                       fmt::join(b.component_names(), " "));
  }
  const BoxSet only_a = points_of(a) - points_of(b);
  const BoxSet only_b = points_of(b) - points_of(a);
  if (only_a.empty() && only_b.empty()) return std::nullopt;
  return fmt::format("the domains differ in {}, such as {}",
                     count_of(only_a.volume() + only_b.volume(), "point"),
                     to_string((only_a.empty() ? only_b : only_a).begin()->lo));
}

template <class T>
void compare_values(const StoredField& a, const StoredField& b, std::int64_t step, Tally& tally) {
  const int components = a.components();
  for (const Box& box : a.points()) {
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      const Box plane = box.sliced(2, k, k + 1);
      const std::vector<T> in_a = a.read<T>(plane);
      const std::vector<T> in_b = b.read<T>(plane);
      std::size_t n = 0;
      for_each_index(plane, [&](Int3 index) {
        for (int component = 0; component < components; ++component, ++n) {
          tally.add(in_a[n], in_b[n], [&] {
            return Location{step, std::nullopt, index,
                            component_name(a.component_names(), component)};
          });
        }
      });
    }
  }
}

std::string name_in(const OutputFile& file, const std::string& name) {
  return file.level() == 0 ? name : fmt::format("{} on level {}", name, file.level());
}

void compare_field(const OutputFile& a, const OutputFile& b, const std::string& name,
                   Findings& findings) {
  if (a.is_on_particles(name) != b.is_on_particles(name)) {
    findings.differ(name + ": only one run has it on particles", a.step());
    return;
  }
  if (a.is_on_particles(name)) {
    compare_particles(a, b, name, findings);
    return;
  }
  const StoredField in_a = a.field(name);
  const StoredField in_b = b.field(name);
  if (const auto mismatch = mismatch_of(in_a, in_b)) {
    findings.differ(fmt::format("{}: {}", name_in(a, name), *mismatch), a.step());
  } else if (in_a.holds_integers()) {
    compare_values<std::int64_t>(in_a, in_b, a.step(), findings.values(name_in(a, name)));
  } else {
    compare_values<double>(in_a, in_b, a.step(), findings.values(name_in(a, name)));
  }
}

void compare_level(const OutputFile& a, const OutputFile& b, Findings& findings) {
  std::set names(a.field_names().begin(), a.field_names().end());
  names.insert(b.field_names().begin(), b.field_names().end());
  std::erase_if(names, [&](const std::string& name) { return !findings.selects(name); });
  if (names.empty()) return;

  findings.times().add(a.time(), b.time(), [&] { return Location{a.step()}; });
  if (a.grid().cells != b.grid().cells || !same_geometry(a.grid(), b.grid())) {
    findings.differ(fmt::format("the grids differ: {} against {}", describe_grid(a.grid()),
                                describe_grid(b.grid())),
                    a.step());
    return;
  }
  for (const std::string& name : names) {
    if (a.has(name) && b.has(name)) {
      compare_field(a, b, name, findings);
    } else {
      const int side = a.has(name) ? 0 : 1;
      findings.differ(fmt::format("{}: only in {}", name_in(a, name), findings.name_of_side(side)),
                      a.step());
    }
  }
}

}  // namespace

void compare_fields(const OutputFile& a, const OutputFile& b, Findings& findings) {
  compare_level(a, b, findings);
  for (int level = 1; level < std::min(a.levels(), b.levels()); ++level) {
    compare_level(OutputFile(a.path(), level), OutputFile(b.path(), level), findings);
  }
  if (a.levels() == b.levels()) return;
  findings.differ(fmt::format("the grids differ: {} against {}", count_of(a.levels(), "level"),
                              count_of(b.levels(), "level")),
                  a.step());
}

}  // namespace selvage::inspect
