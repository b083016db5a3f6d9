#include <selvage/selvage.hpp>

#include "checks.hpp"
#include "model.hpp"
#include "partition.hpp"
#include "storage.hpp"

namespace selvage::test {
namespace {

using Kind = Node::Kind;
using Processor = Target::Processor;

struct Nothing {
  template <class... Views>
  KOKKOS_FUNCTION void operator()(Point /*p*/, Views... /*views*/) const {}
};

/// Two fields, each stepped by a stencil.
Model stencils(Level level) {
  const CellField<double> u{"u", walls::dirichlet(0)};
  const CellField<double> v{"v", walls::dirichlet(0)};
  return {std::move(level),
          [&](Tasks& tasks) { tasks.kernel("start", Nothing{}, computes(u), computes(v)); },
          [&](Tasks& tasks) {
            for (const auto& field : {u, v}) {
              tasks.kernel("step", Nothing{}, reads(old(field), halo::faces(1)), computes(field));
            }
          },
          {}};
}

Plan step_of(const Model& model, int rank, int ranks, Processor processor) {
  const Layout layout(model.level(), partition(model.level(), ranks));
  return compile(model.program(), layout, rank, {processor, 2}).advance;
}

TEST(Compiler, ThePlanDoesNotGrowWithThePatches) {
  for (const Processor processor : {Processor::cores, Processor::team, Processor::device}) {
    const Plan few = step_of(stencils(level_of({512, 512, 512}, {2, 2, 2})), 0, 2, processor);
    const Plan many = step_of(stencils(level_of({512, 512, 512}, {64, 64, 64})), 0, 2, processor);
    EXPECT_EQ(many.nodes.size(), few.nodes.size());
    EXPECT_EQ(many.count(Kind::send), 1);
    for (const Message& message : many.messages) {
      EXPECT_EQ(message.bytes, 2 * 512 * 512 * 8);
      EXPECT_LT(message.tag, 32768);
    }
  }
}

TEST(Compiler, OneRankOnADeviceHasOneNodeATask) {
  const Model model = stencils(level_of({64, 64, 64}, {8, 8, 8}, {1, 0, 0}));
  EXPECT_EQ(step_of(model, 0, 1, Processor::device).nodes.size(), 2U);
}

TEST(Compiler, TheInteriorWaitsForNoMessage) {
  const Model model = stencils(level_of({64, 64, 64}, {4, 4, 4}));
  for (const Processor processor : {Processor::cores, Processor::device}) {
    const Plan plan = step_of(model, 0, 2, processor);
    std::int64_t free_points = 0;
    for (const Node& node : plan.nodes) {
      const auto is_message = [&](const Edge& edge) { return plan.nodes[edge.node].message >= 0; };
      if (std::any_of(node.predecessors.begin(), node.predecessors.end(), is_message)) continue;
      for (const Piece& piece : node.pieces) free_points += piece.box.volume();
    }
    EXPECT_EQ(free_points, 2 * 64 * 64 * 31);
  }
}

TEST(Compiler, BothSidesDeriveTheSameMessages) {
  const Model model = stencils(level_of({30, 20, 25}, {7, 5, 6}, {1, 0, 1}));
  constexpr int ranks = 7;
  std::map<std::array<int, 3>, std::int64_t> sent;
  std::map<std::array<int, 3>, std::int64_t> received;
  for (int rank = 0; rank < ranks; ++rank) {
    const Plan plan = step_of(model, rank, ranks, Processor::cores);
    for (const Node& node : plan.nodes) {
      if (node.message < 0) continue;
      const auto [peer, tag, bytes] = plan.messages[node.message];
      if (node.kind == Kind::send) sent[{rank, peer, tag}] = bytes;
      if (node.kind == Kind::receive) received[{peer, rank, tag}] = bytes;
    }
  }
  EXPECT_GE(std::ssize(sent), ranks);
  EXPECT_EQ(sent, received);
}

TEST(Compiler, SizesGoBeyond32Bits) {
  const Model model = stencils(level_of({2048, 1024, 1025}, {8, 8, 8}));
  std::int64_t points = 0;
  for (const Node& node : step_of(model, 0, 1, Processor::device).nodes) {
    for (const Piece& piece : node.pieces) points += piece.box.volume();
  }
  EXPECT_EQ(points, 2 * 2'149'580'800);
  const Layout layout(model.level(), partition(model.level(), 1));
  const std::int64_t bytes = Storage::bytes_needed(model.program(), layout, 0, Processor::cores);
  EXPECT_GT(bytes, 16 * points);
  EXPECT_LT(bytes, 17 * points);

  const Model flat = stencils(level_of({20000, 20000, 2}, {1, 1, 2}));
  EXPECT_EQ(step_of(flat, 0, 2, Processor::device).messages.at(0).bytes, 6'400'000'000);
}

}  // namespace
}  // namespace selvage::test
