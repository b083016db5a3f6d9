// A component made of two copies of one module, each with a model that the input names.
#pragma once

#include <selvage/model_registry.hpp>
#include <selvage/selvage.hpp>
#include <selvage/solver.hpp>

namespace selvage::test::tanks {

struct Set {
  double value;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = value; }
};

class Reaction {
 public:
  virtual ~Reaction() = default;
  virtual void initialize(Tasks& /*tasks*/) const {}
  virtual void react(Tasks& tasks, const CellField<double>& amount) const = 0;
};

struct Shrink {
  double rate;
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> amount) const {
    amount[p] *= 1 - rate * p.dt();
  }
};

class Decay : public Reaction {
 public:
  explicit Decay(const Input& input) : rate_(input.non_negative<double>("rate")) {}
  void react(Tasks& tasks, const CellField<double>& amount) const override {
    tasks.kernel("decay", Shrink{rate_}, modifies(amount));
  }

 private:
  double rate_;
};

struct Release {
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> store, InOut<double> amount) const {
    store[p] /= 2;
    amount[p] += store[p];
  }
};

/// It has a history: the store, of which it releases half in each step.
class Leak : public Reaction {
 public:
  explicit Leak(const Input& input) : first_store_(input.get("store", 1.0)) {}
  void initialize(Tasks& tasks) const override {
    tasks.kernel("stock", Set{first_store_}, computes(store_));
  }
  void react(Tasks& tasks, const CellField<double>& amount) const override {
    tasks.kernel("release", Release{}, modifies(store_), modifies(amount));
  }

 private:
  double first_store_;
  CellField<double> store_{"store"};
};

using Reactions = ModelRegistry<Reaction>;

struct Absorb {
  KOKKOS_FUNCTION void operator()(Point cell, Particle q, In<double> amount,
                                  ParticleInOut<double> dose, double& total) const {
    total = dose[q] += amount[cell];
  }
};

struct Clear {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle q, ParticleOut<double> dose) const {
    dose[q] = 0;
  }
};

inline void create_one(Tasks& tasks, const Particles& particles) {
  const auto seed = [](const Point& cell, Births<> births) {
    if (cell == Int3{}) births.add(0, cell.position());
  };
  tasks.create("seed", seed, over(particles));
}

class Tank {
 public:
  Tank(const Input& input, const Reactions& reactions)
      : start_(input.get("start", 0.0)), reaction_(reactions.make(input.child("reaction"))) {}

  const CellField<double>& amount() const { return amount_; }

  /// It keeps a dose on a particle of its own, and on those of its parent.
  void initialize(Tasks& tasks, const Particles& visitors) const {
    tasks.kernel("start", Set{start_}, computes(amount_));
    reaction_->initialize(tasks);
    create_one(tasks, gauge_);
    for (const Particles& set : {gauge_, visitors}) {
      tasks.kernel("clear", Clear{}, over(set), computes(dose_on(set)));
    }
  }
  void react(Tasks& tasks) const { reaction_->react(tasks, amount_); }
  void measure(Tasks& tasks, const Particles& visitors) const {
    for (const Particles& set : {gauge_, visitors}) {
      tasks.kernel("absorb", Absorb{}, over(set), reads(amount_), modifies(dose_on(set)),
                   computes(Sum<>("doses")));
    }
    settle(tasks, CellField<double>("level", walls::dirichlet(0)));
  }

  /// Solves Laplace's equation, whose solution shows the walls that the field has.
  static void settle(Tasks& tasks, const CellField<double>& level) {
    const CellField<double> zero{".zero"};
    tasks.kernel("zero", Set{0}, computes(zero));
    tasks.kernel("guess", Set{-1}, computes(level));
    Solver(tasks, "settle", {level}, {.tolerance = 1e-12}).solve(zero);
  }

 private:
  static ParticleField<double> dose_on(const Particles& set) {
    return {set, set.label() + ".dose"};
  }

  double start_;
  std::unique_ptr<Reaction> reaction_;
  CellField<double> amount_{"amount"};
  Particles gauge_{"gauge"};
};

struct Pour {
  KOKKOS_FUNCTION void operator()(Point p, InOut<double> from, InOut<double> to) const {
    from[p] /= 2;
    to[p] += from[p];
  }
};

/// Between the phases of its tanks, it pours half of the upper one into the lower one.
class Tanks : public Component {
 public:
  Tanks(Input input, const Reactions& reactions)
      : upper_(input.child("upper"), reactions), lower_(input.child("lower"), reactions) {}

  void initialize(Tasks& tasks) override {
    Tasks upper = tasks.scope("upper");
    Tasks lower = tasks.scope("lower");
    create_one(tasks, visitors_);
    upper_.initialize(upper, tasks.qualified(visitors_));
    lower_.initialize(lower, tasks.qualified(visitors_));
  }

  void advance(Tasks& tasks) override {
    Tasks upper = tasks.scope("upper");
    Tasks lower = tasks.scope("lower");
    upper_.react(upper);
    tasks.kernel("pour", Pour{}, modifies(upper.qualified(upper_.amount())),
                 modifies(lower.qualified(lower_.amount())));
    lower_.react(lower);
    upper_.measure(upper, tasks.qualified(visitors_));
    lower_.measure(lower, tasks.qualified(visitors_));
    Tasks nested = lower.scope("pipe");
    Tank::settle(nested, tasks.qualified(CellField<double>("level", walls::dirichlet(0))));
  }

 private:
  Tank upper_;
  Tank lower_;
  Particles visitors_{"visitor"};
};

}  // namespace selvage::test::tanks
