/// @file
/// Compressible flow of several materials, with models of your own. Link to `Selvage::components`.
#pragma once

#include <selvage/components.hpp>
#include <selvage/model_registry.hpp>
#include <selvage/selvage.hpp>
#include <selvage/shapes.hpp>

namespace selvage::components {

/// The components `ice`, `mpmice` and `rmpmice`.
namespace fluids {

/// A material in a cell: its mass per volume of the cell, and then what each unit of that mass has.
using State = Vec<double, 6>;

/// The places in a `State`.
namespace at {
inline constexpr int density = 0;      ///< Its mass per volume of the cell.
inline constexpr int velocity = 1;     ///< The first of three.
inline constexpr int temperature = 4;  ///< Its energy over its specific heat.
inline constexpr int volume = 5;       ///< The specific volume.
}  // namespace at

/// A fluid or a solid, as the cells hold it. All fields have one layer of extra cells.
struct Material {
  /// With `is_alone`, its variables have no number in their names.
  Material(int its_number, bool is_alone) : number(its_number), is_alone_(is_alone) {}

  /// This material's variable of that name.
  template <class Handle>
  Handle own(const Handle& handle) const {
    return is_alone_ ? handle : of_material(number, handle);
  }
  /// Likewise for a cell field.
  template <class T = double>
  CellField<T> field(const std::string& label) const {
    return own(CellField<T>(label, ExtraCells{1}));
  }
  /// Its state once the pressures are equal, at the start of the step.
  CellField<State> start() const { return field<State>(".start"); }
  /// The share of the cell that it then fills.
  CellField<double> fraction() const { return field("vol_frac_CC"); }
  /// For a model to modify: the mass, momentum, energy and volume that it gains in the step, per
  /// volume of the cell. It needs `Mixture::has_gains`.
  CellField<State> gains() const { return field<State>(".gains"); }
  /// Its state after the exchange. A solid's `old` one is Uintah's state of the step before.
  CellField<State> exchanged() const { return field<State>(".exchanged"); }

  /// Of a solid: its mass on the nodes, times the share that goes to each cell around.
  NodeField<double> node_shares() const { return own(NodeField<double>(".shares", ExtraCells{1})); }
  /// Of a solid: its particles.
  Particles particles() const { return Particles("p", number); }
  /// Of a solid: one of its `histories`, at the start of the step.
  ParticleField<double> history(const std::string& label) const {
    return {particles(), ".last " + label};
  }

  int number;                          ///< The solids come first.
  std::string name;                    ///< It may be empty.
  bool is_solid = false;               ///< Whether it is made of particles.
  bool loses_mass = false;             ///< A model sets it, so that a solid's particles shrink.
  double specific_heat = 0;            ///< At constant volume.
  double first_density = 0;            ///< Of a solid, before any deformation.
  std::vector<std::string> histories;  ///< Of a solid: the names of its model's history variables.

 private:
  bool is_alone_;
};

/// A number that each unit of a fluid's mass carries with it.
struct Scalar {
  std::string name;            ///< Of its field, and of its boundary conditions.
  int material;                ///< The fluid.
  double threshold;            ///< Cells are refined where its gradient is above this.
  CellField<double> value;     ///< At the end of a step. The model computes it in `initialize`.
  CellField<double> before;    ///< At the start of a step, with extra cells.
  CellField<double> modified;  ///< The model computes it in each step: `before` and its sources.
};

/// For `Mixture::named`.
inline bool is_fluid(const Material& material) { return !material.is_solid; }

/// What a model is told when it is constructed, and where it says what it needs.
struct Mixture {
  std::vector<Material> materials;  ///< By number.
  std::vector<Scalar> scalars;      ///< See `add_scalar`.
  bool has_gains = false;           ///< A model sets it, to use `Material::gains`.
  ShapeReader* shapes = nullptr;    ///< It knows the labels of the materials' shapes.
  double diffusivity = 0;           ///< The largest of the models', which limits the step.
  int models = 0;                   ///< The number of those before this one.
  /// The pressure that all materials share at the start of the step.
  CellField<double> pressure{"press_equil_CC", ExtraCells{1}};

  /// The material that the child `tag` names, by its name or its number, among those that it
  /// `suits`.
  Material& named(const Input& block, const std::string& tag,
                  const std::function<bool(const Material&)>& suits = {});
  /// Has the flow carry a scalar.
  Scalar add_scalar(const std::string& name, const Material& fluid, double threshold = HUGE_VAL);
};

/// A reaction, or another source. Its constructor takes its `<Model>` and the `Mixture`, which
/// outlives it.
class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  /// Declares the start of its own variables.
  virtual void initialize(Tasks& /*tasks*/) const {}
  /// Declares what it does in a step, once the pressures are equal.
  virtual void add_sources(Tasks& tasks) const = 0;
  /// Declares its own transfers between levels.
  virtual void refine(Refinement& /*refinement*/) const {}
};

/// The models, by the `type` of a `<Model>`.
using Models = ModelRegistry<Model, Mixture&>;

/// Those that Selvage ships.
Models shipped_models();

/// Turns one material into another, which gets its mass, momentum, heat and volume.
class Conversion {
 public:
  /// Reads `<fromMaterial>`, and the product from the child `product_tag`.
  Conversion(const Input& block, Mixture& mixture, const std::string& product_tag = "toMaterial");

  const Material& reactant() const { return *reactant_; }  ///< What it takes.
  const Material& product() const { return *product_; }    ///< What it makes.

  /// What the converted mass takes with it. Uintah's models differ in that.
  struct Terms {
    double heat;                            ///< Released by each unit of the mass.
    bool has_last_temperature = false;      ///< A solid's is that of the step before.
    bool has_last_velocity = false;         ///< Likewise.
    std::optional<double> specific_heat{};  ///< In place of the reactant's.
  };
  /// Declares the conversion of `burnt`, a mass per volume of the cell. It adds to
  /// `totalMassBurned` and `totalHeatReleased`.
  void declare(Tasks& tasks, const CellField<double>& burnt, const Terms& terms) const;

 private:
  Material* reactant_;
  Material* product_;
};

}  // namespace fluids

/// The component `ice`, with these models.
ComponentType ice(const fluids::Models& models);

}  // namespace selvage::components
