// The constitutive models. Each has a file of its own, and an entry in `constitutive_models`.
#pragma once

#include <selvage/model_registry.hpp>
#include <selvage/tasks.hpp>

#include "variables.hpp"

namespace selvage::components::solids {

struct Motion;

/// Declares the tasks of one material that depend on its model.
class Solid {
 public:
  Solid() = default;
  Solid(const Solid&) = delete;
  Solid& operator=(const Solid&) = delete;
  virtual ~Solid() = default;

  /// The density times the square of the fastest wave's speed, before any deformation.
  virtual double first_stiffness() const = 0;
  /// Computes the particle fields that hold its history, if it has any.
  virtual void initialize(Tasks& /*tasks*/, const Variables& /*own*/) const {}
  /// Moves and deforms the particles, and finds their stress.
  virtual void move(Tasks& tasks, const Variables& own, const Motion& motion) const = 0;
  virtual void add_strain_energy(Tasks& tasks, const Variables& own, const Sum<>& sum) const = 0;
};

std::unique_ptr<Solid> make_neo_hookean(const Input& block);
std::unique_ptr<Solid> make_mooney_rivlin(const Input& block);

inline ModelRegistry<Solid> constitutive_models() {
  ModelRegistry<Solid> models;
  models.add("comp_neo_hook", make_neo_hookean);
  models.add("comp_mooney_rivlin", make_mooney_rivlin);
  return models;
}

}  // namespace selvage::components::solids
