// An upwind sweep is a loop. Each pass exchanges the halos, and then takes the cells that are
// ready.
#include <selvage/sweeps.hpp>

namespace selvage {
namespace {

struct AwaitAllOctants {
  KOKKOS_FUNCTION void operator()(Point p, Out<detail::Octants> pending) const {
    pending[p] = (1 << Octant::count) - 1;
  }
};

struct FindPendingOctants {
  KOKKOS_FUNCTION void operator()(Point p, In<detail::Octants> pending, bool& is_left) const {
    is_left = pending[p] != 0;
  }
};

}  // namespace

void Tasks::add_sweep(detail::TaskDeclaration task) {
  const std::string name = task.name;
  if (task.where.region.part != detail::Part::domain || task.where.centring ||
      task.where.scratchpad) {
    throw DeclarationError("the sweep '" + prefix_ + name +
                           "' takes all cells of the domain, in place. Give it only every(...).");
  }
  const Where when_due = every(task.where.period);
  const CellField<detail::Octants> pending("." + name + ": pending", walls::constant(0).fixed());
  const Any is_left("." + name + ": unfinished");
  task.is_upwind_sweep = true;
  task.accesses.insert(task.accesses.begin(), modifies(pending, halo::faces(1)));
  task.parameters.emplace(task.parameters.begin());

  kernel(name + ": start", AwaitAllOctants{}, when_due, computes(pending));
  // Each pass takes some cell, so the loop needs no limit.
  repeat(name, until([](bool is_any_left) { return !is_any_left; }, is_left), [&] {
    add(std::move(task));
    kernel(name + ": test", FindPendingOctants{}, when_due, reads(pending), computes(is_left));
  });
}

}  // namespace selvage
