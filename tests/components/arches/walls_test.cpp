// The temperatures, areas and heat fluxes of walls without deposits, and the flows through sides.
#include "tests/components/arches/slab.hpp"

namespace selvage::test::arches_slab {
namespace {

Arguments tubes(double conductivity = 2, double temperature = 500) {
  return in_walls(
      Arguments{"model/@type=region_ht"} +
      below("model/region[1]",
            right_half() + Arguments{set("k", conductivity), "wall_thickness=0.01",
                                     "wall_emissivity=0.8", set("tube_side_T", temperature)}));
}

double steady_temperature(double emissivity, double resistance) {
  return root_between(500, 1500, [&](double t) {
    return (t - 500) / resistance - emissivity * (black(1500) - black(t));
  });
}

TEST(ArchesWalls, BalanceRadiationAndConductionOnSidesAndIntrusions) {
  for (const double conductivity : {1e-6, 2.0, 1e4}) {
    for (const int cell : {3, 2}) {
      const Workspace workspace;
      run_slab(workspace, tubes(conductivity) + (cell == 2 ? block() : Arguments{}) +
                              saving({"flux_beside", "flux_power_beside", "flux_area_beside"}));
      const double exact = steady_temperature(0.8, 0.01 / conductivity);
      const double conducted = (exact - 500) * conductivity / 0.01;
      EXPECT_NEAR(at_wall(workspace, "true_wall_temperature", cell), exact, 1e-8);
      EXPECT_NEAR(black(at_wall(workspace, "radiation_temperature", cell)), black(1500) - conducted,
                  1e-5);
      EXPECT_NEAR(at_wall(workspace, "flux", cell), black(1500), 1e-6);
      EXPECT_NEAR(at_wall(workspace, "flux_power", cell), 0.25 * conducted, 1e-5);
      EXPECT_EQ(at_wall(workspace, "flux_area", cell), 0.25);
      EXPECT_NEAR(cells_of(workspace, "temperature").at(3), cell == 2 ? exact : 1000, 1e-8);
      // The hot wall lies outside the region, and loses what the other gains.
      EXPECT_EQ(at_wall(workspace, "true_wall_temperature", 0), 1500);
      EXPECT_NEAR(workspace.reduction("flux_total_power").back(), 0, 1e-6);
    }
  }
}

TEST(ArchesWalls, RelaxOnlyInTheStepsThatSolveForRadiation) {
  const Workspace workspace;
  run_slab(workspace, tubes() + in_walls({"relaxation_coef=0.25"}) + steps(11) +
                          in_arches({"TransportEqns/Sources/src[1]/calc_frequency=3",
                                     "TimeIntegrator/ExplicitIntegrator/@order=third"}));
  double expected = 0.75 * 700 + 0.25 * 500;  // Step 3 has seen no radiation yet.
  for (int update = 0; update < 2; ++update)
    expected += 0.25 * (steady_temperature(0.8, 0.005) - expected);
  EXPECT_NEAR(at_wall(workspace, "true_wall_temperature"), expected, 1e-8);
}

TEST(ArchesWalls, GiveNoHeatBackAndTakeTheLastRegion) {
  const Workspace workspace;
  run_slab(workspace,
           tubes() + in_walls(below("model/region[2]",
                                    right_half() + Arguments{"k=2", "wall_thickness=0.01",
                                                             "tube_side_T=1600"})));
  EXPECT_EQ(at_wall(workspace, "true_wall_temperature"), 1600);
  EXPECT_NEAR(at_wall(workspace, "radiation_temperature"), 1500, 1e-9);
}

TEST(ArchesWalls, OfTheSimpleModelStayWithinTheirBounds) {
  const Arguments simple = in_walls(
      below("model", {"@type=simple_ht", "k=2", "wall_thickness=0.01", "tube_side_T=500"}));
  const Arguments hot_block =
      block({"geom_object/box/min=[-1,-1,-1]", "geom_object/box/max=[0.25,2,2]",
             "constant_temperature/@T=1500"});
  for (const double most : {3000.0, 900.0}) {
    const Workspace workspace;
    run_slab(workspace, simple + hot_block + in_walls({set("model/T_wall_max", most)}));
    EXPECT_NEAR(at_wall(workspace, "radiation_temperature"),
                std::min(most, steady_temperature(1, 0.005)), 1e-8);
    EXPECT_EQ(at_wall(workspace, "radiation_temperature", 1), 1500);
  }
}

TEST(ArchesWalls, HaveASteadyTemperatureFromFields) {
  Arguments models =
      below("model[3]", {"@label=steady", "@type=one_d_wallht", "incident_hf_label=flux",
                         "emissivity_label=e", "Tshell_label=shell", "wall_resistance_label=r"});
  int count = 3;
  for (const auto& [label, value] :
       std::map<std::string, double>{{"e", 0.7}, {"shell", 500}, {"r", 0.02}}) {
    models = models +
             below(fmt::format("model[{}]", ++count), {"@label=" + label, "@type=constant_property",
                                                       "grid/@type=CC", set("value", value)});
  }
  const Workspace workspace;
  run_slab(workspace, in_arches(below("PropertyModelsV2", models)) + saving({"Twall_beside"}));
  EXPECT_NEAR(at_wall(workspace, "Twall"), steady_temperature(0.7, 0.02), 1e-8);
}

TEST(ArchesWalls, TakeByConvectionWhatTheGasLoses) {
  const Workspace workspace;
  run_slab(workspace, convection() + block({"area_model/physical_area=0.75"}) +
                          on_side(1, below("BCType[3]",
                                           {"@label=alpha_geom", "@var=Dirichlet", "value=0.5"})) +
                          saving({"loss", "gain_beside", "alpha_geom"}));
  EXPECT_EQ(cells_of(workspace, "alpha_geom"), (std::vector<double>{0, 0, 0, 3}));
  const double into_block = (0.0561 + 0.0607) / 2 * (1000 - 700) / 0.125;
  const double into_side = 0.07184 * std::pow(1250.0 / 1200, 0.58) * (1000 - 1500) / 0.125;
  EXPECT_NEAR(at_wall(workspace, "gain", 2), into_block, 1e-10);
  EXPECT_NEAR(at_wall(workspace, "gain", 0), into_side, 1e-10);
  const std::vector<double> loss = cells_of(workspace, "loss");
  EXPECT_NEAR(loss.at(2) * 0.25, -3 * into_block, 1e-10);
  EXPECT_NEAR(loss.at(0) * 0.25, -0.5 * into_side, 1e-10);
  EXPECT_EQ(loss.at(1), 0);
}

TEST(ArchesWalls, WithoutATemperatureOfTheirOwnFollowTheGas) {
  const Workspace workspace;
  run_slab(workspace, convection() + on_side(2, {"BCType[2]/@var=Neumann", "BCType[2]/value=0"}) +
                          saving({"loss"}));
  EXPECT_EQ(at_wall(workspace, "true_wall_temperature"), 1000);
  EXPECT_EQ(cells_of(workspace, "loss").at(3), 0);
}

TEST(ArchesFlowRates, CountWhatPassesTheMarkedFaces) {
  const Arguments fraction{"@label=f", "@var=Dirichlet", "value=0.3"};
  const Arguments open =
      on_side(1,
              Arguments{"@type=Inlet", "BCType[1]/@var=VelocityInlet", "BCType[1]/value=[2,0,0]"} +
                  below("BCType[3]", fraction)) +
      on_side(2, Arguments{"@type=Outflow", "BCType[1]/@var=OutletBC"} +
                     below("BCType[3]", {"@label=f", "@var=Neumann", "value=0"})) +
      in_arches(below("TransportEqns/Eqn", {"@label=f", "@type=CCscalar"}) +
                below("Utilities/utility[1]", {"@label=all", "@type=mass_flow_rate"}) +
                below("Utilities/utility[2]", {"@label=f", "@type=mass_flow_rate", "scalar=f"}));
  const Workspace workspace;
  run_slab(workspace, open + saving({"all_mdot_g_in", "all_mdot_g_out_cooled", "f_mdot_g_in_hot",
                                     "f_mdot_g_out"}));
  EXPECT_NEAR(workspace.reduction("all_mdot_g_in").back(), 0.5, 1e-12);
  EXPECT_NEAR(workspace.reduction("all_mdot_g_out_cooled").back(), -0.5, 1e-8);
  EXPECT_NEAR(workspace.reduction("f_mdot_g_in_hot").back(), 0.15, 1e-12);
  EXPECT_EQ(workspace.reduction("f_mdot_g_out").back(), 0);
}

TEST(ArchesWalls, RejectWhatCannotBe) {
  expect_error(tubes(0), "<k> is 0");
  expect_error(tubes() + in_walls({"relaxation_coef=1.5"}), "this is above 1");
  expect_error(block({"area_model/physical_area=1", "area_model/alpha_g=1"}), "takes one of");
  expect_error(in_arches(below("Utilities/utility", {"@label=all", "@type=mass_flow_rate"})),
               "no <Face> is marked");
}

}  // namespace
}  // namespace selvage::test::arches_slab
