// A scalar that a fluid carries, with sources, sinks and diffusion.
#include <numbers>

#include "ice/models/models.hpp"

namespace selvage::components::fluids {
namespace {

/// A value, given the place within the bounding box of a shape, from 0 to 1.
using Pattern = std::function<double(Vec3)>;

Pattern read_pattern(const Input& block) {
  const auto value = block.get<double>("scalar");
  const auto bump = [](double x) { return std::exp(-1 / (x * (1 - x) + 1e-100)); };
  Pattern pattern = [value](Vec3 /*place*/) { return value; };
  if (block.get("sinusoidalInitialize", false)) {
    pattern = [turns = 2 * std::numbers::pi * block.get<Vec3>("freq")](Vec3 x) {
      return std::sin(turns[0] * x[0]) + std::sin(turns[1] * x[1]) + std::sin(turns[2] * x[2]);
    };
  }
  if (block.get("linearInitialize", false))
    pattern = [value, slope = block.get<Vec3>("slope")](Vec3 x) { return value + dot(slope, x); };
  if (block.get("triangularInitialize", false))
    pattern = [slope = block.get<Vec3>("slope")[0]](Vec3 x) {
      return slope * std::min(x[0], 1 - x[0]);
    };
  if (block.get("exponentialInitialize_1D", false))
    pattern = [bump, heights = block.get<Vec3>("coeff")](Vec3 x) {
      return dot(heights, {bump(x[0]), bump(x[1]), bump(x[2])});
    };
  for (const char* tag : {"quadraticInitialize", "cubicInitialize", "exponentialInitialize_2D"}) {
    if (block.get(tag, false))
      block.refuse(tag, "a profile of Uintah's own (<Initial> takes any formula)");
  }
  ignore_tags(block, {"freq", "slope", "coeff"}, "no profile that takes it is on");
  return pattern;
}

struct Region {
  Shape shape;
  Pattern pattern;
};

/// The last region that holds a cell gives its value.
struct SampleRegions {
  std::shared_ptr<const std::vector<Region>> regions;
  double elsewhere;

  void operator()(Point p, Out<double> field) const {
    field[p] = elsewhere;
    for (const auto& [shape, pattern] : *regions) {
      if (!shape.contains(p.position())) continue;
      Vec3 place = p.position() - shape.lower();
      for (int axis = 0; axis < 3; ++axis) place[axis] /= shape.upper()[axis] - shape.lower()[axis];
      field[p] = pattern(place);
    }
  }
};

struct Change {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double diffusivity;
  double constant_loss;
  double linear_loss;
  double decay;

  KOKKOS_FUNCTION void operator()(Point p, In<double> before, Out<double> change) const {
    double curvature = 0;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      curvature += (before[p - unit(axis)] - 2 * before[p] + before[p + unit(axis)]) *
                   p.inverse_spacing_squared()[axis];
    change[p] = p.dt() * (diffusivity * curvature - constant_loss - linear_loss * before[p]);
    if (decay != 0) change[p] += before[p] * (math::exp(-decay * p.dt()) - 1);
  }
};

/// As in Uintah, `value` is added in each step, whatever its size.
struct Inject {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  double number;
  double value;
  double rate;
  double most;

