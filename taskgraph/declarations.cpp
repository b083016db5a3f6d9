#include "declarations.hpp"

#include <fmt/format.h>

namespace selvage {
namespace {

void refuse_if_coarse(int level, std::string_view call) {
  if (level == 0) return;
  throw DeclarationError(
      fmt::format("{} is called on a coarsened level. Call it on the input's.", call));
}

}  // namespace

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
        if (access.mode == Mode::computes && kind != Variable::Kind::line &&
            (kind == Variable::Kind::reduction || task.level == 0)) {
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

void Tasks::add_source(detail::SourceDeclaration source) {
  refuse_if_coarse(level_, "create");
  declarations_->stepping_sources_.push_back(std::move(source));
}

void Tasks::add(detail::TaskDeclaration task) {
  task.level = level_;
  task.stage = declarations_->stage_;
  declarations_->stepping_.push_back(std::move(task));
}

void Tasks::repeat(std::string name, const Until& until, const std::function<void()>& body) {
  const int first_stage = ++declarations_->stage_;
  body();
  declarations_->stepping_loops_.push_back(
      {std::move(name), until.ending(), first_stage, declarations_->stage_++});
}

Tasks Tasks::coarsened(Int3 ratio) const {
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
  declarations_->step_size_ = constant;
  declarations_->stable_step_ = stable;
}

void Tasks::step_size(const Min<>& reduction) {
  step_size(reduction, [](const StepEnd& /*end*/, double least) { return least; });
}

void Tasks::set_step_rule(const detail::Variable& reduction, detail::StepRule rule) {
  declarations_->step_size_ = reduction;
  declarations_->step_rule_ = std::move(rule);
}

void Tasks::mesh(const NodeField<Vec3>& positions) {
  refuse_if_coarse(level_, "mesh");
  declarations_->mesh_ = positions.variable();
}

void Tasks::speed_unit(std::string plural) { declarations_->speed_unit_ = std::move(plural); }

void Tasks::work(const CellField<float>& counter) {
  refuse_if_coarse(level_, "work");
  declarations_->work_counter_ = counter.variable();
}

void Tasks::weights(Weights of_patch) {
  refuse_if_coarse(level_, "weights");
  declarations_->weights_ = std::move(of_patch);
}

const Grid& Tasks::grid() const { return declarations_->levels_[level_].grid(); }

std::int64_t Tasks::count(Centring centring) const {
  return declarations_->points(centring, {}, level_)->domain().volume();
}

std::vector<BoundaryZone> Tasks::boundary_zones(const std::string& label, Face face,
                                                Centring centring) const {
  refuse_if_coarse(level_, "boundary_zones");
  BoundaryConditions& conditions = declarations_->conditions();
  std::vector<BoundaryZone> zones;
  for (const auto& zone : conditions.zones(label, face, *declarations_->points(centring))) {
    if (zone.points.empty()) continue;
    if (!zone.condition) conditions.refuse_missing(label, face);
    zones.push_back({region::within({zone.points.begin(), zone.points.end()}), *zone.condition});
  }
  return zones;
}

std::optional<BoundaryCondition> Tasks::side_condition(const std::string& label, Face face,
                                                       int material) const {
  refuse_if_coarse(level_, "side_condition");
  auto condition = declarations_->conditions().on_side(label, face, material);
  if (declarations_->points(Centring::cell)->side(face).empty()) return std::nullopt;
  return condition;
}

}  // namespace selvage
