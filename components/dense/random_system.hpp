#pragma once

#include <selvage/dense.hpp>
#include <selvage/random.hpp>

#include <cmath>

namespace selvage::components {

/// Entries whose parts are uniform between -1 and 1, and depend only on their place and the seed.
/// `diagonal` is added to the real parts on the diagonal.
template <class T>
void fill_randomly(const TiledMatrix<T>& matrix, std::int64_t seed, double diagonal = 0) {
  const bool is_symmetric = matrix.shape().is_symmetric;
  matrix.fill([=](int first_row, int first_column, MatrixView<T> tile) {
    for (int j = 0; j < tile.columns; ++j) {
      for (int i = 0; i < tile.rows; ++i) {
        const int row = first_row + i;
        const int column = first_column + j;
        Random random(is_symmetric && row < column ? Int3{column, row, 0} : Int3{row, column, 0},
                      seed);
        const double real = 2 * random.uniform() - 1 + (row == column ? diagonal : 0);
        if constexpr (std::floating_point<T>) {
          tile(i, j) = static_cast<T>(real);
        } else {
          tile(i, j) = {real, 2 * random.uniform() - 1};
        }
      }
    }
  });
}

}  // namespace selvage::components
