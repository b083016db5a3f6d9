// The inputs of ice, mpmice and rmpmice beside this file, and changes to them.
#pragma once

#include "tests/components/euler/euler.hpp"
#include "tests/components/mpm/runs.hpp"

namespace selvage::test::ice_runs {

using mpm_runs::below;

inline std::string own_input(const std::string& name) {
  return source_folder() / "tests/components/ice" / (name + ".ups");
}

inline void simulate(const Workspace& workspace, const std::string& name,
                     const Arguments& changes = {}) {
  mpm_runs::simulate(workspace, own_input(name), changes);
}

inline Arguments in_fluid(int number, const Arguments& changes) {
  return below(fmt::format("MaterialProperties/ICE/material[{}]", number + 1), changes);
}

inline Arguments in_conditions(const Arguments& changes) {
  return below("Grid/BoundaryConditions", changes);
}

/// Sound then sets no limit to the step.
inline Arguments implicit_pressure() {
  return below("CFD/ICE/ImplicitSolver",
               {"max_outer_iterations=20", "outer_iteration_tolerance=1e-10",
                "Parameters/@variable=implicitPressure", "Parameters/tolerance=1e-13"}) +
         Arguments{"CFD/ICE/TimeStepControl/knob_for_speedSound=0"};
}

/// Makes a <Face>, counted from 1, a side that is open to this pressure.
inline Arguments open_side(int number, const std::string& side, double pressure) {
  Arguments changes{"@side=" + side, fmt::format("BCType[1]/value={}", pressure)};
  int count = 0;
  for (const auto& [label, kind] : {std::pair<std::string, std::string>("Pressure", "Dirichlet"),
                                    {"Velocity", "zeroNeumann"},
                                    {"Temperature", "zeroNeumann"},
                                    {"Density", "zeroNeumann"},
                                    {"SpecificVol", "computeFromDensity"}}) {
    changes = changes + below(fmt::format("BCType[{}]", ++count),
                              {"@id=all", "@label=" + label, "@var=" + kind});
  }
  return in_conditions(below(fmt::format("Face[{}]", number), changes));
}

/// Adds a model that turns "charge" into "gas", and saves what it burns in place of `press_CC`. The
/// flame is that of HMX in Ward, Son and Brewster (Combust. Flame 114 (1998), 556-568).
inline Arguments burning(const std::string& model, const Arguments& changes = {}) {
  const Arguments flame{"IdealGasConst=8.314",    "PreExpCondPh=1.637e15", "ActEnergyCondPh=1.76e5",
                        "PreExpGasPh=1.6e-3",     "CondPhaseHeat=4e5",     "GasPhaseHeat=3.018e6",
                        "HeatConductGasPh=0.07",  "HeatConductCondPh=0.2", "SpecificHeatBoth=1400",
                        "MoleWeightGasPh=0.0342", "BoundaryParticles=3",   "IgnitionTemp=550"};
  const std::map<std::string, Arguments> tags{
      {"Simple_Burn",
       {"ThresholdTemp=550", "ThresholdPressure=5e4", "Enthalpy=3e6", "BurnCoeff=1",
        "refPressure=1e5"}},
      {"Steady_Burn", flame + Arguments{"ThresholdPressure=5e4"}},
      {"Unsteady_Burn", flame + Arguments{"ThresholdPressure=5e4", "BurnrateModCoef=1",
                                          "CondUnsteadyCoef=0.2", "GasUnsteadyCoef=0.25"}},
      {"DDT1", flame + Arguments{"ThresholdPressureSB=5e4", "ThresholdPressureJWL=5e9", "G=1e-3",
                                 "b=1", "E0=5e6"}}};
  return Arguments{"Models/Model/@type=" + model, "DataArchiver/save[1]/@label=totalMassBurned"} +
         below("Models/Model/" + model,
               Arguments{"fromMaterial=charge", "toMaterial=gas"} + tags.at(model) + changes);
}

inline Arguments burning_after_induction() {
  return burning("DDT1", {"useInductionTime=true", "IgnitionConst=1e-4", "PressureShift=1e5",
                          "PreexpoConst=0.00259", "ExponentialConst=0.538"});
}

/// One component of a field in each cell, with x fastest.
inline std::vector<double> cells_of(const Workspace& workspace, const std::string& field,
                                    int component = 0, const Arguments& options = {}) {
  std::vector<double> values;
  for (const std::vector<double>& row : mpm_runs::rows_of(workspace.csv(field, options)))
    values.push_back(row.at(3 + component));
  return values;
}

/// The greatest distance from `exact(x)`, where rows of `cells` reach from 0 to 1.
template <class Exact>
double greatest_error(const std::vector<double>& values, int cells, const Exact& exact) {
  double most = 0;
  for (int n = 0; n < std::ssize(values); ++n)
    most = std::max(most, std::abs(values[n] - exact((n % cells + 0.5) / cells)));
  return most;
}

/// Where `rising` passes 0.
template <class Function>
double root_between(double low, double high, const Function& rising) {
  for (int n = 0; n < 100; ++n) {
    const double middle = (low + high) / 2;
    (rising(middle) > 0 ? high : low) = middle;
  }
  return low;
}

}  // namespace selvage::test::ice_runs
