#include "mpm/measures.hpp"

namespace selvage::components::solids {
namespace {

/// The mass, the volume, the kinetic energy, the momentum and the first moment. One pass finds all.
using Totals = Vec<double, 9>;

struct SumTotals {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double> mass,
                                  ParticleIn<double> volume, ParticleIn<Vec3> position,
                                  ParticleIn<Vec3> velocity, Totals& totals) const {
    const Vec3 momentum = mass[p] * velocity[p];
    const Vec3 moment = mass[p] * position[p];
    totals = {mass[p],     volume[p],   0.5 * dot(momentum, velocity[p]),
              momentum[0], momentum[1], momentum[2],
              moment[0],   moment[1],   moment[2]};
  }
};

struct NameTotals {
  bool has_mass;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Totals totals, double& mass, double& volume,
                                  double& kinetic, Vec3& momentum, Vec3& moment) const {
    mass = has_mass ? totals[0] : 0;
    volume = totals[1];
    kinetic = totals[2];
    momentum = {totals[3], totals[4], totals[5]};
    moment = {totals[6], totals[7], totals[8]};
  }
};

struct NameStrainEnergy {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Energies energies, double& strain) const {
    strain = energies[1];
  }
};

struct AddUp {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double before, double change,
                                  double& after) const {
    after = before + change;
  }
};

struct StartFromZero {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double& value) const { value = 0; }
};

struct ThermalEnergy {
  double specific_heat;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double> mass,
                                  ParticleIn<double> temperature, double& energy) const {
    energy = mass[p] * specific_heat * temperature[p];
  }
};

struct WeighByVolume {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double> volume,
                                  ParticleIn<Tensor> values, double total_volume,
                                  Tensor& mean) const {
    mean = values[p] * (volume[p] / total_volume);
  }
};

struct AddAll {
  KOKKOS_FUNCTION void operator()(Point node, PerMaterial<In<double>> each,
                                  Out<double> total) const {
    double sum = 0;
    for (int m = 0; m < each.size(); ++m) sum += each(node, m);
    total[node] = sum;
  }
};

template <class T>
struct AverageAll {
  KOKKOS_FUNCTION void operator()(Point node, PerMaterial<In<double>> weight,
                                  PerMaterial<In<T>> each, Out<T> mean) const {
    double total = 0;
    T sum{};
    for (int m = 0; m < each.size(); ++m) {
      total += weight(node, m);
      sum += weight(node, m) * each(node, m);
    }
    mean[node] = sum * (1 / total);
  }
};

/// The fields of all materials together, under the plain names.
void merge_materials(Tasks& tasks, const Settings& settings) {
  const auto masses = settings.each(&Variables::node_mass);
  const auto volumes = settings.each(&Variables::node_volume);
  const ExtraCells none{0};
  tasks.kernel("all materials", AddAll{}, reads(masses),
               computes(NodeField<double>("g.mass", none)));
  tasks.kernel("all materials", AddAll{}, reads(volumes),
               computes(NodeField<double>("g.volume", none)));
  tasks.kernel("all materials", AverageAll<Tensor>{}, reads(volumes),
               reads(settings.each(&Variables::node_stress)),
               computes(NodeField<Tensor>("g.stressFS", none)));
  tasks.kernel("all materials", AverageAll<Vec3>{}, reads(masses),
               reads(settings.each(&Variables::node_velocity)),
               computes(NodeField<Vec3>("g.velocity", none)));
  tasks.kernel("all materials", AverageAll<double>{}, reads(masses),
               reads(settings.each(&Variables::unbounded_temperature)),
               computes(NodeField<double>("g.temperature", none)));
}

struct ForceOnSide {
  KOKKOS_FUNCTION void operator()(Point node, In<Vec3> force, Vec3& total) const {
    total = -force[node];
  }
};

/// The force that the nodes' stress would give, and their area. Each has half a cell's depth.
using Contacting = Vec<double, 4>;

struct StressOnSide {
  Face face;
  KOKKOS_FUNCTION void operator()(Point node, In<double> volume, In<Tensor> stress,
                                  Contacting& sums) const {
    if (volume[node] == least_amount) return;
    const double area = 2 * volume[node] / node.spacing()[axis_of(face)];
    const Vec3 force = column_of(stress[node], axis_of(face)) * (is_high(face) ? area : -area);
    sums = {force[0], force[1], force[2], area};
  }
};

struct NameTraction {
  int axis;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Contacting sums, Vec3 force, Vec3& traction,
                                  double& area) const {
    traction = Vec3{sums[0], sums[1], sums[2]} * (1 / (sums[3] + least_amount));
    area = std::abs(traction[axis]) > 1e-6 ? force[axis] / traction[axis] : sums[3];
  }
};

