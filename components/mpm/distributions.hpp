// Random properties. They depend on the particle alone, and so not on the layout.
#pragma once

#include <selvage/components/mpm/material.hpp>

#include <numbers>

#include "reading.hpp"

namespace selvage::components::solids {

/// `spread` is the half-width, the standard deviation or Weibull's modulus. `variable` parts the
/// draws for the history variables of one particle.
inline double draw(const std::string& distribution, double mean, double spread,
                   const NewParticle& particle, std::size_t variable, int seed = 0) {
  Random random(particle.identity, static_cast<std::int64_t>(variable), seed);
  const double first = random.uniform();
  if (distribution == "uniform") return mean + spread * (2 * first - 1);
  if (distribution == "weibull")
    return mean / std::tgamma(1 + 1 / spread) * std::pow(-std::log(first), 1 / spread);
  if (distribution != "gauss") return mean;
  return std::abs(mean + spread * std::sqrt(-2 * std::log(first)) *
                             std::cos(2 * std::numbers::pi * random.uniform()));
}

/// Adds a history variable from the tags initial_mean_X, initial_std_X and initial_X_distrib.
inline int add_random_history(Material& material, const std::string& name, const Input& block,
                              const std::string& quantity, double fallback) {
  const std::string kind =
      block.choice("initial_" + quantity + "_distrib", {"constant", "gauss"}, "constant");
  const auto mean = block.non_negative<double>("initial_mean_" + quantity, fallback);
  const auto spread = block.non_negative<double>("initial_std_" + quantity, fallback);
  return material.add_history(name,
                              [=, variable = material.history.size()](const NewParticle& particle) {
                                return draw(kind, mean, spread, particle, variable);
                              });
}

}  // namespace selvage::components::solids
