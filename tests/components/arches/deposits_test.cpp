// Ash on the walls: how much sticks, the layers that it forms, and their properties.
#include <numbers>

#include "tests/components/arches/slab.hpp"

namespace selvage::test::arches_slab {
namespace {

/// Two classes that keep their state, and fly towards the cooled wall.
struct Cloud {
  static constexpr std::array diameters{3e-5, 1e-4};
  static constexpr double density = 1300;
  static constexpr double deposit_density = 2300 * 0.4;
  static constexpr double speed = 2;

  double temperature = 1800;
  double peak = 1800;
  double growth = 2e-7;  ///< Of the deposit, if all sticks.

  /// The first class has ten times the particles of the second.
  double mass_flux(int n) const { return growth * deposit_density * (n == 0 ? 27 : 100) / 127; }
  double count(int n) const {
    return mass_flux(n) / (speed * density * std::numbers::pi / 6 * std::pow(diameters.at(n), 3));
  }
};

Arguments particles(const Cloud& cloud) {
  const auto both = [](double value) { return fmt::format("[{0},{0}]", value); };
  const std::map<std::string, std::string> values{{"size", "[3e-5,1e-4]"},
                                                  {"density", both(Cloud::density)},
                                                  {"uvel", both(Cloud::speed)},
                                                  {"vvel", both(0.5)},
                                                  {"wvel", both(0)},
                                                  {"temperature", both(cloud.temperature)},
                                                  {"max_temperature", both(cloud.peak)}};
  Arguments all =
      below("DQMOM", {"@type=weightedAbs", "number_quad_nodes=2",
                      "Weights/initialization/@type=env_constant"}) +
      below("ParticleModels", {"model[1]/@label=rate", "model[1]/@type=rate_deposition",
                               "model[2]/@label=growth", "model[2]/@type=deposition_velocity",
                               "model[3]/@label=heat", "model[3]/@type=deposition_enthalpy"});
  int count = 0;
  for (const auto& [role, value] : values) {
    ++count;
    all = all +
          below(fmt::format("EulerianParticles/ParticleVariables/variable[{}]", count),
                {"@label=p_" + role, "@role=" + role}) +
          below(fmt::format("ParticleModels/model[{}]", count + 3),
                {"@label=p_" + role, "@type=constant", "constant=" + value});
  }
  Arguments sides;
  for (int n = 0; n < 2; ++n) {
    all = all + below(fmt::format("DQMOM/Weights/initialization/env_constant[{}]", n + 1),
                      {set("@qn", n), set("@value", cloud.count(n))});
    const Arguments level = below(fmt::format("BCType[{}]", n + 3),
                                  {fmt::format("@label=w_qn{}", n), "@var=Neumann", "value=0"});
    sides = sides + on_side(1, level) + on_side(2, level);
  }
  return sides +
         in_arches(
             all +
             below("ParticleProperties",
                   Arguments{"@type=coal", "diameter_distribution=[3e-5,1e-4]", "density=1300",
                             "temperature=300", "raw_coal_enthalpy=0", "char_enthalpy=0",
                             "ash_enthalpy=0", "FOWYDevol/v_hiT=0.6",
                             "ash_hemispherical_temperature=1400", "ash_fluid_temperature=1600",
                             "visc_pre_exponential_factor=1e-13", "visc_activation_energy=48"} +
                       below("ultimate_analysis", {"C=0.7", "H=0.05", "O=0.15", "N=0", "S=0",
                                                   "CHAR=0", "ASH=0.1", "H2O=0"})));
}

Arguments in_region(const Arguments& changes) {
  return in_walls(below("model/coal_region", changes));
}

Arguments boiler(const Cloud& cloud = {}) {
  return particles(cloud) +
         in_walls({"model/@type=coal_region_ht", "model/deposit_velocity_name=growth"}) +
         in_region(right_half() + Arguments{"k=10", "wall_thickness=0.01", "wall_emissivity=0.8",
                                            "tube_side_T=500", "tscale_dep=1e4",
                                            "erosion_thickness=0.1"});
}

/// Its surface has that temperature.
Arguments held_at(double temperature) {
  return in_region({"k=1e15", "tscale_dep=0", set("tube_side_T", temperature)});
}

TEST(ArchesDeposits, StickByTheViscositiesOfParticleAndSurface) {
  const auto stickiness = [](double t) { return 100 / (0.1 * 1e-13 * t * std::exp(48000 / t)); };
  for (const double peak : {1450.0, 1350.0}) {
    const Cloud cloud{.temperature = 1350, .peak = peak};
    const Workspace workspace;
    run_slab(workspace,
             boiler(cloud) + held_at(1250) + steps(3) +
                 saving({"growth_beside", "growth_impact_beside", "heat_beside",
                         "AshMassSrc_beside", "AshFlowImpLossWall_beside", "RateDepositionX_1"}));
    const double own = peak > 1400 ? stickiness(1350) : 0;
    const double share =
        root_between(1e-9, 1, [&](double s) { return s - own - (1 - own) * stickiness(1250) / s; });
    const double flux = cloud.mass_flux(0) + cloud.mass_flux(1);
    const auto expect = [&](const char* label, double exact) {
      EXPECT_NEAR(at_wall(workspace, label), exact, 1e-9 * exact) << label;
      EXPECT_NEAR(at_wall(workspace, label, 0), 0, 1e-90) << label;
    };
    expect("growth", share * cloud.growth);
    expect("growth_impact", (1 - share) * flux / Cloud::density);
    expect("AshMassSrc", share * flux / 0.25);
    expect("AshFlowImpLossWall", 0.1 * (1 - share) * flux * 0.25);
    expect("heat", 0.1 * share * flux * (1350 - 1250) * (593 + 0.586 * 1300));
    EXPECT_NEAR(workspace.values("RateDepositionX_1").at({4, 0, 0}) / cloud.mass_flux(1), share,
                1e-9 * share);
  }
}

TEST(ArchesDeposits, TakeTheirParticlesFromTheGasOnce) {
  const Cloud cloud;
  for (const Arguments& types :
       {Arguments{"Deposition"}, Arguments{"BirthDeath"}, Arguments{"Deposition", "BirthDeath"}}) {
    Arguments models;
    for (std::size_t n = 1; n <= types.size(); ++n) {
      const std::string& type = types[n - 1];
      models = models + below(fmt::format("Models/model[{}]", n),
                              {"@label=" + type, "@type=" + type, "is_weight=true"});
      if (type == "BirthDeath")
        models.push_back(fmt::format("Models/model[{}]/small_weight=1e-15", n));
      models.push_back(fmt::format("Weights/model[{}]/@label={}", n, type));
    }
    const Workspace workspace;
    run_slab(workspace, boiler(cloud) + held_at(1250) + in_arches(below("DQMOM", models)) +
                            steps(2) + saving({"w_0", "w_1"}));
    // The first step finds the rate. All of this hot ash sticks.
    for (int n = 0; n < 2; ++n) {
      const std::vector<double> counts = cells_of(workspace, fmt::format("w_{}", n));
      EXPECT_NEAR(counts.at(3) / cloud.count(n), 1 - Cloud::speed * 0.01 / 0.25, 1e-9) << types[0];
      EXPECT_DOUBLE_EQ(counts.at(2), cloud.count(n));
    }
  }
}

TEST(ArchesDeposits, AreDrawnByTheWallsTrueTemperature) {
  // In the slab's gas of 1000 K, only the cell beside the wall has a gradient.
  const auto push = [](double wall, double emissivity) {
    const Workspace workspace;
    run_slab(
        workspace,
        boiler() + held_at(wall) + in_region({set("wall_emissivity", emissivity)}) + steps(4) +
            in_arches(
                Arguments{"EulerianParticles/ParticleVariables/variable[5]/@label=ux",
                          "ParticleProperties/particle_thermal_conductivity=0.5"} +
                below("DQMOM", {"Ic/@label=ux", "Ic/model/@label=push", "Models/model/@label=push",
                                "Models/model/@type=Thermophoresis", "Models/model/direction=x"})) +
            Arguments{"PhysicalConstants/viscosity=4e-5"} + saving({"push_qn0"}));
    return cells_of(workspace, "push_qn0").at(3);
  };
  // A shiny wall reflects the hot one opposite, so it radiates as if it were warmer than the gas.
  const double cold = push(600, 0.1);
  EXPECT_GT(cold, 0);
  EXPECT_NEAR(push(600, 1) / cold, 1, 1e-6);
  EXPECT_NEAR(push(800, 0.1) / cold, 0.5, 1e-6);
}

struct Wall {
  double temperature;
  double loose;
  double slag;
  double gain;
};

Wall heated_by(double hot, const Arguments& changes = {}) {
  const Workspace workspace;
  run_slab(workspace, boiler() + steps(4) + on_side(1, {set("BCType[2]/value", hot)}) +
                          in_region({"enamel_deposit_thickness=0.001", "k_deposit_enamel=2",
                                     "k_deposit=0.5"}) +
                          saving({"deposit_thickness_sb_s_beside", "deposit_thickness_sb_l_beside",
                                  "deposit_thickness_beside"}) +
                          changes);
  const double temperature = at_wall(workspace, "true_wall_temperature");
  const Wall wall{temperature, at_wall(workspace, "deposit_thickness_sb_s"),
                  at_wall(workspace, "deposit_thickness_sb_l"),
                  0.8 * (black(hot) - black(temperature))};
  EXPECT_NEAR(at_wall(workspace, "deposit_thickness"), 0.001 + wall.loose + wall.slag, 1e-15);
  EXPECT_NEAR(black(at_wall(workspace, "radiation_temperature")), black(hot) - wall.gain, 1e-5);
  return wall;
}
constexpr double fixed_resistance = 0.01 / 10 + 0.001 / 2;

double conducted(const Wall& wall) {
  return (wall.temperature - 500) / (fixed_resistance + (wall.loose + wall.slag) / 0.5);
}

TEST(ArchesDeposits, GrowUntilTheyAreBlownOffOrEroded) {
  const Wall blown = heated_by(1500);
  EXPECT_NEAR(blown.loose, 2e-7 * 1e4, 1e-15);
  EXPECT_EQ(blown.slag, 0);
  EXPECT_NEAR(conducted(blown), blown.gain, 1e-5);
  const Wall eroded = heated_by(1500, in_region({"erosion_thickness=0.0005"}));
  EXPECT_EQ(eroded.loose, 0.0005);
  EXPECT_NEAR(conducted(eroded), eroded.gain, 1e-5);
  const Wall warmed = heated_by(1500, in_walls({"model/extra_src=heat"}));
  const double released = 0.1 * 2e-7 * Cloud::deposit_density * (1800 - warmed.temperature) *
                          (593 + 0.293 * (1800 + warmed.temperature));
  EXPECT_NEAR(conducted(warmed), warmed.gain + released, 1e-3 * released);
}

TEST(ArchesDeposits, MeltIntoAFilmThatRunsDown) {
  // Equal moles of SiO2, Al2O3 and CaO, for which Urbain's coefficients are those at one half.
  const Arguments ash = in_walls({"model/sb_ash_composition=[60.08,101.96,56.0774,0,0,0,0,0]"});
  const double b = 22.7555 + 4.4052 / 3 + 1.0714 / 9 + 36.5885 / 27;
  const auto film = [&](double t) {
    const double viscosity = 0.1 * t * std::exp(1000 * b / t - 0.2693 * b - 11.6725);
    return 0.8434 * std::cbrt(4 * 2e-7 * 0.5 * viscosity / (9.8 * Cloud::deposit_density));
  };
  const Wall partly = heated_by(2000, ash);
  EXPECT_GT(partly.slag, 0);
  EXPECT_LT(partly.slag, film(1600));
  EXPECT_GT(partly.loose, 0);
  EXPECT_NEAR(conducted(partly), partly.gain, 1e-4);
  EXPECT_NEAR(partly.temperature - partly.gain * partly.slag / 0.5, 1600, 1e-7);

  const Wall nearly = heated_by(2800, ash);
  EXPECT_EQ(nearly.loose, 0);
  EXPECT_NEAR(conducted(nearly), nearly.gain, 1e-3);

  const Wall wholly = heated_by(3200, ash);
  EXPECT_EQ(wholly.loose, 0);
  EXPECT_NEAR(conducted(wholly), wholly.gain, 1e-3);
  EXPECT_NEAR(wholly.slag, film(500 + wholly.gain * fixed_resistance), 1e-8 * wholly.slag);
}

/// The numbers in the next two tests are Uintah's.
TEST(ArchesDeposits, HaveTheEmissivityOfTheirSinteredGrains) {
  const std::map<std::string, std::array<double, 2>> known{
      {"dynamic", {0.7767704165, 0.9656268839}},
      {"pokluda", {0.6799506613, 0.7524916144}},
      {"pokludaVisc", {0.6263777552, 0.6904725116}},
      {"pokludaNP", {0.7278435620, 0.7254107819}}};
  for (const auto& [model, values] : known) {
    for (const int n : {0, 1}) {
      const Workspace workspace;
      run_slab(workspace,
               boiler() + held_at(900 + 400 * n) + saving({"emissivity_beside"}) +
                   in_walls({"model/emissivity_model_type=" + model, "model/coal_name=indonesian",
                             "model/coordination_number=6"}));
      EXPECT_NEAR(at_wall(workspace, "emissivity"), values.at(n), 1e-9) << model;
    }
  }
}

TEST(ArchesDeposits, ConductAsPorousOxidesUntilTheyMelt) {
  for (const auto& [temperature, known] :
       {std::pair(900, 0.3130863762), {1300, 0.3987435384}, {1700, 5.5576662740}}) {
    const Workspace workspace;
    run_slab(workspace,
             boiler({.growth = 0}) + held_at(temperature) + saving({"thermal_cond_sb_s_beside"}) +
                 in_walls({"model/thermal_cond_model_type=hadley", "model/k_ash_sigma=1"}));
    EXPECT_NEAR(at_wall(workspace, "thermal_cond_sb_s"), 10 * known, 1e-8);
  }
}

TEST(ArchesDeposits, HaveTheSameBitsOnAnyLayoutAndAcrossARestart) {
  const Arguments changes =
      boiler({.temperature = 1400}) + convection() + steps(24) +
      block({"geom_object/box/min=[0.5,0,0.1]", "geom_object/box/max=[0.7,0.25,0.4]",
             "area_model/physical_area=1"}) +
      on_side(1, {"BCType[2]/value=2300"}) + Arguments{"Grid/Level/Box/resolution=6 4 4"} +
      in_walls({"relaxation_coef=0.7", "model/emissivity_model_type=pokludaNP",
                "model/coal_name=sufco", "model/thermal_cond_model_type=hadley",
                "model/extra_src[1]=heat", "model/extra_src[2]=gain"}) +
      in_arches({"TransportEqns/Sources/src[1]/calc_frequency=4",
                 "TimeIntegrator/ExplicitIntegrator/@order=second"}) +
      saving({"deposit_thickness_beside", "emissivity_beside", "RateDepositionY_0", "loss"}) +
      below("DataArchiver",
            {"outputTimestepInterval=5", "checkpoint/@cycle=9", "checkpoint/@timestepInterval=14"});
  const Arguments patches{"Grid/Level/Box/patches=3 2 1"};
  mpm_runs::expect_same_bits(slab(), changes, patches);
  mpm_runs::expect_declared_reads(slab(), changes + patches);
}

TEST(ArchesDeposits, RejectWhatCannotBe) {
  expect_error(particles({}), "this needs the porosity of the deposit");
  expect_error(boiler() + in_walls({"model/sb_ash_composition=[1,2]"}),
               "not the composition of an ash");
  expect_error(boiler() + in_walls({"model/sb_deposit_porosity=1"}), "all pores");
  expect_error(
      boiler() + in_walls({"model/emissivity_model_type=dynamic", "model/coal_name=sufco"}),
      "german_lignite");
  expect_error(boiler() + in_arches({"ParticleProperties/visc_activation_energy=0"}),
               "the viscosity of the ash");
}

}  // namespace
}  // namespace selvage::test::arches_slab
