#include "settings.hpp"

#include <selvage/compression.hpp>

#include <algorithm>
#include <numbers>
#include <sstream>

#include "mesh_file.hpp"
#include "series.hpp"

namespace selvage::components::bem {
namespace {

template <class... Parts>
std::string sentence(const Parts&... parts) {
  std::ostringstream text;
  text.precision(4);
  (text << ... << parts);
  return text.str();
}

int count_up_to(int most, const Input& input, const char* name, int fallback) {
  const int count = input.get(name, fallback);
  if (count < 1 || count > most)
    input.child(name).fail(sentence('<', name, "> cannot be ", count), sentence("Use 1 to ", most));
  return count;
}

void read_surface(const Input& input, Settings& settings) {
  const std::optional<Input> sphere = input.find_child("sphere");
  if (input.find<std::string>("mesh")) {
    const Input mesh = input.child("mesh");
    try {
      Mesh read = read_mesh(mesh.file_contents(), mesh.value<std::string>());
      settings.mesh = std::move(read.surface);
      if (read.left_out > 0) {
        mesh.notice(sentence("triangles that have no area or repeat another are left out: ",
                             read.left_out, " of ", read.left_out + settings.mesh.size()));
      }
    } catch (const BadMesh& fault) {
      mesh.fail(mesh.value<std::string>() + ": " + fault.what(), fault.remedy);
    }
    if (sphere) sphere->fail("there is both a <sphere> and a <mesh>", "Remove one of them");
    return;
  }
  const Input given = input.child("sphere");
  const double radius = given.get("radius", 1.0);
  if (radius < 1e-50 || radius > 1e50)
    given.child("radius").fail(sentence("<radius> cannot be ", radius), "Use 1e-50 to 1e50");
  settings.divisions = count_up_to(500, given, "divisions", 12);
  settings.sphere_radius = radius;
}

Fan read_fan(const std::optional<Input>& input) {
  constexpr int usual_count = 37;
  constexpr int most_angles = 10000;
  constexpr double degree = std::numbers::pi / 180;
  const auto angle = [&](const char* name, double fallback) {
    const double degrees = input ? input->get(name, fallback) : fallback;
    if (input && std::abs(degrees) > 360)
      input->child(name).fail(sentence('<', name, "> cannot be ", degrees), "Use -360 to 360");
    return degrees;
  };
  const int count = input ? count_up_to(most_angles, *input, "count", usual_count) : usual_count;
  const double first = angle("first", 0);
  const double last = angle("last", 180);
  const double azimuth = angle("azimuth", 0) * degree;
  if (input && count == 1) input->ignore("last", "there is only one angle");
  Fan fan;
  for (int n = 0; n < count; ++n) {
    fan.degrees.push_back(first + (last - first) * n / std::max(count - 1, 1));
    const double polar = fan.degrees.back() * degree;
    fan.directions.push_back({std::sin(polar) * std::cos(azimuth),
                              std::sin(polar) * std::sin(azimuth), std::cos(polar)});
  }
  return fan;
}

void check_wavenumber(const Input& tag, double wavenumber, double longest,
                      const Settings& settings) {
  if (wavenumber < 1e-100)
    tag.fail(sentence("a wavenumber cannot be ", wavenumber), "Use a positive one");
  const double edges = 2 * std::numbers::pi / wavenumber / longest;
  const std::string resolution = sentence("at the wavenumber ", wavenumber, ", a wavelength is ",
                                          edges, " of the longest edge");
  if (edges < 2) tag.fail(resolution, "Use smaller triangles, for 6 or better 10");
  if (edges < 6) tag.notice(resolution + ". Below 6, errors grow quickly");
  if (!settings.sphere_radius) return;
  if (const auto size = sphere_resonance_near(wavenumber * *settings.sphere_radius, 1e-3)) {
    tag.notice(sentence("the sphere's inside resonates at the wavenumber ",
                        *size / *settings.sphere_radius,
                        ", near which the matrix is ill-conditioned. Watch solve_residual"));
  }
}

void read_solver(const Input& input, Settings& settings) {
  settings.residual_rows = input.non_negative<int>("residual_rows", settings.residual_rows);
  if (input.choice("solver", {"compressed", "dense"}, "compressed") == "dense") {
    for (const char* name : {"tolerance", "most_tiles"}) input.ignore(name, "the solver is dense");
    settings.dense_tile = count_up_to(16384, input, "tile_rows", settings.dense_tile);
    return;
  }
  constexpr double least = CompressedFactors::least_tolerance;
  constexpr double most = CompressedFactors::most_tolerance;
  const double tolerance = input.get("tolerance", 1e-4);
  if (tolerance < least || tolerance > most) {
    input.child("tolerance")
        .fail(sentence("<tolerance> cannot be ", tolerance), sentence("Use ", least, " to ", most));
  }
  settings.tolerance = tolerance;
  settings.most_tiles = count_up_to(1024, input, "most_tiles", settings.most_tiles);
  input.ignore("tile_rows", "the solver is not dense");
}

void check_dense_tiles(const Input& input, const Settings& settings) {
  const int most_rows =
      std::max({settings.triangles(), settings.incidence.size(), settings.observation.size()});
  const int least = (most_rows - 1) / MatrixShape::most_tiles + 1;
  if (settings.dense_tile < least) {
    input.fail("the tiles are too many", sentence("Enlarge <tile_rows> to ", least, " or more"));
  }
}

}  // namespace

Settings read_settings(const Input& input) {
  Settings settings;
  settings.wavenumbers = input.get<std::vector<double>>("wavenumber");
  settings.incidence = read_fan(input.find_child("incidence"));
  settings.observation = read_fan(input.find_child("observation"));
  read_solver(input, settings);
  read_surface(input, settings);
  if (!settings.tolerance) check_dense_tiles(input, settings);
  if (settings.wavenumbers.empty())
    input.child("wavenumber").fail("the list is empty", "Give a number");
  const double longest = settings.sphere_radius
                             ? longest_edge_of_sphere(*settings.sphere_radius, settings.divisions)
                             : longest_edge_of(settings.mesh);
  for (const double wavenumber : settings.wavenumbers)
    check_wavenumber(input.child("wavenumber"), wavenumber, longest, settings);
  return settings;
}

}  // namespace selvage::components::bem
