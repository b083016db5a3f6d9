#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "cli/plot/cut.hpp"
#include "cli/plot/quantity.hpp"
#include "core/util/text.hpp"
#include "simulation/results/run_folder.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

/// Those of all materials, unless the name is that of one.
std::vector<std::string> variables_called(const std::string& name, const OutputFile& file) {
  std::vector<std::string> found;
  for (const std::string& each : file.field_names()) {
    const bool is_of_material =
        each.starts_with(name + '_') && parse_integer(each.substr(name.size() + 1));
    if (is_of_material && file.is_on_particles(each)) found.push_back(each);
  }
  return found.empty() || file.is_on_particles(name) ? std::vector{name} : found;
}

}  // namespace

Image plot_particles(const PlotOptions& options) {
  const OutputFile file(find_output(RunFolder(options.folder), options.step));
  std::vector<double> positions;
  std::vector<double> numbers;
  Quantity quantity;
  for (const std::string& variable : variables_called(options.variable, file)) {
    const StoredParticles particles = file.particles(variable);
    quantity = choose_quantity(options, particles.component_names());
    const std::vector<double> places = particles.positions();
    const std::vector<double> its =
        quantity.of_each(particles.values<double>(), particles.components());
    positions.insert(positions.end(), places.begin(), places.end());
    numbers.insert(numbers.end(), its.begin(), its.end());
  }
  Spread spread(options);
  for (const double number : numbers) spread.add(number);
  const Scale scale = spread.scale(0);

  const int along = options.view_along;
  const Cut cut = Cut::projection(file, along);
  Figure figure({quantity.label,
                 fmt::format("{}, {}; {}", count_of(std::ssize(numbers), "particle"),
                             cut.description(), spread.description()),
                 cut.figure_axis(0), cut.figure_axis(1), scale, spread.legend()});
  // Those with the highest coordinate are drawn last, and so are seen.
  std::vector<std::size_t> order(numbers.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return positions[3 * a + along] < positions[3 * b + along];
  });
  const int cells = file.grid().cells.extent()[cut.axes()[0]];
  const double thickness = std::clamp(0.45 * figure.area().width() / cells, 1.5, 8.0);
  for (const std::size_t n : order) {
    const Spot spot =
        figure.spot(positions[3 * n + cut.axes()[0]], positions[3 * n + cut.axes()[1]]);
    const std::optional<Colour> mark = spread.mark_for(numbers[n]);
    figure.image().stroke(spot, spot, thickness, mark ? *mark : shade(scale.fraction(numbers[n])),
                          figure.area());
  }
  return std::move(figure.image());
}

}  // namespace selvage::inspect
