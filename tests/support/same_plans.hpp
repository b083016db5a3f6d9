#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "taskgraph/model/plan.hpp"

namespace selvage::test {

inline bool are_same(const FieldTransfers& kept, const FieldTransfers& fresh) {
  const auto plain = [](const FieldTransfers& each) {
    return std::tie(each.variable, each.old, each.window, each.fraction, each.message_offset);
  };
  return plain(kept) == plain(fresh) && std::ranges::equal(kept.list, fresh.list);
}

inline bool are_same(const Node& kept, const Node& fresh) {
  const auto plain = [](const Node& node) {
    return std::tie(node.kind, node.task, node.patches, node.grid_box, node.message, node.reduction,
                    node.gather, node.step, node.segment, node.device, node.staging, node.urgent,
                    node.worker, node.invalidated);
  };
  const auto edge = [](const Edge& each) { return std::pair(each.node, each.across_steps); };
  const auto same = [](const FieldTransfers& x, const FieldTransfers& y) { return are_same(x, y); };
  return plain(kept) == plain(fresh) && std::ranges::equal(kept.pieces, fresh.pieces) &&
         std::ranges::equal(kept.transfers, fresh.transfers, same) &&
         std::ranges::equal(kept.predecessors, fresh.predecessors, {}, edge, edge);
}

inline void expect_same_plan(const Plan& kept, const Plan& fresh) {
  ASSERT_EQ(kept.nodes.size(), fresh.nodes.size());
  for (std::size_t n = 0; n < kept.nodes.size(); ++n)
    ASSERT_TRUE(are_same(kept.nodes[n], fresh.nodes[n])) << "at node " << n;
  const auto plain = [](const Message& message) {
    return std::tie(message.peer, message.tag, message.memory, message.bytes, message.starts);
  };
  EXPECT_TRUE(std::ranges::equal(kept.messages, fresh.messages, {}, plain, plain));
}

/// Plans that a compiler has changed in place equal those of a new one, to the last box and edge.
inline void expect_same_plans(const Plans& kept, const Plans& fresh) {
  for (const auto plan :
       {&Plans::initialize, &Plans::advance, &Plans::output, &Plans::resume, &Plans::flagging}) {
    expect_same_plan(kept.*plan, fresh.*plan);
  }
  expect_same_plan(kept.steady(), fresh.steady());
  expect_same_plan(kept.relocatable.value_or(Plan{}), fresh.relocatable.value_or(Plan{}));
}

}  // namespace selvage::test
