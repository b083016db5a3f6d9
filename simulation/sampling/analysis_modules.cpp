#include "simulation/sampling/analysis_modules.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/input/refusal.hpp"
#include "scheduler/kernels/extremes.hpp"
#include "simulation/sampling/declared_fields.hpp"

namespace selvage {
namespace {

/// Uintah numbers the solids before the fluids.
int material_of(const Input& module) {
  const std::optional<Input> named = module.find_child("material");
  if (!named) return module.get("materialIndex", 0);
  const std::optional<Input> properties = module.root().find_child("MaterialProperties");
  int number = 0;
  // Its component has read that block, and a look at it must not make further tags known.
  for (const char* kind : {"MPM", "ICE"}) {
    if (!properties || !detail::Element::of(*properties).requests.contains(kind)) continue;
    for (const Input& block : properties->children(kind)) {
      for (const Input& material : block.children("material")) {
        if (material.find<std::string>("@name") == named->value<std::string>()) return number;
        ++number;
      }
    }
  }
  if (number <= 1) return 0;
  named->fail("no material has this name", R"(Use the name="..." of a <material>)");
}

SamplingWindow window_of(const Input& module) {
  constexpr double each_step = 1e100;  // An infinite one would give all times the same count.
  return {module.get("timeStart", 0.0), module.get("timeStop", HUGE_VAL),
          module.non_negative<double>("samplingFrequency", each_step)};
}

struct Analysed {
  Input element;
  detail::Variable field;
};

std::vector<Analysed> fields_of(const Input& module, detail::Declarations& declarations) {
  const int material = material_of(module);
  const std::map<std::string, detail::Variable> known = declarations.savable();
  std::vector<Analysed> fields;
  for (const Input& list : module.children("Variables")) {
    for (const Input& each : list.children("analyze")) {
      const auto label = each.get<std::string>("@label");
      auto found = known.find(fmt::format("{}_{}", label, each.get("@matl", material)));
      if (found == known.end()) found = known.find(label);
      if (found == known.end() || found->second.kind != detail::Variable::Kind::field) {
        each.notice(fmt::format("this has no effect: that material has no field '{}'", label));
      } else {
        fields.push_back({each, sampled_field(each, found->first, declarations)});
      }
    }
  }
  return fields;
}

/// The centres of the cells of level 0 along a line, at least `stepSize` apart.
std::vector<Vec3> cells_along(const Input& line, const Level& level) {
  const Grid& grid = level.grid();
  const auto cell_at = [&](const char* tag) {
    const auto position = line.get<Vec3>(tag);
    Int3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const double index = std::floor((position[axis] - grid.origin[axis]) / grid.spacing[axis]);
      cell[axis] =
          static_cast<int>(std::clamp<double>(index, grid.cells.lo[axis], grid.cells.hi[axis] - 1));
    }
    return cell;
  };
  const Int3 first = cell_at("startingPt");
  const Int3 span = cell_at("endingPt") - first;
  const int steps = std::max({std::abs(span[0]), std::abs(span[1]), std::abs(span[2])});
  const auto gap = line.non_negative<double>("stepSize", 0);
  std::vector<Vec3> positions;
  for (int n = 0; n <= steps; ++n) {
    Int3 cell = first;
    for (int axis = 0; axis < 3 && n > 0; ++axis)
      cell[axis] += static_cast<int>(std::lround(1.0 * span[axis] * n / steps));
    const Vec3 centre = grid.position(cell, Centring::cell);
    const Vec3 moved = positions.empty() ? Vec3::filled(gap) : centre - positions.back();
    if (dot(moved, moved) >= gap * gap * (1 - 1e-9) &&
        !(level.cells() & Box{cell, cell + Int3::filled(1)}).empty())
      positions.push_back(centre);
  }
  if (positions.empty()) line.fail("this line misses the domain", "Move it");
  return positions;
}

void read_lines(const Input& module, detail::Declarations& declarations, Analysis& analysis) {
  const SamplingWindow window = window_of(module);
  const std::vector<Analysed> fields = fields_of(module, declarations);
  for (const Input& list : module.children("lines")) {
    for (const Input& line : list.children("line")) {
      const std::string name = read_output_name(line.child("@name"));
      const std::vector<Vec3> positions = cells_along(line, declarations.levels()[0]);
      for (const auto& [element, field] : fields)
        analysis.probes.push_back(
            {element, name + '_' + field.name, field.name, positions, 1, window});
    }
  }
}

void read_extremes(const Input& module, detail::Declarations& declarations, Analysis& analysis) {
  const SamplingWindow window = window_of(module);
  for (const auto& [element, field] : fields_of(module, declarations)) {
    if (field.scalar != detail::Scalar::float64 || (field.components != 1 && field.components != 3))
      element.fail("extremes of this field are not supported", "Name a scalar or a vector");
    if (analysis.extremes.contains("min_" + field.name)) continue;
    detail::TaskDeclaration task{"<minMax> " + field.name,
                                 on(region::domain()),
                                 {{field, detail::Mode::reads}},
                                 extremes_kernel(field.components),
                                 {}};
    for (const auto& [prefix, how] :
         {std::pair("min_", detail::Combine::min), {"max_", detail::Combine::max}}) {
      detail::Variable extreme{prefix + field.name, detail::Variable::Kind::reduction, field.scalar,
                               field.components};
      extreme.combine = how;
      task.accesses.push_back({extreme, detail::Mode::computes});
      analysis.extremes.emplace(extreme.name, window);
    }
    for (const int level : declarations.levels_with(field)) {
      task.level = level;
      append_task(task, false, declarations);
    }
  }
}

void read_statistics(const Input& module, detail::Declarations& declarations, Analysis& analysis) {
  const double start = module.get("timeStart", 0.0);
  const double end = module.root().child("Time").get("maxTime", 0.0);
  if (module.get("timeStop", HUGE_VAL) < end)
    module.refuse("timeStop", "statistics that end before the run");
  if (module.get("computeHigherOrderStats", false))
    module.refuse("computeHigherOrderStats", "skewness and kurtosis");
  for (const char* tag : {"samplingFrequency", "monitorCell"})
    module.ignore(tag, "each step counts, and none is printed");
  for (const auto& [element, field] : fields_of(module, declarations)) {
    // A label's first material gets Uintah's name, and the others keep their numbers.
    const bool is_taken =
        std::ranges::count(analysis.statistics, "mean_" + field.label(), &StatisticRule::name) > 0;
    const std::string name = is_taken ? field.name : field.label();
    for (const auto& [prefix, is_variance] : {std::pair("mean_", false), {"variance_", true}})
      analysis.statistics.push_back({element, is_variance, field.name, prefix + name, start});
  }
}

}  // namespace

void read_analysis_module(const Input& module, detail::Declarations& declarations,
                          Analysis& analysis) {
  const auto name = module.get<std::string>("@name");
  const auto is_vorticity = [](const auto& entry) { return entry.second.label() == "vorticity"; };
  if (name == "lineExtract") {
    read_lines(module, declarations, analysis);
  } else if (name == "minMax") {
    read_extremes(module, declarations, analysis);
  } else if (name == "statistics") {
    read_statistics(module, declarations, analysis);
  } else if (name == "vorticity" && std::ranges::any_of(declarations.savable(), is_vorticity)) {
    material_of(module);  // Each fluid has that field.
  } else {
    module.notice(fmt::format("the analysis module '{}' is skipped: Selvage lacks it", name));
    detail::Element::of(module).accept_whole();
  }
}

}  // namespace selvage
