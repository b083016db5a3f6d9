// Particles that jump about, beside a serial model of them.
#include <selvage/selvage.hpp>

#include <cmath>

#include "tests/support/trial.hpp"

namespace selvage::test::specks {
namespace {

using Tag = Vec<float, 3>;

const Particles dust{"dust"};
const ParticleField<Tag> dust_tag{dust, "tag"};
const ParticleField<std::int32_t> dust_age{dust, "age"};

/// By identifier. Those of other ranks are missing.
template <class T>
std::map<std::int64_t, T> particle_values(Trial& trial, const Model& model, const std::string& name,
                                          std::int64_t step) {
  std::map<std::int64_t, T> found;
  for (const int block : trial.layout().owned_by(world().rank())) {
    const particles::BlockParticles& held = trial.runtime().storage().particles().on(0, block);
    std::vector<std::int64_t> ids(held.count());
    std::vector<T> values(held.count());
    held.read(model.variable("dust.particleID"), step, ids.data());
    held.read(model.variable(name), step, values.data());
    for (std::size_t n = 0; n < ids.size(); ++n)
      EXPECT_TRUE(found.emplace(ids[n], values[n]).second);
  }
  return found;
}

/// In eighths of a cell, so that all is exact. Most hop, and some cross several periods.
constexpr Vec3 jump_of(std::int64_t id, std::int64_t step) {
  const std::int64_t mixed = (id % 1009 + 1) * (step + 7) * 2654435761 % 1000003;
  const double far = mixed % 5 == 0 ? 23 : 1;
  return {far * static_cast<double>(mixed % 17 - 8) / 8,
          static_cast<double>(mixed / 17 % 13 - 6) / 8,
          far * static_cast<double>(mixed / 221 % 9 - 4) / 8};
}
constexpr bool dies(std::int64_t id, std::int64_t step) { return (id + 3 * step) % 29 == 0; }
constexpr Tag tag_of(std::int64_t id) {
  return {static_cast<float>(id % 7), static_cast<float>(id % 11) + 0.5F,
          -static_cast<float>(id % 13)};
}
/// It depends on the order of its terms.
constexpr double folded(double sum, Vec3 position, Tag tag, int age) {
  return 0.75 * sum + dot(position, Vec3{1, 3, 5}) + tag[1] + age;
}

struct Jump {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<std::int64_t> id,
                                  ParticleIn<Vec3> position, ParticleOut<Vec3> next,
                                  ParticleInOut<std::int32_t> age, Fates fates, double& count,
                                  double& oldest) const {
    next[p] = position[p] + jump_of(id[p], cell.step());
    oldest = ++age[p];
    count = 1;
    if (dies(id[p], cell.step())) fates.remove(p);
  }
};

struct LookAround {
  KOKKOS_FUNCTION void operator()(Point node, Bins bins, ParticleIn<Vec3> position,
                                  ParticleIn<Tag> tag, ParticleIn<std::int32_t> age,
                                  Out<double> seen) const {
    double sum = 0;
    bins.for_each({node - Int3{2, 2, 2}, node + Int3{2, 2, 2}}, [&](Int3 /*cell*/, Particle p) {
      sum = folded(sum, position[p], tag[p], age[p]);
    });
    seen[node] = sum;
  }
};

template <class Add>
void scatter_dust(Int3 cell, std::int64_t step, const Add& add) {
  const int crowd = cell == Int3{1, 1, 0} ? 40 : (cell[0] + 2 * cell[1] + cell[2]) % 3;
  for (int n = 0; n < (step == 0 ? crowd : crowd / 2); ++n) {
    const std::int64_t id = particle_id(cell, 997 * n % 1000) + 1000 * step;
    add(id, Vec3{cell[0] + 0.125 * (n % 8), cell[1] + 0.5, cell[2] + 0.25});
  }
}

Model dusty(Level level) {
  const auto source = [](const Point& cell, Births<Tag, std::int32_t> births) {
    scatter_dust(cell, cell.step(),
                 [&](std::int64_t id, Vec3 x) { births.add(id, x, tag_of(id), 0); });
  };
  const Declare initialize = [=](Tasks& tasks) {
    tasks.create("seed", source, over(dust), dust_tag, dust_age);
  };
  const Declare advance = [=](Tasks& tasks) {
    tasks.kernel("look", LookAround{}, reads(dust, halo::all(2)), reads(old(dust.position())),
                 reads(dust_tag), reads(dust_age), computes(NodeField<double>("seen")));
    tasks.kernel("jump", Jump{}, over(dust), reads(dust.id()), reads(old(dust.position())),
                 computes(dust.position()), modifies(dust_age), modifies(dust),
                 computes(Sum<>("count")), computes(Max<>("oldest")));
    tasks.create("more", source, over(dust, every(3)), dust_tag, dust_age);
  };
  return {std::move(level), initialize, advance, {"seen", "count", "oldest", "tag"}};
}

class SerialDust {
 public:
  struct Grain {
    Vec3 position;
    int age = 0;
  };

