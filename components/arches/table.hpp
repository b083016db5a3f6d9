// The state of the gas as a function of up to three transported *inputs*.
#pragma once

#include <selvage/input.hpp>
#include <selvage/lookup_table.hpp>
#include <selvage/math.hpp>

#include <map>

namespace selvage::components::fire {

/// A list of numbers for kernels.
inline LookupTable<0> constants(const std::string& name, const std::vector<double>& numbers) {
  return {name, std::array<TableAxis, 0>{}, numbers, static_cast<int>(numbers.size())};
}

/// Two streams whose volumes add. Its columns are the density and the temperature.
struct ColdMixing {
  Vec<double, 2> volume;  ///< At the fractions 0 and 1.
  Vec<double, 2> temperature;

  struct Place {
    double density;
    double temperature;
    Vec3 excess;
    SELVAGE_FUNCTION double operator[](int column) const {
      return column == 0 ? density : temperature;
    }
  };
  SELVAGE_FUNCTION Place at(const InTable<0>& /*numbers*/, const Vec3& inputs) const {
    const double f = inputs[0];
    return {1 / (f * volume[1] + (1 - f) * volume[0]),
            f * temperature[1] + (1 - f) * temperature[0],
            {math::max(-f, f - 1), 0, 0}};
  }
};

/// A table in Uintah's classic form, whose first axis has a grid for each node of the last one.
/// Missing axes have one node. That is the middle one in a table of two.
struct ClassicTable {
  /// With a second fuel, the last input is a fraction of the whole, and the last axis one of what
  /// the first fuel leaves.
  bool has_second_fuel = false;
  double transform_constant = 0;
  int axes = 0;
  Int3 nodes{1, 1, 1};
  Int3 grids{};    ///< Where they start among the numbers.
  int values = 0;  ///< Likewise. The columns of a node lie together.
  int columns = 0;

  struct Interval {
    int node = 0;
    double fraction = 0;
    double excess = 0;  ///< Beyond the ends, over the length of the axis.
  };

  struct Place {
    InTable<0> numbers;
    int corners[2];  ///< In the two slices of the last axis.
    double along_first[2];
    double along_middle;
    double along_last;
    int first_stride;
    int middle_stride;
    Vec3 excess;  ///< By input.

    SELVAGE_FUNCTION double operator[](int column) const {
      const auto mix = [](double a, double b, double share) { return a + share * (b - a); };
      const auto in_row = [&](int start, double share) {
        return mix(numbers[start], numbers[start + first_stride], share);
      };
      const auto in_slice = [&](int start, double share) {
        return mix(in_row(start, share), in_row(start + middle_stride, share), along_middle);
      };
      return mix(in_slice(corners[0] + column, along_first[0]),
                 in_slice(corners[1] + column, along_first[1]), along_last);
    }
  };

  SELVAGE_FUNCTION static Interval find(const InTable<0>& numbers, int grid, int count, double x) {
    if (count == 1) return {};
    int low = 0;
    for (int left = count - 1; left > 1; left -= left / 2)
      low += numbers[grid + low + left / 2] <= x ? left / 2 : 0;
    const double start = numbers[grid + low];
    const double first = numbers[grid];
    const double last = numbers[grid + count - 1];
    const double length = numbers[grid + low + 1] - start;
    return {low, length > 0 ? (x - start) / length : 0,
            last > first ? math::max(first - x, x - last) / (last - first) : 0};
  }

  SELVAGE_FUNCTION double along_last(const Vec3& inputs) const {
    const double given = axes == 3 ? inputs[2] : inputs[1];
    if (!has_second_fuel) return given;
    const double share = (given - transform_constant * inputs[0]) / (1 - inputs[0]);
    return inputs[0] < 1 ? math::min(math::max(share, 0), 1) : 0;
  }

  SELVAGE_FUNCTION Place at(const InTable<0>& numbers, const Vec3& inputs) const {
    const Interval middle = find(numbers, grids[1], nodes[1], inputs[1]);
    const Interval last = find(numbers, grids[2], nodes[2], along_last(inputs));
    const int upper = nodes[2] > 1 ? last.node + 1 : 0;
    const Interval a = find(numbers, grids[0] + last.node * nodes[0], nodes[0], inputs[0]);
    const Interval b = find(numbers, grids[0] + upper * nodes[0], nodes[0], inputs[0]);
    const auto corner = [&](int first, int slice) {
      return values + ((slice * nodes[1] + middle.node) * nodes[0] + first) * columns;
    };
    return {numbers,
            {corner(a.node, last.node), corner(b.node, upper)},
            {a.fraction, b.fraction},
            middle.fraction,
            last.fraction,
            columns,
            nodes[1] > 1 ? nodes[0] * columns : 0,
            {math::min(a.excess, b.excess), axes == 3 ? middle.excess : last.excess,
             axes == 3 ? last.excess : 0}};
  }
};

/// A file of that form.
struct TableFile {
  explicit TableFile(const Input& name);

  ClassicTable layout;
  std::vector<double> numbers;
  std::vector<std::string> axes;
  std::vector<std::string> columns;
  std::map<std::string, double> keys;  ///< From its lines that start with #KEY.
};

/// The <table> of <Properties>.
class Mixing {
 public:
  explicit Mixing(const Input& block);

  /// Calls `visit` with the `ColdMixing` or the `ClassicTable`.
  template <class Visit>
  auto with_law(const Visit& visit) const {
    return table ? visit(*table) : visit(cold);
  }
  bool has(const std::string& name) const;
  int column(const std::string& name) const;
  /// The variable that an element names. It is an error if there is none.
  std::string column_named(const Input& name) const;
  double value(const std::string& name, const Vec3& at) const;
  /// The least and the greatest value of an input.
  Vec<double, 2> range(int input) const;
  /// `giver` gets the error if that range lacks the value.
  void require_within(int input, double value, const Input& giver) const;

  Input element;
  std::vector<std::string> inputs;  ///< Their labels. A constant density has none.
  int heat_loss = -1;               ///< Which of them that is, if any.
  std::vector<std::string> columns{"density", "temperature"};
  std::map<std::string, double> keys;
  std::optional<ClassicTable> table;
  ColdMixing cold{};
  LookupTable<0> numbers;
  Vec3 reference_state{};  ///< The inputs of the gas which does not rise.
  double reference_density = 0;

 private:
  void read_streams();
  void read_classic();
};

}  // namespace selvage::components::fire
