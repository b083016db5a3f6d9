#pragma once

#include <selvage/access.hpp>
#include <selvage/boundary.hpp>

#include <limits>

namespace selvage {

class Patch;

namespace detail {

struct Sweep;
class Declarations;

struct TaskDeclaration {
  std::string name;
  Where where;
  std::vector<Access> accesses;
  std::function<void(const Sweep&)> kernel;  // One of these two is set.
  std::function<void(Patch&, const Binding*, const Watch*)> general;
  bool on_host = false;
};

}  // namespace detail

/// A part of one side of the domain, with the condition that the input gives it.
struct BoundaryZone {
  Region region;
  BoundaryCondition condition;
};

/// What a patch with these cells costs at this time, in any unit.
using Weights = std::function<double(const Box& cells, double time)>;

/// Takes a component's declarations. Their order matters only to `modifies`.
class Tasks {
 public:
  explicit Tasks(detail::Declarations& declarations) : declarations_(&declarations) {}

  /// Calls `functor(Point, views...)` for each point, with a view for each argument, in order.
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor, const Where& where,
              const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void kernel(std::string name, const Functor& functor,
              const detail::Argument<Views>&... arguments) {
    kernel(std::move(name), functor, Where{}, arguments...);
  }

  /// Calls `function(Patch&, views...)` on the host for each patch, from any worker thread.
  template <class Function, class... Views>
  void general(std::string name, const Function& function, const Where& where,
               const detail::Argument<Views>&... arguments);
  template <class Function, class... Views>
  void general(std::string name, const Function& function,
               const detail::Argument<Views>&... arguments) {
    general(std::move(name), function, Where{}, arguments...);
  }

  /// These two always run on the cores, so they may call any host code and index their views. If
  /// the data lives on a device, Selvage brings it and takes the results back.
  template <class Functor, class... Views>
  void host_kernel(std::string name, const Functor& functor, const Where& where,
                   const detail::Argument<Views>&... arguments);
  template <class Functor, class... Views>
  void host_kernel(std::string name, const Functor& functor,
                   const detail::Argument<Views>&... arguments) {
    host_kernel(std::move(name), functor, Where{}, arguments...);
  }
  template <class Function, class... Views>
  void host_general(std::string name, const Function& function, const Where& where,
                    const detail::Argument<Views>&... arguments);
  template <class Function, class... Views>
  void host_general(std::string name, const Function& function,
                    const detail::Argument<Views>&... arguments) {
    host_general(std::move(name), function, Where{}, arguments...);
  }

  /// Proposes the size of every step. Without a proposal, the input's `delt_max` is used.
  /// The user is told if the step comes out above `stable`.
  void step_size(double constant, double stable = std::numeric_limits<double>::infinity());
  /// Proposes each step's size by a reduction, which `initialize` and `advance` both compute.
  void step_size(const Min<>& reduction);

  /// Names a field in which tasks count the work that each cell took, in any unit. The load
  /// balancer divides those tasks' time among the patches by it, and not by their cells.
  void work(const CellField<float>& counter);
  /// Gives the load balancer the cost of each patch, in place of its own forecast.
  void weights(Weights of_patch);

  const Grid& grid() const;
  /// How many points of this centring the domain has.
  std::int64_t count(Centring centring) const;
  /// `region::side(face)`, split by the input's conditions for `label`. It refuses an input that
  /// has none for that side.
  std::vector<BoundaryZone> boundary_zones(const std::string& label, Face face,
                                           Centring centring) const;

 private:
  void add(detail::TaskDeclaration task);

  detail::Declarations* declarations_;
};

}  // namespace selvage
