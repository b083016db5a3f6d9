#include <numbers>

#include "arches/setup.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

int read_axis(const Input& block, const char* tag) {
  return block.choice(tag, {"x", "y", "z"})[0] - 'x';
}

Profile read_gaussian(const Input& block) {
  const int axis = read_axis(block, "direction");
  const auto amplitude = block.get<double>("amplitude");
  const auto centre = block.get<double>("center");
  const double deviation = positive(block, "std");
  const double shift = block.get("shift", 0.0);
  return [=](const Point& p) {
    return shift +
           amplitude * std::exp(-0.5 * flow::square((p.position(axis) - centre) / deviation));
  };
}

}  // namespace

Limiter read_limiter(const Input& equation) {
  const std::string scheme = supported(equation, "conv_scheme",
                                       {"upwind", "roe_minmod", "super_bee", "vanleer", "central"});
  const double steepest = scheme == "super_bee" ? 2 : 1;
  return {scheme == "upwind" ? 0 : steepest, scheme == "central", scheme == "vanleer"};
}

Clipping read_clipping(const Input& equation) {
  const std::optional<Input> block = equation.find_child("Clipping");
  if (!block) return {};
  block->refuse("@type", "bounds that depend on another variable");
  const Clipping clipping{block->find<double>("low").value_or(-HUGE_VAL),
                          block->find<double>("high").value_or(HUGE_VAL),
                          block->non_negative<double>("tol", 1e-10)};
  if (clipping.low > clipping.high) block->fail("<low> is above <high>", "Exchange them");
  return clipping;
}

const std::vector<std::string>& profile_kinds() {
  static const std::vector<std::string> kinds{"constant", "formula",       "step",
                                              "gaussian", "geometry_fill", "linear-x",
                                              "sine-x",   "sine-y",        "sine-z"};
  return kinds;
}

Profile read_step(const Input& block, double value) {
  const int axis = read_axis(block, "step_direction");
  const bool by_cell = block.find_child("step_cellstart").has_value();
  const auto from = block.get<double>(by_cell ? "step_cellstart" : "step_start");
  const auto to = block.get<double>(by_cell ? "step_cellend" : "step_end");
  return [=](const Point& p) {
    const double place = by_cell ? p[axis] : p.position(axis);
    return place >= from && place <= to ? value : 0;
  };
}

Profile read_profile(const Input& block, const std::string& kind, Setup& setup) {
  if (kind == "step") return read_step(block, block.get<double>("step_value"));
  if (kind == "gaussian") return read_gaussian(block);
  if (kind == "linear-x") return [](const Point& p) { return p.position(0); };
  if (kind.starts_with("sine"))
    return [axis = kind.back() - 'x'](const Point& p) {
      return std::sin(2 * std::numbers::pi * p.position(axis));
    };
  if (kind == "formula")
    return [formula = Formula(block.child("value"))](const Point& p) {
      return formula(p.position(), p.time());
    };
  if (kind == "geometry_fill") {
    const bool is_plain = !block.find_child("constant_inside") && block.find_child("constant");
    return [shape = setup.shapes.read(block.child("geom_object")),
            inside = block.get<double>(is_plain ? "constant" : "constant_inside"),
            outside = block.get("constant_outside", 0.0)](const Point& p) {
      return shape.contains(p.position()) ? inside : outside;
    };
  }
  block.ignore("geom_object", "a constant fills the whole domain");
  return [value = block.get<double>("constant")](const Point& /*p*/) { return value; };
}

Profile read_start(const Input& block, Setup& setup) {
  const std::optional<Input> start = block.find_child("initialization");
  if (!start) return [](const Point& /*p*/) { return 0.0; };
  return read_profile(*start, supported(*start, "@type", profile_kinds()), setup);
}

std::vector<WeightedSource> read_sources(const Input& block, Setup& setup) {
  std::vector<WeightedSource> sources;
  for (const Input& source : block.children("src")) {
    // The inlets of intrusions add one.
    if (sources.size() + 1 == most_sources)
      source.fail("there are too many sources here",
                  "Use at most " + std::to_string(most_sources - 1));
    sources.push_back({setup.use(source, "@label"), source.get("weight", 1.0)});
  }
  return sources;
}

Scalar read_scalar(const Input& block, Setup& setup) {
  supported(block, "@type", {"CCscalar"});
  refuse_tags(block, {"use_laminar_pr", "reinitialize_from", "extra_src"},
              "this option of a scalar");
  Scalar scalar{block, block.get<std::string>("@label")};
  if (setup.provides(scalar.label))
    block.fail("'" + scalar.label + "' exists already", "Give it another label");
  setup.provide(scalar.label, Beyond::conditions);
  block.ignore("use_density_guess", "as in Uintah, <determines_properties> or <stage> decide that");
  block.ignore("scaling_const", "only the particles' equations are scaled");
  scalar.when = block.flag("determines_properties") ? 0 : 1;
  if (const std::optional<Input> stage = block.find_child("stage"))
    scalar.when = stage->choice("@value", {"0", "1", "2"})[0] - '0';
  scalar.is_convected = block.get("doConv", false);
  scalar.diffuses = block.get("doDiff", false);
  scalar.limiter = read_limiter(block);
  scalar.clipping = read_clipping(block);
  scalar.prandtl = positive(block, "turbulentPrandtlNumber", 0.4);
  if (const std::optional<Input> field = block.find_child("D_mol")) {
    scalar.diffusivity_label = setup.use(*field, "@label");
  } else if (const std::optional<Input> constant = block.find_child("D_mol_constant")) {
    scalar.diffusivity = constant->non_negative<double>("@value");
  }
  scalar.sources = read_sources(block, setup);
  const std::optional<Input> start = block.find_child("initialization");
  if (start && is_mistyped(start->get<std::string>("@type"), "tabulated")) {
    start->choice("@type", {"tabulated"});
    scalar.start_column = setup.mixing.column_named(start->child("depend_varname"));
    scalar.ambient = setup.mixing.value(*scalar.start_column, setup.mixing.reference_state);
    scalar.start = [](const Point& /*p*/) { return 0.0; };
  } else {
    scalar.start = read_start(block, setup);
    if (!start) scalar.ambient = 0;
    if (start && supported(*start, "@type", profile_kinds()) == "constant")
      scalar.ambient = start->get<double>("constant");
  }
  return scalar;
}

}  // namespace selvage::components::fire
