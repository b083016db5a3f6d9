// The models `deposition_velocity` and `deposition_enthalpy`: what the walls gain from particles.
#include "arches/walls/heat_transfer.hpp"
#include "arches/walls/sticking.hpp"
#include "reading.hpp"

namespace selvage::components::fire::wall {
namespace {

struct Deposit {
  Sticking sticking;
  double ash[coal::most_classes] = {};  ///< The mass in one particle.

  /// Calls `visit(cell of gas, area, impact, the ash's share of the mass)` for each face.
  template <class Visit>
  SELVAGE_FUNCTION void for_faces(const Point& p, Exposure exposure, double temperature,
                                  const PerMaterial<In<double>>& particles, int n,
                                  const Visit& visit) const {
    const double surface = sticking.of_surface(temperature);
    for (int face = 0; face < 6; ++face) {
      if (!exposure.has(face)) continue;
      const Int3 gas = p + step_over(face);
      const double mass = Sticking::mass(particles, gas, n);
      if (!(mass > 0)) continue;
      visit(gas, face_area(p, face), sticking(particles, gas, n, face ^ 1, surface), ash[n] / mass);
    }
  }
};

struct GrowDeposit {
  static constexpr HeavyKernel on_gpu{};
  /// The places of the fields in their list. Two for each class follow.
  enum : std::uint8_t { velocity, impact_velocity, mass, impact_mass, organics, ashes, flows };
  Deposit deposit;
  double density = 0;
  double share = 1;
  bool keeps_organics = true;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> exposures, In<double> temperature,
                                  PerMaterial<In<double>> particles,
                                  PerMaterial<InOut<double>> fields) const {
    const Exposure exposure{exposures[p]};
    if (exposure.bits == 0) return;
    double volume = 0;
    double lost_volume = 0;
    double lost_mass = 0;
    double lost_ash = 0;
    for (int n = 0; n < particles.size() / Role::count; ++n) {
      double flow = 0;
      double times_size = 0;
      const auto add = [&](const Int3& gas, double area, const Impact& impact, double ash) {
        // The trace gives a clean wall the sizes of the particles beside it.
        const double kept = area * impact.stuck() * (keeps_organics ? 1 : ash) / density + 1e-100;
        const double lost = area * impact.rebounded();
        flow += kept;
        times_size += kept * particles(gas, Role::count * n + Role::size);
        lost_volume += lost / particles(gas, Role::count * n + Role::density);
        lost_mass += lost;
        lost_ash += lost * ash;
      };
      deposit.for_faces(p, exposure, temperature[p], particles, n, add);
      volume += flow;
      fields(p, flows + 2 * n) = relaxed(fields(p, flows + 2 * n), flow, share);
      fields(p, flows + 2 * n + 1) = relaxed(fields(p, flows + 2 * n + 1), times_size, share);
    }
    const double area = exposure.area(p);
    fields(p, velocity) = relaxed(fields(p, velocity), volume / area, share);
    fields(p, impact_velocity) = relaxed(fields(p, impact_velocity), lost_volume / area, share);
    fields(p, mass) = volume * density / volume_of(p);
    fields(p, impact_mass) = lost_mass / volume_of(p);
    fields(p, organics) = lost_mass - lost_ash;
    fields(p, ashes) = lost_ash;
  }
};

struct CoolDeposit {
  static constexpr HeavyKernel on_gpu{};
  Deposit deposit;
  double formation = 0;

  /// In J/kg, with Merrick's heat capacity of ash.
  constexpr double enthalpy(double t) const { return formation - 202849 + t * (593 + 0.293 * t); }

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> exposures, In<double> temperature,
                                  PerMaterial<In<double>> particles,
                                  PerMaterial<InOut<double>> fields) const {
    const Exposure exposure{exposures[p]};
    if (exposure.bits == 0) return;
    double released = 0;
    double carried = 0;
    for (int n = 0; n < particles.size() / Role::count; ++n) {
      const auto add = [&](const Int3& gas, double area, const Impact& impact, double ash) {
        const double arriving = enthalpy(particles(gas, Role::count * n + Role::temperature));
        released += area * impact.stuck() * ash * (arriving - enthalpy(temperature[p]));
        carried += area * impact.stuck() * ash * arriving;
      };
      deposit.for_faces(p, exposure, temperature[p], particles, n, add);
    }
    fields(p, 0) = released / exposure.area(p);
    fields(p, 1) = carried / volume_of(p);
  }
};

