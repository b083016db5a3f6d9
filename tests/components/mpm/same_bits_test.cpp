// The three inputs hold every material model and every type of contact between them.
#include "tests/components/mpm/runs.hpp"

namespace selvage::test::mpm_bits {
namespace {

using mpm_runs::below;
using mpm_runs::own_input;

Arguments many_patches(const std::string& input) {
  if (input == "all_boxes")
    return below("Grid/Level", {"Box[1]/patches=2 1 2", "Box[2]/patches=1 2 1"});
  return {"Grid/Level/Box/patches=3 2 1"};
}

void expect_same_bits(const std::string& name, const Arguments& changes) {
  mpm_runs::expect_same_bits(own_input(name), changes, many_patches(name));
}

class MpmAllAtOnce : public testing::TestWithParam<const char*> {};

TEST_P(MpmAllAtOnce, GivesTheSameBitsOnAnyLayoutAcrossMovesAndRestarts) {
  expect_same_bits(GetParam(), {});
}

TEST_P(MpmAllAtOnce, ReadsOnlyWhatItDeclares) {
  mpm_runs::expect_declared_reads(own_input(GetParam()), many_patches(GetParam()));
}

INSTANTIATE_TEST_SUITE_P(, MpmAllAtOnce,
                         testing::Values("all_solids", "all_axisymmetric", "all_boxes"),
                         [](const auto& each) { return each.param; });

TEST(MpmOtherWeights, GiveTheSameBitsToo) {
  expect_same_bits("all_solids", {"MPM/interpolator=cpti"});
  expect_same_bits("all_solids", {"MPM/interpolator=gimp"});
  expect_same_bits("all_axisymmetric", {"MPM/interpolator=cpdi"});
}

}  // namespace
}  // namespace selvage::test::mpm_bits
