#include "simulation/setup/console.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(WorkProgress, ShowsOnlyWorkThatTakesLong) {
  WorkProgress progress;
  EXPECT_FALSE(progress.line("sorting", 0, 100));
  EXPECT_FALSE(progress.line("sorting", 1, 100.5));
  EXPECT_FALSE(progress.line("sorting", 0, 200));
  EXPECT_FALSE(progress.line("sorting", 0.1, 204));
  EXPECT_EQ(progress.line("sorting", 0.25, 206), "sorting: 25% after 6 s");
  EXPECT_FALSE(progress.line("sorting", 0.5, 210));
  EXPECT_EQ(progress.line("sorting", 1, 210.5), "sorting: 100% after 10.5 s");
}

}  // namespace
}  // namespace selvage::test
