// What the pressure, gravity and heating do to a material within its cell.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

/// The lighter cell's pressure counts more, so that a face between water and air has the air's.
template <class Density>
SELVAGE_FUNCTION double on_face(const In<double>& pressure, const In<Density>& density,
                                const Int3& face, int axis) {
  const Int3 low = shifted(face, axis, -1);
  const double below = density.component(low, 0);
  const double above = density.component(face, 0);
  return (pressure[face] * below + pressure[low] * above) * math::reciprocal(below + above);
}

/// The total density is a field of its own, or else leads the `State` of the only material.
template <class Density>
struct Push {
  static constexpr HeavyKernel on_gpu{.registers = 80};
  Vec3 inverse_spacing;
  Vec3 fixed_gradient;
  Vec3 gravity;
  double kept;        ///< 1 if the result is the whole state, and 0 for its change alone.
  double work_heats;  ///< One over the specific heat, or 0.

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<double> fraction, In<double> working,
                                  In<double> sound, In<double> pressure, In<Density> total_density,
                                  In<double> compression, Out<State> result) const {
    const double density = start.component(p, at::density);
    const double mass = kept * density;
    result[p][at::density] = mass;
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double gradient = (on_face(pressure, total_density, shifted(p, axis, 1), axis) -
                               on_face(pressure, total_density, p, axis)) *
                              inverse_spacing[axis];
      result[p][at::velocity + axis] =
          mass * start.component(p, at::velocity + axis) +
          p.dt() * (fraction[p] * (fixed_gradient[axis] - gradient) + mass * gravity[axis]);
    }
    const double volume = start.component(p, at::volume);
    const double shrinking = volume * compression[p] * math::reciprocal(sound[p] * sound[p]);
    result[p][at::temperature] = mass * start.component(p, at::temperature) +
                                 work_heats * working[p] * pressure[p] * shrinking;
    result[p][at::volume] = density * volume - fraction[p] * shrinking;
  }
};

struct Multiply {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<double> a, In<double> b, Out<double> product) const {
    product[p] = a[p] * b[p];
  }
};

struct Heat {
  static constexpr HeavyKernel on_gpu{};
  double rate;
  double starts;
  double ends;
  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<double> fraction,
                                  InOut<State> state) const {
    if (p.time() >= starts && p.time() <= ends && fraction[p] > 0.001)
      state[p][at::temperature] += rate * p.dt() * start.component(p, at::density);
  }
};

struct ShowFacePressure {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  KOKKOS_FUNCTION void operator()(Point p, In<double> pressure, In<double> density,
                                  Out<double> shown) const {
    shown[p] = on_face(pressure, density, p, axis);
  }
};

struct ShowSources {
  static constexpr HeavyKernel on_gpu{};
  double volume;
  double specific_heat;
  KOKKOS_FUNCTION void operator()(Point p, In<State> start, In<State> result, Out<Vec3> momentum,
                                  Out<double> energy) const {
    const State change = volume * (result[p] - result.component(p, at::density) * start[p]);
    momentum[p] = Vec3{change[1], change[2], change[3]};
    energy[p] = specific_heat * change[at::temperature];
  }
};

}  // namespace

void add_forces(Tasks& tasks, const Settings& settings, const Sides& sides) {
  for (const Material& material : settings.mixture.materials) {
    const Properties& own = settings.of(material);
    const CellField<State> result = material.is_solid ? impulse(material) : lagrangian(material);
    const bool is_rescaled = settings.solids > 0 && own.does_work;
    const CellField<double> working =
        is_rescaled ? material.field(".working volume") : material.fraction();
    if (is_rescaled)
      tasks.kernel("working volume", Multiply{}, reads(material.fraction()), reads(filling()),
                   computes(working));
    const auto declare = [&]<class Density>(const CellField<Density>& density) {
      const Push<Density> push{inverse_spacing(tasks.grid()), settings.fixed_gradient,
                               settings.gravity, material.is_solid ? 0.0 : 1.0,
                               own.does_work ? 1 / material.specific_heat : 0};
      tasks.kernel("push", push, reads(material.start()), reads(material.fraction()),
                   reads(working), reads(sound_speed(material)), reads(pressure(), halo::faces(1)),
                   reads(density, halo::faces(1)), reads(compression()), computes(result));
    };
    settings.count() == 1 ? declare(material.start()) : declare(total_density());
    if (!material.is_solid) add_diffusion(tasks, settings, sides, material);
    if (own.heating != 0) {
      tasks.kernel("heat",
                   Heat{own.heating / material.specific_heat, settings.heating_starts,
                        settings.heating_ends},
                   reads(material.start()), reads(material.fraction()), modifies(result));
    }
    tasks.kernel("show sources", ShowSources{cell_volume(tasks.grid()), material.specific_heat},
                 reads(material.start()), reads(result),
                 computes(material.field<Vec3>("mom_source_CC")),
                 computes(material.field("intE_source_CC")));
  }
  for_each_axis([&](auto axis) {
    tasks.kernel("show face pressure", ShowFacePressure{axis}, reads(pressure(), across(axis)),
                 reads(total_density(), across(axis)),
                 computes(std::get<axis>(faces_named("press?_FC"))));
  });
}

}  // namespace selvage::components::fluids
