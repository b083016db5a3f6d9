// Components that end the run, reject steps and have diagnostics.
#pragma once

#include <selvage/selvage.hpp>

#include <csignal>
#include <cstdio>

#include "drift.hpp"

namespace selvage::test::steered {

/// The longest step that is accepted, as a share of the proposal.
KOKKOS_INLINE_FUNCTION double limit_of(std::int64_t step) {
  if (step % 4 == 0) return 1;
  return step % 4 == 1 ? 0.25 : 0.5;
}

/// With `is_foreseen`, it proposes what the rejections would otherwise lead to.
inline void propose(Tasks& tasks, const Min<>& longest, bool is_foreseen) {
  tasks.step_size(longest, [is_foreseen](const StepEnd& end, double dt) {
    return is_foreseen ? dt * limit_of(end.step + 1) : dt;
  });
}

struct Fill {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    u[p] = (p[0] * 5 + p[1] * 3 + p[2]) % 7;
  }
};

struct Constant {
  double value;
  KOKKOS_FUNCTION void operator()(Point /*p*/, double& result) const { result = value; }
};

struct Blur {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> blurred) const {
    blurred[p] = 0.25 * (u[p - unit(0)] + u[p + unit(0)] + u[p - unit(1)] + u[p + unit(2)]);
  }
};

struct Approach {
  KOKKOS_FUNCTION void operator()(Point p, In<double> target, InOut<double> u) const {
    u[p] += p.dt() * (target[p] - u[p]);
  }
};

struct Total {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, double& total) const { total = u[p]; }
};

/// Says whether the step is too long, in the steps with this remainder.
struct IsTooLong {
  int remainder;
  double longest;
  KOKKOS_FUNCTION void operator()(Point p, bool& is_too_long) const {
    is_too_long = p.step() % 4 == remainder && p.dt() > longest * limit_of(p.step()) && p[0] == 3;
  }
};

/// Its weights add up to less than 1, so a run of any length stays finite.
struct Follow {
  KOKKOS_FUNCTION void operator()(Point p, In<double> before, In<double> far, In<double> slow,
                                  double total, Bins bins, Out<double> after) const {
    after[p] = 0.5 * before[p - unit(1)] + 0.1 * p.dt() * (far[Int3{}] + slow[p + unit(0)]) +
               1e-4 * total + 0.01 * bins.count(p + unit(0));
  }
};

/// It needs three passes, unless the step is too long: in some steps it then never ends, and in
/// those that an earlier condition rejects it breaks down.
struct Relax {
  KOKKOS_FUNCTION void operator()(Point p, In<double> blurred, double passes_before,
                                  InOut<double> u, double& passes) const {
    const bool is_too_long = p.dt() > limit_of(p.step());
    u[p] = 0.75 * u[p] + 0.25 * blurred[p];
    passes = is_too_long && p.step() % 4 == 3 ? 0 : passes_before + 1;
    if (is_too_long && p.step() % 4 == 1) passes = NAN;
  }
};

struct Carry {
  KOKKOS_FUNCTION void operator()(Point cell, Particle q, In<double> u,
                                  ParticleInOut<Vec3> position, ParticleInOut<double> age,
                                  Fates fates) const {
    position[q] += cell.dt() * Vec3{0.3, 0.02 * u[cell], -0.1};
    age[q] += cell.dt();
    if (age[q] > 1.6) fates.remove(q);
    if (cell.dt() > limit_of(cell.step())) fates.fail(q);
  }
};

struct Count {
  KOKKOS_FUNCTION void operator()(Point /*p*/, double before, double& count) const {
    count = before + 1;
  }
};

struct StepNumber {
  KOKKOS_FUNCTION void operator()(Point p, double& step) const {
    step = static_cast<double>(p.step());
  }
};

/// Has every kind of state, and rejects three steps in four: before a loop, in it, and at the end.
/// Its diagnostics print the steps in which they run.
class Hasty : public Component {
 public:
  explicit Hasty(Input input)
      : is_foreseen_(input.get("foreseen", false)),
        stop_step_(input.get("stop_step", 1e9)),
        fail_step_(input.get("fail_step", 1e9)),
        stop_period_(input.get("stop_period", 1)),
        signal_step_(input.get("signal_step", -1)),
        most_redos_(input.get("most_redos", 30)) {}

