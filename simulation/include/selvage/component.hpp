/// @file
/// The base class of a model, and the program that runs it.
#pragma once

#include <selvage/device_policy.hpp>
#include <selvage/refinement.hpp>
#include <selvage/tasks.hpp>

#include <concepts>
#include <memory>
#include <tuple>

namespace selvage {

/// Host memory that a component will allocate in addition to its variables.
struct MemoryNeed {
  std::string what;    ///< A noun for messages, such as "the matrix".
  double bytes;        ///< Its size on one rank.
  Input cause;         ///< The tag at which the error is reported if it does not fit.
  std::string remedy;  ///< Advice for that error, such as `Lower <order>`.
  /// Bytes that each thread reserves but hardly uses. They count only against `ulimit`.
  double reserved_by_thread = 0;
  /// On a rank with GPUs, it stays in their memory as far as it fits, and is not counted.
  bool prefers_gpus = false;
};

/// The base class of a model. Its constructor takes an `Input`, and `initialize` and `advance`
/// declare its tasks. They are called once for each level, not once per step, so whatever changes
/// during a run must live in variables.
class Component {
 public:
  Component() = default;
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component() = default;

  /// Declares the tasks of step 0, which compute the initial state.
  virtual void initialize(Tasks& tasks) = 0;
  /// Declares the tasks of every later step.
  virtual void advance(Tasks& tasks) = 0;

  /// What its tasks will have allocated at one time on this rank, so that a run that cannot fit
  /// stops before its first step. Do not list fields and particles: Selvage counts those.
  virtual std::vector<MemoryNeed> memory_needs(int /*rank*/, int /*ranks*/) const { return {}; }
  /// For a model whose steps work through a list: the number of steps, which overrides `<Time>`.
  virtual std::optional<std::int64_t> fixed_step_count() const { return std::nullopt; }
};

/// A model that also runs on a refined grid. There, `initialize`, `advance` and `refine` are each
/// called once for every level that may exist.
class RefinedComponent : public Component {
 public:
  /// Declares where to refine this level, and which fields to average down.
  virtual void refine(Refinement& refinement) = 0;
  /// Return true if it reads ghost cells of values computed within a step, such as the stages of a
  /// Runge-Kutta method. Subcycling is then turned off wherever a coarse-fine interface can occur,
  /// since those ghosts are not interpolated in time.
  virtual bool needs_lock_step() const { return false; }
};

/// A model without fields or particles, whose steps work through a list. Its input needs no
/// `<Grid>` and no `<Time>`, and by default each step ends with a checkpoint.
class GridlessComponent : public Component {
 public:
  /// The length of the list.
  std::optional<std::int64_t> fixed_step_count() const override = 0;
};

/// A component that the input can select. Make one with `component`, and pass it to `run`.
struct ComponentType {
  std::string name;   ///< The `type` of `<SimulationComponent>` that selects it.
  std::string block;  ///< The tag of its top-level block in the input.
  /// Constructs the component from that block.
  std::function<std::unique_ptr<Component>(const Input&)> make;
  bool is_gridless = false;  ///< Whether it makes a `GridlessComponent`.
};

/// Registers `C` as `<SimulationComponent type="name"/>`. Its constructor gets the top-level block
/// called `block`, or by default `name`. Letter case is ignored in both. After the block it gets
/// copies of the `extras`, such as a `ModelRegistry`.
template <std::derived_from<Component> C, class... Extras>
ComponentType component(const std::string& name, const std::string& block = "",
                        const Extras&... extras) {
  return {name, block.empty() ? name : block,
          [extras...](const Input& input) { return std::make_unique<C>(input, extras...); },
          std::derived_from<C, GridlessComponent>};
}

/// The whole `selvage` program, with these components. Call it from `main`, and return its result
/// as the exit status.
int run(int argc, char** argv, const std::vector<ComponentType>& components);
/// The same, with further policies for `--device-policy`.
int run(int argc, char** argv, const std::vector<ComponentType>& components,
        const std::vector<DevicePolicy>& policies);

/// The same, with components and policies as separate arguments, in any order after the first.
template <class... Others>
  requires((std::same_as<Others, ComponentType> || std::same_as<Others, DevicePolicy>) && ...)
int run(int argc, char** argv, const ComponentType& first, const Others&... others) {
  std::tuple<std::vector<ComponentType>, std::vector<DevicePolicy>> lists;
  std::get<0>(lists).push_back(first);
  (std::get<std::vector<Others>>(lists).push_back(others), ...);
  return run(argc, argv, std::get<0>(lists), std::get<1>(lists));
}

}  // namespace selvage
