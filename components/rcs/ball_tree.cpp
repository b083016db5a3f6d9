#include "rcs/ball_tree.hpp"

#include <numeric>

namespace selvage::components::radar {

BallTree::BallTree(std::vector<Ball> balls)
    : balls_(std::move(balls)), order_(balls_.size()), bounds_(balls_.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  divide(0, static_cast<int>(order_.size()));
}

BallTree BallTree::around(const bem::Surface& surface) {
  std::vector<Ball> balls;
  balls.reserve(surface.size());
  for (const bem::Triangle& each : surface) balls.push_back({each.centre(), each.radius()});
  return BallTree(std::move(balls));
}

void BallTree::divide(int first, int end) {
  if (first == end) return;
  const std::span<int> members = std::span(order_).subspan(first, end - first);
  Vec3 lower = balls_[members.front()].centre;
  Vec3 upper = lower;
  double largest = 0;
  for (const int member : members) {
    largest = std::max(largest, balls_[member].radius);
    for (int axis = 0; axis < 3; ++axis) {
      lower[axis] = std::min(lower[axis], balls_[member].centre[axis]);
      upper[axis] = std::max(upper[axis], balls_[member].centre[axis]);
    }
  }
  const int middle = std::midpoint(first, end - 1);
  bounds_[middle] = {(lower + upper) * 0.5, 0.501 * bem::length(upper - lower) + largest};
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int n) { return upper[n] - lower[n]; });
  std::ranges::nth_element(members, members.begin() + (middle - first), {},
                           [&](int member) { return balls_[member].centre[axis]; });
  divide(first, middle);
  divide(middle + 1, end);
}

template <class Meets>
void BallTree::search(int first, int end, const Meets& meets, std::vector<int>& found) const {
  if (first == end) return;
  const int middle = std::midpoint(first, end - 1);
  if (!meets(bounds_[middle])) return;
  if (meets(balls_[order_[middle]])) found.push_back(order_[middle]);
  search(first, middle, meets, found);
  search(middle + 1, end, meets, found);
}

std::vector<int> BallTree::meeting(const Ball& ball) const {
  const auto meets = [&](const Ball& other) {
    const Vec3 apart = ball.centre - other.centre;
    return dot(apart, apart) <= (ball.radius + other.radius) * (ball.radius + other.radius);
  };
  std::vector<int> found;
  search(0, static_cast<int>(order_.size()), meets, found);
  return found;
}

std::vector<int> BallTree::along(const Vec3& start, const Vec3& direction) const {
  const auto meets = [&](const Ball& ball) {
    const Vec3 offset = ball.centre - start;
    return bem::length(offset - direction * std::max(dot(offset, direction), 0.0)) <= ball.radius;
  };
  std::vector<int> found;
  search(0, static_cast<int>(order_.size()), meets, found);
  return found;
}

std::optional<Crossing> crossing_of(const bem::Triangle& triangle, const Vec3& from,
                                    const Vec3& to) {
  const double area = triangle.area();
  const Vec3 normal = triangle.vector_area() * (1 / area);
  const double before = dot(normal, from - triangle.corners[0]);
  const double after = dot(normal, to - triangle.corners[0]);
  if ((before > 0) == (after > 0)) return std::nullopt;
  Crossing crossing{from + (to - from) * (before / (before - after)), 1,
                    std::min(std::abs(before), std::abs(after))};
  for (int n = 0; n < 3; ++n) {
    const bem::Triangle part{{crossing.place, triangle.corners[n], triangle.corners[(n + 1) % 3]}};
    crossing.margin = std::min(crossing.margin, dot(part.vector_area(), normal) / area);
  }
  return crossing;
}

double distance_to(const bem::Triangle& triangle, const Vec3& point) {
  const Vec3 normal = triangle.vector_area();
  bool is_above = true;
  double least = std::numeric_limits<double>::infinity();
  for (int n = 0; n < 3; ++n) {
    const Vec3 edge = triangle.corners[(n + 1) % 3] - triangle.corners[n];
    const Vec3 offset = point - triangle.corners[n];
    is_above = is_above && dot(cross(edge, offset), normal) >= 0;
    const double along = std::clamp(dot(edge, offset) / dot(edge, edge), 0.0, 1.0);
    least = std::min(least, bem::length(offset - edge * along));
  }
  return is_above ? std::abs(dot(normal, point - triangle.corners[0])) / triangle.area() : least;
}

}  // namespace selvage::components::radar
