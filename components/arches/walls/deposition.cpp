// The model `rate_deposition`: what the gas loses to the walls.
#include "arches/walls/deposition.hpp"

#include "arches/walls/sticking.hpp"

namespace selvage::components::fire::wall {
namespace {

struct FindLosses {
  static constexpr HeavyKernel on_gpu{};
  Sticking sticking;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> temperature,
                                  PerMaterial<In<double>> particles,
                                  PerMaterial<Out<double>> losses) const {
    const Openings open{openings[p]};
    for (int n = 0; n < losses.size(); ++n) {
      double stuck = 0;
      for (int face = 0; face < 6 && open.is_open(); ++face) {
        if (open.is_open(step_over(face))) continue;
        const Impact impact =
            sticking(particles, p, n, face, sticking.of_surface(temperature[p + step_over(face)]));
        stuck += impact.stuck() / p.spacing()[face / 2];
      }
      losses(p, n) = stuck;
    }
  }
};

/// The list has five fields for each class, and then the surface's stickiness.
struct ShowImpacts {
  static constexpr HeavyKernel on_gpu{};
  Sticking sticking;
  int axis;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, In<double> temperature,
                                  PerMaterial<In<double>> particles,
                                  PerMaterial<Out<double>> shown) const {
    for (int n = 0; n < shown.size(); ++n) shown(p, n) = 0;
    const bool is_wall_above = is_solid(type[p]);
    const int face = 2 * axis + (is_wall_above ? 1 : 0);
    const Int3 gas = p - (is_wall_above ? 1 : 0) * unit(axis);
    const Int3 solid = gas + step_over(face);
    if (type[gas] != static_cast<int>(CellType::flow) || !is_solid(type[solid])) return;
    const double surface = sticking.of_surface(temperature[solid]);
    const double sign = is_wall_above ? 1 : -1;
    shown(p, shown.size() - 1) = surface;
    for (int n = 0; n < shown.size() / 5; ++n) {
      const Impact impact = sticking(particles, gas, n, face, surface);
      shown(p, 5 * n) = impact.stickiness;
      shown(p, 5 * n + 1) = impact.share;
      shown(p, 5 * n + 2) = impact.flux;
      shown(p, 5 * n + 3) = sign * impact.stuck();
      shown(p, 5 * n + 4) = sign * impact.rebounded();
    }
  }
};

class DepositionRate final : public Model {
 public:
  DepositionRate(const Input& block, Setup& setup)
      : classes_(coal::class_count(block)), sticking_(Sticking::read(block, setup, particles_)) {
    block.find<std::string>("@label");
    ignore_tags(block, {"CaO", "MgO", "AlO", "SiO"},
                "as in Uintah, <ParticleProperties> gives the viscosity of the ash");
    if (setup.provides(label::sticking(0)))
      block.fail("this is a second model of deposition", "Remove one");
    for (int n = 0; n < classes_; ++n) setup.provide(losses_.emplace_back(label::sticking(n)));
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) {
      for (const std::string& label : losses_)
        stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(label)));
    }
    if (phase == Phase::end_stage) find_losses(stage);
    if (phase == Phase::started || phase == Phase::end_step) {
      show<XFaceField<double>>(stage, 0);
      show<YFaceField<double>>(stage, 1);
      show<ZFaceField<double>>(stage, 2);
    }
  }

 private:
  void find_losses(Stage& stage) const {
    std::vector<CellField<double>> fields;
    fields.reserve(losses_.size());
    for (const std::string& label : losses_) fields.push_back(stage.renew(label));
    stage.tasks.kernel("deposition", FindLosses{sticking_}, reads(openings()),
                       stage.read(met_temperature, halo::faces(1)), stage.read_all(particles_),
                       computes(fields));
  }

  template <class FaceField>
  void show(Stage& stage, int axis) const {
    const std::string upper(1, "XYZ"[axis]);
    std::vector<FaceField> fields;
    for (int n = 0; n < classes_; ++n) {
      for (const std::string& name :
           {"ProbParticle" + upper, "ProbDeposition" + upper, std::string("FluxP") + "xyz"[axis],
            "RateDeposition" + upper, "RateImpactLoss" + upper})
        fields.emplace_back(coal::of_class(name, n), ExtraCells{0});
    }
    fields.emplace_back("ProbSurface" + upper, ExtraCells{0});
    const Halo across = flow::across(axis);
    stage.tasks.kernel("show", ShowImpacts{sticking_, axis}, reads(cell_types(), across),
                       stage.read(met_temperature, across), stage.read_all(particles_, across),
                       computes(fields));
  }

  int classes_;
  std::vector<std::string> particles_;
  Sticking sticking_;
  std::vector<std::string> losses_;
};

}  // namespace

Sticking Sticking::read(const Input& block, Setup& setup, std::vector<std::string>& labels) {
  need_walls(block, setup);
  const auto role = [&](const char* name) { return coal::role(block, name); };
  const std::array<std::string, Role::count> names{
      role("uvel"),    role("vvel"), role("wvel"),        coal::weights,
      role("density"), role("size"), role("temperature"), role("max_temperature")};
  for (int n = 0; n < coal::class_count(block); ++n) {
    for (const std::string& name : names)
      labels.push_back(setup.use(coal::of_class(name, n), block));
  }
  const coal::Coal coal(block);
  return {Viscosity::given(coal, block), coal.hemispherical_temperature.value_or(0)};
}

std::unique_ptr<Model> deposition_rate(const Input& block, Setup& setup) {
  return std::make_unique<DepositionRate>(block, setup);
}

}  // namespace selvage::components::fire::wall
