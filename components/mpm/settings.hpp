// What the input says about the method, the materials and their contact.
#pragma once

#include "mpm/input/bodies.hpp"
#include "mpm/input/loads.hpp"
#include "mpm/variables.hpp"

namespace selvage::components::solids {

using detail::mpm::Erosion;

enum class Interpolator : std::uint8_t { linear, gimp, cpdi, cpti };

/// Whether fluids surround the solids, and whether those then deform.
enum class Coupling : std::uint8_t { none, deforming, rigid };

/// Declares what acts on a material's particles once they have their stress.
using DamageTasks = std::function<void(Tasks&, const Variables&)>;

struct Substance : Material {
  int number = 0;
  std::string description = {};  ///< For messages.
  double conductivity = 0;
  double specific_heat = 0;      ///< With 0 it exchanges no heat.
  bool is_rigid = false;         ///< Its stress moves nothing.
  bool transmits_force = false;  ///< It moves as one body, under the sum of all forces on it.
  bool may_give_normal = true;   ///< To the regression that finds surfaces in contact.
  bool burns = false;            ///< Its particles lose mass, and shrink.
  std::unique_ptr<Solid> model = nullptr;
  DamageTasks damage = nullptr;
  Erosion erosion = Erosion::none;
  std::vector<Body> bodies = {};
};

class Contact;

/// The <MPM> block.
struct Method {
  Method(const Input& input, Coupling with_fluids);

  bool has_domains() const { return interpolator >= Interpolator::cpdi; }
  /// The halo between particles and nodes, both ways.
  int reach() const { return interpolator == Interpolator::linear ? 1 : 2; }
  bool meets_fluids() const { return coupling != Coupling::none; }
  /// The fluids' extra cells take values from all their nodes.
  int extra_layers() const { return meets_fluids() ? 1 : reach() - 1; }

  Coupling coupling;
  Interpolator interpolator = Interpolator::linear;
  double longest_diagonal = HUGE_VAL;  ///< Of a domain, from its centre, in cells.
  bool is_axisymmetric;
  bool has_colour;
  bool conducts_heat;
  bool has_xpic;
  bool stabilises_pressure;
  bool projects_gradients;
  bool has_colinear_normals;
  bool redoes_fast_steps;
  double damping;
  double least_particle_mass;
  double least_node_mass;
  int increments;         ///< See `deformed`.
  Viscosity viscosity{};  ///< For cells of size 1.
  std::vector<Face> traction_faces;
  bool loads_turn = false;
  bool loads_act_on_faces = false;
  Vec3 gravity{};
  std::vector<double> prescribed;  ///< The rows of these two files.
  std::vector<double> insertions;
};

inline constexpr int prescribed_columns = 14;
inline constexpr int insertion_columns = 8;

struct Settings : Method {
  Settings(const Input& input, const Models& models, Coupling with_fluids, ShapeReader& shapes);

  int count() const { return static_cast<int>(materials.size()); }
  /// One variable of each of some materials, by default of all.
  template <class Handle>
  std::vector<Handle> each(Handle Variables::* handle, const std::vector<int>& chosen = {}) const {
    std::vector<Handle> handles;
    for (int number = 0; number < count(); ++number) {
      if (chosen.empty() || std::ranges::count(chosen, number) > 0)
        handles.push_back(variables[number].*handle);
    }
    return handles;
  }
  bool has_loads(int material, bool of_heat) const;

  Input root;
  std::vector<Substance> materials;
  std::vector<Variables> variables;  ///< By material.
  std::vector<std::shared_ptr<const Contact>> contacts;
  bool has_thermal_contact = false;
  std::vector<Load> loads;
};

}  // namespace selvage::components::solids
