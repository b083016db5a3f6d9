// What the gas gets from the particles.
#include "arches/balances.hpp"
#include "arches/coal/particles.hpp"
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

struct AddForces {
  static constexpr HeavyKernel on_gpu{};
  /// Without `factors`, they are all 1.
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<Vec3>> vectors,
                                  PerMaterial<In<double>> factors, Out<Vec3> force) const {
    Vec3 sum{};
    for (int n = 0; n < vectors.size(); ++n)
      sum += (factors.size() > 0 ? factors(p, n) : 1.0) * vectors(p, n);
    force[p] = sum;
  }
};

/// The enthalpy of the fuel in the particles that vanish.
struct FindLostHeat {
  static constexpr HeavyKernel on_gpu{};
  SolidHeat solid;
  double ash_mass;
  double weight_scale;

  KOKKOS_FUNCTION void operator()(Point p, In<double> births, In<double> enthalpy,
                                  In<double> temperature, Out<double> rate) const {
    rate[p] =
        weight_scale * births[p] * (ash_mass * solid.ash(temperature[p]).enthalpy - enthalpy[p]);
  }
};

/// The particles' balance has counted this as leaving.
struct CountReturned {
  static constexpr HeavyKernel on_gpu{};
  double weight;
  KOKKOS_FUNCTION void operator()(Point p, In<double> rate, Vec3& moved) const {
    moved[1] = -weight * p.dt() * rate[p];
  }
};

void count_returned(Stage& stage, const char* balance, const std::string& label) {
  stage.tasks.kernel("balance",
                     CountReturned{stage.scheme().weight * cell_volume(stage.tasks.grid())},
                     stage.read(label), computes(Balance(stage, balance).moved));
}

class Exchange : public Source {
 public:
  Exchange(const Input& block, const Setup& setup)
      : Source(block), classes_(&classes_of(setup, block)) {
    is_exchange = true;
    when = 0;
  }

 protected:
  /// What the model that a tag names gives to the gas, by class.
  std::vector<WeightedSource> given_by(const Input& block, const char* tag,
                                       const std::vector<std::string>& types) const {
    const auto name = block.get<std::string>(tag);
    if (name != label_of(*classes_, types)) {
      block.child(tag).fail("'" + name + "' is no model that this source takes",
                            "Name one of <DQMOM>, such as a " + types[0]);
    }
    std::vector<WeightedSource> terms(classes_->count);
    for (int n = 0; n < classes_->count; ++n) terms[n] = {transported(name, n) + "_gasSource"};
    return terms;
  }
  std::vector<WeightedSource> mass_from(const Input& block, bool is_volatile) const {
    return is_volatile ? given_by(block, "devol_model_name", {"FOWYDevol"})
                       : given_by(block, "char_oxidation_model_name", char_types());
  }
  static std::string births_of(const ClassEquation& equation, const Input& asker) {
    if (!equation.births)
      asker.fail("'" + equation.label + "' has no BirthDeath model", "List one in its equation");
    return *equation.births;
  }

  const Classes* classes_;
};

class MassFromCoal final : public Exchange {
 public:
  MassFromCoal(const Input& block, Setup& setup, bool is_volatile)
      : Exchange(block, setup), released_(mass_from(block, is_volatile)) {
    const auto add = [&](const char* tag, const std::string& fallback) {
      return rates.emplace_back(block.get(tag, fallback));
    };
    if (is_volatile) {
      const double tar = Coal(block).tar_fraction;
      shares_ = {{add("tar_creation_src_label", "Tar_source"), tar},
                 {add("devol_src_label_for_nox", "Devol_NOx_source"), 1 - tar}};
      returned_label_ = add("bd_devol_src_label", "birth_death_devol_source");
    } else {
      shares_ = {{add("char_src_label_for_nox", "Char_NOx_source"), 1}};
      returned_label_ = add("bd_char_src_label", "birth_death_char_source");
    }
    if (block.flag(is_volatile ? "devol_BirthDeath" : "char_BirthDeath")) {
      const ClassEquation& equation = classes_->with_role(block, is_volatile ? "raw_coal" : "char");
      for (int n = 0; n < classes_->count; ++n)
        returned_.push_back(
            {transported(births_of(equation, block), n), -classes_->unit(equation, n)});
    }
    // Continuity spans the step so far, so it takes the mean by which the particles have changed.
    if (setup.stages.size() == 1 || setup.relaxation) return;
    mean_ = rates.emplace_back(".mean of " + label);
    for (WeightedSource& each : setup.mass_sources) {
      if (each.label == label) each.label = mean_;
    }
  }

