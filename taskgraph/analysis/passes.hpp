// The passes that turn declarations into a program, in the order in which they run.
#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

/// Numbers the variables, and gives each task its points and each use its reach.
Program resolve(detail::Declarations& declarations, const std::vector<std::string>& saved);
/// Checks the tests that flag cells, the fluxes, and the lines of refined levels.
void check_refined_tasks(const Program& program);
/// Checks what ends each loop, and what its tasks take from the pass or the step before.
void check_loops(const Program& program);
/// Checks what each upwind sweep writes, and that nothing it reads depends on the decomposition.
void check_upwind_sweeps(const Program& program);
/// Checks that all that is read has a producer, and sorts the tasks by depth.
void order_tasks(Program& program);
/// Checks that each point is computed once, and before it is read.
void check_coverage(const Program& program);
/// Checks that a task which skips steps leaves nothing undefined in them.
void check_periods(const Program& program);
/// Replaces the stages of each chain by one task, where the grid and the walls allow. It takes the
/// tasks in the order of their declaration.
void fuse_chains(Program& program);
/// Checks that no task reads a value of ghost particles that has changed since the step began.
void check_ghost_particles(const Program& program);
/// Checks the conditions that reject a step or end the run, and finds when each can be tested.
void settle_checks(Program& program);
void drop_unused_tasks(Program& program, const std::set<std::string>& droppable);
/// Notes the sets of particles whose ghosts some task reads.
void find_ghost_readers(Program& program);
/// Writes out the substeps of a refined grid, with all the tasks between its levels.
void subcycle_levels(Program& program, const ResamplingKernels& kernels);
/// Marks the tasks that only the `rare` saves need.
void mark_diagnostics(Program& program, Saves rare);
/// Joins two steps, if all but the diagnostics of a step are one task.
void pair_steps(Program& program);
/// Says where each previous result lies when its reader runs.
void settle_previous(Phase& phase);
void assign_slots(Program& program);
/// Gives a slot to each field that another level reads.
void assign_windows(Program& program);
/// If a step may be undone, lists what it changes in place, and gives each such field a copy.
void assign_backups(Program& program);
void plan_exchanges(Program& program);
void find_state(Program& program);
/// Gives each version of a field that is read whole a replica, and a gather before its readers.
void plan_gathers(Program& program);

/// The variables of which some use in `advance` takes its data from the step before.
std::set<int> carried_variables(const Program& program);

/// Whether a task writes a `live` variable, or may have side effects.
bool is_needed(const Task& task, const std::set<int>& live);
/// Whether a step may be rejected, or taken again with the diagnostics that are marked so far.
bool may_undo_steps(const Program& program);
/// What a checkpoint must hold for the tasks so far.
std::set<int> state_of(const Program& program);
BoxSet computed_points(const Phase& phase, int variable);
/// Adds the variables of the same names on all refined levels and on level 0, and all fields of the
/// transfers that compute them.
void add_on_all_levels(const Program& program, std::set<int>& variables);
[[noreturn]] void refuse(const Task& task, std::string_view cause, std::string_view remedy);

}  // namespace selvage
