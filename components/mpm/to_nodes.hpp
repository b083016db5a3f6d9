// From the particles to the nodes. Each node gathers, so its sums have a fixed order.
#pragma once

#include <selvage/heavy_kernel.hpp>

#include <bit>
#include <utility>

#include "tensor.hpp"
#include "weights.hpp"

namespace selvage::components::solids {

/// Keeps a node without particles from dividing by zero.
inline constexpr double least_amount = 1e-200;

// A core picks the particles in reach without branches, and then weighs them in vectors. A GPU
// takes them one by one. The arithmetic and its order are the same.
#if SELVAGE_ON_GPU
inline constexpr int batch_size = 1;
inline constexpr int vector_size = 1;
#else
inline constexpr int batch_size = 64;
inline constexpr int vector_size = 4;
#endif

/// Those in reach are marked in a mask. If they were packed as they come, the address of each store
/// would wait for the test before it, and on many machines every load for that.
struct Candidates {
  Particle particle[batch_size];
  int step[3][batch_size];
};

template <class Weights>
struct Spread {
  static constexpr HeavyKernel on_gpu{.registers = 128};
  Weights weights;
  Vec3 origin;
  Vec3 inverse_spacing;

  KOKKOS_FUNCTION void operator()(Point node, Bins bins, ParticleIn<Vec3> position,
                                  ParticleIn<Vec3> resolution, ParticleIn<double> mass,
                                  ParticleIn<Vec3> velocity, ParticleIn<double> volume,
                                  ParticleIn<Tensor> stress, Out<double> node_mass,
                                  Out<Vec3> node_velocity, Out<Vec3> force, Out<double> node_volume,
                                  Out<Tensor> mean_stress) const {
    double total_mass = least_amount;
    double total_volume = least_amount;
    Vec3 momentum{};
    Vec3 pull{};
    Vec<double, 6> load{};  // The stress is symmetric.
    around(node, bins, position, resolution, [&](Particle p, double weight, Vec3 gradient) {
      const auto entry = [&](int n) { return volume[p] * stress.component(p, n); };
      const Vec<double, 6> s{entry(0), entry(1), entry(2), entry(4), entry(5), entry(8)};
      total_mass += weight * mass[p];
      total_volume += weight * volume[p];
      momentum += weight * mass[p] * velocity[p];
      load += weight * s;
      pull -= Vec3{dot(gradient, Vec3{s[0], s[1], s[2]}), dot(gradient, Vec3{s[1], s[3], s[4]}),
                   dot(gradient, Vec3{s[2], s[4], s[5]})};
    });
    load *= 1 / total_volume;
    node_mass[node] = total_mass;
    node_velocity[node] = momentum * (1 / total_mass);
    force[node] = pull;
    node_volume[node] = total_volume;
    mean_stress[node] =
        Tensor{load[0], load[1], load[2], load[1], load[3], load[4], load[2], load[4], load[5]};
  }

  /// Calls `visit(particle, weight, gradient)`.
  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void around(const Point& node, const Bins& bins,
                                          const ParticleIn<Vec3>& position,
                                          const ParticleIn<Vec3>& resolution,
                                          const Visit& visit) const {
    const Vec3 here = node.position();
    Candidates candidates;  // Clearing them would take longer than using them.
    int count = 0;
    std::uint64_t in_reach = 0;
    bins.for_each(cells_around<Weights>(node), [&](Int3 cell, Particle p) {
      const int n = batch_size == 1 ? 0 : count++;
      bool is_near = true;
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        candidates.step[axis][n] = node[axis] - cell[axis];
        is_near &= weights.may_reach(position.component(p, axis) - here[axis], axis);
      }
      candidates.particle[n] = p;
      in_reach |= std::uint64_t{is_near} << n;
      if (n + 1 < batch_size) return;
      if (in_reach != 0) weigh(node, candidates, in_reach, position, resolution, visit);
      count = 0;
      in_reach = 0;
    });
    if (batch_size > 1 && in_reach != 0)
      weigh(node, candidates, in_reach, position, resolution, visit);
  }

  template <class Visit>
  KOKKOS_FORCEINLINE_FUNCTION void weigh(const Point& node, const Candidates& candidates,
                                         [[maybe_unused]] std::uint64_t in_reach,
                                         const ParticleIn<Vec3>& position,
                                         const ParticleIn<Vec3>& resolution,
                                         const Visit& visit) const {
#if SELVAGE_ON_GPU
    constexpr int size = 1;
    const auto next = [] { return 0; };
#else
    const int size = std::popcount(in_reach);
    // The first one fills up the last vector.
    const auto next = [&] {
      return std::countr_zero(std::exchange(in_reach, in_reach & (in_reach - 1))) % batch_size;
    };
#endif
    const int padded = (size + vector_size - 1) / vector_size * vector_size;
    Candidates chosen;
    double values[3][batch_size];
    double slopes[3][batch_size];
    for (int n = 0; n < padded; ++n) {
      const int from = next();
      chosen.particle[n] = candidates.particle[from];
      SELVAGE_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        chosen.step[axis][n] = candidates.step[axis][from];
        values[axis][n] = position.component(chosen.particle[n], axis);
      }
    }
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const auto fill = [&](const auto& width_at) {
        for (int n = 0; n < padded; ++n) {
          const double offset =
              in_cells(values[axis][n], origin[axis], node.spacing()[axis]) - node[axis];
          const Factor factor = Weights::factor(offset, chosen.step[axis][n], width_at(n));
          values[axis][n] = factor.value;
          slopes[axis][n] = factor.slope * inverse_spacing[axis];
        }
      };
      if (weights.is_alike) {
        fill([&](int /*n*/) { return weights.widest[axis]; });
      } else {
        fill([&](int n) { return width_of(resolution, chosen.particle[n], axis); });
      }
    }
    for (int n = 0; n < size; ++n) {
      const double across = values[1][n] * values[2][n];
      visit(chosen.particle[n], values[0][n] * across,
            Vec3{slopes[0][n] * across, values[0][n] * slopes[1][n] * values[2][n],
                 values[0][n] * values[1][n] * slopes[2][n]});
    }
  }
};

}  // namespace selvage::components::solids
