#pragma once

#include "solver/matrix.hpp"

namespace selvage::solver {

/// Declares one V-cycle for A z = r from z = 0, and returns z. As a map from r to z it is symmetric
/// and positive, which conjugate gradients need.
CellField<double> v_cycle(std::span<MultigridLevel> hierarchy, const Matrix& matrix,
                          const std::string& name, const CellField<double>& r);

}  // namespace selvage::solver
