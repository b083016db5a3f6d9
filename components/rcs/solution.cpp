// With Z x = w for a wave w, the current is 4 pi i x / eta, and a receiver w' at the distance r
// gets the field -w'^T x exp(ikr) / kr.
#include "rcs/solution.hpp"

#include <numbers>
#include <thread>

#include "boundary_elements/direct_solver.hpp"
#include "boundary_elements/text.hpp"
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

Solution solve_once(Flow& flow, const Settings& settings, double wavenumber,
                    const bem::SolverSettings& method, const std::string& name) {
  Basis basis(settings.conductor, wavenumber);
  const bem::DirectSolver solver(flow, method, basis.balls());
  basis.renumber(solver.order());
  const auto matrix = std::make_shared<const ImpedanceMatrix>(std::move(basis));

  const Entries waves = waves_from(matrix, settings.radars.directions());
  std::vector<Tiled> sides{solver.sides("currents", 2 * settings.radars.size(), waves)};
  if (!settings.currents.empty()) {
    sides.push_back(solver.sides("saved currents", 2 * static_cast<int>(settings.currents.size()),
                                 waves_from(matrix, settings.currents)));
  }
  Solution solution;
  solution.factor_bytes = solver.solve(*matrix, sides, name);
  solution.residual = solver.residual(*matrix, waves, sides.front());
  solution.monostatic = monostatic(waves, sides.front(), wavenumber);
  solution.bistatic = bistatic(matrix, settings.receivers, sides.front(), wavenumber);
  if (sides.size() > 1)
    solution.currents = surface_currents(settings.conductor, matrix->basis(), sides.back());
  return solution;
}

/// A fit to runs with spheres, an almond and an aircraft. Ranks grow with the digits, and with the
/// wavelengths across the body.
double expected_factor_bytes(const Settings& settings, double frequency, int rank, int ranks) {
  using Method = bem::SolverSettings::Method;
  const bem::SolverSettings solver = settings.solver_at(frequency);
  const int size = static_cast<int>(settings.conductor.functions.size());
  if (solver.method == Method::dense)
    return Tiled::bytes_on({size, size, solver.dense_tile, true}, rank, ranks);
  const bool is_tiled = solver.method == Method::block_low_rank;
  const double tolerance = is_tiled ? solver.tolerance : solver.hierarchical_tolerance();
  const double digits = std::max(-std::log10(tolerance) - 1, 1.0);
  const double radians = wavenumber_of(frequency) * std::sqrt(settings.area);
  const double levels = std::max(std::log2(size / 100.0), 1.0);
  const double of_row =
      is_tiled ? std::sqrt(size) * (80 + 45 * digits) : digits * (850 * levels + 110 * radians);
  // The more that run at once, the more tiles hold updates that are not yet truncated.
  const double at_once = ranks > 1 ? 1 : std::min(std::thread::hardware_concurrency() / 16.0, 1.0);
  return size * std::min(of_row, 10.0 * size) * (1 + 0.5 * at_once) / ranks;
}

}  // namespace

SolveBytes bytes_to_solve(const Settings& settings, int rank, int ranks) {
  constexpr double of_function = 800;
  constexpr double of_pair = 300;  // of a radar and a receiver, with their row of the table
  constexpr double of_face = 500;  // in a file of currents
  const auto size = static_cast<double>(settings.conductor.functions.size());
  const double radars = settings.radars.size();
  double factor = 0;
  for (const double frequency : settings.frequencies)
    factor = std::max(factor, expected_factor_bytes(settings, frequency, rank, ranks));
  const double rows = settings.solver.residual_rows > 0 ? settings.solver.residual_rows : size;
  return {.mesh = of_function * size,
          .factor = factor,
          .currents = (size + std::min(rows, size)) * 2 * radars * sizeof(Complex) / ranks,
          .results = of_pair * radars * (1 + settings.receivers.size()) +
                     of_face * size * static_cast<double>(settings.currents.size())};
}

/// Some meshes, such as those with slivers, magnify the error of compression.
Solution solve(Flow& flow, const Settings& settings, double frequency) {
  constexpr double least = CompressedFactors::least_tolerance;
  const double bearable = std::clamp(100 * settings.solver.tolerance, 0.01, 0.1);
  std::string name = "the matrix";
  for (bem::SolverSettings method = settings.solver_at(frequency);;) {
    Solution solution = solve_once(flow, settings, wavenumber_of(frequency), method, name);
    if (solution.residual <= bearable) return solution;
    if (method.method == bem::SolverSettings::Method::dense || method.tolerance <= least) {
      throw std::runtime_error(bem::sentence(
          "at ", frequency, " Hz, the residual is ", solution.residual,
          ", so the currents would be wrong. ", "Check that no surfaces of the mesh overlap."));
    }
    method.tolerance = std::max(method.tolerance / 100, least);
    name = bem::sentence("the matrix again, after a residual of ", solution.residual);
  }
}

}  // namespace selvage::components::radar
