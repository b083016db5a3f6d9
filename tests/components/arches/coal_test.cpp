// Coal and its moments against exact solutions, and against computations of the test's own.
#include <numbers>

#include "tests/components/arches/runs.hpp"

namespace selvage::test::arches_coal {
namespace {

using namespace arches_runs;
using std::numbers::pi;

// Those of coal.ups, for its first class.
constexpr double dt = 1e-4;
constexpr double viscosity = 4e-5;
constexpr double diameter = 30e-6;
constexpr double count = 1e8;
constexpr double heat = 1200;
constexpr double mass = 1300 * pi / 6 * diameter * diameter * diameter;
constexpr double ash = mass * 0.110824 / 1.0000002;

/// Adds to an input.
class Cloud {
 public:
  explicit Cloud(std::string name = "coal") : name_(std::move(name)) {}

  Cloud& set(const Arguments& more) {
    changes = changes + more;
    return *this;
  }
  Cloud& dqmom(const Arguments& more) { return set(in_arches(below("DQMOM", more))); }
  Cloud& steps(int number, const std::string& order = "first") {
    return set({fmt::format("Time/max_Timesteps={}", number),
                "CFD/ARCHES/TimeIntegrator/ExplicitIntegrator/@order=" + order});
  }
  Cloud& add(const std::string& list, const Arguments& tags) {
    return set(below(fmt::format("{}[{}]", list, ++counts_[list]), tags));
  }
  Cloud& save(const Arguments& labels) {
    for (const std::string& label : labels) add("DataArchiver/save", {"@label=" + label});
    return *this;
  }
  Cloud& model(const std::string& equation, const std::string& label, const std::string& type,
               const Arguments& tags = {}) {
    add("CFD/ARCHES/DQMOM/Models/model", Arguments{"@label=" + label, "@type=" + type} + tags);
    return add("CFD/ARCHES/DQMOM/" + path_of(equation) + "/model", {"@label=" + label});
  }
  Cloud& source(const std::string& label, const std::string& type, const Arguments& tags = {}) {
    return add("CFD/ARCHES/TransportEqns/Sources/src",
               Arguments{"@label=" + label, "@type=" + type} + tags);
  }
  Cloud& start(const std::string& equation, double value) {
    return dqmom(
        {fmt::format("{}/initialization/env_constant[1]/@value={}", path_of(equation), value)});
  }
  Cloud& hold_temperature(double value) {
    add("CFD/ARCHES/ParticleModels/model",
        {"@label=held", "@type=constant", fmt::format("constant=[{0}, {0}]", value)});
    return set(in_arches({"EulerianParticles/ParticleVariables/variable[10]/@label=held"}));
  }
  /// With sources for the gas, which no equation takes yet.
  Cloud& burn() {
    model("raw", "volatiles", "FOWYDevol").model("char", "burning", "CharOxidationShaddix");
    model("heat", "heating", "EnthalpyShaddix").model("peak", "peaking", "MaximumTemperature");
    source("from_raw", "coal_gas_devol", {"devol_model_name=volatiles"});
    source("from_char", "coal_gas_oxi", {"char_oxidation_model_name=burning"});
    return source("from_heat", "coal_gas_heat", {"heat_model_name=heating"});
  }

  Cloud& run() {
    summary = workspace_.simulate(own_input(name_), changes, 1, {"--threads", "1"}).out;
    return *this;
  }
  double last(const std::string& label, int cell = 0) const {
    return cells_of(workspace_, label).at(cell);
  }
  double first(const std::string& label, int cell = 0) const {
    return cells_of(workspace_, label, 0, {"--step", "0"}).at(cell);
  }
  /// The number that follows some words in the summary's line on a balance.
  double in_balance(const std::string& name, const std::string& words) const {
    return std::stod(
        summary.substr(summary.find(words, summary.find("balance of " + name)) + words.size()));
  }
  void expect_refusal(const std::string& words) const {
    const Finished check =
        workspace_.run(Arguments{own_input(name_), "--check"} + with_changes(changes));
    EXPECT_NE(check.status, 0);
    EXPECT_TRUE(mentions(check.errors, {words}));
  }

