#include "taskgraph/model/declarations.hpp"

#include <fmt/format.h>

namespace selvage {

detail::Declarations::Declarations(Hierarchy levels, BoundaryConditions& conditions,
                                   const Declare& initialize, const Declare& advance,
                                   const std::function<void(Refinement&)>& refine)
    : levels_(std::move(levels)), conditions_(&conditions) {
  declare_on_all_levels(initialize);
  initial_.swap(stepping_);
  initial_loops_.swap(stepping_loops_);
  initial_sources_.swap(stepping_sources_);
  segment_ = 0;
  declare_on_all_levels(advance);
  if (!levels_.is_refined() || !refine) return;

  std::vector<TaskDeclaration> stepping = std::exchange(stepping_, {});
  declare_on_all_levels([&](Tasks& tasks) {
    Refinement refinement(tasks);
    refine(refinement);
  });
  flagging_ = std::exchange(stepping_, std::move(stepping));
  std::erase_if(flagging_, [&](const TaskDeclaration& task) {
    return !levels_.rules().regridder || task.level == levels_.size() - 1;
  });
}

void detail::Declarations::declare_on_all_levels(const Declare& declare) {
  Tasks tasks(*this);
  for (; tasks.level_ < levels_.rules().levels(); ++tasks.level_) declare(tasks);
}

void detail::Declarations::require_single_level(int level, std::string_view call) const {
  if (levels_.is_refined()) {
    throw DeclarationError(
        fmt::format("{} is not supported on a refined grid. Use one level.", call));
  }
  if (level == 0) return;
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
        if (access.mode == Mode::computes && access.variable.name == variable.name &&
            !levels_.is_coarsened(task.level)) {
          levels.insert(task.level);
        }
      }
    }
  }
  return levels;
}

void Tasks::add_source(detail::SourceDeclaration source) {
  declarations_->require_single_level(level_, "create");
  declarations_->stepping_sources_.push_back(std::move(source));
}

void Tasks::add(detail::TaskDeclaration task) {
  task.level = level_;
  task.segment = declarations_->segment_;
  declarations_->stepping_.push_back(std::move(task));
}

void Tasks::repeat(std::string name, const Until& until, const std::function<void()>& body) {
  declarations_->require_single_level(0, "repeat");
  const int first_segment = ++declarations_->segment_;
  body();
  declarations_->stepping_loops_.push_back(
      {std::move(name), until.ending(), first_segment, declarations_->segment_++});
}

Tasks Tasks::coarsened(Int3 ratio) const {
  declarations_->require_single_level(0, "coarsened");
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
  declarations_->step_rules_.emplace_back(reduction, std::move(rule));
}

void Tasks::mesh(const NodeField<Vec3>& positions) {
  declarations_->require_single_level(level_, "mesh");
  declarations_->mesh_ = positions.variable();
}

void Tasks::speed_unit(std::string plural) { declarations_->speed_unit_ = std::move(plural); }

void Tasks::work(const CellField<float>& counter) {
  declarations_->require_single_level(level_, "work");
  declarations_->work_counter_ = counter.variable();
}

void Tasks::weights(Weights of_patch) {
  declarations_->require_single_level(level_, "weights");
  declarations_->weights_ = std::move(of_patch);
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
  if (level() != level_) declarations_->require_single_level(level_, "boundary_zones");
  BoundaryConditions& conditions = declarations_->conditions();
  std::vector<BoundaryZone> zones;
  for (const auto& zone :
       conditions.zones(label, face, *declarations_->points(centring, {}, level_))) {
    if (zone.points.empty()) continue;
    if (!zone.condition) conditions.refuse_missing(label, face);
    zones.push_back({region::within({zone.points.begin(), zone.points.end()}), *zone.condition});
  }
  return zones;
}

std::optional<BoundaryCondition> Tasks::side_condition(const std::string& label, Face face,
                                                       int material) const {
  if (level() != level_) declarations_->require_single_level(level_, "side_condition");
  auto condition = declarations_->conditions().on_side(label, face, material);
  if (declarations_->points(Centring::cell)->side(face).empty()) return std::nullopt;
  return condition;
}

void Refinement::add_average(const detail::Variable& field) {
  auto& averages = tasks_.declarations_->averages_;
  const auto is_the_same = [&](const auto& known) {
    return known.first.name == field.name && known.second == tasks_.level_;
  };
  if (tasks_.level_ > 0 && std::none_of(averages.begin(), averages.end(), is_the_same)) {
    averages.emplace_back(field, tasks_.level_);
  }
}

detail::RefinementHooks& Refinement::hooks() { return tasks_.declarations_->hooks_; }

void Refinement::add_flux(detail::FluxDeclaration flux) {
  flux.level = tasks_.level_;
  tasks_.declarations_->fluxes_.push_back(std::move(flux));
}

}  // namespace selvage
