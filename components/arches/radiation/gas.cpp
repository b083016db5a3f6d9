// The absorption of the gas and its soot, and the media of benchmarks.
#include <numbers>

#include "arches/radiation/hottel.hpp"
#include "arches/radiation/properties.hpp"

namespace selvage::components::fire::optics {
namespace {

struct AbsorbByHottel {
  static constexpr HeavyKernel on_gpu{};
  double length;
  double atmospheres;
  double modifier;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> open, In<double> temperature,
                                  In<double> dioxide, In<double> water, Optional<In<double>> soot,
                                  Out<double> absorption) const {
    const double emissivity = GasPath{dioxide[p], water[p], length}.emissivity(temperature[p]);
    const double sum = soot_absorption(soot.value_or(p, 0.0), temperature[p]) -
                       atmospheres * math::log(1 - emissivity) / length;
    absorption[p] = Openings{open[p]}.is_open() ? modifier * sum : 0;
  }
};

struct AbsorbAsGiven {
  static constexpr HeavyKernel on_gpu{};
  enum class Kind : std::uint8_t { constant, burns_christon, special };
  Kind kind;
  double factor;
  Vec3 lower{};
  Vec3 upper{};

  KOKKOS_FUNCTION void operator()(Point p, Optional<In<double>> temperature,
                                  Out<double> absorption) const {
    double shape = 1;
    if (kind == Kind::burns_christon) shape = tent(p.position());
    if (kind == Kind::special) {
      const double square = 1e-6 * temperature[p] * temperature[p];
      shape = 5 * math::exp(0.9 - square * square);
    }
    absorption[p] = factor * shape;
  }

  SELVAGE_FUNCTION double tent(Vec3 position) const {
    double product = 0.9;
    for (int axis = 0; axis < 3; ++axis) {
      if (position[axis] < lower[axis] || position[axis] > upper[axis]) return 0;
      product *= 1 - std::abs(2 * position[axis] - lower[axis] - upper[axis]);
    }
    return product + 0.1;
  }
};

/// That of a child such as <soot label="..."/>.
std::string use_labelled(const Input& block, const char* tag, const std::string& fallback,
                         Setup& setup) {
  const std::optional<Input> child = block.find_child(tag);
  return child ? setup.use(child->get<std::string>("@label"), *child) : setup.use(fallback, block);
}

class GasProperty : public Property {
 public:
  GasProperty(std::string own_name, Setup& setup) : name(std::move(own_name)) {
    setup.provide(name);
  }
  void describe(RadiatingMedium& medium) const final { medium.gas = name; }

  std::string name;
};

class HottelSarofim final : public GasProperty {
 public:
  HottelSarofim(std::string own_name, const Input& block, double modifier, Setup& setup)
      : GasProperty(std::move(own_name), setup),
        kernel_{positive(block, "opl"), 1, modifier},
        temperature_(use_labelled(block, "temperature", label::temperature, setup)),
        dioxide_(use_labelled(block, "co2", "CO2", setup)),
        water_(use_labelled(block, "h2o", "H2O", setup)) {
    if (block.find_child("soot") || setup.mixing.has(soot_))
      soot_ = use_labelled(block, "soot", soot_, setup);
    if (const auto pressure = setup.mixing.keys.find("Pressure");
        pressure != setup.mixing.keys.end())
      kernel_.atmospheres = pressure->second / 101325;
  }

 private:
  void compute(Stage& stage) const override {
    if (stage.is_initial) {
      stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(name, once(stage))));
      return;
    }
    stage.tasks.kernel("gas absorption", kernel_, reads(openings()), stage.read(temperature_),
                       stage.read(dioxide_), stage.read(water_),
                       only_if(stage.setup.provides(soot_), stage.read(soot_)),
                       computes(stage.renew(name, once(stage))));
  }

  AbsorbByHottel kernel_;
  std::string temperature_;
  std::string dioxide_;
  std::string water_;
  std::string soot_ = "soot";
};

class GivenAbsorption final : public GasProperty {
  using Kind = AbsorbAsGiven::Kind;

