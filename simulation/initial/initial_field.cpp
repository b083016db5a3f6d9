#include "simulation/initial/initial_field.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <mutex>

#include "core/input/refusal.hpp"
#include "simulation/initial/initial_file.hpp"
#include "simulation/initial/override_tasks.hpp"
#include "simulation/initial/stored_array.hpp"
#include "simulation/io/field_file.hpp"
#include "simulation/results/stored_field.hpp"
#include "simulation/sampling/declared_fields.hpp"

namespace selvage {
namespace {

bool is_integer_type(detail::Scalar scalar) {
  return scalar == detail::Scalar::int32 || scalar == detail::Scalar::int64;
}

template <class T>
bool fits_type(Number value) {
  return value >= std::numeric_limits<T>::lowest() && value <= std::numeric_limits<T>::max() &&
         (std::is_floating_point_v<T> || value == std::floor(value));
}

Int3 nearest_in(const Box& box, Int3 point) {
  for (int axis = 0; axis < 3; ++axis)
    point[axis] = std::clamp(point[axis], box.lo[axis], box.hi[axis] - 1);
  return point;
}

/// Cubes, since a file may be contiguous along any axis.
std::vector<Box> cubes_of(const Box& box) {
  constexpr int side = 64;
  const Int3 counts = coarse_index(box.extent() + Int3::filled(side - 1), Int3::filled(side));
  std::vector<Box> cubes;
  for_each_index({{}, counts}, [&](Int3 cube) {
    cubes.push_back(Box{{}, Int3::filled(side)}.shifted(box.lo + cube * side) & box);
  });
  return cubes;
}

}  // namespace

InitialField::InitialField(InitialRule rule, detail::Variable field, double time,
                           detail::Declarations& declarations)
    : rule_(std::move(rule)),
      source_(rule_.source()),
      field_(std::move(field)),
      time_(time),
      hierarchy_(declarations.levels()) {
  for (const int level : declarations.levels_with(field_)) {
    const BoxSet overridden = overridden_points(field_, level, declarations);
    if (!overridden.empty())
      levels_.emplace(level, OnLevel{&points_of_field(field_, level, declarations), overridden});
  }
  if (levels_.empty()) {
    refuse_label(rule_.element.child("@label"),
                 fmt::format("'{}' starts only with boundary values", field_.name),
                 "Give those in <BoundaryConditions>");
  }
  if (!rule_.formula) {
    with_file([&] {
      file_ = find_initial_file(rule_);
      stored_ = open_initial_file(file_, rule_, field_, hierarchy_);
    });
    if (std::filesystem::is_directory(rule_.file))
      source_.notice(fmt::format("'{}' starts from {}", field_.name, file_.string()));
  } else if (const int given = rule_.formula->components(); given != field_.components) {
    source_.fail(
        fmt::format("the formula has {} {}, but '{}' has {}", given,
                    given == 1 ? "component" : "components", field_.name, field_.components),
        field_.components == 1 ? "Give one formula" : "Give one for each, as in [f, g, h]");
  }
}

void InitialField::with_file(const std::function<void()>& work) const {
  static std::mutex hdf5_turn;  // HDF5 takes one thread at a time.
  const std::scoped_lock lock(hdf5_turn);
  const auto refuse = [&](std::string_view cause, std::string_view remedy) {
    if (cause.ends_with('.')) cause.remove_suffix(1);
    source_.fail(
        fmt::format("'{}' cannot start from {}: {}", field_.name, rule_.file.string(), cause),
        remedy);
  };
  try {
    work();
  } catch (const UnfitFile& error) {
    refuse(error.what(), error.remedy);
  } catch (const std::runtime_error& error) {
    refuse(error.what(), "Check the file");
  }
}

void InitialField::declare(detail::Declarations& declarations) {
  for (const auto& [level, its] : levels_) {
    const auto body = [this, number = level](const Box& box, const detail::Binding& array,
                                             std::int64_t /*step*/) { write(number, box, array); };
    detail::TaskDeclaration task{"<Initial> " + field_.name,
                                 on(region::within({its.overridden.begin(), its.overridden.end()})),
                                 {{field_, detail::Mode::modifies}},
                                 on_each_piece(body),
                                 {}};
    task.on_host = true;
    task.level = level;
    insert_override(task, declarations);
  }
}

std::vector<Number> InitialField::values_at(int level, const Box& box) {
  const Grid& grid = hierarchy_[level].grid();
  std::vector<Number> values;
  if (!rule_.formula) {
    with_file([&] {
      if (!stored_) stored_ = open_initial_file(file_, rule_, field_, hierarchy_);
      values = stored_->at(box, grid, field_.centring, is_integer_type(field_.scalar));
    });
    return values;
  }
  values.reserve(box.volume() * field_.components);
  for_each_index(box, [&, &formula = *rule_.formula](Int3 point) {
    formula.evaluate(grid.position(point, field_.centring), time_, std::back_inserter(values));
  });
  return values;
}

void InitialField::compute(int level, const Box& box, const detail::Binding* array) {
  const Box domain = levels_.at(level).points->domain().bounds();
  for (const Box& cube : cubes_of(box)) {
    // Extra points take the value of the nearest point of the domain.
    const Box inner{nearest_in(domain, cube.lo),
                    nearest_in(domain, cube.hi - Int3::filled(1)) + Int3::filled(1)};
    const std::vector<Number> values = values_at(level, inner);
    with_scalar(field_.scalar, [&]<class T>(T) {
      for_each_index(cube, [&](Int3 point) {
        const Int3 source = nearest_in(inner, point);
        const Number* first = &values[inspect::offset_in(inner, source) * field_.components];
        for (int n = 0; n < field_.components; ++n) {
          if (!fits_type<T>(first[n])) refuse_number(first[n], level, source, n);
          if (array != nullptr)
            array->at<T>(point)[n * array->component] = static_cast<T>(first[n]);
        }
      });
    });
  }
}

void InitialField::refuse_number(Number value, int level, Int3 point, int component) const {
  std::string_view fault = "is beyond the range of its type";
  if (is_integer_type(field_.scalar) && value != std::floor(value)) fault = "is no whole number";
  if (!std::isfinite(value)) fault = "is not finite";
  source_.fail(
      fmt::format("{}'{}' would start with {} at the position {}, index {}, and that {}",
                  field_.components > 1 ? fmt::format("component {} of ", component) : "",
                  field_.name, static_cast<double>(std::isnan(value) ? std::abs(value) : value),
                  position_text(hierarchy_[level].grid().position(point, field_.centring)),
                  to_string(point), fault),
      rule_.formula ? "Correct the formula" : "Correct " + file_.string());
}

void InitialField::check_values(const Layout& layout, int rank, double& spare_bytes) {
  for (const auto& [level, its] : levels_) {
    for (const int block : layout.owned_by(rank, level)) {
      for (const Box& box : layout.points_of(*its.points, block, its.overridden).coalesce()) {
        const std::int64_t bytes = box.volume() * field_.components * bytes_of(field_.scalar);
        if (rule_.formula || static_cast<double>(bytes) > spare_bytes) {
          compute(level, box, nullptr);
          continue;
        }
        spare_bytes -= static_cast<double>(bytes);
        kept_.push_back({level, box, std::vector<std::byte>(bytes)});
        const detail::Binding array = packed(kept_.back().bytes.data(), box);
        compute(level, box, &array);
      }
    }
  }
}

void InitialField::write(int level, const Box& box, const detail::Binding& array) {
  BoxSet rest = box;
  for (Kept& kept : kept_) {
    const Box part = kept.box & box;
    if (kept.level != level || part.empty()) continue;
    const detail::Copy copy{.box = part,
                            .from = packed(kept.bytes.data(), kept.box),
                            .to = array,
                            .scalar = field_.scalar,
                            .components = field_.components};
    detail::run_copies({&copy, 1}, part);
    rest -= part;
  }
  for (const Box& part : rest) compute(level, part, &array);
}

void InitialField::release() {
  kept_.clear();
  stored_.reset();
}

}  // namespace selvage
