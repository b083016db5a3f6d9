// Upwind sweeps, against the same recurrence solved serially.
#include <selvage/lookup_table.hpp>
#include <selvage/selvage.hpp>
#include <selvage/sweeps.hpp>

#include "tests/support/trial.hpp"

namespace selvage::test::upwind {
namespace {

constexpr int rays_per_octant = 2;
constexpr int ray_count = Octant::count * rays_per_octant;

constexpr double first_ray(Int3 p, int ray) { return 500 + p[0] + 13 * p[1] + 47 * p[2] + 3 * ray; }
constexpr double medium_at(Int3 p) { return 7 * p[0] + p[1] * p[2]; }

/// It takes the cell's own value too, so a second call would show.
template <class Rays>
KOKKOS_FUNCTION double carried(const Rays& rays, Int3 p, Octant octant, int ray, double source) {
  double sum = source + rays(p, ray);
  for (int axis = 0; axis < 3; ++axis) sum += (2 + axis) * rays(p + octant.upwind(axis), ray);
  return static_cast<double>(static_cast<std::int64_t>(sum) % 1009);
}

struct Start {
  KOKKOS_FUNCTION void operator()(Point p, int ray, Out<double[]> rays) const {
    rays(p, ray) = first_ray(p, ray);
  }
};

struct Medium {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> medium) const { medium[p] = medium_at(p); }
};

struct Carry {
  struct Views {
    InTable<0> weights;
    In<double> medium;
    InOut<double[]> rays;
  };
  KOKKOS_FUNCTION void operator()(Point p, Octant octant, Views& v) const {
    for (int n = 0; n < rays_per_octant; ++n) {
      const int ray = octant.number * rays_per_octant + n;
      const double source = v.weights[n] * v.medium[p] + static_cast<double>(p.step());
      v.rays(p, ray) = carried(v.rays, p, octant, ray, source);
    }
  }
};

const CellField<double[]> rays_field{"rays", ray_count, ExtraCells{1}};
const CellField<double> medium_field{"medium"};

void start(Tasks& tasks) {
  tasks.kernel("start", Start{}, over(rays_field, on(region::all())), computes(rays_field));
  tasks.kernel("medium", Medium{}, computes(medium_field));
}

void carry(Tasks& tasks, const Where& where = {}) {
  using V = Carry::Views;
  const LookupTable<0> weights("weights", {}, std::array{1.0, 2.0}, rays_per_octant);
  tasks.sweep("carry", Carry{}, where, named<&V::weights>(reads(weights)),
              named<&V::medium>(reads(medium_field)),
              named<&V::rays>(modifies(rays_field, halo::faces(1))));
}

Model sweeping(const Level& level, const Where& where = {}) {
  return {level, start, [&](Tasks& tasks) { carry(tasks, where); }, {}};
}

class SerialRays {
 public:
  explicit SerialRays(const Level& level) : grid_(level.grid()) {
    for (const GridBox& box : level.boxes()) boxes_.push_back(box.cells);
    for_each_index(grid_.cells.grown(Int3::filled(1)), [&](Int3 p) {
      for (int ray = 0; ray < ray_count; ++ray) values_.push_back(first_ray(p, ray));
    });
  }

  double operator()(Int3 p, int ray) const { return values_[place(p, ray)]; }

  void sweep(int step) {
    lag_periodic_sides();
    const Int3 cells = grid_.cells.extent();
    for (int ray = 0; ray < ray_count; ++ray) {
      const Octant octant{ray / rays_per_octant};
      for_each_index(grid_.cells, [&](Int3 p) {
        for (int axis = 0; axis < 3; ++axis) {
          if (octant.sign(axis) < 0) p[axis] = cells[axis] - 1 - p[axis];
        }
        if (std::ranges::none_of(boxes_, [&](const Box& box) { return box.contains(p); })) return;
        const double source = (1 + ray % rays_per_octant) * medium_at(p) + step;
        values_[place(p, ray)] = carried(*this, p, octant, ray, source);
      });
    }
  }

 private:
  std::size_t place(Int3 p, int ray) const {
    const Int3 size = grid_.cells.extent() + Int3::filled(2);
    return ray + ray_count * (p[0] + 1 + size[0] * (p[1] + 1 + size[1] * (p[2] + 1)));
  }

  void lag_periodic_sides() {
    for (const Face face : all_faces) {
      const int axis = axis_of(face);
      if (grid_.periodic[axis] == 0) continue;
      for_each_index(layer_at(grid_.cells, face).shifted(outward(face)), [&](Int3 p) {
        const Int3 image = p - outward(face) * grid_.cells.extent()[axis];
        for (int ray = 0; ray < ray_count; ++ray) values_[place(p, ray)] = (*this)(image, ray);
      });
    }
  }

