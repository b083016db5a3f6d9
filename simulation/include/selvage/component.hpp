#pragma once

#include <selvage/tasks.hpp>

#include <concepts>
#include <memory>

namespace selvage {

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

template <std::same_as<ComponentType>... Types>
int run(int argc, char** argv, const ComponentType& first, const Types&... others) {
  return run(argc, argv, std::vector<ComponentType>{first, others...});
}

}  // namespace selvage
