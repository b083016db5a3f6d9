#include "loadbalancer/bottleneck.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace selvage {
namespace {

double time_for(std::int64_t load, double speed) { return static_cast<double>(load) / speed; }

/// What comes of letting each rank in turn take all it can in a given time. No other cut gets
/// further. The outcome is the same for all times from `longest` up to, and without, `next`.
struct GreedyFill {
  std::int64_t left_over = 0;
  double longest = 0;
  double next = std::numeric_limits<double>::infinity();
};

GreedyFill fill_greedily(const Chain& chain, std::span<const double> speeds, double time) {
  const std::int64_t total = chain.total();
  GreedyFill fill;
  ChainLink start{};
  for (const double speed : speeds) {
    const std::int64_t room = load_within(time, speed, total - start.before);
    const ChainLink end = chain.link_beyond(start.before + room, start.position);
    fill.longest = std::max(fill.longest, time_for(end.before - start.before, speed));
    if (end.before == total) return fill;
    fill.next = std::min(fill.next, time_for(end.after - start.before, speed));
    start = end;
  }
  fill.left_over = total - start.before;
  return fill;
}

}  // namespace

std::int64_t load_within(double time, double speed, std::int64_t total) {
  // The product may round to the other side of a whole number than the quotient does.
  const double estimate = time * speed;
  auto load = estimate < static_cast<double>(total) ? static_cast<std::int64_t>(estimate) : total;
  while (load > 0 && time_for(load, speed) > time) --load;
  while (load < total && time_for(load + 1, speed) <= time) ++load;
  return load;
}

// A bisection whose bounds jump to times that some part really takes, so that they meet.
double least_bottleneck(const Chain& chain, std::span<const double> speeds) {
  const double joint_speed = std::accumulate(speeds.begin(), speeds.end(), 0.0);
  double low = 0;
  double high = time_for(chain.total(), *std::max_element(speeds.begin(), speeds.end()));
  double trial = time_for(chain.total(), joint_speed);
  double stride = 0;
  while (low < high) {
    const GreedyFill fill = fill_greedily(chain, speeds, trial);
    if (fill.left_over == 0) {
      high = fill.longest;
    } else {
      low = fill.next;
      stride = 2 * std::max(stride, time_for(fill.left_over, joint_speed));
    }
    // The answer is mostly near the even share, so the search widens from there.
    trial = std::min(low + stride, std::midpoint(low, high));
    if (trial >= high) trial = low;
  }
  return high;
}

}  // namespace selvage
