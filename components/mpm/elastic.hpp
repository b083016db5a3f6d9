// The tasks of a model whose stress depends only on the present strain.
#pragma once

#include <selvage/selvage.hpp>

#include <variant>

#include "models.hpp"
#include "to_particles.hpp"

namespace selvage::components::solids {

using AnyWeights = std::variant<Linear, Gimp>;

/// What the method gives a model to move its particles with.
struct Motion {
  AnyWeights weights;
  int least_subcycles;
  std::string complaint;  ///< About a particle that has turned inside out.
  Min<> step_size;
  Sum<Energies> energies;
};

inline Vec3 inverse_spacing_of(const Grid& grid) {
  return {1 / grid.spacing[0], 1 / grid.spacing[1], 1 / grid.spacing[2]};
}

/// `Law` has `first_stiffness()`, and for kernels `respond(strain)` and `energy(strain)`.
template <class Law>
class Elastic final : public Solid {
 public:
  explicit Elastic(const Law& law) : law_(law) {}

  double first_stiffness() const override { return law_.first_stiffness(); }

  void move(Tasks& tasks, const Variables& own, const Motion& motion) const override {
    std::visit([&](const auto& weights) { this->move_with(weights, tasks, own, motion); },
               motion.weights);
  }

  void add_strain_energy(Tasks& tasks, const Variables& own, const Sum<>& sum) const override {
    tasks.kernel("strain energy", StrainEnergy<Law>{law_}, over(own.particles),
                 reads(own.deformation), reads(own.volume), computes(sum));
  }

 private:
  template <class Weights>
  void move_with(const Weights& weights, Tasks& tasks, const Variables& own,
                 const Motion& motion) const {
    const Advance<Weights, Law> kernel{
        {weights, tasks.grid().origin, inverse_spacing_of(tasks.grid())},
        law_,
        motion.least_subcycles};
    const Halo nodes = halo::all(Weights::reach);
    tasks.kernel("move", kernel, over(own.particles), reads(own.next_velocity, nodes),
                 reads(own.acceleration, nodes), reads(own.resolution), reads(own.mass),
                 modifies(own.position), modifies(own.velocity), modifies(own.deformation),
                 modifies(own.volume), modifies(own.stress),
                 modifies(own.particles, motion.complaint), computes(motion.step_size),
                 computes(motion.energies));
  }

  Law law_;
};

}  // namespace selvage::components::solids
