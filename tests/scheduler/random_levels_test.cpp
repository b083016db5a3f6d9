// Random programs with loops, particles, general tasks and all centrings, on random levels that are
// regridded, against a serial evaluation.
#include "tests/support/random_levels.hpp"
#include "tests/scheduler/random_program.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

/// What a particle carries depends on each level and cell that it has been in.
KOKKOS_INLINE_FUNCTION int next_load(int load, int level, Int3 cell, double total) {
  return folded(3 * load + 101 * level + dot(cell, Int3{5, 7, 11}) +
                static_cast<std::int64_t>(total));
}

/// In sixteenths of a cell. Particles start an odd number of 64ths from a face, and so meet none.
KOKKOS_INLINE_FUNCTION Vec3 hop_of(int load) {
  return Vec3{load % 19 - 9.0, load % 13 - 6.0, load % 7 - 3.0} * (1.0 / 16);
}

Vec3 first_position(Int3 cell) {
  return {cell[0] + 21.0 / 64, cell[1] + 33.0 / 64, cell[2] + 45.0 / 64};
}

struct Hop {
  int level;
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, double total,
                                  ParticleInOut<Vec3> position, ParticleInOut<int> load) const {
    load[p] = next_load(load[p], level, cell, total);
    position[p] += hop_of(load[p]);
  }
};

struct LoadAround {
  KOKKOS_FUNCTION void operator()(Point cell, Bins bins, ParticleIn<int> load, Out<int> sum) const {
    int total = 0;
    bins.for_each(Box{cell, cell + Int3::filled(1)}.grown(Int3::filled(1)),
                  [&](Int3 /*cell*/, Particle p) { total += load[p]; });
    sum[cell] = total;
  }
};

constexpr int share_of(int load, Int3 offset) { return load * (9 + dot(offset, Int3{1, 2, 5})); }

struct Two {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> two) const { two[p] = 2; }
};

struct Deposit {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleIn<int> load, In<double> two,
                                  ScatterTo<double> cells, ScatterTo<int> nodes) const {
    for_each_index(Box{Int3::filled(-1), Int3::filled(2)}, [&](Int3 offset) {
      cells.add(cell + offset, two[cell] * share_of(load[p], offset));
      if (offset[0] >= 0 && offset[1] >= 0 && offset[2] >= 0)
        nodes.add(cell + offset, share_of(load[p], offset));
    });
  }
};

class Hoppers {
 public:
  void initialize(Tasks& tasks) const {
    tasks.kernel("two", Two{}, computes(two_));
    if (tasks.level() > 0) return;
    const auto seed = [](const Point& cell, Births<int> births) {
      births.add(particle_id(cell, 0), first_position(cell), cell[0]);
    };
    tasks.create("seed", seed, over(set_), load_);
  }
  void advance(Tasks& tasks) const {
    tasks.kernel("around", LoadAround{}, reads(set_, halo::all(1)), reads(load_),
                 computes(CellField<int>("around")));
    tasks.kernel("deposit", Deposit{}, over(set_), reads(load_), reads(two_),
                 scatters(CellField<double>("on cells"), halo::all(1)),
                 scatters(NodeField<int>("on nodes"), halo::all(1)));
    tasks.kernel("hop", Hop{tasks.level()}, over(set_), reads(old(Sum<>("total"))),
                 modifies(set_.position()), modifies(load_));
  }

 private:
  Particles set_{"hopper"};
  ParticleField<int> load_{set_, "load"};
  CellField<double> two_{"two"};
};

class SerialHoppers {
 public:
  explicit SerialHoppers(const Scenario& scenario) : scenario_(scenario) {
    for_each_index({{}, scenario.cells},
                   [&](Int3 cell) { now_.push_back({first_position(cell), cell[0]}); });
  }

  void advance(const std::vector<Reference*>& levels) {
    before_ = std::exchange(now_, {});
    for (auto [position, load] : before_) {
      int level = static_cast<int>(levels.size()) - 1;
      while (!levels[level]->exists(Centring::cell, cell_of(position, *levels[level]))) --level;
      load = next_load(load, level, cell_of(position, *levels[level]), levels[0]->total());
      position += hop_of(load);
      for (int axis = 0; axis < 3; ++axis) {
        const int length = scenario_.cells[axis];
        position[axis] -= scenario_.periodic[axis] * length * std::floor(position[axis] / length);
      }
      if (Box{{}, scenario_.cells}.contains(cell_of(position, *levels[0])))
        now_.push_back({position, load});
    }
  }

  /// As the last step began, whichever level had them.
  int load_around(Int3 cell, const Reference& level) const {
    int total = 0;
    for_each_index(Box{cell, cell + Int3::filled(1)}.grown(Int3::filled(1)), [&](Int3 near) {
      for (int axis = 0; axis < 3; ++axis) {
        const int length = level.cells()[axis];
        if (scenario_.periodic[axis] == 1) near[axis] = (near[axis] + length) % length;
      }
      for (const auto& [position, load] : before_)
        total += cell_of(position, level) == near ? load : 0;
    });
    return total;
  }

