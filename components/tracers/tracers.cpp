// Particles that a given flow carries: a rigid rotation about the z axis through the domain's
// centre.
#include <selvage/components.hpp>
#include <selvage/selvage.hpp>
#include <selvage/shapes.hpp>

namespace selvage::components {
namespace {

/// The midpoint rule.
struct Carry {
  Vec3 centre;
  double spin;

  KOKKOS_FUNCTION Vec3 flow_at(Vec3 x) const {
    return {spin * (centre[1] - x[1]), spin * (x[0] - centre[0]), 0};
  }

  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleInOut<Vec3> position,
                                  ParticleInOut<double> path) const {
    const Vec3 start = position[p];
    const Vec3 move = cell.dt() * flow_at(start + 0.5 * cell.dt() * flow_at(start));
    position[p] = start + move;
    path[p] += std::sqrt(dot(move, move));
  }
};

struct CountTracers {
  KOKKOS_FUNCTION void operator()(Point cell, Bins bins, Out<std::int32_t> count) const {
    count[cell] = bins.count(cell);
  }
};

struct HoldsTracers {
  KOKKOS_FUNCTION bool operator()(Point cell, Bins bins) const { return bins.count(cell) > 0; }
};

class Tracers : public RefinedComponent {
 public:
  explicit Tracers(Input input)
      : input_(input), spin_(input.get("spin", 1.0)), shape_(ShapeReader().read(input)) {}

  void initialize(Tasks& tasks) override {
    if (tasks.level() > 0) return;
    shape_.require_seed(tasks.grid(), resolution, input_, "the shape in <Tracers>");
    const auto seed = [this, grid = tasks.grid()](const Point& cell, Births<double> births) {
      int number = 0;
      shape_.seed(grid, cell, resolution,
                  [&](Vec3 x) { births.add(particle_id(cell, number++), x, 0.0); });
    };
    tasks.create("seed", seed, over(tracers_), path_);
  }

  void advance(Tasks& tasks) override {
    // The midpoint rule spirals outwards: at this step, by under a thousandth in each turn.
    const double limit = 0.1 / std::abs(spin_);
    tasks.step_size(limit, limit);
    const Vec3 centre = 0.5 * (tasks.grid().lower() + tasks.grid().upper());
    tasks.kernel("count", CountTracers{}, reads(tracers_), computes(count_));
    tasks.kernel("carry", Carry{centre, spin_}, over(tracers_), modifies(tracers_.position()),
                 modifies(path_));
  }

  void refine(Refinement& refinement) override { refinement.flag(HoldsTracers{}, reads(tracers_)); }

 private:
  static constexpr Int3 resolution{2, 2, 1};

  Input input_;
  double spin_;
  Shape shape_;
  Particles tracers_{"tracer"};
  ParticleField<double> path_{tracers_, "tracer.path"};
  CellField<std::int32_t> count_{"count"};
};

}  // namespace

ComponentType tracers() { return component<Tracers>("tracers", "Tracers"); }

}  // namespace selvage::components
