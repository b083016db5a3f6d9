// Uintah's DDT1: an explosive burns at its surface and in its cracks, and detonates above a
// pressure (Peterson and Wight, Combust. Flame 159 (2012), 2491-2499).
#include "ice/models/flame.hpp"

namespace selvage::components::fluids {
namespace {

/// The values of `burning`.
constexpr double warming = 1;
constexpr double conductive = 2;
constexpr double convective = 3;

struct FindCracks {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, Bins bins, ParticleIn<double> radius,
                                  In<double> pressure, Out<double> is_cracked) const {
    double widest = 0;
    for (int n = 0; n < bins.count(p); ++n) widest = math::max(widest, radius[bins.at(p, n)]);
    // Belyaev's criterion for a flame to enter a crack.
    is_cracked[p] = widest > 0 && widest * widest * math::pow(pressure[p], 2.84) > 8e8 ? 1 : 0;
  }
};

struct Regimes {
  double least_pressure;
  double detonation_pressure;
};

/// Finds what a cell's neighbours allow.
struct Ignite {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Regimes regimes;
  Ignition ignition;

  KOKKOS_FUNCTION void operator()(Point p, In<double> shares, In<double> particles,
                                  In<double> hottest, In<double> solid_fraction,
                                  In<double> product_fraction, In<double> pressure,
                                  Optional<In<double>> is_cracked, Optional<In<double>> warmest,
                                  Out<double> detonates, Out<double> is_near_detonation,
                                  Out<Vec3> allowed) const {
    const bool is_present = solid_fraction[p] > 1e-10;
    detonates[p] =
        is_present && pressure[p] > regimes.detonation_pressure && particles[p] > 0 ? 1 : 0;
    is_near_detonation[p] = 0;
    allowed[p] = Vec3{};
    if (!is_present || pressure[p] >= regimes.detonation_pressure ||
        pressure[p] <= regimes.least_pressure)
      return;
    bool is_near = false;
    bool is_warm = false;
    for_each_around(p, [&](const Int3& other) {
      is_near = is_near || pressure[other] > regimes.detonation_pressure;
      is_warm = is_warm || warmest.value_or(other, 0.0) > ignition.temperature;
    });
    const bool is_lit = particles[p] > 0 && Surface(p, shares).evenness() < 0.7 &&
                        ignition.lights(p, particles, hottest);
    is_near_detonation[p] = is_near ? 1 : 0;
    allowed[p] = Vec3{pressure[fullest_around(p, product_fraction)], is_lit ? 1.0 : 0.0,
                      is_warm && is_cracked.value_or(p, 0.0) > 0 ? 1.0 : 0.0};
  }
};

/// `allowed` has the flame's pressure, or 0, and whether the surface is lit and hot gas can enter
/// cracks.
SELVAGE_FUNCTION double regime_of(const Vec3& allowed, double least_pressure, bool may_conduct,
                                  bool may_convect) {
  if (may_conduct && allowed[1] > 0 && allowed[0] >= least_pressure) return conductive;
  return may_convect && allowed[2] > 0 ? convective : 0;
}

struct BurnAtOnce {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  double least_pressure;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> allowed, In<double> is_near_detonation,
                                  Out<double> burning) const {
    burning[p] = is_near_detonation[p] > 0 ? 0 : regime_of(allowed[p], least_pressure, true, true);
  }
};

/// A cell burns only once a flame could have crossed it, which is slower along a surface than into
/// it.
struct AwaitInduction {
  static constexpr HeavyKernel on_gpu{};
  double least_pressure;
  double ignition_temperature;
  double head_on;  ///< The share of the time for a flame that comes along the normal.
  double reference;
  double speed;
  double exponent;

  struct Source {
    double delay = INFINITY;
    double regime = 0;
  };

  /// From the hot neighbour that lies nearest to the normal. `regime_at` is 0 for the others.
  template <class RegimeAt>
  SELVAGE_FUNCTION Source most_direct(const Point& p, const Vec3& normal,
                                      const RegimeAt& regime_at) const {
    double best = -1;
    Source source{head_on, 0};
    for_each_around(p, [&](const Int3& other) {
      const Vec3 offset = p.at(other).position() - p.position();
      const double cosine =
          std::abs(dot(normal, offset)) / std::sqrt(dot(offset, offset) * dot(normal, normal));
      if (regime_at(other) == 0 || !(cosine > best)) return;
      best = cosine;
      source = {1 - (1 - head_on) * math::min(cosine * cosine, 1), regime_at(other)};
    });
    return source;
  }

