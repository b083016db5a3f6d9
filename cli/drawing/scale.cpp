// Lengths are long doubles here, since the ends may be further apart than a double can hold.
#include "cli/drawing/scale.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace selvage::inspect {
namespace {

double to_finite(long double value) {
  constexpr long double most = std::numeric_limits<double>::max();
  return static_cast<double>(std::clamp(value, -most, most));
}

int exponent_of(long double value) {
  return static_cast<int>(std::floor(std::log10(value) + 1e-12L));
}

/// Whether numbers of this power of ten read best without an exponent.
bool is_plain(int exponent) { return exponent >= -3 && exponent < 6; }

/// The least of 1, 2 and 5 times a power of ten that is no less than `length`.
long double round_step(long double length) {
  const long double power = std::pow(10.0L, exponent_of(length));
  for (const int factor : {1, 2, 5}) {
    if (factor * power >= length * (1 - 1e-9L)) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Scale::Scale(double low, double high, bool logarithmic)
    : low_(low), high_(high), logarithmic_(logarithmic) {
  const long double size = std::max(std::abs(low), std::abs(high));
  const long double finest =
      std::max(1e-14L * size, 8.0L * std::numeric_limits<double>::denorm_min());
  if (high - low >= finest) return;
  long double room = finest;
  if (low == high) room = size == 0 ? 1 : std::max(size / 10, finest);
  if (!logarithmic || low > room) low_ = to_finite(low - room);
  high_ = to_finite(high + room);
}

long double Scale::transformed(double value) const {
  return logarithmic_ ? std::log(static_cast<long double>(value)) : value;
}

Scale Scale::padded(double share) const {
  const long double room = share * (transformed(high_) - transformed(low_));
  if (!logarithmic_) return {to_finite(low_ - room), to_finite(high_ + room)};
  return {std::max(to_finite(low_ / std::exp(room)), std::numeric_limits<double>::denorm_min()),
          to_finite(high_ * std::exp(room)), true};
}

Scale Scale::with_ticks_at(const std::vector<double>& values) const {
  Scale scale = *this;
  scale.given_ = values;
  std::erase_if(scale.given_, [&](double value) { return value < low_ || value > high_; });
  return scale;
}

double Scale::fraction(double value) const {
  return to_finite((transformed(value) - transformed(low_)) /
                   (transformed(high_) - transformed(low_)));
}

std::vector<Scale::Tick> Scale::ticks(int most) const {
  if (!given_.empty()) return given_ticks(most);
  if (!logarithmic_) return even_ticks(most);
  const int first = -exponent_of(1.0L / low_);
  const int last = exponent_of(high_);
  if (last <= first) return even_ticks(most);
  const int stride = (last - first) / most + 1;
  std::vector<Tick> decades;
  for (int power = first; power <= last; ++power) {
    if (power % stride != 0) continue;
    const double value = std::pow(10.0, power);
    decades.push_back({value, is_plain(first) && is_plain(last) ? fmt::format("{:g}", value)
                                                                : fmt::format("1e{}", power)});
  }
  return decades;
}

std::vector<Scale::Tick> Scale::given_ticks(int most) const {
  std::vector<Tick> found;
  for (const double value : given_) {
    if (!found.empty() && (fraction(value) - fraction(found.back().value)) * (most + 1) < 1)
      continue;
    found.push_back({value, fmt::format("{:.7g}", value)});
  }
  return found;
}

std::vector<Scale::Tick> Scale::even_ticks(int most) const {
  const long double step = round_step((static_cast<long double>(high_) - low_) / most);
  const int finest = exponent_of(step);
  const int coarsest = exponent_of(std::max(std::abs(low_), std::abs(high_)));
  const auto label = [&](long double value) {
    if (is_plain(coarsest)) return fmt::format("{:.{}f}", value, std::max(-finest, 0));
    if (value == 0) return std::string("0");
    const int power = exponent_of(std::abs(value));
    return fmt::format("{:.{}f}e{}", value / std::pow(10.0L, power), std::max(power - finest, 0),
                       power);
  };
  constexpr long double slack = 1e-6L;  // for an end that is round but for rounding
  std::vector<Tick> found;
  const std::int64_t last = std::llround(std::floor(high_ / step + slack));
  for (std::int64_t n = std::llround(std::ceil(low_ / step - slack)); n <= last; ++n) {
    found.push_back({to_finite(n * step), label(n * step)});
  }
  return found;
}

}  // namespace selvage::inspect
