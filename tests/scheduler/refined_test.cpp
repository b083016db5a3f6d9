// Random refined grids, on random layouts and schedules, against a plain recursion over the levels.
#include <selvage/selvage.hpp>

#include <map>

#include "tests/scheduler/rising_plane.hpp"
#include "tests/support/random_levels.hpp"
#include "tests/support/trial.hpp"

namespace selvage::test {
namespace {

/// It depends on both sides of the face and on the time, so a wrong ghost or substep shows.
KOKKOS_INLINE_FUNCTION double flux_between(double below, double above, int axis, double time) {
  return (0.2 + 0.05 * axis) * below - (0.1 + 0.01 * time) * above;
}

KOKKOS_INLINE_FUNCTION double first_value(Int3 cell, int level) {
  return (cell[0] * 7 + cell[1] * cell[1] * 3 + cell[2] * 5 + level) % 11;
}

struct FaceFlux {
  KOKKOS_FUNCTION double operator()(Point p, int axis, In<double> u) const {
    return flux_between(u[p - unit(axis)], u[p], axis, p.time());
  }
};

struct Exchanging {
  KOKKOS_FUNCTION void operator()(Point p, In<double> before, Out<double> after) const {
    double value = before[p];
    for (int axis = 0; axis < 3; ++axis) {
      value += p.dt() / p.spacing()[axis] *
               (FaceFlux{}(p, axis, before) - FaceFlux{}(p.at(p + unit(axis)), axis, before));
    }
    after[p] = value;
  }
};

struct Scatter {
  int level;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = first_value(p, level); }
};

class Conserving : public RefinedComponent {
 public:
  void initialize(Tasks& tasks) override {
    tasks.kernel("scatter", Scatter{tasks.level()}, computes(u_));
  }
  void advance(Tasks& tasks) override {
    tasks.kernel("exchange", Exchanging{}, reads(old(u_), halo::faces(1)), computes(u_));
  }
  void refine(Refinement& refinement) override {
    refinement.conserve(u_, FaceFlux{}, reads(old(u_), halo::faces(1)));
  }

 private:
  CellField<double> u_{"u", walls::symmetry()};
};

struct Twice {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> twice) const {
    twice[p] = 2 * u[p];
  }
};
struct Half {
  KOKKOS_FUNCTION void operator()(Point p, In<double> twice, Out<double> u) const {
    u[p] = twice[p] / 2;
  }
};

/// The same step, with two more stages that cancel.
class ConservingInAChain : public Conserving {
 public:
  void advance(Tasks& tasks) override {
    const CellField<double> u{"u", walls::symmetry()};
    const auto [a, b] = placeholders(CellField<double>("a"), CellField<double>("b"));
    tasks.fused("chain",
                stage("exchange", Exchanging{}, reads(old(u), halo::faces(1)), computes(a)),
                stage("twice", Twice{}, reads(a), computes(b)),
                stage("half", Half{}, reads(b), computes(u)));
  }
};

/// With a halo between its stages, only level 0 can fuse it.
class ConservingAcrossAHalo : public Conserving {
 public:
  explicit ConservingAcrossAHalo(bool is_fused) : is_fused_(is_fused) {}

  void advance(Tasks& tasks) override {
    const CellField<double> u{"u", walls::symmetry()};
    const auto [half] = placeholders(CellField<double>("half", walls::symmetry()));
    if (is_fused_) {
      tasks.fused("chain", stage("half", Half{}, reads(old(u)), computes(half)),
                  stage("exchange", Exchanging{}, reads<halo::faces(1)>(half), computes(u)));
      return;
    }
    tasks.kernel("half", Half{}, reads(old(u)), computes(half.field));
    tasks.kernel("exchange", Exchanging{}, reads(half.field, halo::faces(1)), computes(u));
  }

 private:
  bool is_fused_;
};

KOKKOS_INLINE_FUNCTION double bed_height(Int3 cell, int level) {
  return (cell[0] * 3 + cell[1] * 5 + cell[2] * cell[2] + level) % 7;
}

struct LayBed {
  int level;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> bed) const { bed[p] = bed_height(p, level); }
};

struct LayTops {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, In<double> bed, Out<double[]> tops,
                                  Out<int> layers) const {
    for (int n = 0; n < 2; ++n) tops(p, n) = u[p] + (n + 1) * bed[p];
    layers[p] = 0;
  }
};

