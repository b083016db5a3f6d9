#include "simulation/io/async_writer.hpp"

#include <unistd.h>

#include <fstream>
#include <future>

#include "simulation/checkpoint/checksum.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

TEST(AsyncWriter, WorksInOrderWhileTheCallerGoesOn) {
  if (!Communicator::is_concurrent()) GTEST_SKIP() << "this MPI makes it write in line";
  AsyncWriter async_writer(world());
  std::promise<void> go_on;
  std::vector<int> done;
  async_writer.post([&] { go_on.get_future().wait(); }, 100);
  for (const int job : {1, 2}) async_writer.post([&, job] { done.push_back(job); }, 10);
  async_writer.wait_until_holding(120);
  EXPECT_EQ(async_writer.finished(), 0);
  go_on.set_value();
  async_writer.wait_until_holding(10);
  EXPECT_GE(async_writer.finished(), 2);
  async_writer.finish();
  EXPECT_EQ(done, (std::vector{1, 2}));
}

TEST(AsyncWriter, RunsNothingAfterAFailure) {
  AsyncWriter async_writer(world());
  bool has_run = false;
  EXPECT_TRUE(refuses<std::runtime_error>(
      [&] {
        async_writer.post([] { throw std::runtime_error("no space"); });
        async_writer.post([&] { has_run = true; });
        async_writer.finish();
      },
      {"no space"}));
  EXPECT_FALSE(has_run);
}

TEST(Checksum, DetectsEveryFlippedBitAndEveryCut) {
  const std::string file = world().broadcast(std::filesystem::temp_directory_path() /
                                             ("selvage-checksum-" + std::to_string(getpid())));
  const auto store = [&](const std::string& bytes) {
    world().barrier();
    if (world().is_root()) std::ofstream(file) << bytes;
    world().barrier();
  };
  store("123456789");
  checkpoint::append_checksum(file, world());
  EXPECT_FALSE(checkpoint::damage_of(file, world()));
  // This is the check value that defines CRC-32.
  const std::string checksummed =
      "123456789\nSelvage checkpoint: 00000000000000000009 bytes, CRC-32 cbf43926\n";
  store(checksummed);
  EXPECT_FALSE(checkpoint::damage_of(file, world()));
  for (std::size_t place = 0; place < checksummed.size(); ++place) {
    std::string flipped = checksummed;
    flipped[place] = static_cast<char>(flipped[place] ^ (1 << place % 8));
    for (const std::string& damaged : {flipped, checksummed.substr(0, place)}) {
      store(damaged);
      EXPECT_TRUE(checkpoint::damage_of(file, world())) << damaged;
    }
  }
  world().barrier();
  if (world().is_root()) std::filesystem::remove(file);
}

}  // namespace
}  // namespace selvage::test
