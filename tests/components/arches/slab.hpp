// Changes to slab.ups, for the tests of walls and deposits.
#pragma once

#include "tests/components/arches/runs.hpp"

namespace selvage::test::arches_slab {

using arches_runs::below;
using arches_runs::cells_of;
using arches_runs::in_arches;
using arches_runs::root_between;

inline double black(double temperature) { return 5.67e-8 * std::pow(temperature, 4); }

inline std::string slab() { return arches_runs::own_input("slab"); }
inline void run_slab(const Workspace& workspace, const Arguments& changes) {
  mpm_runs::simulate(workspace, slab(), changes);
}
inline void expect_error(const Arguments& changes, const std::string& text) {
  Arguments command{slab(), "--check"};
  for (const std::string& change : changes) command.insert(command.end(), {"--set", change});
  const Finished run = Workspace().run(command);
  EXPECT_NE(run.status, 0);
  EXPECT_NE(run.errors.find(text), std::string::npos) << run.errors;
}

inline std::string set(const std::string& tag, double value) {
  return fmt::format("{}={}", tag, value);
}
inline Arguments steps(int count) { return {set("Time/max_Timesteps", count)}; }
/// Besides the four that the input saves.
inline Arguments saving(const Arguments& labels) {
  Arguments changes;
  for (const std::string& label : labels)
    changes.push_back(fmt::format("DataArchiver/save[{}]/@label={}", changes.size() + 5, label));
  return changes;
}
/// Counted from 1.
inline Arguments on_side(int side, const Arguments& changes) {
  return below(fmt::format("Grid/BoundaryConditions/Face[{}]", side), changes);
}
inline Arguments in_walls(const Arguments& changes) {
  return in_arches(below("BoundaryConditions/WallHT", changes));
}
inline Arguments right_half() {
  return below("geom_object/box", {"min=[0.5,-1,-1]", "max=[2,2,2]"});
}
/// An intrusion at 700 K, by default in the last cell.
inline Arguments block(const Arguments& changes = {}) {
  return in_arches(below("BoundaryConditions/intrusions/intrusion",
                         Arguments{"geom_object/box/min=[0.75,-1,-1]",
                                   "geom_object/box/max=[2,2,2]", "constant_temperature/@T=700"} +
                             changes));
}
inline Arguments convection() {
  return in_arches(below("TransportEqns/Sources/src[2]",
                         {"@label=loss", "@type=ht_convection", "ConWallHT_src/@label=gain"}));
}

/// Of the wall beside a cell.
inline double at_wall(const Workspace& workspace, const std::string& label, int cell = 3) {
  return cells_of(workspace, label + "_beside").at(cell);
}

}  // namespace selvage::test::arches_slab
