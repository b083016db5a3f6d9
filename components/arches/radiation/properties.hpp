// The models of absorption and scattering.
#pragma once

#include "arches/radiation/medium.hpp"

namespace selvage::components::fire::optics {

/// It is computed for step 0, and once in each stage from the state before the table is read.
class Property : public Model {
 public:
  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::started || (phase == Phase::heat_loss && !stage.has_blended))
      compute(stage);
  }

  /// Enters its labels.
  virtual void describe(RadiatingMedium& medium) const = 0;

 protected:
  /// For `Stage::renew`: the table's second reading does not renew it again.
  static Renewal once(const Stage& stage) {
    return stage.is_last() ? Renewal::last : Renewal::passing;
  }

 private:
  virtual void compute(Stage& stage) const = 0;
};

/// A <model> with a <calculator>.
std::unique_ptr<Model> gas_absorption(const Input& block, Setup& setup);
/// The same in Uintah's older form, in which the model's label is that of the total.
std::unique_ptr<Model> older_gas_absorption(const Input& block, Setup& setup);
std::unique_ptr<Model> cloud_benchmark(const Input& block, Setup& setup);
std::unique_ptr<Model> particle_absorption(const Input& block, Setup& setup);
std::unique_ptr<Source> discrete_ordinates(const Input& block, Setup& setup);

}  // namespace selvage::components::fire::optics