  KOKKOS_FUNCTION void operator()(Point p, In<double> source, In<double> before,
                                  InOut<double> change) const {
    change[p] =
        source[p] == number ? math::min(value + rate * p.dt(), most - before[p]) : change[p];
  }
};

struct ApplyChange {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  KOKKOS_FUNCTION void operator()(Point p, In<double> before, InOut<double> change,
                                  Out<double> modified) const {
    change[p] = math::max(change[p], -before[p]);
    modified[p] = before[p] + change[p];
  }
};

double read_decay(const Input& scalar) {
  const std::optional<Input> block = scalar.find_child("exponentialDecay");
  if (!block) return 0;
  supported_type(*block, "c2", {"constant"});
  return block->get<double>("c1") * block->child("c2").get<double>("value") + block->get("c3", 0.0);
}

class PassiveScalar final : public Model {
 public:
  PassiveScalar(const Input& block, Mixture& mixture)
      : fluid_(mixture.named(block, "material", is_fluid)), scalar_(add(block, mixture)) {
    const Input scalar = block.child("scalar");
    if (const std::optional<Input> constants = scalar.find_child("constants")) {
      change_ = {constants->non_negative<double>("diffusivity", 0),
                 constants->get("rateOfChange0", 0.0), constants->get("rateOfChange1", 0.0), 0};
      constants->ignore("initialize_diffusion_knob", "Uintah has no use for it either");
    }
    change_.decay = read_decay(scalar);
    mixture.diffusivity = std::max(mixture.diffusivity, change_.diffusivity);
    scalar.ignore("test_conservation", "the total can be saved in any case");
    if (scalar.get("reinitializeDomain", false))
      scalar.refuse("reinitializeDomain", "a new start at a restart");
    std::vector<Region> first;
    if (const std::optional<Input> list = scalar.find_child("initialization")) {
      for (const Input& object : list->children("geom_object"))
        first.push_back({mixture.shapes->read(object), read_pattern(object)});
    }
    std::vector<Region> sources;
    for (const Input& list : scalar.children("interiorSources")) {
      for (const Input& object : list.children("geom_object")) {
        const auto number = static_cast<double>(sources.size());
        sources.push_back(
            {mixture.shapes->read(object), [number](Vec3 /*place*/) { return number; }});
        injections_.push_back({number, object.get<double>("scalar"),
                               object.get("rateOfChangeInterior", 0.0),
                               object.get("maxScalar", HUGE_VAL)});
      }
    }
    first_ = {std::make_shared<std::vector<Region>>(std::move(first)), 0};
    sources_ = {std::make_shared<std::vector<Region>>(std::move(sources)), -1};
  }

  void initialize(Tasks& tasks) const override {
    tasks.host_kernel("sample scalar", first_, computes(scalar_.value));
    if (!injections_.empty()) tasks.host_kernel("find sources", sources_, computes(source_));
  }

  void add_sources(Tasks& tasks) const override {
    const CellField<double> change = fluid_.field(scalar_.name + "_src");
    tasks.kernel("change scalar", change_, reads(scalar_.before, halo::faces(1)), computes(change));
    for (const Inject& inject : injections_)
      tasks.kernel("inject scalar", inject, reads(source_), reads(scalar_.before),
                   modifies(change));
    tasks.kernel("change scalar", ApplyChange{}, reads(scalar_.before), modifies(change),
                 computes(scalar_.modified));
  }

  void refine(Refinement& refinement) const override {
    if (!injections_.empty()) refinement.host_fill(sources_, computes(source_));
  }

 private:
  Scalar add(const Input& block, Mixture& mixture) const {
    const Input scalar = block.child("scalar");
    const std::string name = "scalar-" + scalar.get<std::string>("@name");
    if (std::ranges::count(mixture.scalars, name, &Scalar::name) > 0)
      scalar.fail("another scalar has this name", "Give each its own");
    const std::optional<Input> constants = scalar.find_child("constants");
    return mixture.add_scalar(
        name, fluid_,
        constants ? constants->non_negative<double>("AMR_Refinement_Criteria", HUGE_VAL)
                  : HUGE_VAL);
  }

  const Material& fluid_;
  Scalar scalar_;
  Change change_{};
  SampleRegions first_{};
  SampleRegions sources_{};
  std::vector<Inject> injections_;
  CellField<double> source_{"." + scalar_.name + " source", ExtraCells{0}};
};

}  // namespace

MadeModel passive_scalar(const Input& model, Mixture& mixture) {
  return std::make_unique<PassiveScalar>(model.child("PassiveScalar"), mixture);
}

}  // namespace selvage::components::fluids
