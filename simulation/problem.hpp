#pragma once

#include <selvage/component.hpp>

#include "document.hpp"
#include "output_rules.hpp"
#include "program.hpp"
#include "time_rules.hpp"

namespace selvage {

/// An input, read and checked to its last tag, with the program of its component.
class Problem {
 public:
  /// `ranks` matters only to `autoPatch`. Throws `InputError` or `DeclarationError`.
  Problem(Document input, const std::vector<ComponentType>& components, int ranks);
  Problem(const Problem&) = delete;
  Problem& operator=(const Problem&) = delete;
  ~Problem() = default;

  const Document& document() const { return document_; }
  const std::string& component_name() const { return type_.name; }
  const TimeRules& time() const { return time_; }
  const OutputRules& output() const { return output_; }
  const Level& level() const { return level_; }
  const Program& program() const { return program_; }

 private:
  std::vector<std::string> saved_names() const;
  void check_step_size() const;
  void accept_blocks_without_effect();

  Document document_;
  ComponentType type_;
  TimeRules time_;
  OutputRules output_;
  Level level_;
  BoundaryConditions conditions_;
  std::unique_ptr<Component> component_;
  detail::Declarations declarations_;
  Program program_;
};

}  // namespace selvage
