// The viscosity, conductivity and emissivity of ash.
#pragma once

#include <numbers>

#include "arches/coal/coal.hpp"
#include "arches/walls/cells.hpp"

namespace selvage::components::fire::wall {

/// The mass fractions of SiO2, Al2O3, CaO, Fe2O3, Na2O, BaO, TiO2 and MgO.
using Composition = std::array<double, 8>;
Composition read_composition(const Input& block, const char* tag);

/// In Pa s, in Weymann's form.
struct Viscosity {
  double log_factor = 0;
  double energy = 0;

  /// With the constants of the <ParticleProperties>.
  static Viscosity given(const coal::Coal& coal, const Input& asker);
  /// With those of Urbain's model.
  static Viscosity of(const Composition& ash);

  SELVAGE_FUNCTION double operator()(double t) const {
    return 0.1 * t * math::exp(log_factor + 1000 * energy / t);
  }
};

/// Of one layer, in W/(m K): a constant, or Hadley's mixture of oxides and the gas in their pores.
struct Conductivity {
  bool is_constant = true;
  double factor = 1;
  double solid[5] = {};  ///< The coefficients of the powers of the temperature.
  double porosity = 0;
  double contact = 0;  ///< The weight of the limit in which the solid is continuous.
  double melting = 0;  ///< Above this temperature there are no pores.

  static Conductivity porous(const Composition& ash, double porosity, double melting);

  SELVAGE_FUNCTION double operator()(double given, double t) const {
    return factor * math::max(is_constant ? given : mixed(t), 1e-15);
  }
  SELVAGE_FUNCTION double mixed(double t) const {
    const double oxides =
        solid[0] + t * (solid[1] + t * (solid[2] + t * (solid[3] + t * solid[4])));
    if (t > melting) return oxides;
    const double gas = -5.321e-3 + t * (1.209e-4 + t * (-7.022e-8 + t * 2.286e-11));
    const double ratio = oxides / gas;
    const double parallel = 0.85 * porosity;
    const double in_series = porosity - parallel;
    const double loose = (parallel + (1 - parallel) * ratio) / (1 + in_series * (ratio - 1));
    const double joined = ratio * (2 * (1 - porosity) * ratio + 1 + 2 * porosity) /
                          ((2 + porosity) * ratio + 1 - porosity);
    return gas * ((1 - contact) * loose + contact * joined);
  }
};

/// The emissivity of one ash against its temperature and the size of its grains, and how they grow.
struct AshFit {
  /// Two quadratics, whose ratio counts, or a polynomial of the sixth degree. The power of the size
  /// rises fastest, from 0, and then that of the temperature.
  double terms[28];
  double centre[2];  ///< These four scale the temperature and the size.
  double width[2];
  double mean;  ///< These two scale the result.
  double spread;
  /// log10(surface tension / viscosity) = a T^b + c; or the surface tension = a + b T.
  double flow[3];
  double growth[4];
  double smooth[4];  ///< A melt's emissivity is a exp(b T) + c exp(d T).

  SELVAGE_FUNCTION double polynomial(int first, int degree, double t, double size) const {
    const double x = (t - centre[0]) / width[0];
    const double y = (size - centre[1]) / width[1];
    double sum = 0;
    double of_x = 1;
    for (int i = 0; i <= degree; ++i, of_x *= x) {
      double power = of_x;
      for (int j = 0; i + j <= degree; ++j, power *= y) sum += terms[first++] * power;
    }
    return sum;
  }
  SELVAGE_FUNCTION double rational(double t, double size) const {
    return mean + spread * polynomial(0, 2, t, size) / polynomial(6, 2, t, size);
  }
  SELVAGE_FUNCTION double sextic(double t, double size) const {
    return mean + spread * polynomial(0, 6, t, size);
  }
};

/// What comes to a cell of a wall, by class.
struct Arrivals {
  int classes = 0;
  double flow[coal::most_classes] = {};  ///< Of the deposit's volume, in m^3/s.
  double diameter[coal::most_classes] = {};
  double mean_diameter = 0;
  double burial_time = 0;  ///< How long a grain sinters until others cover it.
};

struct Emissivity {
  enum class Kind : std::uint8_t { constant, frenkel, pokluda, by_class, in_stages };
  Kind kind = Kind::constant;
  AshFit fit{};
  Viscosity viscosity;
  double melting = 0;
  double frenkel_constant = 0;
  double further_necks = 0;   ///< By the coordination number.
  double least_diameter = 0;  ///< Of a particle's ash.

  static Emissivity read(const Input& block, const coal::Coal& coal, double melting);

