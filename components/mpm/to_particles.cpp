// From the nodes to the particles, around the kernel of their material's model.
#include <selvage/lookup_table.hpp>

#include "mpm/phases.hpp"
#include "mpm/weights.hpp"

namespace selvage::components::solids {
namespace {

using detail::mpm::StoredFlow;

struct FirstStep {
  double wave_speed;
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Vec3> velocity,
                                  double& step_size) const {
    if (wave_speed > 0)
      step_size = detail::mpm::crossing_time(cell.spacing(), velocity[p], wave_speed);
  }
};

/// With P from the nodes to the particles and Q back, XPIC needs the momentum of Q P v.
struct ReturnToNodes {
  Weights weights;

  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Vec3> position,
                                  Optional<ParticleIn<Vec3>> resolution,
                                  Optional<ParticleIn<Tensor>> domain, ParticleIn<double> mass,
                                  In<Vec3> velocity, ScatterTo<Vec3> momentum) const {
    const Site site = weights.site_of(cell, p, {position, resolution, domain});
    Vec3 mean{};
    weights.for_each_node(site,
                          [&](Int3 node, double weight, Vec3) { mean += weight * velocity[node]; });
    weights.for_each_node(
        site, [&](Int3 node, double weight, Vec3) { momentum.add(node, weight * mass[p] * mean); });
  }
};

/// XPIC gives the particles P of this velocity, in place of their own.
struct Filter {
  KOKKOS_FUNCTION void operator()(Point node, In<double> mass, In<Vec3> velocity, In<Vec3> momentum,
                                  Out<Vec3> filtered) const {
    filtered[node] = 2 * velocity[node] - momentum[node] * (1 / mass[node]);
  }
};

struct Sample {
  static constexpr HeavyKernel on_gpu{};
  Weights weights;

  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Vec3> position,
                                  Optional<ParticleIn<Vec3>> resolution,
                                  Optional<ParticleIn<Tensor>> domain,
                                  ParticleIn<Vec3> own_velocity, In<Vec3> velocity,
                                  In<Vec3> acceleration, Optional<In<Vec3>> filtered,
                                  ParticleOut<StoredFlow> stored) const {
    detail::mpm::Flow flow{};
    Vec3 smooth{};
    const Site site = weights.site_of(cell, p, {position, resolution, domain});
    weights.for_each_node(site, [&](Int3 node, double weight, Vec3 slope) {
      const Vec3 u = velocity[node];
      flow.value += weight * u;
      flow.change += weight * acceleration[node];
      if (filtered) smooth += weight * filtered[node];
      SELVAGE_UNROLL
      for (int n = 0; n < 9; ++n) flow.gradient[n] += u[n / 3] * slope[n % 3];
    });
    Tensor& l = flow.gradient;
    if (weights.is_axisymmetric()) l = {l[0], l[1], 0, l[3], l[4], 0, 0, 0, l[2]};
    if (filtered) {
      const Vec3 change = smooth - own_velocity[p];
      flow.value -= 0.5 * (cell.dt() * flow.change - change);
      flow.change += change * (1 / cell.dt());
    }
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) {
      stored[p][n] = flow.value[n];
      stored[p][3 + n] = flow.change[n];
    }
    SELVAGE_UNROLL
    for (int n = 0; n < 9; ++n) stored[p][6 + n] = l[n];
  }
};

/// The volume of a cell's particles after the step, over what they had at the start of the run.
struct AverageJacobian {
  int increments;

  KOKKOS_FUNCTION void operator()(Point cell, Bins bins, ParticleIn<StoredFlow> stored,
                                  ParticleIn<Tensor> deformation, ParticleIn<double> volume,
                                  Out<double> mean) const {
    double present = 0;
    double initial = least_amount;
    for (int n = 0; n < bins.count(cell); ++n) {
      const Particle p = bins.at(cell, n);
      const double j = determinant(detail::mpm::deformed(
          deformation[p], detail::mpm::flow_of(stored[p]).gradient, cell.dt(), increments));
      if (!(j > 0)) continue;
      const double share = volume[p] / determinant(deformation[p]);
      present += share * j;
      initial += share;
    }
    mean[cell] = present / initial;
  }
};

