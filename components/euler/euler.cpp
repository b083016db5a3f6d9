// Compressible flow of an ideal gas, on one level or on a refined grid.
#include <selvage/selvage.hpp>

#include <algorithm>
#include <map>

#include "components.hpp"
#include "godunov.hpp"
#include "start.hpp"

namespace selvage::components {
namespace gas {
namespace {

struct Fill {
  const Start* start;

  void operator()(Point p, Out<Conserved> state) const { state[p] = start->mean_of(p); }
};

struct ProposeStep {
  Gas gas;
  Vec3 weights;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, double& step) const {
    const Primitive w = gas.primitive(state[p]);
    const double sound = std::sqrt(gas.gamma * w[4] * (1 / w[0]));
    step = 1 / ((std::abs(w[1]) + sound) * weights[0] + (std::abs(w[2]) + sound) * weights[1] +
                (std::abs(w[3]) + sound) * weights[2]);
  }
};

struct Show {
  Gas gas;

  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, Out<double> density,
                                  Out<Vec3> velocity, Out<double> pressure) const {
    const Primitive w = gas.primitive(state[p]);
    density[p] = w[0];
    velocity[p] = Vec3{w[1], w[2], w[3]};
    pressure[p] = w[4];
  }
};

struct AddUp {
  KOKKOS_FUNCTION void operator()(Point p, In<Conserved> state, double& mass,
                                  double& energy) const {
    const double volume = p.spacing()[0] * p.spacing()[1] * p.spacing()[2];
    mass = volume * state.component(p, 0);
    energy = volume * state.component(p, 4);
  }
};

struct HasJump {
  Gas gas;
  double density_jump;
  double pressure_jump;

  /// Positive if the two differ by more than a share `jump` of the lesser, unless that is 0.
  KOKKOS_FORCEINLINE_FUNCTION static double excess(double a, double b, double jump) {
    return jump * (std::abs(a - b) - jump * smaller(a, b));
  }

  KOKKOS_FUNCTION bool operator()(Point p, In<Conserved> state) const {
    const Primitive w = gas.primitive(state[p]);
    double most = 0;
    SELVAGE_UNROLL
    for (int face = 0; face < 6; ++face) {
      const Primitive other = gas.primitive(state[p + outward(static_cast<Face>(face))]);
      most = larger(most, excess(w[0], other[0], density_jump));
      most = larger(most, excess(w[4], other[4], pressure_jump));
    }
    return most > 0;
  }
};

CellField<Conserved> state_of(const Tasks& tasks) {
  Walls sides = walls::symmetry_with_vector_at(1).fixed();
  for (const Face face : all_faces) {
    const std::optional<BoundaryCondition> condition = tasks.side_condition("gas", face);
    if (!condition) continue;
    for (const char* name : {"value", "@value"}) condition->entry.ignore(name, "a side has none");
    if (condition->entry.choice("@var", {"reflecting", "outflow"}) == "outflow") {
      sides = sides.with(face, walls::neumann(0));
    }
  }
  return {"state", sides};
}

/// The most cells, on any level there may be, that a unit speed crosses in one of that level's
/// steps, for a unit step of level 0. Nothing varies along a periodic axis of one cell.
Vec3 cells_crossed(const Tasks& tasks) {
  Vec3 most{};
  for (const GridLevel& level : tasks.levels()) {
    for (int axis = 0; axis < 3; ++axis) {
      if (level.grid.periodic[axis] != 0 && level.grid.cells.extent()[axis] == 1) continue;
      most[axis] = std::max(most[axis], 1 / (level.grid.spacing[axis] * level.substeps));
    }
  }
  return most;
}

/// The waves that a jump in the first state sets off are faster than any of its cells tells.
double eased_in(const StepEnd& end, double step) {
  constexpr double steps_to_full_size = 5;
  return step * std::min(1.0, static_cast<double>(end.step + 1) / steps_to_full_size);
}

class Euler : public RefinedComponent {
 public:
  explicit Euler(const Input& input)
      : block_(input),
        settings_(input),
        gas_{settings_.gamma, 1 / (settings_.gamma - 1), settings_.density_floor,
             settings_.pressure_floor} {}

  void initialize(Tasks& tasks) override {
    if (!tasks.levels().back().is_regridded) {
      for (const char* name : {"density_jump", "pressure_jump"}) {
        block_.ignore(name, "nothing regrids");
      }
    }
    const Start& start = starts_.try_emplace(tasks.level(), settings_, tasks.grid()).first->second;
    tasks.host_kernel("fill", Fill{&start}, computes(state_of(tasks)));
    measure(tasks);
  }

  void advance(Tasks& tasks) override {
    const CellField<Conserved> state = state_of(tasks);
    tasks.kernel("step", Step{gas_}, reads(old(state), halo::all(2)), computes(state));
    measure(tasks);
  }

  void refine(Refinement& refinement) override {
    const CellField<Conserved> state = state_of(refinement.tasks());
    refinement.conserve(state, Flux{gas_}, reads(old(state), halo::all(2)));
    refinement.flag(HasJump{gas_, settings_.density_jump, settings_.pressure_jump},
                    reads(state, halo::faces(1)));
  }

 private:
  void measure(Tasks& tasks) const {
    const CellField<Conserved> state = state_of(tasks);
    tasks.kernel("propose step", ProposeStep{gas_, cells_crossed(tasks) * (1 / settings_.cfl)},
                 reads(state), computes(step_));
    tasks.step_size(step_, &eased_in);
    tasks.kernel("show", Show{gas_}, reads(state), computes(density_), computes(velocity_),
                 computes(pressure_));
    if (tasks.level() > 0) return;  // Level 0 holds the means of the others.
    tasks.kernel("add up", AddUp{}, reads(state), computes(mass_), computes(energy_));
  }

  Input block_;
  Settings settings_;
  Gas gas_;
  std::map<int, Start> starts_;  // by level
  CellField<double> density_{"density", ExtraCells{0}};
  CellField<Vec3> velocity_{"velocity", ExtraCells{0}};
  CellField<double> pressure_{"pressure", ExtraCells{0}};
  Min<> step_{"stable_step"};
  Sum<> mass_{"TotalMass"};
  Sum<> energy_{"TotalEnergy"};
};

}  // namespace
}  // namespace gas

ComponentType euler() { return component<gas::Euler>("euler", "Euler"); }

}  // namespace selvage::components
