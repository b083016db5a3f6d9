// Fields that the input defines by arithmetic on others.
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

struct Operate {
  enum class Kind : std::uint8_t { copy, add, subtract, multiply, divide, invert, power, exp };
  static constexpr HeavyKernel on_gpu{};
  Kind kind = Kind::copy;
  double constant = 0;

  /// A division by 0 gives 0, since most fields are 0 in intrusions.
  SELVAGE_FUNCTION double of(double a, double b) const {
    switch (kind) {
      case Kind::add:
        return a + b;
      case Kind::subtract:
        return a - b;
      case Kind::multiply:
        return a * b;
      case Kind::divide:
        return b == 0 ? 0 : a / b;
      case Kind::invert:
        return a == 0 ? 0 : b / a;
      case Kind::power:
        return math::pow(a, b);
      case Kind::exp:
        return math::exp(a);
      default:
        return a;
    }
  }

  KOKKOS_FUNCTION void operator()(Point p, In<double> first, Optional<In<double>> second,
                                  Optional<In<double>> before, Out<double> result) const {
    result[p] = before.value_or(p, 0.0) + of(first[p], second.value_or(p, constant));
  }
};

/// In the order of <exe_order>, or else in that of their labels.
std::vector<Input> operations_in_order(const Input& block) {
  std::map<std::string, Input> by_label;
  for (const Input& each : at_least_one(block, "op")) {
    if (!by_label.emplace(each.get<std::string>("@label"), each).second)
      each.fail("another <op> has this label", "Rename one");
  }
  std::vector<Input> all;
  const std::optional<Input> order = block.find_child("exe_order");
  if (!order) {
    for (const auto& each : by_label) all.push_back(each.second);
    return all;
  }
  for (const Input& each : at_least_one(*order, "op")) {
    const auto found = by_label.find(each.get<std::string>("@label"));
    if (found == by_label.end()) each.fail("no <op> has this label", "Name one that is defined");
    all.push_back(found->second);
  }
  return all;
}

class Algebra final : public Model {
 public:
  Algebra(const Input& block, Setup& setup)
      : scratch_(".temporary of " + block.get<std::string>("@label")) {
    supported_type(block, "grid", {"CC"});
    for (const Input& each : operations_in_order(block))
      operations_.push_back(read_operation(each, setup));
    for (Operation& operation : operations_) {
      const auto last = std::ranges::find(operations_.rbegin(), operations_.rend(),
                                          operation.result, &Operation::result);
      operation.is_last = &*last == &operation;
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) start_at_zero(stage, results_);
    if (phase != Phase::end_step) return;
    for (const Operation& operation : operations_) {
      const auto first = stage.read(operation.first);
      const auto second = only_if(operation.second.has_value(),
                                  stage.read(operation.second.value_or(operation.first)));
      const auto before = only_if(operation.accumulates, stage.read(operation.result));
      const Renewal renewal = operation.is_last ? Renewal::last : Renewal::passing;
      stage.tasks.kernel("arithmetic", operation.kernel, first, second, before,
                         computes(stage.renew(operation.result, renewal)));
    }
  }

 private:
  struct Operation {
    Operate kernel;
    std::string first;
    std::optional<std::string> second;
    std::string result;
    bool accumulates = false;
    bool is_last = false;  ///< Of those with this result.
  };

  bool has_computed(const std::string& label) const {
    return std::ranges::count(operations_, label, &Operation::result) > 0;
  }

  static void read_kind(const Input& element, Setup& setup, Operation& operation) {
    using Kind = Operate::Kind;
    const std::map<std::string, Kind> kinds{{"EQUALS", Kind::copy},
                                            {"ADD", Kind::add},
                                            {"SUBTRACT", Kind::subtract},
                                            {"MULTIPLY", Kind::multiply},
                                            {"DIVIDE", Kind::divide},
                                            {"DIVIDE_VARIABLE_CONST", Kind::divide},
                                            {"DIVIDE_CONST_VARIABLE", Kind::invert},
                                            {"POW", Kind::power},
                                            {"EXP", Kind::exp}};
    std::vector<std::string> names;
    names.reserve(kinds.size());
    for (const auto& each : kinds) names.push_back(each.first);
    const Kind kind = operation.kernel.kind = kinds.at(element.choice("@type", names));
    if (kind == Kind::copy || kind == Kind::exp) {
      ignore_tags(element, {"constant", "ind2"}, "this operation has one operand");
    } else if (element.find_child("ind2")) {
      operation.second = setup.use(element, "ind2");
    } else {
      operation.kernel.constant = element.get<double>("constant");
    }
  }

  Operation read_operation(const Input& element, Setup& setup) {
    Operation operation;
    read_kind(element, setup, operation);
    if (element.flag("ind1_is_temp")) {
      element.find<std::string>("ind1");
      if (!has_computed(scratch_))
        element.fail("no earlier <op> computes the temporary", "Give one <dep_is_temp/>");
      operation.first = scratch_;
    } else {
      operation.first = setup.use(element, "ind1");
    }
    const auto name = element.get<std::string>("dep");
    const bool is_new = element.flag("new_variable");
    operation.result = element.flag("dep_is_temp") ? scratch_ : name;
    operation.accumulates = element.flag("sum_into_dep") && has_computed(operation.result);
    if (operation.result == scratch_ || has_computed(name)) return operation;
    if (!is_new) {
      element.fail("'" + name + "' is not this utility's own, so it cannot change it",
                   "Give <dep> a new label, and add <new_variable/>");
    }
    results_.push_back(provide_new(setup, name, element));
    return operation;
  }

  std::string scratch_;
  std::vector<Operation> operations_;
  std::vector<std::string> results_;
};

}  // namespace

void add_algebra(Catalogue& catalogue) { catalogue.utilities.add<Algebra>("variable_math"); }

}  // namespace selvage::components::fire::gas_models