struct ReadGhosts {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> curvature) const {
    curvature[p] = laplacian(u, p);
  }
};

struct ExchangeOverBed {
  KOKKOS_FUNCTION void operator()(Point p, In<double[]> tops, In<double> bed, Out<double> u,
                                  Out<double[]> next, PerMaterial<Out<double>> fluxes,
                                  PerMaterial<Out<double[]>> top_fluxes) const {
    const auto held = [&](Int3 cell) { return tops(cell, 1) - 2 * bed[cell]; };
    double value = held(p);
    for (int face = 0; face < 6; ++face) {
      const int axis = face / 2;
      const Int3 above = p + unit(axis) * (face % 2);
      const double flux = flux_between(held(above - unit(axis)), held(above), axis, p.time());
      fluxes[face][p] = top_fluxes[face](p, 0) = top_fluxes[face](p, 1) = flux;
      value += p.dt() / p.spacing()[axis] * (face % 2 == 0 ? flux : -flux);
    }
    u[p] = value;
    for (int n = 0; n < 2; ++n) next(p, n) = value + (n + 1) * bed[p];
  }
};

/// `mismatch` is 0 if all views show what they should, at the same time.
struct InterpolateOverBed {
  Box domain;
  int level;

  KOKKOS_FUNCTION void operator()(Point p, InCoarse<double> coarse_u, Out<double> u,
                                  InCoarse<double[]> coarse_tops, In<double> bed,
                                  InCoarse<double> coarse_bed, Out<double[]> tops) const {
    const Int3 far = coarse_u.cell() + Int3{2, -1, 1};
    double mismatch = coarse_tops.component(far, 0) - coarse_bed[far] - coarse_u[far];
    for_each_index(coarse_u.fine_cells(),
                   [&](Int3 cell) { mismatch += bed[cell] - bed_height(cell, level); });
    if (!domain.contains(p) || p.dt() != 0) mismatch += 1;
    const double value = coarse_u.interpolated(p) + mismatch;
    u[p] = value;
    for (int n = 0; n < coarse_tops.size(); ++n)
      tops(p, n) = value + (n + 1) * bed_height(p, level);
  }
};

struct AverageOverBed {
  KOKKOS_FUNCTION void operator()(Point p, Box fine, In<double[]> tops, In<double> bed,
                                  Out<double> u, Out<int> layers) const {
    double sum = 0;
    for_each_index(fine, [&](Int3 cell) { sum += tops(cell, 0) - bed[cell]; });
    u[p] = sum / static_cast<double>(fine.volume());
    layers[p] = static_cast<int>(fine.volume());
  }
};

/// It gives `u` the values that `Conserving` does, but takes them from `tops`, which lie over a bed
/// that differs from level to level.
class ConservingOverBed : public RefinedComponent {
 public:
  explicit ConservingOverBed(bool fills_on_host) : fills_on_host_(fills_on_host) {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("scatter", Scatter{tasks.level()}, computes(u_));
    // Its ghosts need fields that are declared later.
    tasks.kernel("read ghosts", ReadGhosts{}, reads(u_, halo::faces(1)),
                 computes(CellField<double>("curvature")));
    tasks.kernel("bed", LayBed{tasks.level()}, computes(bed_));
    tasks.kernel("tops", LayTops{}, reads(u_), reads(bed_), computes(tops_), computes(layers_));
    mark_covered(tasks, CellField<int>("covered"));
  }
  void advance(Tasks& tasks) override {
    tasks.kernel("exchange", ExchangeOverBed{}, reads(old(tops_), halo::faces(1)),
                 reads(bed_, halo::faces(1)), computes(u_), computes(tops_), computes(fluxes_),
                 computes(top_fluxes_));
  }
  void refine(Refinement& refinement) override {
    const int level = refinement.tasks().level();
    if (fills_on_host_) {
      refinement.host_fill(LayBed{level}, computes(bed_));
    } else {
      refinement.fill(LayBed{level}, computes(bed_));
    }
    const Halo wide = halo::all(Int3{2, 1, 1});
    refinement.interpolate(InterpolateOverBed{refinement.tasks().grid().cells, level},
                           reads(coarser(u_), wide), computes(u_), reads(coarser(tops_), wide),
                           reads(bed_, halo::all(refinement.ratio() - Int3::filled(1))),
                           reads(coarser(bed_), wide), computes(tops_));
    refinement.average(bed_);
    refinement.average(AverageOverBed{}, reads(finer(tops_)), reads(finer(bed_)), computes(u_),
                       computes(layers_));
    refinement.conserve(u_, fluxes_);
    refinement.conserve(tops_, top_fluxes_);
  }

