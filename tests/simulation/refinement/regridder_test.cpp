#include "simulation/refinement/regridder.hpp"

#include <gtest/gtest.h>

namespace selvage::test {
namespace {

TEST(Regridder, NamesTheReserveOnlyWhereRegridsAreManyAndCostly) {
  const std::string plain = "40 regrids; flagging and regridding took 35 ms";
  EXPECT_EQ(describe(Regridder::Tally{40, 0.035}, 0.1), plain);
  EXPECT_EQ(describe(Regridder::Tally{40, 0.035}, 0.74),
            plain + ", 74% of a step. A larger <cell_regrid_dilation> makes regrids rarer");
  EXPECT_EQ(describe(Regridder::Tally{0, 0.035}, 0.74),
            "0 regrids; flagging and regridding took 35 ms");
}

}  // namespace
}  // namespace selvage::test
