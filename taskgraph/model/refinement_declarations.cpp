// What `Refinement` notes in the declarations.
#include "taskgraph/model/declarations.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace selvage {

Int3 Refinement::ratio() const {
  const int level = tasks_.level_;
  return level == 0 ? Int3::filled(1) : tasks_.declarations_->levels_.ratio_of(level);
}

void Refinement::flag_at_start(std::function<bool(const Box& cells)> holds_any) {
  std::function<bool(const Box&)>& flags = hooks().first_flags[tasks_.level()];
  flags = [earlier = flags, added = std::move(holds_any)](const Box& cells) {
    return (earlier && earlier(cells)) || added(cells);
  };
}

void Refinement::add_average(const detail::Variable& field) {
  const detail::Variable averaged = tasks_.in_scope(field);
  auto& averages = tasks_.declarations_->averages_;
  const auto is_the_same = [&](const auto& known) {
    return known.first.name == averaged.name && known.second == tasks_.level_;
  };
  if (tasks_.level_ > 0 && std::none_of(averages.begin(), averages.end(), is_the_same)) {
    averages.emplace_back(averaged, tasks_.level_);
  }
}

detail::RefinementHooks& Refinement::hooks() { return tasks_.declarations_->hooks_; }

void Refinement::add_transfer(detail::TransferDeclaration transfer) {
  if (tasks_.level_ == 0) return;
  transfer.level = tasks_.level_;
  for (detail::Access& access : transfer.accesses) {
    access.variable = tasks_.in_scope(access.variable);
  }
  hooks().transfers.push_back(std::move(transfer));
}

void Refinement::add_cover(detail::CoverDeclaration cover) {
  cover.field = tasks_.in_scope(cover.field);
  if (!tasks_.declarations_->is_initializing_) {
    throw DeclarationError(fmt::format(
        "mark_covered is called for '{}' outside initialize. Call it there.", cover.field.name));
  }
  cover.level = tasks_.level_;
  hooks().covers.push_back(std::move(cover));
}

void Refinement::add_flux(detail::FluxDeclaration flux) {
  flux.level = tasks_.level_;
  flux.field = tasks_.in_scope(flux.field);
  for (detail::Access& access : flux.accesses) access.variable = tasks_.in_scope(access.variable);
  tasks_.declarations_->fluxes_.push_back(std::move(flux));
}

void Refinement::add_average_in_step(detail::TransferDeclaration transfer) {
  if (!tasks_.declarations_->is_on_all_levels_) {
    throw DeclarationError("average_down is called outside on_all_levels. Call it in there.");
  }
  tasks_.declarations_->require_input_level(tasks_.level_, "average_down");
  if (tasks_.level_ == 0) return;
  transfer.level = tasks_.level_;
  for (detail::Access& access : transfer.accesses) {
    access.variable = tasks_.in_scope(access.variable);
  }
  detail::TaskDeclaration task{};
  task.name = "average down";
  task.average = static_cast<int>(hooks().averages_in_steps.size());
  hooks().averages_in_steps.push_back(std::move(transfer));
  tasks_.add(std::move(task));
}

void Refinement::add_divergence(std::vector<detail::Variable> faces) {
  if (tasks_.level_ == 0) return;
  for (detail::Variable& field : faces) {
    add_average(field);
    field = tasks_.in_scope(field);
  }
  hooks().divergences.push_back({std::move(faces), tasks_.level_});
}

void Refinement::add_scheme(detail::RungeKuttaDeclaration scheme) {
  if (tasks_.level_ == 0) return;
  scheme.level = tasks_.level_;
  scheme.field = tasks_.in_scope(scheme.field);
  for (detail::Variable& stage : scheme.stages) stage = tasks_.in_scope(stage);
  hooks().schemes.push_back(std::move(scheme));
}

}  // namespace selvage
