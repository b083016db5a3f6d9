#include <algorithm>
#include <cmath>

#include "cli/plot/cut.hpp"
#include "cli/plot/quantity.hpp"
#include "simulation/results/run_folder.hpp"

namespace selvage::inspect {
namespace {

/// The pixels around a point, half a cell to each side. Nothing is interpolated.
Rectangle pixels_around(Int3 index, Centring centring, const Grid& grid, const Cut& cut,
                        const Figure& figure) {
  // Neighbours must compute the edge between them alike, or rounding would leave a seam.
  const auto corner_below = [&](Int3 point) {
    return grid.position(point, centring) - 0.5 * grid.spacing;
  };
  return cut.on(figure, corner_below(index), corner_below(index + Int3::filled(1)));
}

/// A single NaN must show, even where several cells share a pixel.
Rectangle made_visible(const Rectangle& pixels, const Figure& figure) {
  constexpr int least_side = 3;
  return std::min(pixels.width(), pixels.height()) >= least_side ? pixels
                                                                 : pixels.grown(2) & figure.area();
}

/// What one level shows.
struct Layer {
  const OutputFile* file;
  Centring centring;
  Cut cut;
  std::vector<std::vector<double>> numbers = {};  ///< By part.
};

void paint(const Layer& layer, const Spread& spread, Figure& figure,
           std::vector<Rectangle>& not_finite) {
  const Scale scale = spread.scale(0);
  for (std::size_t n = 0; n < layer.numbers.size(); ++n) {
    const Cut::Part& part = layer.cut.parts()[n];
    const Rectangle block = layer.cut.on(figure, part.cells);
    for_each_index(part.points, [&](Int3 index) {
      const double number = layer.numbers[n][offset_in(part.points, index)];
      const Rectangle pixels =
          block & pixels_around(index, layer.centring, layer.file->grid(), layer.cut, figure);
      const std::optional<Colour> mark = spread.mark_for(number);
      figure.image().fill(pixels, mark ? *mark : shade(scale.fraction(number)));
      if (!std::isfinite(number)) not_finite.push_back(made_visible(pixels, figure));
    });
  }
}

}  // namespace

Image plot_slice(const PlotOptions& options) {
  const std::vector<OutputFile> levels = open_levels(
      find_output(RunFolder(options.folder), options.step), options.level, options.variable);
  const Quantity quantity =
      choose_quantity(options, levels.front().field(options.variable).component_names());

  Spread spread(options);
  std::vector<Layer> layers;
  for (const OutputFile& file : levels) {
    const StoredField field = file.field(options.variable);
    Layer layer{&file, field.centring(),
                Cut::plane(levels.front(), file, field.centring(), options.at)};
    for (const Cut::Part& part : layer.cut.parts()) {
      layer.numbers.push_back(
          quantity.of_each(field.read<double>(part.points), field.components()));
      for (const double number : layer.numbers.back()) spread.add(number);
    }
    if (layers.empty() || !layer.numbers.empty()) layers.push_back(std::move(layer));
  }

  const Cut& cut = layers.back().cut;
  Figure figure({quantity.label, cut.description() + "; " + spread.description(),
                 cut.figure_axis(0), cut.figure_axis(1), spread.scale(0), spread.legend()});
  std::vector<Rectangle> not_finite;
  for (const Layer& layer : layers) paint(layer, spread, figure, not_finite);
  for (const Rectangle& pixels : not_finite) figure.image().fill(pixels, colours::not_finite);
  return std::move(figure.image());
}

}  // namespace selvage::inspect
