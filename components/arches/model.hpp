// The sources, properties, particles and walls that an input adds to the flow.
#pragma once

#include <selvage/model_registry.hpp>
#include <selvage/refinement.hpp>

#include <set>

namespace selvage::components::fire {

class Setup;
class Stage;

/// The places at which models declare tasks, in their order.
enum class Phase : std::uint8_t {
  start,         ///< In `initialize`, before the table is read,
  started,       ///< and after all else.
  begin_step,    ///< The walls' temperatures.
  particles,     ///< The first of each Runge-Kutta stage.
  before_table,  ///< These three come twice in the later stages: around the blending too.
  heat_loss,
  after_table,
  before_pressure,
  end_stage,  ///< With the new velocity and viscosity.
  end_step
};

class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  virtual void declare(Stage& stage, Phase phase) const = 0;
};

/// A <src>. It is a rate for each volume: a `double`, or a `Vec3` for the momentum.
class Source : public Model {
 public:
  explicit Source(const Input& block) : label(block.get<std::string>("@label")) {}

  void declare(Stage& /*stage*/, Phase /*phase*/) const override {}
  /// Renews its label, once in each Runge-Kutta stage, before the scalars of `when`.
  virtual void compute(Stage& stage) const = 0;

  std::string label;
  /// What it renews as sources, which start from zero. Its own label is the first.
  std::vector<std::string> rates{label};
  bool is_vector = false;
  /// It passes mass or energy on from particles, which count in those balances themselves.
  bool is_exchange = false;
  /// As the <stage> of an equation. Unless it sets that itself, the first one that uses it does.
  std::optional<int> when;
};

using Models = ModelRegistry<Model, Setup&>;
using Sources = ModelRegistry<Source, Setup&>;

/// Constructs all that the <ARCHES> block asks for.
void add_models(const Input& arches, Setup& setup);

}  // namespace selvage::components::fire
