// The gravitational potential of a ball, on levels that are refined around it. One solve covers
// them all.
#include <selvage/selvage.hpp>
#include <selvage/solver.hpp>

#include <cmath>
#include <numbers>

using namespace selvage;

namespace {

/// Its density is (1 - r^2 / radius^2)^2, and the gravitational constant is 1.
struct Ball {
  Vec3 centre;
  double radius;

  KOKKOS_FUNCTION double squared_distance(Vec3 x) const {
    return dot(x - centre, x - centre) / (radius * radius);
  }
  KOKKOS_FUNCTION double density(Vec3 x) const {
    const double rest = std::fmax(1 - squared_distance(x), 0.0);
    return rest * rest;
  }
  /// The exact potential, which also gives the walls their values.
  KOKKOS_FUNCTION double operator()(Vec3 x, double /*time*/) const {
    const double s = squared_distance(x);
    const double shape =
        s < 1 ? 1.0 / 6 - s / 6 + s * s / 10 - s * s * s / 42 : 8.0 / 105 / std::sqrt(s);
    return -4 * std::numbers::pi * radius * radius * shape;
  }
};

struct Start {
  Ball ball;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> source, Out<double> potential) const {
    source[p] = -4 * std::numbers::pi * ball.density(p.position());
    potential[p] = 0;
  }
};

struct HoldsMass {
  KOKKOS_FUNCTION bool operator()(Point p, In<double> source) const { return source[p] != 0; }
};

struct Compare {
  Ball ball;
  KOKKOS_FUNCTION void operator()(Point p, In<int> covered, In<double> potential,
                                  double& error) const {
    error = covered[p] == 1 ? 0 : std::fabs(potential[p] - ball(p.position(), 0));
  }
};

class Potential : public RefinedComponent {
 public:
  explicit Potential(const Input& input)
      : ball_{input.get<Vec3>("centre"), input.non_negative<double>("radius")},
        convergence_(read_convergence(input, "potential")) {
    if (ball_.radius == 0) input.child("radius").fail("<radius> is 0", "Give a positive number");
  }

  void initialize(Tasks& tasks) override {
    tasks.kernel("start", Start{ball_}, computes(source_), computes(potential_));
    mark_covered(tasks, covered_);
  }

  /// Each level makes the same calls, and the solver joins them.
  void advance(Tasks& tasks) override {
    Solver(tasks, "gravity", {.u = potential_}, convergence_).solve(source_);
    tasks.kernel("compare", Compare{ball_}, reads(covered_), reads(potential_),
                 computes(Max<>("largest_error")));
  }

  void refine(Refinement& refinement) override { refinement.flag(HoldsMass{}, reads(source_)); }

 private:
  Ball ball_;
  Convergence convergence_;
  CellField<double> potential_{"potential", walls::dirichlet(ball_)};
  CellField<double> source_{"source", ExtraCells{0}};
  CellField<int> covered_{"covered", ExtraCells{0}};
};

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, component<Potential>("ball")); }
