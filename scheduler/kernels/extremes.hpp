#pragma once

#include <selvage/refinement.hpp>

namespace selvage {

/// It reads a field of one double or of three, and computes a `Min` and a `Max` of that type.
detail::KernelCall extremes_kernel(int components);

}  // namespace selvage
