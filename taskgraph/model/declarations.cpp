#include "taskgraph/model/declarations.hpp"

#include <fmt/format.h>

#include "core/settings/wall_formulas.hpp"

#include <algorithm>

namespace selvage {
namespace {

/// Modules must agree on a field of which a run has only one.
void require_same(const detail::Variable& known, const detail::Variable& named,
                  std::string_view call) {
  if (known.name == named.name) return;
  throw DeclarationError(fmt::format("{} names both '{}' and '{}'. Use one field for both.", call,
                                     known.name, named.name));
}

}  // namespace

std::string detail::CheckDeclaration::call() const {
  if (action == CheckAction::report) return "a report";
  constexpr std::array calls{"redo_if", "fail_if", "stop_if"};
  return fmt::format("{} '{}'", calls[static_cast<int>(action)], reason);
}

detail::Declarations::Declarations(Hierarchy levels, BoundaryConditions& conditions,
                                   const Declare& initialize, const Declare& advance,
                                   const std::function<void(Refinement&)>& refine)
    : levels_(std::move(levels)), conditions_(&conditions) {
  declare_on_all_levels(initialize);
  initial_.swap(stepping_);
  initial_loops_.swap(stepping_loops_);
  initial_sources_.swap(stepping_sources_);
  initial_checks_.swap(stepping_checks_);
  last_segment_ = 0;
  is_initializing_ = false;
  declare_on_all_levels(advance);
  put_sources_last();
  if (!levels_.is_refined() || !refine) return;

  std::vector<TaskDeclaration> stepping = std::exchange(stepping_, {});
  declare_on_all_levels([&](Tasks& tasks) {
    Refinement refinement(tasks);
    refine(refinement);
  });
  flagging_ = std::exchange(stepping_, std::move(stepping));
  std::erase_if(flagging_, [&](const TaskDeclaration& task) {
    return !levels_.rules().regridder || task.level == levels_.input_levels() - 1;
  });
}

void detail::Declarations::declare_on_all_levels(const Declare& declare) {
  Tasks tasks(*this);
  for (; tasks.level_ < levels_.input_levels(); ++tasks.level_) {
    declaring_level_ = tasks.level_;
    segment_ = 0;
    declare(tasks);
  }
  // The order of declaration holds within a segment, which all levels share.
  std::ranges::stable_sort(stepping_, {}, &TaskDeclaration::segment);
}

void detail::Declarations::put_sources_last() {
  const auto is_other = [](const TaskDeclaration& task) { return task.source < 0; };
  auto source = std::stable_partition(stepping_.begin(), stepping_.end(), is_other);
  for (; source != stepping_.end(); ++source) source->segment = last_segment_;
}

void detail::Declarations::keep_stages_apart() {
  for (auto* tasks : {&initial_, &stepping_}) {
    for (TaskDeclaration& task : *tasks) task.chain = nullptr;
  }
}

void detail::Declarations::require_input_level(int level, std::string_view call) const {
  if (!levels_.is_coarsened(level)) return;
  throw DeclarationError(
      fmt::format("{} is called on a coarsened level. Call it on the input's.", call));
}

std::shared_ptr<const Points> detail::Declarations::points(Centring centring, Int3 extra,
                                                           int level) {
  auto& cached = points_[{static_cast<int>(centring), extra[0], extra[1], extra[2], level}];
  if (!cached) cached = std::make_shared<const Points>(levels_[level], centring, extra);
  return cached;
}

std::map<std::string, detail::Variable> detail::Declarations::savable() const {
  std::map<std::string, Variable> found;
  const auto offer = [&](const Variable& variable) {
    if (!is_hidden(variable.name)) found.emplace(variable.name, variable);
  };
  for (const auto* tasks : {&initial_, &stepping_}) {
    for (const TaskDeclaration& task : *tasks) {
      for (const Access& access : task.accesses) {
        const Variable::Kind kind = access.variable.kind;
        if (access.mode != Mode::reads && kind != Variable::Kind::line &&
            (kind == Variable::Kind::reduction || !levels_.is_coarsened(task.level))) {
          offer(access.variable);
        }
      }
    }
  }
  for (const auto* sources : {&initial_sources_, &stepping_sources_}) {
    for (const SourceDeclaration& source : *sources) {
      for (const Variable& variable : source.variables()) offer(variable);
    }
  }
  return found;
}

std::set<int> detail::Declarations::levels_with(const Variable& variable) const {
  if (variable.kind != Variable::Kind::field) return {0};
  std::set<int> levels;
  for (const auto* tasks : {&initial_, &stepping_}) {
    for (const TaskDeclaration& task : *tasks) {
      for (const Access& access : task.accesses) {
        if (access.mode != Mode::reads && access.variable.name == variable.name &&
            !levels_.is_coarsened(task.level)) {
          levels.insert(task.level);
        }
      }
    }
  }
  return levels;
}

std::map<int, Weights> detail::Declarations::weights() const {
  std::map<int, Weights> by_level;
  for (const auto& entry : weights_) {
    by_level[entry.first] = [by_scope = entry.second](const Box& cells, double time) {
      double total = 0;
      for (const auto& [scope, of_patch] : by_scope) total += of_patch(cells, time);
      return total;
    };
  }
  return by_level;
}

void Tasks::add_source(detail::SourceDeclaration source) {
  declarations_->require_input_level(level_, "create");
  if (level_ > 0) {
    throw DeclarationError(
        fmt::format("the source '{}' is declared on level {}. Declare it on level 0 only: each new "
                    "particle goes to the finest level at its position.",
                    source.name, level_));
  }
  source.name.insert(0, prefix_);
  source.over.particles = qualified(source.over.particles);
  for (detail::Variable& field : source.fields) field = in_scope(field);
  declarations_->stepping_sources_.push_back(std::move(source));
}

void Tasks::add_source(detail::SourceDeclaration source, detail::TaskDeclaration task) {
  task.name = source.name;
  task.where = source.over.where;
  task.on_host = true;
  // It is planned as a general task, whose launcher calls the source in place of this.
  task.general = [](Patch& /*patch*/, const detail::Binding* /*bindings*/,
                    const detail::AccessChecker* /*checkers*/) {};
  task.source = static_cast<int>(declarations_->stepping_sources_.size());
  source.is_task = true;
  add_source(std::move(source));
  if (!declarations_->is_initializing_) {
    add(std::move(task));
    return;
  }
  const std::string name = fmt::format("{}source {}: {}", prefix_, task.source + 1, task.name);
  declarations_->declare_loop({name, {}, 0, 0, true, true}, [&](bool /*is_first*/) { add(task); });
}

void Tasks::add(detail::TaskDeclaration task) {
  task.name.insert(0, prefix_);
  for (detail::Access& access : task.accesses) access.variable = in_scope(access.variable);
  task.level = level_;
  task.segment = declarations_->segment_;
  declarations_->stepping_.push_back(std::move(task));
}

void Tasks::join_last(std::size_t stages, detail::ChainDeclaration chain) {
  const auto shared = std::make_shared<const detail::ChainDeclaration>(std::move(chain));
  for (detail::TaskDeclaration& task : std::span(declarations_->stepping_).last(stages))
    task.chain = shared;
}

void Tasks::add_check(detail::CheckAction action, StepCondition condition,
                      const std::string& reason, const RedoRule& rule) {
  for (detail::Variable& reduction : condition.reductions) reduction = in_scope(reduction);
  const std::string scope = prefix_.empty() ? "" : prefix_.substr(0, prefix_.size() - 1) + ": ";
  declarations_->stepping_checks_.push_back({action, std::move(condition), scope + reason, rule});
}

void Tasks::stop_if(const StepCondition& condition, const std::string& reason) {
  add_check(detail::CheckAction::stop, condition, reason, {});
}

void Tasks::fail_if(const StepCondition& condition, const std::string& reason) {
  add_check(detail::CheckAction::fail, condition, reason, {});
}

void Tasks::redo_if(const StepCondition& condition, const std::string& reason,
                    const RedoRule& rule) {
  add_check(detail::CheckAction::redo, condition, reason, rule);
}

Tasks Tasks::coarsened(Int3 ratio) const {
  if (level() > 0) {
    throw DeclarationError(
        fmt::format("level {} is refined, and cannot be coarsened. Coarsen level 0.", level_));
  }
  constexpr int most = 1 << 10;
  const Box allowed{Int3::filled(1), Int3::filled(most + 1)};
  if (!allowed.contains(ratio) || ratio == Int3::filled(1)) {
    throw DeclarationError(fmt::format(
        "a level is coarsened by {}. Use 1 to {} along each axis, and more than 1 along some.",
        to_string(ratio), most));
  }
  Tasks coarse = *this;
  coarse.level_ = declarations_->levels_.coarsen(level_, ratio);
  return coarse;
}

void Tasks::step_size(double constant, double stable) {
  const int substeps = declarations_->levels_.substeps(level());
  std::optional<double>& least = declarations_->constant_step_;
  least = lesser_step(least.value_or(constant * substeps), constant * substeps);
  declarations_->stable_step_ = std::min(stable * substeps, declarations_->stable_step_);
}

void Tasks::step_size(const Min<>& reduction) {
  step_size(reduction, [](const StepEnd& /*end*/, double least) { return least; });
}

void Tasks::add_step_rule(const detail::Variable& reduction, detail::StepRule rule) {
  declarations_->step_rules_.emplace_back(in_scope(reduction), std::move(rule));
}

void Tasks::mesh(const NodeField<Vec3>& positions) {
  declarations_->require_input_level(level_, "mesh");
  if (declarations_->levels_.input_levels() > 1)
    throw DeclarationError("mesh is not supported on a refined grid. Use one level.");
  const detail::Variable named = in_scope(positions.variable());
  require_same(declarations_->mesh_.value_or(named), named, "mesh");
  declarations_->mesh_ = named;
}

void Tasks::mark_droppable(const detail::Variable& variable) {
  declarations_->droppable_.insert(in_scope(variable).name);
}

void Tasks::set_units(const detail::Variable& variable, std::string text) {
  const std::string name = in_scope(variable).name;
  if (variable.set.empty() && variable.kind != detail::Variable::Kind::field)
    throw DeclarationError("'" + name + "' is no field, and its file has no place for units.");
  if (text.empty() || declarations_->units_.try_emplace(name, text).first->second != text)
    throw DeclarationError("the units of '" + name + "' are empty, or differ from those before.");
}

void Tasks::speed_unit(std::string plural) { declarations_->speed_unit_ = std::move(plural); }

void Tasks::work(const CellField<float>& counter) {
  declarations_->require_input_level(level_, "work");
  const detail::Variable named = in_scope(counter.variable());
  require_same(declarations_->work_counters_.try_emplace(level_, named).first->second, named,
               "work");
}

void Tasks::weights(Weights of_patch) {
  declarations_->require_input_level(level_, "weights");
  if (of_patch) declarations_->weights_[level_][prefix_] = std::move(of_patch);
}

std::vector<GridLevel> Tasks::levels() const {
  const Hierarchy& all = declarations_->levels_;
  std::vector<GridLevel> given;
  given.reserve(all.rules().levels());
  for (int level = 0; level < all.rules().levels(); ++level) {
    given.push_back({all[level].grid(), all.map(0, level).finer_by, all.substeps(level),
                     all.covers_domain(level), level > 0 && all.rules().regridder.has_value()});
    for (const GridBox& box : level == 0 ? all[0].boxes() : all.rules().finer[level - 1].boxes) {
      given.back().boxes.push_back(box.cells);
    }
  }
  return given;
}

int Tasks::level() const { return declarations_->levels_.is_coarsened(level_) ? 0 : level_; }

const Grid& Tasks::grid() const { return declarations_->levels_[level_].grid(); }

std::int64_t Tasks::count(Centring centring) const {
  return declarations_->points(centring, {}, level_)->domain().volume();
}

std::vector<BoundaryZone> Tasks::boundary_zones(const std::string& label, Face face,
                                                Centring centring) const {
  declarations_->require_input_level(level_, "boundary_zones");
  BoundaryConditions& conditions = declarations_->conditions();
  std::vector<BoundaryZone> zones;
  for (const auto& zone :
       conditions.zones(full_label(label), face, *declarations_->points(centring, {}, level_))) {
    if (zone.points.empty()) continue;
    if (!zone.condition) conditions.refuse_missing(full_label(label), face);
    zones.push_back({region::within({zone.points.begin(), zone.points.end()}), *zone.condition});
  }
  return zones;
}

std::optional<BoundaryCondition> Tasks::side_condition(const std::string& label, Face face,
                                                       int material) const {
  declarations_->require_input_level(level_, "side_condition");
  auto condition = declarations_->conditions().on_side(full_label(label), face, material);
  const Points& cells = *declarations_->points(Centring::cell);
  if (cells.side(face).empty()) return std::nullopt;
  if (condition) check_wall_formula(*condition, cells.side(face), face, cells);
  return condition;
}

std::vector<BoundaryCondition> Tasks::side_conditions(const std::string& label, Face face,
                                                      int material) const {
  declarations_->require_input_level(level_, "side_conditions");
  const std::shared_ptr<const Points> cells = declarations_->points(Centring::cell, {}, level_);
  std::vector<BoundaryCondition> all =
      declarations_->conditions().by_part(full_label(label), face, material, *cells);
  for (const BoundaryCondition& each : all) {
    if (has_wall_formula(each))
      check_wall_formula(each, covered_by(each.part, face, *cells), face, *cells);
  }
  return all;
}

std::vector<SideZone> Tasks::side_zones(Face face) const {
  declarations_->require_input_level(level_, "side_zones");
  std::vector<SideZone> zones;
  if (grid().periodic[axis_of(face)] != 0) return zones;
  for (const auto& [element, part] : declarations_->conditions().faces_of(face))
    zones.push_back({element, part});
  return zones;
}

Region Tasks::side_part(Face face, const SidePart& part, Centring centring) const {
  const BoxSet points = covered_by(part, face, *declarations_->points(centring, {}, level_));
  return region::within({points.begin(), points.end()});
}

}  // namespace selvage
