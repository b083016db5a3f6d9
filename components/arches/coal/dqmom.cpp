// The particles' part of a Runge-Kutta stage.
#include "arches/coal/classes.hpp"
#include "arches/coal/particles.hpp"

namespace selvage::components::fire::coal {
namespace {

using Fields = PerMaterial<In<double>>;
constexpr int most_terms = 2 * most_classes;

struct AddUp {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  double factors[most_terms] = {};

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, Fields terms, Out<double> sum) const {
    ValueAt<P> total = 0;
    for (int n = 0; n < terms.size(); ++n) total += factors[n] * terms(p, n);
    sum[p] = total;
  }
};

struct GatherVelocity {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, In<double> v, In<double> w,
                                  Out<Vec3> velocity) const {
    velocity[p] = Vec3{u[p], v[p], w[p]};
  }
};

struct AddSurfaces {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, Fields counts, Fields diameters,
                                  Out<double> surface) const {
    double sum = 0;
    for (int n = 0; n < counts.size(); ++n) sum += counts(p, n) * flow::square(diameters(p, n));
    surface[p] = sum;
  }
};

struct AdvanceClass {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  flow::Blend blend;
  int ends[most_equations] = {};  ///< Of the rates of each equation.

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, Fields first, Fields scaled, Fields rates,
                                  PerMaterial<Out<double>> next) const {
    int term = 0;
    for (int k = 0; k < scaled.size(); ++k) {
      ValueAt<P> rate = 0;
      for (; term < ends[k]; ++term) rate += rates(p, term);
      ValueAt<P> value = scaled(p, k) + p.dt() * rate;
      if (first.size() > 0) value = (1 - blend.share) * first(p, k) + blend.share * value;
      next(p, k) = value;
    }
  }
};

struct Unscale {
  static constexpr HeavyKernel on_gpu{};
  static constexpr bool in_lanes = true;
  double least_weight;
  double scales[most_equations] = {};
  double nominal[most_equations] = {};

  template <class P>
  KOKKOS_FUNCTION void operator()(P p, Fields scaled, PerMaterial<Out<double>> values) const {
    const ValueAt<P> weight = scaled(p, 0);
    const ValueAt<P> inverse = 1 / math::max(weight, least_weight);
    values(p, 0) = scales[0] * weight;
    for (int k = 1; k < scaled.size(); ++k) {
      values(p, k) = math::select(weight > least_weight, scales[k] * scaled(p, k) * inverse,
                                  ValueAt<P>(nominal[k]));
    }
  }
};

/// The part of an equation's `carried` that one BirthDeath or Deposition model gives.
struct ShowBirths {
  static constexpr HeavyKernel on_gpu{};
  double of_births;
  double of_deposits;
  double scale;

  KOKKOS_FUNCTION void operator()(Point p, In<double> births, In<double> deposits,
                                  Optional<In<double>> value, Out<double> rate) const {
    rate[p] =
        (of_births * births[p] + of_deposits * deposits[p]) * value.value_or(p, scale) / scale;
  }
};

/// As in Uintah, it is the rate of one particle only for a solver that takes the cell's abscissas.
Process constant_rate(const Input& model, Classes& classes, Setup& setup) {
  const std::optional<Input> solver = classes.block.find_child("LinearSolver");
  const bool is_of_one = solver && !is_mistyped(solver->get<std::string>("type", "LU"), "Optimize");
  classes.offer(setup, label_of(model));
  return [is_of_one, label = label_of(model),
          constant = model.get<double>("constant")](const ClassFields& fields) {
    add_up(fields.stage, transported(label, fields.n),
           {{is_of_one ? transported(weights, fields.n) : "volFraction", constant}});
  };
}

