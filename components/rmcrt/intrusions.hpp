// The shapes of <Intrusion>, whose cells are walls.
#pragma once

#include <selvage/shapes.hpp>

#include "reading.hpp"
#include "scene.hpp"

namespace selvage::components::radiation {

template <class T>
struct SetWithin {
  Shape shape;
  T value;
  void operator()(Point p, InOut<T> field) const {
    if (shape.contains(p.position())) field[p] = value;
  }
};

class Intrusions {
 public:
  explicit Intrusions(const Input& root) {
    ShapeReader shapes;
    for (const Input& intrusion : root.children("Intrusion")) {
      for (const Input& object : at_least_one(intrusion, "geom_object")) {
        const std::optional<double> temperature = own_value(object, "temperature");
        const std::optional<double> emissivity = own_value(object, "emissivity");
        if (emissivity > 1)
          object.child("emissivity").fail("<emissivity> is above 1", "Use 0 to 1");
        bodies_.push_back({object, shapes.read(object), temperature, emissivity});
      }
    }
  }

  /// Without values of its own, a body keeps those of the gas, as in Uintah.
  void place(Tasks& tasks, const Scene& scene) const {
    for (const Body& body : bodies_) {
      if (tasks.level() + 1 == std::ssize(tasks.levels()))
        body.shape.require_seed(tasks.grid(), Int3::filled(1), body.element, "this intrusion");
      tasks.host_kernel("intrusion", SetWithin<std::int32_t>{body.shape, wall_cell},
                        modifies(scene.type));
      if (body.temperature) {
        tasks.host_kernel("temperature of intrusion",
                          SetWithin<double>{body.shape, *body.temperature},
                          modifies(scene.temperature));
      }
      if (body.emissivity) {
        tasks.host_kernel("emissivity of intrusion",
                          SetWithin<double>{body.shape, *body.emissivity},
                          modifies(scene.absorption));
      }
    }
  }

 private:
  struct Body {
    Input element;
    Shape shape;
    std::optional<double> temperature;
    std::optional<double> emissivity;
  };

  static std::optional<double> own_value(const Input& object, std::string_view tag) {
    if (!object.find<double>(tag)) return std::nullopt;
    return object.non_negative<double>(tag);
  }

  std::vector<Body> bodies_;
};

}  // namespace selvage::components::radiation
