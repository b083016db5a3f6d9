#include "settings.hpp"

#include <algorithm>
#include <numbers>

#include "boundary_elements/text.hpp"
#include "series.hpp"

namespace selvage::components::bem {
namespace {

Fan read_fan(const std::optional<Input>& input) {
  constexpr int usual_count = 37;
  constexpr int most_angles = 10000;
  constexpr double degree = std::numbers::pi / 180;
  const auto angle = [&](const char* name, double fallback) {
    return input ? read_angle(*input, name, fallback) : fallback;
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

void check_wavenumber(const Input& tag, double wavenumber, double longest, const Body& body) {
  if (wavenumber < 1e-100)
    tag.fail(sentence("a wavenumber cannot be ", wavenumber), "Use a positive one");
  const double edges = 2 * std::numbers::pi / wavenumber / longest;
  const std::string resolution = sentence("at the wavenumber ", wavenumber, ", a wavelength is ",
                                          edges, " of the longest edge");
  if (edges < 2) tag.fail(resolution, "Use smaller triangles, for 6 or better 10");
  if (edges < 6) tag.notice(resolution + ". Below 6, errors grow quickly");
  if (!body.sphere_radius) return;
  if (const auto size = sphere_resonance_near(wavenumber * *body.sphere_radius, 1e-3)) {
    tag.notice(sentence("the sphere's inside resonates at the wavenumber ",
                        *size / *body.sphere_radius,
                        ", near which the matrix is ill-conditioned. Watch solve_residual"));
  }
}

}  // namespace

Settings read_settings(const Input& input) {
  Settings settings;
  settings.wavenumbers = input.get<std::vector<double>>("wavenumber");
  settings.incidence = read_fan(input.find_child("incidence"));
  settings.observation = read_fan(input.find_child("observation"));
  settings.solver = read_solver(input);
  settings.body = read_body(input);
  const Body& body = settings.body;
  check_tiles(input, settings.solver, body.triangles(),
              std::max(settings.incidence.size(), settings.observation.size()));
  if (settings.wavenumbers.empty())
    input.child("wavenumber").fail("the list is empty", "Give a number");
  const double longest = body.sphere_radius
                             ? longest_edge_of_sphere(*body.sphere_radius, body.divisions)
                             : longest_edge_of(body.mesh);
  for (const double wavenumber : settings.wavenumbers)
    check_wavenumber(input.child("wavenumber"), wavenumber, longest, body);
  return settings;
}

}  // namespace selvage::components::bem
