#pragma once

#include <selvage/component.hpp>

#include "core/input/document.hpp"
#include "core/settings/output_rules.hpp"
#include "core/settings/time_rules.hpp"
#include "loadbalancer/balance_rules.hpp"
#include "simulation/setup/added_tasks.hpp"
#include "taskgraph/model/program.hpp"

namespace selvage {

/// An input, read and checked to its last tag, with the program of its component.
class Problem {
 public:
  /// What the rest of the program brings to the reading.
  struct Context {
    int ranks = 1;           ///< What `autoPatch` multiplies.
    double memory = 0x1p50;  ///< More bytes than a field can have.
    /// Reads the blocks that are not the problem's, so that their faults are listed with the rest.
    std::function<void(Document&)> read_others = nullptr;
    bool takes_steps = true;   ///< Otherwise their size is not checked.
    bool is_for_a_run = true;  ///< A prediction needs no stable step.
    bool resumes = false;  ///< From a checkpoint, so that <Initial> and its files are not needed.
    bool fuses_chains = true;
  };

  /// Throws an `InputError` that lists all the faults of the input, or a `DeclarationError`.
  Problem(Document input, const std::vector<ComponentType>& components, const Context& context);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  ~Problem() = default;

  /// Another input for this component, of which only step 0 is to be run.
  std::unique_ptr<Problem> read_earlier(Document input) const;

  const Document& document() const { return document_; }
  const Component& component() const { return *component_; }
  const std::string& component_name() const { return type_.name; }
  bool is_gridless() const { return type_.is_gridless; }
  const TimeRules& time() const { return time_; }
  const OutputRules& output() const { return output_; }
  const BalanceRules& balancing() const { return balancing_; }
  const Level& level() const { return *level_; }
  const RefinementRules& refinement() const { return refinement_; }
  const Program& program() const { return *program_; }
  const AddedTasks& added_tasks() const { return added_; }
  double stable_step() const { return declarations_->stable_step(); }
  void require_stable(double step, std::string_view remedy) const;

 private:
  void read(Validator& validator, const std::vector<ComponentType>& components,
            const Context& context);
  Doubt read_grid(Validator& validator, const Context& context);
  Doubt declare(Validator& validator, Doubt of_grid, const Context& context);
  void collect_declarations();
  void check_refinement() const;
  std::vector<std::string> saved_names(Validator& validator) const;
  /// The size of the steps, unless it varies.
  std::optional<double> constant_step() const;
  void check_step_size() const;

  Document document_;
  int ranks_;
  ComponentType type_;
  TimeRules time_;
  OutputRules output_;
  BalanceRules balancing_;
  std::unique_ptr<Level> level_;
  RefinementRules refinement_;
  std::unique_ptr<BoundaryConditions> conditions_;
  std::unique_ptr<Component> component_;
  std::unique_ptr<detail::Declarations> declarations_;
  AddedTasks added_;
  std::unique_ptr<Program> program_;
};

}  // namespace selvage
