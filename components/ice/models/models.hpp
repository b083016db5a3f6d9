// The shipped models, and what they share.
#pragma once

#include <selvage/components/ice.hpp>

#include "kernels.hpp"
#include "reading.hpp"

namespace selvage::components::fluids {

using MadeModel = std::unique_ptr<Model>;

MadeModel passive_scalar(const Input& model, Mixture& mixture);
MadeModel jwl_plus_plus(const Input& model, Mixture& mixture);
MadeModel simple_burn(const Input& model, Mixture& mixture);
MadeModel steady_burn(const Input& model, Mixture& mixture);
MadeModel unsteady_burn(const Input& model, Mixture& mixture);
MadeModel deflagration_to_detonation(const Input& model, Mixture& mixture);

/// Names a model's variables. If an earlier model has the same reactant, they get its number.
class Labels {
 public:
  Labels(const Input& block, Mixture& mixture)
      : reactant_(&mixture.named(block, "fromMaterial")),
        suffix_(reactant_->loses_mass ? "_model" + std::to_string(mixture.models) : "") {}

  std::string name(const std::string& label) const { return label + suffix_; }
  template <class T = double>
  CellField<T> field(const std::string& label) const {
    return reactant_->own(CellField<T>(name(label), ExtraCells{0}));
  }
  /// One that neighbours read.
  CellField<double> mirrored(const std::string& label) const {
    return reactant_->own(CellField<double>(name(label), walls::neumann(0).fixed()));
  }

 private:
  const Material* reactant_;
  std::string suffix_;
};

/// The reactive flow of Souers and others (Propellants Explos. Pyrotech. 25 (2000), 54-58).
struct Detonation {
  double factor;
  double exponent;
  double most;  ///< What a step may burn.

  static Detonation read(const Input& block, double density) {
    return {block.non_negative<double>("G"), block.get<double>("b"), 0.2 * density};
  }
  /// What the product's share of the two masses gains in a step.
  SELVAGE_FUNCTION double progress(double dt, double pressure, double share) const {
    return dt * factor * math::pow(pressure, exponent) * (1 - share);
  }
  SELVAGE_FUNCTION double burnt(double gain, double reactant, double product) const {
    return math::min(math::min(gain * (reactant + product), reactant), most);
  }
};

}  // namespace selvage::components::fluids
