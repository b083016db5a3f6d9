// The moments of the particles' distribution, and the linear system that turns their rates into
// those of the weights and the weighted abscissas (Marchisio and Fox, 2005).
#include "arches/coal/classes.hpp"

namespace selvage::components::fire::coal {
namespace {

using Fields = PerMaterial<In<double>>;
constexpr int most_unknowns = 32;

SELVAGE_FUNCTION double whole_power(double base, int exponent) {
  double product = 1;
  for (int n = 0; n < exponent; ++n) product *= base;
  return product;
}

/// Gaussian elimination, with the right-hand side in the last column.
struct DenseSystem {
  double rows[most_unknowns][most_unknowns + 1];

  /// Returns the ratio of the greatest pivot to the least, which estimates the condition number.
  /// It gives up if that passes `worst`.
  SELVAGE_FUNCTION double solve(int size, double worst, double* result) {
    for (int row = 0; row < size; ++row) normalise(size, row);
    double least = 1;
    double most = 1;
    for (int column = 0; column < size; ++column) {
      const double pivot = std::abs(choose_pivot(size, column));
      least = math::min(least, pivot);
      most = math::max(most, pivot);
      if (!(least * worst >= most) || pivot == 0) return HUGE_VAL;
      for (int row = column + 1; row < size; ++row) {
        const double factor = rows[row][column] / rows[column][column];
        for (int n = column; n <= size; ++n) rows[row][n] -= factor * rows[column][n];
      }
    }
    for (int row = size - 1; row >= 0; --row) {
      double rest = rows[row][size];
      for (int n = row + 1; n < size; ++n) rest -= rows[row][n] * result[n];
      result[row] = rest / rows[row][row];
    }
    return most / least;
  }

  SELVAGE_FUNCTION void normalise(int size, int row) {
    double most = 1e-300;
    for (int n = 0; n < size; ++n) most = math::max(most, std::abs(rows[row][n]));
    for (int n = 0; n <= size; ++n) rows[row][n] /= most;
  }

  SELVAGE_FUNCTION double choose_pivot(int size, int column) {
    int best = column;
    for (int row = column + 1; row < size; ++row) {
      if (std::abs(rows[row][column]) > std::abs(rows[best][column])) best = row;
    }
    for (int n = column; n <= size; ++n) {
      const double kept = rows[best][n];
      rows[best][n] = rows[column][n];
      rows[column][n] = kept;
    }
    return rows[column][column];
  }
};

/// The unknowns are the weights of all classes, and then each weighted abscissa of all classes. The
/// table starts with the exponents of each moment.
struct MomentMatrix {
  int classes;
  int coordinates;

  constexpr int size() const { return classes * (coordinates + 1); }

  /// The derivative of a moment by an unknown. `abscissas` are in the order of the unknowns.
  SELVAGE_FUNCTION double entry(const InTable<0>& table, const double* abscissas, int moment,
                                int unknown) const {
    const int varied = unknown / classes - 1;
    double product = 1;
    int order = 0;
    for (int k = 0; k < coordinates; ++k) {
      const int exponent = static_cast<int>(table[moment * coordinates + k]);
      const double base = abscissas[k * classes + unknown % classes];
      product *=
          k == varied ? exponent * whole_power(base, exponent - 1) : whole_power(base, exponent);
      order += exponent;
    }
    return varied < 0 ? (1 - order) * product : product;
  }
};

/// Where the system has no trustworthy solution, each class takes its own models' rates.
struct SolveMoments {
  static constexpr HeavyKernel on_gpu{};
  MomentMatrix matrix;
  double least_weight;
  double tolerance;
  double worst_condition;
  double fixed_condition = 0;  ///< If it is not 0, the table goes on with a matrix and its inverse.

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> table, Fields scaled, Fields rates,
                                  PerMaterial<Out<double>> sources,
                                  PerMaterial<Out<double>> norms) const {
    const int size = matrix.size();
    double abscissas[most_unknowns] = {};
    double given[most_unknowns] = {};
    double changes[most_unknowns] = {};  // Of the moments.
    double result[most_unknowns] = {};
    bool is_occupied = true;
    for (int n = 0; n < size; ++n) {
      const double weight = scaled(p, n % matrix.classes);
      const bool has_particles = weight > least_weight;
      is_occupied = is_occupied && has_particles;
      given[n] = has_particles || n < matrix.classes ? rates(p, n) : 0;
      if (has_particles && n >= matrix.classes)
        abscissas[n - matrix.classes] = scaled(p, n) / weight;
    }
    for (int row = 0; row < size; ++row) changes[row] = apply(table, abscissas, row, given);
    const double condition = is_occupied ? solve(table, abscissas, changes, result) : HUGE_VAL;
    Vec3 sizes{};  // Of the moments' rates, the solution and the residual.
    for (int row = 0; row < size; ++row) {
      sizes[0] = math::max(sizes[0], std::abs(changes[row]));
      sizes[1] = math::max(sizes[1], std::abs(result[row]));
      sizes[2] = math::max(sizes[2], std::abs(apply(table, abscissas, row, result) - changes[row]));
    }
    const bool is_solved = condition <= worst_condition && sizes[2] <= tolerance * sizes[0];
    for (int n = 0; n < size; ++n) sources(p, n) = is_solved ? result[n] : given[n];
    for (int n = 0; n < 3; ++n) norms(p, n) = is_solved ? sizes[n] : 0;
    for (int n = 0; n < 2; ++n) norms(p, 3 + n) = is_solved ? sizes[2] / (sizes[n] + 1e-300) : 0;
    norms(p, 5) = is_solved ? condition : 0;
  }

