#include "simulation/io/scribe.hpp"

#include <unistd.h>

#include <fstream>
#include <future>

#include "simulation/checkpoint/seal.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

TEST(Scribe, WorksInOrderWhileTheCallerGoesOn) {
  if (!Communicator::is_concurrent()) GTEST_SKIP() << "this MPI makes it write in line";
  Scribe scribe(world());
  std::promise<void> go_on;
  std::vector<int> done;
  scribe.post([&] { go_on.get_future().wait(); }, 100);
  for (const int job : {1, 2}) scribe.post([&, job] { done.push_back(job); }, 10);
  scribe.wait_until_holding(120);
  EXPECT_EQ(scribe.finished(), 0);
  go_on.set_value();
  scribe.wait_until_holding(10);
  EXPECT_GE(scribe.finished(), 2);
  scribe.finish();
  EXPECT_EQ(done, (std::vector{1, 2}));
}

TEST(Scribe, RunsNothingAfterAFailure) {
  Scribe scribe(world());
  bool has_run = false;
  EXPECT_TRUE(refuses<std::runtime_error>(
      [&] {
        scribe.post([] { throw std::runtime_error("no space"); });
        scribe.post([&] { has_run = true; });
        scribe.finish();
      },
      {"no space"}));
  EXPECT_FALSE(has_run);
}

TEST(Seal, DetectsEveryFlippedBitAndEveryCut) {
  const std::string file = world().broadcast(std::filesystem::temp_directory_path() /
                                             ("selvage-seal-" + std::to_string(getpid())));
  const auto store = [&](const std::string& bytes) {
    world().barrier();
    if (world().is_root()) std::ofstream(file) << bytes;
    world().barrier();
  };
  store("123456789");
  checkpoint::seal(file, world());
  EXPECT_FALSE(checkpoint::damage_of(file, world()));
  // This is the check value that defines CRC-32.
  const std::string sealed =
      "123456789\nSelvage checkpoint: 00000000000000000009 bytes, CRC-32 cbf43926\n";
  store(sealed);
  EXPECT_FALSE(checkpoint::damage_of(file, world()));
  for (std::size_t place = 0; place < sealed.size(); ++place) {
    std::string flipped = sealed;
    flipped[place] = static_cast<char>(flipped[place] ^ (1 << place % 8));
    for (const std::string& damaged : {flipped, sealed.substr(0, place)}) {
      store(damaged);
      EXPECT_TRUE(checkpoint::damage_of(file, world())) << damaged;
    }
  }
  world().barrier();
  if (world().is_root()) std::filesystem::remove(file);
}

}  // namespace
}  // namespace selvage::test