template <class Kernel>
class DepositModel final : public Model {
 public:
  DepositModel(const Input& block, Setup& setup, const Kernel& kernel,
               const std::vector<std::string>& labels)
      : kernel_(kernel) {
    if (setup.provides(labels.back())) block.fail("this model is given twice", "Remove one");
    const auto is_rate = [](const Input& model) {
      return is_mistyped(model.get<std::string>("@type"), "rate_deposition");
    };
    if (std::ranges::none_of(setup.block.child("ParticleModels").children("model"), is_rate))
      block.fail("nothing is deposited", "Add a <model> of the type rate_deposition");
    fields_ = Fields(labels, setup);
    kernel_.deposit.sticking = Sticking::read(block, setup, particles_);
    const coal::Coal coal(block);
    for (int n = 0; n < coal::class_count(block); ++n) kernel_.deposit.ash[n] = coal.ash_mass(n);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) fields_.clear(stage);
    if (phase != Phase::end_stage || !stage.is_last()) return;
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.kernel("deposits", kernel_, piece.where, reads(exposures()),
                         stage.read(met_temperature), stage.read_all(particles_, piece.halo),
                         fields_.update(stage));
    }
  }

 private:
  Kernel kernel_;
  Fields fields_;
  std::vector<std::string> particles_;
};

/// Whether a source gives the gas the fuel of the particles that are deposited.
bool releases_organics(const Setup& setup) {
  return std::ranges::any_of(sources_of(setup), [](const Input& source) {
    return is_mistyped(source.get<std::string>("@type"), "coal_gas_devol") &&
           source.find_child("devol_BirthDeath").has_value();
  });
}

}  // namespace

std::unique_ptr<Model> deposition_velocity(const Input& block, Setup& setup) {
  GrowDeposit kernel;
  const std::optional<Input> sides = setup.block.find_child("BoundaryConditions");
  if (const std::optional<Input> walls = sides ? sides->find_child("WallHT") : std::nullopt) {
    kernel.share = read_relaxation(*walls);
    for (const Input& model : walls->children("model")) {
      if (is_mistyped(model.get<std::string>("@type"), "coal_region_ht"))
        kernel.density = coal::Coal(block).ash_density * (1 - loose_porosity(model));
    }
  }
  if (kernel.density == 0) {
    block.fail("this needs the porosity of the deposit",
               "Add a <WallHT> with a <model> of the type coal_region_ht");
  }
  kernel.keeps_organics = !releases_organics(setup);
  const auto label = block.get<std::string>("@label");
  std::vector<std::string> labels{label,
                                  label + "_impact",
                                  "AshMassSrc",
                                  "MassImpactLoss",
                                  "OrganicFlowImpLossWall",
                                  "AshFlowImpLossWall"};
  for (int n = 0; n < coal::class_count(block); ++n)
    labels.insert(labels.end(),
                  {coal::of_class(volume_flows, n), coal::of_class(diameter_flows, n)});
  return std::make_unique<DepositModel<GrowDeposit>>(block, setup, kernel, labels);
}

std::unique_ptr<Model> deposition_enthalpy(const Input& block, Setup& setup) {
  CoolDeposit kernel;
  kernel.formation = coal::Coal(block).ash_enthalpy;
  return std::make_unique<DepositModel<CoolDeposit>>(
      block, setup, kernel,
      std::vector<std::string>{block.get<std::string>("@label"), "AshEnthalpySrc"});
}

}  // namespace selvage::components::fire::wall
