// The <ParticleModels> that follow from what is transported.
#include "arches/coal/particles.hpp"
#include "arches/coal/transfer.hpp"

namespace selvage::components::fire::coal {
namespace {

constexpr double coldest = 273;
constexpr double hottest = 3500;

struct FindParticleDensity {
  static constexpr HeavyKernel on_gpu{};
  double first_density;
  double first_mass;
  double ash_mass;

  /// Without a diameter the volume stays as it was.
  KOKKOS_FUNCTION void operator()(Point p, In<double> raw, In<double> fixed,
                                  Optional<In<double>> diameter, Out<double> density) const {
    const double mass = raw[p] + fixed[p] + ash_mass;
    const double d = diameter.value_or(p, 0.0);
    density[p] =
        d > 0 ? mass / (std::numbers::pi / 6 * d * d * d)
              : first_density / first_mass * math::min(math::max(mass, ash_mass), first_mass);
  }
};

struct FindParticleTemperature {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  SolidHeat solid;
  double ash_mass;
  double ash_density;  ///< For each volume of a particle, where its diameter decides the ash.

  /// `state` has the raw coal, the char, the enthalpy and perhaps the diameter.
  template <class P>
  KOKKOS_FUNCTION void operator()(P p, In<double> fraction, In<double> gas,
                                  PerMaterial<In<double>> state, In<double> before,
                                  Out<double> temperature) const {
    using Value = ValueAt<P>;
    Value ash = ash_mass;
    if (state.size() > 3)
      ash = ash_density * std::numbers::pi / 6 * state(p, 3) * state(p, 3) * state(p, 3);
    const Value organics = state(p, 0) + state(p, 1);
    ValueAt<P, bool> is_open = fraction[p] > 0;
    Value t = math::select(is_open, before[p], gas[p]);
    for (int pass = 0; pass < 20 && math::any(is_open); ++pass) {
      const Stored<Value> fuel = solid.organic(t);
      const Stored<Value> rest = solid.ash(t);
      const Value capacity = organics * fuel.capacity + ash * rest.capacity;
      const Value lack = state(p, 2) - organics * fuel.enthalpy - ash * rest.enthalpy;
      const Value next = math::min(math::max(t + lack / capacity, coldest), hottest);
      const auto is_close = math::abs(next - t) < 0.01;  // What is left is then about 1e-7 K.
      is_open = is_open && capacity > 0;
      t = math::select(is_open, next, t);
      is_open = is_open && !is_close;
    }
    temperature[p] = t;
  }
};

struct FindHeatingRate {
  static constexpr HeavyKernel on_gpu{};
  double span;
  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> first,
                                  In<double> last, Out<double> rate) const {
    rate[p] = Openings{openings[p]}.is_open() ? (last[p] - first[p]) / (span * p.dt()) : 0;
  }
};

struct DivideFuel {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> left, In<double> first,
                                  Out<double> share) const {
    share[p] = first[p] > 0 ? left[p] / first[p] : 0;
  }
};

/// One with a field for each class.
class ClassProperty : public Model {
 public:
  ClassProperty(const Input& block, Setup& setup)
      : label_(label_of(block)), count_(classes_of(setup, block).count) {
    for (const std::string& each : of_classes(label_, count_)) {
      if (setup.provides(each))
        block.fail("'" + label_ + "' exists already", "Give it another label");
      setup.provide(each);
    }
  }

 protected:
  std::string label_;
  int count_;
};

class ConstantOfClass final : public ClassProperty {
 public:
  ConstantOfClass(const Input& block, Setup& setup, const char* tag = "constant")
      : ClassProperty(block, setup), values_(block.get<std::vector<double>>(tag)) {
    block.ignore("grid", "the particles' fields are always in the cells");
    if (std::ssize(values_) < count_)
      block.child(tag).fail("some class has no value", "Give one for each");
    for (int n = 0; n < count_; ++n) setup.provide(transported(label_, n));
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start) return;
    for (int n = 0; n < count_; ++n) {
      for (const std::string& each : {of_class(label_, n), transported(label_, n)})
        stage.tasks.kernel("constant", Fill<double>{values_[n]}, computes(stage.renew(each)));
    }
  }

 private:
  std::vector<double> values_;
};

class CoalDensity final : public ClassProperty {
 public:
  CoalDensity(const Input& block, Setup& setup)
      : ClassProperty(block, setup),
        coal_(block),
        raw_(classes_of(setup, block).use(setup, block, "raw_coal")),
        char_(classes_of(setup, block).use(setup, block, "char")) {
    block.ignore("const_size", "<model_type> decides that");
    if (supported(block, "model_type", {"constant_volume_dqmom", "dynamic_dqmom"}) ==
        "dynamic_dqmom")
      size_ = classes_of(setup, block).use(setup, block, "size");
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start && phase != Phase::particles) return;
    for (int n = 0; n < count_; ++n) {
      const ClassFields fields{stage, n};
      stage.tasks.kernel("particle density",
                         FindParticleDensity{coal_.density, coal_.mass(n), coal_.ash_mass(n)},
                         fields.value(raw_), fields.value(char_),
                         only_if(size_.has_value(), fields.value(size_.value_or(raw_))),
                         computes(stage.renew(of_class(label_, n))));
    }
  }

 private:
  Coal coal_;
  std::string raw_;
  std::string char_;
  std::optional<std::string> size_;
};

