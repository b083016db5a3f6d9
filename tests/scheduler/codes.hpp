// Values that tell which point and step they came from.
#pragma once

#include <selvage/selvage.hpp>

namespace selvage::test {

constexpr double code_of(Int3 p, std::int64_t step = 0) {
  return static_cast<double>(p[0] + 100 * p[1] + 10'000 * p[2] + 1'000'000 * step);
}

struct Encode {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = code_of(p, p.step()); }
};

}  // namespace selvage::test
