// A component with state on a coarse level, and a loop that reads the last step's result.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::test {

class Cascade : public Component {
 public:
  static constexpr Int3 ratio{2, 3, 1};

  struct Begin {
    KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
      u[p] = p[0] + 0.1 * p[1] * p[2];
    }
  };
  struct Collect {
    KOKKOS_FUNCTION void operator()(Point p, In<double> fine, InOut<double> store) const {
      store[p] = 0.5 * store[p] + fine[{2 * p[0], 3 * p[1], p[2]}];
    }
  };
  struct Largest {
    KOKKOS_FUNCTION void operator()(Point p, In<double> u, double& most) const { most = u[p]; }
  };
  struct Release {
    std::int64_t nan_step;
    KOKKOS_FUNCTION void operator()(Point p, In<double> store, InOut<double> u) const {
      u[p] = 0.25 * u[p] + store[coarse_index(p, {2, 3, 1}) + unit(2)];
      if (p.step() == nan_step && p == Int3{4, 2, 1}) u[p] = NAN;
    }
  };

  explicit Cascade(Input input) : nan_step_(input.get<std::int64_t>("nan_step", -1)) {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("begin", Begin{}, computes(u_));
    tasks.coarsened(ratio).kernel("begin", Begin{}, computes(store_));
  }

  void advance(Tasks& tasks) override {
    const Max<> most{"most"};
    tasks.repeat("look", until([](double /*most*/) { return true; }, most),
                 [&] { tasks.kernel("largest", Largest{}, reads(u_), computes(most)); });
    tasks.coarsened(ratio).kernel("collect", Collect{}, reads(finer(u_)), modifies(store_));
    tasks.kernel("release", Release{nan_step_}, reads(coarser(store_, ratio), halo::faces(1)),
                 modifies(u_));
  }

 private:
  std::int64_t nan_step_;
  CellField<double> u_{"pressure", walls::symmetry()};
  CellField<double> store_{"store", walls::dirichlet(1)};
};

}  // namespace selvage::test
