#include "rcs/settings.hpp"

#include <selvage/compression.hpp>

#include <numbers>

#include "boundary_elements/mesh_file.hpp"
#include "boundary_elements/text.hpp"

namespace selvage::components::radar {
namespace {

using bem::read_angle;
using bem::sentence;

constexpr double speed_of_light = 299792458;
constexpr int most_directions = 100000;

bool is_a_range(const Input& input) {
  return input.find<double>("first") || input.find<double>("last") || input.find<int>("count");
}

std::vector<double> evenly_spaced(const Input& input, double first, double last, int count) {
  if (count == 1 && last != first) input.ignore("last", "there is only one value");
  if (count > 1 && last == first)
    input.fail(sentence("all ", count, " values are ", first), "Give another <last>");
  std::vector<double> values(count);
  for (int n = 0; n < count; ++n) values[n] = first + (last - first) * n / std::max(count - 1, 1);
  return values;
}

/// A list or a range. Without a count, the angles are at most a degree apart.
std::vector<double> read_angles(const Input& parent, const char* name, double first, double last) {
  const auto by_degrees = [&] { return 1 + static_cast<int>(std::ceil(std::abs(last - first))); };
  const std::optional<Input> input = parent.find_child(name);
  if (!input) return evenly_spaced(parent, first, last, by_degrees());
  if (!is_a_range(*input)) {
    auto angles = input->value<std::vector<double>>();
    if (angles.empty() || std::ranges::any_of(angles, [](double a) { return std::abs(a) > 360; }))
      input->fail("these are no angles", "Give one or more, from -360 to 360");
    return angles;
  }
  const bool has_first = input->find<double>("first").has_value();
  first = read_angle(*input, "first", first);
  last = read_angle(*input, "last", has_first || input->find<int>("count") == 1 ? first : last);
  return evenly_spaced(*input, first, last,
                       bem::count_up_to(most_directions, *input, "count", by_degrees()));
}

std::vector<double> read_frequencies(const Input& input) {
  constexpr int most_frequencies = 100000;
  if (!is_a_range(input)) return input.value<std::vector<double>>();
  const auto first = input.get<double>("first");
  const double last = input.get("last", first);
  if (last != first) input.get<int>("count");
  return evenly_spaced(input, first, last, bem::count_up_to(most_frequencies, input, "count", 1));
}

Sweep read_sweep(const Input& input) {
  Sweep sweep{read_angles(input, "theta", 90, 90), read_angles(input, "phi", 0, 180)};
  if (sweep.thetas.size() * sweep.phis.size() > most_directions) {
    input.fail(sentence(sweep.thetas.size(), " by ", sweep.phis.size(), " directions are too many"),
               sentence("Use at most ", most_directions, " in a run"));
  }
  return sweep;
}

void measure_heights(Settings& settings) {
  constexpr double least_share = 0.03;  // so that a few slivers do not decide
  std::vector<double> heights;
  for (const bem::Triangle& each : settings.conductor.elements.surface())
    heights.push_back(2 * each.area() / each.longest_edge());
  const auto middle = heights.begin() + std::ssize(heights) / 2;
  std::ranges::nth_element(heights, middle);
  settings.median_height = *middle;
  double inverses = 0;
  for (const double height : heights) inverses += 1 / std::max(height, least_share * *middle);
  settings.height = static_cast<double>(heights.size()) / inverses;
}

void read_conductor(const Input& input, Settings& settings) {
  const double scale = input.get("scale", 1.0);
  if (scale < 1e-30 || scale > 1e30)
    input.child("scale").fail(sentence("<scale> cannot be ", scale),
                              "Give the metres in a unit of the mesh");
  const bool grades_edges = input.get("grade_edges", true);
  constexpr int most_triangles = 2000000;
  const bem::Body body = bem::read_body(input);
  const Input source = input.child(body.sphere_radius ? "sphere" : "mesh");
  if (body.triangles() > most_triangles) {
    source.fail(sentence(body.triangles(), " triangles are too many"),
                sentence("Use at most ", most_triangles));
  }
  try {
    settings.conductor = conductor_of(body.surface(), grades_edges);
  } catch (const bem::BadMesh& fault) {
    source.fail(fault.what(), fault.remedy);
  }
  for (const std::string& doubt : settings.conductor.doubts) source.notice(doubt);
  settings.scale = scale;
  for (IndexedMesh* mesh : {&settings.conductor.mesh, &settings.conductor.elements}) {
    for (Vec3& vertex : mesh->vertices) vertex = vertex * scale;
  }
  settings.area = body.area() * scale * scale;
  measure_heights(settings);
}

void check_frequencies(const Input& tag, const Settings& settings) {
  constexpr double fewest_edges = 3;
  constexpr double enough_edges = 6;
  constexpr double most_sizes = 2e5;
  if (settings.frequencies.empty()) tag.fail("the list is empty", "Give a frequency in hertz");
  const auto [lowest, highest] = std::ranges::minmax(settings.frequencies);
  if (lowest <= 0) tag.fail(sentence("a frequency cannot be ", lowest), "Use a positive one");
  if (speed_of_light / lowest > most_sizes * settings.median_height) {
    tag.fail(
        sentence(
            "at ", lowest, " Hz, a wavelength is over ", most_sizes,
            " times the triangles' median height, where rounding would swamp the magnetic field"),
        "Check that it is in hertz, and that <scale> gives metres");
  }
  const bem::Triangle largest =
      std::ranges::max(settings.conductor.mesh.surface(), {}, &bem::Triangle::longest_edge);
  const double wavelength = speed_of_light / highest;
  const double edges = wavelength / largest.longest_edge();
  const std::string resolution =
      sentence("at ", highest, " Hz, a wavelength is ", edges, " times the longest edge, which is ",
               largest.longest_edge(), " m, in the triangle at ",
               place_text(largest.centre() * (1 / settings.scale)));
  if (edges < fewest_edges) {
    tag.fail("the mesh is too coarse: " + resolution,
             sentence("Refine it to edges of ", wavelength / 10,
                      " m, or check that <scale> gives metres"));
  }
  if (edges < enough_edges)
    tag.notice(sentence(resolution, ". Below ", enough_edges, ", errors grow quickly"));
}

}  // namespace

double wavenumber_of(double frequency) { return 2 * std::numbers::pi * frequency / speed_of_light; }

std::vector<Direction> Sweep::directions() const {
  std::vector<Direction> all(size());
  for (int n = 0; n < size(); ++n) all[n] = (*this)[n];
  return all;
}

/// In an entry, the currents' term is below the charges' by the square of a triangle's size in
/// radians. It alone governs currents in loops, so compression must not drown it.
bem::SolverSettings Settings::solver_at(double frequency) const {
  constexpr double usual_size = 0.3;
  const double size = std::min(wavenumber_of(frequency) * height / usual_size, 1.0);
  bem::SolverSettings tightened = solver;
  tightened.tolerance =
      std::max(solver.tolerance * size * size, CompressedFactors::least_tolerance);
  return tightened;
}

Settings read_settings(const Input& input) {
  Settings settings;
  settings.frequencies = read_frequencies(input.child("frequency"));
  settings.radars = read_sweep(input);
  if (const auto bistatic = input.find_child("bistatic"))
    settings.receivers = read_sweep(*bistatic);
  for (const Input& each : input.children("currents")) {
    settings.currents.push_back({read_angle(each, "theta", settings.radars[0].theta),
                                 read_angle(each, "phi", settings.radars[0].phi)});
  }
  settings.solver = bem::read_solver(input);
  settings.solver.hierarchical_share = 0.1;  // It then has the residual of the other method.
  read_conductor(input, settings);
  bem::check_tiles(input, settings.solver, static_cast<int>(settings.conductor.functions.size()),
                   2 * std::max(settings.radars.size(), settings.receivers.size()));
  check_frequencies(input.child("frequency"), settings);
  return settings;
}

}  // namespace selvage::components::radar