  /// Of hot gas and a flame in the cracks, for a cell that does not burn yet.
  SELVAGE_FUNCTION Source quickest(const Point& p, bool is_lit, bool is_cracked, bool has_particles,
                                   const In<double>& shares, const In<double>& hottest,
                                   const Optional<In<double>>& warmest,
                                   const In<double>& last_burning) const {
    bool has_flame_near = false;
    for_each_around(p, [&](const Int3& other) {
      has_flame_near = has_flame_near || last_burning[other] >= conductive;
    });
    const bool enters_cracks = has_flame_near && is_cracked;
    const Surface surface(p, shares);
    const Vec3 normal = surface.normal(p.spacing());
    Source source;
    if (enters_cracks && surface.evenness() >= 0.7) source = {head_on, convective};
    if (enters_cracks && surface.evenness() < 0.7 && has_particles) {
      source = most_direct(p, normal, [&](const Int3& other) {
        return last_burning[other] >= conductive && warmest[other] > ignition_temperature
                   ? last_burning[other]
                   : 0;
      });
    }
    if (is_lit) {
      const auto is_hot = [&](const Int3& other) {
        return hottest[other] > ignition_temperature ? conductive : 0;
      };
      const double by_gas = is_hot(p) > 0 ? head_on : most_direct(p, normal, is_hot).delay;
      if (by_gas <= source.delay) source = {by_gas, conductive};
    }
    return source;
  }

  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> allowed, In<double> is_near_detonation,
                                  In<double> shares, In<double> particles, In<double> hottest,
                                  Optional<In<double>> is_cracked, Optional<In<double>> warmest,
                                  In<double> last_burning, In<double> last_delay,
                                  In<double> last_waited, Out<double> burning, Out<double> delay,
                                  Out<double> waited) const {
    burning[p] = delay[p] = waited[p] = 0;
    const Vec3 own = allowed[p];
    if (own[0] == 0) return;
    Source source{last_delay[p], last_burning[p]};
    const bool was_burning = last_burning[p] >= conductive;
    if (!was_burning) {
      source = quickest(p, own[1] > 0, is_cracked.value_or(p, 0.0) > 0, particles[p] > 0, shares,
                        hottest, warmest, last_burning);
      if (source.delay == INFINITY) return;
      const double crossing = source.delay * dot(p.spacing(), Vec3::filled(1.0 / 3)) /
                              (speed * math::pow(own[0] / reference, exponent));
      source.delay = p.step() <= 1 ? crossing : 0.2 * crossing + 0.8 * last_delay[p];
    }
    delay[p] = source.delay;
    waited[p] = last_waited[p] + p.dt();
    const bool is_due = (was_burning || waited[p] >= source.delay) && is_near_detonation[p] == 0;
    const double regime = regime_of(own, least_pressure, is_due && source.regime == conductive,
                                    is_due && source.regime == convective);
    burning[p] = regime == 0 && waited[p] < source.delay ? warming : regime;
  }
};

struct DetonateSolid {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Detonation law;

  KOKKOS_FUNCTION void operator()(Point p, In<double> detonates, In<State> solid, In<State> product,
                                  In<double> pressure, Out<double> share, Out<double> gain,
                                  Out<double> burnt) const {
    share[p] = gain[p] = burnt[p] = 0;
    if (detonates[p] == 0) return;
    const double unburnt = solid.component(p, at::density);
    const double made = product.component(p, at::density);
    share[p] = made / (unburnt + made);
    gain[p] = law.progress(p.dt(), pressure[p], share[p]);
    burnt[p] = law.burnt(gain[p], unburnt, made);
  }
};

struct Deflagrate {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  Flame flame;

  KOKKOS_FUNCTION void operator()(Point p, In<double> burning, In<Vec3> allowed, In<double> shares,
                                  In<State> solid, In<double> fraction, Out<double> shown_area,
                                  Out<double> shown_temperature, Out<double> at_surface,
                                  Out<double> in_cracks) const {
    shown_area[p] = shown_temperature[p] = at_surface[p] = in_cracks[p] = 0;
    if (burning[p] < conductive) return;
    const Vec3 spacing = p.spacing();
    const Flame::Burning state =
        flame.steady(solid.component(fullest_around(p, fraction), at::temperature),
                     allowed.component(p, 0), solid.component(p, at::volume));
    // Cracks are taken to lie 2 mm apart.
    const double area = burning[p] == conductive ? Surface(p, shares).area(spacing) : 500;
    const double burnt =
        math::min(p.dt() * area * state.flux,
                  math::max(solid.component(p, at::density) * fraction[p] - unburnt_trace, 0));
    if (burning[p] == convective) {
      in_cracks[p] = burnt;
      return;
    }
    at_surface[p] = burnt;
    shown_area[p] = area * spacing[0] * spacing[1] * spacing[2];
    shown_temperature[p] = state.temperature;
  }
};

