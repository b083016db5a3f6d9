#include "ice/phases.hpp"

namespace selvage::components::fluids {
namespace {

struct Convert {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double heat;
  double specific_heat;
  bool has_last_temperature;
  bool has_last_velocity;

  KOKKOS_FUNCTION void operator()(Point p, In<double> burnt, In<State> start,
                                  Optional<In<State>> last, InOut<State> reactant,
                                  InOut<State> product) const {
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) {
      const bool is_last = last && n != at::volume &&
                           (n == at::temperature ? has_last_temperature : has_last_velocity);
      const double carried = is_last ? (*last).component(p, n) : start.component(p, n);
      const double per_mass = n == at::density ? 1 : carried;
      const double moved = burnt[p] * per_mass * (n == at::temperature ? specific_heat : 1);
      reactant[p][n] -= moved;
      product[p][n] += moved + (n == at::temperature ? burnt[p] * heat : 0);
    }
  }
};

struct SumBurnt {
  static constexpr HeavyKernel on_gpu{};
  double volume;
  double heat;

  KOKKOS_FUNCTION void operator()(Point p, In<double> burnt, Optional<In<std::int32_t>> is_covered,
                                  double& mass, double& released) const {
    mass = is_covered.value_or(p, 0) == 0 ? volume * burnt[p] : 0;
    released = heat * mass;
  }
};

Material& find_product(const Input& block, Mixture& mixture, const std::string& tag,
                       const Material& reactant) {
  const auto suits = [&](const Material& each) { return is_fluid(each) && &each != &reactant; };
  if (std::ranges::none_of(mixture.materials, suits)) {
    block.child("fromMaterial")
        .fail("this reactant is the only fluid, so none is left for the product",
              "Name another material, or add a fluid");
  }
  return mixture.named(block, tag, suits);
}

}  // namespace

Conversion::Conversion(const Input& block, Mixture& mixture, const std::string& product_tag)
    : reactant_(&mixture.named(block, "fromMaterial")),
      product_(&find_product(block, mixture, product_tag, *reactant_)) {
  mixture.has_gains = true;
  reactant_->loses_mass = true;
}

void Conversion::declare(Tasks& tasks, const CellField<double>& burnt, const Terms& terms) const {
  const bool looks_back =
      reactant_->is_solid && (terms.has_last_temperature || terms.has_last_velocity);
  const Convert convert{terms.heat, terms.specific_heat.value_or(reactant_->specific_heat),
                        terms.has_last_temperature, terms.has_last_velocity};
  tasks.kernel("convert", convert, reads(burnt), reads(reactant_->start()),
               only_if(looks_back, reads(old(reactant_->exchanged()))),
               modifies(reactant_->gains()), modifies(product_->gains()));
  tasks.kernel("totals", SumBurnt{cell_volume(tasks.grid()), terms.heat}, reads(burnt),
               only_if(tasks.levels().size() > 1, reads(covered())),
               computes(Sum<>("totalMassBurned")), computes(Sum<>("totalHeatReleased")));
}

}  // namespace selvage::components::fluids
