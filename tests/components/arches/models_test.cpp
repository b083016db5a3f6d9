// The models of the gas against exact results.
#include "tests/components/arches/runs.hpp"

namespace selvage::test::arches_models {
namespace {

using namespace arches_runs;

// Those of models_box.ups, and of its table where nothing has burnt.
constexpr double width = 0.2;
constexpr double dt = 1e-3;
constexpr double density = 0.5;
constexpr double heat = 1100;
constexpr double oxygen = 0.23;
constexpr int middle = 62;

/// Adds to models_box.ups.
class StillBox {
 public:
  StillBox& set(const Arguments& changes) {
    changes_ = changes_ + changes;
    return *this;
  }
  StillBox& steps(int count) { return set({fmt::format("Time/max_Timesteps={}", count)}); }
  StillBox& save(const Arguments& labels) {
    for (const std::string& label : labels)
      set({fmt::format("DataArchiver/save[{}]/@label={}", ++saves_, label)});
    return *this;
  }
  StillBox& scalar(const std::string& label, const std::string& start, const Arguments& tags = {}) {
    add("TransportEqns/Eqn", label, "CCscalar",
        tags + Arguments{"initialization/@type=formula", "initialization/value=" + start});
    return save({label});
  }
  StillBox& source(const std::string& label, const std::string& type, const Arguments& tags) {
    return add("TransportEqns/Sources/src", label, type, tags);
  }
  StillBox& model(const std::string& label, const std::string& type, const Arguments& tags) {
    return add("PropertyModels/model", label, type, tags);
  }
  StillBox& add(const std::string& list, const std::string& label, const std::string& type,
                const Arguments& tags) {
    return set(in_arches(below(fmt::format("{}[{}]", list, ++counts_[list]),
                               Arguments{"@label=" + label, "@type=" + type} + tags)));
  }
  StillBox& flow(const std::string& u, const std::string& v, const std::string& w) {
    return set(in_arches(below("ExplicitSolver/MomentumSolver/initialization",
                               {"@type=formula", "u=" + u, "v=" + v, "w=" + w})));
  }

  StillBox& run() {
    simulate(workspace_, "models_box", changes_);
    return *this;
  }
  double last(const std::string& label, int cell = middle) const {
    return cells_of(workspace_, label).at(cell);
  }
  double first(const std::string& label) const {
    return cells_of(workspace_, label, 0, {"--step", "0"}).at(middle);
  }
  void expect_refusal(const std::string& words) const {
    const Finished check =
        workspace_.run(Arguments{own_input("models_box"), "--check"} + with_changes(changes_));
    EXPECT_NE(check.status, 0);
    EXPECT_NE(check.errors.find(words), std::string::npos) << check.errors;
  }

