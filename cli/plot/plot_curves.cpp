// A line through a field and a reduction over a run are drawn alike.
#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <algorithm>

#include "cli/plot/cut.hpp"
#include "cli/plot/quantity.hpp"
#include "cli/results/series.hpp"
#include "simulation/results/run_folder.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

struct Sample {
  double place;
  std::vector<double> value;
  bool follows;  ///< Whether it is joined to the sample before.
};

constexpr int curve_width = 720;
constexpr int curve_height = 440;

/// A value that the scale cannot show breaks the curve, and gets an upright line.
void draw_curve(const std::vector<Sample>& samples, const Quantity& quantity, const Spread& spread,
                Colour colour, Figure& figure) {
  constexpr double thickness = 2;
  const double dot = samples.size() <= 100 ? 6 : thickness;
  const Rectangle& area = figure.area();
  std::optional<Spot> previous;
  for (const Sample& sample : samples) {
    const double number = quantity.of(sample.value);
    if (const std::optional<Colour> mark = spread.mark_for(number)) {
      const int x = std::clamp(static_cast<int>(figure.spot(sample.place, 1).x), area.left + 1,
                               area.right - 1);
      figure.image().fill({x - 1, area.top, x + 1, area.bottom}, *mark);
      previous.reset();
      continue;
    }
    const Spot here = figure.spot(sample.place, number);
    if (previous && sample.follows) figure.image().stroke(*previous, here, thickness, colour, area);
    figure.image().stroke(here, here, dot, colour, area);
    previous = here;
  }
}

Image plot_samples(const std::vector<Sample>& samples, const ComponentNames& names,
                   const PlotOptions& options, const FigureAxis& across,
                   const std::string& description) {
  const std::vector<Quantity> quantities = choose_quantities(options, names);
  Spread spread(options);
  std::vector<LegendEntry> legend;
  for (const Quantity& quantity : quantities) {
    for (const Sample& sample : samples) spread.add(quantity.of(sample.value));
    if (quantities.size() > 1) {
      legend.push_back({strong_colour(static_cast<int>(legend.size())), quantity.label});
    }
  }
  for (const LegendEntry& entry : spread.legend()) legend.push_back(entry);

  const std::string& name = quantities.size() == 1 ? quantities.front().label : options.variable;
  Figure figure({.title = name,
                 .subtitle = description + "; " + spread.description(),
                 .x = {across.scale, across.label, curve_width},
                 .y = {spread.scale(0.05), name, curve_height},
                 .legend = legend,
                 .grid_lines = true});
  for (int n = 0; n < std::ssize(quantities); ++n) {
    draw_curve(samples, quantities[n], spread, strong_colour(n), figure);
  }
  return std::move(figure.image());
}

std::vector<Sample> samples_on(const OutputFile& file, const StoredField& field, const Cut& cut) {
  const int axis = cut.axes().front();
  std::map<int, Sample> by_index;
  for (const Cut::Part& part : cut.parts()) {
    const std::vector<double> values = field.read<double>(part.points);
    for_each_index(part.points, [&](Int3 index) {
      const auto value = values.begin() + offset_in(part.points, index) * field.components();
      Sample& sample = by_index[index[axis]];
      sample.place = file.grid().position(index, field.centring())[axis];
      sample.value.assign(value, value + field.components());
      sample.follows = sample.follows || index[axis] > part.points.lo[axis];
    });
  }
  // Cells join across blocks. Two nodes join only within one, since a gap may lie between them.
  const bool on_cells = stagger(field.centring())[axis] == 0;
  std::vector<Sample> samples;
  for (auto& [index, sample] : by_index) {
    if (on_cells) sample.follows = by_index.contains(index - 1);
    samples.push_back(std::move(sample));
  }
  return samples;
}

/// Puts the samples of a finer level in place of those that it covers.
void overlay(std::vector<Sample>& samples, std::vector<Sample> finer, const Grid& grid,
             const Cut& cut) {
  const int axis = cut.axes().front();
  for (Sample& sample : finer) sample.follows = sample.follows || !samples.empty();
  for (const Cut::Part& part : cut.parts()) {
    std::erase_if(samples, [&](const Sample& sample) {
      return grid.position(part.cells.lo, Centring::node)[axis] < sample.place &&
             sample.place < grid.position(part.cells.hi, Centring::node)[axis];
    });
  }
  std::move(finer.begin(), finer.end(), std::back_inserter(samples));
  std::sort(samples.begin(), samples.end(), [](auto& a, auto& b) { return a.place < b.place; });
}

}  // namespace

Image plot_line(const PlotOptions& options) {
  std::vector<Sample> samples;
  std::optional<Cut> finest;
  ComponentNames names;
  for (const OutputFile& file : open_levels(find_output(RunFolder(options.folder), options.step),
                                            options.level, options.variable)) {
    const StoredField field = file.field(options.variable);
    const Cut cut = Cut::line(file, field.centring(), options.at, options.along);
    if (cut.parts().empty()) continue;
    overlay(samples, samples_on(file, field, cut), file.grid(), cut);
    finest = cut;
    names = field.component_names();
  }
  if (!finest) {
    throw InputError(fmt::format(
        "the line misses the levels on which '{}' is saved. Move it with --x, --y or --z.",
        options.variable));
  }
  return plot_samples(samples, names, options, finest->figure_axis(0), finest->description());
}

Image plot_series(const PlotOptions& options) {
  const std::filesystem::path file = find_reduction(RunFolder(options.folder), options.variable);
  Series series = read_series(file);
  if (series.rows.empty()) {
    throw InputError(file.string() + " has no line yet. Let the run take a step.");
  }
  std::string across = series.rows.front().step ? "step" : "line";
  if (series.rows.front().time) across = "time";
  std::vector<Sample> samples;
  for (Series::Row& row : series.rows) {
    const double place = row.time.value_or(static_cast<double>(row.step.value_or(row.line)));
    samples.push_back({place, std::move(row.values), true});
  }
  const auto [first, last] = std::minmax_element(
      samples.begin(), samples.end(), [](auto& a, auto& b) { return a.place < b.place; });
  return plot_samples(samples, default_component_names(series.components), options,
                      {Scale(first->place, last->place).padded(0.02), across, curve_width},
                      count_of(std::ssize(samples), "line") + " of " + file.filename().string());
}

}  // namespace selvage::inspect
