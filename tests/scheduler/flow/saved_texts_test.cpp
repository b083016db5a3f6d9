#include "scheduler/flow/saved_texts.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(SavedTexts, GoByStepAndCannotReplaceAnotherFile) {
  SavedTexts texts;
  texts.add(1, "table.csv", "first");
  texts.add(2, "table.csv", "second");
  EXPECT_TRUE(refuses<std::invalid_argument>([&] { texts.add(2, "table.csv", ""); }, {"twice"}));
  for (const std::string name : {"", ".csv", "table", "../table.csv", "sum.dat", "step.vtkhdf"})
    EXPECT_TRUE(refuses<std::invalid_argument>([&] { texts.add(1, name, ""); }, {name + "'"}));
  EXPECT_EQ(texts.take(2), (SavedTexts::Files{{"table_000002.csv", "second"}}));
  EXPECT_EQ(texts.take(1), (SavedTexts::Files{{"table_000001.csv", "first"}}));
  EXPECT_TRUE(texts.take(1).empty());
}

}  // namespace
}  // namespace selvage::test