 private:
  bool fills_on_host_;
  CellField<double> u_{"u", walls::symmetry()};
  CellField<double> bed_{"bed", walls::symmetry()};
  CellField<double[]> tops_{"tops", ArrayMembers(2), walls::symmetry()};
  CellField<int> layers_{"layers"};
  std::vector<CellField<double>> fluxes_ = of_materials(6, CellField<double>("flux"));
  std::vector<CellField<double[]>> top_fluxes_ =
      of_materials(6, CellField<double[]>("top_flux", ArrayMembers(2)));
};

/// Berger and Colella's method, cell by cell.
class Recursion {
 public:
  Recursion(const Hierarchy& levels, const Cover& cover)
      : levels_(levels), now_(levels.size()), before_(levels.size()) {
    for (int level = 0; level < levels.size(); ++level) {
      for_each_cell(level == 0 ? levels[0].boxes() : cover[level],
                    [&](Int3 cell) { now_[level][key_of(cell)] = first_value(cell, level); });
    }
    for (int level = levels.size() - 1; level > 0; --level) average(level);
  }

  double at(int level, Int3 cell) const { return now_[level].at(key_of(cell)); }

  bool is_covered(int level, Int3 cell) const {
    return level + 1 < levels_.size() &&
           now_[level + 1].contains(
               key_of(levels_.map(level, level + 1)(Box{cell, cell + Int3::filled(1)}).lo));
  }

  void regrid(const Cover& cover) {
    for (int level = 1; level < levels_.size(); ++level) {
      Cells next;
      for_each_cell(cover[level], [&](Int3 cell) { next[key_of(cell)] = value(level, cell, 1); });
      now_[level] = std::move(next);
    }
  }

  /// `share` is how much of its own step the level before has behind it.
  void advance(double time, double dt, int level = 0, double share = 0) {
    const Grid& grid = levels_[level].grid();
    Cells next = now_[level];
    for (auto& [key, result] : next) {
      const Int3 cell{key[0], key[1], key[2]};
      for (const Face face : all_faces) {
        const int axis = axis_of(face);
        const Int3 other = inside(level, cell + outward(face));
        const double own = at(level, cell);
        const double beyond = value(level, other, share);
        const double gain = dt / grid.spacing[axis] *
                            (is_high(face) ? -flux_between(own, beyond, axis, time)
                                           : flux_between(beyond, own, axis, time));
        result += gain;
        // Beside a finer level, its fluxes count instead.
        if (!is_covered(level, cell) && is_covered(level, other)) corrections_[level][key] -= gain;
        if (now_[level].contains(key_of(other))) continue;
        const Int3 ratio = levels_.ratio_of(level);
        corrections_[level - 1][key_of(coarse_index(other, ratio))] -=
            gain / (ratio[0] * ratio[1] * ratio[2]);
      }
    }
    before_[level] = std::exchange(now_[level], next);
    if (level + 1 == levels_.size()) return;
    const int steps = levels_.substeps(level + 1) / levels_.substeps(level);
    for (int n = 0; n < steps; ++n)
      advance(time + n * dt / steps, dt / steps, level + 1, 1.0 * n / steps);
    for (const auto& [key, change] : std::exchange(corrections_[level], {}))
      now_[level].at(key) += change;
    average(level + 1);
  }

 private:
  using Key = std::array<int, 3>;
  using Cells = std::map<Key, double>;

  static Key key_of(Int3 cell) { return {cell[0], cell[1], cell[2]}; }

  static void for_each_cell(const std::vector<GridBox>& boxes,
                            const std::function<void(Int3)>& visit) {
    for (const GridBox& box : boxes) for_each_index(box.cells, visit);
  }

  /// For a cell at most one beyond the domain.
  Int3 inside(int level, Int3 cell) const {
    const Grid& grid = levels_[level].grid();
    for (int axis = 0; axis < 3; ++axis) {
      const int cells = grid.cells.hi[axis];
      cell[axis] = grid.periodic[axis] == 1 ? (cell[axis] + cells) % cells
                                            : std::clamp(cell[axis], 0, cells - 1);
    }
    return cell;
  }

