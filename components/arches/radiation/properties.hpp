// The models of absorption and scattering.
#pragma once

#include "arches/radiation/medium.hpp"

namespace selvage::components::fire::optics {

/// It is computed for step 0, and once in each stage from the state before the table is read.
class Property : public Model {
 public:
  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::started && (phase != Phase::heat_loss || stage.has_blended)) return;
    const bool was_final = std::exchange(stage.is_final, stage.is_last());
    compute(stage);
    stage.is_final = was_final;
  }

  /// Enters its labels.
  virtual void describe(RadiatingMedium& medium) const = 0;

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
