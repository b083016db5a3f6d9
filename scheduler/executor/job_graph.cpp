#include "scheduler/executor/job_graph.hpp"

#include <algorithm>

namespace selvage {

JobGraph::JobGraph(std::vector<Vertex> vertices, Gate* gate)
    : vertices_(std::move(vertices)), gate_(gate), counts_(vertices_.size()) {
  std::vector<int> within_round(vertices_.size());
  for (const Vertex& vertex : vertices_) {
    for (const Link& link : vertex.successors) {
      ++(link.into_next_round ? counts_[link.vertex].predecessors : within_round[link.vertex]);
    }
  }
  for (int vertex = static_cast<int>(vertices_.size()) - 1; vertex >= 0; --vertex) {
    if (within_round[vertex] == 0) roots_.push_back(vertex);
    const int in_first_round = std::max(within_round[vertex], 1);
    Counts& counts = counts_[vertex];
    counts.predecessors += in_first_round;
    for (std::atomic<int>& waiting : counts.waiting) waiting = counts.predecessors;
    counts.waiting[0] = in_first_round;
  }
}

}  // namespace selvage
