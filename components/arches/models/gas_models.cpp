#include "arches/models/gas_models.hpp"

namespace selvage::components::fire {

void add_gas_models(Catalogue& catalogue) {
  gas_models::add_constants(catalogue);
  gas_models::add_statistics(catalogue);
  gas_models::add_algebra(catalogue);
  gas_models::add_variance(catalogue);
  gas_models::add_reactions(catalogue);
  gas_models::add_soot(catalogue);
  gas_models::add_carbon_monoxide(catalogue);
  gas_models::add_fuel_nitrogen(catalogue);
}

namespace gas_models {
namespace {

struct Multiply {
  static constexpr HeavyKernel on_gpu{};
  double constant;
  KOKKOS_FUNCTION void operator()(Point p, In<double> first, Optional<In<double>> second,
                                  Out<double> product) const {
    product[p] = constant * first[p] * second.value_or(p, 1.0);
  }
};

}  // namespace

void multiply(Stage& stage, const std::string& result, double constant, const std::string& first,
              const std::optional<std::string>& second) {
  const auto one = read_lagged(stage, first);
  const auto other = only_if(second.has_value(), read_lagged(stage, second.value_or(first)));
  stage.tasks.kernel("multiply", Multiply{constant}, one, other, computes(stage.renew(result)));
}

std::vector<CellField<double>> renew_all(Stage& stage, const std::vector<std::string>& labels) {
  std::vector<CellField<double>> fields;
  fields.reserve(labels.size());
  for (const std::string& label : labels) fields.push_back(stage.renew(label));
  return fields;
}

std::vector<std::string> labels_of(const Input& block, TagList tags) {
  std::vector<std::string> labels;
  for (const char* tag : tags) labels.push_back(block.child(tag).get<std::string>("@label"));
  return labels;
}

std::string provide_new(Setup& setup, const std::string& label, const Input& asker, Beyond beyond) {
  if (setup.provides(label)) asker.fail("'" + label + "' exists already", "Use another label");
  setup.provide(label, beyond);
  return label;
}

std::string provide_own(Setup& setup, const Input& block) {
  const auto label = block.get<std::string>("@label");
  // The table is read on the sides too.
  const bool is_input = std::ranges::count(setup.mixing.inputs, label) > 0;
  return provide_new(setup, label, block, is_input ? Beyond::conditions : Beyond::zero_gradient);
}

void start_at_zero(Stage& stage, const std::vector<std::string>& labels) {
  for (const std::string& label : labels)
    stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(label)));
}

double table_pressure(const Setup& setup) {
  const auto key = setup.mixing.keys.find("Pressure");
  return key == setup.mixing.keys.end() ? atmosphere : key->second;
}

Property::Property(const Input& block, Setup& setup, Phase phase)
    : label_(provide_own(setup, block)), phase_(phase) {
  const std::optional<Input> start = block.find_child("initialization");
  if (start && is_mistyped(start->get<std::string>("@type"), "physical")) {
    start->choice("@type", {"physical"});
  } else {
    start_ = read_start(block, setup);
  }
}

void Property::declare(Stage& stage, Phase phase) const {
  if (phase == Phase::start && start_) start_field(stage, start_, stage.renew(label_));
  if (phase == Phase::start && !start_)
    stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(label_, Renewal::passing)));
  if (phase == phase_ || (phase == Phase::started && !start_)) compute(stage);
}

}  // namespace gas_models
}  // namespace selvage::components::fire