  double value(int level, Int3 cell, double share) const {
    if (now_[level].contains(key_of(cell))) return at(level, cell);
    const auto coarse = [&](Int3 place) {
      const Key key = key_of(inside(level - 1, place));
      return share * now_[level - 1].at(key) +
             (share < 1 ? (1 - share) * before_[level - 1].at(key) : 0);
    };
    const Int3 ratio = levels_.ratio_of(level);
    const Int3 parent = coarse_index(cell, ratio);
    const double middle = coarse(parent);
    double least = middle;
    double most = middle;
    double change = 0;
    double at_corner = 0;
    for (int axis = 0; axis < 3; ++axis) {
      const double low = coarse(parent - unit(axis));
      const double high = coarse(parent + unit(axis));
      const auto [gentlest, steepest] =
          std::minmax({2 * (middle - low), 2 * (high - middle), (high - low) / 2});
      const double slope = std::max(gentlest, 0.0) + std::min(steepest, 0.0);
      change += slope * ((cell[axis] % ratio[axis] + 0.5) / ratio[axis] - 0.5);
      at_corner += std::abs(slope) * (0.5 - 0.5 / ratio[axis]);
      least = std::min({least, low, high});
      most = std::max({most, low, high});
    }
    return at_corner == 0 ? middle
                          : middle + change * std::min({1.0, (most - middle) / at_corner,
                                                        (middle - least) / at_corner});
  }

  void average(int level) {
    const Int3 ratio = levels_.ratio_of(level);
    Cells means;
    for (const auto& [key, fine] : now_[level]) {
      means[key_of(coarse_index({key[0], key[1], key[2]}, ratio))] +=
          fine / (ratio[0] * ratio[1] * ratio[2]);
    }
    for (const auto& [key, mean] : means) now_[level - 1].at(key) = mean;
  }

  const Hierarchy& levels_;
  std::vector<Cells> now_;
  std::vector<Cells> before_;
  std::map<int, Cells> corrections_;
};

using RefinedCheck = std::function<void(Trial&, const Recursion&, const Hierarchy&)>;

/// `check` is called after the steps on each grid, and after each regrid.
void expect_the_recursion(RefinedComponent& component, unsigned seed, double tolerance,
                          const std::vector<std::string>& saved, const RefinedCheck& check) {
  SCOPED_TRACE(seed);
  Dice dice(seed + 100 * world().size());
  const Level base = level_of(dice.between({2, 2, 1}, {4, 3, 3}) * 2, {2, 2, 1},
                              dice.between({}, Int3::filled(1)));
  const Model model(base, random_rules(base.grid(), dice), component, saved);
  for (const int variable : model.program().state)
    EXPECT_FALSE(model.program().variables[variable].coarsening) << "a buffer is in the state";
  const Rig rig = refined(movable_rig(base, seed), random_cover(model.program(), dice), seed);
  Trial trial(model, rig);
  Recursion expected(*model.program().levels, rig.cover);
  for (int round = 0; round < 3; ++round) {
    constexpr double dt = 0.125;
    trial.advance(3, dt);
    for (int step = 0; step < 3; ++step) expected.advance((3 * round + step) * dt, dt);
    for (int level = 0; level < 3; ++level) {
      double worst = 0;
      trial.visit_field(detail::name_on_level("u", level),
                        [&](Int3 cell, int /*component*/, double value) {
                          const double error = std::abs(value - expected.at(level, cell));
                          if (!(error <= worst)) worst = std::isnan(error) ? 1 : error;
                        });
      EXPECT_LT(worst, tolerance) << "level " << level << ", round " << round;
    }
    if (check) check(trial, expected, *model.program().levels);
    const Rig next = refined(rig, random_cover(model.program(), dice), seed + round);
    trial.regrid(next);
    expected.regrid(next.cover);
    if (check) check(trial, expected, *model.program().levels);
  }
}

TEST(RefinedGrids, EqualAPlainRecursionThroughRegrids) {
  for (unsigned seed = 0; seed < (world().size() > 3 ? 2U : 10U); ++seed) {
    Conserving component;
    expect_the_recursion(component, seed, 1e-12, {}, nullptr);
  }
}

TEST(RefinedGrids, RunChainsOnEachLevel) {
  ConservingInAChain component;
  expect_the_recursion(component, 1, 1e-12, {}, nullptr);
}

