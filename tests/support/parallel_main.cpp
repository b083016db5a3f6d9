#include <gtest/gtest.h>

#include <iostream>

#include "tests/support/world.hpp"

namespace selvage::test {
namespace {

const Communicator* all_ranks = nullptr;

/// The root gives the full account; the other ranks report only their failures.
class FailurePrinter : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.failed()) std::cout << "rank " << world().rank() << ": " << result << std::flush;
  }
};

}  // namespace

const Communicator& world() { return *all_ranks; }

Backend::Options devices_of_the_build(int count) {
  if (!Backend::has_gpus()) return {.emulated_devices = count};
  const int gpu = world().node().rank() % static_cast<int>(Backend::visible_gpus().size());
  return {.gpus = std::vector(count, gpu)};
}

}  // namespace selvage::test

int main(int argc, char** argv) {
  using namespace selvage;
#ifdef __SANITIZE_THREAD__
  // The sanitizer cannot see the library's own locks. At this level Selvage holds one that it can.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  std::atexit([] { MPI_Finalize(); });
#endif
  const MpiSession mpi(argc, argv);
  testing::InitGoogleTest(&argc, argv);
  const Communicator ranks;
  test::all_ranks = &ranks;
  // This one keeps Kokkos running. Each trial has devices of its own.
  Backend::Options options = test::devices_of_the_build(1);
  options.threads = 2;
  const Backend backend(options);
  if (!ranks.is_root()) {
    testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
    delete listeners.Release(listeners.default_result_printer());
    listeners.Append(new test::FailurePrinter);
  }
  return static_cast<int>(ranks.max(RUN_ALL_TESTS()));
}
