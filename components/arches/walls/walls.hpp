// Heat transfer at walls, and deposits of ash. docs/physics/arches-walls.md is the manual.
#pragma once

#include "arches/models/models.hpp"

namespace selvage::components::fire {

void add_wall_models(Catalogue& catalogue);
/// <WallHT> and the intrusions' <area_model>s. They come after all other models.
void add_walls(const Input& arches, Setup& setup);

namespace wall {
std::unique_ptr<Model> area_factors(Setup& setup);
std::unique_ptr<Model> heat_transfer(const Input& block, Setup& setup);
std::unique_ptr<Source> convection(const Input& block, Setup& setup);
std::unique_ptr<Model> heat_flux(const Input& block, Setup& setup);
std::unique_ptr<Model> steady_temperature(const Input& block, Setup& setup);
std::unique_ptr<Model> deposition_rate(const Input& block, Setup& setup);
std::unique_ptr<Model> deposition_velocity(const Input& block, Setup& setup);
std::unique_ptr<Model> deposition_enthalpy(const Input& block, Setup& setup);
std::unique_ptr<Model> flow_rates(const Input& block, Setup& setup);
}  // namespace wall

}  // namespace selvage::components::fire