class Dqmom final : public Model {
 public:
  Dqmom(const Input& block, Setup& setup) : classes(block, setup) {
    for (const char* name : {"uvel", "vvel", "wvel"})
      velocities_.push_back(classes.use(setup, block, name));
    for (const ClassEquation& equation : classes.equations) {
      classes.offer(setup, equation.label, {"_src", "_RHS"});
      for (const auto& model : {equation.births, equation.deposits}) {
        if (model) classes.offer(setup, *model);
      }
    }
    add_processes(setup);
    solver_ = moment_solver(classes, setup);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start || phase == Phase::begin_step) impose_inlets(stage, classes);
    if (phase == Phase::start) start(stage);
    if (phase == Phase::particles) advance(stage);
    if (phase == Phase::started || phase == Phase::end_step) count_content(stage, classes);
  }

  Classes classes;

 private:
  /// In the order in which they need each other's rates.
  void add_processes(Setup& setup) {
    const auto add = [&](const char* type, const auto& make) {
      if (const std::optional<Input> model = classes.one_of({type}))
        processes_.push_back(make(*model, classes, setup));
    };
    classes.one_of(char_types());
    add("FOWYDevol", devolatilisation);
    add("CharOxidationShaddix", shaddix_char);
    add("CharOxidationSmith", smith_char);
    add("CharOxidationSmithConstLv0", smith_char);
    add("LinearSwelling", swelling);
    add("ShrinkageRate", shrinkage);
    add("EnthalpyShaddix", heat_transfer);
    add("MaximumTemperature", peak_temperature);
    if (!classes.of_type("Drag").empty()) processes_.push_back(drag(classes, setup));
    if (!classes.of_type("Thermophoresis").empty())
      processes_.push_back(thermophoresis(classes, setup));
    for (const Input& model : classes.of_type("ConstantModel"))
      processes_.push_back(constant_rate(model, classes, setup));
    for (const char* type : {"BirthDeath", "Deposition"}) {
      for (const Input& model : classes.of_type(type)) {
        if (!setup.provides(transported(label_of(model), 0)))
          ignore_tags(model, {"is_weight", "abscissa"}, "no equation lists this model");
      }
    }
  }

  void start(Stage& stage) const {
    for (const std::string& label : classes.results)
      stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(label)));
    for (int n = 0; n < classes.count; ++n) {
      for (const ClassEquation& equation : classes.equations)
        start_field(stage, equation.start[n], stage.renew(transported(equation.label, n)));
      unscale(stage, n);
    }
  }

  void advance(Stage& stage) const {
    if (classes.one_of(char_types())) {
      const auto counts = stage.read_all(of_classes(weights, classes.count));
      const auto sizes = stage.read_all(of_classes(role(classes.block, "size"), classes.count));
      stage.tasks.kernel("particle surface", AddSurfaces{}, counts, sizes,
                         computes(stage.renew(own::surface)));
    }
    for (int n = 0; n < classes.count; ++n) {
      find_rates({stage, n});
      if (!solver_) step(stage, n);
    }
    if (!solver_) return;
    solver_(stage);
    for (int n = 0; n < classes.count; ++n) step(stage, n);
  }

  void find_rates(const ClassFields& fields) const {
    Stage& stage = fields.stage;
    const int n = fields.n;
    stage.tasks.kernel("particle velocity", GatherVelocity{}, fields.value(velocities_[0]),
                       fields.value(velocities_[1]), fields.value(velocities_[2]),
                       computes(stage.renew<Vec3>(of_class(own::velocity, n))));
    carry(classes, fields);
    add_up_organics(stage, n);
    for (const ClassEquation& equation : classes.equations) show_births(fields, equation);
    for (const Process& process : processes_) process(fields);
    for (const ClassEquation& equation : classes.equations) {
      std::vector<WeightedSource> terms;
      terms.reserve(equation.models.size());
      for (const std::string& model : equation.models) terms.push_back({transported(model, n)});
      const std::string label = transported(equation.label, n);
      if (terms.size() > most_terms) equation.block.fail("it has too many models", "Remove some");
      add_up(stage, solver_ ? rates_of(label) : label + "_src", terms);
    }
  }

  void add_up_organics(Stage& stage, int n) const {
    std::vector<WeightedSource> masses;
    std::vector<WeightedSource> gains;
    for (const char* name : {"raw_coal", "char"}) {
      const int k = classes.index(find_role(classes.block, name).value_or(""));
      if (k < 1) continue;
      const ClassEquation& equation = classes.equations[k];
      masses.push_back({of_class(equation.label, n)});
      gains.push_back({of_class(own::carried(equation.label), n), classes.unit(equation, n)});
    }
    add_up(stage, of_class(own::organics, n), masses);
    add_up(stage, of_class(own::organic_gain, n), gains);
  }

  void show_births(const ClassFields& fields, const ClassEquation& equation) const {
    const auto show = [&](const std::string& model, double of_births, double of_deposits) {
      fields.stage.tasks.kernel("show",
                                ShowBirths{of_births, of_deposits, equation.scales[fields.n]},
                                fields.value(own::births), fields.value(own::deposits),
                                only_if(equation.label != weights, fields.value(equation.label)),
                                computes(fields.renew(model)));
    };
    if (equation.births)
      show(*equation.births, 1, equation.deposits && !classes.as_in_uintah ? 0 : 1);
    if (equation.deposits) show(*equation.deposits, 0, 1);
  }

  void step(Stage& stage, int n) const {
    AdvanceClass kernel{stage.scheme().blend};
    const double volume = cell_volume(stage.tasks.grid());
    std::vector<std::string> labels;
    std::vector<std::string> rates;
    std::vector<CellField<double>> first;
    for (const ClassEquation& equation : classes.equations) {
      const std::string label = transported(equation.label, n);
      const std::string carried = of_class(own::carried(equation.label), n);
      rates.push_back(carried);
      if (solver_) {
        rates.push_back(label + "_src");
      } else {
        for (const std::string& model : equation.models) rates.push_back(transported(model, n));
      }
      kernel.ends[labels.size()] = static_cast<int>(rates.size());
      labels.push_back(label);
      first.push_back(stage.lasting(label));
      add_up(stage, label + "_RHS", {{carried, volume}, {label + "_src", volume}});
    }
    const auto scaled = stage.read_all(labels);
    std::vector<CellField<double>> next;
    next.reserve(labels.size());
    for (const std::string& label : labels) next.push_back(stage.renew(label));
    stage.tasks.kernel("advance particles", kernel, only_if(stage.number > 0, reads(old(first))),
                       scaled, stage.read_all(rates), computes(next));
    unscale(stage, n);
  }

  void unscale(Stage& stage, int n) const {
    Unscale kernel{classes.least_weight};
    std::vector<std::string> labels;
    std::vector<CellField<double>> values;
    for (const ClassEquation& equation : classes.equations) {
      kernel.scales[labels.size()] = equation.scales[n];
      kernel.nominal[labels.size()] = equation.nominal[n];
      labels.push_back(transported(equation.label, n));
      values.push_back(stage.renew(of_class(equation.label, n)));
    }
    stage.tasks.kernel("particle values", kernel, stage.read_all(labels), computes(values));
  }

  std::vector<std::string> velocities_;
  std::vector<Process> processes_;
  MomentSolver solver_;
};

}  // namespace

