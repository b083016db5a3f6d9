// The pressure at which the face velocities leave the cells just full.
#include "ice/profiles.hpp"

namespace selvage::components::fluids {
namespace {

constexpr double pressure_floor = 1e-12;

SELVAGE_FUNCTION double convergence_of(const Courants<Point>& flow) {
  return (flow.low[0] - flow.high[0]) + (flow.low[1] - flow.high[1]) + (flow.low[2] - flow.high[2]);
}

struct ConvergeAlone {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, In<double> v, In<double> w,
                                  Out<double> excess) const {
    excess[p] = convergence_of({p, inverse_spacing, u, v, w});
  }
};

/// The explicit step of one fluid, which needs no field for the excess.
struct CompressAlone {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, In<double> v, In<double> w,
                                  In<double> compressibility, In<double> before,
                                  Out<double> compression, Out<double> pressure) const {
    const double change = convergence_of({p, inverse_spacing, u, v, w}) / compressibility[p];
    compression[p] = change;
    pressure[p] = math::max(pressure_floor, before[p] + change);
  }
};

struct AddInflow {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  static constexpr bool in_lanes = true;
  Vec3 inverse_spacing;
  TroubleCode code;
  double most_outflow;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<Profile> fraction, In<double> u, In<double> v,
                                  In<double> w, InOut<double> excess, ValueAt<P>& trouble) const {
    const Courants flow(p, inverse_spacing, u, v, w);
    excess[p] += flow.inflow_of(fraction, p);
    trouble = code.unless(!(flow.outflow() > most_outflow), Trouble::outflow, p);
  }
};

/// The share of each cell by which the materials would overfill it, and the profiles of their
/// fractions.
struct Excess {
  CellField<double> field;
  std::vector<CellField<Profile>> fractions = {};
};

Excess find_excess(Tasks& tasks, const Settings& settings, const std::string& name) {
  Excess excess{shared(name)};
  const Vec3 inverse = inverse_spacing(tasks.grid());
  if (settings.is_alone()) {
    const Faces<> flow = face_velocities(settings.mixture.materials.front());
    tasks.kernel("divergence", ConvergeAlone{inverse}, reads_faces<0>(flow), reads_faces<1>(flow),
                 reads_faces<2>(flow), computes(excess.field));
    return excess;
  }
  tasks.kernel("no inflow yet", Fill<double>{}, computes(excess.field));
  for (const Material& material : settings.mixture.materials) {
    const Faces<> flow = face_velocities(material);
    excess.fractions.push_back(reconstruct_fraction(tasks, settings, material, name + " profile"));
    const AddInflow kernel{inverse, TroubleCode(tasks), settings.implicit ? HUGE_VAL : 1};
    tasks.kernel("add inflow", kernel, reads(excess.fractions.back(), halo::faces(1)),
                 reads_faces<0>(flow), reads_faces<1>(flow), reads_faces<2>(flow),
                 modifies(excess.field),
                 computes(settings.implicit ? Min<>(name + " unchecked") : first_trouble()));
  }
  return excess;
}

struct Residual {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<double> excess, Optional<In<double>> gained,
                                  In<double> compressibility, In<double> correction,
                                  Optional<In<std::int32_t>> is_covered, Out<double> residual,
                                  double& largest) const {
    const double value = excess[p] + gained.value_or(p, 0.0) - compressibility[p] * correction[p];
    residual[p] = is_covered.value_or(p, 0) == 0 ? value : 0;
    largest = std::abs(residual[p]);
  }
};

/// The matrix's coefficient on a face: what all materials carry through it for a unit of the
/// gradient.
struct Conductance {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  static constexpr bool in_lanes = true;
  int axis;
  double inverse_spacing;

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, PerMaterial<In<double>> mobility,
                                  PerMaterial<In<double>> velocity,
                                  PerMaterial<In<Profile>> fraction,
                                  Out<double> conductance) const {
    ValueAt<P> total = 0;
    for (int m = 0; m < mobility.size(); ++m) {
      const ValueAt<P> share =
          fraction.size() == 0
              ? ValueAt<P>(1)
              : slab_of(fraction[m], p, axis, velocity(p, m) * p.dt() * inverse_spacing);
      total += math::abs(share) * mobility(p, m);
    }
    conductance[p] = p.dt() * p.dt() * total;
  }
};