  /// `clean` is that of the wall without a deposit.
  SELVAGE_FUNCTION double operator()(double clean, double t, const Arrivals& ash) const {
    if (kind == Kind::constant || !(ash.mean_diameter > 0)) return clean;
    double value = 0;
    if (kind == Kind::frenkel) {
      value = math::min(of_melt(t), fit.rational(t, frenkel_size(t, ash)));
    } else if (kind == Kind::pokluda) {
      value = ash.mean_diameter > least_diameter
                  ? math::min(of_melt(t), fit.rational(t, pokluda_size(t, ash)))
                  : clean;
      if (t >= melting) value = of_melt(t);
    } else {
      const double hundred_days = 8.64e6;
      value = ash.burial_time < hundred_days ? mean_of_classes(t, ash) : clean;
    }
    return math::max(0, math::min(1, value));
  }

  SELVAGE_FUNCTION static double two_exponentials(const double (&c)[4], double x) {
    return c[0] * math::exp(c[1] * x) + c[2] * math::exp(c[3] * x);
  }
  SELVAGE_FUNCTION double of_melt(double t) const { return two_exponentials(fit.smooth, t); }
  /// How far a surface flows in the time of burial, over the diameter.
  SELVAGE_FUNCTION double sintering(double t, const Arrivals& ash) const {
    const double speed = math::pow(10, fit.flow[0] * math::pow(t, fit.flow[1]) + fit.flow[2]);
    return speed * ash.burial_time / ash.mean_diameter;
  }

  SELVAGE_FUNCTION double frenkel_size(double t, const Arrivals& ash) const {
    const double neck = frenkel_constant * std::sqrt(sintering(t, ash) / 2);
    const double fused = fit.growth[3];
    const double grown = fit.growth[0] * math::pow(1 + neck, fit.growth[1]) + fit.growth[2];
    const double share = (math::min(grown, fused) - 1.0 / 3) / (fused - 1.0 / 3);
    return relaxed(ash.mean_diameter, 3e-3, share);
  }

  SELVAGE_FUNCTION double pokluda_size(double t, const Arrivals& ash) const {
    const double pair = two_exponentials(fit.growth, math::min(2 * sintering(t, ash), 100));
    const double neck = math::pow(math::max(pair - 1.00036, 0) / 0.259027058, 1 / 2.07779744);
    return math::max(5e-6, math::min(300e-6, ash.mean_diameter * (pair + further_necks * neck)));
  }

  /// The share of the way to one sphere, after a surface has flowed so many times a length.
  SELVAGE_FUNCTION double coalescence(double lengths) const {
    const double decades = math::log(lengths) / std::numbers::ln10;
    return 0.5 + 0.5 * std::erf((decades - fit.growth[0]) / (std::numbers::sqrt2 * fit.growth[1]));
  }

  /// Grains join in pairs, and those in pairs again. The result is the volume over the surface.
  SELVAGE_FUNCTION double staged_size(double speed, double time, double d, double flow) const {
    const double volume = std::numbers::pi / 6 * d * d * d;
    const double stage_time = 500 * d / speed;
    const double most_stages = math::log(math::max(2, time * flow / volume)) / std::numbers::ln2;
    const double stages = math::min(math::max(1, time / stage_time), most_stages);
    const double radius = 0.5 * d * math::pow(2, (stages - 1) / 3);
    const double joined = coalescence((time - (stages - 1) * stage_time) * speed / radius);
    const double surface = std::numbers::pi * d * d * relaxed(2, math::pow(4, 1.0 / 3), joined);
    return volume * math::pow(2, stages) / surface;
  }

  /// Grains above the range of the fit are as smooth as a melt.
  SELVAGE_FUNCTION double of_class(double t, double speed, const Arrivals& ash, int n) const {
    const double d = ash.diameter[n];
    if (kind == Kind::by_class) {
      const double joined = coalescence(ash.burial_time * speed / d);
      const double size = d * relaxed(1, math::pow(6, 1.0 / 3), joined);
      return size < 400e-6 ? fit.sextic(t, math::max(size, 5e-6)) : 1;
    }
    const double size = staged_size(speed, ash.burial_time, d, ash.flow[n]);
    return size < 3999e-6 ? fit.sextic(math::log(t), math::log(math::max(size, 10e-6))) : 1;
  }

  SELVAGE_FUNCTION double mean_of_classes(double t, const Arrivals& ash) const {
    const double melt = of_melt(t);
    if (t >= melting) return melt;
    const double speed = (fit.flow[0] + fit.flow[1] * t) / viscosity(t);
    double sum = 0;
    double flow = 0;
    for (int n = 0; n < ash.classes; ++n) {
      if (!(ash.diameter[n] > 0)) continue;
      sum += ash.flow[n] * math::min(melt, of_class(t, speed, ash, n));
      flow += ash.flow[n];
    }
    return sum / flow;
  }
};

/// The fits for one kind, by the name of the coal.
const std::vector<std::pair<std::string, AshFit>>& ash_fits(Emissivity::Kind kind);

}  // namespace selvage::components::fire::wall