  explicit SerialDust(const Level& level) : level_(level), extent_(level.grid().cells.extent()) {
    scatter(0);
  }

  const std::map<std::int64_t, Grain>& grains() const { return grains_; }
  std::int64_t outside() const { return outside_; }

  void advance(std::int64_t step) {
    for (auto [id, grain] : std::exchange(grains_, {})) {
      if (!dies(id, step)) place(id, {grain.position + jump_of(id, step), grain.age + 1});
    }
    if (step == 1 || step % 3 == 0) scatter(step);
  }

  std::function<double(Int3, int)> seen() const {
    std::map<std::array<int, 3>, std::map<std::int64_t, Grain>> by_cell;
    for (const auto& [id, grain] : grains_) {
      const Int3 cell = cell_of(grain.position);
      by_cell[{cell[0], cell[1], cell[2]}][id] = grain;
    }
    return [by_cell, extent = extent_, periodic = level_.grid().periodic](Int3 node,
                                                                          int /*component*/) {
      double sum = 0;
      for_each_index({node - Int3{2, 2, 2}, node + Int3{2, 2, 2}}, [&](Int3 image) {
        std::array<int, 3> cell{};
        Vec3 shift{};
        for (int axis = 0; axis < 3; ++axis) {
          cell[axis] =
              periodic[axis] != 0 ? (image[axis] + 8 * extent[axis]) % extent[axis] : image[axis];
          shift[axis] = image[axis] - cell[axis];
        }
        if (!by_cell.contains(cell)) return;
        for (const auto& [id, grain] : by_cell.at(cell))
          sum = folded(sum, grain.position + shift, tag_of(id), grain.age);
      });
      return sum;
    };
  }

 private:
  Int3 cell_of(Vec3 x) const {
    Int3 cell{};
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = static_cast<int>(std::floor(x[axis])) - (x[axis] == extent_[axis] ? 1 : 0);
    }
    return cell;
  }

  void place(std::int64_t id, Grain grain) {
    for (int axis = 0; axis < 3; ++axis) {
      if (level_.grid().periodic[axis] == 0) continue;
      grain.position[axis] = std::fmod(grain.position[axis] + 64 * extent_[axis], extent_[axis]);
    }
    const Int3 cell = cell_of(grain.position);
    if ((level_.cells() & Box{cell, cell + Int3{1, 1, 1}}).empty()) {
      ++outside_;
    } else {
      grains_[id] = grain;
    }
  }

  void scatter(std::int64_t step) {
    for (const Box& box : level_.cells()) {
      for_each_index(box, [&](Int3 cell) {
        scatter_dust(cell, step, [&](std::int64_t id, Vec3 x) { place(id, {x}); });
      });
    }
  }

  const Level& level_;
  Int3 extent_;
  std::map<std::int64_t, Grain> grains_;
  std::int64_t outside_ = 0;
};

