// The equations of state and the eddy viscosity, against their formulas.
#include "tests/components/ice/runs.hpp"

namespace selvage::test::ice_laws {
namespace {

using namespace ice_runs;

Arguments saving_after_one_step(const Arguments& labels) {
  Arguments changes{"Time/max_Timesteps=1", "DataArchiver/outputLastTimestep=true"};
  for (std::size_t n = 0; n < labels.size(); ++n)
    changes.push_back(fmt::format("DataArchiver/save[{}]/@label={}", n + 1, labels[n]));
  return changes;
}

void expect_everywhere(const Workspace& workspace, const std::string& field, double exact,
                       double tolerance) {
  EXPECT_LT(greatest_error(cells_of(workspace, field), 1, [&](double) { return exact; }),
            tolerance * std::abs(exact))
      << field;
}

template <class Function>
double slope_at(double x, const Function& function) {
  return (function(x * (1 + 1e-5)) - function(x * (1 - 1e-5))) / (2e-5 * x);
}

double water_volume(double p, double t) {
  return 1.00008e-3 * (1 - 5e-10 * p + 8e-6 * std::pow(t + 2e-7 * p - 277, 2));
}

/// de/dT at constant pressure. By Maxwell's relations, dcp/dp is -T times the curvature of v(T).
double water_capacity(double p, double t) {
  const double curvature = water_volume(p, t + 1) - 2 * water_volume(p, t) + water_volume(p, t - 1);
  return 4205.7 - 2.6 * (t - 277) - p * t * curvature -
         p * slope_at(t, [&](double each) { return water_volume(p, each); });
}

struct Fluid {
  Arguments eos;
  double specific_heat;
  double densest;
  std::function<double(double density, double t)> pressure;
  std::function<double(double p, double t)> capacity = [cv = specific_heat](double, double) {
    return cv;
  };