struct CorrectVelocity {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<double> mobility, In<double> flux,
                                  In<double> conductance, InOut<double> velocity) const {
    velocity[p] += p.dt() * mobility[p] * flux[p] / (conductance[p] + 1e-290);
  }
};

struct AddTo {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<double> change, InOut<double> total) const {
    total[p] += change[p];
  }
};

/// `change` is the excess, or else the pressure's whole correction.
template <bool IsImplicit>
struct Compress {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  KOKKOS_FUNCTION void operator()(Point p, In<double> change, Optional<In<double>> gained,
                                  In<double> compressibility, In<double> before,
                                  Out<double> compression, Out<double> pressure) const {
    const double stiffness = 1 / compressibility[p];
    const double by_gains = gained.value_or(p, 0.0) * stiffness;
    const double by_flow = IsImplicit ? change[p] - by_gains : change[p] * stiffness;
    compression[p] = by_flow;
    pressure[p] = math::max(pressure_floor, before[p] + by_gains + by_flow);
  }
};

struct Scale {
  static constexpr HeavyKernel on_gpu{};
  double factor;
  KOKKOS_FUNCTION void operator()(Point p, In<double> from, Out<double> to) const {
    to[p] = factor * from[p];
  }
};

struct ShowGainedPressure {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, Optional<In<double>> gained, In<double> compressibility,
                                  Out<double> shown) const {
    shown[p] = gained.value_or(p, 0.0) / compressibility[p];
  }
};

struct ShowYielded {
  static constexpr HeavyKernel on_gpu{};
  double volume;
  KOKKOS_FUNCTION void operator()(Point p, In<double> compressibility, In<double> correction,
                                  Out<double> shown) const {
    shown[p] = volume * compressibility[p] * correction[p];
  }
};

CellField<double> correction() { return {"sum_imp_delP", ExtraCells{0}}; }

/// Also computes its largest magnitude, under the same name.
CellField<double> find_residual(Tasks& tasks, const Settings& settings, const Excess& excess,
                                const std::string& name) {
  CellField<double> residual(name, ExtraCells{0});
  tasks.kernel("residual", Residual{}, reads(excess.field),
               only_if(settings.mixture.has_gains, reads(gained_volume())),
               reads(compressibility()), reads(correction()),
               only_if(tasks.levels().size() > 1, reads(covered())), computes(residual),
               computes(Max<>(name + " norm")));
  return residual;
}

/// One step of Newton's method, in which the fractions on the faces stay as they are.
void correct(Tasks& tasks, const Settings& settings, const Sides& sides,
             const std::vector<Faces<>>& mobilities, const Convergence& convergence) {
  const Excess excess = find_excess(tasks, settings, ".excess");
  const CellField<double> residual = find_residual(tasks, settings, excess, ".residual");
  const Faces<> conductance = faces_named(".? conductance");
  const Faces<> flux = faces_named(".? correcting flux");
  const std::vector<Faces<>> velocities = settings.each(face_velocities);
  for_each_axis([&](auto axis) {
    const auto along = [&](const std::vector<Faces<>>& list) {
      std::vector<std::tuple_element_t<axis, Faces<>>> fields;
      fields.reserve(list.size());
      for (const Faces<>& faces : list) fields.push_back(std::get<axis>(faces));
      return fields;
    };
    const bool is_mixed = !excess.fractions.empty();
    tasks.kernel(
        "conductance", Conductance{axis, inverse_spacing(tasks.grid())[axis]},
        reads(along(mobilities)), reads(along(velocities)),
        only_if(is_mixed, reads(is_mixed ? excess.fractions : std::vector{shared<Profile>(".none")},
                                across(axis))),
        computes(std::get<axis>(conductance)));
  });
  const CellField<double> change(".pressure change", sides.correction_walls());
  tasks.kernel("no change yet", Fill<double>{}, computes(change));
  const Solver solver(tasks, "pressure",
                      {change, std::make_from_tuple<FaceFields>(conductance), compressibility()},
                      convergence);
  solver.solve(residual);
  solver.flux(std::make_from_tuple<FaceFields>(flux));
  tasks.kernel("correct pressure", AddTo{}, reads(change), modifies(correction()));
  for_each_axis([&](auto axis) {
    for (int m = 0; m < settings.count(); ++m) {
      tasks.kernel("correct velocities", CorrectVelocity{}, reads(std::get<axis>(mobilities[m])),
                   reads(std::get<axis>(flux)), reads(std::get<axis>(conductance)),
                   modifies(std::get<axis>(velocities[m])));
    }
  });
}

