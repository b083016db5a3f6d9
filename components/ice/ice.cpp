#include "ice/flow.hpp"

namespace selvage::components::fluids {
namespace {

class FluidsAlone : public RefinedComponent {
 public:
  FluidsAlone(Input input, const Models& models) : settings_(input, models, shapes_, {}) {
    input.root().ignore("MPM", "ice has no solids; mpmice has");
  }

  void initialize(Tasks& tasks) override { Flow(tasks, settings_).initialize(); }
  void advance(Tasks& tasks) override {
    const Flow flow(tasks, settings_);
    flow.push();
    flow.exchange();
    flow.finish();
  }
  void refine(Refinement& refinement) override { declare_transfers(refinement, settings_); }

 private:
  ShapeReader shapes_;
  Settings settings_;
};

}  // namespace
}  // namespace selvage::components::fluids

selvage::ComponentType selvage::components::ice(const fluids::Models& models) {
  return component<fluids::FluidsAlone>("ice", "CFD", models);
}

selvage::ComponentType selvage::components::ice() { return ice(fluids::shipped_models()); }