const Classes& classes_of(const Setup& setup, const Input& asker) {
  for (const auto& model : setup.models) {
    if (const auto* dqmom = dynamic_cast<const Dqmom*>(model.get())) return dqmom->classes;
  }
  asker.fail("this needs <DQMOM>", "Add that to <ARCHES>");
}

void add_up(Stage& stage, const std::string& label, const std::vector<WeightedSource>& terms) {
  AddUp kernel;
  std::vector<std::string> labels;
  for (const WeightedSource& term : terms) {
    kernel.factors[labels.size()] = term.weight;
    labels.push_back(term.label);
  }
  const auto fields = stage.read_all(labels);
  stage.tasks.kernel("add up", kernel, fields, computes(stage.renew(label)));
}

}  // namespace selvage::components::fire::coal

void selvage::components::fire::add_particles(const Input& arches, Setup& setup) {
  const std::optional<Input> block = arches.find_child("DQMOM");
  if (!block) return;
  setup.models.push_back(std::make_unique<coal::Dqmom>(*block, setup));
  coal::add_saved_moments(coal::classes_of(setup, *block), setup);
  if (const std::optional<Input> properties = arches.find_child("ParticleProperties")) {
    const coal::Coal checked(*block);
    ignore_tags(*properties, {"particle_weights"}, "it is for a script that writes inputs");
    ignore_tags(*properties,
                {"optics", "RichardsFletcher_coefficients", "Yamamoto_coefficients",
                 "KobayashiSarofim_coefficients"},
                "no model here takes it");
    const coal::Classes& classes = coal::classes_of(setup, *block);
    const auto ignore_unused = [&](const char* tag, const char* type) {
      if (classes.of_type(type).empty()) properties->ignore(tag, "no model of <DQMOM> takes it");
    };
    ignore_unused("particle_thermal_conductivity", "Thermophoresis");
    ignore_unused("ShaddixChar", "CharOxidationShaddix");
    ignore_unused("SmithChar", "CharOxidationSmith");
    ignore_unused("SmithCharConstLv0", "CharOxidationSmithConstLv0");
    ignore_unused("LinearSwelling", "LinearSwelling");
    if (!classes.of_type("FOWYDevol").empty()) return;
    ignore_tags(checked.block.child("FOWYDevol"),
                {"A", "Ta", "sigma", "T_mu", "T_sigma", "T_hardened_bond", "Tbp_graphite"},
                "no model of <DQMOM> takes it");
  }
}
