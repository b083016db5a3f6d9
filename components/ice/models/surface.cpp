#include "ice/models/surface.hpp"

namespace selvage::components::fluids {
namespace {

struct CountParticles {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  KOKKOS_FUNCTION void operator()(Point cell, Bins bins, Out<double> count) const {
    count[cell] = bins.count(cell);
  }
};

struct RaiseToTemperature {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  double share;
  KOKKOS_FUNCTION void operator()(Point p, In<State> state, In<double> fraction,
                                  InOut<double> hottest) const {
    hottest[p] =
        math::max(hottest[p], fraction[p] > share ? state.component(p, at::temperature) : 0);
  }
};

}  // namespace

void require_solid(const Input& block, const Conversion& conversion) {
  if (!conversion.reactant().is_solid)
    block.child("fromMaterial")
        .fail("only a solid has a surface to burn", "Name a material of <MPM>");
}

void count_particles(Tasks& tasks, const Material& solid, const CellField<double>& count) {
  tasks.kernel("count particles", CountParticles{}, reads(solid.particles()), computes(count));
}

CellField<double> find_hottest(Tasks& tasks, const Mixture& mixture, const std::string& name,
                               double share, bool of_last_step) {
  CellField<double> hottest(name, ExtraCells{1});
  tasks.kernel("hottest", Fill<double>{}, on(region::all()), computes(hottest));
  for (const Material& material : mixture.materials) {
    tasks.kernel("hottest", RaiseToTemperature{share}, on(region::all()),
                 of_last_step && material.is_solid ? reads(old(material.exchanged()))
                                                   : reads(material.start()),
                 reads(material.fraction()), modifies(hottest));
  }
  return hottest;
}

}  // namespace selvage::components::fluids
