#include <iomanip>

#include "boundary_elements/text.hpp"
#include "rcs/files.hpp"

namespace selvage::components::radar {
namespace {

using bem::sentence;

/// A range of values between round ticks, and where it is drawn.
class PlotAxis {
 public:
  PlotAxis(double least, double most, std::initializer_list<double> steps, double start, double end)
      : start_(start), end_(end) {
    constexpr int most_ticks = 12;
    step_ = *std::ranges::find_if(steps.begin(), steps.end() - 1,
                                  [&](double step) { return most - least <= most_ticks * step; });
    low_ = std::floor(least / step_) * step_;
    ticks_ = std::max(static_cast<int>(std::ceil((most - low_) / step_)), 1);
  }
  int ticks() const { return ticks_; }
  double tick(int n) const { return low_ + n * step_; }
  double place(double value) const {
    return start_ + (end_ - start_) * std::max(value - low_, 0.0) / (ticks_ * step_);
  }

 private:
  double start_;
  double end_;
  double step_;
  double low_;
  int ticks_;
};

std::string label(double x, double y, const std::string& text, const std::string& style = "") {
  return sentence("<text x='", x, "' y='", y, "' ", style, '>', text, "</text>\n");
}

}  // namespace

std::string monostatic_plot(const Sweep& radars, double frequency, const Solution& solution) {
  constexpr double left = 70;
  constexpr double right = 770;
  constexpr double top = 40;
  constexpr double bottom = 420;
  constexpr double deepest_null = 80;
  const bool is_over_phi = radars.phis.size() >= radars.thetas.size();
  const std::vector<double>& angles = is_over_phi ? radars.phis : radars.thetas;
  std::array<std::vector<double>, 2> curves;
  for (std::size_t n = 0; n < angles.size(); ++n) {
    const CrossSections& point = solution.monostatic[is_over_phi ? n : n * radars.phis.size()];
    curves[0].push_back(point.vv);
    curves[1].push_back(point.hh);
  }
  const double highest = std::max(std::ranges::max(curves[0]), std::ranges::max(curves[1]));
  const double lowest = std::min(std::ranges::min(curves[0]), std::ranges::min(curves[1]));
  const auto [first, last] = std::ranges::minmax(angles);
  const PlotAxis x(first, last, {0.1, 0.5, 1, 2, 5, 10, 15, 30, 60}, left, right);
  const PlotAxis y(std::max(lowest, highest - deepest_null), highest, {1, 2, 5, 10}, bottom, top);

  std::string svg =
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 800 480' font-family='sans-serif' "
      "font-size='14' text-anchor='middle'>\n<rect width='800' height='480' fill='white'/>\n";
  for (int n = 0; n <= x.ticks(); ++n) {
    const double at = x.place(x.tick(n));
    svg += sentence("<path stroke='#ddd' d='M", at, ' ', top, 'V', bottom, "'/>\n") +
           label(at, bottom + 20, sentence(x.tick(n)));
  }
  for (int n = 0; n <= y.ticks(); ++n) {
    const double at = y.place(y.tick(n));
    svg += sentence("<path stroke='#ddd' d='M", left, ' ', at, 'H', right, "'/>\n") +
           label(left - 8, at + 5, sentence(y.tick(n)), "text-anchor='end'");
  }
  const auto [theta, phi] = radars[0];
  svg += label(400, 24,
               sentence("Monostatic cross-section at ", std::setprecision(6), frequency / 1e6,
                        " MHz, with ", is_over_phi ? "theta" : "phi", " = ",
                        is_over_phi ? theta : phi)) +
         label(420, 464, is_over_phi ? "phi, degrees" : "theta, degrees") +
         label(-230, 20, "dBsm", "transform='rotate(-90)'");
  for (const int curve : {0, 1}) {
    const std::string colour = curve == 0 ? "'#0072b2'" : "'#d55e00'";
    // The first point is given twice, so that a lone one shows as a dot.
    svg +=
        sentence("<path fill='none' stroke-linecap='round' stroke-linejoin='round' stroke-width='",
                 angles.size() > 1 ? 2 : 8, "' stroke=", colour, " d='M", x.place(angles[0]), ' ',
                 y.place(curves[curve][0]));
    for (std::size_t n = 0; n < angles.size(); ++n)
      svg += sentence(' ', x.place(angles[n]), ' ', y.place(curves[curve][n]));
    svg += "'/>\n" + label(right - 50 + 35 * curve, 24, curve == 0 ? "VV" : "HH", "fill=" + colour);
  }
  return svg + "</svg>\n";
}

}  // namespace selvage::components::radar
