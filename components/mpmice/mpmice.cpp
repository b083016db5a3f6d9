// Solids and fluids that share the cells, after Guilkey, Harman and Banerjee (Comput. Struct. 85
// (2007), 660-674). docs/physics/mpmice.md gives the steps.
#include <selvage/components/mpmice.hpp>

#include "mpmice/coupling.hpp"
#include "reading.hpp"

namespace selvage::components::fluids {
namespace {

EquationOfState law_of(const solids::Substance& solid, double reference) {
  using Kind = solids::VolumeLaw::Kind;
  const solids::VolumeLaw& law = solid.volume_law;
  const Vec<double, 6>& c = law.constants;
  if (law.kind == Kind::ideal_gas) return IdealGas{c[0], (c[0] - 1) * c[1]};
  if (law.kind == Kind::jwl)
    return SolidJwl{{c[0], c[1], c[2], c[3], c[4], solid.density, c[4] * c[5] / solid.density, 0},
                    law.stays_positive ? reference : 0};
  SolidLaw::Kind kind =
      law.kind == Kind::linear ? SolidLaw::Kind::linear : SolidLaw::Kind::neo_hookean;
  if (law.kind == Kind::rigid) kind = SolidLaw::Kind::rigid;
  return SolidLaw{kind, law.stays_positive, law.bulk, solid.density, reference};
}

std::vector<SolidInCells> in_cells(const solids::Settings& method, double reference) {
  std::vector<SolidInCells> all;
  for (const solids::Substance& solid : method.materials) {
    all.push_back({solid.element.get<std::string>("@name", ""),
                   solid.density,
                   solid.specific_heat,
                   law_of(solid, reference),
                   {}});
    for (const auto& variable : solid.history) all.back().histories.push_back(variable.name);
  }
  return all;
}

class SolidsInFluids : public Component {
 public:
  SolidsInFluids(Input input, const solids::Models& solid_models, const Models& models,
                 solids::Coupling coupling)
      : points_(input, solid_models, coupling, shapes_),
        reference_(positive(input.root().child("PhysicalConstants"), "reference_pressure")),
        settings_(input.root().child("CFD"), models, shapes_,
                  in_cells(points_.settings(), reference_)) {
    settings_.has_rigid_solids = coupling == solids::Coupling::rigid;
    settings_.checks_solid_temperatures = input.get("testForNegTemps_mpm", true);
    for (const Material& material :
         std::span(settings_.mixture.materials).first(settings_.solids)) {
      solids_.push_back({points_, material});
      if (material.loses_mass) points_.let_burn(material.number);
    }
  }

  void initialize(Tasks& tasks) override {
    points_.initialize(tasks);
    for (const SharedSolid& solid : solids_) start_cells(tasks, solid);
    Flow(tasks, settings_).initialize();
  }

  void advance(Tasks& tasks) override {
    const Flow flow(tasks, settings_);
    points_.spread(tasks);
    for (const SharedSolid& solid : solids_) {
      gather_start(tasks, solid, flow.sides());
      show_histories(tasks, solid);
    }
    flow.push();
    load_with_pressure(tasks, points_, reference_);
    points_.step_nodes(tasks);
    for (const SharedSolid& solid : solids_) gather_lagrangian(tasks, solid);
    flow.exchange();
    for (const SharedSolid& solid : solids_) {
      return_changes(tasks, solid, flow.sides());
      sample_burning(tasks, solid);
    }
    points_.move(tasks);
    for (const SharedSolid& solid : solids_) shrink_particles(tasks, solid);
    flow.finish();
  }

 private:
  ShapeReader shapes_;
  solids::MaterialPoints points_;
  double reference_;
  Settings settings_;
  std::vector<SharedSolid> solids_;
};

}  // namespace

}  // namespace selvage::components::fluids

namespace selvage::components {

ComponentType mpmice(const solids::Models& solids, const fluids::Models& models) {
  return component<fluids::SolidsInFluids>("mpmice", "MPM", solids, models,
                                           solids::Coupling::deforming);
}

ComponentType rmpmice(const solids::Models& solids, const fluids::Models& models) {
  return component<fluids::SolidsInFluids>("rmpmice", "MPM", solids, models,
                                           solids::Coupling::rigid);
}

ComponentType mpmice() { return mpmice(solids::shipped_models(), fluids::shipped_models()); }
ComponentType rmpmice() { return rmpmice(solids::shipped_models(), fluids::shipped_models()); }

}  // namespace selvage::components