  SELVAGE_FUNCTION double entry(const InTable<0>& table, const double* abscissas, int row,
                                int column) const {
    if (fixed_condition == 0) return matrix.entry(table, abscissas, row, column);
    return table[matrix.size() * (matrix.coordinates + row) + column];
  }

  SELVAGE_FUNCTION double apply(const InTable<0>& table, const double* abscissas, int row,
                                const double* vector) const {
    double sum = 0;
    for (int n = 0; n < matrix.size(); ++n) sum += entry(table, abscissas, row, n) * vector[n];
    return sum;
  }

  SELVAGE_FUNCTION double solve(const InTable<0>& table, const double* abscissas,
                                const double* changes, double* result) const {
    const int size = matrix.size();
    if (fixed_condition != 0) {
      for (int row = 0; row < size; ++row)
        result[row] = apply(table, abscissas, size + row, changes);
      return fixed_condition;
    }
    DenseSystem system;
    for (int row = 0; row < size; ++row) {
      for (int n = 0; n < size; ++n) system.rows[row][n] = entry(table, abscissas, row, n);
      system.rows[row][size] = changes[row];
    }
    return system.solve(size, worst_condition, result);
  }
};

struct AddMoment {
  static constexpr HeavyKernel on_gpu{};
  int classes;
  int exponents[most_equations] = {};

  KOKKOS_FUNCTION void operator()(Point p, Fields values, Out<double> moment) const {
    double sum = 0;
    for (int n = 0; n < classes; ++n) {
      double product = 1;
      for (int k = 0; k * classes < values.size(); ++k)
        product *= whole_power(values(p, k * classes + n), exponents[k]);
      sum += product;
    }
    moment[p] = sum;
  }
};

std::vector<double> read_exponents(const Input& moment, const Classes& classes) {
  auto exponents = moment.get<std::vector<double>>("m");
  const auto is_whole = [](double each) {
    return each >= 0 && each <= 64 && each == std::floor(each);
  };
  if (exponents.size() + 1 != classes.equations.size() || !std::ranges::all_of(exponents, is_whole))
    moment.fail("this is no moment", "Give a whole exponent from 0 to 64 for each <Ic>");
  return exponents;
}

/// In the order of the unknowns.
template <class Name>
std::vector<std::string> all_labels(const Classes& classes, const Name& name) {
  std::vector<std::string> labels;
  for (const ClassEquation& equation : classes.equations) {
    for (int n = 0; n < classes.count; ++n) labels.push_back(name(equation.label, n));
  }
  return labels;
}

/// Appends the matrix at the <Optimal_abscissas>, and its inverse.
void fix_matrix(const Input& given, SolveMoments& kernel, std::vector<double>& numbers) {
  const auto abscissas = given.value<std::vector<double>>();
  const MomentMatrix& matrix = kernel.matrix;
  const int size = matrix.size();
  if (std::ssize(abscissas) != size - matrix.classes)
    given.fail("the count is wrong", "Give one value for each <Ic> and class");
  const LookupTable<0> exponents = constants("exponents", numbers);
  DenseSystem system{};
  for (int row = 0; row < size; ++row) {
    for (int n = 0; n < size; ++n) {
      system.rows[row][n] = matrix.entry(exponents.on_host(), abscissas.data(), row, n);
      numbers.push_back(system.rows[row][n]);
    }
  }
  std::vector<std::array<double, most_unknowns>> columns(size);
  for (int n = 0; n < size; ++n) {
    DenseSystem copy = system;
    copy.rows[n][size] = 1;
    kernel.fixed_condition = copy.solve(size, kernel.worst_condition, columns[n].data());
  }
  for (int row = 0; row < size; ++row) {
    for (const auto& column : columns) numbers.push_back(column[row]);
  }
  if (kernel.fixed_condition > kernel.worst_condition)
    given.notice("the moments' matrix is singular for these, so each class takes its own rates");
}

class SavedMoments final : public Model {
 public:
  SavedMoments(const Classes& classes, Setup& setup) : values_(all_labels(classes, of_class)) {
    for (const Input& moment : at_least_one(classes.block, "Moment")) {
      AddMoment kernel{classes.count, {1}};
      std::string label = "moment_";
      int k = 0;
      for (const double exponent : read_exponents(moment, classes)) {
        kernel.exponents[++k] = static_cast<int>(exponent);
        label += std::to_string(kernel.exponents[k]);
      }
      if (!moments_.emplace(label, kernel).second)
        moment.fail("two moments are called '" + label + "'", "Remove one");
      setup.provide(label);
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start && phase != Phase::particles) return;
    for (const auto& [label, kernel] : moments_)
      stage.tasks.kernel("moment", kernel, stage.read_all(values_), computes(stage.renew(label)));
  }

