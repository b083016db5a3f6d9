// With Z x = w for a wave w, the current is 4 pi i x / eta, and a receiver w' at the distance r
// gets the field -w'^T x exp(ikr) / kr.
#include "rcs/solution.hpp"

#include <numbers>

#include "boundary_elements/direct_solver.hpp"
#include "rcs/impedance_matrix.hpp"

namespace selvage::components::radar {
namespace {

using bem::Tiled;
using Impedances = std::shared_ptr<const ImpedanceMatrix>;

/// Two columns for each direction: V, whose field is along theta, and H, along phi.
Entries waves_from(const Impedances& matrix, const std::vector<Direction>& directions) {
  constexpr double degree = std::numbers::pi / 180;
  const auto waves = std::make_shared<std::vector<Wave>>();
  for (const auto& [theta, phi] : directions) {
    const Vec3 level{std::cos(phi * degree), std::sin(phi * degree), 0};
    const Vec3 towards = level * std::sin(theta * degree) + Vec3{0, 0, std::cos(theta * degree)};
    const Vec3 horizontal{-level[1], level[0], 0};
    waves->insert(waves->end(), {{towards, cross(horizontal, towards)}, {towards, horizontal}});
  }
  return [matrix, waves](int row, int column, MatrixView<Complex> block) {
    matrix->fill_waves(row, std::span(*waves).subspan(column), block);
  };
}

/// From what the V and the H receiver get of each transmitter.
CrossSections cross_sections(const Complex* of_v, const Complex* of_h, double wavenumber) {
  const auto in_dbsm = [wavenumber](const Complex& received) {
    constexpr double least = -300;
    const double area = 4 * std::numbers::pi * std::norm(received / wavenumber);
    return std::max(10 * std::log10(area), least);
  };
  return {in_dbsm(of_v[0]), in_dbsm(of_h[1]), in_dbsm(of_h[0]), in_dbsm(of_v[1])};
}

std::vector<CrossSections> monostatic(const Entries& waves, const Tiled& x, double wavenumber) {
  const auto receive = [waves](int row, int column, std::span<const Complex> currents,
                               bem::Sums& sums) {
    std::vector<Complex> values(2 * currents.size());
    const MatrixView<Complex> both{values.data(), static_cast<int>(currents.size()), 2};
    waves(row, column / 2 * 2, both);
    for (int n = 0; n < both.rows; ++n) {
      sums[0] += both(n, 0) * currents[n];
      sums[1] += both(n, 1) * currents[n];
    }
  };
  const std::vector<bem::Sums> received = bem::sum_columns(x, receive);
  std::vector<CrossSections> all;
  for (std::size_t n = 0; n < received.size(); n += 2)
    all.push_back(cross_sections(received[n].data(), received[n + 1].data(), wavenumber));
  return all;
}

std::vector<CrossSections> bistatic(const Impedances& matrix, const Sweep& receivers,
                                    const Tiled& x, double wavenumber) {
  if (receivers.size() == 0) return {};
  const Tiled far(x.flow(), "far field", {2 * receivers.size(), x.shape().columns, x.shape().tile});
  add_product(1, waves_from(matrix, receivers.directions()), x, far);
  const std::vector<Complex> values = far.gather();
  const MatrixView<const Complex> received{values.data(), far.shape().rows, far.shape().columns};
  std::vector<CrossSections> all;
  for (int j = 0; j < received.columns; j += 2) {
    for (int i = 0; i < received.rows; i += 2)
      all.push_back(cross_sections(&received(i, j), &received(i, j + 1), wavenumber));
  }
  return all;
}

std::vector<SurfaceCurrent> surface_currents(const Conductor& conductor, const Basis& basis,
                                             const Tiled& x) {
  constexpr double impedance_of_space = 376.730313412;
  constexpr Complex unit(0, 4 * std::numbers::pi / impedance_of_space);
  std::vector<double> areas(conductor.mesh.faces.size());
  for (int n = 0; n < basis.elements; ++n) areas[conductor.parents[n]] += basis.triangles[n].area();
  const std::vector<Complex> values = x.gather();
  std::vector<SurfaceCurrent> all(x.shape().columns, SurfaceCurrent(areas.size()));
  auto value = values.begin();
  for (SurfaceCurrent& current : all) {
    for (const Rwg& function : basis.functions) {
      const Complex amperes = unit * *value++;
      for (int half = 0; half < 2 && function[0].face < basis.elements; ++half) {
        const auto [element, corner] = function[half];
        const bem::Triangle& triangle = basis.triangles[element];
        const int face = conductor.parents[element];
        const Vec3 mean =
            (triangle.centre() - triangle.corners[corner]) * ((0.5 - half) / areas[face]);
        for (int axis = 0; axis < 3; ++axis) current[face][axis] += amperes * mean[axis];
      }
    }
  }
  return all;
}

}  // namespace

Solution solve(Flow& flow, const Settings& settings, double frequency) {
  const double wavenumber = wavenumber_of(frequency);
  Basis basis(settings.conductor, wavenumber);
  const bem::DirectSolver solver(flow, settings.solver_at(frequency), basis.balls());
  basis.renumber(solver.order());
  const auto matrix = std::make_shared<const ImpedanceMatrix>(std::move(basis));

  const Entries waves = waves_from(matrix, settings.radars.directions());
  std::vector<Tiled> sides{solver.sides("currents", 2 * settings.radars.size(), waves)};
  if (!settings.currents.empty()) {
    sides.push_back(solver.sides("saved currents", 2 * static_cast<int>(settings.currents.size()),
                                 waves_from(matrix, settings.currents)));
  }
  Solution solution;
  solution.factor_bytes = solver.solve(*matrix, sides);
  solution.residual = solver.residual(*matrix, waves, sides.front());
  solution.monostatic = monostatic(waves, sides.front(), wavenumber);
  solution.bistatic = bistatic(matrix, settings.receivers, sides.front(), wavenumber);
  if (sides.size() > 1)
    solution.currents = surface_currents(settings.conductor, matrix->basis(), sides.back());
  return solution;
}

}  // namespace selvage::components::radar
