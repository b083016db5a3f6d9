#pragma once

#include <map>
#include <set>

#include "cli/compare/compare.hpp"

namespace selvage::inspect {

/// What a comparison has found so far. A `side` is 0 or 1, for the first or the second run.
class Findings {
 public:
  explicit Findings(const CompareOptions& options) : options_(options), times_(options.tolerance) {}

  const CompareOptions& options() const { return options_; }
  std::string name_of_side(int side) const { return options_.paths.at(side); }
  /// Whether the user asks for a variable that has turned up in a run.
  bool selects(const std::string& variable);

  Tally& values(const std::string& name);
  Tally& times() { return times_; }

  /// Something that no tolerance excuses. Equal texts make one line, which lists their steps.
  void differ(const std::string& text, std::optional<std::int64_t> step = std::nullopt);
  /// An output or a line that the other run lacks; `number` counts in `unit`s.
  void only_in(int side, const std::string& what, const std::string& unit, std::int64_t number);
  /// Something that the user should know, but that is no difference.
  void note(const std::string& text) { notes_.insert(text); }

  /// Refuses a variable or a step that the user asked for and neither run has.
  void check_selection() const;
  bool agree() const;
  std::string report() const;

 private:
  /// A text, and the unit of the numbers that go with it.
  using Remarks = std::map<std::pair<std::string, std::string>, std::vector<std::int64_t>>;

  std::int64_t compared() const;
  std::vector<std::string> never_compared() const;

  const CompareOptions& options_;
  std::set<std::string> variables_seen_;
  std::map<std::string, Tally> values_;
  Tally times_;
  Remarks differences_;
  Remarks unpaired_;
  std::set<std::string> notes_;
};

}  // namespace selvage::inspect
