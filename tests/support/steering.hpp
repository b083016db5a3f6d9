// Inputs for the program `steering`.
#pragma once

#include "tests/support/resuming.hpp"

namespace selvage::test {

/// Writes "in.ups" for a component, on 8 x 8 x 8 cells. Steps are at most 1 long.
inline void write_steering_input(const Workspace& workspace, const std::string& type,
                                 const Arguments& saved, const std::string& blocks = "",
                                 const std::string& in_grid = "",
                                 const std::string& periodic = "[1,1,1]") {
  std::string saves;
  for (const std::string& label : saved) saves += fmt::format(R"(<save label="{}"/>)", label);
  workspace.write("in.ups", fmt::format(R"(<Uintah_specification>
<SimulationComponent type="{}"/>
<Time> <initTime>0</initTime> <maxTime>0</maxTime> <max_Timesteps>8</max_Timesteps>
  <delt_min>0</delt_min> <delt_max>1</delt_max> <timestep_multiplier>1</timestep_multiplier> </Time>
<DataArchiver> <filebase>out</filebase> <outputTimestepInterval>1</outputTimestepInterval>
  <timeStep>true</timeStep> <simTime>true</simTime> {} </DataArchiver>
<Grid> <Level> <Box> <lower>[0,0,0]</lower> <upper>[1,1,1]</upper>
  <resolution>[8,8,8]</resolution> <patches>[2,2,2]</patches> </Box>
  <periodic>{}</periodic> </Level> {} </Grid>
{}
</Uintah_specification>)",
                                        type, saves, periodic, in_grid, blocks));
}

/// The arguments that run that input into `folder`.
inline Arguments steering_run(const std::string& folder, const Arguments& changes = {}) {
  return Arguments{"in.ups", "--threads", "1"} +
         with_changes(Arguments{"DataArchiver/filebase=" + folder} + changes);
}

}  // namespace selvage::test
