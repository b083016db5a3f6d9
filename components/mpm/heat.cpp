#include "mpm/heat.hpp"

#include <selvage/lookup_table.hpp>

#include "mpm/conduction.hpp"

namespace selvage::components::solids {
namespace {

/// The materials at a node come to one temperature within the step.
struct TouchThermally {
  KOKKOS_FUNCTION void operator()(Point node, InTable<0> specific_heat,
                                  PerMaterial<In<double>> mass, PerMaterial<In<double>> temperature,
                                  PerMaterial<InOut<double>> rate) const {
    double heat = 0;
    double capacity = 0;
    for (int m = 0; m < mass.size(); ++m) {
      capacity += mass(node, m) * specific_heat[m];
      heat += mass(node, m) * specific_heat[m] * temperature(node, m);
    }
    for (int m = 0; m < mass.size(); ++m)
      rate(node, m) += (heat / capacity - temperature(node, m)) / node.dt();
  }
};

struct StepTemperature {
  KOKKOS_FUNCTION void operator()(Point node, In<double> temperature, In<double> rate,
                                  Out<double> next) const {
    next[node] = temperature[node] + node.dt() * rate[node];
  }
};

/// The change counts from before the walls had their say, so that it carries their heat.
struct FindChange {
  KOKKOS_FUNCTION void operator()(Point node, In<double> unbounded, In<double> next,
                                  Out<double> change) const {
    change[node] = next[node] - unbounded[node];
  }
};

struct SampleHeat {
  static constexpr HeavyKernel on_gpu{};
  Weights weights;

  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<Vec3> position,
                                  Optional<ParticleIn<Vec3>> resolution,
                                  Optional<ParticleIn<Tensor>> domain, In<double> change,
                                  In<double> next, ParticleOut<double> warming,
                                  ParticleInOut<Vec3> gradient) const {
    if (weights.is_plain_gimp()) {
      const auto sampled = weights.gimp().sample(cell, p, position[p], resolution, next, change);
      warming[p] = sampled.change[0];
      gradient[p] = sampled.gradient;
      return;
    }
    double total = 0;
    Vec3 sum{};
    const Site site = weights.site_of(cell, p, {position, resolution, domain});
    weights.for_each_node(site, [&](Int3 node, double weight, Vec3 slope) {
      total += weight * change[node];
      sum += next[node] * slope;
    });
    warming[p] = total;
    gradient[p] = Vec3{sum[0], sum[1], weights.is_axisymmetric() ? 0 : sum[2]};
  }
};

struct Warm {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, Optional<ParticleIn<double>> warming,
                                  ParticleInOut<double> temperature, Optional<Fates> fates) const {
    temperature[p] += warming.value_or(p, 0.0);
    if (fates && temperature[p] < 0) (*fates).discard(p);
  }
};

ParticleField<double> warming_of(const Variables& own) { return {own.particles, ".p.warming"}; }

void touch_thermally(Tasks& tasks, const Settings& settings, const std::vector<int>& materials) {
  std::vector<double> specific_heats;
  std::vector<NodeField<double>> temperatures;
  std::vector<NodeField<double>> rates;
  for (const int material : materials) {
    const NodeHeat nodes(settings.variables[material]);
    specific_heats.push_back(settings.materials[material].specific_heat);
    temperatures.push_back(nodes.temperature);
    rates.push_back(nodes.rate);
  }
  const LookupTable<0> table("specific heats", {}, specific_heats,
                             static_cast<int>(materials.size()));
  tasks.kernel("thermal contact", TouchThermally{}, reads(table),
               reads(settings.each(&Variables::node_mass, materials)), reads(temperatures),
               modifies(rates));
}

}  // namespace

Heat::Heat(const Settings& settings, const std::vector<NodeWalls>& walls, bool is_uniform)
    : settings_(settings), walls_(walls) {
  bool is_steady = is_uniform && !settings.meets_fluids();
  for (const Substance& substance : settings.materials) {
    const int material = substance.number;
    is_steady = is_steady && !substance.is_thermal && !walls[material].passes_heat() &&
                !settings.has_loads(material, true);
    if (!settings.conducts_heat && !settings.meets_fluids()) {
      walls[material].ignore_heat("no heat is conducted");
    } else if (substance.specific_heat == 0) {
      walls[material].ignore_heat(substance.description + " has no <specific_heat>");
    } else {
      conducting_.push_back(material);
    }
  }
  if (is_steady) conducting_.clear();
}

double Heat::diffusivity() const {
  double largest = 0;
  for (const int material : conducting_) {
    const Substance& its = settings_.materials[material];
    largest = std::max(
        largest, Conduction::of(settings_, its).conductivity / (its.density * its.specific_heat));
  }
  return largest;
}

void Heat::conduct(Tasks& tasks) const {
  Projection projection(tasks, settings_, "conduct");
  for (const Substance& substance : settings_.materials) {
    const int material = substance.number;
    const Variables& own = settings_.variables[material];
    const NodeHeat nodes(own);
    // The others' heat is spread with their momentum. These have a temperature only to be saved.
    if (std::ranges::count(conducting_, material) == 0) {
      projection.declare(
          material, Conduction{},
          std::tuple(reads(own.mass), reads(own.volume), reads(own.temperature),
                     only_if(false, reads(own.temperature_gradient))),
          std::tuple(reads(own.node_mass), only_if(false, reads(own.external_heat)),
                     computes(nodes.unbounded), computes(nodes.temperature), computes(nodes.rate)));
    }
    walls_[material].set_temperature(tasks, nodes.temperature);
  }
  if (settings_.has_thermal_contact && conducting_.size() > 1)
    touch_thermally(tasks, settings_, conducting_);
  for (const int material : conducting_) {
    const NodeHeat nodes(settings_.variables[material]);
    tasks.kernel("step temperature", StepTemperature{}, on(region::all()), reads(nodes.temperature),
                 reads(nodes.rate), computes(nodes.next));
    walls_[material].set_temperature(tasks, nodes.next);
    tasks.kernel("step temperature", FindChange{}, on(region::all()), reads(nodes.unbounded),
                 reads(nodes.next), computes(nodes.change));
  }
}

void Heat::sample(Tasks& tasks) const {
  for (const int material : conducting_) {
    const Variables& own = settings_.variables[material];
    const NodeHeat nodes(own);
    const Weights weights(settings_, settings_.materials[material], tasks.grid());
    tasks.kernel("sample heat", SampleHeat{weights}, over(own.particles), reads(own.position),
                 weights.resolution_of(own), weights.domain_of(own),
                 reads(nodes.change, weights.halo()), reads(nodes.next, weights.halo()),
                 computes(warming_of(own)), modifies(own.temperature_gradient));
  }
}

void Heat::warm(Tasks& tasks, int material) const {
  const Variables& own = settings_.variables[material];
  const bool conducts = std::ranges::count(conducting_, material) > 0;
  const bool may_overcool = settings_.materials[material].is_thermal || settings_.meets_fluids();
  if (!conducts && !may_overcool) return;
  tasks.kernel("warm", Warm{}, over(own.particles), only_if(conducts, reads(warming_of(own))),
               modifies(own.temperature), only_if(may_overcool, modifies(own.particles)));
}

}  // namespace selvage::components::solids
