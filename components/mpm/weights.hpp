// How much a particle has to do with a *row*: the four nodes along x around its cell, at one y and
// z.
#pragma once

#include "mpm/domains.hpp"

namespace selvage::components::solids {

using detail::mpm::Factor;
using detail::mpm::nodes_around;
using detail::mpm::Row;
using detail::mpm::Width;

struct RowWeights {
  Row value;
  Row slope[3];  ///< By the particle's position. Around an axis, the last is the weight over the
                 ///< radius.

  SELVAGE_FUNCTION Row along(const Vec3& v) const {
    return v[0] * slope[0] + v[1] * slope[1] + v[2] * slope[2];
  }
};

/// Those of plain GIMP, whose factors along x are kept apart, which saves work.
struct SeparableWeights {
  Row value;
  detail::mpm::FactorOf<Row> x;
  Vec3 across;  ///< What each slope has besides its factor along x.

  SELVAGE_FUNCTION Row along(const Vec3& v) const {
    return (v[0] * across[0]) * x.slope + (v[1] * across[1] + v[2] * across[2]) * x.value;
  }
};

/// The views of where a material's particles are and how far they extend.
struct Sites {
  ParticleIn<Vec3> position;
  Optional<ParticleIn<Vec3>> resolution;
  Optional<ParticleIn<Tensor>> domain;
};

/// One particle of those, in cells.
struct Site {
  Int3 cell;
  Vec3 place;
  Width widths[3];
  Tensor domain;
};

class Weights {
 public:
  Weights(const Method& method, const Substance& substance, const Grid& grid)
      : gimp_{grid.origin, grid.spacing, {}, {}},
        kind_(method.interpolator),
        reach_(method.reach()),
        is_axisymmetric_(method.is_axisymmetric),
        is_alike_(!substance.burns) {
    for (const Body& body : substance.bodies) {
      is_alike_ =
          is_alike_ && body.is_plain() && body.resolution == substance.bodies.front().resolution;
      for (int axis = 0; axis < 3; ++axis) {
        const double inverse = body.is_plain() ? body.resolution[axis] : 1;
        if (0.5 / inverse > gimp_.widest[axis].half) gimp_.widest[axis] = {0.5 / inverse, inverse};
      }
    }
    for (int axis = 0; axis < 3; ++axis) {
      gimp_.inverse_spacing[axis] = 1 / grid.spacing[axis];
      range_[axis] =
          (is_plain_gimp() ? 1.000001 + gimp_.widest[axis].half : 3) * grid.spacing[axis];
    }
  }

  /// The weights of the particles' domains, whatever the interpolator is.
  Weights of_domains() const {
    Weights weights = *this;
    weights.kind_ = Interpolator::cpdi;
    weights.range_ = 3 * gimp_.spacing;
    return weights;
  }

  constexpr const detail::mpm::Gimp& gimp() const { return gimp_; }
  constexpr bool is_plain_gimp() const { return kind_ == Interpolator::gimp && !is_axisymmetric_; }
  constexpr bool is_axisymmetric() const { return is_axisymmetric_; }
  constexpr int reach() const { return reach_; }
  Halo halo() const { return halo::all(reach_); }

  /// The declarations for `Sites`.
  auto resolution_of(const Variables& own) const {
    return only_if(kind_ == Interpolator::gimp && !is_alike_, reads(own.resolution));
  }
  auto domain_of(const Variables& own) const {
    return only_if(kind_ >= Interpolator::cpdi, reads(own.domain));
  }

  /// A quick test, for a distance across the row.
  SELVAGE_FUNCTION bool may_reach(double distance, int axis) const {
    return std::abs(distance) < range_[axis];
  }

  SELVAGE_FUNCTION Vec3 place_of(const Vec3& position) const {
    Vec3 place{};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) place[axis] = gimp_.in_cells(position[axis], axis);
    return place;
  }

  SELVAGE_FUNCTION Site site_of(Int3 cell, Particle p, const Sites& sites) const {
    // What may be absent comes first, so that no branch parts the other loads.
    Site site{cell,
              {},
              {gimp_.width_of(sites.resolution, p, 0), gimp_.width_of(sites.resolution, p, 1),
               gimp_.width_of(sites.resolution, p, 2)},
              sites.domain.value_or(p, Tensor{})};
    site.place = place_of(sites.position[p]);
    return site;
  }

