// Times the LL^T of a random matrix that starts in the host's memory, and checks it by a solve.
#include <cstdio>

#include "core/util/stopwatch.hpp"
#include "dense/random_system.hpp"
#include "scheduler/backend/backend.hpp"
#include "scheduler/backend/placement.hpp"
#include "scheduler/standalone_flow.hpp"

namespace selvage::bench {
namespace {

constexpr const char* usage = "dense_bench float|double|complex ORDER TILE THREADS [GPU_BYTES]";

struct Case {
  std::string numbers;
  int order = 0;
  int tile = 0;
  int threads = 0;
  std::int64_t gpu_bytes = 0;  ///< The cap on the GPU, or 0 to use none.
};

struct Outcome {
  double seconds = 0;
  double backward_error = 0;
};

template <class T>
Outcome measure(Flow& flow, const Case& given) {
  using components::fill_randomly;
  const double diagonal = 2 * std::sqrt(given.order);
  const TiledMatrix<T> a(flow, "A", {given.order, given.order, given.tile, true});
  if (given.gpu_bytes > 0) {  // cuBLAS loads each kernel at its first use.
    const int order = std::min(given.order, 6 * given.tile + given.order % given.tile);
    const TiledMatrix<T> trial(flow, "trial", {order, order, given.tile, true});
    fill_randomly(trial, 0, diagonal);
    const Factors factors(trial);
  }
  fill_randomly(a, 0, diagonal);
  flow.wait();

  const double start = seconds_now();
  const Factors factors(a);
  flow.wait();
  const double seconds = seconds_now() - start;

  const TiledMatrix<T> x(flow, "X", {given.order, 1, given.tile});
  const TiledMatrix<T> b(flow, "B", x.shape());
  fill_randomly(x, 1);
  fill_randomly(b, 1);
  factors.solve(x);
  fill_randomly(a, 0, diagonal);
  return {seconds, backward_error(a, x, b)};
}

int run_case(const Case& given) {
  const Communicator ranks;
  const Placement placement(ranks, false);
  const Backend backend(
      {.gpus = std::vector<int>(given.gpu_bytes > 0 ? 1 : 0), .device_memory = given.gpu_bytes});
  RuntimeOptions options;
  options.workers = given.threads;
  options.pin = [&](int thread, int threads) { placement.pin(thread, threads); };

  Outcome outcome;
  run_flow(ranks, backend, options, [&](Flow& flow) {
    if (given.numbers == "float") {
      outcome = measure<float>(flow, given);
    } else if (given.numbers == "double") {
      outcome = measure<double>(flow, given);
    } else if (given.numbers == "complex") {
      outcome = measure<Complex>(flow, given);
    } else {
      throw std::invalid_argument(usage);
    }
  });
  if (ranks.is_root()) {
    std::printf("seconds=%g\nbackward_error=%g\n", outcome.seconds, outcome.backward_error);
  }
  return outcome.backward_error < (given.numbers == "float" ? 1e-5 : 1e-13) ? 0 : 1;
}

}  // namespace
}  // namespace selvage::bench

int main(int argc, char** argv) try {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 4 && words.size() != 5) throw std::invalid_argument(selvage::bench::usage);
  const selvage::MpiSession mpi(argc, argv);
  return selvage::bench::run_case({words[0], std::stoi(words[1]), std::stoi(words[2]),
                                   std::stoi(words[3]),
                                   words.size() == 5 ? std::stoll(words[4]) : 0});
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
