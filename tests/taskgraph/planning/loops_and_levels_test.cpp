// What the compiler refuses of loops and levels, and what it makes of them.
#include <selvage/selvage.hpp>

#include "loadbalancer/partition.hpp"
#include "taskgraph/locality/overlap.hpp"
#include "taskgraph/model/dot.hpp"
#include "taskgraph/planning/compiler.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/model.hpp"

namespace selvage::test {
namespace {

struct Inert {
  template <class... Views>
  KOKKOS_FUNCTION void operator()(Point /*p*/, Views&&... /*views*/) const {}
};

const CellField<double> lasting{"lasting", walls::constant(0)};
const CellField<double> passing{"passing", walls::constant(0)};
const Sum<> first_sum{"first"};
const Sum<> second_sum{"second"};
constexpr Int3 by_two{2, 2, 2};

Until until_positive(const Sum<>& sum) {
  return until([](double value) { return value > 0; }, sum);
}

Model model_advancing(const Declare& advance, Int3 cells = {8, 8, 8}) {
  return {level_of(cells, {2, 2, 2}),
          [](Tasks& tasks) { tasks.host_kernel("start", Inert{}, computes(lasting)); },
          advance,
          {}};
}

testing::AssertionResult is_refused_as(const Declare& advance,
                                       const std::vector<std::string>& words) {
  return refuses<DeclarationError>([&] { model_advancing(advance); }, words);
}

void sum_up(Tasks& tasks, const Sum<>& sum, const Where& where = {}) {
  tasks.host_kernel("sum", Inert{}, where, reads(lasting), computes(sum));
}

void loop_with(Tasks& tasks, const std::function<void()>& more) {
  tasks.repeat("spin", until_positive(first_sum), [&] {
    sum_up(tasks, first_sum);
    more();
  });
}

TEST(LoopDeclarations, NeedAnEndingThatTheLoopComputes) {
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        sum_up(tasks, first_sum);
        tasks.repeat("spin", until_positive(first_sum), [] {});
      },
      {"loop 'spin' ends by 'first'", "within the loop"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        tasks.repeat("spin", until([](double, double) { return true; }, first_sum, second_sum),
                     [&] { sum_up(tasks, first_sum); });
        sum_up(tasks, second_sum);
      },
      {"ends by 'second'", "or before"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        tasks.repeat("spin", until_positive(first_sum).at_most(0),
                     [&] { sum_up(tasks, first_sum); });
      },
      {"0 passes"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        sum_up(tasks, second_sum);
        tasks.repeat("spin", until([](double, double) { return true; }, first_sum, second_sum),
                     [&] { sum_up(tasks, first_sum); });
        sum_up(tasks, second_sum);
      },
      {"ends by 'second'", "has not finished"}));
}

TEST(LoopDeclarations, RefuseWhatWouldHaveNoOneValue) {
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        sum_up(tasks, first_sum);
        loop_with(tasks, [] {});
      },
      {"'first'", "not in the same loop"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        loop_with(tasks, [] {});
        tasks.host_kernel("late", Inert{}, reads(previous(first_sum)), modifies(lasting));
      },
      {"task 'late' reads the previous 'first' outside"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        loop_with(tasks, [&] {
          tasks.host_kernel("look", Inert{}, reads(old(lasting)), computes(passing));
          tasks.host_kernel("change", Inert{}, reads(passing), modifies(lasting));
        });
      },
      {"task 'look' reads the old 'lasting' in a loop that modifies it"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) { loop_with(tasks, [&] { sum_up(tasks, second_sum, every(2)); }); },
      {"period", "in a loop"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        loop_with(tasks,
                  [&] { tasks.host_kernel("use", Inert{}, reads(passing), modifies(lasting)); });
        tasks.host_kernel("make", Inert{}, reads(first_sum), computes(passing));
      },
      {"task 'use' must follow 'make' because of 'passing'", "order"}));
}

