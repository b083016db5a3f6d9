// What the input says about the method, the materials and their contact.
#pragma once

#include <selvage/shapes.hpp>

#include "models.hpp"

namespace selvage::components::solids {

/// A <geom_object>.
struct Body {
  Input element;
  Shape shape;
  Int3 resolution;
  Vec3 velocity;
  double temperature;
  double colour;
};

struct Substance {
  std::optional<std::string> name;
  double density;
  std::unique_ptr<Solid> model;
  std::vector<Body> bodies;
};

/// Materials that move with a single velocity where they meet.
struct Contact {
  std::vector<int> materials;
  bool acts_twice = true;  ///< Before the nodes' step too, and not only after it.
};

struct Settings {
  explicit Settings(const Input& input);

  Input root;
  bool is_gimp;
  bool has_colour;
  bool conducts_heat;
  double damping;
  double least_particle_mass;
  double least_node_mass;
  int least_subcycles;
  Vec3 gravity{};
  std::vector<Substance> materials;
  std::vector<Contact> contacts;
};

}  // namespace selvage::components::solids
