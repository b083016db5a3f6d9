// One particle of each model along a prescribed path, against the model's law in closed form.
#include <numbers>

#include "tests/components/mpm/runs.hpp"

namespace selvage::test::mpm_models {
namespace {

using namespace mpm_runs;

/// A row of a path: F is diagonal but for a shear of x along y, and then turns about z.
std::string at(double time, std::array<double, 3> stretch, double shear = 0, double degrees = 0) {
  return fmt::format("{} {} {} 0 0 {} 0 0 0 {} {} 0 0 1\n", time, stretch[0], shear * stretch[1],
                     stretch[1], stretch[2], degrees);
}

/// The places in a row of `MeanStress`.
enum Entry : std::uint8_t { xx = 1, xy = 2, yy = 5, zz = 9 };

/// Takes a thousand steps from rest, and returns the stress after each.
Rows follow(const Workspace& workspace, const std::string& path, const Arguments& changes,
            double duration = 1) {
  workspace.write("path", at(0, {1, 1, 1}) + path);
  simulate(workspace, own_input("particle"),
           changes + Arguments{"MPM/PrescribedDeformationFile=path",
                               fmt::format("Time/maxTime={}", duration),
                               fmt::format("Time/delt_max={}", duration / 1000)});
  return series(workspace, "MeanStress");
}

/// As in Uintah, it has no terms for rotation, so a shear leaves the normal stresses alone.
TEST(MpmModel, HypoElasticIsHookesLawInTheLogarithmicStrain) {
  const std::vector<double> stress =
      follow(Workspace(), at(0.5, {1.2, 0.9, 1}) + at(1, {1.2, 0.9, 1}, 0.3),
             in_model(0, {"@type=hypo_elastic", "K=5", "G=3"}))
          .back();
  const double lame = (5 - 2 * 3.0 / 3) * std::log(1.2 * 0.9);
  EXPECT_NEAR(stress[xx] / (lame + 6 * std::log(1.2)), 1, 1e-3);
  EXPECT_NEAR(stress[yy] / (lame + 6 * std::log(0.9)), 1, 1e-3);
  EXPECT_NEAR(stress[zz] / lame, 1, 1e-3);
  EXPECT_NEAR(stress[xy] / (3 * 0.3), 1, 1e-10);
}

/// In uniaxial strain two thirds of the strain distort. A quarter turn then swaps x and y.
TEST(MpmModel, LinearHardeningHasItsSlopeAndTurnsWithTheBody) {
  const Arguments moduli{"bulk_modulus=200", "shear_modulus=100"};
  const Arguments neo_hookean{"@type=comp_neo_hook_plastic", "yield_stress=0.1",
                              "hardening_modulus=2"};
  const Arguments metal{"@type=elastic_plastic", "flow_model/@type=isotropic_hardening",
                        "flow_model/sigma_Y=0.1", "flow_model/K=2"};
  constexpr double j = 0.9;
  const double yielded = (0.1 - 2 * (2.0 / 3) * std::log(j)) / (1 + 2.0 / 300);
  // The neo-Hookean's limit is on Kirchhoff's stress.
  for (const auto& [model, limit] : {std::pair(neo_hookean, yielded / j), {metal, yielded}}) {
    const std::vector<double> stress =
        follow(Workspace(), at(0.5, {j, 1, 1}) + at(1, {j, 1, 1}, 0, 90),
               in_model(0, model + moduli) + in_material(0, {"specific_heat=1"}) +
                   Arguments{"MPM/minimum_subcycles_for_F=-6"})
            .back();
    EXPECT_NEAR((stress[xx] - stress[yy]) / limit, 1, 2e-3) << model[0];
    EXPECT_NEAR(stress[xy] / limit, 0, 1e-9) << model[0];
    EXPECT_NEAR((stress[xx] + stress[yy] + stress[zz]) / 3 / (100 * (j - 1 / j)), 1, 1e-3);
  }
}

constexpr double rate = 2000;
constexpr double final_strain = 0.4;

/// Compresses a metal at a constant volume and true rate, and returns its last flow stress.
double compress(const Workspace& workspace, const Arguments& model, const Arguments& others) {
  std::string path;
  for (int n = 1; n <= 200; ++n) {
    const double strain = final_strain * n / 200;
    path += at(strain / rate, {std::exp(-strain), std::exp(strain / 2), std::exp(strain / 2)});
  }
  const Arguments metal{"@type=elastic_plastic", "bulk_modulus=140e9", "shear_modulus=45e9"};
  const Rows stress = follow(
      workspace, path,
      in_model(0, metal + model) + in_material(0, {"density=9000", "specific_heat=380"}) + others,
      final_strain / rate);
  return stress.back()[yy] - stress.back()[xx];
}

TEST(MpmModel, JohnsonCookHardensAndHeats) {
  const auto flow_stress = [](double strain, double temperature) {
    return (90e6 + 290e6 * std::pow(strain, 0.3)) * (1 + 0.025 * std::log(rate / 10)) *
           (1 - std::pow((temperature - 290) / (1350 - 290), 1.1));
  };
  const Workspace workspace;
  const double found =
      compress(workspace,
               below("flow_model", {"@type=johnson_cook", "A=90e6", "B=290e6", "n=0.3", "C=0.025",
                                    "m=1.1", "epdot_0=10", "T_r=290", "T_m=1350"}),
               in_material(0, {"geom_object/temperature=600"}));
  const double plastic = final_strain - found / (3 * 45e9);
  double temperature = 600;
  for (int n = 0; n < 10000; ++n)
    temperature +=
        0.9 * flow_stress((n + 0.5) * plastic / 1e4, temperature) * plastic / 1e4 / 3.42e6;
  EXPECT_NEAR(found / flow_stress(plastic, temperature), 1, 5e-4);
  EXPECT_NEAR((particles(workspace, "p.temperature")[0][0] - 600) / (temperature - 600), 1, 2e-3);
}

/// Follansbee and Kocks's, with Varshni's modulus, at 500 K. The model takes four steps where this
/// takes many.
double threshold_stress(double strain) {
  const double shear = 50e9 - 3e9 / (std::exp(170.0 / 500) - 1);
  const double heat = 0.82e6 * 500 / shear;
  const auto left = [&](double energy, double reference_rate, double p, double q) {
    return std::pow(1 - std::pow(heat / energy * std::log(reference_rate / rate), 1 / q), 1 / p);
  };
  const double saturation = 750e6 * std::pow(rate / 2e7, heat / 0.26);
  const double slope = 2400e6 + 12e6 * std::log(rate) + 1.7e6 * std::sqrt(rate) - 0.2e6 * 500;
  double structure = 0;
  for (int n = 0; n < 10000; ++n)
    structure += slope * (1 - std::tanh(2 * structure / saturation) / std::tanh(2)) * strain / 1e4;
  return 45e6 +
         shear / 50e9 * (left(1.2, 1e8, 0.5, 1.5) * 60e6 + left(1.6, 1e7, 0.75, 1.25) * structure);
}

TEST(MpmModel, MtsFollowsItsLawOfHardening) {
  const Arguments model =
      below("flow_model", {"@type=mts_model", "mu_0=50e9",  "koverbcubed=0.82e6", "sigma_a=45e6",
                           "sigma_i=60e6",    "g_0i=1.2",   "edot_0i=1e8",        "p_i=0.5",
                           "q_i=1.5",         "g_0e=1.6",   "edot_0e=1e7",        "p_e=0.75",
                           "q_e=1.25",        "g_0es=0.26", "edot_es0=2e7",       "sigma_es0=750e6",
                           "a_0=2400e6",      "a_1=12e6",   "a_2=1.7e6",          "a_3=0.2e6",
                           "alpha=2"}) +
      below("shear_modulus_model", {"@type=mts_shear", "mu_0=50e9", "D=3e9", "T_0=170"}) +
      Arguments{"taylor_quinney_coeff=0"};
  const double found =
      compress(Workspace(), model, in_material(0, {"geom_object/temperature=500"}));
  EXPECT_NEAR(found / threshold_stress(final_strain - found / (3 * 43e9)), 1, 0.01);
}

TEST(MpmModel, WaterHasTaitsPressureAndNewtonsShear) {
  const std::vector<double> stress =
      follow(Workspace(), at(0.5, {0.9, 1, 1}) + at(1.5, {0.9, 1, 1}, 0.6),
             in_model(0, {"@type=water", "bulk_modulus=20", "gamma=7", "viscosity=0.5"}))
          .back();
  EXPECT_NEAR(stress[zz] / (20 * (1 - std::pow(0.9, -7))), 1, 1e-10);
  EXPECT_NEAR(stress[xy] / (0.5 * 0.6), 1, 1e-10);
}

TEST(MpmModel, AGasFollowsItsAdiabat) {
  const Workspace workspace;
  const Rows stress =
      follow(workspace, at(1, {0.8, 0.8, 0.8}),
             in_model(0, {"@type=ideal_gas", "gamma=1.4", "specific_heat=2", "Pref=100"}) +
                 in_material(0, {"specific_heat=2"}));
  EXPECT_NEAR((100 - stress.back()[xx]) / (0.4 * 2 * 300 * std::pow(0.512, -1.4)), 1, 1e-3);
  EXPECT_NEAR(particles(workspace, "p.temperature")[0][0] / (300 * std::pow(0.512, -0.4)), 1, 1e-3);
}

const Arguments brittle =
    in_model(0, {"@type=comp_neo_hook", "bulk_modulus=5", "shear_modulus=3"}) +
    in_material(0, below("damage_model", {"@type=Threshold", "failure_mean=0.09",
                                          "failure_criteria=MaximumPrincipalStress"}));

/// It fails at half its stretch, and is then compressed.
TEST(MpmModel, AParticleFailsAtItsStrengthAndKeepsWhatItsErosionAllows) {
  const auto pressure_at = [](double j) { return 2.5 * (1 / j - j); };
  for (const auto& [erosion, stretched, compressed] :
       {std::tuple("ZeroStress", 0.0, 0.0),
        {"AllowNoTension", 0.0, pressure_at(0.98)},
        {"AllowNoShear", pressure_at(1.02), pressure_at(0.98)}}) {
    SCOPED_TRACE(erosion);
    const Rows stress =
        follow(Workspace(), at(0.5, {1.02, 1, 1}) + at(1, {0.98, 1, 1}),
               brittle + in_material(0, {std::string("erosion/@algorithm=") + erosion}));
    double peak = 0;
    for (int step = 0; step < 300; ++step) peak = std::max(peak, stress.at(step)[xx]);
    EXPECT_NEAR(peak / 0.09, 1, 0.005);
    for (const Entry entry : {xx, yy}) {
      EXPECT_NEAR(stress.at(499)[entry], -stretched, 1e-9);
      EXPECT_NEAR(stress.back()[entry], -compressed, 1e-9);
    }
  }
}

/// Without hardening, a flow in a plane has directions that do not stretch, along which a band can
/// form. Uniaxial tension has none.
TEST(MpmModel, BeckersCheckFailsASoftMetalInPlaneShearButNotInTension) {
  const auto last_stress = [](const std::string& check, double hardening, double thinning) {
    return follow(Workspace(), at(1, {1.02, thinning, 1 / (1.02 * thinning)}),
                  in_model(0, {"@type=elastic_plastic", "bulk_modulus=200", "shear_modulus=100",
                               "flow_model/@type=isotropic_hardening", "flow_model/sigma_Y=1",
                               fmt::format("flow_model/K={}", hardening),
                               "stability_check/@type=" + check}) +
                      in_material(0, {"specific_heat=1", "erosion/@algorithm=ZeroStress"}))
        .back()[xx];
  };
  EXPECT_EQ(last_stress("drucker_becker", 1e-5, 1 / 1.02), 0);
  EXPECT_NEAR(last_stress("drucker_becker", 1e-5, 1 / std::sqrt(1.02)), 2.0 / 3, 1e-5);
  EXPECT_NEAR(last_stress("drucker_becker", 0.01, 1 / 1.02), std::numbers::inv_sqrt3, 2e-3);
  EXPECT_NEAR(last_stress("drucker", 1e-5, 1 / 1.02), std::numbers::inv_sqrt3, 2e-3);
}

/// By Kolmogorov's test, which a true sample fails once in a hundred seeds. A particle has an
/// eighth of the reference volume.
TEST(MpmModel, StrengthsHaveWeibullsDistribution) {
  const Workspace workspace;
  simulate(workspace, own_input("particle"),
           brittle + in_material(0, {"geom_object/res=20 20 20"}) +
               in_material(0, below("damage_model", {"failure_distrib=weibull", "failure_std=5",
                                                     "scaling=kayenta", "reference_volume=1000"})) +
               Arguments{"MPM/UsePrescribedDeformation=false", "Time/max_Timesteps=1",
                         "DataArchiver/save[2]/@label=p.epsf"});
  std::vector<double> strengths;
  for (const std::vector<double>& each : particles(workspace, "p.epsf"))
    strengths.push_back(each[0]);
  ASSERT_EQ(strengths.size(), 8000U);
  std::ranges::sort(strengths);
  double distance = 0;
  for (int n = 0; n < 8000; ++n) {
    const double survival = std::exp(-std::pow(strengths[n] * std::tgamma(1.2) / 0.09, 5) / 8);
    distance = std::max(distance, std::abs(1 - survival - (n + 0.5) / 8000));
  }
  EXPECT_NEAR(distance, 0, 1.63 / std::sqrt(8000));
}

}  // namespace
}  // namespace selvage::test::mpm_models