 public:
  GivenAbsorption(std::string own_name, const Input& block, const std::string& type,
                  double modifier, Setup& setup)
      : GasProperty(std::move(own_name), setup), kernel_{Kind::constant, modifier} {
    if (type == "constant") {
      kernel_.factor *= block.non_negative<double>("abskg_value", 0.0);
      block.ignore("expressionNumber", "only the calculator 'special' takes it");
    } else if (type == "special") {
      kernel_.kind = Kind::special;
      if (block.get("expressionNumber", 1) != 1)
        block.child("expressionNumber").fail("there is only one expression", "Use 1");
      temperature_ = use_labelled(block, "temperature", label::temperature, setup);
    } else {
      kernel_.kind = Kind::burns_christon;
      has_box_ = block.find<Vec3>("min") || block.find<Vec3>("max");
      if (has_box_)
        kernel_ = {kernel_.kind, modifier, block.get<Vec3>("min"), block.get<Vec3>("max")};
    }
  }

 private:
  void compute(Stage& stage) const override {
    if (!stage.is_initial && !temperature_) return;
    AbsorbAsGiven kernel = kernel_;
    if (!has_box_)
      kernel = {kernel.kind, kernel.factor, stage.tasks.grid().lower(), stage.tasks.grid().upper()};
    const auto temperature =
        only_if(temperature_.has_value(), stage.read(temperature_.value_or(name)));
    stage.tasks.kernel("gas absorption", kernel, temperature,
                       computes(stage.renew(name, once(stage))));
  }

  AbsorbAsGiven kernel_;
  bool has_box_ = false;
  std::optional<std::string> temperature_;
};

std::unique_ptr<Model> by_calculator(std::string name, const Input& block, Setup& setup) {
  const auto modifier = block.non_negative<double>("absorption_modifier", 1.0);
  const std::string type = supported_type(
      block, "calculator", {"hottel_sarofim", "constant", "burns_christon", "special"});
  const Input calculator = block.child("calculator");
  if (type == "hottel_sarofim")
    return std::make_unique<HottelSarofim>(std::move(name), calculator, modifier, setup);
  return std::make_unique<GivenAbsorption>(std::move(name), calculator, type, modifier, setup);
}

/// Lobes of hot gas, and others that absorb.
struct ShapeClouds {
  void operator()(Point p, Out<double> absorption, Out<double> temperature) const {
    const auto wave = [&](int axis, double lobes) {
      return std::sin(lobes * std::numbers::pi * std::abs(p.position(axis)));
    };
    const double x = wave(0, 5);
    const double y = wave(1, 3);
    const double z = wave(2, 3);
    absorption[p] = 5 * (x > 0 ? x * std::abs(y - z) : x * std::min(y + z, 0.0));
    temperature[p] = 1000 * std::max(x, 0.0) * std::abs(y + z);
  }
};

class Clouds final : public GasProperty {
 public:
  Clouds(const Input& block, Setup& setup) : GasProperty(block.get<std::string>("@label"), setup) {
    ignore_tags(block, {"min", "max"}, "as in Uintah, the clouds depend on the position alone");
    if (!setup.mixing.inputs.empty())
      block.fail("cloudBenchmark sets the temperature, and so does the table",
                 "Use a table of the type constant");
    setup.provide(label::temperature);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start) return;
    stage.tasks.host_kernel("clouds", ShapeClouds{}, computes(stage.renew(name, once(stage))),
                            computes(stage.renew(label::temperature, once(stage))));
  }

 private:
  void compute(Stage& /*stage*/) const override {}
};

}  // namespace

std::unique_ptr<Model> gas_absorption(const Input& block, Setup& setup) {
  if (const std::optional<Input> calculator = block.find_child("calculator"))
    calculator->ignore("abskg", "the model's label names the absorption");
  return by_calculator(block.get<std::string>("@label"), block, setup);
}

std::unique_ptr<Model> older_gas_absorption(const Input& block, Setup& setup) {
  block.ignore("initialization", "the calculator gives the start too");
  const Input calculator = block.child("calculator");
  refuse_tags(calculator, {"particles", "abskp"},
              "particles here, in place of a model partRadProperties");
  block.get<std::string>("@label");  // The source names the total again.
  const std::optional<Input> gas = calculator.find_child("abskg");
  return by_calculator(gas ? gas->get<std::string>("@label") : "abskg", block, setup);
}

std::unique_ptr<Model> cloud_benchmark(const Input& block, Setup& setup) {
  return std::make_unique<Clouds>(block, setup);
}

}  // namespace selvage::components::fire::optics