TEST(LoopDeclarations, ThatSkipStepsLeaveNothingUndefined) {
  const auto with_rare_loop = [](const Declare& in_loop, const Declare& after) -> Declare {
    return [=](Tasks& tasks) {
      tasks.repeat("spin", until_positive(first_sum), [&] {
        sum_up(tasks, first_sum, every(2));
        in_loop(tasks);
      });
      after(tasks);
    };
  };
  const auto using_it = [](std::int64_t period, const auto& argument) -> Declare {
    return [=](Tasks& tasks) {
      tasks.host_kernel("use", Inert{}, every(period), argument, modifies(lasting));
    };
  };
  const Declare nothing = [](Tasks& /*tasks*/) {};
  EXPECT_NO_THROW(model_advancing(with_rare_loop(nothing, using_it(4, reads(first_sum)))));
  EXPECT_TRUE(is_refused_as(with_rare_loop(nothing, using_it(3, reads(first_sum))),
                            {"'first' in a loop that skips steps", "needed in between"}));
  const Declare gathering = [](Tasks& tasks) {
    tasks.host_kernel("look", Inert{}, every(2), reads(whole(lasting)), computes(second_sum));
  };
  EXPECT_TRUE(is_refused_as(with_rare_loop(gathering, nothing),
                            {"the whole of 'lasting' in a loop that skips steps"}));
}

TEST(LoopDeclarations, KeepATaskThatFeedsOnlyTheNextPass) {
  const Model model = model_advancing([](Tasks& tasks) {
    tasks.host_kernel("make", Inert{}, computes(passing));
    tasks.repeat("spin", until_positive(first_sum), [&] {
      tasks.host_kernel("sum", Inert{}, reads(passing), computes(first_sum));
      tasks.host_kernel("change", Inert{}, modifies(passing));
      tasks.host_kernel("idle", Inert{}, reads(passing), computes(second_sum));
    });
  });
  std::vector<std::string> names;
  for (const Task& task : model.program().advance.tasks) names.push_back(task.name);
  EXPECT_EQ(names, (std::vector<std::string>{"make", "sum", "change"}));
  EXPECT_TRUE(mentions(to_dot(model.program()), {"change\\nin loop spin"}));
}

TEST(LevelDeclarations, RefuseWhatALevelLacks) {
  EXPECT_TRUE(is_refused_as([](Tasks& tasks) { tasks.coarsened({2, 0, 2}); }, {"[2, 0, 2]"}));
  EXPECT_TRUE(is_refused_as([](Tasks& tasks) { tasks.coarsened({1, 1, 1}); }, {"more than 1"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        tasks.host_kernel("look", Inert{}, reads(finer(lasting)), computes(passing));
      },
      {"finest level"}));
  const auto look_up = [](Tasks& tasks) {
    tasks.host_kernel("look", Inert{}, reads(coarser(lasting, by_two)), computes(passing));
  };
  EXPECT_TRUE(is_refused_as(look_up, {"coarser by [2, 2, 2]", "no tasks"}));
  EXPECT_TRUE(is_refused_as(
      [&](Tasks& tasks) {
        tasks.coarsened(by_two);
        look_up(tasks);
      },
      {"needs 'lasting@1', which no task computes"}));
  EXPECT_TRUE(
      is_refused_as([](Tasks& tasks) { tasks.coarsened(by_two).general("call", [](Patch&) {}); },
                    {"no patches"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        tasks.coarsened(by_two).host_kernel("look", Inert{}, reads(finer(lasting)),
                                            computes(NodeField<double>("on nodes")));
      },
      {"one centring"}));
  EXPECT_TRUE(is_refused_as(
      [](Tasks& tasks) {
        const CellField<double> unwalled{"bare"};
        tasks.host_kernel("make", Inert{}, computes(unwalled));
        tasks.coarsened({3, 1, 1}).host_kernel("look", Inert{}, reads(finer(unwalled)),
                                               computes(passing));
      },
      {"reads 'bare' at [8, 0, 0], beyond the boundary"}));
}

TEST(LevelDeclarations, ReadInPlaceWhereOneBlockHoldsAllThatIsSeen) {
  const auto copied_points = [](Int3 cells, int ranks) {
    const Model model = model_advancing(
        [](Tasks& tasks) {
          tasks.coarsened(by_two).host_kernel("down", Inert{}, reads(finer(lasting)),
                                              computes(passing));
          tasks.host_kernel("up", Inert{}, reads(coarser(passing, by_two)), modifies(lasting));
        },
        cells);
    const Layout layout = lay_out(model.program(), partition(model.level(), ranks));
    const Plans plans = compile(model.program(), layout, 0, {});
    std::int64_t points = 0;
    for (const Node& node : plans.advance.nodes) {
      for (const FieldTransfers& field : node.transfers) {
        for (const Transfer& transfer : field.list) points += transfer.source.volume();
      }
    }
    return points;
  };
  EXPECT_EQ(copied_points({64, 64, 64}, 1), 0);
  EXPECT_EQ(copied_points({64, 64, 64}, 8), 0);
  EXPECT_EQ(copied_points({63, 64, 64}, 1), 64 * 64 * 64);
}

}  // namespace
}  // namespace selvage::test
