// What the input says about the gas, and the state from which it starts.
#pragma once

#include <selvage/shapes.hpp>

namespace selvage::components::gas {

/// The density, momentum and total energy of a unit of volume, or their flux.
using Conserved = Vec<double, 5>;

struct Medium {
  double density;
  Vec3 velocity;
  double pressure;
};

struct Object {
  Input entry;
  Shape shape;
  Medium medium;
  std::optional<double> energy;  ///< Its whole internal energy, in place of the medium's pressure.
};

/// A sine that is added to the density around the objects.
struct DensityWave {
  double amplitude = 0;
  Int3 periods{};  ///< Across the domain.
};

struct Settings {
  explicit Settings(const Input& block);

  double gamma;
  double cfl;
  Medium ambient;
  DensityWave wave;
  std::vector<Object> objects;
  int samples;
  double density_floor;
  double pressure_floor;
  double density_jump;
  double pressure_jump;
};

/// The first state of one level.
class Start {
 public:
  /// Measures the objects that have an energy by this level's samples, so that it gets all of it.
  Start(const Settings& settings, const Grid& grid);

  Conserved mean_of(Int3 cell) const;

 private:
  Box cells_around(const Shape& shape) const;
  /// Calls `visit` for each sample of a cell, with the last object that holds it or else null.
  template <class Visit>
  void sample(Int3 cell, const Visit& visit) const;
  double volume_of(const Object& object) const;
  Conserved ambient_mean_of(Int3 cell) const;

  const Settings* settings_;
  Grid grid_;
  std::vector<Box> bounds_;  // of each object
  std::vector<Conserved> states_;
};

}  // namespace selvage::components::gas
