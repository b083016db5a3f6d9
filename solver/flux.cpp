// The fluxes that an equation balances.
#include "solver/composite.hpp"

#include <optional>

namespace selvage {
namespace solver {
namespace {

struct Gradient {
  int axis;
  double inverse_spacing;
  double factor;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> gradient) const {
    gradient[p] = factor * ((u[p] - u[p - unit(axis)]) * inverse_spacing);
  }
};

struct TimesCoefficient {
  KOKKOS_FUNCTION void operator()(Point p, In<double> k, InOut<double> flux) const {
    flux[p] *= k[p];
  }
};

void declare_flux(std::vector<Tasks>& levels, const std::string& name, const Equation& equation,
                  const FaceFields& result) {
  std::optional<CompositeMatrix> composite;
  if (levels.size() > 1) composite.emplace(levels, name, equation).find_means_of_u();
  const auto along = [&](int axis, auto member) {
    const auto& flux = result.*member;
    const FaceFields* k = std::get_if<FaceFields>(&equation.k);
    const double factor = k != nullptr ? -1 : -std::get<Vec3>(equation.k)[axis];
    for (Tasks& tasks : levels) {
      tasks.kernel(name + ": flux", Gradient{axis, tasks.grid().inverse_spacing()[axis], factor},
                   within_level(reads(equation.u, halo::faces(unit(axis)))), computes(flux));
    }
    if (composite) composite->correct_gradient(flux, factor);
    for (Tasks& tasks : levels) {
      if (k != nullptr)
        tasks.kernel(name + ": flux", TimesCoefficient{}, reads(k->*member), modifies(flux));
    }
    for (auto tasks = levels.rbegin(); tasks != levels.rend(); ++tasks) average_down(*tasks, flux);
  };
  along(0, &FaceFields::x);
  along(1, &FaceFields::y);
  along(2, &FaceFields::z);
}

}  // namespace
}  // namespace solver

void Solver::flux(const FaceFields& result) const {
  Tasks(tasks_).on_all_levels(name_ + " gives " + result.x.name(), [&](std::vector<Tasks>& levels) {
    solver::declare_flux(levels, name_, equation_, result);
  });
}

}  // namespace selvage
