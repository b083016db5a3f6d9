// The 7-point heat stencil in AMReX, on boxes of 16^3 cells.
//
//   amrex_baseline CELLS        prints 10^9 cell updates a second
#include <AMReX.H>
#include <AMReX_MultiFab.H>

#include <chrono>
#include <cstdio>
#include <string>

namespace {

double rate_on(int cells) {
  constexpr int untimed_steps = 3;
  constexpr int steps = 20;
  const amrex::Box domain(amrex::IntVect(0), amrex::IntVect(cells - 1));
  amrex::BoxArray boxes(domain);
  boxes.maxSize(16);
  const amrex::DistributionMapping owners(boxes);
  amrex::MultiFab now(boxes, owners, 1, 1);
  amrex::MultiFab next(boxes, owners, 1, 1);
  now.setVal(0);
  next.setVal(0);
  now.setVal(1, 0, 1, 0);

  auto start = std::chrono::steady_clock::now();
  for (int step = -untimed_steps; step < steps; ++step) {
    if (step == 0) start = std::chrono::steady_clock::now();
    now.FillBoundary(true);  // Faces only. The walls keep their zeros, at no cost.
#pragma omp parallel
    for (amrex::MFIter box(now); box.isValid(); ++box) {
      const auto u = now.const_array(box);
      const auto v = next.array(box);
      amrex::ParallelFor(box.validbox(), [=](int i, int j, int k) {
        const double around = u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) + u(i, j + 1, k) +
                              u(i, j, k - 1) + u(i, j, k + 1);
        v(i, j, k) = u(i, j, k) + 0.1 * (around - 6 * u(i, j, k));
      });
    }
    std::swap(now, next);
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  return steps * domain.d_numPts() / seconds.count() / 1e9;
}

}  // namespace

int main(int argc, char** argv) {
  const int cells = argc > 1 ? std::stoi(argv[1]) : 384;
  int no_arguments = 1;
  amrex::system::verbose = 0;
  amrex::Initialize(no_arguments, argv);
  std::printf("rate=%.4g\n", rate_on(cells));
  amrex::Finalize();
}
