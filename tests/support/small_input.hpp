// Inputs for the tags that work with every component.
#pragma once

#include <iterator>
#include <sstream>

#include "tests/support/problems.hpp"
#include "tests/support/resuming.hpp"

namespace selvage::test {

/// A unit cube. `top` is on line 2, and `archived` on line 3.
struct SmallInput {
  std::string top = {};
  std::string archived = R"(<save label="temperature"/>)";
  std::string cells = "8, 6, 4";
  int steps = 1;
  std::string model = R"(<SimulationComponent type="diffusion"/>)"
                      "<Diffusion><diffusivity>0.1</diffusivity></Diffusion>";
  std::string periodic = "0, 0, 0";
  std::string finer = {};  ///< Further levels, or boundary conditions.

  std::string text() const {
    return fmt::format(
        "<Uintah_specification>{}\n{}\n<DataArchiver>{}\n<filebase>out</filebase>"
        "<outputTimestepInterval>1000</outputTimestepInterval><outputInitTimestep/>"
        "<outputLastTimestep/></DataArchiver><Time><initTime>0</initTime><maxTime>0</maxTime>"
        "<max_Timesteps>{}</max_Timesteps><delt_min>0</delt_min><delt_max>1</delt_max>"
        "<timestep_multiplier>0.5</timestep_multiplier></Time><Grid><Level><Box><lower>0 0 "
        "0</lower>"
        "<upper>1 1 1</upper><resolution>{}</resolution><patches>2 2 1</patches></Box>"
        "<periodic>{}</periodic></Level>{}</Grid></Uintah_specification>",
        model, top, archived, steps, cells, periodic, finer);
  }

  Finished run(const Workspace& workspace, const Arguments& options = {}, int ranks = 1) const {
    workspace.write("in.ups", text());
    return succeed(workspace, Arguments{"in.ups", "--threads", "1"} + options, ranks);
  }

  /// It must have just one fault.
  testing::AssertionResult is_refused(const Workspace& workspace, const Arguments& parts) const {
    workspace.write("in.ups", text());
    const Arguments faults = verdict_on(workspace.path() / "in.ups").faults;
    if (faults.size() == 1) return mentions(faults[0], parts);
    return testing::AssertionFailure() << testing::PrintToString(faults) << " for " << parts.back();
  }
};

inline constexpr const char* small_euler =
    R"(<SimulationComponent type="euler"/><Euler><density>1</density><pressure>1</pressure></Euler>)";
inline constexpr const char* static_levels = R"(<AMR type="StaticGridML"/>)";
/// Twice as fine as 8 x 8 x 4, where x and y are from 0.25 to 0.75.
inline constexpr const char* finer_middle =
    "<Level><Box><lower>0.25 0.25 0</lower><upper>0.75 0.75 1</upper>"
    "<resolution>8 8 8</resolution><patches>2 1 1</patches></Box></Level>";
inline constexpr const char* small_regridder =
    R"(<AMR><Regridder type="Tiled"><max_levels>2</max_levels>)"
    "<cell_refinement_ratio>[[2,2,1]]</cell_refinement_ratio><min_patch_size>[[4,4,4]]</"
    "min_patch_size>"
    "<min_boundary_cells>[1,1,1]</min_boundary_cells></Regridder></AMR>";

/// The numbers of each line of a .dat file, with the time first.
inline std::vector<std::vector<double>> numbers_in(const std::string& text) {
  std::vector<std::vector<double>> rows;
  for (const auto& line : table_of(text, '\n')) {
    std::istringstream words(line.at(0));
    rows.emplace_back(std::istream_iterator<double>(words), std::istream_iterator<double>());
  }
  return rows;
}

}  // namespace selvage::test
