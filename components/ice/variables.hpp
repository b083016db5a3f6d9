// The fields that several phases use, and small kernels on them.
#pragma once

#include "flow/cell_size.hpp"
#include "ice/settings.hpp"
#include "kernels.hpp"

namespace selvage::components::fluids {

// Where a `State` is *conserved*, all its other places are multiplied by the density.

/// Of a fluid, at the end of a step. It is conserved, and all that a step takes from the one
/// before.
inline CellField<State> conserved(const Material& material) {
  return material.field<State>(".state");
}
/// It is conserved, and has all sources but the exchange.
inline CellField<State> lagrangian(const Material& material) {
  return material.field<State>(".lagrangian");
}
/// The sources alone of a solid, whose particles give the rest.
inline CellField<State> impulse(const Material& material) {
  return material.field<State>(".impulse");
}
inline CellField<double> sound_speed(const Material& material) {
  return material.field("speedSound_CC");
}
inline CellField<double> viscosity(const Material& material) { return material.field("viscosity"); }

template <class T = double>
CellField<T> shared(const std::string& name) {
  return {name, ExtraCells{1}};
}
inline CellField<double> pressure() { return shared("press_CC"); }
inline CellField<double> compression() { return shared("delP_Dilatate"); }
inline CellField<double> total_density() { return shared("sum_rho_CC"); }
inline CellField<double> compressibility() { return shared("sumKappa"); }
/// What all materials would fill of a cell at the old pressure. Only solids make that other than 1.
inline CellField<double> filling() { return shared(".filling"); }
/// The volume that the gains of mass have.
inline CellField<double> gained_volume() { return shared(".gained volume"); }

template <class T = double>
using Faces = std::tuple<XFaceField<T>, YFaceField<T>, ZFaceField<T>>;

/// `names` has a '?' for the letter of the axis, which is one of `letters`.
template <class T = double>
Faces<T> faces_named(const std::string& names, const Material* owner = nullptr,
                     const char* letters = "XYZ") {
  const auto named = [&]<class Handle>(int axis) {
    std::string name = names;
    name[name.find('?')] = letters[axis];
    const Handle handle(name, ExtraCells{0});
    return owner != nullptr ? owner->own(handle) : handle;
  };
  return {
    named.template operator()<XFaceField<T>>(0),
    named.template operator()<YFaceField<T>>(1),
    named.template operator()<ZFaceField<T>>(2)
  };
}
inline Faces<> face_velocities(const Material& material) {
  return faces_named("?vel_FCME", &material, "uvw");
}

/// Between the two cells of a face, or the two faces of a cell.
constexpr Halo across(int axis) { return halo::faces(unit(axis)); }
template <int Axis, class T>
auto reads_faces(const Faces<T>& faces) {
  return reads(std::get<Axis>(faces), across(Axis));
}

SELVAGE_FUNCTION double harmonic_mean(double a, double b) { return 2 * a * b / (a + b + 1e-100); }

/// A factor times the density to the power -1, 0 or 1.
SELVAGE_FUNCTION double times_power(double factor, double density, int power) {
  const double raised = factor * (power > 0 ? density : 1);
  return power < 0 ? factor / density : raised;
}

/// Multiplies all but the density by such a power of it.
struct Rescale {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  int power;

  KOKKOS_FUNCTION void operator()(Point p, In<State> from, Out<State> to) const {
    const double density = from.component(p, at::density);
    const double factor = times_power(1, density, power);
    to[p][at::density] = density;
    SELVAGE_UNROLL
    for (int n = 1; n < 6; ++n) to[p][n] = from.component(p, n) * factor;
  }
};

}  // namespace selvage::components::fluids
