// The step of the momentum on the nodes, and the motions that take its place.
#include <selvage/lookup_table.hpp>

#include <numbers>

#include "mpm/phases.hpp"

namespace selvage::components::solids {
namespace {

struct Accelerate {
  Vec3 gravity;
  double damping;
  double least_mass;

  KOKKOS_FUNCTION void operator()(Point node, In<double> mass, In<Vec3> velocity, In<Vec3> force,
                                  Optional<In<Vec3>> load, Out<Vec3> next) const {
    const double acts = mass[node] > least_mass ? 1 : 0;
    const Vec3 u = velocity[node];
    const Vec3 pull = load ? force[node] + load[node] : force[node];
    next[node] = u + node.dt() * (pull * (acts / mass[node]) - acts * damping * u + gravity);
  }
};

struct FindAcceleration {
  KOKKOS_FUNCTION void operator()(Point node, In<Vec3> velocity, In<Vec3> next,
                                  Out<Vec3> acceleration) const {
    acceleration[node] = (next[node] - velocity[node]) * (1 / node.dt());
  }
};

struct CheckSpeed {
  KOKKOS_FUNCTION void operator()(Point node, In<Vec3> velocity, bool& is_too_fast) const {
    is_too_fast = norm(velocity[node]) * node.dt() > 0.5 * norm(node.spacing());
  }
};

struct SumLoads {
  KOKKOS_FUNCTION void operator()(Point node, In<double> mass, Optional<In<Vec3>> load,
                                  double& total_mass, Vec3& total_load) const {
    if (mass[node] != least_amount) total_mass = mass[node];
    total_load = load.value_or(node, Vec3{});
  }
};

struct MoveAsOne {
  KOKKOS_FUNCTION void operator()(Point node, double mass, Vec3 force, In<Vec3> velocity,
                                  InOut<Vec3> next) const {
    next[node] = velocity[node] + force * (node.dt() / (mass + least_amount));
  }
};

/// Each row has a time, F, the turn that ends at that time, and the rotation by then.
constexpr int path_columns = 22;

LookupTable<0> path_of(const std::vector<double>& rows) {
  std::vector<double> path;
  Tensor rotation = diagonal(1);
  for (auto row = rows.begin(); row != rows.end(); row += prescribed_columns) {
    const Vec3 axis{row[11], row[12], row[13]};
    const Vec3 turn = axis * (row[10] * std::numbers::pi / 180 / (norm(axis) + least_amount));
    rotation = product(rotation_by(turn), rotation);
    path.insert(path.end(), row, row + 10);
    path.insert(path.end(), std::begin(turn.values), std::end(turn.values));
    path.insert(path.end(), std::begin(rotation.values), std::end(rotation.values));
  }
  return {"prescribed deformation", {}, path, static_cast<int>(path.size())};
}

/// With E = Q F, the gradient of the velocity is (dE/dt) / E. Beyond the table, its last rates go
/// on.
struct FollowPath {
  KOKKOS_FUNCTION void operator()(Point cell, InTable<0> path, Tensor& gradient) const {
    int low = 0;
    for (int count = path.width() / path_columns - 1; count > 1; count -= count / 2) {
      if (path[(low + count / 2) * path_columns] < cell.time()) low += count / 2;
    }
    const int from = low * path_columns;
    const int to = from + path_columns;
    const auto tensor_at = [&](int first) {
      Tensor tensor{};
      for (int n = 0; n < 9; ++n) tensor[n] = path[first + n];
      return tensor;
    };
    const double pace = 1 / (path[to] - path[from]);
    const double elapsed = cell.time() - path[from];
    const Tensor rate = pace * (tensor_at(to + 1) - tensor_at(from + 1));
    const Vec3 spin = pace * Vec3{path[to + 10], path[to + 11], path[to + 12]};
    const Tensor rotation = product(rotation_by(elapsed * spin), tensor_at(from + 13));
    const Tensor whole = product(rotation, tensor_at(from + 1) + elapsed * rate);
    gradient =
        spin_about(spin) + product(product(rotation, rate), transposed(inverse_transposed(whole)));
  }
};

struct Prescribe {
  KOKKOS_FUNCTION void operator()(Point node, Tensor gradient, InOut<Vec3> next,
                                  Out<Vec3> acceleration) const {
    next[node] = product(gradient, node.position());
    acceleration[node] = Vec3{};
  }
};

}  // namespace

void accelerate(Tasks& tasks, const Settings& settings) {
  const Any is_too_fast(".too fast");
  for (const Substance& substance : settings.materials) {
    const Variables& own = settings.variables[substance.number];
    const Accelerate kernel =
        substance.transmits_force || settings.coupling == Coupling::rigid
            ? Accelerate{{}, 0, HUGE_VAL}
            : Accelerate{settings.gravity, settings.damping, settings.least_node_mass};
    tasks.kernel("accelerate", kernel, on(region::all()), reads(own.node_mass),
                 reads(own.node_velocity), reads(own.force),
                 only_if(settings.has_loads(substance.number, false), reads(own.external_force)),
                 computes(own.next_velocity));
    if (!settings.redoes_fast_steps) continue;
    tasks.kernel("check speed", CheckSpeed{}, on(region::interior()), reads(own.next_velocity),
                 computes(is_too_fast));
  }
  if (settings.redoes_fast_steps)
    tasks.redo_if(when(is_too_fast), "a node moves by over half a cell", {.factor = 0.1});
}

void settle_nodes(Tasks& tasks, const Settings& settings) {
  const Sum<Tensor> gradient(".prescribed gradient");
  if (!settings.prescribed.empty()) {
    tasks.kernel("follow path", FollowPath{}, on_first_cell(tasks),
                 reads(path_of(settings.prescribed)), computes(gradient));
  }
  const bool any_transmits = std::ranges::any_of(settings.materials, &Substance::transmits_force);
  for (const Substance& substance : settings.materials) {
    const Variables& own = settings.variables[substance.number];
    const Sum<> mass(".transmitting mass");
    if (any_transmits) {
      own.for_total_and_own([&](const auto& chosen) {
        tasks.kernel(
            "sum loads", SumLoads{}, on(region::all()), reads(own.node_mass),
            only_if(settings.has_loads(substance.number, false), reads(own.external_force)),
            computes(chosen(mass)), computes(chosen(Sum<Vec3>("SumTransmittedForce"))));
      });
    }
    if (substance.transmits_force) {
      tasks.kernel("move as one", MoveAsOne{}, on(region::all()), reads(own.own(mass)),
                   reads(own.transmitted_force), reads(own.node_velocity),
                   modifies(own.next_velocity));
    }
    if (settings.prescribed.empty()) {
      tasks.kernel("acceleration", FindAcceleration{}, on(region::all()), reads(own.node_velocity),
                   reads(own.next_velocity), computes(own.acceleration));
    } else {
      tasks.kernel("prescribe", Prescribe{}, on(region::all()), reads(gradient),
                   modifies(own.next_velocity), computes(own.acceleration));
    }
  }
}

}  // namespace selvage::components::solids
