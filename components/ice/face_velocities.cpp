// The velocities that carry the materials through the faces.
#include "ice/exchange.hpp"

namespace selvage::components::fluids {
namespace {

/// A face's value is `carried` times the cells' mean velocity, and more that depends on the
/// material.
struct Terms {
  double carried;
  double pushed;  ///< Times the step's acceleration by the pressure and by gravity.
  double mobile;  ///< Times the specific volume.
};

template <int Most>
struct OnFaces {
  static constexpr HeavyKernel on_gpu{.registers = Most <= 2 ? 64 : 128};
  int axis;
  double inverse_spacing;
  double gravity;
  Rates<Most> rates;
  Terms terms[Most] = {};

  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<State>> start,
                                  PerMaterial<In<double>> fraction, In<double> pressure,
                                  PerMaterial<Out<double>> result) const {
    const int count = count_within<Most>(start.size());
    const Int3 low{p[0] - (axis == 0 ? 1 : 0), p[1] - (axis == 1 ? 1 : 0),
                   p[2] - (axis == 2 ? 1 : 0)};
    const double gradient = (pressure[p] - pressure[low]) * inverse_spacing;
    double value[Most][1];
    double volume[Most];
    double share[Most];
    for (int m = 0; m < count; ++m) {
      const In<State> own = start[m];
      const double below = own.component(low, at::density);
      const double above = own.component(p, at::density);
      const double mean = (below * own.component(low, at::velocity + axis) +
                           above * own.component(p, at::velocity + axis)) /
                          (below + above);
      volume[m] = harmonic_mean(own.component(low, at::volume), own.component(p, at::volume));
      share[m] = Most > 1 ? 0.5 * p.dt() * (fraction(low, m) + fraction(p, m)) : 0;
      value[m][0] = terms[m].carried * mean +
                    terms[m].pushed * p.dt() * (gravity - volume[m] * gradient) +
                    terms[m].mobile * volume[m];
    }
    double pull[Most][Most];
    for (int m = 0; m < count; ++m) {
      for (int n = 0; n < count; ++n) pull[m][n] = rates.of[m][n] * volume[m] * share[n];
    }
    relax(count, pull, value);
    for (int m = 0; m < count; ++m) result(p, m) = value[m][0];
  }
};

/// For some materials, with their exchange if those are all.
void declare(Tasks& tasks, const Settings& settings, const char* name,
             std::span<const Material> materials, const std::vector<Faces<>>& results,
             bool is_mobility) {
  const int count = static_cast<int>(materials.size());
  std::vector<CellField<State>> starts;
  std::vector<CellField<double>> fractions;
  for (const Material& material : materials) {
    starts.push_back(material.start());
    fractions.push_back(material.fraction());
  }
  with_capacity(count, [&](auto most) {
    for_each_axis([&](auto axis) {
      OnFaces<decltype(most)::value> kernel{axis,
                                            inverse_spacing(tasks.grid())[axis],
                                            settings.gravity[axis],
                                            {settings.momentum_exchange, count}};
      std::vector<std::tuple_element_t<axis, Faces<>>> fields;
      for (int m = 0; m < count; ++m) {
        const bool is_pushed = !materials[m].is_solid || !settings.has_rigid_solids;
        kernel.terms[m] = is_mobility ? Terms{0, 0, 1} : Terms{1, is_pushed ? 1.0 : 0.0, 0};
        fields.push_back(std::get<axis>(results[m]));
      }
      tasks.kernel(name, kernel, reads(starts, across(axis)),
                   only_if(count > 1, reads(fractions, across(axis))),
                   reads(settings.mixture.pressure, across(axis)), computes(fields));
    });
  });
}

}  // namespace

void find_face_velocities(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const std::vector<Material>& materials = settings.mixture.materials;
  declare(tasks, settings, "face velocities", materials, settings.each(face_velocities), false);
  for (const Material& material : materials) {
    sides.hold(tasks, material, face_velocities(material), false);
    declare(tasks, settings, "show face velocities", {&material, 1},
            {faces_named("?vel_FC", &material, "uvw")}, false);
  }
}

std::vector<Faces<>> find_mobilities(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const std::vector<Material>& materials = settings.mixture.materials;
  std::vector<Faces<>> mobilities =
      settings.each([](const Material& material) { return faces_named("sp_vol?_FC", &material); });
  declare(tasks, settings, "mobilities", materials, mobilities, true);
  for (const Material& material : materials)
    sides.hold(tasks, material, mobilities[material.number], true);
  return mobilities;
}

}  // namespace selvage::components::fluids
