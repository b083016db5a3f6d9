// A component whose start takes several tasks and a loop, with fields derived along the way.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::test {

struct SetOne {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = 1; }
};

struct Doubled {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> twice) const {
    twice[p] = 2 * u[p];
  }
};

struct AddOne {
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> u, double& total) const {
    total = u[p] += 1;
  }
};

/// Only `early` and `late` outlast step 0. Both are twice the `u` that they find.
class Reworked : public Component {
 public:
  explicit Reworked(Input /*input*/) {}

  void initialize(Tasks& tasks) override {
    const CellField<double> u("u");
    const Sum<> total("total");
    tasks.kernel("early", Doubled{}, reads(u), computes(CellField<double>("early")));
    tasks.kernel("set", SetOne{}, computes(u));
    tasks.repeat("raise", until([](double /*total*/) { return false; }, total).at_most(3),
                 [&] { tasks.kernel("add", AddOne{}, modifies(u), computes(total)); });
    tasks.kernel("add again", AddOne{}, modifies(u), computes(Sum<>("last_total")));
    tasks.kernel("late", Doubled{}, reads(u), computes(CellField<double>("late")));
  }

  void advance(Tasks& tasks) override {
    tasks.step_size(0.5);
    tasks.kernel("reset", SetOne{}, computes(CellField<double>("u")));
  }
};

}  // namespace selvage::test
