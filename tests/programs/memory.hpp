// A component with every kind of state that a checkpoint has to hold. It uses no function whose
// last bits differ between processors.
#pragma once

#include <selvage/selvage.hpp>

#include <csignal>

namespace selvage::test {

struct FillMemory {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> flow, Out<std::int64_t> visits,
                                  Out<double> bed) const {
    flow[p] = p.position();
    visits[p] = (std::int64_t{1} << 60) + p[0];
    bed[p] = (p[0] * 5 + p[1] * 3 + p[2]) % 7;
  }
};

struct FillSkin {
  KOKKOS_FUNCTION void operator()(Point p, Out<float> skin) const {
    skin[p] = static_cast<float>(p[0] - p[2]);
  }
};

struct FillLine {
  KOKKOS_FUNCTION void operator()(Point p, OutLine<double, 1> line) const {
    line[p] = p.position(1);
  }
};

struct AgeSkin {
  KOKKOS_FUNCTION void operator()(Point p, InOut<float> skin) const {
    skin[p] += static_cast<float>(p.dt());
  }
};

struct Stir {
  double push;
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> flow, In<double> bed, In<float> skin,
                                  InLine<double, 1> line, Vec3 total, Out<Vec3> next,
                                  InOut<std::int64_t> visits) const {
    const Int3 corner{1, -1, 1};
    const double added = bed[p + unit(0)] + skin[p + unit(2)] + line[p] + push * p.time();
    next[p] = (flow[p + corner] + flow[p - corner]) * 0.25 + total * 1e-4 + Vec3::filled(added);
    visits[p] += p.step();
  }
};

struct Measure {
  KOKKOS_FUNCTION void operator()(Point p, In<Vec3> flow, Out<double> speed, Vec3& total,
                                  double& dt) const {
    speed[p] = fabs(flow[p][0]);
    total = flow[p];
    dt = 0.25 + 1 / (3 + fabs(flow[p][0]));
  }
};

/// In that step, two cells become NaN, which then spreads.
struct Spoil {
  std::int64_t step;
  KOKKOS_FUNCTION void operator()(Point p, InOut<Vec3> flow) const {
    if (p.step() == step && (p == Int3{4, 1, 2} || p == Int3{0, 0, 3})) flow[p][1] = NAN;
  }
};

class Memory : public Component {
 public:
  explicit Memory(Input input)
      : push_(input.get("push", 0.125)), spoilt_step_(input.get<std::int64_t>("spoilt_step", -1)) {
    // As a library does that the component loads.
    if (const std::optional<int> taken = input.find<int>("taken_signal"))
      static_cast<void>(std::signal(*taken, [](int /*signal*/) {}));
  }

  void initialize(Tasks& tasks) override {
    tasks.kernel("fill", FillMemory{}, computes(flow_), computes(visits_), computes(bed_));
    tasks.kernel("skin", FillSkin{}, on(region::all()), computes(skin_));
    tasks.kernel("line", FillLine{}, computes(line_));
    finish(tasks);
  }

  void advance(Tasks& tasks) override {
    tasks.step_size(dt_);
    tasks.kernel("age skin", AgeSkin{}, on(region::all()), modifies(skin_));
    tasks.kernel("stir", Stir{push_}, reads(old(flow_), halo::all(1)), reads(bed_, halo::faces(1)),
                 reads(skin_, halo::faces(1)), reads(line_), reads(old(total_)), computes(flow_),
                 modifies(visits_));
    finish(tasks);
  }

 private:
  void finish(Tasks& tasks) {
    tasks.kernel("spoil", Spoil{spoilt_step_}, modifies(flow_));
    tasks.kernel("measure", Measure{}, reads(flow_), computes(speed_), computes(total_),
                 computes(dt_));
  }

  double push_;
  std::int64_t spoilt_step_;
  CellField<Vec3> flow_{"flow", walls::symmetry()};
  CellField<std::int64_t> visits_{"visits"};
  CellField<double> bed_{"bed", walls::dirichlet(2)};
  CellField<double> speed_{"speed"};  // It is saved, and no part of the state.
  NodeField<float> skin_{"skin"};
  CellLine<double, 1> line_{"line"};
  Sum<Vec3> total_{"total"};
  Min<> dt_{"dt"};
};

}  // namespace selvage::test
