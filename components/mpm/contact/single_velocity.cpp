// Materials that move with the velocity of their centre of mass where they meet.
#include "mpm/contact/contact.hpp"

namespace selvage::components::solids {
namespace {

struct ShareVelocity {
  static constexpr bool in_lanes = true;

  template <class P>
  KOKKOS_FUNCTION void operator()(P node, PerMaterial<In<double>> mass,
                                  PerMaterial<InOut<Vec3>> velocity) const {
    ValueAt<P> total = 0;
    for (int m = 0; m < mass.size(); ++m) total += mass(node, m);
    for (int axis = 0; axis < 3; ++axis) {
      ValueAt<P> momentum = 0;
      for (int m = 0; m < mass.size(); ++m)
        momentum += mass(node, m) * velocity[m].component(node, axis);
      const ValueAt<P> mean = momentum / total;
      for (int m = 0; m < mass.size(); ++m) velocity[m].component(node, axis) = mean;
    }
  }
};

class SingleVelocity final : public Contact {
 public:
  SingleVelocity(const Input& block, const Settings& settings) : Contact(block, settings) {}

  bool only_dissipates() const override { return true; }

  void apply(Tasks& tasks, const Surfaces& surfaces, Pass velocity) const override {
    if (materials().size() < 2) return;
    const Settings& settings = surfaces.settings;
    tasks.kernel("contact", ShareVelocity{},
                 reads(settings.each(&Variables::node_mass, materials())),
                 modifies(settings.each(velocity, materials())));
  }
};

}  // namespace

std::unique_ptr<Contact> single_velocity(const Input& block, Settings& settings) {
  ignore_all_but(block, {});
  return std::make_unique<SingleVelocity>(block, settings);
}

}  // namespace selvage::components::solids
