#include "declarations.hpp"

#include <set>

namespace selvage {

std::shared_ptr<const Points> detail::Declarations::points(Centring centring, Int3 extra) {
  auto& cached = points_[{static_cast<int>(centring), extra[0], extra[1], extra[2]}];
  if (!cached) cached = std::make_shared<const Points>(*level_, centring, extra);
  return cached;
}

std::vector<std::string> detail::Declarations::savable() const {
  std::set<std::string> names;
  for (const auto* tasks : {&initial_, &stepping_}) {
    for (const TaskDeclaration& task : *tasks) {
      for (const Access& access : task.accesses) {
        if (access.mode == Mode::computes && access.variable.kind != Variable::Kind::line) {
          names.insert(access.variable.name);
        }
      }
    }
  }
  return {names.begin(), names.end()};
}

void Tasks::add(detail::TaskDeclaration task) {
  declarations_->stepping_.push_back(std::move(task));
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

void Tasks::mesh(const NodeField<Vec3>& positions) { declarations_->mesh_ = positions.variable(); }

void Tasks::speed_unit(std::string plural) { declarations_->speed_unit_ = std::move(plural); }

void Tasks::work(const CellField<float>& counter) {
  declarations_->work_counter_ = counter.variable();
}

void Tasks::weights(Weights of_patch) { declarations_->weights_ = std::move(of_patch); }

const Grid& Tasks::grid() const { return declarations_->level().grid(); }

std::int64_t Tasks::count(Centring centring) const {
  return declarations_->points(centring)->domain().volume();
}

std::vector<BoundaryZone> Tasks::boundary_zones(const std::string& label, Face face,
                                                Centring centring) const {
  BoundaryConditions& conditions = declarations_->conditions();
  std::vector<BoundaryZone> zones;
  for (const auto& zone : conditions.zones(label, face, *declarations_->points(centring))) {
    if (zone.points.empty()) continue;
    if (!zone.condition) conditions.refuse_missing(label, face);
    zones.push_back({region::within({zone.points.begin(), zone.points.end()}), *zone.condition});
  }
  return zones;
}

}  // namespace selvage
