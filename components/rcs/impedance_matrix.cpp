#include "rcs/impedance_matrix.hpp"

#include <numbers>
#include <unordered_map>

#include "boundary_elements/integrals.hpp"
#include "rcs/absorbers.hpp"
#include "rcs/pair_integrals.hpp"
#include "rcs/phasor.hpp"

namespace selvage::components::radar {
namespace {

/// A pair of triangles serves up to nine entries.
class ElementCache {
 public:
  explicit ElementCache(const bem::Surface& triangles) : triangles_(&triangles) {}

  Complex between(HalfEdge one, HalfEdge other) {
    if (other.face < one.face) std::swap(one, other);
    const auto [entry, is_new] = matrices_.try_emplace(std::int64_t{one.face} << 32 | other.face);
    if (is_new) entry->second = integrate(one.face, other.face);
    return entry->second[one.corner][other.corner];
  }

 private:
  ElementMatrix integrate(int row, int column) const {
    const bem::Triangle& first = (*triangles_)[row];
    const bem::Triangle& second = (*triangles_)[column];
    const bool is_swapped = second.radius() < 0.999 * first.radius();
    const ElementMatrix found =
        is_swapped ? element_matrix(second, first) : element_matrix(first, second);
    ElementMatrix matrix;
    for (int p = 0; p < 3; ++p) {
      for (int q = 0; q < 3; ++q) {
        matrix[p][q] = is_swapped ? found[q][p] : found[p][q];
        if (row == column) matrix[p][q] = (found[p][q] + found[q][p]) / 2.0;
      }
    }
    return matrix;
  }

  const bem::Surface* triangles_;
  std::unordered_map<std::int64_t, ElementMatrix> matrices_;
};

}  // namespace

Basis::Basis(const Conductor& conductor, double wavenumber)
    : triangles(conductor.elements.surface()),
      elements(static_cast<int>(triangles.size())),
      functions(conductor.functions) {
  const bem::Surface absorbers = absorbers_in(conductor, 2 * std::numbers::pi / wavenumber);
  triangles.insert(triangles.end(), absorbers.begin(), absorbers.end());
  for (int face = elements; face < std::ssize(triangles); face += 2)
    functions.push_back({{{face, 0}, {face + 1, 0}}});
  for (bem::Triangle& triangle : triangles) {
    for (Vec3& corner : triangle.corners) corner = corner * wavenumber;
  }
}

std::vector<Ball> Basis::balls() const {
  std::vector<Ball> all;
  all.reserve(functions.size());
  for (const auto& [from, to] : functions) {
    const bem::Triangle& one = triangles[from.face];
    const bem::Triangle& other = triangles[to.face];
    all.push_back(
        {(one.centre() + other.centre()) * 0.5, 0.501 * bem::length(one.centre() - other.centre()) +
                                                    std::max(one.reach(), other.reach())});
  }
  return all;
}

void Basis::renumber(std::span<const int> order) {
  const std::vector<Rwg> before = functions;
  std::ranges::transform(order, functions.begin(), [&](int index) { return before[index]; });
}

ImpedanceMatrix::ImpedanceMatrix(Basis basis)
    : GalerkinMatrix(basis.balls(), distant_functions()), basis_(std::move(basis)) {
  for (int n = 0; n < size(); ++n) {
    int number = 0;
    for (int half = 0; half < 2; ++half) {
      const auto [face, corner] = basis_.functions[n][half];
      const bem::Triangle& triangle = basis_.triangles[face];
      for (const auto& [place, weight] : bem::three_points(triangle)) {
        const Vec3 current = (place - triangle.corners[corner]) * (weight * (0.5 - half));
        for (const double value : place.values) field(n, number++) = value;
        for (const double value : current.values) field(n, number++) = value;
      }
    }
  }
}

void ImpedanceMatrix::integrate(std::span<bem::NearEntry> entries) const {
  ElementCache cache(basis_.triangles);
  for (bem::NearEntry& entry : entries) {
    const auto& [from, to] = basis_.functions[entry.row];
    const auto& [source, sink] = basis_.functions[entry.column];
    const Complex value = (cache.between(from, source) + cache.between(to, sink)) -
                          (cache.between(from, sink) + cache.between(to, source));
    // An absorber's load cancels its reactance, and equals its resistance of radiation.
    const bool is_loaded = entry.row == entry.column && from.face >= basis_.elements;
    entry.value =
        is_loaded ? bem::Parts{0, 2 * value.imag()} : bem::Parts{value.real(), value.imag()};
  }
}

void ImpedanceMatrix::fill_wave(int row, Wave wave, int count, double* __restrict parts) const {
  const bem::Fields first = fields(row);
  for (std::ptrdiff_t n = 0; n < count; ++n) {
    const bem::Fields own = first + n;
    const auto along = [&](const Vec3& direction, int at) {
      return direction[0] * own[at] + direction[1] * own[at + 1] + direction[2] * own[at + 2];
    };
    bem::Parts sum{0, 0};
    SELVAGE_UNROLL
    for (int point = 0; point < points_of_function; ++point) {
      const bem::Parts phase = phasor(-along(wave.towards, point * fields_of_point));
      const double current = along(wave.field, point * fields_of_point + 3);
      sum = {sum.real + current * phase.real, sum.imaginary + current * phase.imaginary};
    }
    parts[2 * n] = sum.real;
    parts[2 * n + 1] = sum.imaginary;
  }
}

void ImpedanceMatrix::fill_waves(int row, std::span<const Wave> waves,
                                 MatrixView<Complex> block) const {
  for (int j = 0; j < block.columns && block.rows > 0; ++j)
    fill_wave(row, waves[j], block.rows, reinterpret_cast<double*>(&block(0, j)));
}

}  // namespace selvage::components::radar
