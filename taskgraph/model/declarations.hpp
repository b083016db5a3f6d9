#pragma once

#include <selvage/refinement.hpp>

#include <cmath>
#include <map>
#include <memory>
#include <set>

#include "core/grid/hierarchy.hpp"
#include "core/settings/boundary_conditions.hpp"

namespace selvage {
/// Listings leave such a variable out.
inline bool is_hidden(std::string_view name) { return name.starts_with('.'); }
/// Such a task is named after the tag that asks for it, as in "<probe> gauge".
inline bool is_added_by_input(std::string_view task) { return task.starts_with('<'); }
/// The bytes of the tiles in which a kernel finds its ghosts along an x axis of one cell.
inline constexpr std::int64_t flat_axis_scratchpad = 32 << 10;

/// A NaN in either is kept, so that it ends the run.
inline double lesser_step(double a, double b) { return b < a || std::isnan(b) ? b : a; }
}  // namespace selvage

namespace selvage::detail {

inline std::string name_on_level(const std::string& name, int level) {
  return level == 0 ? name : name + '@' + std::to_string(level);
}

/// It starts the name of a scatter's shares, which ends with a colon and the name of the field.
inline constexpr std::string_view shares_prefix = ".shares";

inline bool is_shares(const Variable& variable) { return variable.name.starts_with(shares_prefix); }

/// A loop begins a segment, and so does its end.
struct LoopDeclaration {
  std::string name;
  Ending ending;
  int first_segment;
  int last_segment;
  bool has_one_pass = false;  ///< It has no ending, and only keeps its tasks apart from the others.
  bool creates_particles =
      false;                  ///< It holds only a source in `initialize`. A relocation follows.
  std::set<int> levels = {};  ///< That have declared it.
  int nesting = 0;            ///< The number of loops around it.

  bool holds(int segment) const { return first_segment <= segment && segment <= last_segment; }
};

/// A condition on which a step is rejected or the run ends, or a report.
struct CheckDeclaration {
  CheckAction action;
  StepCondition condition;
  std::string reason;
  RedoRule redo;

  /// For messages: the call that has declared it.
  std::string call() const;
};

/// What a component has declared, as it declared it.
class Declarations {
 public:
  using Declare = std::function<void(Tasks&)>;

  /// Calls `initialize` and then `advance` for each of the input's levels, and on a refined grid
  /// then `refine`.
  Declarations(Hierarchy levels, BoundaryConditions& conditions, const Declare& initialize,
               const Declare& advance, const std::function<void(Refinement&)>& refine = nullptr);

  /// Gives each `older(f)` a hidden field, and the tasks that copy `f` into it. Call it once,
  /// before any other task is added. The kernels read their first argument and write their second.
  void add_older_fields(const std::function<KernelCall(const Variable&)>& copy_kernel);

  /// Each stage of a chain is then a task like any other.
  void keep_stages_apart();

  /// Whether they have what substeps cannot hold: particles, or a loop that joins the levels.
  bool needs_lock_step() const;

  const Level& level() const { return levels_[0]; }
  Hierarchy& levels() { return levels_; }
  BoundaryConditions& conditions() const { return *conditions_; }
  /// Equal arguments give the same object.
  std::shared_ptr<const Points> points(Centring centring, Int3 extra = {}, int level = 0);