/// Uintah takes finer atomic masses here than for the heat that leaves with the volatiles.
SolidHeat solid_heat(const Coal& coal) {
  const Coal::Analysis& a = coal.analysis;
  const double atoms = a.carbon / 12.01 + a.hydrogen / 1.008 + a.oxygen / 16 + a.nitrogen / 14.01 +
                       a.sulphur / 32.06;
  const double mass = a.carbon + a.hydrogen + a.oxygen + a.nitrogen + a.sulphur;
  return {molar_gas_constant * atoms / mass, coal.raw_enthalpy, coal.ash_enthalpy};
}

class CoalTemperature final : public ClassProperty {
 public:
  CoalTemperature(const Input& block, Setup& setup)
      : ClassProperty(block, setup), coal_(block), rate_(find_role(block, "dTdt")) {
    const Classes& classes = classes_of(setup, block);
    for (const char* name : {"raw_coal", "char", "enthalpy"})
      inputs_.push_back(classes.use(setup, block, name));
    if (!block.get("const_size", true)) inputs_.push_back(classes.use(setup, block, "size"));
    setup.use(label::temperature, block);
    for (int n = 0; rate_ && n < count_; ++n) setup.provide(of_class(*rate_, n));
  }

  void declare(Stage& stage, Phase phase) const override {
    for (int n = 0; n < count_; ++n) {
      if (phase == Phase::particles) advance({stage, n});
      if (phase != Phase::start) continue;
      stage.tasks.kernel("constant", Fill<double>{coal_.temperature},
                         computes(stage.renew(of_class(label_, n))));
      if (rate_)
        stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(of_class(*rate_, n))));
    }
  }

 private:
  void advance(const ClassFields& fields) const {
    Stage& stage = fields.stage;
    const std::string own = of_class(label_, fields.n);
    std::vector<std::string> state = inputs_;
    for (std::string& each : state) each = of_class(each, fields.n);
    const auto before = stage.read(own);
    stage.tasks.kernel("particle temperature",
                       FindParticleTemperature{solid_heat(coal_), coal_.ash_mass(fields.n),
                                               coal_.ash_fraction * coal_.density},
                       reads(volume_fraction()), stage.read(label::temperature),
                       stage.read_all(state), before, computes(stage.renew(own)));
    if (!rate_) return;
    stage.tasks.kernel("heating rate", FindHeatingRate{stage.scheme().to}, reads(openings()),
                       reads(old(stage.lasting(own))), stage.read(own),
                       computes(stage.renew(of_class(*rate_, fields.n))));
  }

  Coal coal_;
  std::optional<std::string> rate_;
  std::vector<std::string> inputs_;
};

class TotalNumber final : public Model {
 public:
  TotalNumber(const Input& block, Setup& setup) : label_(label_of(block)) {
    setup.provide(label_);
    for (int n = 0; n < classes_of(setup, block).count; ++n)
      terms_.push_back({of_class(weights, n)});
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start || phase == Phase::particles) add_up(stage, label_, terms_);
  }

 private:
  std::string label_;
  std::vector<WeightedSource> terms_;
};

/// As in Uintah, it is the share of the fuel that is left, and 0 at the start.
class Burnout final : public Model {
 public:
  Burnout(const Input& block, Setup& setup) : label_(label_of(block)) {
    const Classes& classes = classes_of(setup, block);
    const Coal coal(block);
    setup.provide(label_);
    for (int n = 0; n < classes.count; ++n) {
      first_.push_back({of_class(weights, n), coal.mass(n) - coal.ash_mass(n)});
      for (const char* name : {"raw_coal", "char"}) {
        const ClassEquation& equation = classes.with_role(block, name);
        left_.push_back({transported(equation.label, n), classes.unit(equation, n)});
      }
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start)
      stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(label_)));
    if (phase != Phase::particles) return;
    const std::string left = ".fuel left for " + label_;
    const std::string first = ".first fuel for " + label_;
    add_up(stage, left, left_);
    add_up(stage, first, first_);
    stage.tasks.kernel("burnout", DivideFuel{}, stage.read(left), stage.read(first),
                       computes(stage.renew(label_)));
  }

 private:
  std::string label_;
  std::vector<WeightedSource> left_;
  std::vector<WeightedSource> first_;
};

}  // namespace
}  // namespace selvage::components::fire::coal

void selvage::components::fire::add_particle_properties(Catalogue& catalogue) {
  catalogue.particles.add<coal::ConstantOfClass>("constant")
      .add<coal::CoalDensity>("coal_density")
      .add<coal::CoalTemperature>("coal_temperature")
      .add<coal::TotalNumber>("total_number_density")
      .add<coal::Burnout>("burnout");
  catalogue.properties.add("const_environment", [](const Input& block, Setup& setup) {
    return std::make_unique<coal::ConstantOfClass>(block, setup, "constants");
  });
}