void expect_same_dust(Trial& trial, const Model& model, const SerialDust& serial,
                      std::int64_t step) {
  const auto positions = particle_values<Vec3>(trial, model, "dust.x", step);
  const auto tags = particle_values<Tag>(trial, model, "tag", step);
  const auto ages = particle_values<std::int32_t>(trial, model, "age", step);
  EXPECT_EQ(world().sum(static_cast<double>(positions.size())), serial.grains().size());
  EXPECT_EQ(trial.runtime().relocation().outside(), serial.outside());
  int wrong = 0;
  for (const auto& [id, position] : positions) {
    const auto found = serial.grains().find(id);
    const bool is_right = found != serial.grains().end() && position == found->second.position &&
                          ages.at(id) == found->second.age && tags.at(id) == tag_of(id);
    wrong += is_right ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

Level dusty_level(unsigned seed) {
  if (seed % 4 == 3)
    return level_of({{{{0, 0, 0}, {8, 3, 3}}, {2, 1, 1}}, {{{0, 3, 0}, {4, 6, 3}}, {2, 2, 1}}},
                    {0, 0, 1});
  return seed % 4 == 2 ? level_of({7, 5, 1}, {3, 2, 1}, {1, 1, 1})
                       : level_of({9, 6, 5}, {3, 2, 2}, {1, 0, 1});
}

TEST(Particles, FollowASerialModelOnAnyLayoutAndThroughMoves) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    const Model model = dusty(dusty_level(seed));
    Trial trial(model, movable_rig(model.level(), seed));
    SerialDust serial(model.level());
    expect_same_dust(trial, model, serial, 0);
    for (int step = 1; step <= 6; ++step) {
      int oldest = 0;
      for (const auto& entry : serial.grains()) oldest = std::max(oldest, entry.second.age + 1);
      trial.advance();
      trial.expect_field("seen", serial.seen());
      EXPECT_EQ(trial.result("count")[0], serial.grains().size());
      EXPECT_EQ(trial.result("oldest")[0], oldest);
      serial.advance(step);
      if (step % 4 == 0) trial.move(seed + step);
      expect_same_dust(trial, model, serial, step);
    }
  }
}

struct CountDust {
  KOKKOS_FUNCTION void operator()(Point cell, Bins bins, double& count) const {
    count = bins.count(cell);
  }
};

/// Particle n is born at `positions[n]`, all in the first cell's call.
Model resting(Level level, const std::vector<Vec3>& positions, const Declare& more = nullptr) {
  const Declare initialize = [positions](Tasks& tasks) {
    const auto source = [positions](const Point& /*cell*/, Births<> births) {
      for (std::int64_t id = 0; id < std::ssize(positions); ++id) births.add(id, positions[id]);
    };
    tasks.create("seed", source, over(dust, on(region::within({{{0, 0, 0}, {1, 1, 1}}}))));
  };
  const Declare advance = [more](Tasks& tasks) {
    tasks.kernel("count", CountDust{}, reads(dust), computes(Sum<>("count")));
    if (more) more(tasks);
  };
  return {std::move(level), initialize, advance, {"count"}};
}

TEST(Particles, OnAFaceOrOneUnitBesideItHaveOneOwnerAndStayWhereTheyAre) {
  const Level level(Grid{{-0.7, 1e3 / 3, 0.1}, {0.1, 0.3, 1.0 / 3}, {}, {1, 1, 0}},
                    {{{{}, {6, 4, 4}}, {3, 2, 2}}});
  const Vec3 lower = level.grid().lower();
  const Vec3 upper = level.grid().upper();
  std::vector<Vec3> positions;
  for_each_index({{}, {7, 5, 5}}, [&](Int3 node) {
    for (const double towards : {-1e9, 0.0, 1e9}) {
      Vec3& x = positions.emplace_back(level.grid().position(node, Centring::node));
      for (int axis = 0; axis < 3 && towards != 0; ++axis)
        x[axis] = std::nextafter(x[axis], towards);
    }
  });
  const auto inside = std::count_if(positions.begin(), positions.end(),
                                    [&](Vec3 x) { return x[2] >= lower[2] && x[2] <= upper[2]; });
  ASSERT_EQ(inside, 7 * 5 * (3 * 5 - 2));
  const Model model = resting(level, positions);
  for (unsigned seed = 0; seed < 3; ++seed) {
    Trial trial(model, movable_rig(level, seed));
    trial.advance(2);
    EXPECT_EQ(trial.result("count")[0], inside);
    for (const auto& [id, x] : particle_values<Vec3>(trial, model, "dust.x", 2)) {
      for (int axis = 0; axis < 3; ++axis) {
        const double given = positions[id][axis];
        const bool is_valid = axis == 2 || (given >= lower[axis] && given < upper[axis]);
        EXPECT_TRUE(is_valid ? x[axis] == given : x[axis] >= lower[axis] && x[axis] < upper[axis])
            << id;
      }
    }
  }
}

