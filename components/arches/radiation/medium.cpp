#include "arches/radiation/properties.hpp"

namespace selvage::components::fire {
namespace optics {
namespace {

struct AddCoefficients {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> open, PerMaterial<In<double>> parts,
                                  Out<double> total) const {
    double sum = 0;
    for (int n = 0; n < parts.size(); ++n) sum += parts(p, n);
    total[p] = Openings{open[p]}.is_open() ? sum : 1;
  }
};

/// The table starts with the emissivity beyond the edges, which have no zone.
struct SetEmissivity {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, InTable<0> emissivities, In<std::int32_t> zone,
                                  Out<double> total) const {
    total[p] = emissivities[zone[p] + 1];
  }
};

double emissivity_of(const std::optional<BoundaryCondition>& given) {
  if (!given) return 1;
  given->entry.choice("@var", {"Dirichlet", "ForcedDirichlet"});
  const auto emissivity = given->value<double>();
  if (!(emissivity >= 0) || emissivity > 1)
    given->entry.fail("this value is the wall's emissivity", "Use 0 to 1");
  return emissivity;
}

class TotalExtinction final : public Property {
 public:
  TotalExtinction(const RadiatingMedium& medium, std::string condition)
      : label_(medium.total), condition_(std::move(condition)), parts_(medium.particles) {
    parts_.push_back(medium.gas);
    if (medium.scattering) parts_.push_back(*medium.scattering);
  }

  void describe(RadiatingMedium& /*medium*/) const override {}

 private:
  void compute(Stage& stage) const override {
    const auto parts = stage.read_all(parts_);
    const CellField<double> total = stage.renew(label_, once(stage), region::all());
    stage.tasks.kernel("total extinction", AddCoefficients{}, reads(openings()), parts,
                       computes(total));
    std::vector<double> emissivities{1};
    for (const Zone& zone : stage.domain.zones())
      emissivities.push_back(emissivity_of(stage.domain.find_condition(zone, condition_)));
    stage.tasks.kernel("side", SetEmissivity{}, on(region::extra()),
                       reads(constants("emissivities", emissivities)), reads(zone_numbers()),
                       computes(total));
  }

  std::string label_;
  std::string condition_;
  std::vector<std::string> parts_;
};

}  // namespace
}  // namespace optics

RadiatingMedium radiating_medium(const Input& source, Setup& setup, bool scatters) {
  RadiatingMedium medium;
  for (const auto& model : setup.models) {
    const auto* property = dynamic_cast<const optics::Property*>(model.get());
    const std::string gas = medium.gas;
    if (property != nullptr) property->describe(medium);
    if (!gas.empty() && gas != medium.gas)
      source.fail("both '" + gas + "' and '" + medium.gas + "' give the gas's absorption",
                  "Remove one model");
  }
  if (medium.gas.empty()) {
    source.fail("no model gives the gas's absorption",
                "Add a <model> of the type gasRadProperties to <PropertyModelsV2>");
  }
  if (scatters) medium.scattering = setup.use(label::scattering, source);

  std::optional<Input> named = source.find_child("abskt");
  if (!named) named = source.find_child("abskg");
  const std::string name = named ? named->get<std::string>("@label") : "abskt";
  // A second source, or the gas itself, may have taken the name.
  medium.total =
      setup.provides(name) ? ".extinction for " + source.get<std::string>("@label") : name;
  setup.provide(medium.total, Beyond::extra_cells);
  setup.models.push_back(std::make_unique<optics::TotalExtinction>(medium, name));
  return medium;
}

void add_radiation(Catalogue& catalogue) {
  catalogue.properties.add("gasRadProperties", optics::gas_absorption)
      .add("radiation_properties", optics::older_gas_absorption)
      .add("cloudBenchmark", optics::cloud_benchmark)
      .add("partRadProperties", optics::particle_absorption);
  catalogue.sources.add("do_radiation", optics::discrete_ordinates);
}

}  // namespace selvage::components::fire
