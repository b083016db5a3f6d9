#include <selvage/lookup_table.hpp>

#include <cmath>

#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

using Outside = TableAxis::Outside;

TEST(LookupTable, ReproducesMultilinearFunctions) {
  const auto function = [](double x, double y, double z, int n) {
    return (1 + n * x) * (2 - y) * (z + 3) + n;
  };
  const std::vector<double> uneven{-1, -0.9, 0, 0.01, 2.5, 7};
  std::vector<double> values;
  for (const double x : {0.0, 0.5, 1.0}) {
    for (const double y : uneven) {
      for (const double z : {2.0, 4.0})
        values.insert(values.end(), {function(x, y, z, 0), function(x, y, z, 1)});
    }
  }
  const LookupTable<3> table("t",
                             {TableAxis::uniform(0, 1, 3, Outside::extrapolate),
                              TableAxis::at(uneven, Outside::extrapolate), TableAxis::at({2, 4})},
                             values, 2);
  Dice dice(1);
  for (int sample = 0; sample < 200; ++sample) {
    const double x = dice.between(-100, 200) / 100.0;
    const double y = dice.between(-200, 800) / 100.0;
    const double z = dice.between(100, 500) / 100.0;
    for (const int n : {0, 1})
      EXPECT_NEAR(table.on_host().at(x, y, z)[n], function(x, y, std::clamp(z, 2.0, 4.0), n),
                  1e-11);
  }
}

TEST(LookupTable, FindsTheIntervalOnAnyAxis) {
  for (int nodes = 2; nodes < 12; ++nodes) {
    std::vector<double> squares(nodes);
    for (int n = 0; n < nodes; ++n) squares[n] = n * n;
    std::vector<double> zigzag(nodes);
    for (int n = 0; n < nodes; ++n) zigzag[n] = n % 2 == 0 ? n : -n;
    const LookupTable<1> uneven("u", {TableAxis::at(squares)}, zigzag);
    const LookupTable<1> even("e", {TableAxis::uniform(0, nodes - 1, nodes)}, zigzag);
    for (int n = 0; n < nodes; ++n) {
      EXPECT_EQ(uneven.on_host()(squares[n]), zigzag[n]);
      EXPECT_EQ(even.on_host()(n), zigzag[n]);
      if (n == 0) continue;
      const double mean = (zigzag[n - 1] + zigzag[n]) / 2;
      EXPECT_EQ(uneven.on_host()((squares[n - 1] + squares[n]) / 2), mean);
      EXPECT_EQ(even.on_host()(n - 0.5), mean);
    }
  }
}

TEST(LookupTable, KeepsToItsRuleOutside) {
  const std::vector<double> values{10, 20, 40};
  for (TableAxis axis : {TableAxis::uniform(1, 3, 3), TableAxis::at({1, 2, 3})}) {
    const auto look_up = [&](Outside outside, double x) {
      axis.outside = outside;
      return LookupTable<1>("t", {axis}, values).on_host()(x);
    };
    EXPECT_EQ(look_up(Outside::clamp, -INFINITY), 10);
    EXPECT_EQ(look_up(Outside::clamp, 1e300), 40);
    EXPECT_EQ(look_up(Outside::extrapolate, 0), 0);
    EXPECT_EQ(look_up(Outside::extrapolate, 5), 80);
    EXPECT_EQ(look_up(Outside::nan, 1), 10);
    EXPECT_EQ(look_up(Outside::nan, 3), 40);
    EXPECT_TRUE(std::isnan(look_up(Outside::nan, 0.999)));
    EXPECT_TRUE(std::isnan(look_up(Outside::nan, 3.001)));
    EXPECT_TRUE(std::isnan(look_up(Outside::clamp, NAN)));
  }
}

TEST(LookupTable, RefusesBadDeclarations) {
  const auto make = [](const TableAxis& axis, const std::vector<double>& values) {
    return [=] { LookupTable<1>("t", {axis}, values); };
  };
  EXPECT_TRUE(refuses<DeclarationError>(make(TableAxis::at({}), {}), {"'t'", "0 nodes"}));
  EXPECT_TRUE(refuses<DeclarationError>(make(TableAxis::at({0, 1}), {1}), {"is 1, not 2"}));
  EXPECT_TRUE(refuses<DeclarationError>(make(TableAxis::at({0, 1}), {1, NAN}), {"value 1 is nan"}));
}

LookupTable<2> table_from(const std::string& block, const std::string& file = "") {
  const Document document =
      read_files({{"in.ups", "<Uintah_specification><k>" + block + "</k></Uintah_specification>"},
                  {"k.txt", file}});
  LookupTable<2> table("k", document.root().child("k"));
  refuse_unread(document);
  return table;
}

TEST(LookupTable, IsReadFromTheInput) {
  const std::string axes =
      R"(<axis outside="extrapolate"><from>0</from><to>1</to><nodes>2</nodes></axis>
                              <axis><at>0 1 4</at></axis>
                             )";
  EXPECT_EQ(table_from(axes + "<values>1 2 3 11 12 13</values>").on_host()(2, 2.5), 22.5);
  const std::string in_file = axes + "<file>k.txt</file>";
  EXPECT_EQ(table_from(in_file, "# x = 0\r\n1, 2,3#\n\n11\t12 13").on_host()(0.5, 9), 8);

  EXPECT_TRUE(refuses([&] { table_from(in_file, "1 2 3\n11 l2 13"); },
                      {"in.ups:3", "line 2 of 'k.txt' has 'l2'"}));
  EXPECT_TRUE(refuses([&] { table_from(in_file, "1 2 3"); }, {"in.ups:3", "is 3, not 6"}));
  EXPECT_TRUE(
      refuses([] { table_from("<axis><at>0 1</at></axis>"); }, {"has 1 <axis>", "Give it 2"}));
  EXPECT_TRUE(
      refuses([] { table_from("\n<axis><at>0 2 2</at></axis>"); }, {"in.ups:2", "from 2 to 2"}));
  const std::string vast = "<axis><from>0</from><to>1</to><nodes>2000000000</nodes></axis>";
  EXPECT_TRUE(refuses([&] { table_from(vast + vast + "<values>1</values>"); }, {"is 1, not 4000"}));
}

}  // namespace
}  // namespace selvage::test
