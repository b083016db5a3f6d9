// Reads the table in each cell.
#include "arches/carried_density.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

/// A state may lie so far beyond the table, over the length of an axis. Limiters overshoot a
/// little.
constexpr double most_excess = 0.05;
constexpr int most_columns = 64;

Max<Vec3> excess() { return Max<Vec3>(".excess"); }

struct Inputs {
  Optional<In<double>> a;
  Optional<In<double>> b;
  Optional<In<double>> c;

  SELVAGE_FUNCTION Vec3 operator[](const Int3& p) const {
    return {a.value_or(p, 0.0), b.value_or(p, 0.0), c.value_or(p, 0.0)};
  }
};

template <class Law>
struct LookUpDensity {
  static constexpr HeavyKernel on_gpu{};
  Law law;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> numbers, Optional<In<double>> a,
                                  Optional<In<double>> b, Optional<In<double>> c,
                                  In<std::int64_t> open, Out<double> density, Vec3& beyond) const {
    const auto place = law.at(numbers, Inputs{a, b, c}[p]);
    const bool is_gas = Openings{open[p]}.is_open();
    density[p] = is_gas ? place[0] : 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 3; ++n) beyond[n] = is_gas ? place.excess[n] : 0;
  }
};

template <class Law>
struct LookUpOnSide {
  static constexpr HeavyKernel on_gpu{};
  Law law;
  int axis;
  int sign;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> numbers, Optional<In<double>> a,
                                  Optional<In<double>> b, Optional<In<double>> c,
                                  In<double> fraction, In<std::int64_t> openings,
                                  InOut<double> density) const {
    const Inputs inputs{a, b, c};
    const Int3 inner = p - sign * unit(axis);
    // The conditions of an OpenBC are only for what enters, and must not hold back what leaves.
    const Int3 outer = Openings{openings[inner]}.is_at_ambient(axis, sign) ? inner : Int3(p);
    const double on_side = law.at(numbers, 0.5 * (inputs[outer] + inputs[inner]))[0];
    density[p] = fraction[p] > 0 ? 2 * on_side - density[inner] : 0;
  }
};

template <class Law>
struct LookUpColumns {
  static constexpr HeavyKernel on_gpu{};
  Law law;
  int columns[most_columns] = {};

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> numbers, Optional<In<double>> a,
                                  Optional<In<double>> b, Optional<In<double>> c,
                                  In<std::int64_t> open, PerMaterial<Out<double>> results) const {
    const auto place = law.at(numbers, Inputs{a, b, c}[p]);
    const bool is_gas = Openings{open[p]}.is_open();
    for (int n = 0; n < results.size(); ++n) results(p, n) = is_gas ? place[columns[n]] : 0;
  }
};

/// Declares a kernel that takes the table and its inputs first, but for the one that is `left_out`.
template <class Kernel, class... Arguments>
void with_inputs(Stage& stage, const char* name, const Kernel& kernel, const Where& where,
                 Halo halo, int left_out, const Arguments&... arguments) {
  const Mixing& mixing = stage.setup.mixing;
  const auto input = [&](int n) {
    const bool exists = n < std::ssize(mixing.inputs) && n != left_out;
    return only_if(exists, stage.read(exists ? mixing.inputs[n] : label::density, halo));
  };
  stage.tasks.kernel(name, kernel, where, reads(mixing.numbers), input(0), input(1), input(2),
                     arguments...);
}

void look_up(Stage& stage, const std::vector<std::string>& names,
             const std::vector<CellField<double>>& fields) {
  const Mixing& mixing = stage.setup.mixing;
  mixing.with_law([&]<class Law>(const Law& law) {
    LookUpColumns<Law> kernel{law};
    for (std::size_t n = 0; n < names.size(); ++n) kernel.columns[n] = mixing.column(names[n]);
    with_inputs(stage, "look up", kernel, {}, {}, -1, reads(openings()), computes(fields));
  });
}

struct Adopt {
  KOKKOS_FUNCTION void operator()(Point p, In<double> from, InOut<double> to) const {
    to[p] = from[p];
  }
};

struct FindHeatLoss {
  static constexpr HeavyKernel on_gpu{};
  ClassicTable law;
  Vec<double, 2> range;
  int sensible;
  int adiabatic;    ///< A column, or -1 for the mean of the streams.
  Vec3 of_streams;  ///< The oxidiser, the first fuel and the second.

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> numbers, Optional<In<double>> a,
                                  Optional<In<double>> b, Optional<In<double>> c,
                                  In<std::int64_t> open, In<double> enthalpy, Out<double> loss,
                                  double& clipped) const {
    const Vec3 inputs = Inputs{a, b, c}[p];
    const ClassicTable::Place place = law.at(numbers, inputs);
    const double second = law.has_second_fuel ? law.along_last(inputs) : 0;
    const double rest = second * of_streams[2] + (1 - second) * of_streams[0];
    const double mixed = inputs[0] * of_streams[1] + (1 - inputs[0]) * rest;
    const double lost = (adiabatic < 0 ? mixed : place[adiabatic]) - enthalpy[p];
    const double heat = place[sensible] + 1e-16;
    const double within = math::min(range[1], math::max(range[0], lost / heat));
    const bool is_gas = Openings{open[p]}.is_open();
    loss[p] = is_gas ? within : 0;
    clipped = is_gas ? std::abs(lost - within * heat) : 0;
  }
};

