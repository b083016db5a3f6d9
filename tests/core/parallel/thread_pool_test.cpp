#include "core/parallel/thread_pool.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

TEST(ThreadPool, CallsEachNumberOnceAndOutlastsAnException) {
  ThreadPool threads(3, nullptr);
  for (const std::size_t count : {0, 1, 2, 1000}) {
    std::vector<int> calls(count);
    threads.for_each(count, [&](std::size_t n) { ++calls[n]; });
    EXPECT_EQ(calls, std::vector(count, 1));
    const auto fail = [](std::size_t n) {
      if (n == 17) throw std::runtime_error("seventeen");
    };
    EXPECT_TRUE(refuses<std::runtime_error>([&] { threads.for_each(100, fail); }, {"seventeen"}));
  }
}

}  // namespace
}  // namespace selvage::test
