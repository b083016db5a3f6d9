#include "single_layer.hpp"

#include <selvage/math.hpp>
#include <selvage/unroll.hpp>

#include "near_field.hpp"

namespace selvage::components::bem {
namespace {

using Spread = std::array<double, 6>;

double variance_along(const Spread& s, double x, double y, double z) {
  return s[0] * x * x + s[1] * y * y + s[2] * z * z +
         2 * (s[3] * x * y + s[4] * y * z + s[5] * z * x);
}

/// Real and imaginary parts in turn, which a vector loop can store.
double* parts_of(MatrixView<Complex> block, int column) {
  return reinterpret_cast<double*>(&block(0, column));
}

}  // namespace

SingleLayer::SingleLayer(Surface surface, double wavenumber)
    : surface_(std::move(surface)), wavenumber_(wavenumber) {
  for (const Triangle& triangle : surface_) {
    const Vec3 centre = triangle.centre();
    Spread spread{};
    for (const Vec3& corner : triangle.corners) {
      const Vec3 offset = corner - centre;
      for (int axis = 0; axis < 3; ++axis) {
        spread[axis] += offset[axis] * offset[axis] / 12;
        spread[3 + axis] += offset[axis] * offset[(axis + 1) % 3] / 12;
      }
    }
    for (int n = 0; n < 3; ++n) centres_[n].push_back(centre[n]);
    for (int n = 0; n < 6; ++n) spreads_[n].push_back(spread[n]);
    reaches_.push_back(reach(triangle));
  }
}

/// The kernel's Taylor series about the two centres, to second order. Returns how many of the
/// triangles are too near for that.
int SingleLayer::fill_as_distant(int row, int column, int count, double* __restrict parts) const {
  const double k = wavenumber_;
  int near = 0;
  for (std::ptrdiff_t n = 0; n < count; ++n) {
    const std::ptrdiff_t i = row + n;
    const double x = centres_[0][i] - centres_[0][column];
    const double y = centres_[1][i] - centres_[1][column];
    const double z = centres_[2][i] - centres_[2][column];
    Spread spread;
    SELVAGE_UNROLL
    for (int part = 0; part < 6; ++part) spread[part] = spreads_[part][i] + spreads_[part][column];
    const double r = std::sqrt(x * x + y * y + z * z);
    near += r <= reaches_[i] + reaches_[column] ? 1 : 0;

    const double inverse = 1 / r;
    const double along = variance_along(spread, x, y, z) * inverse * inverse;
    const double quadrupole = (3 * along - (spread[0] + spread[1] + spread[2])) * inverse / 2;
    const double real = (1 + quadrupole * inverse - k * k / 2 * along) * inverse;
    const double imaginary = -k * quadrupole * inverse;
    const double cosine = math::cos(k * r);
    const double sine = math::sin(k * r);
    parts[2 * n] = cosine * real - sine * imaginary;
    parts[2 * n + 1] = sine * real + cosine * imaginary;
  }
  return near;
}

Complex SingleLayer::near_entry(int row, int column) const {
  if (row == column) return mean_within(surface_[row], wavenumber_);
  if (std::pair(reaches_[column], column) < std::pair(reaches_[row], row)) std::swap(row, column);
  return mean_between(surface_[row], surface_[column], wavenumber_);
}

void SingleLayer::fill(int row, int column, MatrixView<Complex> block) const {
  const auto centre = [&](int n) { return Vec3{centres_[0][n], centres_[1][n], centres_[2][n]}; };
  for (int j = 0; j < block.columns && block.rows > 0; ++j) {
    int near = fill_as_distant(row, column + j, block.rows, parts_of(block, j));
    for (int i = 0; i < block.rows && near > 0; ++i) {
      if (length(centre(row + i) - centre(column + j)) > reaches_[row + i] + reaches_[column + j])
        continue;
      block(i, j) = near_entry(row + i, column + j);
      --near;
    }
  }
}

void SingleLayer::fill_wave(int row, Vec3 wave, int count, double* __restrict parts) const {
  for (std::ptrdiff_t n = 0; n < count; ++n) {
    const std::ptrdiff_t i = row + n;
    Spread spread;
    SELVAGE_UNROLL
    for (int part = 0; part < 6; ++part) spread[part] = spreads_[part][i];
    const double size = 1 - variance_along(spread, wave[0], wave[1], wave[2]) / 2;
    const double phase =
        wave[0] * centres_[0][i] + wave[1] * centres_[1][i] + wave[2] * centres_[2][i];
    parts[2 * n] = size * math::cos(phase);
    parts[2 * n + 1] = size * math::sin(phase);
  }
}

void SingleLayer::fill_waves(int row, std::span<const Vec3> directions,
                             MatrixView<Complex> block) const {
  for (int j = 0; j < block.columns && block.rows > 0; ++j)
    fill_wave(row, -wavenumber_ * directions[j], block.rows, parts_of(block, j));
}

}  // namespace selvage::components::bem
