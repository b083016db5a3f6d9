// The submodels of elastic_plastic, and the choice among them on any device.
#pragma once

#include <selvage/components/mpm/material.hpp>

#include "reading.hpp"

namespace selvage::components::solids::plasticity {

/// What they depend on. Each of the last two is known once its submodel has been asked.
struct State {
  double temperature;
  double pressure;  ///< At the start of the step.
  double density;
  double compression;  ///< The density over its first value.
  double strain_rate;  ///< The total one.
  double melting_point = 0;
  double shear = 0;
};

/// Each model has a `name` and a `read(parent, block, material)`. The first is the default, and its
/// `block` may be the parent.
template <class... Models>
class OneOf {
 public:
  OneOf(const Input& parent, const std::string& tag, const Material& material) {
    const std::string name = supported_type(parent, tag, {Models::name...});
    const Input block = parent.find_child(tag).value_or(parent);
    ((name == Models::name
          ? void(static_cast<Models&>(all_) = Models::read(parent, block, material))
          : void()),
     ...);
    const std::array names{Models::name...};
    chosen_ = static_cast<int>(std::ranges::find(names, name) - names.begin());
  }

  /// Calls `use(model)` with the chosen one.
  template <class Use>
  SELVAGE_FUNCTION void visit(const Use& use) const {
    int number = 0;
    ((number++ == chosen_ ? use(static_cast<const Models&>(all_)) : void()), ...);
  }
  SELVAGE_FUNCTION double operator()(const State& state) const {
    double result = 0;
    visit([&](const auto& model) { result = model(state); });
    return result;
  }

 private:
  struct All : Models... {
  } all_{};
  int chosen_ = 0;
};

/// A few last bits are lost, but it takes a third of the time of `pow`.
SELVAGE_FUNCTION double power(double base, double exponent) {
  return base > 0 ? math::exp(exponent * math::log(base)) : math::pow(base, exponent);
}

/// Reads required numbers in this order.
template <class Model, class... Tags>
Model numbers_of(const Input& block, Tags... tags) {
  return {block.get<double>(tags)...};
}

}  // namespace selvage::components::solids::plasticity
