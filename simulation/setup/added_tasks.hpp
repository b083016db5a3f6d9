#pragma once

#include "core/input/validator.hpp"
#include "core/settings/time_rules.hpp"
#include "simulation/initial/initial_field.hpp"
#include "simulation/sampling/analysis_modules.hpp"
#include "simulation/sampling/probe.hpp"
#include "simulation/sampling/statistic.hpp"

namespace selvage {

/// The tasks that an input adds to those of any component: initial values, running means and
/// variances, and probes. Each tag is a section of the validation, so that all faults are listed.
class AddedTasks {
 public:
  /// What the tasks depend on besides their tags.
  struct Setting {
    double initial_time;
    bool starts_afresh;  ///< Otherwise <Initial> is checked, but its file is not opened.
    Doubt doubt;         ///< About the grid and the component.
  };

  /// The part that needs no component.
  void read(const Input& root, Validator& validator);
  /// False if a fault leaves open which fields there are.
  bool declare(detail::Declarations& declarations, const Setting& setting, Validator& validator);
  /// Gives a notice for each statistic that nothing writes, or that starts only after the run.
  void notice_unused(const std::vector<std::string>& saved, const TimeRules& time) const;
  /// Call it once, when the declarations have been analysed.
  void bind(Program& program);

  const std::vector<std::unique_ptr<InitialField>>& initial_fields() const { return initial_; }
  const std::vector<std::unique_ptr<Probe>>& probes() const { return probes_; }
  /// The reductions that analysis modules save, with their times.
  const std::map<std::string, SamplingWindow>& extremes() const { return analysis_.extremes; }
  /// Null for any other variable.
  const Statistic* statistic_of(const Variable& variable) const;

 private:
  void declare_initial(const InitialRule& rule, detail::Declarations& declarations,
                       const Setting& setting, std::set<std::string>& done);
  void declare_probe(const ProbeRule& rule, detail::Declarations& declarations);

  std::vector<InitialRule> initial_rules_;
  std::vector<Input> modules_;
  Analysis analysis_;  // with the rules of <DataArchiver>
  bool has_all_statistics_ = true;

  std::vector<std::unique_ptr<InitialField>> initial_;
  std::vector<Statistic> statistics_;
  std::vector<std::unique_ptr<Probe>> probes_;
};

}  // namespace selvage
