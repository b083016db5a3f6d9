#include "mpm/material_points.hpp"

namespace selvage::components::solids {
namespace {

class SolidsAlone : public Component {
 public:
  SolidsAlone(Input input, const Models& models)
      : points_(input, models, Coupling::none, shapes_) {}

  void initialize(Tasks& tasks) override { points_.initialize(tasks); }
  void advance(Tasks& tasks) override {
    points_.spread(tasks);
    points_.step_nodes(tasks);
    points_.move(tasks);
  }

 private:
  ShapeReader shapes_;
  MaterialPoints points_;
};

}  // namespace
}  // namespace selvage::components::solids

selvage::ComponentType selvage::components::mpm(const solids::Models& models) {
  return component<solids::SolidsAlone>("mpm", "MPM", models);
}

selvage::ComponentType selvage::components::mpm() { return mpm(solids::shipped_models()); }
