#include "ice/equations_of_state.hpp"

#include "reading.hpp"

namespace selvage::components::fluids {
namespace {

Jwl read_jwl(const Input& block) {
  return {block.get<double>("A"),
          block.get<double>("B"),
          positive(block, "R1"),
          positive(block, "R2"),
          positive(block, "om"),
          positive(block, "rho0"),
          0,
          0};
}

}  // namespace

EquationOfState read_equation_of_state(const Input& material, double gamma, double specific_heat) {
  const Input block = material.child("EOS");
  const std::optional<std::string> given = block.find<std::string>("@type");
  for (const char* other : {"Gruneisen", "Tillotson", "KnaussSeaWater", "KumariDass",
                            "BirchMurnaghan", "hard_sphere_gas"}) {
    if (given == other)
      block.fail("the equation of state '" + *given + "' is not supported",
                 "Use another, such as Murnaghan or JWL");
  }
  const std::string type = block.choice(
      "@type", {"ideal_gas", "Murnaghan", "JWL", "JWLC", "TST", "Thomsen_Hartka_water"});
  if (type == "Murnaghan")
    return Murnaghan{positive(block, "n"), 1 / positive(block, "K"), positive(block, "rho0"),
                     positive(block, "P0")};
  if (type == "JWL") {
    Jwl law = read_jwl(block);
    law.thermal = law.omega * specific_heat;
    block.ignore("C", "the temperature gives the last term");
    return law;
  }
  if (type == "JWLC") {
    Jwl law = read_jwl(block);
    law.isentropic = positive(block, "C");
    return law;
  }
  if (type == "Thomsen_Hartka_water") {
    return Water{block.get<double>("a"), block.get<double>("b"), positive(block, "co"),
                 positive(block, "ko"),  positive(block, "To"),  block.get<double>("L"),
                 positive(block, "vo")};
  }
  const Input ratio = type == "TST" ? block.child("Gamma") : material.child("gamma");
  if (type == "TST") gamma = ratio.value<double>();
  if (!(gamma > 1))
    ratio.fail("this ratio of specific heats is out of range", "Use a number above 1");
  const double gas_constant = (gamma - 1) * specific_heat;
  if (type == "TST") {
    return TwuSimTassone{block.get<double>("a"),
                         positive(block, "b"),
                         block.get<double>("u"),
                         block.get<double>("w"),
                         gamma,
                         gas_constant};
  }
  block.ignore("gas_constant", "<gamma> and <specific_heat> give it");
  return IdealGas{gamma, gas_constant};
}

}  // namespace selvage::components::fluids
