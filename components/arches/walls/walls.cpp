#include "arches/walls/cells.hpp"

namespace selvage::components::fire {
namespace wall {
namespace {

struct ShowBeside {
  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> field,
                                  Out<double> shown) const {
    const Openings open{openings[p]};
    double sum = 0;
    double area = 0;
    for (int face = 0; face < 6; ++face) {
      if (!open.is_open() || open.is_open(step_over(face))) continue;
      sum += face_area(p, face) * field[p + step_over(face)];
      area += face_area(p, face);
    }
    shown[p] = area > 0 ? sum / area : 0;
  }
};

/// The output has no extra cells, so LABEL_beside shows a field of the walls in the gas beside
/// them.
class Beside final : public Model {
 public:
  static constexpr std::string_view suffix = "_beside";
  explicit Beside(std::string label) : label_(std::move(label)) {}

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::started && phase != Phase::end_step) return;
    if (stage.setup.beyond(label_) != Beyond::extra_cells) return;
    stage.tasks.kernel("show", ShowBeside{}, reads(openings()), stage.read(label_, halo::faces(1)),
                       computes(stage.lasting(label_ + std::string(suffix))));
  }

 private:
  std::string label_;
};

}  // namespace
}  // namespace wall

void add_wall_models(Catalogue& catalogue) {
  catalogue.sources.add("ht_convection", wall::convection);
  catalogue.properties.add("wall_heatflux_variable", wall::heat_flux)
      .add("one_d_wallht", wall::steady_temperature);
  catalogue.particles.add("rate_deposition", wall::deposition_rate)
      .add("deposition_velocity", wall::deposition_velocity)
      .add("deposition_enthalpy", wall::deposition_enthalpy);
  catalogue.utilities.add("mass_flow_rate", wall::flow_rates);
}

void add_walls(const Input& arches, Setup& setup) {
  const std::optional<Input> sides = arches.find_child("BoundaryConditions");
  if (const std::optional<Input> block = sides ? sides->find_child("WallHT") : std::nullopt) {
    std::unique_ptr<Model> model = wall::heat_transfer(*block, setup);
    setup.models.push_back(std::move(model));
  }
  if (!setup.intrusions.empty() || setup.provides(wall::met_temperature))
    setup.models.push_back(wall::area_factors(setup));
  std::set<std::string> shown;
  for (const Input& saved : arches.root().child("DataArchiver").children("save")) {
    auto label = saved.get<std::string>("@label");
    label.erase(0, label.rfind('.') + 1);  // A parent's scope.
    if (!label.ends_with(wall::Beside::suffix) || !shown.insert(label).second) continue;
    setup.models.push_back(std::make_unique<wall::Beside>(
        label.substr(0, label.size() - wall::Beside::suffix.size())));
  }
}

}  // namespace selvage::components::fire