  void compute(Stage& stage) const override {
    std::vector<WeightedSource> terms = released_;
    for (const WeightedSource& share : shares_) {
      for (WeightedSource& term : terms) term.weight = share.weight;
      add_up(stage, share.label, terms);
    }
    add_up(stage, returned_label_, returned_);
    terms = released_;
    if (!returned_.empty()) {
      terms.push_back({returned_label_});
      count_returned(stage, Balance::mass, returned_label_);
    }
    add_up(stage, label, terms);
    if (mean_.empty()) return;
    const flow::RungeKuttaStage& scheme = stage.scheme();
    terms = {{label, scheme.blend.share / scheme.to}};
    if (stage.number > 0) terms.push_back({mean_, terms[0].weight * scheme.from});
    add_up(stage, mean_, terms);
  }

 private:
  std::vector<WeightedSource> released_;
  std::vector<WeightedSource> shares_;  ///< Of that, for other models.
  std::vector<WeightedSource> returned_;
  std::string returned_label_;
  std::string mean_;
};

class HeatFromCoal final : public Exchange {
 public:
  HeatFromCoal(const Input& block, Setup& setup)
      : Exchange(block, setup),
        coal_(block),
        terms_(given_by(block, "heat_model_name", {"EnthalpyShaddix"})) {
    if (!block.flag("heat_BirthDeath")) return;
    births_of(classes_->with_role(block, "enthalpy"), block);
    births_ = births_of(classes_->equations[0], block);
    terms_.push_back({".returned " + label});
  }

  void compute(Stage& stage) const override {
    if (!births_.empty()) return_heat(stage);
    add_up(stage, label, terms_);
  }

 private:
  void return_heat(Stage& stage) const {
    const std::string& returned = terms_.back().label;
    std::vector<WeightedSource> terms;
    for (int n = 0; n < classes_->count; ++n) {
      const ClassFields fields{stage, n};
      terms.push_back({of_class(returned, n)});
      stage.tasks.kernel(
          "heat of deposits",
          FindLostHeat{
              {0, 0, coal_.ash_enthalpy}, coal_.ash_mass(n), classes_->equations[0].scales[n]},
          fields.scaled(births_), fields.value(role(coal_.block, "enthalpy")),
          fields.value(role(coal_.block, "temperature")),
          computes(stage.renew(terms.back().label)));
    }
    add_up(stage, returned, terms);
    count_returned(stage, Balance::energy, returned);
  }

  Coal coal_;
  std::vector<WeightedSource> terms_;
  std::string births_;
};

/// By drag, or with the mass that the particles lose.
class ForceFromCoal final : public Exchange {
 public:
  ForceFromCoal(const Input& block, Setup& setup, std::optional<bool> is_volatile = std::nullopt)
      : Exchange(block, setup),
        vectors_(of_classes(is_volatile ? own::velocity : own::drag, classes_->count)) {
    is_vector = true;
    if (is_volatile) {
      for (const WeightedSource& term : mass_from(block, *is_volatile))
        masses_.push_back(term.label);
    } else if (classes_->of_type("Drag").empty()) {
      block.fail("the particles have no drag", "Add Drag models to <DQMOM>");
    }
  }

  void compute(Stage& stage) const override {
    stage.tasks.kernel("force of particles", AddForces{}, stage.read_all<Vec3>(vectors_),
                       stage.read_all(masses_), computes(stage.renew<Vec3>(label)));
  }

 private:
  std::vector<std::string> vectors_;
  std::vector<std::string> masses_;
};

template <class Kind>
Sources::Factory of_mass(bool is_volatile) {
  return [is_volatile](const Input& block, Setup& setup) {
    return std::make_unique<Kind>(block, setup, is_volatile);
  };
}

}  // namespace
}  // namespace selvage::components::fire::coal

void selvage::components::fire::add_coal_sources(Catalogue& catalogue) {
  catalogue.sources.add("coal_gas_devol", coal::of_mass<coal::MassFromCoal>(true))
      .add("coal_gas_oxi", coal::of_mass<coal::MassFromCoal>(false))
      .add("coal_gas_devol_mom", coal::of_mass<coal::ForceFromCoal>(true))
      .add("coal_gas_oxi_mom", coal::of_mass<coal::ForceFromCoal>(false))
      .add<coal::HeatFromCoal>("coal_gas_heat")
      .add<coal::ForceFromCoal>("coal_gas_momentum");
}
