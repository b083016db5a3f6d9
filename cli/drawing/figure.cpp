#include "cli/drawing/figure.hpp"

#include <algorithm>
#include <cmath>

namespace selvage::inspect {
namespace {

using Ticks = std::vector<Scale::Tick>;

// In pixels.
constexpr int title_text = 24;
constexpr int label_text = 18;
constexpr int border = 20;
constexpr int gap = 8;
constexpr int tick_length = 5;
constexpr int tick_room = tick_length + 5;  // between an axis and its numbers
constexpr int bar_distance = 26;
constexpr int bar_width = 20;
constexpr int swatch = 14;
constexpr int legend_pitch = small_text + gap;
constexpr int below_area = tick_room + small_text + gap + label_text;

int widest_label(const Ticks& ticks) {
  int widest = 0;
  for (const auto& tick : ticks) widest = std::max(widest, typeset(tick.label, small_text).width);
  return widest;
}

Ticks upright_ticks(const Scale& scale, int pixels) {
  return scale.ticks(std::max(pixels / 56, 5));
}

/// As many as have room side by side.
Ticks level_ticks(const FigureAxis& axis) {
  for (int most = std::max(axis.pixels / 72, 5);; --most) {
    Ticks ticks = axis.scale.ticks(most);
    const auto apart = [&](std::size_t n) {
      return axis.pixels *
             (axis.scale.fraction(ticks[n].value) - axis.scale.fraction(ticks[n - 1].value));
    };
    if (most == 1 || ticks.size() < 2 || apart(ticks.size() - 1) >= widest_label(ticks) + 2 * gap)
      return ticks;
  }
}

Rectangle area_of(const Surround& surround) {
  const int numbers = widest_label(upright_ticks(surround.y.scale, surround.y.pixels));
  const int left = border + std::max(label_text + gap + numbers + tick_room,
                                     widest_label(level_ticks(surround.x)) / 2);
  const int top = border + title_text + gap / 2 + small_text + 2 * gap;
  return {left, top, left + surround.x.pixels, top + surround.y.pixels};
}

/// The legend's entries flow in rows under the area. This gives the top left corner of each.
std::vector<std::array<int, 2>> legend_corners(const Surround& surround, const Rectangle& area) {
  std::vector<std::array<int, 2>> corners;
  int left = area.left;
  int top = area.bottom + below_area + gap;
  for (const LegendEntry& entry : surround.legend) {
    const int width = swatch + gap + typeset(entry.label, small_text).width;
    if (left > area.left && left + width > area.right) {
      left = area.left;
      top += legend_pitch;
    }
    corners.push_back({left, top});
    left += width + 3 * gap;
  }
  return corners;
}

Image blank_image(const Surround& surround, const Rectangle& area) {
  int right = std::max({area.right + widest_label(level_ticks(surround.x)) / 2,
                        area.left + typeset(surround.title, title_text).width,
                        area.left + typeset(surround.subtitle, small_text).width});
  if (surround.colour_bar) {
    right = std::max(right, area.right + bar_distance + bar_width + tick_room +
                                widest_label(upright_ticks(*surround.colour_bar, area.height())));
  }
  const auto corners = legend_corners(surround, area);
  const int bottom = corners.empty() ? area.bottom + below_area : corners.back()[1] + small_text;
  return {right + border, bottom + border};
}

}  // namespace

Figure::Figure(Surround surround)
    : surround_(std::move(surround)),
      area_(area_of(surround_)),
      image_(blank_image(surround_, area_)) {
  image_.write(typeset(surround_.title, title_text), area_.left, border, colours::ink);
  image_.write(typeset(surround_.subtitle, small_text), area_.left, border + title_text + gap / 2,
               colours::faint_ink);
  draw_x_axis();
  draw_y_axis();
  image_.outline(area_.grown(1), colours::frame);
  if (surround_.colour_bar) draw_colour_bar(*surround_.colour_bar);
  draw_legend();
}

Spot Figure::spot(double x, double y) const {
  constexpr double far_outside = 1e4;  // but still a count of pixels that fits an int
  const auto along = [&](const FigureAxis& axis, double value) {
    return axis.pixels * std::clamp(axis.scale.fraction(value), -far_outside, far_outside);
  };
  return {area_.left + along(surround_.x, x), area_.bottom - along(surround_.y, y)};
}

Rectangle Figure::between(std::array<double, 2> low, std::array<double, 2> high) const {
  const auto nearest = [](double place) { return static_cast<int>(std::lround(place)); };
  const Spot from = spot(low[0], high[1]);
  const Spot to = spot(high[0], low[1]);
  return area_ & Rectangle{nearest(from.x), nearest(from.y), nearest(to.x), nearest(to.y)};
}

int Figure::row_at(double fraction) const {
  const auto above = static_cast<int>(std::lround(fraction * (area_.height() + 1)));
  return area_.bottom - above;
}

void Figure::draw_x_axis() {
  for (const auto& [value, label] : level_ticks(surround_.x)) {
    const double fraction = surround_.x.scale.fraction(value);
    const int x = area_.left - 1 + static_cast<int>(std::lround(fraction * (area_.width() + 1)));
    if (surround_.grid_lines) image_.fill({x, area_.top, x + 1, area_.bottom}, colours::grid_line);
    image_.fill({x, area_.bottom + 1, x + 1, area_.bottom + 1 + tick_length}, colours::faint_ink);
    const Lettering number = typeset(label, small_text);
    image_.write(number, x - number.width / 2, area_.bottom + tick_room, colours::ink);
  }
  const Lettering name = typeset(surround_.x.label, label_text);
  image_.write(name, area_.left + (area_.width() - name.width) / 2,
               area_.bottom + below_area - label_text, colours::ink);
}

void Figure::draw_y_axis() {
  for (const auto& [value, label] : upright_ticks(surround_.y.scale, area_.height())) {
    const int y = row_at(surround_.y.scale.fraction(value));
    if (surround_.grid_lines) image_.fill({area_.left, y, area_.right, y + 1}, colours::grid_line);
    image_.fill({area_.left - 1 - tick_length, y, area_.left - 1, y + 1}, colours::faint_ink);
    const Lettering number = typeset(label, small_text);
    image_.write(number, area_.left - tick_room - number.width, y - small_text / 2, colours::ink);
  }
  const Lettering name = typeset(surround_.y.label, label_text);
  image_.write_upwards(name, border, area_.top + (area_.height() - name.width) / 2, colours::ink);
}

void Figure::draw_colour_bar(const Scale& scale) {
  const int left = area_.right + bar_distance;
  const int right = left + bar_width;
  for (int y = area_.top; y < area_.bottom; ++y) {
    image_.fill({left, y, right, y + 1}, shade((area_.bottom - y - 0.5) / area_.height()));
  }
  image_.outline(Rectangle{left, area_.top, right, area_.bottom}.grown(1), colours::frame);
  for (const auto& [value, label] : upright_ticks(scale, area_.height())) {
    const int y = row_at(scale.fraction(value));
    image_.fill({right + 1, y, right + 1 + tick_length, y + 1}, colours::faint_ink);
    image_.write(typeset(label, small_text), right + tick_room, y - small_text / 2, colours::ink);
  }
}

void Figure::draw_legend() {
  const auto corners = legend_corners(surround_, area_);
  for (std::size_t n = 0; n < corners.size(); ++n) {
    const auto [left, top] = corners[n];
    const auto& [colour, label] = surround_.legend[n];
    image_.fill({left, top + 1, left + swatch, top + 1 + swatch}, colour);
    image_.write(typeset(label, small_text), left + swatch + gap, top, colours::ink);
  }
}

}  // namespace selvage::inspect
