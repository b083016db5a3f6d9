#include "simulation/setup/added_tasks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input/refusal.hpp"
#include "simulation/initial/override_tasks.hpp"
#include "simulation/sampling/declared_fields.hpp"

namespace selvage {
namespace {

constexpr std::size_t most_added_tags = 1000;

/// Keeps the rules that rest on no guess. False if that is not all.
template <class Rule>
bool read_each(const std::vector<Input>& elements, Rule (*read_rule)(const Input&),
               std::vector<Rule>& rules, Validator& validator) {
  if (elements.size() > most_added_tags) {
    for (const Input& element : elements) detail::Element::of(element).accept_whole();
    const Input& excess = elements[most_added_tags];
    validator.section([&] {
      refuse_element(
          excess, fmt::format("there are over {} tags like <{}>", most_added_tags, tag_of(excess)),
          "Use fewer; one <line> or <plane> takes many points");
    });
    return false;
  }
  for (const Input& element : elements) {
    std::optional<Rule> rule;
    const Doubt doubt = validator.section([&] { rule = read_rule(element); });
    if (rule && doubt == Doubt::none) rules.push_back(std::move(*rule));
  }
  return rules.size() == elements.size();
}

}  // namespace

void AddedTasks::read(const Input& root, Validator& validator) {
  read_each(root.children("Initial"), read_initial_rule, initial_rules_, validator);
  for (const Input& block : root.children("DataAnalysis"))
    std::ranges::copy(block.children("Module"), std::back_inserter(modules_));
  std::optional<Input> archiver;
  validator.section([&] { archiver = root.find_child("DataArchiver"); });
  if (!archiver) return;
  has_all_statistics_ = read_each(statistic_elements(*archiver), read_statistic_rule,
                                  analysis_.statistics, validator);
  read_each(probe_elements(*archiver), read_probe_rule, analysis_.probes, validator);
}

bool AddedTasks::declare(detail::Declarations& declarations, const Setting& setting,
                         Validator& validator) {
  std::set<std::string> initialised;
  for (const InitialRule& rule : initial_rules_) {
    validator.section([&] { declare_initial(rule, declarations, setting, initialised); },
                      setting.doubt);
  }
  for (const Input& module : modules_)
    validator.section([&] { read_analysis_module(module, declarations, analysis_); },
                      setting.doubt);
  for (const StatisticRule& rule : analysis_.statistics) {
    validator.section(
        [&] { statistics_.push_back(declare_statistic(rule, setting.initial_time, declarations)); },
        setting.doubt);
  }
  if (!has_all_statistics_ || statistics_.size() < analysis_.statistics.size()) return false;
  for (const ProbeRule& rule : analysis_.probes)
    validator.section([&] { declare_probe(rule, declarations); }, setting.doubt);
  return true;
}

void AddedTasks::declare_initial(const InitialRule& rule, detail::Declarations& declarations,
                                 const Setting& setting, std::set<std::string>& done) {
  const std::vector<detail::Variable> fields = fields_labelled(rule.element, declarations);
  const std::set<std::string> settable = fields_with_a_start(declarations);
  std::vector<std::unique_ptr<InitialField>> checked;
  for (const detail::Variable& field : fields) {
    if (!settable.contains(field.name)) {
      refuse_label(rule.element.child("@label"),
                   fmt::format("each step computes '{}' anew, so its start would have no effect",
                               field.name),
                   settable.empty() ? "Remove the tag: this component starts from no grid field"
                                    : fmt::format("Set what it is derived from, among: {}",
                                                  fmt::join(settable, ", ")));
    }
    if (done.contains(field.name)) {
      refuse_element(rule.element, fmt::format("'{}' has a second <Initial>", field.name),
                     "Remove one of them");
    }
    if (setting.starts_afresh)
      checked.push_back(
          std::make_unique<InitialField>(rule, field, setting.initial_time, declarations));
  }
  for (const detail::Variable& field : fields) done.insert(field.name);
  for (std::unique_ptr<InitialField>& field : checked)
    initial_.emplace_back(std::move(field))->declare(declarations);
}

void AddedTasks::declare_probe(const ProbeRule& rule, detail::Declarations& declarations) {
  const std::map<std::string, detail::Variable> savable = declarations.savable();
  const auto namesake = savable.find(rule.name);
  const bool is_reduction =
      namesake != savable.end() && namesake->second.kind == VariableKind::reduction;
  const auto has_the_name = [&](const auto& probe) { return probe->rule().name == rule.name; };
  if (is_reduction || std::ranges::any_of(probes_, has_the_name)) {
    refuse_element(rule.element,
                   fmt::format("{}.dat is already the file of {}", rule.name,
                               is_reduction ? "a reduction" : "another probe"),
                   "Choose another name");
  }
  probes_.push_back(std::make_unique<Probe>(rule, declarations));
}

void AddedTasks::notice_unused(const std::vector<std::string>& saved, const TimeRules& time) const {
  std::set<std::string> used;
  for (const std::string& name : saved) used.insert(name.substr(0, name.rfind('@')));
  for (const ProbeRule& rule : analysis_.probes) used.insert(rule.label);
  for (const StatisticRule& rule : analysis_.statistics) used.insert(rule.label);
  for (const StatisticRule& rule : analysis_.statistics) {
    if (time.end > time.start && rule.start >= time.end)
      rule.element.notice(
          fmt::format("'{}' stays 0, since the run ends before it starts", rule.name));
    if (used.contains(rule.name)) continue;
    rule.element.notice(fmt::format(
        R"(only checkpoints hold '{0}'. To write it, add <save label="{0}"/>)", rule.name));
  }
}

void AddedTasks::bind(Program& program) {
  for (const auto& probe : probes_) probe->bind(program);
}

const Statistic* AddedTasks::statistic_of(const Variable& variable) const {
  const auto found = std::ranges::find_if(statistics_, [&](const Statistic& statistic) {
    return std::ranges::count(statistic.fields, variable.plain_name()) > 0;
  });
  return found == statistics_.end() ? nullptr : &*found;
}

}  // namespace selvage
