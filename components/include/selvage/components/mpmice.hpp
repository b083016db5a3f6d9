/// @file
/// Solids in fluids, with models of your own. Link to `Selvage::components`.
#pragma once

#include <selvage/components/ice.hpp>
#include <selvage/components/mpm.hpp>

namespace selvage::components {

///@{
/// The components of these names, with these material models and reactions.
ComponentType mpmice(const solids::Models& solids, const fluids::Models& models);
ComponentType rmpmice(const solids::Models& solids, const fluids::Models& models);
///@}

}  // namespace selvage::components
