#include "scheduler/executor/executor.hpp"

#include "tests/support/checks.hpp"

namespace selvage::test {
namespace {

using Begin = std::function<bool(const Step&, int)>;
using Poll = std::function<bool()>;

class Scripted : public Job {
 public:
  explicit Scripted(Begin start, Poll poll = nullptr)
      : start_(std::move(start)), poll_(std::move(poll)) {}
  bool start(const Step& step, int worker) override { return start_(step, worker); }
  bool test(const Step& /*step*/) override { return poll_(); }

 private:
  Begin start_;
  Poll poll_;
};

JobGraph::Vertex vertex(Begin start, Poll poll = nullptr, bool urgent = false) {
  return {std::make_unique<Scripted>(std::move(start), std::move(poll)), "the job", urgent};
}

void run(std::vector<JobGraph::Vertex> vertices, int workers, int rounds = 1,
         std::optional<unsigned> seed = std::nullopt) {
  for (int index = 0; index < std::ssize(vertices); ++index) {
    vertices[index].successors.push_back({index, true});
  }
  JobGraph graph(std::move(vertices));
  Executor executor({.workers = workers, .shuffle_seed = seed});
  for (int round = 0; round < rounds; ++round) executor.launch(graph, {round});
  executor.work_until([&] { return graph.finished(rounds - 1); });
}

// The counts are plain integers, so that the thread sanitizer sees a missing edge too.
TEST(Executor, RunsEachJobOnceAfterItsPredecessors) {
  constexpr int size = 60;
  constexpr int rounds = 20;
  for (unsigned seed = 0; seed < 12; ++seed) {
    Dice dice(seed);
    std::vector<std::int64_t> runs(size);
    std::vector<JobGraph::Vertex> vertices;
    for (int job = 0; job < size; ++job) {
      const int earlier = job == 0 ? 0 : dice.between(0, job - 1);
      const auto start = [&runs, job, earlier, at_once = dice.one_in(2)](const Step& step, int) {
        EXPECT_EQ(runs[job]++, step.number);
        EXPECT_EQ(runs[earlier], step.number + 1);
        return at_once;
      };
      vertices.push_back(vertex(start, [polls = 0]() mutable { return ++polls % 3 == 0; }));
      vertices[job].worker = dice.between(0, 3);
      if (job == 0) continue;
      vertices[earlier].successors.push_back({job});
      vertices[job].successors.push_back({earlier, true});
    }
    run(std::move(vertices), dice.between(1, 4), rounds,
        seed % 2 == 0 ? std::optional(seed) : std::nullopt);
    EXPECT_EQ(runs, std::vector<std::int64_t>(size, rounds));
  }
}

TEST(Executor, WorksOnIntoTheNextRoundWhileAJobIsPending) {
  int done = 0;
  std::vector<JobGraph::Vertex> vertices;
  vertices.push_back(vertex([](const Step&, int) { return false; }, [&] { return done == 2; }));
  vertices.push_back(vertex([&](const Step&, int) { return ++done > 0; }));
  run(std::move(vertices), 1, 2);
  EXPECT_EQ(done, 2);
}

TEST(Executor, ConsecutiveRoundsRunInPairs) {
  std::vector<std::int64_t> steps;
  const auto note = [&](const Step& step, int) { return steps.emplace_back(step.number) >= 0; };
  std::vector<JobGraph::Vertex> vertices(2);
  for (JobGraph::Vertex& each : vertices) each = vertex(note);
  run(std::move(vertices), 1, 4);
  EXPECT_EQ(steps, (std::vector<std::int64_t>{0, 1, 0, 1, 2, 3, 2, 3}));
}

TEST(Executor, UrgentJobsGoFirst) {
  std::vector<int> order;
  std::vector<JobGraph::Vertex> vertices;
  vertices.reserve(4);
  for (int job = 0; job < 4; ++job) {
    const auto note = [&order, job](const Step&, int) { return order.emplace_back(job) == job; };
    vertices.push_back(vertex(note, nullptr, job == 2));
  }
  run(std::move(vertices), 1);
  EXPECT_EQ(order, (std::vector{2, 0, 1, 3}));
}

TEST(Executor, IdleWorkersSteal) {
  std::atomic<int> workers_seen = 0;
  const auto meet = [&](const Step&, int worker) {
    workers_seen |= 1 << worker;
    while (workers_seen != 0b111) std::this_thread::yield();
    return true;
  };
  std::vector<JobGraph::Vertex> vertices(3);
  for (JobGraph::Vertex& each : vertices) each = vertex(meet);
  run(std::move(vertices), 3);
  EXPECT_EQ(workers_seen, 0b111);
}

TEST(Executor, AnExceptionReachesTheCallerWithTheJobsName) {
  for (const int workers : {1, 3}) {
    std::vector<JobGraph::Vertex> vertices;
    vertices.push_back(vertex([](const Step&, int) -> bool { throw std::range_error("broken"); }));
    vertices[0].worker = workers - 1;
    EXPECT_TRUE(refuses<std::runtime_error>([&] { run(std::move(vertices), workers, 5); },
                                            {"the job: broken"}));
  }
}

}  // namespace
}  // namespace selvage::test
