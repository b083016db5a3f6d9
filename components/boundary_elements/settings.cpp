#include "boundary_elements/settings.hpp"

#include <selvage/compression.hpp>

#include <numbers>

#include "boundary_elements/mesh_file.hpp"
#include "boundary_elements/text.hpp"

namespace selvage::components::bem {

int count_up_to(int most, const Input& input, const char* name, int fallback) {
  const int count = input.get(name, fallback);
  if (count < 1 || count > most)
    input.child(name).fail(sentence('<', name, "> cannot be ", count), sentence("Use 1 to ", most));
  return count;
}

double read_angle(const Input& input, const char* name, double fallback) {
  const double degrees = input.get(name, fallback);
  if (std::abs(degrees) > 360)
    input.child(name).fail(sentence('<', name, "> cannot be ", degrees), "Use -360 to 360");
  return degrees;
}

double Body::area() const {
  double sum = sphere_radius ? 4 * std::numbers::pi * *sphere_radius * *sphere_radius : 0;
  for (const Triangle& each : mesh) sum += each.area();
  return sum;
}

Body read_body(const Input& input) {
  Body body;
  const std::optional<Input> sphere = input.find_child("sphere");
  if (input.find<std::string>("mesh")) {
    const Input mesh = input.child("mesh");
    try {
      Mesh read = read_mesh(mesh.file_contents(), mesh.value<std::string>());
      body.mesh = std::move(read.surface);
      if (read.left_out > 0) {
        mesh.notice(sentence("triangles that have no area or repeat another are left out: ",
                             read.left_out, " of ", read.left_out + body.mesh.size()));
      }
    } catch (const BadMesh& fault) {
      mesh.fail(mesh.value<std::string>() + ": " + fault.what(), fault.remedy);
    }
    if (sphere) sphere->fail("there is both a <sphere> and a <mesh>", "Remove one of them");
    return body;
  }
  const Input given = input.child("sphere");
  const double radius = given.get("radius", 1.0);
  if (radius < 1e-50 || radius > 1e50)
    given.child("radius").fail(sentence("<radius> cannot be ", radius), "Use 1e-50 to 1e50");
  body.divisions = count_up_to(500, given, "divisions", 12);
  body.sphere_radius = radius;
  return body;
}

double SolverSettings::hierarchical_tolerance() const {
  return std::max(hierarchical_share * tolerance, CompressedFactors::least_tolerance);
}

SolverSettings read_solver(const Input& input) {
  SolverSettings solver;
  solver.residual_rows = input.non_negative<int>("residual_rows", solver.residual_rows);
  const std::vector<std::string> methods{"compressed", "hierarchical", "block_low_rank", "dense"};
  solver.method = static_cast<SolverSettings::Method>(
      std::ranges::find(methods, input.choice("solver", methods, methods.front())) -
      methods.begin());
  if (solver.method == SolverSettings::Method::dense) {
    for (const char* name : {"tolerance", "most_tiles"}) input.ignore(name, "the solver is dense");
    solver.dense_tile = count_up_to(16384, input, "tile_rows", solver.dense_tile);
    return solver;
  }
  constexpr double least = CompressedFactors::least_tolerance;
  constexpr double most = CompressedFactors::most_tolerance;
  solver.tolerance = input.get("tolerance", solver.tolerance);
  if (solver.tolerance < least || solver.tolerance > most) {
    input.child("tolerance")
        .fail(sentence("<tolerance> cannot be ", solver.tolerance),
              sentence("Use ", least, " to ", most));
  }
  if (input.find<int>("most_tiles")) solver.most_tiles = count_up_to(1024, input, "most_tiles", 1);
  input.ignore("tile_rows", "the solver is not dense");
  return solver;
}

void check_tiles(const Input& input, const SolverSettings& solver, int unknowns, int sides) {
  constexpr int least_cluster = 50;
  const auto tile_for = [](int rows) { return (rows - 1) / MatrixShape::most_tiles + 1; };
  if (solver.method != SolverSettings::Method::dense) {
    const int tile = std::min(unknowns, least_cluster);
    if (tile_for(sides) <= tile) return;
    input.fail(sentence(sides, " right-hand sides are too many"),
               sentence("Use fewer angles, for at most ", tile * MatrixShape::most_tiles));
  }
  const int least = tile_for(std::max(unknowns, sides));
  if (solver.dense_tile < least)
    input.fail("the tiles are too many", sentence("Enlarge <tile_rows> to ", least, " or more"));
}

}  // namespace selvage::components::bem