class DeflagrationToDetonation final : public Model {
 public:
  DeflagrationToDetonation(const Input& block, Mixture& mixture)
      : mixture_(mixture),
        labels_(block, mixture),
        detonation_(block, mixture),
        deflagration_(block, mixture,
                      block.find_child("burnMaterial") ? "burnMaterial" : "toMaterial"),
        flame_(block),
        ignite_{
            {block.get<double>("ThresholdPressureSB"), block.get<double>("ThresholdPressureJWL")},
            Ignition::read(block)},
        law_(Detonation::read(block, detonation_.reactant().first_density)),
        heat_(block.get<double>("E0")),
        has_cracks_(block.get("useCrackModel", false)) {
    require_solid(block, detonation_);
    if (has_cracks_ && std::ranges::count(detonation_.reactant().histories, "p.crackRad") == 0)
      block.child("useCrackModel")
          .fail("the reactant has no cracks", "Give it the model visco_scram");
    block.refuse("adjust_IO_intervals", "intervals of output that follow the pressure");
    ignore_tags(block, {"ThresholdVolFrac", "rho0", "Gcrack", "nCrack", "CrackVolThreshold"},
                "Uintah's DDT1 has no use for it either");
    if (!block.get("useInductionTime", false)) {
      ignore_tags(block, {"IgnitionConst", "PressureShift", "PreexpoConst", "ExponentialConst"},
                  "<useInductionTime> is off");
      return;
    }
    induction_ = {ignite_.regimes.least_pressure,
                  ignite_.ignition.temperature,
                  block.non_negative<double>("IgnitionConst"),
                  positive(block, "PressureShift"),
                  positive(block, "PreexpoConst"),
                  block.get<double>("ExponentialConst")};
  }

  void initialize(Tasks& tasks) const override {
    for (const auto& field : {burning_, delay_, waited_, detonates_, is_cracked_})
      tasks.kernel("unlit", Fill<double>{}, computes(field));
  }

  void add_sources(Tasks& tasks) const override {
    const Material& solid = detonation_.reactant();
    const auto allowed = labels_.field<Vec3>(".allowed");
    find_regimes(tasks, allowed);
    const auto detonated = labels_.field(".detonated");
    const auto at_surface = labels_.field(".burnt at the surface");
    const auto in_cracks = labels_.field(".burnt in cracks");
    tasks.kernel("detonate", DetonateSolid{law_}, reads(detonates_), reads(solid.start()),
                 reads(detonation_.product().start()), reads(mixture_.pressure),
                 computes(labels_.field("F")), computes(labels_.field("delF")),
                 computes(detonated));
    tasks.kernel("burn", Deflagrate{flame_}, reads(burning_), reads(allowed),
                 reads(solid.node_shares(), around), reads(solid.start(), around),
                 reads(solid.fraction(), around), computes(labels_.field("onSurface")),
                 computes(labels_.field("surfaceTemp")), computes(at_surface), computes(in_cracks));
    detonation_.declare(tasks, detonated, {heat_});
    deflagration_.declare(tasks, at_surface, {flame_.heat()});
    if (has_cracks_) detonation_.declare(tasks, in_cracks, {flame_.heat()});
  }

 private:
  static constexpr Halo around = halo::all(1);

  void find_regimes(Tasks& tasks, const CellField<Vec3>& allowed) const {
    const Material& solid = detonation_.reactant();
    const auto particles = labels_.mirrored("SteadyBurn.numPPC");
    const auto is_near = labels_.field("detLocalTo");
    count_particles(tasks, solid, particles);
    const auto hottest =
        find_hottest(tasks, mixture_, labels_.field(".hottest").name(), 0.2, false);
    const auto warmest = only_if(
        has_cracks_,
        reads(find_hottest(tasks, mixture_, labels_.field(".warmest").name(), -1, false), around));
    const auto is_cracked = only_if(has_cracks_, reads(is_cracked_));
    if (has_cracks_) {
      tasks.kernel("find cracks", FindCracks{}, reads(solid.particles()),
                   reads(solid.history("p.crackRad")), reads(mixture_.pressure),
                   computes(is_cracked_));
    }
    tasks.kernel("ignite", ignite_, reads(solid.node_shares(), around), reads(particles, around),
                 reads(hottest, around), reads(solid.fraction()),
                 reads(detonation_.product().fraction(), around), reads(mixture_.pressure, around),
                 is_cracked, warmest, computes(detonates_), computes(is_near), computes(allowed));
    if (!induction_) {
      tasks.kernel("ignite", BurnAtOnce{ignite_.regimes.least_pressure}, reads(allowed),
                   reads(is_near), computes(burning_));
      return;
    }
    tasks.kernel("await induction", *induction_, reads(allowed), reads(is_near),
                 reads(solid.node_shares(), around), reads(particles), reads(hottest, around),
                 is_cracked, warmest, reads(old(burning_), around), reads(old(delay_)),
                 reads(old(waited_)), computes(burning_), computes(delay_), computes(waited_));
  }

  const Mixture& mixture_;
  Labels labels_;
  Conversion detonation_;
  Conversion deflagration_;
  Flame flame_;
  Ignite ignite_;
  Detonation law_;
  double heat_;
  bool has_cracks_;
  std::optional<AwaitInduction> induction_;
  CellField<double> burning_ = labels_.mirrored("burning");
  CellField<double> delay_ = labels_.field("inductionTime");
  CellField<double> waited_ = labels_.field("countTime");
  CellField<double> detonates_ = labels_.field("detonating");
  CellField<double> is_cracked_ = labels_.field("crackedEnough");
};

}  // namespace

MadeModel deflagration_to_detonation(const Input& model, Mixture& mixture) {
  return std::make_unique<DeflagrationToDetonation>(model.child("DDT1"), mixture);
}

}  // namespace selvage::components::fluids