struct ShowGradient {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<StoredFlow> stored,
                                  ParticleOut<Tensor> gradient) const {
    gradient[p] = detail::mpm::flow_of(stored[p]).gradient;
  }
};

struct DeformDomain {
  Domains domains;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<Tensor> deformation,
                                  ParticleIn<Tensor> size, ParticleInOut<Tensor> domain) const {
    domain[p] = domains.of(deformation[p], size[p]);
  }
};

struct AddPosition {
  double sign;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<Vec3> position,
                                  ParticleInOut<Vec3> total) const {
    total[p] += sign * position[p];
  }
};

struct Glide {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<StoredFlow> stored,
                                  ParticleIn<double> mass, ParticleInOut<Vec3> position,
                                  ParticleInOut<Vec3> velocity, Energies& energies,
                                  double& /*no limit*/) const {
    const Vec3 before = velocity[p];
    const Vec3 after = before + cell.dt() * detail::mpm::flow_of(stored[p]).change;
    position[p] += cell.dt() * before;
    velocity[p] = after;
    energies = {0.5 * mass[p] * dot(after, after), 0};
  }
};

/// Each row has a time, a colour, a shift and a velocity. They are in the order of their times.
struct Insert {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, InTable<0> rows,
                                  ParticleIn<double> colour, ParticleInOut<Vec3> position,
                                  ParticleInOut<Vec3> velocity) const {
    int low = 0;
    for (int count = rows.width() / insertion_columns; count > 1; count -= count / 2) {
      if (rows[(low + count / 2) * insertion_columns] < cell.time()) low += count / 2;
    }
    for (int at = low * insertion_columns; at < rows.width() && rows[at] < cell.time() + cell.dt();
         at += insertion_columns) {
      if (rows[at] < cell.time() || rows[at + 1] != colour[p]) continue;
      position[p] += Vec3{rows[at + 2], rows[at + 3], rows[at + 4]};
      velocity[p] = Vec3{rows[at + 5], rows[at + 6], rows[at + 7]};
    }
  }
};

ParticleField<Vec3> displacement_of(const Variables& own) {
  return {own.particles, "p.displacement"};
}

void sample(Tasks& tasks, const Weights& weights, const Variables& own, bool has_xpic,
            const ParticleField<StoredFlow>& stored) {
  const auto filtered = own.on_nodes<Vec3>(".g.filtered");
  if (has_xpic) {
    const auto momentum = own.on_nodes<Vec3>(".g.returned");
    tasks.kernel("return to nodes", ReturnToNodes{weights}, over(own.particles),
                 reads(own.position), weights.resolution_of(own), weights.domain_of(own),
                 reads(own.mass), reads(own.node_velocity, weights.halo()),
                 scatters(momentum, weights.halo(), AtWall::stay));
    tasks.kernel("filter", Filter{}, on(region::all()), reads(own.node_mass),
                 reads(own.node_velocity), reads(momentum), computes(filtered));
  }
  tasks.kernel("sample", Sample{weights}, over(own.particles), reads(own.position),
               weights.resolution_of(own), weights.domain_of(own), reads(own.velocity),
               reads(own.next_velocity, weights.halo()), reads(own.acceleration, weights.halo()),
               only_if(has_xpic, reads(filtered, weights.halo())), computes(stored));
}

}  // namespace

void start_particles(Tasks& tasks, const Settings& settings, int material, double hottest,
                     const Min<>& step_size) {
  const Variables& own = settings.variables[material];
  const Substance& substance = settings.materials[material];
  const double stiffness = substance.model->first_stiffness(std::max(hottest, 0.0));
  start_from_zero(tasks, own.particles, displacement_of(own));
  tasks.drop_unless_used(displacement_of(own));
  tasks.drop_unless_used(own.domain);
  tasks.kernel("first step", FirstStep{std::sqrt(stiffness / substance.density)},
               over(own.particles), reads(own.velocity), computes(step_size));
}