struct ShowHistory {
  int index;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleIn<double[]> history,
                                  ParticleOut<double> value) const {
    value[p] = history(p, index);
  }
};

struct ShowEdges {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Tensor> deformation,
                                  ParticleIn<Tensor> size, ParticleOut<Tensor> edges) const {
    Tensor initial = size[p];
    SELVAGE_UNROLL
    for (int n = 0; n < 9; ++n) initial[n] *= cell.spacing()[n / 3];
    edges[p] = product(deformation[p], initial);
  }
};

void show_particles(Tasks& tasks, const Settings& settings) {
  for (const Substance& substance : settings.materials) {
    const Variables& own = settings.variables[substance.number];
    tasks.kernel("show edges", ShowEdges{}, over(own.particles), reads(own.deformation),
                 reads(own.size), computes(ParticleField<Tensor>(own.particles, "p.scalefactor")));
    for (int index = 0; index < std::ssize(substance.history); ++index) {
      const std::string& name = substance.history[index].name;
      if (name.empty()) continue;
      tasks.kernel("show history", ShowHistory{index}, over(own.particles), reads(own.history),
                   computes(ParticleField<double>(own.particles, name)));
    }
  }
}

void measure_side(Tasks& tasks, const Settings& settings, Face face) {
  const Sum<Vec3> force("BndyForce_" + label_of(face));
  const Sum<Contacting> sums(".contacting " + label_of(face));
  for (const Variables& own : settings.variables) {
    tasks.kernel("force on side", ForceOnSide{}, on(region::side(face)), reads(own.force),
                 computes(force));
    tasks.kernel("stress on side", StressOnSide{face}, on(region::side(face)),
                 reads(own.node_volume), reads(own.node_stress), computes(sums));
  }
  tasks.kernel("traction", NameTraction{axis_of(face)}, on_first_cell(tasks), reads(sums),
               reads(force), computes(Sum<Vec3>("BndyTraction_" + label_of(face))),
               computes(Sum<>("BndyContactArea_" + label_of(face))));
}

}  // namespace

void start_measures(Tasks& tasks, const Settings& settings) {
  tasks.kernel("no work yet", StartFromZero{}, on_first_cell(tasks),
               computes(Sum<>("AccStrainEnergy")));
  show_particles(tasks, settings);
}

void measure_start_of_step(Tasks& tasks, const Settings& settings) {
  for (const Face face : settings.traction_faces) measure_side(tasks, settings, face);
  if (settings.count() > 1) merge_materials(tasks, settings);
  for (const Substance& substance : settings.materials) {
    const Variables& own = settings.variables[substance.number];
    if (substance.specific_heat == 0) continue;
    own.for_total_and_own([&](const auto& chosen) {
      tasks.kernel("thermal energy", ThermalEnergy{substance.specific_heat}, over(own.particles),
                   reads(own.mass), reads(own.temperature),
                   computes(chosen(Sum<>("ThermalEnergy"))));
    });
  }
}

void measure_end_of_step(Tasks& tasks, const Settings& settings) {
  const Sum<> strain_energy("StrainEnergy");
  const Sum<> volume("TotalVolumeDeformed");
  for (const Variables& own : settings.variables) {
    const auto totals = own.own(Sum<Totals>(".totals"));
    tasks.kernel("totals", SumTotals{}, over(own.particles), reads(own.mass), reads(own.volume),
                 reads(own.position), reads(own.velocity), computes(totals));
    own.for_total_and_own([&](const auto& chosen) {
      tasks.kernel("totals", NameTotals{settings.coupling != Coupling::rigid}, on_first_cell(tasks),
                   reads(totals), computes(chosen(Sum<>("TotalMass"))), computes(chosen(volume)),
                   computes(chosen(Sum<>("KineticEnergy"))),
                   computes(chosen(Sum<Vec3>("TotalMomentum"))),
                   computes(chosen(Sum<Vec3>("CenterOfMassPosition"))));
      tasks.kernel("strain energy", NameStrainEnergy{}, on_first_cell(tasks), reads(own.energies),
                   computes(chosen(strain_energy)));
      for (const auto& [name, field] :
           {std::pair("MeanStress", own.stress), {"MeanDeformation", own.deformation}}) {
        tasks.kernel("mean", WeighByVolume{}, over(own.particles), reads(own.volume), reads(field),
                     reads(chosen(volume)), computes(chosen(Sum<Tensor>(name))));
      }
    });
  }
  const Sum<> work("AccStrainEnergy");
  tasks.drop_unless_used(work);
  tasks.kernel("strain energy", AddUp{}, on_first_cell(tasks), reads(old(work)),
               reads(strain_energy), computes(work));
  show_particles(tasks, settings);
}

}  // namespace selvage::components::solids
