// Loops divide a phase into segments, which all levels share.
#include "taskgraph/model/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace selvage {

void detail::Declarations::declare_loop(LoopDeclaration loop,
                                        const std::function<void(bool is_first)>& body) {
  const auto require = [&](bool is_in_order) {
    if (is_in_order) return;
    throw DeclarationError(
        fmt::format("on level {}, the loop '{}' stands elsewhere than on the levels before. "
                    "Declare the same loops on all levels, in the same order.",
                    declaring_level_, loop.name));
  };
  const auto known = std::ranges::find_if(stepping_loops_, [&](const LoopDeclaration& other) {
    return other.name == loop.name && !other.levels.contains(declaring_level_);
  });
  const bool is_first = known == stepping_loops_.end();
  if (is_first) {
    require(segment_ == last_segment_ || open_loops_ == 0);
    loop.first_segment = ++last_segment_;
    loop.levels = {declaring_level_};
    loop.nesting = open_loops_;
  } else {
    known->levels.insert(declaring_level_);
    loop = *known;
    require(loop.first_segment > segment_ && loop.nesting == open_loops_);
  }
  segment_ = loop.first_segment;
  ++open_loops_;
  body(is_first);
  --open_loops_;
  if (is_first) {
    loop.last_segment = last_segment_++;
    stepping_loops_.push_back(loop);
  }
  require(segment_ <= loop.last_segment);
  segment_ = loop.last_segment + 1;
}

/// A reduction that is computed outside the loops is complete only when all levels are.
bool detail::Declarations::needs_lock_step() const {
  if (!initial_sources_.empty() || !stepping_sources_.empty()) return true;
  if (stepping_loops_.empty()) return false;
  std::set<std::string> of_all_levels;
  std::set<std::string> wanted;
  for (const LoopDeclaration& loop : stepping_loops_) {
    if (loop.has_one_pass) return true;
    for (const Variable& reduction : loop.ending.is_done.reductions) wanted.insert(reduction.name);
  }
  for (const TaskDeclaration& task : stepping_) {
    const bool is_in_loop = std::ranges::any_of(
        stepping_loops_, [&](const LoopDeclaration& loop) { return loop.holds(task.segment); });
    for (const Access& access : task.accesses) {
      if (access.variable.kind != Variable::Kind::reduction || access.old) continue;
      if (access.mode == Mode::reads) wanted.insert(access.variable.name);
      if (access.mode != Mode::reads && !is_in_loop) of_all_levels.insert(access.variable.name);
    }
  }
  return std::ranges::any_of(wanted,
                             [&](const auto& name) { return of_all_levels.contains(name); });
}

void Tasks::repeat(std::string name, const Until& until, const std::function<void()>& body) {
  detail::Ending ending = until.ending();
  for (detail::Variable& reduction : ending.is_done.reductions) reduction = in_scope(reduction);
  name.insert(0, prefix_);
  declarations_->declare_loop({std::move(name), std::move(ending), 0, 0},
                              [&](bool /*is_first*/) { body(); });
}

void Tasks::on_all_levels(const std::string& name,
                          const std::function<void(std::vector<Tasks>& levels)>& body) {
  const Hierarchy& hierarchy = declarations_->levels_;
  // A coarsened level has no finer ones that belong to it.
  std::vector<Tasks> levels(hierarchy.is_coarsened(level_) ? 1 : hierarchy.input_levels(), *this);
  const auto declare = [&](bool is_first) {
    const bool was_on_all = std::exchange(declarations_->is_on_all_levels_, true);
    if (is_first) body(levels);
    declarations_->is_on_all_levels_ = was_on_all;
  };
  if (levels.size() == 1) {
    declare(true);
    return;
  }
  for (int level = 0; level < std::ssize(levels); ++level) levels[level].level_ = level;
  declarations_->declare_loop({prefix_ + name, {}, 0, 0, true}, declare);
}

}  // namespace selvage
