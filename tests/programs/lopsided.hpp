// A refined component whose cost lies in the lowest quarter of x on every level.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::test {

class Lopsided : public RefinedComponent {
 public:
  struct Count {
    KOKKOS_FUNCTION void operator()(Point p, Out<float> work) const {
      work[p] = p.position(0) < 0.25 ? 1000 : 0;
    }
  };
  struct Grows {
    KOKKOS_FUNCTION bool operator()(Point p, In<float> /*work*/) const {
      return p.position(1) < (p.step() < 4 ? 0.125 : 0.25);
    }
  };

  explicit Lopsided(const Input& input) : has_weights_(input.get("weights", false)) {}

  void initialize(Tasks& tasks) override { tasks.kernel("count", Count{}, computes(work_)); }
  void advance(Tasks& tasks) override {
    initialize(tasks);
    tasks.step_size(1);
    if (!has_weights_) {
      tasks.work(work_);
      return;
    }
    tasks.weights([quarter = tasks.grid().cells.hi[0] / 4](const Box& cells, double /*time*/) {
      return cells.lo[0] < quarter ? 1.0 : 0.0;
    });
  }
  void refine(Refinement& refinement) override { refinement.flag(Grows{}, reads(work_)); }

 private:
  bool has_weights_;
  CellField<float> work_{"work"};
};

}  // namespace selvage::test
