// The equations of <DQMOM>, and what the models of their rates share.
#pragma once

#include "arches/coal/coal.hpp"
#include "arches/models/models.hpp"

namespace selvage::components::fire::coal {

inline constexpr int most_equations = 16;

/// The <Weights> or an <Ic>. Its lists have an entry for each class.
struct ClassEquation {
  Input block;
  std::string label;
  std::vector<double> scales = {};
  std::vector<double> nominal = {};  ///< The value where there are no particles.
  std::vector<Profile> start = {};   ///< Of what is transported.
  Limiter limiter = {};
  bool is_convected = false;
  bool diffuses = false;
  double diffusivity = 0;
  double prandtl = 0;
  std::optional<std::string> births = {};    ///< The label of its BirthDeath model,
  std::optional<std::string> deposits = {};  ///< of its Deposition model,
  std::vector<std::string> models = {};      ///< and of the others.
};

struct Classes {
  Classes(const Input& dqmom, Setup& setup);

  /// The place of an equation, or -1.
  int index(const std::string& label) const;
  /// It is an error if no <Ic> has the role.
  const ClassEquation& with_role(const Input& asker, const std::string& name) const;
  /// The same for the equation that a model acts on. No other may list it.
  const ClassEquation& target(const Input& model, const std::string& name) const;
  /// The amount in a unit of volume that a transported value of 1 stands for.
  double unit(const ClassEquation& equation, int n) const;

  std::vector<Input> of_type(const std::string& type) const;
  /// It is an error if there are several.
  std::optional<Input> one_of(const std::vector<std::string>& types) const;
  /// Asks for the values with a role, and returns their label.
  std::string use(Setup& setup, const Input& asker, const std::string& name) const;
  /// Provides `transported(label, n)` with each ending. They are 0 at the start.
  void offer(Setup& setup, const std::string& label, TagList endings = {""});

  Input block;
  int count;
  std::vector<ClassEquation> equations;               ///< The weights come first.
  std::vector<std::pair<std::string, Input>> models;  ///< With their types.
  double least_weight = 0;  ///< Scaled. Up to this a cell has no particles.
  double kept_weight = 0;   ///< That which BirthDeath keeps up.
  bool has_deposits = false;
  bool as_in_uintah = false;
  std::vector<std::string> results;  ///< Those that were offered.
};

inline std::string label_of(const Input& model) { return model.get<std::string>("@label"); }
const std::vector<std::string>& char_types();

/// The labels of what each stage computes before the rates, for `of_class`.
namespace own {
inline const std::string velocity = ".particle velocity";  ///< A `Vec3`.
inline const std::string births = ".births";  ///< These two are rates of the scaled weight.
inline const std::string deposits = ".deposits";
inline const std::string next_weight = ".next weight";    ///< Scaled, after an Euler step.
inline const std::string organics = ".organics";          ///< The raw coal and char of a particle.
inline const std::string organic_gain = ".organic gain";  ///< Their `carried`, in kg/(m^3 s).
inline const std::string surface = ".surface";            ///< Of all classes: the sum of w d^2.
inline const std::string drag = ".drag";                  ///< On the gas, a `Vec3`.
/// The rate of what is transported, by all that moves, adds or removes whole particles.
inline std::string carried(const std::string& label) { return ".carried " + label; }
}  // namespace own

/// The fields of one class in one stage.
struct ClassFields {
  Stage& stage;
  int n;

  template <class T = double>
  auto value(const std::string& label, Halo halo = {}) const {
    return stage.read<T>(of_class(label, n), halo);
  }
  auto scaled(const std::string& label) const { return stage.read(transported(label, n)); }
  auto carried(const std::string& label) const { return value(own::carried(label)); }
  /// A result of a model that may be absent.
  auto result_of(const std::optional<std::string>& model, const std::string& ending) const {
    return only_if(model.has_value(), stage.read(transported(model.value_or("."), n) + ending));
  }
  CellField<double> renew(const std::string& label, const std::string& ending = "") const {
    return stage.renew(transported(label, n) + ending);
  }
};

/// Declares the tasks of all models of one type, for a class.
using Process = std::function<void(const ClassFields&)>;

// dqmom.cpp
/// It is an error if there is no <DQMOM>.
const Classes& classes_of(const Setup& setup, const Input& asker);
/// Renews a label as a weighted sum of the newest versions of others, or of its own.
void add_up(Stage& stage, const std::string& label, const std::vector<WeightedSource>& terms);

// convection.cpp
void carry(const Classes& classes, const ClassFields& fields);
void count_content(Stage& stage, const Classes& classes);

// inlets.cpp
void impose_inlets(Stage& stage, const Classes& classes);

// moments.cpp
/// Renews the `_src` of all equations from the sums of their models, `rates_of`.
using MomentSolver = std::function<void(Stage&)>;
inline std::string rates_of(const std::string& label) { return ".rates of " + label; }
/// Without a <LinearSolver> it is empty.
MomentSolver moment_solver(Classes& classes, Setup& setup);
void add_saved_moments(const Classes& classes, Setup& setup);

// motion.cpp
Process drag(Classes& classes, Setup& setup);
Process thermophoresis(Classes& classes, Setup& setup);

// devolatilisation.cpp
Process devolatilisation(const Input& model, Classes& classes, Setup& setup);
Process swelling(const Input& model, Classes& classes, Setup& setup);

// char_shaddix.cpp and char_smith.cpp
Process shaddix_char(const Input& model, Classes& classes, Setup& setup);
Process smith_char(const Input& model, Classes& classes, Setup& setup);
Process shrinkage(const Input& model, Classes& classes, Setup& setup);

// heat.cpp
Process heat_transfer(const Input& model, Classes& classes, Setup& setup);
Process peak_temperature(const Input& model, Classes& classes, Setup& setup);

}  // namespace selvage::components::fire::coal
