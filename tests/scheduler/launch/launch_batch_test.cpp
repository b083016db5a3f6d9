// The kernels that a general task launches for many patches on a device.
#include <selvage/group.hpp>
#include <selvage/selvage.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test::batches {
namespace {

struct Set {
  double value;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = value + p[0]; }
};

struct Scale {
  double factor;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] *= factor; }
};

using Call = std::function<void(Patch&, Out<double>)>;

/// Returns the launches of a step.
std::int64_t run(Int3 patches, const Call& call, const std::function<double(Int3)>& expected) {
  const Declare declare = [&](Tasks& tasks) {
    tasks.general("call", call, computes(CellField<double>("u")));
  };
  const Model model(level_of(patches * 2, patches), declare, declare, {"u"});
  Trial trial(model, plain_rig(model.level(), {{0}}, devices_of_the_build(1)));
  const std::int64_t before = trial.runtime().tally().launches;
  trial.advance();
  const std::int64_t launches = trial.runtime().tally().launches - before;
  trial.expect_field("u", [&](Int3 p, int /*component*/) { return expected(p); });
  return launches;
}

TEST(LaunchBatches, JoinEqualKernelsAndKeepEachPatchsOrder) {
  if (world().size() > 1) GTEST_SKIP() << "it counts one rank's launches";
  const Box window{{3, 0, 5}, {9, 99, 99}};
  const auto call = [&](Patch& patch, Out<double> u) {
    if (patch.cells().lo[1] == 2) patch.for_each(Scale{5}, u);  // which the next overwrites
    patch.for_each(Set{1}, u);
    patch.for_each(window, Scale{5}, u);
    patch.for_each(Scale{5}, u);
  };
  const auto expected = [&](Int3 p) { return (1.0 + p[0]) * (window.contains(p) ? 25 : 5); };
  EXPECT_LT(run({8, 8, 8}, call, expected), 512 / 2);
  run({16, 16, 16}, call, expected);
  const auto alike = [](Patch& patch, Out<double> u) {
    patch.for_each(Set{1}, u);
    patch.for_each(Scale{5}, u);
  };
  EXPECT_EQ(run({16, 16, 16}, alike, [](Int3 p) { return 5 * (1.0 + p[0]); }), 2 * 16);
}

TEST(LaunchBatches, KeepApartKernelsThatDifferOrFollowTheStream) {
  if (world().size() > 1) GTEST_SKIP() << "it counts one rank's launches";
  const auto differing = [](Patch& patch, Out<double> u) {
    patch.for_each(Set{static_cast<double>(patch.id())}, u);
    patch.for_each(Scale{2}, u);
  };
  run({1, 1, 2000}, differing, [](Int3 p) { return 2 * (p[0] + std::floor(p[2] / 2.0)); });
  const auto streaming = [](Patch& patch, Out<double> u) {
    patch.stream();
    patch.for_each(Set{1}, u);
  };
  EXPECT_EQ(run({4, 4, 4}, streaming, [](Int3 p) { return 1.0 + p[0]; }), 64);
}

TEST(LaunchBatches, LetTheCallsForFewPatchesWaitForEachOther) {
  if (world().size() > 1) GTEST_SKIP() << "the patches must share a counter";
  std::atomic<int> calls = 0;
  const auto call = [&](Patch& patch, Out<double> u) {
    const int all = (calls++ / 64 + 1) * 64;
    yield_until([&] { return calls >= all; });
    patch.for_each(Set{1}, u);
  };
  EXPECT_EQ(run({4, 4, 4}, call, [](Int3 p) { return 1.0 + p[0]; }), 16);
}

}  // namespace
}  // namespace selvage::test::batches
