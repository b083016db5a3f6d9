// A component for refined grids, with fields whose right values are known.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::test::drift {

using Pair = Vec<double, 2>;

/// The upwind flux of a constant wind.
struct Flux {
  KOKKOS_FUNCTION Pair operator()(Point p, int axis, In<Pair> cloud) const {
    return cloud[p - unit(axis)] * (1 - 0.25 * axis);
  }
};

struct Blow {
  KOKKOS_FUNCTION void operator()(Point p, In<Pair> before, Out<Pair> after) const {
    Pair value = before[p];
    for (int axis = 0; axis < 3; ++axis) {
      value += (Flux{}(p, axis, before) - Flux{}(p.at(p + unit(axis)), axis, before)) *
               (p.dt() / p.spacing()[axis]);
    }
    after[p] = value;
  }
};

KOKKOS_INLINE_FUNCTION double ramp_at(Vec3 x, double time) {
  return 1 + x[0] - 2 * x[1] + 3 * x[2] + 5 * time;
}

struct Start {
  KOKKOS_FUNCTION void operator()(Point p, Out<Pair> cloud, Out<double> ramp,
                                  Out<std::int32_t> age) const {
    const Vec3 x = p.position() - Vec3::filled(0.7);
    const double height = 1 - 25 * dot(x, x);
    cloud[p] = Pair{height > 0 ? height : 0, p.position(0)};
    ramp[p] = ramp_at(p.position(), 0);
    age[p] = 0;
  }
};

/// The ramp is linear in space and time, so away from the sides every ghost must hold its value.
struct Climb {
  double spoiled_from;

  KOKKOS_FUNCTION void operator()(Point p, In<double> before, Out<double> after,
                                  double& error) const {
    error = 0;
    for (int n = 0; n < 125; ++n) {
      const Point near = p.at(p + Int3{n % 5 - 2, n / 5 % 5 - 2, n / 25 - 2});
      const Vec3 x = near.position() - Vec3::filled(0.5);
      const bool is_inside = x[0] * x[0] < 0.14 && x[1] * x[1] < 0.14 && x[2] * x[2] < 0.14;
      const double miss = std::abs(before[near] - ramp_at(near.position(), p.time()));
      if (is_inside && !(miss <= error)) error = miss;
    }
    after[p] = ramp_at(p.position(), p.time() + p.dt()) / (p.time() < spoiled_from ? 1 : 0);
  }
};

struct Age {
  int ticks;
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> before, Out<std::int32_t> after) const {
    after[p] = before[p] + ticks;
  }
};

struct Weigh {
  KOKKOS_FUNCTION void operator()(Point p, In<Pair> cloud, Pair& total) const { total = cloud[p]; }
};

struct Slope {
  KOKKOS_FUNCTION void operator()(Point p, In<Pair> cloud, Out<float> slope) const {
    slope[p] =
        static_cast<float>(cloud.component(p + unit(1), 0) - cloud.component(p - unit(1), 0));
  }
};

struct IsDense {
  double threshold;
  KOKKOS_FUNCTION bool operator()(Point p, In<Pair> cloud) const {
    return cloud.component(p, 0) > threshold || cloud.component(p + unit(0), 0) > 2;
  }
};

class Drift : public RefinedComponent {
 public:
  explicit Drift(Input input)
      : threshold_(input.get("threshold", 0.5)), spoiled_from_(input.get("spoiled_from", 1e9)) {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("start", Start{}, computes(cloud_), computes(ramp_), computes(age_));
    observe(tasks);
  }

  /// `age` counts the steps of the finest level.
  void advance(Tasks& tasks) override {
    const std::vector<GridLevel> levels = tasks.levels();
    const bool is_finest = tasks.level() + 1 == std::ssize(levels);
    tasks.kernel("blow", Blow{}, reads(old(cloud_), halo::faces(1)), computes(cloud_));
    tasks.kernel("climb", Climb{is_finest ? spoiled_from_ : 1e9}, reads(old(ramp_), halo::all(2)),
                 computes(ramp_), computes(Max<>("error")));
    tasks.kernel("age", Age{levels.back().substeps / levels[tasks.level()].substeps},
                 reads(old(age_)), computes(age_));
    observe(tasks);
    tasks.step_size(tasks.grid().spacing[0] / 4);
  }

  void refine(Refinement& refinement) override {
    refinement.conserve(cloud_, Flux{}, reads(old(cloud_), halo::faces(1)));
    if (threshold_ > 0) refinement.flag(IsDense{threshold_}, reads(cloud_, halo::faces(1)));
  }

 private:
  void observe(Tasks& tasks) const {
    tasks.kernel("slope", Slope{}, reads(cloud_, halo::faces(1)),
                 computes(CellField<float>("slope")));
    if (tasks.level() == 0)
      tasks.kernel("weigh", Weigh{}, reads(cloud_), computes(Sum<Pair>("total")));
  }

  double threshold_;
  double spoiled_from_;
  CellField<Pair> cloud_{"cloud", walls::symmetry()};
  CellField<double> ramp_{"ramp", walls::symmetry()};
  CellField<std::int32_t> age_{"age"};
};

}  // namespace selvage::test::drift
