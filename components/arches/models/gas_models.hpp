// What the models of the gas share. docs/physics/arches-models.md is their manual.
#pragma once

#include "arches/models/models.hpp"

namespace selvage::components::fire {

void add_gas_models(Catalogue& catalogue);
/// From the <EfficiencyCalculator>.
void add_calculators(const Input& arches, Setup& setup);
/// From <TurbulenceModels> and <VarID>.
void read_turbulence_models(const Input& arches, Setup& setup);
/// For WALE, sigma and Deardorff's model.
void find_listed_viscosity(Stage& stage, double width);

namespace gas_models {

void add_constants(Catalogue& catalogue);
void add_statistics(Catalogue& catalogue);
void add_algebra(Catalogue& catalogue);
void add_variance(Catalogue& catalogue);
void add_reactions(Catalogue& catalogue);
void add_soot(Catalogue& catalogue);
void add_carbon_monoxide(Catalogue& catalogue);
void add_fuel_nitrogen(Catalogue& catalogue);

inline constexpr double atmosphere = 101325;

/// As in Uintah, a model sees the previous step's value throughout the first Runge-Kutta stage.
template <class T = double>
auto read_lagged(const Stage& stage, const std::string& label, Halo halo = {}) {
  const bool is_old = !stage.is_initial && stage.number == 0;
  return (is_old ? Version<T>{stage.lasting<T>(label), true} : stage.newest<T>(label)).read(halo);
}

/// The same for several fields, as a `PerMaterial`.
inline auto read_all_lagged(Stage& stage, const std::vector<std::string>& labels) {
  if (stage.is_initial || stage.number > 0) return stage.read_all(labels);
  std::vector<CellField<double>> fields;
  fields.reserve(labels.size());
  for (const std::string& label : labels) fields.push_back(stage.lasting(label));
  return reads(old(fields));
}
std::vector<CellField<double>> renew_all(Stage& stage, const std::vector<std::string>& labels);
/// The `label`s of these children.
std::vector<std::string> labels_of(const Input& block, TagList tags);

/// `Setup::provide`, for a label that must be new. Returns it.
std::string provide_new(Setup& setup, const std::string& label, const Input& asker,
                        Beyond beyond = Beyond::zero_gradient);
/// The same for the model's own label.
std::string provide_own(Setup& setup, const Input& block);
void start_at_zero(Stage& stage, const std::vector<std::string>& labels);
/// Renews `result` as a constant times one or two lagged fields.
void multiply(Stage& stage, const std::string& result, double constant, const std::string& first,
              const std::optional<std::string>& second = std::nullopt);
/// The pressure for which the table was made.
double table_pressure(const Setup& setup);

/// A field that starts from its <initialization>, and is computed anew in one phase of each stage.
class Property : public Model {
 public:
  Property(const Input& block, Setup& setup, Phase phase);

  void declare(Stage& stage, Phase phase) const override;

 protected:
  virtual void compute(Stage& stage) const = 0;
  const std::string& own_label() const { return label_; }

 private:
  std::string label_;
  Phase phase_;
  Profile start_;  ///< Without one, the model gives the first value too.
};

}  // namespace gas_models
}  // namespace selvage::components::fire