  static Arguments equations() { return {"w", "raw", "char", "heat", "ux", "uy", "uz", "peak"}; }

  Arguments changes;
  std::string summary;

 private:
  static std::string path_of(const std::string& equation) {
    const Arguments all = equations();
    const auto place = std::ranges::find(all, equation) - all.begin();
    return place == 0 ? "Weights" : fmt::format("Ic[{}]", place);
  }

  std::string name_;
  Workspace workspace_;
  std::map<std::string, int> counts_{{"DataArchiver/save", 1},
                                     {"CFD/ARCHES/ParticleModels/model", 3},
                                     {"CFD/ARCHES/TransportEqns/Eqn", 2}};
};

void expect_close(double value, double exact, double share) {
  EXPECT_NEAR(value, exact, share * std::abs(exact));
}

double wave(int cell) { return std::sin(2 * pi * (cell + 0.5) / 8); }

TEST(ArchesCoal, ConstantGrowthGivesTheExactMoments) {
  // Equal abscissas make the matrix singular.
  for (const double second : {3.0, 1.0}) {
    Cloud cloud("coal_moments");
    cloud.dqmom({"LinearSolver/type=LU",
                 fmt::format("Ic/initialization/env_constant[2]/@value={}", second)});
    cloud.steps(20, "second").save({"moment_0", "moment_1", "moment_2", "moment_3"});
    cloud.save({"conditionNumber", "normB"}).run();
    const double growth = 300 * 20 * dt;
    const double weight = 2 + wave(1);
    for (int k = 0; k < 4; ++k) {
      expect_close(cloud.last(fmt::format("moment_{}", k), 1),
                   weight * (std::pow(1 + growth, k) + std::pow(second + growth, k)), 1e-12);
    }
    EXPECT_EQ(cloud.last("conditionNumber") >= 1, second != 1);
    if (second == 1) continue;
    expect_close(cloud.last("normB", 1),
                 3 * 300 * weight * (std::pow(1 + growth, 2) + std::pow(3 + growth, 2)), 1e-12);
  }
}

TEST(ArchesCoal, AFixedMatrixGivesTheModelsRates) {
  Cloud cloud("coal_moments");
  cloud.dqmom(
      {"LinearSolver/type=Optimize", "LinearSolver/Optimization/Optimal_abscissas=[1, -1]"});
  cloud.save({"length_qn1_src", "w_qn0_src", "normB"}).run();
  expect_close(cloud.last("normB"), 3 * 300 * 2, 1e-13);
  expect_close(cloud.last("length_qn1_src"), 300, 1e-13);
  EXPECT_NEAR(cloud.last("w_qn0_src"), 0, 1e-12);
}

TEST(ArchesCoal, EachClassMovesWithItsOwnVelocityAndDiffuses) {
  Cloud cloud("coal_moments");
  cloud.set(in_arches({"ParticleModels/model[1]/constant=[1250, 0]"})).steps(3).save({"w_1"}).run();
  expect_close(cloud.last("w_0", 4), 2 + wave(1), 1e-13);  // A cell in each step.
  expect_close(cloud.last("w_1", 4), 2 + wave(4), 1e-13);
  Cloud spreading("coal_moments");
  spreading.dqmom({"Weights/doDiff=true", "Weights/molecular_diffusivity=20"}).steps(5).run();
  const double factor = 1 - 20 * dt * 64 * (2 - 2 * std::cos(2 * pi / 8));
  expect_close(spreading.last("w_0", 1), 2 + std::pow(factor, 5) * wave(1), 1e-13);
}

TEST(ArchesCoal, DragRelaxesTheVelocityExponentially) {
  constexpr double speed = 1e-9;  // Stokes' law then holds.
  constexpr double time = 1300 * diameter * diameter / (18 * viscosity);
  Cloud cloud;
  cloud.model("ux", "drag", "Drag", {"direction=x"}).start("ux", speed);
  cloud.steps(20, "third").save({"ux_0"}).run();
  expect_close(cloud.last("ux_0"), speed * std::exp(-20 * dt / time), 3e-5);

  Cloud fast;
  fast.model("ux", "drag", "Drag", {"direction=x"}).start("ux", 20);
  fast.source("force", "coal_gas_momentum").save({"ux_0", "force", "density"}).run();
  const double reynolds = 20 * diameter * fast.first("density") / viscosity;
  const double loss = dt * 20 * (1 + 0.15 * std::pow(reynolds, 0.687)) / time;
  expect_close(20 - fast.last("ux_0"), loss, 1e-10);
  expect_close(fast.last("force"), count * mass * loss / dt, 1e-10);
}

TEST(ArchesCoal, DevolatilisationFollowsAnIndependentIntegration) {
  const double yield = 0.3 * (1 + std::erf((heat - 1000) / (200 * std::numbers::sqrt2)));
  const auto rate = [&](double lost) {
    const double left = yield - lost;
    const double z = root_between(
        -9, 9, [&](double x) { return left / 0.6 - 0.5 * std::erfc(x / std::numbers::sqrt2); });
    return 2e6 * left * std::exp(-(11000 + 900 * z) / heat);
  };
  double lost = 0;
  constexpr double step = 30 * dt / 2000;
  for (int n = 0; n < 2000; ++n) lost += step * rate(lost + 0.5 * step * rate(lost));
  Cloud cloud;
  cloud.model("raw", "volatiles", "FOWYDevol").hold_temperature(heat);
  cloud.steps(30, "third").save({"raw_0", "rho_0"}).run();
  EXPECT_GT(lost, 0.2);
  expect_close(1 - cloud.last("raw_0") / (mass - ash), lost, 1e-4);
  expect_close(cloud.last("rho_0"), 1300 * (ash + cloud.last("raw_0")) / mass, 1e-10);
}

const Arguments gas_labels{"O2",      "CO2",        "H2O", "N2", "mixture_molecular_weight",
                           "density", "temperature"};

TEST(ArchesCoal, ShaddixCharBalancesDiffusionAndReaction) {
  // The reaction limits the first, and diffusion the second.
  for (const double factor : {344.0, 2e4}) {
    Cloud cloud;
    cloud.model("char", "burning", "CharOxidationShaddix").save(gas_labels).save({"char_0"});
    cloud.set(in_arches({fmt::format("ParticleProperties/ShaddixChar/As={}", factor)})).run();
    const double moles = cloud.first("mixture_molecular_weight");
    const double bulk = cloud.first("O2") / (32 * moles);
    const std::array others{cloud.first("CO2") / 44, cloud.first("H2O") / 18,
                            cloud.first("N2") / 28};
    const double diffusivity = (others[0] + others[1] + others[2]) /
                               (others[0] / 0.153e-4 + others[1] / 0.24e-4 + others[2] / 0.219e-4) *
                               std::pow(cloud.first("temperature") / 293, 1.5);
    const double transfer = 2000 * moles * cloud.first("density") * diffusivity / diameter;
    const auto flux = [&](double x) {
      return factor * std::exp(-45500 / (8.314 * heat)) * std::pow(x, 0.18);
    };
    const double surface = root_between(0, bulk, [&](double x) {
      const double r = 0.02 * std::pow(x, 0.21) * std::exp(3070 / heat);
      const double gamma = (r + 0.5) / (r + 1) - 1;
      return x - gamma - (bulk - gamma) * std::exp(-flux(x) / transfer);
    });
    expect_close(-cloud.last("char_0"), dt * pi * diameter * diameter * 12e-3 * flux(surface),
                 1e-8);
  }
}

TEST(ArchesCoal, SmithCharBalancesDiffusionAndReaction) {
  Cloud cloud;
  cloud.set(in_arches(
      below("ParticleProperties/SmithCharConstLv0",
            Arguments{"species[1]=O2", "species[2]=N2"} +
                below("reaction", {"oxidizer_name=O2", "oxidizer_MW=32",
                                   "pre_exponential_factor=3000", "activation_energy=20000",
                                   "stoich_coeff_ratio=2", "heat_of_reaction_constant=-110525"}))));
  cloud.model("char", "burning", "CharOxidationSmithConstLv0").save(gas_labels);
  cloud.save({"char_0", "burning_qn0_heat"}).run();
  const double gas = cloud.first("temperature");
  const double density = cloud.first("density");
  const double ideal = 101325 / (8314 * gas * cloud.first("mixture_molecular_weight"));
  const double supply = 12 * 2 * ideal * cloud.first("O2") / 32;
  const double diffusivity = 2.08636e-5 * std::pow(gas / 293, 1.5);
  const double speed = 3e4 * std::exp(-20000 / (1.9872036 * heat)) * 8314 * heat / (24 * 101325);
  const double flux = root_between(1e-12, 10, [&](double x) {
    const double b = x * diameter / (2 * diffusivity * density);
    const double film = 2 * diffusivity / diameter * b / std::expm1(b);
    return x - supply * speed * film / (speed + film + x / ideal);
  });
  const double rate = pi * diameter * diameter * flux;
  expect_close(-cloud.last("char_0"), dt * rate, 1e-8);
  expect_close(cloud.last("burning_qn0_heat"), 0.7 * count * rate * 110525 / 12e-3, 1e-8);
}

TEST(ArchesCoal, AParticleTakesTheTemperatureOfTheGas) {
  Cloud cloud;
  cloud.model("heat", "heating", "EnthalpyShaddix").model("peak", "peaking", "MaximumTemperature");
  cloud.save({"heat_0", "temperature", "T_0", "peak_0"});
  const double gas = cloud.run().first("temperature");
  const double conductivity = 0.07184 * std::pow((gas + heat) / 2400, 0.58);
  expect_close(cloud.last("heat_0") - cloud.first("heat_0"),
               dt * 2 * pi * diameter * conductivity * (gas - heat), 1e-10);
  Cloud later;
  later.set(cloud.changes).set({"Time/delt_max=2e-3"}).steps(40).run();
  expect_close(later.last("T_0"), gas, 1e-7);
  expect_close(later.last("peak_0"), gas, 1e-7);
}

TEST(ArchesCoal, TheGasGetsWhatTheParticlesLoseUntilOnlyAshIsLeft) {
  Cloud cloud;
  cloud.burn().set({"Time/delt_max=5e-3"}).steps(40, "second");
  // These add up the sources, and leave the gas as it is.
  cloud.add("CFD/ARCHES/TransportEqns/Eqn",
            {"@label=got_mass", "src[1]/@label=from_raw", "src[2]/@label=from_char"});
  cloud.add("CFD/ARCHES/TransportEqns/Eqn", {"@label=got_heat", "src/@label=from_heat"});
  cloud
      .save({"got_mass", "got_heat", "density", "raw_0", "raw_1", "char_0", "char_1", "heat_0",
             "heat_1"})
      .run();
  const auto loss = [&](const std::string& label) {
    return count * (cloud.first(label + "_0") - cloud.last(label + "_0")) +
           1e7 * (cloud.first(label + "_1") - cloud.last(label + "_1"));
  };
  const double density = cloud.last("density");
  expect_close(density * cloud.last("got_mass"), loss("raw") + loss("char"), 1e-8);
  expect_close(density * cloud.last("got_heat"), loss("heat"), 1e-8);
  EXPECT_NEAR((cloud.last("raw_0") + cloud.last("char_0")) / mass, 0, 1e-5);
}

constexpr double coal_flow = 0.004;

/// Gas and coal enter a duct with a block in it, and burn there.
void make_duct(Cloud& cloud) {
  cloud.burn().set({"Grid/Level/periodic=[0, 1, 1]", "Grid/Level/Box/resolution=[8, 4, 2]",
                    "Time/delt_max=4e-3"});
  cloud.source("force", "coal_gas_momentum");
  cloud.set(in_arches(Arguments{"TransportEqns/Eqn[1]/src[1]/@label=from_raw",
                                "TransportEqns/Eqn[1]/src[2]/@label=from_char",
                                "TransportEqns/Eqn[2]/src/@label=from_heat",
                                "DQMOM/Ic[7]/conv_scheme=roe_minmod"} +
                      below("ExplicitSolver", {"PressureSolver/src[1]/@label=from_raw",
                                               "PressureSolver/src[2]/@label=from_char",
                                               "MomentumSolver/src/@label=force"}) +
                      below("BoundaryConditions/intrusions/intrusion/geom_object/box",
                            {"min=[0.5, 0.25, -1]", "max=[0.625, 0.5, 2]"})));
  for (const std::string axis : {"x", "y", "z"}) {
    cloud.model("u" + axis, "drag_" + axis, "Drag", {"direction=" + axis});
    cloud.model("u" + axis, "push_" + axis, "Thermophoresis", {"direction=" + axis});
  }
  const auto condition = [&](int face, const std::string& label, const std::string& kind,
                             const std::string& value) {
    cloud.add(fmt::format("Grid/BoundaryConditions/Face[{}]/BCType", face),
              {"@id=all", "@label=" + label, "@var=" + kind, "value=" + value});
  };
  cloud.set(below("Grid/BoundaryConditions", {"Face[1]/@side=x-", "Face[2]/@side=x+"}));
  condition(1, "gas", "VelocityInlet", "[3, 0, 0]");
  condition(1, "particles", "PartMassFlowInlet", fmt::format("{}", coal_flow));
  condition(1, "f", "Dirichlet", "0.04");
  condition(1, "heat_loss", "Dirichlet", "0");
  condition(1, "enthalpy", "Tabulated", "table_enthalpy");
  condition(1, "radiation_temperature", "Dirichlet", "1000");
  condition(2, "exit", "OutletBC", "0");
  for (const char* label : {"f", "heat_loss", "enthalpy", "radiation_temperature"})
    condition(2, label, "Neumann", "0");
  for (const std::string& equation : Cloud::equations()) {
    cloud.model(
        equation, "born_" + equation, "BirthDeath",
        {"small_weight=1e-15", equation == "w" ? "is_weight=true" : "abscissa/@label=" + equation});
    for (const char* ending : {"_qn0", "_qn1"}) {
      if (equation[0] != 'u')
        condition(1, equation + ending, "Dirichlet", equation == "char" ? "0" : "0.2");
      condition(2, equation + ending, "Neumann", "0");
    }
  }
}

TEST(ArchesCoal, AnInletBringsItsMassFlow) {
  Cloud cloud;
  make_duct(cloud);
  cloud.set({"Time/delt_max=1e-4"}).save({"w_1"}).run();
  const double gain = (cloud.last("w_0") - count) * mass +
                      (cloud.last("w_1") - 1e7) * mass * std::pow(80e-6 / diameter, 3);
  expect_close(gain / 8, coal_flow * dt, 1e-10);
}

TEST(ArchesCoal, AnIntrusionsInletBringsParticles) {
  Cloud cloud;
  make_duct(cloud);
  const std::string intrusion = "CFD/ARCHES/BoundaryConditions/intrusions/intrusion";
  cloud.set(below(intrusion, {"flux_dir=x+", "velocity/@type=flat", "velocity/flat_velocity=4 0 0",
                              "ignore_missing_bc=true"}));
  for (const auto& [label, value] : {std::pair{"f", "0.04"}, {"heat_loss", "0"}, {"w_qn0", "3"}}) {
    cloud.add(intrusion + "/scalars/scalar",
              {fmt::format("@label={}", label), "@type=flat", fmt::format("constant={}", value)});
  }
  cloud.set({"Time/delt_max=1e-4"}).save({"w_1"}).run();
  // The cell behind the block, in which the particles were at rest.
  constexpr int behind = 8 + 5;
  expect_close(cloud.last("w_0", behind) - count, 3 * count * 4 * dt * 8, 1e-10);
  expect_close(cloud.last("w_0", behind + 1), count, 1e-14);
  expect_close(cloud.last("w_1", behind), 1e7, 1e-14);
}

TEST(ArchesCoal, ThermalNitrogenOxideFollowsZeldovich) {
  Cloud cloud;
  for (const char* species : {"NO", "HCN", "NH3"})
    cloud.add("CFD/ARCHES/TransportEqns/Eqn",
              {fmt::format("@label={}_zz", species), "@type=CCscalar"});
  // By default the coal's own nitrogen goes nowhere.
  cloud.burn()
      .source("nitrogen", "zzNox_Solid",
              {"NO_src/@label=oxide", "HCN_src/@label=cyanide", "NH3_src/@label=ammonia"})
      .save({"oxide", "cyanide", "temperature", "density", "O2", "N2"})
      .run();
  // Without any NO yet, each atom of O that meets N2 makes two molecules.
  const double t = cloud.first("temperature");
  const double oxygen = cloud.first("density") * cloud.first("O2") / 0.032;
  const double nitrogen = cloud.first("density") * cloud.first("N2") / 0.028;
  const double atoms = 3.97e5 * std::sqrt(oxygen / t) * std::exp(-31090 / t);
  EXPECT_GT(cloud.last("oxide"), 0);
  expect_close(cloud.last("oxide"), 0.030 * 2 * 1.8e8 * std::exp(-38370 / t) * atoms * nitrogen,
               1e-10);
  EXPECT_EQ(cloud.last("cyanide"), 0);
}

TEST(ArchesCoal, ADuctKeepsItsMassAndEnergy) {
  for (const char* order : {"first", "second"}) {
    Cloud cloud;
    make_duct(cloud);
    cloud.steps(25, order).run();
    EXPECT_LT(cloud.in_balance("mass", ", or "), 1e-10) << cloud.summary;
    Cloud conserving;
    conserving.set(cloud.changes + in_arches({"Properties/density_relaxation=0.5"})).run();
    for (const char* name : {"mass", "energy"})
      EXPECT_LT(conserving.in_balance(name, ", or "), 1e-10) << conserving.summary;
  }
}

TEST(ArchesCoal, SameBitsOnAnyLayoutAndAcrossARestart) {
  Cloud cloud;
  make_duct(cloud);
  cloud.steps(20, "second").save({"T_0", "char_1", "uy_0", "peak_1", "temperature", "push_x_qn0"});
  cloud.set(below("DataArchiver", {"outputTimestepInterval=10", "checkpoint/@cycle=9",
                                   "checkpoint/@timestepInterval=14"}));
  const Arguments layout{"Grid/Level/Box/patches=2 2 1"};
  mpm_runs::expect_same_bits(own_input("coal"), cloud.changes, layout);
  mpm_runs::expect_declared_reads(own_input("coal"), cloud.changes + layout);
}

TEST(ArchesCoal, BadInputsAreExplained) {
  Cloud().dqmom({"number_quad_nodes=9"}).expect_refusal("there are 9 classes");
  Cloud().dqmom({"Ic[1]/model/@label=nothing"}).expect_refusal("there is no model 'nothing'");
  Cloud().model("uy", "drag", "Drag", {"direction=x"}).expect_refusal("'drag' is a model for 'ux'");
  Cloud()
      .source("gas", "coal_gas_devol", {"devol_model_name=absent"})
      .expect_refusal("'absent' is no model");
  Cloud("coal_moments").dqmom({"Moment[1]/m=[0, 1]"}).expect_refusal("this is no moment");
  Cloud().dqmom({"LinearSolver/type=LU"}).expect_refusal("there are 0 moments");
}

}  // namespace
}  // namespace selvage::test::arches_coal