void average_down_flow(Tasks& tasks, const Settings& settings, const std::string& name) {
  if (tasks.levels().size() == 1) return;
  tasks.on_all_levels(name, [&](std::vector<Tasks>& levels) {
    for (auto level = levels.rbegin(); level != levels.rend(); ++level) {
      average_down(*level, correction());
      for (const Faces<>& faces : settings.each(face_velocities))
        for_each_axis([&](auto axis) { average_down(*level, std::get<axis>(faces)); });
    }
  });
}

void solve_for_pressure(Tasks& tasks, const Settings& settings, const Sides& sides,
                        const Implicit& implicit) {
  const std::vector<Faces<>> mobilities = find_mobilities(tasks, settings, sides);
  tasks.kernel("no change yet", Fill<double>{}, computes(correction()));
  average_down_flow(tasks, settings, "agree on the flow");
  const Until settled = until([limit = implicit.tolerance](double norm) { return norm <= limit; },
                              Max<>(".remainder norm"));
  const bool redoes = implicit.passes_before_redo < implicit.most_passes;
  const Until without_redo =
      implicit.most_passes == 1 ? settled.at_most(1) : settled.or_fail_after(implicit.most_passes);
  const Until end = redoes
                        ? settled.or_redo_after(implicit.passes_before_redo, settings.redo_rule())
                        : without_redo;
  tasks.repeat("fill the cells", end, [&] {
    correct(tasks, settings, sides, mobilities, implicit.convergence);
    find_residual(tasks, settings, find_excess(tasks, settings, ".remaining excess"), ".remainder");
  });
  average_down_flow(tasks, settings, "agree on the pressure");
  tasks.kernel("show residual", ShowYielded{cell_volume(tasks.grid())}, reads(compressibility()),
               reads(correction()), computes(shared("term2")));
  tasks.kernel("show residual", Scale{cell_volume(tasks.grid())},
               reads(CellField<double>(".remainder", ExtraCells{0})), computes(shared("rhs")));
}

}  // namespace

void find_pressure(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const auto gained = only_if(settings.mixture.has_gains, reads(gained_volume()));
  const auto compress = [&](const auto& kernel, const CellField<double>& change) {
    tasks.kernel("compress", kernel, reads(change), gained, reads(compressibility()),
                 reads(settings.mixture.pressure), computes(compression()), computes(pressure()));
  };
  if (settings.implicit) {
    solve_for_pressure(tasks, settings, sides, *settings.implicit);
    compress(Compress<true>{}, correction());
  } else if (settings.is_alone()) {
    const Faces<> flow = face_velocities(settings.mixture.materials.front());
    tasks.kernel("compress", CompressAlone{inverse_spacing(tasks.grid())}, reads_faces<0>(flow),
                 reads_faces<1>(flow), reads_faces<2>(flow), reads(compressibility()),
                 reads(settings.mixture.pressure), computes(compression()), computes(pressure()));
  } else {
    compress(Compress<false>{}, find_excess(tasks, settings, ".excess").field);
  }
  tasks.kernel("side", Scale{1}, on(region::extra()), reads(settings.mixture.pressure),
               computes(pressure()));
  sides.apply_to_pressure(tasks, pressure());
  tasks.kernel("show pressure", ShowGainedPressure{}, gained, reads(compressibility()),
               computes(shared("delP_MassX")));
}

}  // namespace selvage::components::fluids
