// An OpenBLAS that was built with OpenMP must not start a team under each worker.
#include <gtest/gtest.h>

#include <filesystem>
#include <future>

#include "dense/blas.hpp"

namespace selvage::test {
namespace {

TEST(OpenBlasWithOpenMp, StaysOnEachThreadThatCallsIt) {
  const std::string path = OPENBLAS_WITH_OPENMP;
  if (!std::filesystem::exists(path)) GTEST_SKIP() << "it needs Debian's libopenblas0-openmp";
  const dense::SerialBlas blas({path, path, "Install it"});
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  const auto worker = [&] {
    constexpr int order = 400;
    constexpr int by_columns = 102;
    constexpr int plain = 111;
    const std::vector<double> ones(std::size_t{order} * order, 1);
    std::vector<double> product(ones.size());
    const auto multiply =
        blas.library()
            .function<void(int, int, int, int, int, int, double, const double*, int, const double*,
                           int, double, double*, int)>("cblas_dgemm");
    blas.library().function<void(int)>("omp_set_num_threads")(4);
    const auto before = threads();
    blas.run([&] {
      multiply(by_columns, plain, plain, order, order, order, 1, ones.data(), order, ones.data(),
               order, 0, product.data(), order);
    });
    EXPECT_EQ(threads(), before);
    EXPECT_EQ(product.back(), order);
    EXPECT_EQ(blas.library().function<int()>("omp_get_max_threads")(), 4);
  };
  std::async(std::launch::async, worker).get();
}

}  // namespace
}  // namespace selvage::test
