/// @file
/// The header that a component includes. Nothing in `selvage::detail` is part of the interface.
#pragma once

#include <selvage/component.hpp>
#include <selvage/detail/refinement_bodies.hpp>
#include <selvage/detail/task_bodies.hpp>
#include <selvage/heavy_kernel.hpp>
