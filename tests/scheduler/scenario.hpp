// A random program on a random grid, and its plain serial evaluation. All values are small whole
// numbers, so every type holds them exactly.
#pragma once

#include <selvage/access.hpp>

#include "core/grid/level.hpp"
#include "tests/support/checks.hpp"

namespace selvage::test {

struct Scenario {
  struct FieldSpec {
    Centring centring;
    Walls walls;
    bool recomputed;  ///< Otherwise it carries over, and is at most modified.
  };
  struct Read {
    int field;
    bool old;
    Halo halo;
    bool older = false;  ///< It takes the place of `old`.
  };
  /// target = mix(target if it is modified, two stencils, the previous total).
  struct Operation {
    int target;
    bool modifies;
    bool general;
    bool on_host;
    Box window;  ///< Where a modifying task runs.
    std::array<Read, 2> reads;
  };

  explicit Scenario(unsigned seed);
  /// Leaves only what allows deep halos: one box, kernels, and no total after step 0.
  void simplify();
  /// Leaves what refined levels allow, and adds a loop.
  void prepare_for_levels(Dice& dice);
  Level level() const;

  Int3 cells{};
  Int3 periodic{};
  std::vector<GridBox> boxes;
  std::vector<FieldSpec> fields;
  std::vector<Operation> operations;
  std::vector<int> saved;
  int totalled = 0;  ///< The field whose sum the next step reads.
  bool totals_each_step = true;
  int first_repeated = 0;  ///< These operations are a loop of two passes, if there are any.
  int end_of_repeated = 0;

 private:
  void add_operations(Dice& dice, bool has_notch);
};

/// The offsets that a task on `from` may read of a field on `read`.
struct Stencil {
  Stencil(Centring from, Centring read, const Halo& halo);

  /// `value(offset)` gives the field there.
  template <class Value>
  SELVAGE_FUNCTION std::int64_t weighted_sum(const Value& value) const {
    std::int64_t sum = 0;
    for (int k = offsets.lo[2]; k < offsets.hi[2]; ++k) {
      for (int j = offsets.lo[1]; j < offsets.hi[1]; ++j) {
        for (int i = offsets.lo[0]; i < offsets.hi[0]; ++i) {
          if (!corners && (i * j != 0 || j * k != 0 || i * k != 0)) continue;
          sum += (200 + i + 7 * j + 49 * k) * static_cast<std::int64_t>(value(Int3{i, j, k}));
        }
      }
    }
    return sum;
  }

  Box offsets;
  bool corners;
};

constexpr int folded(std::int64_t number) { return static_cast<int>(number % 1009); }
/// Beside a notch, a node on a periodic side may go by the index of its image.
constexpr int first_value(int field, Int3 index, int component, Int3 cells) {
  const Int3 p{index[0] % cells[0], index[1] % cells[1], index[2] % cells[2]};
  return folded(31 * field + 17 * component + p[0] * (3 + p[1]) + 101 * p[1] + 211 * p[2]);
}

/// Evaluates a scenario on one level, with one array a field and none of the framework.
class Reference {
 public:
  Reference(const Scenario& scenario, int components)
      : Reference(scenario, components, scenario.boxes, Int3::filled(1), nullptr) {}
  /// For a level that is finer by `ratio`, and steps together with the coarser ones.
  Reference(const Scenario& scenario, int components, std::vector<GridBox> boxes, Int3 ratio,
            const Reference* coarser);

  /// One step of these levels, the coarsest first.
  static void advance(const std::vector<Reference*>& levels);
  void advance() { advance({this}); }
  /// After the coarser level has done so.
  void regrid(std::vector<GridBox> boxes);

  double value(int field, Int3 index, int component) const {
    return read(&Reference::now_, field, index, component);
  }
  /// Over all levels.
  double total() const { return total_; }
  static void take_total(const std::vector<Reference*>& levels);
  bool exists(Centring centring, Int3 index) const;
  Int3 cells() const { return cells_; }

 private:
  using Arrays = std::vector<std::vector<double>>;
  using Age = Arrays Reference::*;

  template <class Visit>
  void for_each_value(int field, const Visit& visit) const;
  std::size_t place(Int3 index, int component) const;
  /// Where the level has no value, not even in a mirror, it takes that of the coarser one.
  double read(Age age, int field, Int3 index, int component) const;
  std::optional<double> lookup(const Arrays& arrays, int field, Int3 index, int component) const;
  void apply(const Scenario::Operation& operation);

  const Scenario& scenario_;
  int components_;
  std::vector<GridBox> boxes_;
  Int3 ratio_;
  const Reference* coarser_;
  Int3 cells_;
  Arrays now_;
  Arrays before_;   // a step earlier, or the same after step 0
  Arrays earlier_;  // two steps earlier
  double total_ = 0;
};

}  // namespace selvage::test
