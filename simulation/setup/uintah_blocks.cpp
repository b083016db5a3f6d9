#include "simulation/setup/uintah_blocks.hpp"

#include <algorithm>
#include <array>

#include "core/input/refusal.hpp"
#include "core/util/text.hpp"

namespace selvage {

bool is_uintah_component(std::string_view name) {
  constexpr std::array names{
      "amrmpm",   "arches",     "benchmark",    "burger",     "heat",     "ice",      "impm",
      "mpm",      "mpmice",     "particletest", "phasefield", "poisson1", "poisson2", "poisson3",
      "poisson4", "rmcrt_test", "rmpmice",      "solvertest", "switcher", "wasatch",  "wave"};
  return std::count(names.begin(), names.end(), lower_case(name)) > 0;
}

void settle_unread_blocks(Document& document, const std::string& component) {
  const Input root = document.root();
  document.skip("Meta");
  const auto accept = [&](std::string_view block, std::string_view reason) {
    if (!document.is_wanted(block)) root.ignore(block, reason);
  };
  for (const char* block :
       {"PhysicalConstants", "MaterialProperties", "Solver", "SimulationController", "Poisson",
        "Burger", "Wave", "Diffusion", "Burgers3D", "SolverTest", "ParticleTest1",
        "UnifiedSchedulerTest", "portabledependencytest1", "calc_frequency", "abskg", "Temperature",
        "benchmark"}) {
    accept(block, component + " does not read it");
  }
  for (const Input& save : root.child("DataArchiver").children("save")) {
    save.ignore("@table_lookup", "there are no property tables");
  }

  using Feature = std::pair<std::string_view, std::string_view>;
  for (const auto& [block, feature] :
       {Feature("MPM", "the material point method"), Feature("PhysicalBC", "loads on particles"),
        Feature("CFD", "a flow solver"), Feature("Wasatch", "a flow solver"),
        Feature("Models", "models of reactions and sources"),
        Feature("RMCRT", "ray-traced radiation"),
        Feature("DOSweep", "radiation by discrete ordinates"),
        Feature("Intrusion", "solid intrusions"), Feature("PhaseField", "a phase-field model")}) {
    refuse_unsupported(root, block, feature);
  }
  if (const std::optional<Input> refinement = root.find_child("AMR"))
    refuse_unsupported(*refinement, "ICE", "refinement of Uintah's flow component");
  refuse_unsupported(root, "InitialConditions", "initial conditions in Uintah's form",
                     R"(Use <Initial label="..." value="FORMULA"/>)");
  refuse_unsupported(root, "initalizeUsingUda", "initial conditions from a run of Uintah",
                     R"(For a run of Selvage, use <Initial label="..." file="FOLDER"/>)");
}

}  // namespace selvage