 private:
  Workspace workspace_;
  Arguments changes_;
  std::map<std::string, int> counts_{{"TransportEqns/Eqn", 1}};
  int saves_ = 1;
};

void expect_close(double value, double exact, double share = 1e-12) {
  EXPECT_NEAR(value, exact, share * std::abs(exact));
}

StillBox& with_burning(StillBox& box, const Arguments& tags, const std::string& fuel = "0.04") {
  return box.set(in_arches({"TransportEqns/Eqn[1]/src/@label=rate"}))
      .scalar("fuel", fuel, {"src/@label=rate", "src/weight=-1", "determines_properties=true"})
      .source("rate", "westbrook_dryer", Arguments{"eta_label=burnt", "fp_label=fuel"} + tags);
}

TEST(ArchesModels, AWellMixedReactorFollowsWestbrookAndDryer) {
  StillBox box;
  with_burning(box, {"temperature_clip=300", "A=1e8"})
      .set(in_arches({"TimeIntegrator/ExplicitIntegrator/@order=third"}))
      .set({"Grid/Level/Box/resolution=1 1 1", "Time/delt_max=0.02"})
      .steps(40)
      .run();
  const auto speed = [](double burnt) {
    const double fuel = 1e-3 * density * (0.04 - burnt) / 16;
    const double air = 1e-3 * density * (oxygen - 4 * burnt) / 32;
    return 16e3 / density * 1e8 * std::exp(-24.4e3 / (heat + 1e4 * burnt)) * std::pow(fuel, -0.3) *
           std::pow(air, 1.3);
  };
  double burnt = 0;
  for (int n = 0; n < 8000; ++n) burnt += 1e-4 * speed(burnt + 0.5e-4 * speed(burnt));
  EXPECT_GT(burnt, 0.001);
  expect_close(box.last("burnt", 0), burnt, 1e-5);
  expect_close(box.last("burnt", 0) + box.last("fuel", 0), 0.04);
}

TEST(ArchesModels, FuelBurnsOnlyWithinItsLimitsAndOnlyOnce) {
  StillBox box;
  with_burning(box,
               Arguments{"A=1e20"} +
                   below("flammability_limit",
                         {"const_diluent=0.1", "lower/@intercept=0.005", "lower/@slope=0.05",
                          "upper/@intercept=0.05", "upper/@slope=-0.1"}),
               "0.05 * x")
      .run();
  for (int cell = 0; cell < 5; ++cell) {
    const bool burns = cell > 0 && cell < 4;
    EXPECT_NEAR(box.last("burnt", cell), burns ? 0.05 * (cell + 0.5) * width : 0, 1e-16);
  }
}

TEST(ArchesModels, AHotSpotLightsItsCellsForItsTime) {
  StillBox box;
  with_burning(box, Arguments{"temperature_clip=1700"} +
                        below("hot_spot", {"geom_object/box/min=0 0 0", "temperature=1800",
                                           "geom_object/box/max=0.2 1 1", "start_time=0.0005",
                                           "stop_time=0.0015"}))
      .save({"rate"})
      .steps(3)
      .run();
  EXPECT_GT(box.last("burnt", 0), 0);
  EXPECT_EQ(box.last("burnt", 1), 0);
  EXPECT_EQ(box.last("rate", 0), 0);
}

TEST(ArchesModels, TabulatedAndThermalRates) {
  StillBox box;
  box.source("copied", "tab_rxn_rate", {"rxn_rate=O2"})
      .source("thermal", "bowman_nox", {})
      .save({"copied", "thermal"})
      .run();
  expect_close(box.last("copied"), oxygen);
  expect_close(box.last("thermal"), 3e4 * 6e16 / std::sqrt(heat) * std::exp(-69090 / heat) *
                                        (1e-3 * density * 0.7 / 28) *
                                        std::sqrt(1e-3 * density * oxygen / 32));
}

TEST(ArchesModels, MonoxideDecaysWhereItIsCoolAndIsTabulatedWhereItIsHot) {
  StillBox box;
  box.model("monoxide", "CO", {"A=1e10"})
      .set(in_arches(below("TransportEqns/Eqn[1]/initialization",
                           {"@type=formula", "value=x < 0.2 ? 0.02 : 0"})))
      .save({"monoxide"})
      .steps(41)
      .run();
  const double molar_mass = 1 / 0.035;
  const double decay = 1e10 * std::exp(-45566 / (1.9872041 * heat)) * molar_mass / 28.01 *
                       std::sqrt(0.05 * molar_mass / 18.01528) *
                       std::pow(oxygen * molar_mass / 31.9988, 0.25) * molar_mass / density;
  // It takes the table's value in the first step, and then makes Euler steps.
  expect_close(box.last("monoxide"), 0.01 * std::pow(1 - decay * dt, 40), 1e-10);
  expect_close(box.last("monoxide", 0), 0.014);
}

TEST(ArchesModels, EmpiricalSootRisesWithTheRichness) {
  StillBox box;
  box.scalar("f", "0.2 * x")
      .model("soot", "empirical_soot",
             {"mixture_fraction_label=f", "carbon_content_fuel=0.75", "carbon_content_ox=0",
              "E_st=0.08", "opl=100"})
      .save({"soot", "absorpIN"})
      .run();
  const double of_fuel = 0.1 * 12 * 0.75 * density / 1950;
  EXPECT_EQ(box.last("soot", 1), 0);
  expect_close(box.last("soot", 2), of_fuel * 0.1 * (0.1 / 0.9 / 0.08 - 1));
  expect_close(box.last("soot", 4), of_fuel * 0.18);
  expect_close(box.last("absorpIN", 2),
               0.01 + 0.04 * std::log1p(35000 * heat * box.last("soot", 2)));
}

TEST(ArchesModels, TarDecaysIntoSootAndGasWithoutLosingMass) {
  StillBox box;
  box.scalar("Tar", "0.01", {"src/@label=of_tar"})
      .scalar("Ysoot", "0.001", {"src/@label=of_soot"})
      .scalar("Ns", "1e15", {"src/@label=of_number"})
      .scalar("gas", "0", {"src/@label=of_gas"})
      .source("brown", "brown_soot",
              {"tar_src/@label=of_tar", "soot_mass_src/@label=of_soot",
               "num_density_src/@label=of_number", "mass_balance_src/@label=of_gas"})
      .model("volume", "sootVolumeFrac", {"initialization/@type=physical"})
      .save({"volume"})
      .steps(10)
      .run();
  const auto rate = [](double factor, double energy) {
    return factor * std::exp(-energy / (8314.46 * heat));
  };
  const double decay =
      rate(5.02e8, 198.9e6) + rate(9.77e10, 286.9e6) + density * oxygen * rate(6.77e5, 52.3e6);
  expect_close(box.last("Tar"), 0.01 * std::exp(-decay * 10 * dt));
  expect_close(box.last("Tar") + box.last("Ysoot") + box.last("gas"), 0.011);
  expect_close(box.first("volume"), density * 0.001 / 1950);
}

TEST(ArchesModels, VariancesOfALinearProfile) {
  const Arguments tags{"mixture_fraction_label=f", "initialization/@type=physical"};
  StillBox box;
  box.scalar("f", "0.1 * x + 0.2 * y + 0.3 * z")
      .scalar("square", "x < 0.2 ? 1 : 0.1")
      .model("moin", "scalsim_variance", tags + Arguments{"variance_coefficient=0.14"})
      .model("box", "scalsim_variance",
             tags + Arguments{"variance_coefficient=0.14", "filter_type=box"})
      .model("most", "scalsim_variance", tags + Arguments{"variance_coefficient=1000"})
      .model("carried", "norm_scalar_var",
             tags + Arguments{"second_moment_label=square", "Clip=true"})
      .save({"moin", "box", "most", "carried"})
      .run();
  const double squared_steps = 0.14 * width * width;
  expect_close(box.first("moin"), 0.14 * squared_steps / 2 / (0.3 * 0.7), 1e-8);
  expect_close(box.last("box"), 0.14 * squared_steps * 2 / 3 / (0.3 * 0.7), 1e-8);
  expect_close(box.last("most"), 1, 1e-8);
  expect_close(box.last("carried"), (0.1 - 0.09) / (0.3 * 0.7), 1e-8);
  expect_close(box.last("square", middle - 2), box.last("f", middle - 2));
}

TEST(ArchesModels, DissipationOfAQuadraticProfileInShear) {
  StillBox box;
  box.scalar("f", "0.4 * x * y + 0.1 * z * z")
      .scalar("gradient", "0.2")
      .flow("3 * y", "0", "0")
      .add("TurbulenceModels/model", "eddies", "constant_smagorinsky", {"Cs=0.2"})
      .model("algebraic", "algebraic_scalar_diss",
             {"mixture_fraction_label=f", "D=0.01", "turbulent_Sc=0.4"})
      .model("carried", "scalar_diss",
             {"grad_mixfrac2_label=gradient", "D=0.01", "initialization/@type=physical"})
      .source("of_square", "moment2_mixture_fraction_src", {"scalar_dissipation_label=carried"})
      .source("of_gradient", "dissipation_src",
              {"mixture_fraction_label=f", "gradmixfrac_label=gradient", "D=0.01"})
      .save({"algebraic", "of_square", "of_gradient"})
      .run();
  const double eddy = 3 * std::pow(0.2 * width, 2);
  const double resolved = 0.09;
  const double rest = 0.2 - resolved;
  expect_close(box.last("algebraic"), 2 * (0.01 + eddy / 0.4) * resolved);
  expect_close(box.last("of_square"), -density * 2 * 0.01 * 0.2);
  expect_close(box.last("of_gradient") / density,
               -2 * 3 * 0.2 * 0.2 - 2 * 0.01 * (2 * 0.16 + 0.04) +
                   (32 * eddy - 12 * 0.01 * rest / resolved) * rest / std::pow(3 * width, 2));
}

/// The eddy viscosity over the density and the squared length.
double eddy_rate(const std::string& model, const Arguments& velocity) {
  StillBox box;
  box.flow(velocity[0], velocity[1], velocity[2])
      .add("TurbulenceModels/model", "eddies", model, {"Cs=2"})
      .save({"turb_viscosity"})
      .run();
  return box.first("turb_viscosity") / (density * 4 * width * width);
}

TEST(ArchesModels, WaleAndSigmaInLinearFlows) {
  const Arguments shear{"2 * y + z", "0", "0"};
  const Arguments rotation{"-2 * y", "2 * x", "0"};
  // The strain diag(3, -1, -2), turned by 45 degrees about z.
  const Arguments strain{"x + 2 * y", "2 * x + y", "-2 * z"};
  EXPECT_NEAR(eddy_rate("wale", shear), 0, 1e-14);
  EXPECT_NEAR(eddy_rate("sigma", shear), 0, 1e-14);
  expect_close(eddy_rate("wale", rotation), 2 * std::pow(2.0 / 3, 0.25));
  EXPECT_NEAR(eddy_rate("sigma", rotation), 0, 1e-14);
  const double square = 81 + 1 + 16 - 14.0 * 14 / 3;
  expect_close(eddy_rate("wale", strain),
               std::pow(square, 1.5) / (std::pow(14, 2.5) + std::pow(square, 1.25)));
  expect_close(eddy_rate("sigma", strain), 1.0 / 9);
}

TEST(ArchesModels, DeardorffsViscosityFollowsWhatTheFilterRemoves) {
  // That is nothing of a linear flow, and -h^2 / 2 of the square of a coordinate.
  EXPECT_NEAR(eddy_rate("deardorff", {"x + 2 * y", "2 * x + y", "-2 * z"}), 0, 1e-14);
  const double energy = 0.5 * std::pow(0.5 * width * width, 2) * (3 * 3 + 4 * 4);
  expect_close(eddy_rate("deardorff", {"3 * y^2", "0", "4 * x^2"}) * 4 * width * width,
               2 * width * std::sqrt(energy));
}

TEST(ArchesModels, DeardorffsViscosityIsWalesBesideAWall) {
  const auto viscosities = [](const Arguments& model) {
    StillBox box;
    box.flow("y * z", "x^2", "x - y")
        .set(in_arches(below("TurbulenceModels/model", model) +
                       below("BoundaryConditions/intrusions/intrusion/geom_object/box",
                             {"min=0.6 0.4 0.4", "max=0.8 0.6 0.6"})))
        .save({"turb_viscosity"})
        .run();
    return box.first("turb_viscosity");
  };
  const double wale = viscosities({"@type=wale", "Cs=0.6"});
  EXPECT_GT(wale, 0);
  expect_close(viscosities({"@type=deardorff"}), wale);
}

TEST(ArchesModels, ConstantsAndTheirSumsOverTime) {
  StillBox box;
  box.flow("0", "3", "0")
      .model("sums", "variable_stats",
             {"single_variable[1]/@label=two", "single_variable[2]/@label=O2",
              "flux_variable[1]/@label=mass", "flux_variable[2]/@label=load",
              "flux_variable[2]/@phi=two"})
      .model("two", "cc_constant",
             {"constant=2", "initialization/@type=constant", "initialization/constant=7"})
      .model("parts", "constant_property",
             below("regions/region[1]", {"value=4", "geom_object/sphere/origin=0.5 0.5 0.5",
                                         "geom_object/sphere/radius=0.1"}) +
                 below("regions/region[2]",
                       {"value=5", "inverted=true", "geom_object/sphere/origin=0.5 0.5 0.5",
                        "geom_object/sphere/radius=0.3"}))
      .save({"two", "parts", "two_squared_sum", "O2_running_sum", "mass_running_sum_y",
             "mass_running_sum_x", "load_squared_sum_y"})
      .steps(4)
      .run();
  EXPECT_EQ(box.first("two"), 7);
  EXPECT_EQ(box.last("parts"), 4);
  EXPECT_EQ(box.last("parts", middle + 1), 0);
  EXPECT_EQ(box.last("parts", middle + 2), 5);
  expect_close(box.last("two_squared_sum"), 4 * 4 * dt);
  expect_close(box.last("O2_running_sum"), oxygen * 4 * dt);
  expect_close(box.last("mass_running_sum_y"), 3 * density * 4 * dt);
  EXPECT_EQ(box.last("mass_running_sum_x"), 0);
  expect_close(box.last("load_squared_sum_y"), std::pow(2 * 3 * density, 2) * 4 * dt);
}

Arguments operation(int number, const std::string& type, const Arguments& tags) {
  return below(fmt::format("op[{}]", number),
               Arguments{fmt::format("@label={}", number), "@type=" + type} + tags);
}

TEST(ArchesModels, ArithmeticInAChain) {
  StillBox box;
  box.scalar("a", "3")
      .add("Utilities/utility", "chain", "variable_math",
           operation(1, "POW", {"dep=t", "dep_is_temp=true", "ind1=a", "constant=2"}) +
               operation(2, "SUBTRACT",
                         {"dep=b", "new_variable=true", "ind1=t", "ind1_is_temp=true", "ind2=a"}) +
               operation(3, "DIVIDE_CONST_VARIABLE",
                         {"dep=b", "sum_into_dep=true", "ind1=a", "constant=6"}) +
               operation(4, "MULTIPLY", {"dep=b", "ind1=b", "ind2=density"}) +
               operation(5, "EXP", {"dep=c", "new_variable=true", "ind1=b"}) +
               operation(6, "DIVIDE", {"dep=d", "new_variable=true", "ind1=a", "ind2=burnt"}))
      .save({"c", "d"})
      .steps(2)
      .run();
  expect_close(box.last("c"), std::exp((9 - 3 + 2) * density));
  EXPECT_EQ(box.last("d"), 0);
}

TEST(ArchesModels, CalculatorsCountWhatPassesTheSides) {
  const Workspace workspace;
  simulate(workspace, "models_jet");
  expect_close(workspace.reduction("kept_in").back(), 0.04 * 2 * density);
  EXPECT_NEAR(workspace.reduction("kept").back(), 0, 1e-10);
  // The outlet has a zero gradient, so it carries the values of the last cells.
  const Workspace uniform;
  const auto start = [](int number, const std::string& value) {
    return in_arches(below(fmt::format("TransportEqns/Eqn[{}]/initialization", number),
                           {"@type=constant", "constant=" + value}));
  };
  simulate(uniform, "models_jet",
           start(1, "0.03") + start(2, "0.01") + Arguments{"Time/max_Timesteps=1"} +
               in_arches({"TransportEqns/Sources/src[1]/A=0"}));
  expect_close(uniform.reduction("efficiency").back(), 0.75);
  expect_close(uniform.reduction("efficiency_numerator").back(), 0.04 * 2 * density * 0.01, 1e-9);
}

TEST(ArchesModels, SameBitsOnAnyLayoutAndAcrossARestart) {
  const Arguments layout{"Grid/Level/Box/patches=2 3 1"};
  mpm_runs::expect_same_bits(own_input("models_jet"), {}, layout);
  mpm_runs::expect_declared_reads(own_input("models_jet"), layout);
}

TEST(ArchesModels, BadInputsAreExplained) {
  StillBox unclear;
  with_burning(unclear, {}).expect_refusal("either <flammability_limit> or <temperature_clip>");
  StillBox().model("burnt", "cc_constant", {}).expect_refusal("'burnt' exists already");
  StillBox()
      .model("sums", "variable_stats", {"single_variable/@label=argon"})
      .expect_refusal("nothing computes 'argon'");
  StillBox()
      .add("Utilities/utility", "twice", "variable_math",
           operation(1, "ADD", {"dep=burnt", "ind1=burnt", "constant=1"}))
      .expect_refusal("cannot change it");
  StillBox()
      .add("TurbulenceModels/model", "one", "wale", {})
      .add("TurbulenceModels/model", "two", "sigma", {})
      .expect_refusal("another model of turbulence");
}

}  // namespace
}  // namespace selvage::test::arches_models
