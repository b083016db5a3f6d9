#include "arches/models/models.hpp"
#include "arches/coal/particles.hpp"
#include "arches/models/gas_models.hpp"
#include "arches/radiation/medium.hpp"
#include "arches/rays/rays.hpp"
#include "arches/walls/walls.hpp"

namespace selvage::components::fire {
namespace {

Catalogue shipped_models() {
  Catalogue catalogue;
  catalogue.properties.add("heat_loss", heat_loss);
  add_given_sources(catalogue);
  add_gas_models(catalogue);
  add_radiation(catalogue);
  add_ray_tracing(catalogue);
  add_wall_models(catalogue);
  add_particle_properties(catalogue);
  add_coal_sources(catalogue);
  return catalogue;
}

/// The elements of an optional list that name a model which exists.
std::vector<Input> listed(const Input& parent, const char* list, const char* tag,
                          const std::vector<std::string>& known) {
  const std::optional<Input> block = parent.find_child(list);
  std::vector<Input> all = block ? block->children(tag) : std::vector<Input>{};
  for (const Input& each : all) {
    const auto type = each.get<std::string>("@type");
    const auto is_meant = [&](const std::string& name) { return is_mistyped(type, name); };
    if (std::ranges::none_of(known, is_meant)) parent.refuse(list, "the model '" + type + "'");
  }
  return all;
}

}  // namespace

void add_models(const Input& arches, Setup& setup) {
  const Catalogue catalogue = shipped_models();
  const auto add = [&](const Models& models, const char* list, const char* tag) {
    for (const Input& each : listed(arches, list, tag, models.names())) {
      std::unique_ptr<Model> model = models.make(each, setup);
      setup.models.push_back(std::move(model));
    }
  };
  add_particles(arches, setup);
  add(catalogue.particles, "ParticleModels", "model");
  add(catalogue.properties, "PropertyModels", "model");
  add(catalogue.properties, "PropertyModelsV2", "model");
  add(catalogue.utilities, "Utilities", "utility");
  add_calculators(arches, setup);
  read_turbulence_models(arches, setup);
  if (const std::optional<Input> equations = arches.find_child("TransportEqns")) {
    for (const Input& each : listed(*equations, "Sources", "src", catalogue.sources.names())) {
      setup.sources.push_back(catalogue.sources.make(each, setup));
      for (const std::string& rate : setup.sources.back()->rates) setup.provide(rate);
    }
  }
  add_walls(arches, setup);
}

}  // namespace selvage::components::fire