class HeatLoss final : public Model {
 public:
  HeatLoss(const Input& block, Setup& setup)
      : label_(block.get<std::string>("@label")), enthalpy_(setup.use(block, "enthalpy_label")) {
    const Mixing& mixing = setup.mixing;
    if (!mixing.table || mixing.heat_loss < 0 || mixing.inputs[mixing.heat_loss] != label_)
      block.fail("the table has no heat loss called '" + label_ + "'",
                 "Name it as the table's hl_label");
    const auto column = [&](const char* tag, const std::string& fallback) {
      const auto name = block.get(tag, fallback);
      if (!mixing.has(name))
        block.fail("the table has no '" + name + "'",
                   "Name one of its variables in <" + std::string(tag) + ">");
      return name;
    };
    const std::string adiabatic = column("adiabatic_enthalpy_label", "adiabaticenthalpy");
    kernel_ = {*mixing.table,
               mixing.range(mixing.heat_loss),
               mixing.column(column("sensible_enthalpy_label", "sensibleenthalpy")),
               block.get("use_Ha_lookup", false) ? mixing.column(adiabatic) : -1,
               {mixing.value(adiabatic, {0, 0, 0}), mixing.value(adiabatic, {1, 0, 0}),
                mixing.value(adiabatic, {0, 0, 1})}};
    block.ignore("noisy_hl_warning", "the closing summary says if the table's range was too small");
    block.refuse("constant_heat_loss", "a constant heat loss");
    start_ = read_start(block, setup);
    setup.provide(label_, Beyond::conditions);
    setup.enthalpy = enthalpy_;
    if (Scalar* scalar = setup.scalar(enthalpy_)) scalar->when = 0;
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) start_field(stage, start_, stage.renew(label_));
    if (phase != Phase::heat_loss) return;
    with_inputs(stage, "heat loss", kernel_, {}, {}, stage.setup.mixing.heat_loss,
                reads(openings()), stage.read(enthalpy_), computes(stage.renew(label_)),
                computes(enthalpy_beyond_table()));
  }

 private:
  std::string label_;
  std::string enthalpy_;
  FindHeatLoss kernel_{};
  Profile start_;
};

StepCondition leaves_table(const Mixing& mixing) {
  const auto is_beyond = [](double share) { return !(share <= most_excess); };
  StepCondition condition = when(
      [=](Vec3 shares) {
        return is_beyond(shares[0]) || is_beyond(shares[1]) || is_beyond(shares[2]);
      },
      excess());
  condition.describe = [=, inputs = mixing.inputs](std::span<const double* const> results) {
    std::size_t n = 0;
    while (n + 1 < inputs.size() && !is_beyond(results[0][n])) ++n;
    const double percent = 100 * results[0][n];
    return "'" + inputs[n] + "' " +
           (std::isfinite(percent) ? "is " + std::to_string(std::lround(std::min(percent, 1e9))) +
                                         "% of its range beyond it"
                                   : "is not a number") +
           ". Take shorter steps, give its equation a <Clipping>, or make a wider table";
  };
  return condition;
}

}  // namespace

void look_up_properties(Stage& stage) {
  const Setup& setup = stage.setup;
  const Mixing& mixing = setup.mixing;
  const CellField<double> density = stage.renew(label::density, region::all());
  const auto is_wall = [](const Zone& zone) { return zone.rule.type == CellType::wall; };
  const double at_edges =
      std::ranges::any_of(stage.domain.zones(), is_wall) ? 0 : mixing.reference_density;
  stage.tasks.kernel("side", Fill<double>{at_edges}, on(region::extra()), computes(density));
  mixing.with_law([&]<class Law>(const Law& law) {
    with_inputs(stage, "density", LookUpDensity<Law>{law}, {}, {}, -1, reads(openings()),
                computes(density), computes(excess()));
    if (setup.relaxation && !stage.is_initial) adopt_carried_density(stage, density);
    for (const Face face : stage.domain.faces()) {
      const Halo inner = halo::toward(opposite(face), 1);
      with_inputs(stage, "side", LookUpOnSide<Law>{law, axis_of(face), is_high(face) ? 1 : -1},
                  stage.domain.beyond(face), inner, -1, reads(volume_fraction()),
                  reads(openings(), inner), modifies(density, inner));
    }
  });
  std::vector<CellField<double>> fields;
  fields.reserve(setup.columns.size());
  for (const std::string& column : setup.columns) fields.push_back(stage.renew(column));
  if (!fields.empty()) look_up(stage, setup.columns, fields);
  if (setup.provides(label::temperature)) heat_intrusions(stage);
}

void set_from_table(Stage& stage, const std::string& column, const CellField<double>& field) {
  const CellField<double> value(".first " + field.variable().name, ExtraCells{0});
  look_up(stage, {column}, {value});
  stage.tasks.kernel("start from the table", Adopt{}, reads(value), modifies(field));
}

void finish_properties(Stage& stage) {
  const Setup& setup = stage.setup;
  for (const std::string& column : setup.mixing.columns) {
    if (setup.provides(column)) continue;
    look_up(stage, {column}, {stage.renew(column)});
    if (column == label::temperature) heat_intrusions(stage);
  }
  if (!setup.mixing.inputs.empty())
    stage.tasks.fail_if(leaves_table(setup.mixing), "the state of the gas has left the table");
}

std::unique_ptr<Model> heat_loss(const Input& block, Setup& setup) {
  return std::make_unique<HeatLoss>(block, setup);
}

}  // namespace selvage::components::fire