  double density_at(double p, double t) const {
    return root_between(0, densest, [&](double density) { return pressure(density, t) - p; });
  }
  /// The work of a compression heats the fluid.
  double sound_squared(double density, double t) const {
    const double p = pressure(density, t);
    const double warming = p / (density * density * capacity(p, t));
    return slope_at(density,
                    [&](double each) { return pressure(each, t + warming * (each - density)); });
  }
  Arguments filling(double share, double density, double t) const {
    return below("EOS", eos) +
           Arguments{"gamma=1.2", "tiny_rho=1e-30",
                     fmt::format("specific_heat={}", specific_heat)} +
           below("geom_object[1]",
                 {"box/min=-9 -9 -9", "box/max=9 9 9", "res=1 1 1", "velocity=0 0 0",
                  fmt::format("volumeFraction={}", share), fmt::format("density={}", density),
                  fmt::format("temperature={}", t)});
  }
};

Fluid products() {
  return {{"@type=JWL", "A=8e11", "B=2e10", "R1=4.6", "R2=1.3", "om=0.38", "rho0=1840"},
          1000,
          3000,
          [](double density, double t) {
            const double v = 1840 / density;
            return 8e11 * std::exp(-4.6 * v) + 2e10 * std::exp(-1.3 * v) +
                   0.38 * 1000 * t * density;
          }};
}

Fluid dense_gas() {
  return {{"@type=TST", "a=200", "b=1e-3", "u=-0.5", "w=3", "Gamma=1.4"},
          700,
          1000,
          [](double density, double t) {
            const double v = 1 / density;
            return 0.4 * 700 * t / (v - 1e-3) - 200 / ((v - 0.5e-3) * (v + 3e-3));
          }};
}

Fluid cold_water() {
  return {{"@type=Thomsen_Hartka_water", "a=2e-7", "b=2.6", "co=4205.7", "ko=5e-10", "To=277",
           "L=8e-6", "vo=1.00008e-3"},
          4200,
          1100,
          [](double density, double t) {
            return root_between(0, 5e8, [&](double p) { return 1 / density - water_volume(p, t); });
          },
          water_capacity};
}

/// With cells both in lanes and beyond them.
Arguments in_short_tube() {
  return in_fluid(0, {"geom_object[2]="}) + Arguments{"Grid/Level/Box/resolution=11 1 1"};
}

TEST(IceEquationsOfState, GiveThePressureAndTheSoundOfAUniformFluid) {
  for (const auto& [fluid, density, t] : {std::tuple(products(), 1900.0, 3000.0),
                                          {products(), 2.0, 1500.0},
                                          {dense_gas(), 600.0, 500.0},
                                          {cold_water(), 1000.0, 275.0},
                                          {cold_water(), 1040.0, 290.0}}) {
    SCOPED_TRACE(fmt::format("{} at {}", fluid.eos.front(), density));
    const Workspace workspace;
    simulate(workspace, "tube",
             in_short_tube() + in_fluid(0, fluid.filling(1, density, t)) +
                 saving_after_one_step({"press_CC", "speedSound_CC"}));
    expect_everywhere(workspace, "press_CC", fluid.pressure(density, t), 1e-10);
    expect_everywhere(workspace, "speedSound_CC", std::sqrt(fluid.sound_squared(density, t)), 1e-8);
  }
}

/// They start at 470 to 3200 bar, and each is heated by 1 K in the step.
TEST(IceEquationsOfState, AMixtureFindsItsPressureAndSharesWhatItSwellsBy) {
  const std::array fluids{products(), dense_gas(), cold_water()};
  constexpr std::array shares{0.2, 0.3, 0.5};
  constexpr std::array densities{400.0, 250.0, 1040.0};
  constexpr std::array temperatures{1800.0, 600.0, 290.0};
  Arguments changes =
      in_short_tube() + Arguments{"Time/delt_max=1e-6"} +
      below("MaterialProperties/exchange_properties/exchange_coefficients",
            {"momentum=0 0 0", "heat=0 0 0"}) +
      below("CFD/ICE/ADD_HEAT", {"add_heat_matls=0 1 2", "add_heat_coeff=1000e6 700e6 4200e6",
                                 "add_heat_t_start=-1", "add_heat_t_final=1"}) +
      saving_after_one_step({"press_equil_CC", "vol_frac_CC", "sp_vol_src_CC"});
  for (int m = 0; m < 3; ++m)
    changes = changes + in_fluid(m, fluids[m].filling(shares[m], densities[m], temperatures[m]));
  const Workspace workspace;
  simulate(workspace, "tube", changes);

  const auto fraction = [&](int m, double p, double t) {
    return shares[m] * densities[m] / fluids[m].density_at(p, t);
  };
  const double pressure = root_between(1e7, 2e8, [&](double p) {
    double empty = 1;
    for (int m = 0; m < 3; ++m) empty -= fraction(m, p, temperatures[m]);
    return empty;
  });
  expect_everywhere(workspace, "press_equil_CC", pressure, 1e-12);
  Vec3 swelling{};
  Vec3 softness{};
  for (int m = 0; m < 3; ++m) {
    const double t = temperatures[m];
    const double density = fluids[m].density_at(pressure, t);
    expect_everywhere(workspace, fmt::format("vol_frac_CC_{}", m), fraction(m, pressure, t), 1e-12);
    swelling[m] = slope_at(t, [&](double each) { return fraction(m, pressure, each); });
    softness[m] = fraction(m, pressure, t) / (density * fluids[m].sound_squared(density, t));
  }
  const double rise = dot(swelling, Vec3::filled(1)) / dot(softness, Vec3::filled(1));
  for (int m = 0; m < 3; ++m) {
    expect_everywhere(workspace, fmt::format("sp_vol_src_CC_{}", m),
                      (swelling[m] - softness[m] * rise) / (shares[m] * densities[m]), 1e-6);
  }
}

Arguments with_eddies() {
  return below("CFD/ICE/turbulence", {"@model=Smagorinsky", "model_constant=0.2"});
}

/// The cells are 1/16 by 1 by 1. At a wall there are no eddies.
TEST(IceTurbulence, AUniformShearHasSmagorinskysViscosityAndStress) {
  const Workspace workspace;
  simulate(workspace, "channel",
           with_eddies() + in_fluid(0, {"geom_object/density=3", "dynamic_viscosity=1e-4"}) +
               Arguments{"Initial/@label=vel_CC", "Initial/@value=[0, 0.01 * x, 0]"} +
               saving_after_one_step({"turb_viscosity_CC", "tau_X_FC"}));
  const double eddy = 3 * std::pow(0.2 * std::cbrt(1.0 / 16), 2) * 0.01;
  expect_everywhere(workspace, "turb_viscosity_CC", eddy, 1e-11);
  const std::vector<double> stress = cells_of(workspace, "tau_X_FC", 1);
  ASSERT_EQ(stress.size(), 17U);
  for (int n = 0; n <= 16; ++n)
    EXPECT_NEAR(stress[n] / 0.01, 1e-4 + (n % 16 == 0 ? 0 : eddy), 1e-15) << n;
}

/// Only the symmetric part of the gradient counts. The middle cell is out of the walls' reach.
TEST(IceTurbulence, EachPartOfTheStrainRateCounts) {
  constexpr std::array gradient{Vec3{1, 2, 3}, Vec3{-5, -7, 4}, Vec3{6, -9, 0.5}};
  double squares = 0;
  for (int n = 0; n < 9; ++n)
    squares += std::pow((gradient[n / 3][n % 3] + gradient[n % 3][n / 3]) / 2, 2);
  const Workspace workspace;
  mpm_runs::simulate(
      workspace, shipped_input("blast"),
      with_eddies() +
          in_fluid(0, {"dynamic_viscosity=1e-5", "geom_object[1]/density=1.1768",
                       "geom_object[1]/temperature=300"}) +
          below("Grid/Level/Box", {"resolution=5 5 5", "upper=0.5 1 2", "patches=1 1 1"}) +
          Arguments{"Initial/@label=vel_CC",
                    "Initial/@value=[x + 2*y + 3*z, -5*x - 7*y + 4*z, 6*x - 9*y + 0.5*z]"} +
          saving_after_one_step({"turb_viscosity_CC"}));
  EXPECT_NEAR(cells_of(workspace, "turb_viscosity_CC").at(62),
              1.1768 * std::pow(0.2 * 0.2, 2) * std::sqrt(2 * squares), 1e-13);
}

}  // namespace
}  // namespace selvage::test::ice_laws
