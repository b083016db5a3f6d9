// The shipped models. Each group adds its own to the lists from which the input chooses.
#pragma once

#include "arches/flow.hpp"
#include "reading.hpp"

namespace selvage::components::fire {

struct Catalogue {
  Sources sources;    ///< For the <src>s of <Sources>.
  Models properties;  ///< For the <model>s of <PropertyModels> and <PropertyModelsV2>.
  Models particles;   ///< For those of <ParticleModels>.
  Models utilities;   ///< For the <utility>s of <Utilities>.
};

void add_given_sources(Catalogue& catalogue);

}  // namespace selvage::components::fire
