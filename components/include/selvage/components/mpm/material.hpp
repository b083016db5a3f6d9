/// @file
/// What a material model of `mpm` is told, and what it asks for and gives.
#pragma once

#include <selvage/array_views.hpp>
#include <selvage/components/mpm/tensor.hpp>
#include <selvage/input.hpp>
#include <selvage/random.hpp>

#include <functional>

namespace selvage::components::solids {

/// A particle when it is made.
struct NewParticle {
  double temperature;  ///< That of its body.
  double colour;       ///< That of its body, or 0 without `withColor`.
  double volume;       ///< Its own.
  Int3 identity;       ///< Its identifier and material, for the first argument of `Random`.
};

/// A number that each particle of a material carries from step to step.
struct HistoryVariable {
  std::string name;  ///< By which the input saves it. It may be empty.
  std::function<double(const NewParticle&)> start;  ///< Gives its first value, on the host.
};

/// How a solid's density follows the pressure that it shares with fluids, in `mpmice`. Below, x is
/// its density over the first one, and the formulas give the excess over the reference pressure.
struct VolumeLaw {
  /// Its formula.
  enum class Kind : std::uint8_t {
    none,         ///< The model cannot meet a fluid.
    neo_hookean,  ///< `bulk` (x - 1/x) / 2.
    linear,       ///< `bulk` (1 - 1/x).
    rigid,        ///< Any, with x = 1. `bulk` gives only the speed of sound.
    ideal_gas,    ///< That of a gas, whose gamma and cv are the `constants`.
    jwl,          ///< That of an explosive, with A, B, R1, R2, omega and Cv.
  };
  Kind kind = Kind::none;       ///< Its formula.
  double bulk = 0;              ///< The bulk modulus.
  bool stays_positive = false;  ///< Below the reference pressure, that is a power of the density.
  Vec<double, 6> constants{};   ///< Those of its formula.
};

/// A `<material>` of the input. Its model's constructor reads it, and says here what it needs.
struct Material {
  Input element;              ///< The `<material>` itself, for properties such as `specific_heat`.
  double density;             ///< Before any deformation.
  bool meets_fluids = false;  ///< Whether the component is `mpmice` or `rmpmice`.

  VolumeLaw volume_law = {};      ///< The model sets it, to be of use there.
  bool is_thermal = false;        ///< The model reads the temperature, or heats the particle.
  bool is_coloured = false;       ///< The model reads the colour.
  bool is_elastic = false;        ///< The model stores all work, so energy can be checked.
  bool removes_inverted = false;  ///< A particle that turns inside out is deleted, and is no error.
  double longest_step = HUGE_VAL;  ///< Limits the time step, as a relaxation time may.
  double viscosity = 0;            ///< A liquid's dynamic viscosity, which limits it too.
  double first_j = 1;              ///< det F at the start, for a material under pressure.
  double first_pressure = 0;       ///< The pressure at the start.
  std::vector<HistoryVariable> history = {};  ///< See `add_history`.

  ///@{
  /// Adds a variable, and returns its index in `MaterialPoint::history`.
  int add_history(std::string name, std::function<double(const NewParticle&)> start) {
    history.push_back({std::move(name), std::move(start)});
    return static_cast<int>(history.size()) - 1;
  }
  int add_history(std::string name, double start = 0) {
    return add_history(std::move(name), [start](const NewParticle&) { return start; });
  }
  ///@}
  /// Adds a symmetric tensor, which starts as `diagonal(start)`, and returns its index.
  int add_tensor_history(double start = 0) {
    const int first = static_cast<int>(history.size());
    for (const double value : {start, 0.0, 0.0, start, 0.0, start}) add_history("", value);
    return first;
  }
};

/// The history variables of one particle.
class History {
 public:
  /// The method makes it, for `MaterialPoint::history`.
  SELVAGE_FUNCTION History(const Optional<ParticleInOut<double[]>>& all, Particle particle)
      : all_(all), particle_(particle) {}

  /// One variable, by its index.
  SELVAGE_FUNCTION double& operator[](int index) const { return (*all_)(particle_, index); }
  ///@{
  /// Reads or writes a symmetric tensor, by its index.
  SELVAGE_FUNCTION Tensor tensor(int index) const {
    const ParticleInOut<double[]> all = *all_;
    const auto at = [&](int n) { return all(particle_, index + n); };
    return {at(0), at(1), at(2), at(1), at(3), at(4), at(2), at(4), at(5)};
  }
  SELVAGE_FUNCTION void set_tensor(int index, const Tensor& value) const {
    const ParticleInOut<double[]> all = *all_;
    const Vec<double, 6> upper{value[0], value[1], value[2], value[4], value[5], value[8]};
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) all(particle_, index + n) = upper[n];
  }
  ///@}

 private:
  Optional<ParticleInOut<double[]>> all_;
  Particle particle_;
};

/// The artificial viscosity, which is all zeros if the input has none.
struct Viscosity {
  double linear;     ///< The first coefficient, times the cell's size.
  double quadratic;  ///< The second coefficient, times the square of the cell's size.
  double spacing;    ///< The cell's size: the mean over the axes.
  bool heats;        ///< Whether its work should heat the particle.
};

/// One particle in one step, for a model's `respond`.
struct MaterialPoint {
  double dt;            ///< The time step.
  Tensor before;        ///< The deformation gradient F at the start of the step.
  Tensor deformation;   ///< F at the end of the step.
  Tensor gradient;      ///< The gradient of the velocity, L.
  double j;             ///< det F at the end, which is positive.
  double expansion;     ///< The new volume over the old one.
  double density;       ///< At the end.
  double temperature;   ///< At the start, if the material `is_thermal`.
  double colour;        ///< The particle's, if the material `is_coloured`.
  History history;      ///< For the model to update.
  Viscosity viscosity;  ///< A model may change it.
  bool has_failed;      ///< A model may set it, and the material's erosion then acts.
  Tensor stress;        ///< The Cauchy stress at the start. The model sets that at the end.

  double stiffness = 0;  ///< Set it to the density times the square of the fastest wave's speed.
  double bulk = 0;       ///< Set it to the bulk modulus, for the artificial viscosity.
  double energy = 0;     ///< Set it to the strain energy per volume, or to this step's work.
  double heating = 0;    ///< Set it to the rate of the temperature.

  /// The rate of deformation, D.
  SELVAGE_FUNCTION Tensor stretching() const { return symmetric(gradient); }
  /// The pressure of the artificial viscosity, once `bulk` is set.
  SELVAGE_FUNCTION double viscous_pressure() const {
    const double rate = -trace(gradient);
    if (!(rate > 0) || viscosity.spacing == 0) return 0;
    return density * rate *
           (viscosity.linear * std::sqrt(bulk / density) + viscosity.quadratic * rate);
  }
};

}  // namespace selvage::components::solids