  /// Likewise what `Deposit` gives the cells, or the nodes.
  std::function<double(Int3, int)> deposit(const Reference& level, bool on_nodes) const {
    const auto place_of = [this, cells = level.cells(), on_nodes](Int3 index) {
      for (int axis = 0; axis < 3; ++axis) {
        if (scenario_.periodic[axis] == 1) index[axis] = (index[axis] + cells[axis]) % cells[axis];
        if (!on_nodes) index[axis] = std::clamp(index[axis], 0, cells[axis] - 1);
      }
      return std::array{index[0], index[1], index[2]};
    };
    std::map<std::array<int, 3>, int> sums;
    for (const Hopper& hopper : before_) {
      for_each_index(Box{Int3::filled(on_nodes ? 0 : -1), Int3::filled(2)}, [&](Int3 offset) {
        sums[place_of(cell_of(hopper.position, level) + offset)] +=
            (on_nodes ? 1 : 2) * share_of(hopper.load, offset);
      });
    }
    return [=](Int3 index, int /*component*/) mutable { return sums[place_of(index)]; };
  }

 private:
  struct Hopper {
    Vec3 position;
    int load;
  };

  Int3 cell_of(Vec3 position, const Reference& level) const {
    Int3 cell{};
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = static_cast<int>(
          std::floor(position[axis] * level.cells()[axis] / scenario_.cells[axis]));
    return cell;
  }

  const Scenario& scenario_;
  std::vector<Hopper> now_;
  std::vector<Hopper> before_;
};

void expect_serial_result_on_levels(unsigned seed) {
  Dice dice(seed);
  Scenario scenario(seed);
  scenario.prepare_for_levels(dice);
  const Level base = scenario.level();
  RefinementRules rules = random_rules(base.grid(), dice);
  rules.lock_step = true;
  if (scenario.cells[2] == 1) rules.finer[0].patch_size[2] = rules.finer[0].ratio[2];
  if (scenario.cells[2] == 1) rules.finer[1].patch_size[2] = rules.finer[1].ratio[2];

  const bool has_particles = seed % 2 == 0;  // Without them, blocks may be streamed.
  const Declarer<Int3> fields(scenario);
  const Hoppers particles;
  Declared component(
      [&](Tasks& tasks) {
        fields.initialize(tasks);
        if (has_particles) particles.initialize(tasks);
      },
      [&](Tasks& tasks) {
        if (has_particles) particles.advance(tasks);
        fields.advance(tasks);
      });
  std::vector<std::string> names(scenario.saved.size());
  std::ranges::transform(scenario.saved, names.begin(),
                         [](int field) { return name_of_field(field); });
  if (has_particles) names.insert(names.end(), {"around", "on cells", "on nodes"});
  const Model model(base, rules, component, on_three_levels(names));
  Rig rig = refined(movable_rig(base, seed), random_cover(model.program(), dice), seed);
  Trial trial(model, rig);

  Reference coarse(scenario, 3);
  Reference middle(scenario, 3, rig.cover[1], rules.finer[0].ratio, &coarse);
  Reference fine(scenario, 3, rig.cover[2], rules.finer[1].ratio, &middle);
  const std::vector levels{&coarse, &middle, &fine};
  Reference::take_total(levels);
  SerialHoppers hoppers(scenario);
  for (int round = 0; round < 3; ++round) {
    trial.advance(2);
    for (int step = 0; step < 2; ++step) {
      hoppers.advance(levels);
      Reference::advance(levels);
    }
    EXPECT_EQ(trial.result("total"), std::vector{coarse.total()});
    for (int level = 0; level < 3; ++level) {
      for (const int field : scenario.saved) {
        trial.expect_field(
            detail::name_on_level(name_of_field(field), level),
            [&](Int3 index, int n) { return levels[level]->value(field, index, n); });
      }
      if (!has_particles) continue;
      trial.expect_field(detail::name_on_level("around", level), [&](Int3 cell, int /*component*/) {
        return hoppers.load_around(cell, *levels[level]);
      });
      trial.expect_field(detail::name_on_level("on cells", level),
                         hoppers.deposit(*levels[level], false));
      trial.expect_field(detail::name_on_level("on nodes", level),
                         hoppers.deposit(*levels[level], true));
    }
    rig = refined(rig, random_cover(model.program(), dice), seed + round % 2);
    trial.regrid(rig);
    middle.regrid(rig.cover[1]);
    fine.regrid(rig.cover[2]);
  }
}

TEST(RandomPrograms, OnLevelsEqualASerialEvaluation) {
  static unsigned next = 1'000'000 * world().size() + 900'000;
  for (int n = 0; n < 8; ++n, ++next) {
    SCOPED_TRACE("seed " + std::to_string(next));
    expect_serial_result_on_levels(next);
  }
}

}  // namespace
}  // namespace selvage::test
