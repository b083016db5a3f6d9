#include <selvage/detail/shape_trial.hpp>

#include <algorithm>
#include <map>

namespace selvage::detail {

void ShapeTrial::launch(int shapes, std::int64_t points, const std::function<void(int)>& launch) {
  constexpr int rounds = 2;  // The first also loads the kernels.
  if (best_ < 0 && std::ssize(runs_) < std::int64_t{rounds} * shapes) {
    const int shape = static_cast<int>(runs_.size()) % shapes;
    runs_.push_back({shape, points, timed_([&] { launch(shape); })});
    return;
  }
  if (best_ < 0) decide();
  launch(best_ < 0 || best_ >= shapes ? 0 : best_);
}

void ShapeTrial::decide() {
  constexpr double least_gain = 1.02;
  std::map<int, double> least;  // seconds a point
  for (const Run& run : runs_) {
    const double seconds = run.seconds();
    if (seconds < 0) return;
    const double each =
        seconds / static_cast<double>(run.points) * (run.shape == 0 ? 1 : least_gain);
    double& its = least.try_emplace(run.shape, each).first->second;
    its = std::min(its, each);
  }
  best_ = std::ranges::min_element(least, {}, [](const auto& its) { return its.second; })->first;
  runs_.clear();
}

}  // namespace selvage::detail