  Grid grid_;
  std::vector<Box> boxes_;
  std::vector<double> values_;
};

void expect_serial_result(const Level& level, unsigned first_seed, unsigned seeds) {
  const Model model = sweeping(level);
  SerialRays rays(level);
  rays.sweep(1);
  rays.sweep(2);
  for (unsigned seed = first_seed; seed < first_seed + seeds; ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(model, movable_rig(level, seed));
    trial.advance(2);
    trial.expect_field("rays", rays);
  }
}

TEST(UpwindSweeps, EqualASerialSolveOnAnyLayout) {
  expect_serial_result(level_of({11, 5, 6}, {3, 2, 3}), 0, 16);
}

TEST(UpwindSweeps, TakeTheValuesFromBeforeAcrossAPeriodicSide) {
  expect_serial_result(level_of({6, 5, 4}, {2, 2, 2}, {1, 0, 1}), 20, 6);
  expect_serial_result(level_of({1, 7, 6}, {1, 2, 2}, {1, 1, 0}), 30, 4);
}

TEST(UpwindSweeps, GoAroundTheGapsOfADomain) {
  const Level u_shape = level_of({{{{0, 0, 0}, {9, 2, 4}}, {3, 1, 2}},
                                  {{{0, 2, 0}, {3, 6, 4}}, {1, 2, 1}},
                                  {{{5, 2, 0}, {9, 6, 4}}, {2, 2, 1}}},
                                 {0, 0, 1});
  expect_serial_result(u_shape, 40, 8);
}

TEST(UpwindSweeps, TakeOnePassOnOneBlock) {
  if (world().size() > 1) GTEST_SKIP() << "each rank has a block";
  const Model model = sweeping(level_of({41, 35, 19}, {2, 2, 2}));
  SerialRays rays(model.level());
  for (int step = 1; step <= 8; ++step) rays.sweep(step);  // A GPU replays the later ones.
  for (const int device : {host, 0}) {
    Trial trial(model, plain_rig(model.level(), {{device}}, devices_of_the_build(device + 1)));
    trial.advance(8);
    trial.expect_field("rays", rays);
    EXPECT_EQ(trial.runtime().passes().at("carry"), 8);
  }
}

struct CountRounds {
  KOKKOS_FUNCTION void operator()(Point /*p*/, double before, double& rounds) const {
    rounds = before + 1;
  }
};

TEST(UpwindSweeps, SkipStepsWithTheLoopAroundThem) {
  const Max<> rounds{"rounds"};
  const Model model(
      level_of({7, 5, 6}, {2, 2, 2}, {0, 1, 0}), start,
      [&](Tasks& tasks) {
        tasks.repeat("twice", until([](double count) { return count == 2; }, rounds), [&] {
          carry(tasks, every(3));
          tasks.kernel("count", CountRounds{}, every(3), reads(previous(rounds)), computes(rounds));
        });
      },
      {});
  for (unsigned seed = 50; seed < 54; ++seed) {
    SCOPED_TRACE(seed);
    Trial trial(model, movable_rig(model.level(), seed));
    SerialRays rays(model.level());
    for (int step = 1; step <= 4; ++step) {
      trial.advance();
      for (int round = 0; round < 2 && is_due(3, step); ++round) rays.sweep(step);
      trial.expect_field("rays", rays);
      if (step == 2) trial.move(seed);
    }
    EXPECT_EQ(trial.runtime().passes().at("twice"), 4);
  }
}

struct LookDownwind {
  KOKKOS_FUNCTION void operator()(Point p, Octant octant, InOut<double[]> rays) const {
    rays(p, octant.number) = rays(p - octant.upwind(1), octant.number);
  }
};

TEST(UpwindSweeps, MayNotReadDownwind) {
  if (world().size() > 1) GTEST_SKIP() << "a fault on one rank leaves the others waiting";
  const Model model(level_of({4, 4, 4}, {1, 1, 1}), start,
                    [](Tasks& tasks) {
                      tasks.sweep("look", LookDownwind{}, modifies(rays_field, halo::faces(1)));
                    },
                    {});
  Rig rig = plain_rig(model.level(), {{host}}, {});
  rig.runtime.kernels.check_access = true;
  EXPECT_TRUE(refuses<std::exception>([&] { Trial(model, rig).advance(); },
                                      {"look", "'rays'", "beyond its declared halo"}));
}

TEST(UpwindSweeps, RefuseWhatWouldDependOnTheLayout) {
  const auto refuses_on = [](const Level& level, const Declare& advance, const char* part) {
    return refuses<DeclarationError>([&] { const Model model(level, start, advance, {}); }, {part});
  };
  const auto looking = [](const Where& where, const auto& argument) -> Declare {
    return [=](Tasks& tasks) { tasks.sweep("look", LookDownwind{}, where, argument); };
  };
  const auto swept = modifies(rays_field, halo::faces(1));
  const Level cube = level_of({4, 4, 4}, {1, 1, 1});
  EXPECT_TRUE(refuses_on(cube, looking(on(region::all()), swept), "all cells of the domain"));
  EXPECT_TRUE(refuses_on(cube, looking(in_scratchpad(1 << 16), swept), "only every(...)"));
  EXPECT_TRUE(refuses_on(cube, looking({}, modifies(rays_field, halo::all(1))), "halo::faces(1)"));
  EXPECT_TRUE(refuses_on(cube, looking({}, computes_in_part(rays_field)), "only modifies"));

  const std::vector<GridBox> l_shape{{{{0, 0, 0}, {4, 2, 2}}}, {{{0, 2, 0}, {2, 4, 2}}}};
  EXPECT_TRUE(refuses_on(level_of(l_shape, {1, 0, 0}), looking({}, swept), "periodic axis x"));
  const CellField<double[]> walled{"walled", Octant::count, walls::neumann(0)};
  EXPECT_TRUE(refuses_on(level_of(l_shape), looking({}, modifies(walled, halo::faces(1))),
                         "Give it extra cells"));
}

}  // namespace
}  // namespace selvage::test::upwind