 private:
  std::vector<std::string> values_;
  std::map<std::string, AddMoment> moments_;
};

}  // namespace

MomentSolver moment_solver(Classes& classes, Setup& setup) {
  const std::optional<Input> block = classes.block.find_child("LinearSolver");
  if (!block) return nullptr;
  SolveMoments kernel{{classes.count, static_cast<int>(classes.equations.size()) - 1},
                      classes.least_weight,
                      positive(*block, "tolerance", 1e-5),
                      positive(*block, "maxConditionNumber", 1e10)};
  block->ignore("calcConditionNumber", "it is always estimated");
  const int size = kernel.matrix.size();
  if (size > most_unknowns || kernel.matrix.coordinates == 0) {
    block->fail("it has " + std::to_string(size) + " unknowns",
                "Use at least one <Ic> and at most " + std::to_string(most_unknowns) +
                    " unknowns, or no <LinearSolver>");
  }
  const std::vector<Input> moments = classes.block.children("Moment");
  if (std::ssize(moments) != size) {
    block->fail("there are " + std::to_string(moments.size()) + " moments",
                "Give " + std::to_string(size) + ", one for each weight and abscissa");
  }
  std::vector<double> numbers;
  for (const Input& moment : moments)
    std::ranges::copy(read_exponents(moment, classes), std::back_inserter(numbers));
  if (block->choice("type", {"LU", "Lapack-invert", "Lapack-svd", "Optimize"}, "LU") == "Optimize")
    fix_matrix(block->child("Optimization").child("Optimal_abscissas"), kernel, numbers);
  const std::vector<std::string> norms{
      "normB", "normX", "normRes", "normResNormalizedB", "normResNormalizedX", "conditionNumber"};
  for (const std::string& label : norms) setup.provide(classes.results.emplace_back(label));
  return [kernel, norms, table = constants("moments", numbers),
          labels = all_labels(classes, transported)](Stage& stage) {
    std::vector<std::string> rates;
    std::vector<CellField<double>> sources;
    std::vector<CellField<double>> shown;
    for (const std::string& label : labels) {
      rates.push_back(rates_of(label));
      sources.push_back(stage.renew(label + "_src"));
    }
    shown.reserve(norms.size());
    for (const std::string& label : norms) shown.push_back(stage.renew(label));
    stage.tasks.kernel("solve for moments", kernel, reads(table), stage.read_all(labels),
                       stage.read_all(rates), computes(sources), computes(shown));
  };
}

void add_saved_moments(const Classes& classes, Setup& setup) {
  if (classes.block.get("save_moments", false)) {
    setup.models.push_back(std::make_unique<SavedMoments>(classes, setup));
  } else if (!classes.block.find_child("LinearSolver")) {
    classes.block.ignore("Moment", "only a <LinearSolver> and <save_moments> take it");
  }
}

}  // namespace selvage::components::fire::coal