struct Spoil {
  bool lets_fail;
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<std::int64_t> id,
                                  ParticleInOut<Vec3> position, Fates fates) const {
    if (cell.step() < 2 || id[p] == 0) return;
    if (lets_fail) fates.fail(p);
    if (!lets_fail) position[p][0] = INFINITY;
  }
};

TEST(Particles, ThatFailEndTheRunOnAllRanksWithTheLeastIdentifier) {
  for (const bool lets_fail : {true, false}) {
    const Model model =
        resting(level_of({4, 4, 1}, {2, 2, 1}, {1, 0, 0}), {{0, 0, 0}, {3.5, 3, 0.25}, {1, 1, 0}},
                [=](Tasks& tasks) {
                  tasks.kernel("spoil", Spoil{lets_fail}, over(dust), reads(dust.id()),
                               modifies(dust.position()), modifies(dust, "is spoilt"));
                });
    Trial trial(model, movable_rig(model.level(), 1));
    trial.advance();
    EXPECT_TRUE(refuses<StepFailed>(
        [&] { trial.advance(); },
        {"in step 2, particle 1 of 'dust'",
         lets_fail ? "at [3.5, 3, 0.25] is spoilt" : "has no finite position"}));
  }
}

TEST(Particles, MayNotShareAnIdentifier) {
  if (world().size() > 1) GTEST_SKIP() << "only their owner finds them";
  const Model model = resting(level_of({2, 1, 1}, {1, 1, 1}), {{0.5, 0.5, 0.5}}, [](Tasks& tasks) {
    tasks.create(
        "twin", [](const Point& cell, Births<> births) { births.add(0, cell.position()); },
        over(dust));
  });
  Trial trial(model, movable_rig(model.level(), 0));
  EXPECT_TRUE(refuses<std::runtime_error>([&] { trial.advance(); }, {"have the identifier 0"}));
}

struct Idle {
  template <class... Anything>
  KOKKOS_FUNCTION void operator()(Point /*point*/, Anything&&... /*rest*/) const {}
};

TEST(Particles, RefuseDeclarationsThatCouldNotGiveTheSameBits) {
  const auto position = dust.position();
  const std::map<std::string, Declare> cases{
      {"after task 'move' has written that",
       [&](Tasks& tasks) {
         tasks.kernel("move", Idle{}, over(dust), modifies(position));
         tasks.kernel("late", Idle{}, reads(dust, halo::all(1)), reads(position),
                      computes(Sum<>("count")));
       }},
      {"without the particles 'dust'",
       [&](Tasks& tasks) { tasks.kernel("t", Idle{}, reads(position), computes(Sum<>("count"))); }},
      {"does not run over its particles",
       [&](Tasks& tasks) { tasks.kernel("t", Idle{}, reads(dust), modifies(position)); }},
      {"which particles may leave",
       [&](Tasks& tasks) {
         tasks.kernel("t", Idle{}, over(dust, on(region::side(Face::x_plus))), computes(position));
       }},
      {"no task creates the particles 'mist'",
       [&](Tasks& tasks) {
         tasks.kernel("t", CountDust{}, reads(Particles("mist")), computes(Sum<>("count")));
       }},
      {"Declare it with tasks.kernel", [&](Tasks& tasks) {
         tasks.host_kernel("t", CountDust{}, reads(dust), computes(Sum<>("count")));
       }}};
  for (const auto& each : cases) {
    EXPECT_TRUE(refuses<DeclarationError>(
        [&] { resting(level_of({2, 2, 2}, {1, 1, 1}), {}, each.second); }, {each.first}));
  }
}

}  // namespace
}  // namespace selvage::test::specks
