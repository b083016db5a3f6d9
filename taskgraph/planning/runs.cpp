#include "taskgraph/planning/runs.hpp"

#include <set>

namespace selvage {

std::vector<bool> joins_previous(const Plan& plan) {
  const auto is_plain_launch = [&](const Node& node) {
    return node.device != host && node.staging == Node::Staging::none && !plan.is_general(node);
  };
  const auto share_stream = [&](const Node& a, const Node& b) {
    return is_plain_launch(a) && is_plain_launch(b) && a.device == b.device &&
           a.urgent == b.urgent && a.segment == b.segment;
  };

  std::vector<bool> awaited_elsewhere(plan.nodes.size());
  for (const Node& node : plan.nodes) {
    for (const Edge& edge : node.predecessors) {
      if (!share_stream(plan.nodes[edge.node], node)) awaited_elsewhere[edge.node] = true;
    }
  }

  std::vector<bool> joins(plan.nodes.size());
  int first = 0;                           // of the run so far
  std::set<std::pair<int, bool>> awaited;  // by that run: nodes, and whether of the step before
  for (int position = 0; position < std::ssize(plan.nodes); ++position) {
    const Node& node = plan.nodes[position];
    const auto adds_no_wait = [&](const Edge& edge) {
      if (awaited.contains({edge.node, edge.across_steps})) return true;
      return edge.across_steps ? share_stream(plan.nodes[edge.node], node) : edge.node >= first;
    };
    joins[position] = position > 0 && share_stream(plan.nodes[position - 1], node) &&
                      !awaited_elsewhere[position - 1] &&
                      std::all_of(node.predecessors.begin(), node.predecessors.end(), adds_no_wait);
    if (joins[position]) continue;
    first = position;
    awaited.clear();
    for (const Edge& edge : node.predecessors) awaited.emplace(edge.node, edge.across_steps);
  }
  return joins;
}

}  // namespace selvage
