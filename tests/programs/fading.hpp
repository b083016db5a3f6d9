// A user's model for ice: one fluid turns into another at a rate of the first order.
#pragma once

#include <selvage/components/ice.hpp>

namespace selvage::test::fading {

namespace fluids = components::fluids;

struct Fade {
  double rate;
  KOKKOS_FUNCTION void operator()(Point p, In<fluids::State> reactant, Out<double> faded) const {
    faded[p] = rate * p.dt() * reactant.component(p, fluids::at::density);
  }
};

class Fading : public fluids::Model {
 public:
  Fading(const Input& input, fluids::Mixture& mixture)
      : conversion_(input, mixture), rate_(input.non_negative<double>("rate")) {}

  void add_sources(Tasks& tasks) const override {
    const CellField<double> faded("faded", ExtraCells{0});
    tasks.kernel("fade", Fade{rate_}, reads(conversion_.reactant().start()), computes(faded));
    conversion_.declare(tasks, faded, {.heat = 0});
  }

 private:
  fluids::Conversion conversion_;
  double rate_;
};

}  // namespace selvage::test::fading
