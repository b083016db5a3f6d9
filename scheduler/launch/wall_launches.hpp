#pragma once

#include <selvage/detail/wall_table.hpp>

#include "scheduler/launch/launchers.hpp"

namespace selvage {

/// Adds the terms of a node's transfers to their ghosts, in one launch for each function.
class WallLaunches {
 public:
  WallLaunches(const LaunchContext& context, const Node& node, int side);
  // Its tables point into its own vectors, which only a move leaves in place.
  WallLaunches(WallLaunches&&) = default;
  WallLaunches& operator=(WallLaunches&&) = default;
  ~WallLaunches() = default;

  void launch(const Step& step, const Lane& lane) const;

 private:
  struct Launch {
    const detail::WallValues* function = nullptr;
    detail::WallTable table;
    unsigned points = 0;
    std::vector<detail::WallGhosts> ghosts;
    std::vector<detail::WallSample> samples;
    std::shared_ptr<const detail::WallGhosts> mirrored_ghosts;
    std::shared_ptr<const detail::WallSample> mirrored_samples;
  };

  void add(const LaunchContext& context, const FieldTransfers& transfers, const Transfer& transfer,
           int side);

  std::map<std::pair<int, std::ptrdiff_t>, Launch>
      launches_;  // by field, and place in its functions
};

}  // namespace selvage
