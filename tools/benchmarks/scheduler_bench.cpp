#include <fmt/format.h>

#include "tools/benchmarks/benchmarks.hpp"

namespace selvage::bench {
namespace {

/// Prints the bytes a second that go each way between host and device, when both ways are in use.
void bandwidth(const Machine& /*machine*/) {
  constexpr std::int64_t bytes = std::int64_t{256} << 20;
  constexpr int copies = 4;
  const Backend backend(Machine::one_device());
  Device& device = backend.device(0);
  const Memory near = backend.allocate(0, "near", 2 * bytes);
  const Memory far = backend.allocate_shared("far", 2 * bytes);
  std::vector<double> rates(7);
  for (double& rate : rates) {
    const double start = seconds_now();
    for (int n = 0; n < copies; ++n) {
      device.copy(Device::Stream::fetch, near.get(), far.get(), bytes);
      device.copy(Device::Stream::store, far.get() + bytes, near.get() + bytes, bytes);
    }
    device.finish(Device::Stream::fetch);
    device.finish(Device::Stream::store);
    rate = copies * bytes / (seconds_now() - start);
  }
  fmt::print("{:.4g}\n", median(rates));
}

}  // namespace
}  // namespace selvage::bench

int main(int argc, char** argv) try {
  using namespace selvage::bench;
  const std::map<std::string, void (*)(const Machine&)> benchmarks{{"uneven", uneven_tasks},
                                                                   {"busy", busy_waits},
                                                                   {"shared", shared_stencil},
                                                                   {"delay", delayed_messages},
                                                                   {"bandwidth", bandwidth}};
  if (argc != 2 || !benchmarks.contains(argv[1])) {
    throw std::invalid_argument("usage: scheduler_bench uneven|busy|shared|delay|bandwidth");
  }
  selvage::Backend::ask_for_many_streams();
  const selvage::MpiSession mpi(argc, argv);
  benchmarks.at(argv[1])(Machine());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
