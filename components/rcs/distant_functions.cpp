// The entry for two RWG functions, with three points on each of their triangles.
#include <selvage/math.hpp>

#include "boundary_elements/far_formula.hpp"
#include "rcs/impedance_matrix.hpp"
#include "rcs/phasor.hpp"

namespace selvage::components::radar {
namespace {

struct DistantFunctions {
  static constexpr int fields = points_of_function * fields_of_point;

  SELVAGE_FUNCTION bem::Parts operator()(bem::Fields test, bem::Fields source) const {
    constexpr double charges = 1.0 / 9;
    bem::Parts sum{0, 0};
    SELVAGE_UNROLL_ON_CORES
    for (int a = 0; a < fields; a += fields_of_point) {
      const double leaving = a < fields / 2 ? -charges : charges;
      SELVAGE_UNROLL
      for (int b = 0; b < fields; b += fields_of_point) {
        const double x = test[a] - source[b];
        const double y = test[a + 1] - source[b + 1];
        const double z = test[a + 2] - source[b + 2];
        const double r = math::square_root(::fma(x, x, ::fma(y, y, z * z)));
        double weight = b < fields / 2 ? leaving : -leaving;
        SELVAGE_UNROLL
        for (int n = 3; n < fields_of_point; ++n)
          weight = ::fma(test[a + n], source[b + n], weight);
        weight *= math::reciprocal(r);
        const bem::Parts wave = phasor(r);
        sum = {::fma(weight, wave.real, sum.real), ::fma(weight, wave.imaginary, sum.imaginary)};
      }
    }
    return sum;
  }
};

}  // namespace

bem::FarFormula distant_functions() { return bem::far_formula(DistantFunctions{}); }

}  // namespace selvage::components::radar
