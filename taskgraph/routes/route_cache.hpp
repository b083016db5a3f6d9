#pragma once

#include <deque>
#include <unordered_map>

#include "taskgraph/routes/ghosts.hpp"

namespace selvage {

/// Where tasks run and where ghosts come from, on one layout. It keeps its answers, since phases
/// and substeps ask for the same ones. Any rank may ask about any block, and gets the same lists.
class RouteCache {
 public:
  RouteCache(const Program& program, const Layout& layout) : program_(program), layout_(layout) {}

  /// The ghosts, or the window, that a block needs for the readers.
  const std::vector<Route>& routes_into(int block, const GhostNeed& need);
  /// The points of a task at a coarse-fine interface.
  const BoxSet& points_at(const Task& task, int block) {
    return points_at(site_of(task.points, task.region, task.interface), block);
  }

  /// Finds ahead of time what a phase will ask about a block.
  void prepare(const Phase& phase, int block);
  /// Takes over the answers for an equal layout.
  void merge(RouteCache& other);

 private:
  using Reader = GhostNeed::Reader;

  template <class Question, class Answer>
  struct Entry {
    Question question;
    std::unordered_map<int, Answer> by_block = {};
  };

  /// With only what decides its points, so that equal questions look alike.
  static Reader site_of(const std::shared_ptr<const Points>& points, const BoxSet& region,
                        const CoarseFineInterface& interface);
  Entry<GhostNeed, std::vector<Route>>& entry_for(const GhostNeed& need);
  Entry<Reader, BoxSet>& entry_for(const Reader& site);
  const BoxSet& points_at(const Reader& site, int block);
  BoxSet find_points(const Reader& site, int block);
  BoxSet coarse_fine_ghosts_of(const Reader& site, int block);
  BoxSet fresh_in(const Reader& site, int block) const;
  BoxSet border_of(const Block& block, Face face) const;
  BoxSet covered_in(const Block& block) const;
  /// Likewise for the centring of a coarsened buffer.
  BoxSet covered_in(int block, const Variable& buffer) const;
  BoxSet abutting_in(const Block& block, Face face);
  BoxSet wanted_by(const Reader& reader, int block);

  const Program& program_;
  const Layout& layout_;
  std::deque<Entry<GhostNeed, std::vector<Route>>> routes_;
  std::deque<Entry<Reader, BoxSet>> points_;
};

}  // namespace selvage
