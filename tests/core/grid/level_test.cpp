#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

std::string box(const std::string& lower, const std::string& upper, const std::string& rest) {
  return "<Box><lower>" + lower + "</lower><upper>" + upper + "</upper>" + rest + "</Box>";
}
std::string cube(const std::string& rest) { return box("0 0 0", "1 1 1", rest); }
std::string cells(const std::string& counts) { return "<resolution>" + counts + "</resolution>"; }

Level read(const std::string& content, int ranks = 1) {
  const Document document = document_of("<Level>" + content + "</Level>");
  Level level = read_level(document.root(), ranks);
  refuse_unread(document);
  return level;
}

TEST(Level, CutsUnevenPatchesAsUintahDoes) {
  const Level level = read(cube(cells("10 1 1") + "<patches>4 1 1</patches>"));
  std::vector<int> lengths;
  for_each_index(level.boxes()[0].patches(), [&](Int3 patch) {
    lengths.push_back(level.boxes()[0].cells_of({patch, patch + Int3::filled(1)}).extent()[0]);
  });
  EXPECT_EQ(lengths, (std::vector{2, 3, 2, 3}));
}

TEST(Level, BoxesShareOneIndexSpaceFromTheLowestCorner) {
  const Level level =
      read("<spacing>0.1 0.25 1</spacing>" + box("0 1 5", "0.3 2 7", "<patches>1 2 2</patches>") +
           box("-0.7 1.5 5", "0 2 6", "<extraCells>0 2 0</extraCells>"));
  EXPECT_EQ(level.grid().origin, (Vec3{-0.7, 1, 5}));
  EXPECT_EQ(level.boxes()[0].cells, (Box{{7, 0, 0}, {10, 4, 2}}));
  EXPECT_EQ(level.boxes()[1].cells, (Box{{0, 2, 0}, {7, 4, 1}}));
  EXPECT_EQ(level.grid().extra_cells, (Int3{0, 2, 0}));
  EXPECT_EQ(level.patch_id(0, {0, 1, 0}), 2);
  EXPECT_EQ(level.patch_id(1, {0, 0, 0}), 4);
}

TEST(Level, AutoPatchSuitsTheShape) {
  const auto counts = [](const std::string& resolution, int ranks) {
    return read(cube(cells(resolution) + "<autoPatch>2</autoPatch>"), ranks)
        .boxes()[0]
        .patch_counts;
  };
  EXPECT_EQ(counts("32 32 32", 4), (Int3{2, 2, 2}));
  EXPECT_EQ(counts("64 16 16", 2), (Int3{4, 1, 1}));
  EXPECT_EQ(counts("30 30 1", 8), (Int3{4, 4, 1}));
}

TEST(Level, CountsBeyond32Bits) {
  const Level level = read(cube(cells("2048 1024 1025") + "<patches>2048 1024 1025</patches>"));
  EXPECT_EQ(level.cells().volume(), 2'149'580'800);
  EXPECT_EQ(level.patch_count(), 2'149'580'800);
}

TEST(Level, RefusesImpossibleGrids) {
  const std::string four = cells("4 4 4");
  const std::map<std::string, std::string> cases{
      {"<resolution> is missing", cube("")},
      {"<resolution> is 0 along y", cube(cells("4 0 4"))},
      {"<patches> is 5 along z", cube(four + "<patches>1 1 5</patches>")},
      {"not above <lower> along x", box("1 0 0", "1 1 1", four)},
      {"both <spacing> and", "<spacing>1 1 1</spacing>" + cube(four)},
      {"both <patches> and", cube(four + "<patches>1 1 1</patches><autoPatch>1</autoPatch>")},
      {"cannot be cut into 7", cube(four + "<autoPatch>7</autoPatch>")},
      {"cell edge", "<spacing>0.3 1 1</spacing>" + cube("")},
      {"overlaps box 1", cube(four) + box("0.5 0 0", "1.5 1 1", "")},
      {"differ in size", cube(four) + box("1 0 0", "2 1 1", cells("8 4 4"))},
      {"periodic along y",
       "<periodic>0 1 0</periodic>" + cube(four + "<extraCells>1 1 1</extraCells>")},
      {"coarser grid", cube(cells("1000000000 1000000000 1000"))}};
  for (const auto& each : cases) {
    EXPECT_TRUE(refuses([&] { read(each.second); }, {"in.ups:1", each.first}));
  }
}

}  // namespace
}  // namespace selvage::test