  /// For the row at these indices. Returns false if all would be zero.
  SELVAGE_FUNCTION bool weigh(const Site& site, int j, int k, RowWeights& weights) const {
    if (kind_ >= Interpolator::cpdi) return weigh_corners(site, j, k, weights);
    const Factor y = factor_of(site, 1, j);
    const Factor z = factor_of(site, 2, k);
    if (is_zero(y) || is_zero(z)) return false;
    const Row offsets = site.place[0] - nodes_around(site.cell[0]);
    detail::mpm::FactorOf<Row> x{{0, 1 - offsets[1], 1 + offsets[2], 0}, {0, -1, 1, 0}};
    if (kind_ == Interpolator::gimp) x = detail::mpm::gimp_factor(offsets, site.widths[0]);
    Row& value = x.value;
    Row& slope = x.slope;
    const double across = y.value * z.value;
    weights.slope[2] = (y.value * z.slope * gimp_.inverse_spacing[2]) * value;
    if (is_axisymmetric_) {
      weights.slope[2] = (across * gimp_.inverse_spacing[0]) * around_axis(site, value, slope);
    }
    weights.value = across * value;
    weights.slope[0] = (across * gimp_.inverse_spacing[0]) * slope;
    weights.slope[1] = (y.slope * z.value * gimp_.inverse_spacing[1]) * value;
    return true;
  }

  SELVAGE_FUNCTION bool weigh(const Site& site, int j, int k, SeparableWeights& weights) const {
    // One vector holds the factors of y and z.
    const auto both = [](double y, double z) { return Row(y, z, y, z); };
    const auto [value, slope] = detail::mpm::gimp_factor(
        both(site.place[1], site.place[2]) - both(j, k),
        detail::mpm::WidthOf<Row>{both(site.widths[1].half, site.widths[2].half),
                                  both(site.widths[1].inverse, site.widths[2].inverse)});
    const Vec3& inverse = gimp_.inverse_spacing;
    const double across = value[0] * value[1];
    weights.x =
        detail::mpm::gimp_factor(site.place[0] - nodes_around(site.cell[0]), site.widths[0]);
    weights.value = across * weights.x.value;
    weights.across = {across * inverse[0], slope[0] * value[1] * inverse[1],
                      value[0] * slope[1] * inverse[2]};
    return true;
  }

  /// The linear weights of a point near a particle of this cell.
  SELVAGE_FUNCTION Row linear_row(const Vec3& place, Int3 cell, int j, int k) const {
    const auto hat = [](double offset) { return math::max(1 - std::abs(offset), 0); };
    const double across =
        hat(place[1] - j) * (is_axisymmetric_ ? in_plane(k - cell[2]).value : hat(place[2] - k));
    return across * positive_part(1 - abs(place[0] - nodes_around(cell[0])));
  }

  /// Calls `visit(node, weight, gradient)` for the nodes that the particle reaches.
  template <class Visit>
  SELVAGE_FUNCTION void for_each_node(const Site& site, const Visit& visit) const {
    for (int k = site.cell[2] + 1 - reach_; k <= site.cell[2] + reach_; ++k) {
      for (int j = site.cell[1] + 1 - reach_; j <= site.cell[1] + reach_; ++j) {
        RowWeights w;
        if (!weigh(site, j, k, w)) continue;
        SELVAGE_UNROLL
        for (int n = 0; n < 4; ++n) {
          if (w.value[n] == 0 && w.slope[0][n] == 0 && w.slope[1][n] == 0 && w.slope[2][n] == 0)
            continue;
          visit(Int3{site.cell[0] - 1 + n, j, k}, w.value[n],
                Vec3{w.slope[0][n], w.slope[1][n], w.slope[2][n]});
        }
      }
    }
  }

  /// Interpolates a field of the nodes.
  SELVAGE_FUNCTION double value_of(const Site& site, const In<double>& field) const {
    if (is_plain_gimp())
      return gimp_.sample(site.cell, site.place, site.widths, field, field).value[0];
    double total = 0;
    for_each_node(site,
                  [&](Int3 node, double weight, Vec3 /*slope*/) { total += weight * field[node]; });
    return total;
  }

  /// The weight for one node, from the cells around it.
  SELVAGE_FUNCTION double weight_at(const Site& site, Int3 node) const {
    RowWeights w;
    return weigh(site, node[1], node[2], w) ? w.value[node[0] + 1 - site.cell[0]] : 0;
  }
  SELVAGE_FUNCTION Box cells_around(Int3 node) const {
    return {node - Int3::filled(reach_), node + Int3::filled(reach_)};
  }

