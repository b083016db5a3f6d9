// Sources whose rates the input gives.
#include "arches/models/models.hpp"

namespace selvage::components::fire {
namespace {

struct ScaleField {
  static constexpr HeavyKernel on_gpu{};
  double constant;
  KOKKOS_FUNCTION void operator()(Point p, Optional<In<double>> factor, Out<double> rate) const {
    rate[p] = constant * factor.value_or(p, 1.0);
  }
};

class ConstantSource final : public Source {
 public:
  ConstantSource(const Input& block, Setup& setup)
      : Source(block), constant_(block.get("constant", 0.0)) {
    if (const std::optional<Input> factor = block.find_child("multiply_by_variable")) {
      factor_ = setup.use(*factor, "variable_string_name");
      factor->ignore("NewDW_only", "the newest value is taken");
    }
  }

  void compute(Stage& stage) const override {
    const auto factor = only_if(factor_.has_value(), stage.read(factor_.value_or(label)));
    stage.tasks.kernel("constant source", ScaleField{constant_}, factor,
                       computes(stage.renew(label)));
  }

 private:
  double constant_;
  std::optional<std::string> factor_;
};

struct Evaluate {
  Formula formula;
  double fraction;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> rate) const {
    rate[p] = formula(p.position(), p.time() + fraction * p.dt());
  }
};

struct EvaluateForce {
  Formula formula;
  double fraction;
  int axis;
  KOKKOS_FUNCTION void operator()(Point p, InOut<Vec3> force) const {
    force[p][axis] = formula(p.position(), p.time() + fraction * p.dt());
  }
};

/// A <value>, or the <x>, <y> and <z> of a force.
class FormulaSource final : public Source {
 public:
  FormulaSource(const Input& block, Setup& /*setup*/) : Source(block) {
    is_vector = !block.find_child("value");
    if (!is_vector) parts_.emplace_back(block.child("value"));
    for (const char* axis : {"x", "y", "z"}) {
      if (is_vector) parts_.emplace_back(block.child(axis));
    }
  }

  void compute(Stage& stage) const override {
    const double fraction = stage.scheme().from;
    if (!is_vector) {
      stage.tasks.kernel("formula", Evaluate{parts_[0], fraction}, computes(stage.renew(label)));
      return;
    }
    const CellField<Vec3> force = stage.renew<Vec3>(label);
    stage.tasks.kernel("formula", Fill<Vec3>{}, computes(force));
    for (int axis = 0; axis < 3; ++axis)
      stage.tasks.kernel("formula", EvaluateForce{parts_[axis], fraction, axis}, modifies(force));
  }

 private:
  std::vector<Formula> parts_;
};

}  // namespace

void add_given_sources(Catalogue& catalogue) {
  catalogue.sources.add<ConstantSource>("constant_src").add<FormulaSource>("formula");
}

}  // namespace selvage::components::fire
