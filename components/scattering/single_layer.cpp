#include "single_layer.hpp"

#include <selvage/math.hpp>
#include <selvage/unroll.hpp>

#include "boundary_elements/far_formula.hpp"
#include "near_field.hpp"

namespace selvage::components::bem {
namespace {

// A triangle's fields are its centre, and then the covariances of its points: xx, yy, zz, xy, yz
// and zx.
constexpr int first_spread = 3;

SELVAGE_FUNCTION double variance_along(const double (&s)[6], double x, double y, double z) {
  return s[0] * x * x + s[1] * y * y + s[2] * z * z +
         2 * (s[3] * x * y + s[4] * y * z + s[5] * z * x);
}

/// The kernel's Taylor series about the two centres, to second order.
struct DistantTriangles {
  static constexpr int fields = 9;
  double k;

  SELVAGE_FUNCTION Parts operator()(Fields test, Fields source) const {
    const double x = test[0] - source[0];
    const double y = test[1] - source[1];
    const double z = test[2] - source[2];
    double spread[6];
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) spread[n] = test[first_spread + n] + source[first_spread + n];
    const double r = ::sqrt(x * x + y * y + z * z);
    const double inverse = 1 / r;
    const double along = variance_along(spread, x, y, z) * inverse * inverse;
    const double quadrupole = (3 * along - (spread[0] + spread[1] + spread[2])) * inverse / 2;
    const double real = (1 + quadrupole * inverse - k * k / 2 * along) * inverse;
    const double imaginary = -k * quadrupole * inverse;
    const double cosine = math::cos(k * r);
    const double sine = math::sin(k * r);
    return {cosine * real - sine * imaginary, sine * real + cosine * imaginary};
  }
};

}  // namespace

std::vector<Ball> SingleLayer::balls_of(const Surface& surface) {
  std::vector<Ball> balls;
  balls.reserve(surface.size());
  for (const Triangle& each : surface) balls.push_back({each.centre(), each.reach()});
  return balls;
}

SingleLayer::SingleLayer(Surface surface, double wavenumber)
    : GalerkinMatrix(balls_of(surface), far_formula(DistantTriangles{wavenumber})),
      surface_(std::move(surface)),
      wavenumber_(wavenumber) {
  for (int n = 0; n < size(); ++n) {
    const Vec3 centre = surface_[n].centre();
    for (int axis = 0; axis < 3; ++axis) {
      field(n, axis) = centre[axis];
      for (const Vec3& corner : surface_[n].corners) {
        const Vec3 offset = corner - centre;
        field(n, first_spread + axis) += offset[axis] * offset[axis] / 12;
        field(n, first_spread + 3 + axis) += offset[axis] * offset[(axis + 1) % 3] / 12;
      }
    }
  }
}

Complex SingleLayer::near_entry(int row, int column) const {
  if (row == column) return mean_within(surface_[row], wavenumber_);
  if (std::pair(surface_[column].radius(), column) < std::pair(surface_[row].radius(), row))
    std::swap(row, column);
  return mean_between(surface_[row], surface_[column], wavenumber_);
}

void SingleLayer::integrate(std::span<NearEntry> entries) const {
  for (NearEntry& entry : entries) {
    const Complex value = near_entry(entry.row, entry.column);
    entry.value = {value.real(), value.imag()};
  }
}

void SingleLayer::fill_wave(int row, Vec3 wave, int count, double* __restrict parts) const {
  const Fields first = fields(row);
  for (std::ptrdiff_t n = 0; n < count; ++n) {
    const Fields own = first + n;
    double spread[6];
    SELVAGE_UNROLL
    for (int part = 0; part < 6; ++part) spread[part] = own[first_spread + part];
    const double size = 1 - variance_along(spread, wave[0], wave[1], wave[2]) / 2;
    const double phase = wave[0] * own[0] + wave[1] * own[1] + wave[2] * own[2];
    parts[2 * n] = size * math::cos(phase);
    parts[2 * n + 1] = size * math::sin(phase);
  }
}

void SingleLayer::fill_waves(int row, std::span<const Vec3> directions,
                             MatrixView<Complex> block) const {
  for (int j = 0; j < block.columns && block.rows > 0; ++j)
    fill_wave(row, -wavenumber_ * directions[j], block.rows,
              reinterpret_cast<double*>(&block(0, j)));
}

}  // namespace selvage::components::bem
