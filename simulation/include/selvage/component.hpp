#pragma once

#include <selvage/device_policy.hpp>
#include <selvage/refinement.hpp>
#include <selvage/tasks.hpp>

#include <concepts>
#include <memory>
#include <tuple>

namespace selvage {

/// Memory that a component will take on the host, beside its variables.
struct MemoryNeed {
  std::string what;    ///< A noun for messages, such as "the matrix".
  double bytes;        ///< On one rank.
  Input cause;         ///< The tag at which a refusal points.
  std::string remedy;  ///< Such as "Lower <order>".
  /// Bytes that each thread reserves and hardly uses, which count only under `ulimit`.
  double reserved_by_thread = 0;
};

/// A model: its constructor takes an `Input`, and these two functions declare its tasks. They are
/// called once for each plan, not once a step, so all that changes must live in variables.
class Component {
 public:
  Component() = default;
  Component(const Component&) = delete;
  Component& operator=(const Component&) = delete;
  virtual ~Component() = default;

  /// The tasks of step 0.
  virtual void initialize(Tasks& tasks) = 0;
  /// The tasks of every later step.
  virtual void advance(Tasks& tasks) = 0;

  /// What its tasks will allocate at once on this rank, so that a run that cannot fit is refused
  /// before it starts. Fields and particles are counted without this.
  virtual std::vector<MemoryNeed> memory_needs(int /*rank*/, int /*ranks*/) const { return {}; }
  /// For a model whose steps work through a list: the run takes so many, whatever <Time> says.
  virtual std::optional<std::int64_t> fixed_step_count() const { return std::nullopt; }
};

/// A model that also runs on a refined grid. All three functions are then called for each level.
class RefinedComponent : public Component {
 public:
  virtual void refine(Refinement& refinement) = 0;
  /// True if it reads ghosts of values within a step, such as the stages of a Runge-Kutta method.
  /// Levels that can have edges then all take one step size, since those ghosts hold for no other.
  virtual bool needs_lock_step() const { return false; }
};

struct ComponentType {
  std::string name;
  std::string block;
  std::function<std::unique_ptr<Component>(const Input&)> make;
};

/// Offers `C` as `<SimulationComponent type="name"/>`. Its constructor gets the top-level block
/// called `block`, or by default `name`. Letter case counts in neither.
template <std::derived_from<Component> C>
ComponentType component(const std::string& name, const std::string& block = "") {
  return {name, block.empty() ? name : block,
          [](const Input& input) { return std::make_unique<C>(input); }};
}

/// The whole `selvage` program, with these components. Returns its exit status.
int run(int argc, char** argv, const std::vector<ComponentType>& components);
/// Likewise, with further policies for `--device-policy`.
int run(int argc, char** argv, const std::vector<ComponentType>& components,
        const std::vector<DevicePolicy>& policies);

/// Likewise, with components and policies in any order after the first.
template <class... Others>
  requires((std::same_as<Others, ComponentType> || std::same_as<Others, DevicePolicy>) && ...)
int run(int argc, char** argv, const ComponentType& first, const Others&... others) {
  std::tuple<std::vector<ComponentType>, std::vector<DevicePolicy>> lists;
  std::get<0>(lists).push_back(first);
  (std::get<std::vector<Others>>(lists).push_back(others), ...);
  return run(argc, argv, std::get<0>(lists), std::get<1>(lists));
}

}  // namespace selvage