  void initialize(Tasks& tasks) override {
    for (const CellField<double>& field : {u_, v_, slow_}) {
      tasks.kernel("fill", Fill{}, computes(field));
    }
    tasks.kernel("total", Total{}, reads(u_), computes(total_));
    tasks.kernel("propose", Constant{1}, computes(longest_));
    create(tasks);
    watch(tasks, 1);
  }

  void advance(Tasks& tasks) override {
    propose(tasks, longest_, is_foreseen_);
    tasks.kernel("propose", Constant{1}, computes(longest_));
    const CellField<double> blurred{"blurred", walls::symmetry()};
    tasks.kernel("blur", Blur{}, reads(u_, halo::faces(1)), computes(blurred));
    tasks.kernel("follow", Follow{}, reads(old(v_), halo::faces(1)), reads(whole(slow_)),
                 reads(slow_, halo::faces(1)), reads(old(total_)), reads(dust_, halo::faces(1)),
                 computes(v_));
    tasks.kernel("approach", Approach{}, reads(blurred), modifies(u_));
    tasks.kernel("lag", Approach{}, every(3), reads(v_), modifies(slow_));
    tasks.kernel("carry", Carry{}, over(dust_), reads(u_), modifies(dust_.position()),
                 modifies(age_), modifies(dust_));
    tasks.kernel("total", Total{}, reads(v_), computes(total_));
    reject(tasks, 1, "early");
    relax(tasks);
    tasks.kernel("total", Total{}, reads(u_), computes(total_));
    reject(tasks, 2, "late");
    create(tasks);
    watch(tasks, stop_period_);
    diagnose(tasks);
  }

 private:
  void create(Tasks& tasks) const {
    const auto seed = [](const Point& cell, Births<double> births) {
      if (cell[0] != cell.step() % 4) return;
      births.add(particle_id(cell, static_cast<int>(cell.step())), cell.position(), cell.dt());
    };
    tasks.create("seed", seed, over(dust_), age_);
  }

  void reject(Tasks& tasks, int remainder, const std::string& name) const {
    const Any is_too_long(name);
    tasks.kernel("judge", IsTooLong{remainder, 1}, computes(is_too_long));
    tasks.redo_if(when(is_too_long), "too long, seen " + name, {.most_redos = most_redos_});
  }

  void relax(Tasks& tasks) const {
    const Max<> passes("passes");
    const CellField<double> blurred{".blurred"};
    const Until done = until([](double count) { return count >= 3; }, passes);
    tasks.repeat("relax", done.or_redo_after(4), [&] {
      tasks.kernel("blur", Blur{}, reads(u_, halo::faces(1)), computes(blurred));
      tasks.kernel("relax", Relax{}, reads(blurred), reads(previous(passes)), modifies(u_),
                   computes(passes));
    });
  }

  /// In the steps that the task skips, the minimum is infinite.
  void watch(Tasks& tasks, int period) const {
    const Min<> step("step");
    tasks.kernel("watch", StepNumber{}, every(period), computes(step));
    tasks.stop_if(when([last = stop_step_](double now) { return now >= last; }, step),
                  "it is time to stop");
    tasks.fail_if(when([last = fail_step_](double now) { return now >= last; }, step),
                  "it is time to fail");
  }

  void diagnose(Tasks& tasks) const {
    const CellField<double> copy{"copy", walls::symmetry()};
    const CellField<double> smooth{"smooth"};
    const auto copy_field = [](Point p, In<double> u, Out<double> to) {
      if (p == Int3{}) std::printf("field %d\n", static_cast<int>(p.step()));
      to[p] = u[p];
    };
    tasks.host_kernel("copy", copy_field, reads(u_), computes(copy));
    const Max<> passes(".smoothings");
    tasks.repeat("smooth", until([](double count) { return count >= 2; }, passes).at_most(9), [&] {
      tasks.kernel("blur", Blur{}, reads(copy, halo::faces(1)), computes(smooth));
      tasks.kernel("approach", Approach{}, reads(smooth), modifies(copy));
      tasks.kernel("count", Count{}, reads(previous(passes)), computes(passes));
    });
    const CellField<double> squares{"squares"};
    const auto square = [](Point p, In<double> v, Out<double> to, double& sum) {
      if (p == Int3{}) std::printf("both %d\n", static_cast<int>(p.step()));
      to[p] = sum = v[p] * v[p];
    };
    tasks.host_kernel("square", square, reads(v_), computes(squares), computes(Sum<>("energy")));
    tasks.kernel("weigh", Total{}, reads(u_), computes(Sum<>("mass")));
    if (signal_step_ < 0) return;
    tasks.host_general("signal", [step = signal_step_](Patch& patch) {
      if (patch.step() == step && patch.cells().contains(Int3{})) std::raise(SIGALRM);
    });
  }

