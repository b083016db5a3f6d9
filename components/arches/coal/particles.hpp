// Particles as fields, by the direct quadrature method of moments. docs/physics/arches-coal.md is
// the manual.
#pragma once

#include "arches/models/models.hpp"

namespace selvage::components::fire {

/// The <DQMOM>, if there is one. Add it before the models that read the particles.
void add_particles(const Input& arches, Setup& setup);
void add_particle_properties(Catalogue& catalogue);
void add_coal_sources(Catalogue& catalogue);

}  // namespace selvage::components::fire
