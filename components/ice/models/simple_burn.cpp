// A surface that burns at a power of the pressure.
#include "ice/models/surface.hpp"

namespace selvage::components::fluids {
namespace {

struct BurnSimply {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double least_temperature;
  double least_pressure;
  double rate;
  double reference;

  KOKKOS_FUNCTION void operator()(Point p, In<double> shares, In<State> solid, In<double> hottest,
                                  In<double> pressure, Out<double> shown_area,
                                  Out<double> shown_temperature, Out<double> burnt) const {
    shown_area[p] = shown_temperature[p] = burnt[p] = 0;
    const Surface surface(p, shares);
    const double unevenness = (surface.most - surface.least) / surface.most;
    if (unevenness <= 0.4 || unevenness >= 1 || surface.most <= 1e-12) return;
    const Vec3 spacing = p.spacing();
    const double area = surface.area(spacing);
    shown_area[p] = area * spacing[0] * spacing[1] * spacing[2];
    if (hottest[p] <= least_temperature) return;
    shown_temperature[p] = hottest[p];
    if (pressure[p] > least_pressure)
      burnt[p] = math::min(p.dt() * area * rate * math::pow(pressure[p] / reference, 0.778),
                           solid.component(p, at::density));
  }
};

class SimpleBurn final : public Model {
 public:
  SimpleBurn(const Input& block, Mixture& mixture)
      : mixture_(mixture),
        labels_(block, mixture),
        conversion_(block, mixture),
        heat_(block.get<double>("Enthalpy")),
        kernel_{block.non_negative<double>("ThresholdTemp"), block.get<double>("ThresholdPressure"),
                block.non_negative<double>("BurnCoeff"), positive(block, "refPressure")} {
    require_solid(block, conversion_);
  }

  void add_sources(Tasks& tasks) const override {
    const Material& solid = conversion_.reactant();
    const auto burnt = labels_.field(".burnt");
    const auto hottest = find_hottest(tasks, mixture_, labels_.field(".hottest").name(), 0.2, true);
    tasks.kernel("burn", kernel_, reads(solid.node_shares(), halo::all(1)), reads(solid.start()),
                 reads(hottest), reads(mixture_.pressure),
                 computes(labels_.field("Simple_Burn::onSurface")),
                 computes(labels_.field("Simple_Burn::surfaceTemp")), computes(burnt));
    conversion_.declare(tasks, burnt, {heat_});
  }

 private:
  const Mixture& mixture_;
  Labels labels_;
  Conversion conversion_;
  double heat_;
  BurnSimply kernel_;
};

}  // namespace

MadeModel simple_burn(const Input& model, Mixture& mixture) {
  return std::make_unique<SimpleBurn>(model.child("Simple_Burn"), mixture);
}

}  // namespace selvage::components::fluids
