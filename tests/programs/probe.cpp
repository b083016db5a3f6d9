// A user's program, written against the public header, with components that exercise the run time.
#include <mpi.h>
#include <sys/resource.h>
#include <selvage/flow.hpp>
#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

#include <filesystem>
#include <numbers>
#include <thread>

#include "cascade.hpp"
#include "drift.hpp"
#include "lopsided.hpp"
#include "memory.hpp"
#include "reworked.hpp"

namespace {

using namespace selvage;

struct Describe {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> place, Out<std::int64_t> big,
                                  Vec3& count) const {
    place[p] = p.position();
    big[p] = (std::int64_t{1} << 60) + p[0];
    count = {1, 0.5, static_cast<double>(p.step())};
  }
};

struct Height {
  KOKKOS_FUNCTION void operator()(Point p, Out<float> height) const {
    height[p] = static_cast<float>(p.position(1));
  }
};

struct Propose {
  double growth;
  KOKKOS_FUNCTION void operator()(Point p, double& dt) const {
    dt = 1 + growth * static_cast<double>(p.step()) + p[0];
  }
};

/// Step n has the size 1 + growth (n - 1). `fault` says what goes wrong, on rank 1 alone.
class Probe : public Component {
 public:
  explicit Probe(Input input)
      : growth_(input.get("growth", 0.0)),
        first_weight_(input.find<double>("first_weight")),
        fault_(input.choice("fault", {"none", "set-up", "declaration", "task", "output", "stall"},
                            "none")) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank != 1 && fault_ != "declaration") fault_ = "none";
    if (fault_ == "set-up") throw std::runtime_error("the table is missing");
  }

  void initialize(Tasks& tasks) override {
    tasks.kernel("describe", Describe{}, computes(CellField<Vec3>("place")),
                 computes(CellField<std::int64_t>("big")), computes(Sum<Vec3>("count")));
    tasks.kernel("height", Height{}, computes(YFaceField<float>("height")));
    tasks.kernel("propose", Propose{growth_}, computes(dt_));
  }

  void advance(Tasks& tasks) override {
    initialize(tasks);
    tasks.step_size(dt_);
    if (first_weight_) {
      tasks.weights([first = *first_weight_](const Box& cells, double /*time*/) {
        return cells.contains(Int3{}) ? first : 1;
      });
    }
    tasks.general("sabotage", [fault = fault_](Patch& patch) {
      if (fault == "task" && patch.step() == 2) throw std::domain_error("negative density");
      if (fault == "output") fill_the_disk();
      while (fault == "stall" && patch.step() == 2 && !std::filesystem::exists("go on")) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
      }
    });
    if (fault_ != "declaration") return;
    tasks.general("orphan", [](Patch&, In<double>) {}, reads(CellField<double>("pressure")));
  }

 private:
  static void fill_the_disk() {
    const rlimit nothing{};
    setrlimit(RLIMIT_FSIZE, &nothing);
  }

  double growth_;
  std::optional<double> first_weight_;  // of the patch at the origin; the others have 1
  std::string fault_;
  Min<> dt_{"dt"};
};

struct Locate {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> place) const { place[p] = p.position(); }
};

struct Ramp {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> ramp, double& total) const {
    ramp[p] = dot(p.position(), Vec3{1, 2, 4}) + static_cast<double>(p.step()) / 3;
    total = static_cast<double>(p.step());
  }
};

/// Fields of every centring that hold their points' positions, for the readers of output.
class Positions : public Component {
 public:
  explicit Positions(Input /*input*/) {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("cells", Locate{}, computes(CellField<Vec3>("cells")));
    tasks.kernel("nodes", Locate{}, computes(NodeField<Vec3>("nodes")));
    tasks.kernel("x faces", Locate{}, computes(XFaceField<Vec3>("x_faces")));
    tasks.kernel("y faces", Locate{}, computes(YFaceField<Vec3>("y_faces")));
    tasks.kernel("z faces", Locate{}, computes(ZFaceField<Vec3>("z_faces")));
    tasks.kernel("x edges", Locate{}, computes(XEdgeField<Vec3>("x_edges")));
    tasks.kernel("y edges", Locate{}, computes(YEdgeField<Vec3>("y_edges")));
    tasks.kernel("z edges", Locate{}, computes(ZEdgeField<Vec3>("z_edges")));
    tasks.kernel("ramp", Ramp{}, computes(CellField<double>("ramp")), computes(Sum<>("total")));
  }

  void advance(Tasks& tasks) override {
    initialize(tasks);
    tasks.step_size(0.5);
  }
};

struct Sway {
  KOKKOS_FUNCTION void operator()(Point p, Out<Vec3> place) const {
    // The shift repeats with the domain of positions.ups, so any axis may be periodic.
    constexpr double turn = 2 * std::numbers::pi;
    const Vec3 x = p.position();
    const Vec3 shift{math::sin(turn * x[1] / 2), math::sin(turn * x[2] / 0.3),
                     math::sin(turn * x[0] / 2)};
    place[p] = x + 0.01 * static_cast<double>(p.step()) * shift;
  }
};

/// Those fields, on a mesh whose nodes move further from the grid's in each step.
class Swaying : public Positions {
 public:
  using Positions::Positions;

  void initialize(Tasks& tasks) override {
    Positions::initialize(tasks);
    const NodeField<Vec3> place("place");
    tasks.kernel("sway", Sway{}, computes(place));
    tasks.mesh(place);
  }
};

/// Passes a count round the ranks, each of which raises it. The last may fail, or wait for a file.
class Relay : public Component {
 public:
  explicit Relay(Input input) : fault_(input.get<std::string>("fault", "")) {}

  void initialize(Tasks& /*tasks*/) override {}
  void advance(Tasks& tasks) override {
    tasks.flow(
        "relay", [this](Flow& flow, double& count) { count = relay(flow); },
        computes(Max<>("count")));
    tasks.step_size(1);
  }

 private:
  int relay(Flow& flow) const {
    const auto baton = flow.create<int[]>("baton", 1, 0);
    // On a GPU, its address is not for the host to follow.
    const auto look = [](Site& /*site*/, std::span<const int> /*count*/) {};
    for (int rank = 0; rank < flow.ranks(); ++rank) {
      const auto raise = [this, is_last = rank == flow.ranks() - 1](Site& /*site*/,
                                                                    std::span<int> count) {
        if (is_last && fault_ == "throw") throw std::runtime_error("dropped it");
        if (is_last && fault_ == "stall")
          yield_until([] { return std::filesystem::exists("go on"); });
        ++count[0];
      };
      flow.insert({.name = "raise", .rank = rank}, raise, modify(baton));
      flow.insert({.name = "look", .runs = Runs::on_devices, .rank = rank}, look, read(baton));
    }
    return flow.get(baton).front();
  }

  std::string fault_;
};

std::optional<int> last_device(const ReadyTask& /*task*/, std::span<const DeviceLoad> loads) {
  return static_cast<int>(loads.size()) - 1;
}

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, component<Probe>("probe"), component<Positions>("positions"),
             component<Swaying>("swaying"), component<Relay>("relay"),
             component<test::Memory>("memory"), component<test::Lopsided>("lopsided"),
             component<test::Cascade>("cascade"), component<test::Reworked>("reworked"),
             component<test::drift::Drift>("drift"), DevicePolicy{"last", last_device},
             DevicePolicy{"nowhere", [](const ReadyTask&, auto) { return std::nullopt; }},
             DevicePolicy{"ninth", [](const ReadyTask&, auto) { return 8; }});
}
