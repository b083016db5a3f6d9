#include <algorithm>
#include <cmath>

#include "cut.hpp"
#include "quantity.hpp"
#include "run_folder.hpp"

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

}  // namespace

Image plot_slice(const PlotOptions& options) {
  const OutputFile file(find_output(RunFolder(options.folder), options.step));
  const StoredField field = file.field(options.variable);
  const Quantity quantity = choose_quantity(options, field.components());
  const Cut cut = Cut::plane(file, field.centring(), options.at);

  Spread spread(options);
  std::vector<std::vector<double>> numbers;  // by part
  for (const Cut::Part& part : cut.parts()) {
    numbers.push_back(quantity.of_each(field.read<double>(part.points), field.components()));
    for (const double number : numbers.back()) spread.add(number);
  }

  const Scale scale = spread.scale(0);
  Figure figure({quantity.label, cut.description() + "; " + spread.description(),
                 cut.figure_axis(0), cut.figure_axis(1), scale, spread.legend()});
  std::vector<Rectangle> not_finite;
  for (std::size_t n = 0; n < numbers.size(); ++n) {
    const Cut::Part& part = cut.parts()[n];
    const Rectangle block = cut.on(figure, part.cells);
    for_each_index(part.points, [&](Int3 index) {
      const double number = numbers[n][offset_in(part.points, index)];
      const Rectangle pixels =
          block & pixels_around(index, field.centring(), file.grid(), cut, figure);
      const std::optional<Colour> mark = spread.mark_for(number);
      figure.image().fill(pixels, mark ? *mark : shade(scale.fraction(number)));
      if (!std::isfinite(number)) not_finite.push_back(made_visible(pixels, figure));
    });
  }
  for (const Rectangle& pixels : not_finite) figure.image().fill(pixels, colours::not_finite);
  return std::move(figure.image());
}

}  // namespace selvage::inspect