  const std::vector<TaskDeclaration>& initial_tasks() const { return initial_; }
  const std::vector<TaskDeclaration>& stepping_tasks() const { return stepping_; }
  const std::vector<TaskDeclaration>& flagging_tasks() const { return flagging_; }
  /// These two are for the tasks that the input adds.
  std::vector<TaskDeclaration>& initial_tasks() { return initial_; }
  std::vector<TaskDeclaration>& stepping_tasks() { return stepping_; }
  /// Each field with the finer of its two levels.
  const std::vector<std::pair<Variable, int>>& averages() const { return averages_; }
  const std::vector<FluxDeclaration>& fluxes() const { return fluxes_; }
  const RefinementHooks& hooks() const { return hooks_; }
  /// Inner loops come before those around them.
  const std::vector<LoopDeclaration>& initial_loops() const { return initial_loops_; }
  const std::vector<LoopDeclaration>& stepping_loops() const { return stepping_loops_; }
  const std::vector<SourceDeclaration>& initial_sources() const { return initial_sources_; }
  const std::vector<SourceDeclaration>& stepping_sources() const { return stepping_sources_; }
  const std::vector<CheckDeclaration>& initial_checks() const { return initial_checks_; }
  const std::vector<CheckDeclaration>& stepping_checks() const { return stepping_checks_; }
  /// The least of the constant proposals, as a step of level 0.
  std::optional<double> constant_step() const { return constant_step_; }
  const std::vector<std::pair<Variable, StepRule>>& step_rules() const { return step_rules_; }
  double stable_step() const { return stable_step_; }
  /// These two are by level. The weights are summed over the scopes.
  const std::map<int, Variable>& work_counters() const { return work_counters_; }
  std::map<int, Weights> weights() const;
  /// The cells around a block whose shares its points take, by the name of the shares.
  const std::map<std::string, Halo>& share_margins() const { return share_margins_; }
  const std::optional<Variable>& mesh() const { return mesh_; }
  const std::map<std::string, std::string>& units() const { return units_; }
  const std::set<std::string>& droppable() const { return droppable_; }
  const std::string& speed_unit() const { return speed_unit_; }
  /// The reductions, the particle fields, and the fields that some task computes on one of the
  /// input's levels, by name.
  std::map<std::string, Variable> savable() const;
  /// The input's levels that have one of those. All but fields count as on level 0.
  std::set<int> levels_with(const Variable& variable) const;

 private:
  friend class selvage::Refinement;
  friend class selvage::Tasks;
  friend class OlderFields;

  void declare_on_all_levels(const Declare& declare);
  void put_sources_last();
  /// Calls `body` to declare its tasks. A finer level may add to the loop of a coarser one.
  void declare_loop(LoopDeclaration loop, const std::function<void(bool is_first)>& body);
  /// Refuses a call on a coarsened level.
  void require_input_level(int level, std::string_view call) const;

  Hierarchy levels_;
  BoundaryConditions* conditions_;
  std::vector<TaskDeclaration> initial_;
  std::vector<TaskDeclaration> stepping_;
  std::vector<TaskDeclaration> flagging_;
  std::vector<std::pair<Variable, int>> averages_;
  std::vector<FluxDeclaration> fluxes_;
  RefinementHooks hooks_;
  std::vector<LoopDeclaration> initial_loops_;
  std::vector<LoopDeclaration> stepping_loops_;
  std::vector<SourceDeclaration> initial_sources_;
  std::vector<SourceDeclaration> stepping_sources_;
  std::vector<CheckDeclaration> initial_checks_;
  std::vector<CheckDeclaration> stepping_checks_;
  int declaring_level_ = 0;
  int segment_ = 0;
  int last_segment_ = 0;  // of any level so far
  int open_loops_ = 0;
  bool is_on_all_levels_ = false;
  std::map<std::string, Halo> share_margins_;
  bool is_initializing_ = true;
  std::optional<double> constant_step_;
  std::vector<std::pair<Variable, StepRule>> step_rules_;
  double stable_step_ = std::numeric_limits<double>::infinity();
  std::map<int, Variable> work_counters_;
  std::map<int, std::map<std::string, Weights>> weights_;  // by level and scope
  std::optional<Variable> mesh_;
  std::map<std::string, std::string> units_;  // by the name of a variable
  std::set<std::string> droppable_;
  std::string speed_unit_ = "cells";
  std::map<std::array<int, 5>, std::shared_ptr<const Points>> points_;
};

}  // namespace selvage::detail
