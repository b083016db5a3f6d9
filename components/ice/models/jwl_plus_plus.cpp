// A detonation whose rate is a power of the pressure.
#include "ice/models/models.hpp"

namespace selvage::components::fluids {
namespace {

struct Detonate {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Detonation law;
  double least_pressure;
  double least_fraction;

  KOKKOS_FUNCTION void operator()(Point p, In<State> reactant, In<State> product,
                                  In<double> fraction, In<double> pressure, Out<double> share,
                                  Out<double> gain, Out<double> burnt) const {
    share[p] = gain[p] = burnt[p] = 0;
    if (pressure[p] <= least_pressure || fraction[p] <= least_fraction) return;
    const double unburnt = reactant.component(p, at::density);
    const double made = product.component(p, at::density);
    share[p] = made / (unburnt + made);
    if (share[p] >= 0.99) return;
    gain[p] = law.progress(p.dt(), pressure[p], share[p]);
    burnt[p] = law.burnt(gain[p], unburnt, made);
  }
};

class JwlPlusPlus final : public Model {
 public:
  JwlPlusPlus(const Input& block, Mixture& mixture)
      : mixture_(mixture),
        labels_(block, mixture),
        conversion_(block, mixture),
        heat_(block.get<double>("E0")),
        kernel_{Detonation::read(block, positive(block, "rho0")),
                block.get<double>("ThresholdPressure"),
                block.non_negative<double>("ThresholdVolFrac", 0.01)} {}

  void add_sources(Tasks& tasks) const override {
    const Material& reactant = conversion_.reactant();
    const auto burnt = labels_.field(".burnt");
    tasks.kernel("detonate", kernel_, reads(reactant.start()), reads(conversion_.product().start()),
                 reads(reactant.fraction()), reads(mixture_.pressure), computes(labels_.field("F")),
                 computes(labels_.field("delF")), computes(burnt));
    conversion_.declare(tasks, burnt,
                        {.heat = heat_, .has_last_temperature = true, .has_last_velocity = true});
  }

 private:
  const Mixture& mixture_;
  Labels labels_;
  Conversion conversion_;
  double heat_;
  Detonate kernel_;
};

}  // namespace

MadeModel jwl_plus_plus(const Input& model, Mixture& mixture) {
  return std::make_unique<JwlPlusPlus>(model.child("JWLpp"), mixture);
}

}  // namespace selvage::components::fluids