void move_particles(Tasks& tasks, const Settings& settings, int material,
                    const std::string& complaint, const Min<>& step_size) {
  const Variables& own = settings.variables[material];
  const Substance& substance = settings.materials[material];
  const Weights weights(settings, substance, tasks.grid());
  const auto each = over(own.particles);

  // Plain GIMP samples the nodes within the model's kernel, which saves storing the result.
  const bool has_xpic = settings.has_xpic && !substance.is_rigid;
  const bool stores_flow = !weights.is_plain_gimp() || has_xpic || settings.stabilises_pressure;
  const ParticleField<StoredFlow> stored(own.particles, ".p.flow");
  sample(tasks, weights, own, has_xpic, stored);
  if (!settings.projects_gradients)
    tasks.kernel("show gradient", ShowGradient{}, each, reads(stored), computes(own.gradient));
  const auto cell_j = own.own(CellField<double>(".J", ExtraCells{0}));
  if (settings.stabilises_pressure) {
    tasks.kernel("average volume", AverageJacobian{settings.increments}, reads(own.particles),
                 reads(stored), reads(own.deformation), reads(own.volume), computes(cell_j));
  }

  const double h = dot(tasks.grid().spacing, Vec3::filled(1)) / 3;
  const Viscosity& given = settings.viscosity;
  const Viscosity viscosity{given.linear * h, given.quadratic * h * h, given.spacing * h,
                            given.heats};
  tasks.kernel("displacement", AddPosition{-1}, each, reads(own.position),
               modifies(displacement_of(own)));
  substance.model->move(tasks, {{weights.gimp(), substance.density, settings.increments, viscosity,
                                 substance.erosion, substance.removes_inverted},
                                own.particles,
                                {reads(own.next_velocity, weights.halo()),
                                 reads(own.acceleration, weights.halo()),
                                 weights.resolution_of(own),
                                 only_if(stores_flow, reads(stored)),
                                 only_if(settings.stabilises_pressure, reads(cell_j)),
                                 reads(own.mass),
                                 only_if(substance.is_coloured, reads(own.colour)),
                                 modifies(own.position),
                                 modifies(own.velocity),
                                 modifies(own.deformation),
                                 modifies(own.volume),
                                 modifies(own.stress),
                                 only_if(settings.projects_gradients, modifies(own.gradient)),
                                 only_if(given.spacing > 0, modifies(own.viscous_pressure)),
                                 only_if(substance.is_thermal, modifies(own.temperature)),
                                 only_if(substance.erosion != Erosion::none, modifies(own.failed)),
                                 only_if(!substance.history.empty(), modifies(own.history)),
                                 modifies(own.particles, complaint),
                                 computes(step_size),
                                 computes(own.energies)}});
  tasks.kernel("displacement", AddPosition{1}, each, reads(own.position),
               modifies(displacement_of(own)));
  tasks.kernel("deform domains", DeformDomain{Domains(settings)}, each, reads(own.deformation),
               reads(own.size), modifies(own.domain));
}

void move_rigidly(Tasks& tasks, const Settings& settings, int material, const Min<>& step_size) {
  const Variables& own = settings.variables[material];
  const auto each = over(own.particles);
  const ParticleField<StoredFlow> stored(own.particles, ".p.flow");
  sample(tasks, Weights(settings, settings.materials[material], tasks.grid()), own, false, stored);
  tasks.kernel("displacement", AddPosition{-1}, each, reads(own.position),
               modifies(displacement_of(own)));
  tasks.kernel("glide", Glide{}, each, reads(stored), reads(own.mass), modifies(own.position),
               modifies(own.velocity), computes(own.energies), computes(step_size));
  tasks.kernel("displacement", AddPosition{1}, each, reads(own.position),
               modifies(displacement_of(own)));
}

void insert_particles(Tasks& tasks, const Settings& settings, int material) {
  if (settings.insertions.empty()) return;
  std::multimap<double, const double*> by_time;
  for (std::size_t n = 0; n < settings.insertions.size(); n += insertion_columns)
    by_time.emplace(settings.insertions[n], &settings.insertions[n]);
  std::vector<double> rows;
  for (const auto& [time, row] : by_time) rows.insert(rows.end(), row, row + insertion_columns);
  const Variables& own = settings.variables[material];
  tasks.kernel("insert", Insert{}, over(own.particles),
               reads(LookupTable<0>("insertions", {}, rows, static_cast<int>(rows.size()))),
               reads(own.colour), modifies(own.position), modifies(own.velocity));
}

}  // namespace selvage::components::solids