  bool is_foreseen_;
  double stop_step_;
  double fail_step_;
  int stop_period_;
  int signal_step_;
  int most_redos_;
  CellField<double> u_{"u", walls::dirichlet(1)};
  CellField<double> v_{"v", walls::symmetry()};
  CellField<double> slow_{"slow", walls::symmetry()};
  Sum<> total_{"total"};
  Min<> longest_{"longest"};
  Particles dust_{"dust"};
  ParticleField<double> age_{dust_, "dust.age"};
};

/// Steps may run as one here, with a diagnostic among their tasks.
class Plain : public Component {
 public:
  explicit Plain(Input /*input*/) {}

  void initialize(Tasks& tasks) override { tasks.kernel("fill", Fill{}, computes(u_)); }
  void advance(Tasks& tasks) override {
    tasks.kernel("step", Blur{}, reads(old(u_), halo::faces(1)), computes(u_));
    tasks.kernel("smooth", Blur{}, reads(u_, halo::faces(1)),
                 computes(CellField<double>("smooth")));
  }

 private:
  CellField<double> u_{"u", walls::dirichlet(1)};
};

/// Its report takes a constant and a diagnostic, which prints the steps in which it runs.
class Reporting : public Component {
 public:
  explicit Reporting(Input input) : stop_step_(input.get("stop_step", 0)) {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("start", Constant{0.5}, computes(at_start_));
  }
  void advance(Tasks& tasks) override {
    const Sum<Vec3> tally{"tally"};
    const auto count = [](Point p, Vec3& sums) {
      if (p == Int3{}) std::printf("tally %d\n", static_cast<int>(p.step()));
      sums = {1, static_cast<double>(p.step()), 0};
    };
    tasks.host_kernel("tally", count, computes(tally));
    const auto describe = [](Vec3 sums, double at_start) {
      return "cells: " + std::to_string(std::lround(sums[0])) + " of " +
             std::to_string(std::lround(2 * at_start)) +
             "\nlast step: " + std::to_string(std::lround(sums[1] / sums[0]));
    };
    tasks.report(describe, tally, at_start_);
    if (stop_step_ == 0) return;
    const Min<> step("step");
    tasks.kernel("watch", StepNumber{}, computes(step));
    tasks.stop_if(when([last = stop_step_](double now) { return now >= last; }, step), "enough");
  }

 private:
  int stop_step_;
  Sum<> at_start_{"at_start"};
};

/// Two copies of a refined component, and a field that changes in place, with rejected steps.
class HastyLevels : public RefinedComponent {
 public:
  explicit HastyLevels(Input input)
      : is_foreseen_(input.get("foreseen", false)), a_(input), b_(input) {}

  void initialize(Tasks& tasks) override {
    for_both(tasks, &drift::Drift::initialize);
    tasks.kernel("fill", Fill{}, computes(u_));
    tasks.kernel("propose", Constant{longest}, computes(longest_));
  }

  void advance(Tasks& tasks) override {
    for_both(tasks, &drift::Drift::advance);
    const CellField<double> blurred{"blurred"};
    tasks.kernel("blur", Blur{}, reads(u_, halo::faces(1)), computes(blurred));
    tasks.kernel("approach", Approach{}, reads(blurred), modifies(u_));
    if (tasks.level() > 0) return;
    tasks.kernel("propose", Constant{longest}, computes(longest_));
    propose(tasks, longest_, is_foreseen_);
    const Any is_too_long("too_long");
    for (const int remainder : {1, 2, 3}) {
      tasks.kernel("judge", IsTooLong{remainder, longest}, computes(is_too_long));
    }
    tasks.redo_if(when(is_too_long), "too long");
  }

  void refine(Refinement& refinement) override {
    for_both(refinement, &drift::Drift::refine);
    refinement.average(u_);
  }

 private:
  static constexpr double longest = 1.0 / 64;

  template <class Declarations>
  void for_both(Declarations& outer, void (drift::Drift::*phase)(Declarations&)) {
    Declarations a = outer.scope("a");
    Declarations b = outer.scope("b");
    (a_.*phase)(a);
    (b_.*phase)(b);
  }

  bool is_foreseen_;
  drift::Drift a_;
  drift::Drift b_;
  CellField<double> u_{"u", walls::symmetry()};
  Min<> longest_{"longest"};
};

}  // namespace selvage::test::steered
