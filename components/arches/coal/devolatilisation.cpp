// Raw coal gives off volatiles, and swells or shrinks with that.
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

/// The value that a normal variable exceeds with this chance: formula 26.2.23 of Abramowitz and
/// Stegun, and one step of Halley's method.
SELVAGE_FUNCTION double normal_excess(double chance) {
  const double tail = math::min(chance, 1 - chance);
  const double t = std::sqrt(-2 * math::log(tail));
  const double guess = t - (2.515517 + t * (0.802853 + t * 0.010328)) /
                               (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  const double step = (0.5 * std::erfc(guess / std::numbers::sqrt2) - tail) *
                      (std::numbers::sqrt2 / std::numbers::inv_sqrtpi) *
                      math::exp(0.5 * guess * guess);
  return std::copysign(guess + step / (1 - 0.5 * guess * step), 0.5 - chance);
}

/// First order in what is left of a yield that rises with the temperature.
struct Devolatilise {
  static constexpr HeavyKernel on_gpu{};
  double factor;
  double activation;  ///< These two are the mean and the deviation of a temperature.
  double spread;
  double hot_yield;
  double yield_middle;
  double yield_spread;
  double hardening;
  double boiling;
  double least_count = 0;  ///< These three are of the class.
  double raw_mass = 0;
  double unit = 0;

  KOKKOS_FUNCTION void operator()(Point p, In<double> count, In<double> organics, In<double> gain,
                                  In<double> temperature, Out<double> rate,
                                  Out<double> released) const {
    rate[p] = released[p] = 0;
    if (!(count[p] > least_count)) return;
    const double t = temperature[p];
    const double yield =
        0.5 * hot_yield * std::erfc((yield_middle - t) / (std::numbers::sqrt2 * yield_spread)) +
        (1 - hot_yield) * math::max(t - hardening, 0) / (boiling - hardening);
    const double left = raw_mass * math::min(yield, 1) - (raw_mass - organics[p]);
    const double most = count[p] * left / p.dt() + gain[p];
    if (left <= 0 || most <= 0) return;
    const double share = math::min(math::max(left / (raw_mass * hot_yield), 2.5e-5), 1 - 2.5e-5);
    const double speed = factor * math::exp(-(activation + spread * normal_excess(share)) / t);
    const double mass = math::min(count[p] * left * speed, most);
    released[p] = mass;
    rate[p] = -mass / unit;
  }
};

struct Swell {
  static constexpr HeavyKernel on_gpu{};
  double growth;  ///< Of the transported size, for each kilogram in a unit of volume.
  double bound;   ///< Scaled.

  KOKKOS_FUNCTION void operator()(Point p, In<double> released, In<double> next_weight,
                                  In<double> scaled, In<double> carried, Out<double> rate) const {
    const double free = growth * released[p];
    const double to_bound = (next_weight[p] * bound - scaled[p]) / p.dt() - carried[p];
    rate[p] = growth < 0 ? math::max(free, to_bound) : math::min(free, to_bound);
  }
};

}  // namespace

Process devolatilisation(const Input& model, Classes& classes, Setup& setup) {
  const Coal coal(model);
  const Input block = coal.block.child("FOWYDevol");
  const Devolatilise law{block.non_negative<double>("A"),
                         block.non_negative<double>("Ta"),
                         block.non_negative<double>("sigma"),
                         coal.hot_yield,
                         block.non_negative<double>("T_mu"),
                         positive(block, "T_sigma"),
                         block.non_negative<double>("T_hardened_bond"),
                         block.non_negative<double>("Tbp_graphite")};
  if (law.boiling <= law.hardening)
    block.fail("<Tbp_graphite> is not above <T_hardened_bond>", "Raise it");
  if (law.hot_yield > 1) block.child("v_hiT").fail("the yield is above 1", "Lower it");
  classes.offer(setup, label_of(model), {"", "_gasSource"});
  return [&classes, coal, law, label = label_of(model), &raw = classes.target(model, "raw_coal"),
          temperature = classes.use(setup, model, "temperature")](const ClassFields& fields) {
    Devolatilise kernel = law;
    kernel.least_count = classes.least_weight * classes.equations[0].scales[fields.n];
    kernel.raw_mass = coal.raw_mass(fields.n);
    kernel.unit = classes.unit(raw, fields.n);
    fields.stage.tasks.kernel("devolatilise", kernel, fields.value(weights),
                              fields.value(own::organics), fields.value(own::organic_gain),
                              fields.value(temperature), computes(fields.renew(label)),
                              computes(fields.renew(label, "_gasSource")));
  };
}

Process swelling(const Input& model, Classes& classes, Setup& setup) {
  const Coal coal(model);
  const std::optional<std::string> volatiles = label_of(classes, {"FOWYDevol"});
  if (!volatiles) model.fail("nothing devolatilises the coal", "Add a FOWYDevol model");
  classes.offer(setup, label_of(model));
  return [&classes, coal, label = label_of(model), source = *volatiles,
          &size = classes.target(model, "size"),
          ratio = positive(coal.block.child("LinearSwelling"), "Fsw", 0.05)](
             const ClassFields& fields) {
    const int n = fields.n;
    const double yield = coal.hot_yield * (coal.mass(n) - coal.ash_mass(n));
    const double bound = ratio < 1 ? coal.least_diameter(n) : ratio * coal.diameters[n];
    fields.stage.tasks.kernel(
        "swell",
        Swell{coal.diameters[n] * (ratio - 1) / (yield * classes.unit(size, n)),
              bound / size.scales[n]},
        fields.stage.read(transported(source, n) + "_gasSource"), fields.value(own::next_weight),
        fields.scaled(size.label), fields.carried(size.label), computes(fields.renew(label)));
  };
}

}  // namespace selvage::components::fire::coal