TEST(RefinedGrids, FuseAcrossAHaloOnlyOnLevel0) {
  for (unsigned seed = 0; seed < 3; ++seed) {
    std::array<std::map<std::array<int, 4>, double>, 2> values;
    for (const bool is_fused : {false, true}) {
      Dice dice(seed);
      const Level base = level_of({8, 8, 4}, {2, 2, 1}, {1, 0, 0});
      ConservingAcrossAHalo component(is_fused);
      const Model model(base, random_rules(base.grid(), dice), component, on_three_levels({"u"}));
      EXPECT_EQ(model.program().unfused_chains.size(), is_fused ? 1U : 0U);
      Trial trial(model,
                  refined(movable_rig(base, seed), random_cover(model.program(), dice), seed));
      trial.advance(2, 0.1);
      for (int level = 0; level < 3; ++level) {
        trial.visit_field(detail::name_on_level("u", level), [&](Int3 p, int, double value) {
          values.at(is_fused ? 1 : 0)[{p[0], p[1], p[2], level}] = value;
        });
      }
    }
    EXPECT_TRUE(values[0] == values[1]);
  }
}

void expect_side_fields(Trial& trial, const Recursion& expected, const Hierarchy& levels) {
  int wrong = 0;
  for (int level = 0; level < 3; ++level) {
    trial.visit_field(detail::name_on_level("covered", level), [&](Int3 cell, int, double value) {
      if (value != (expected.is_covered(level, cell) ? 1 : 0)) ++wrong;
    });
    trial.visit_field(detail::name_on_level("curvature", level), [&](Int3, int, double value) {
      if (!(std::abs(value) < 1e4)) ++wrong;  // Memory starts poisoned.
    });
    trial.visit_field(detail::name_on_level("layers", level), [&](Int3 cell, int, double value) {
      if (!expected.is_covered(level, cell)) return;
      const Int3 ratio = levels.ratio_of(level + 1);
      if (value != ratio[0] * ratio[1] * ratio[2]) ++wrong;
    });
  }
  EXPECT_EQ(wrong, 0);
}

TEST(RefinedGrids, TakeAComponentsOwnTransfersAndStoredFluxes) {
  for (unsigned seed = 0; seed < (world().size() > 3 ? 2U : 4U); ++seed) {
    ConservingOverBed component(seed % 2 == 1);
    expect_the_recursion(component, seed, 1e-10,
                         {"covered", "covered@1", "covered@2", "layers", "layers@1", "layers@2",
                          "curvature", "curvature@1", "curvature@2"},
                         expect_side_fields);
  }
}

struct PlaneAtItsTime {
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const {
    u[p] = RisingPlane{}(p.position(), p.time());
  }
};

class Carrying : public RefinedComponent {
 public:
  explicit Carrying(bool fills) : fills_(fills) {}

  void initialize(Tasks& tasks) override { tasks.kernel("start", RisingPlane{}, computes(u_)); }
  void advance(Tasks& tasks) override {
    tasks.kernel("carry", RisingPlane{}, reads(old(u_), halo::faces(1)), computes(u_));
  }
  void refine(Refinement& refinement) override {
    refinement.average(u_);
    if (fills_) refinement.fill(PlaneAtItsTime{}, computes(u_));
  }

 private:
  bool fills_;
  CellField<double> u_{"u", walls::dirichlet(RisingPlane{})};
};

TEST(RefinedGrids, GiveWallsAndFillsTheTimeOfEachSubstepAndRegrid) {
  for (unsigned seed = 0; seed < 8; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed % 4);
    const Level base = level_of({6, 4, 4}, {2, 2, 1});
    Carrying component(seed >= 4);
    const Model model(base, random_rules(base.grid(), dice), component, {});
    const Rig rig = refined(movable_rig(base, seed), random_cover(model.program(), dice), seed);
    Trial trial(model, rig);
    trial.advance(2, 0.125);
    trial.regrid(refined(rig, random_cover(model.program(), dice), seed + 1));
    trial.advance(2, 0.125);
    for (int level = 0; level < 3; ++level) {
      const Grid& grid = (*model.program().levels)[level].grid();
      double errors = 0;
      trial.visit_field(detail::name_on_level("u", level), [&](Int3 cell, int, double value) {
        errors += std::abs(value - RisingPlane{}(grid.position(cell, Centring::cell), 0.5));
      });
      EXPECT_LT(errors, 1e-10) << "level " << level;
    }
  }
}

}  // namespace
}  // namespace selvage::test