 private:
  SELVAGE_FUNCTION static bool is_zero(Factor factor) {
    return factor.value == 0 && factor.slope == 0;
  }
  /// Around an axis, the two planes of nodes share a particle equally.
  SELVAGE_FUNCTION static Factor in_plane(int step) {
    return {step == 0 || step == 1 ? 0.5 : 0, 0};
  }

  SELVAGE_FUNCTION Factor factor_of(const Site& site, int axis, int node) const {
    const double offset = site.place[axis] - node;
    const int step = node - site.cell[axis];
    if (is_axisymmetric_ && axis == 2) return in_plane(step);
    if (kind_ == Interpolator::gimp) return detail::mpm::gimp_factor(offset, site.widths[axis]);
    // The slope jumps at the node, so the cell decides and not the rounding of the offset.
    if (step == 0) return {1 - offset, -1};
    return step == 1 ? Factor{1 + offset, 1} : Factor{};
  }

  SELVAGE_FUNCTION double radius_of(double place) const {
    return place + gimp_.origin[0] * gimp_.inverse_spacing[0];
  }

  /// Returns the weights over the radius. GIMP weighs its averages by the radius, and cuts the
  /// particle off at the axis.
  SELVAGE_FUNCTION Row around_axis(const Site& site, Row& value, Row& slope) const {
    const double radius = radius_of(site.place[0]);
    if (kind_ == Interpolator::linear) return value * (1 / radius);
    const double inner = math::max(radius - site.widths[0].half, 0);
    const double outer = radius + site.widths[0].half;
    const double scale = 2 / ((outer - inner) * (outer + inner));
    // The parts between each node and the next. Nothing cancels, so that a sliver has a weight in
    // proportion to its slope.
    const Row nodes = nodes_around(site.cell[0]) + radius_of(0);
    const Row below = positive_part(inner - nodes);
    const Row above = positive_part(nodes + 1 - outer);
    const Row length = positive_part(1 - below - above);
    const Row up = below + 0.5 * length;  // to its middle, from each of the two
    const Row down = above + 0.5 * length;
    const Row middle = nodes + up;
    const Row share = scale * length;
    const Row spread = length * length * (1.0 / 12);
    const auto next = [](const Row& row) { return Row(0, row[0], row[1], row[2]); };
    value = share * (down * middle - spread) + next(share * (up * middle + spread));
    slope = next(share * middle) - share * middle;
    return share * down + next(share * up);
  }

  SELVAGE_FUNCTION bool weigh_corners(const Site& site, int j, int k, RowWeights& weights) const {
    const bool is_tetrahedron = kind_ == Interpolator::cpti;
    const Tensor& domain = site.domain;
    const auto misses = [&](int axis, int node) {
      const Vec3 edges = column_of(transposed(domain), axis);
      const double extent = std::abs(edges[0]) + std::abs(edges[1]) + std::abs(edges[2]);
      return std::abs(site.place[axis] - node) >= 1 + (is_tetrahedron ? 0.75 : 0.5) * extent;
    };
    if (misses(1, j) || (is_axisymmetric_ ? is_zero(in_plane(k - site.cell[2])) : misses(2, k)))
      return false;
    const int corners = is_tetrahedron ? 4 : 8;
    RowWeights sums{};  // with slopes along the edges
    for (int n = 0; n < corners; ++n) {
      const Corner corner = corner_of(n, is_tetrahedron);
      const Row row = linear_row(site.place + product(domain, corner.offset), site.cell, j, k);
      sums.value += row;
      SELVAGE_UNROLL
      for (int edge = 0; edge < 3; ++edge) sums.slope[edge] += corner.slope[edge] * row;
    }
    const Tensor dual = transposed(inverse_transposed(domain));
    weights.value = sums.value * (1.0 / corners);
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      weights.slope[axis] = sums.along(column_of(dual, axis) * gimp_.inverse_spacing[axis]);
    if (is_axisymmetric_)
      weights.slope[2] = weights.value * (gimp_.inverse_spacing[0] / radius_of(site.place[0]));
    return true;
  }

  detail::mpm::Gimp gimp_;
  Vec3 range_{};
  Interpolator kind_;
  int reach_;
  bool is_axisymmetric_;
  bool is_alike_;
};

}  // namespace selvage::components::solids
