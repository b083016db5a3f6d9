#include <sstream>

#include "arches/table.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

/// A tag that says which fields are the table's inputs, in the order of its axes.
struct Transform {
  const char* tag;
  std::vector<std::string> inputs;  ///< As in <reference_state>. The attributes end in "_label".
  bool has_second_fuel;
};

const std::vector<Transform>& transforms() {
  static const std::vector<Transform> all{{"coal", {"eta", "hl", "fp"}, true},
                                          {"rcce", {"eta", "hl", "fp"}, true},
                                          {"acidbase", {"f", "extent"}, true},
                                          {"standard_equilibrium", {"f", "var", "hl"}, false},
                                          {"standard_flamelet", {"f", "var", "hl"}, false},
                                          {"mixfrac_with_heatloss", {"f", "hl"}, false},
                                          {"single_iv", {"iv"}, false}};
  return all;
}

}  // namespace

Mixing::Mixing(const Input& block) : element(block), numbers(constants("table", {0})) {
  block.find<std::string>("@label");
  const std::string type = block.choice("@type", {"constant", "coldflow", "classic"});
  if (type == "classic") {
    read_classic();
  } else if (type == "coldflow") {
    read_streams();
  } else {
    reference_density = positive(block, "density");
    const auto temperature = block.non_negative<double>("temperature", 0.0);
    cold = {Vec<double, 2>::filled(1 / reference_density), Vec<double, 2>::filled(temperature)};
  }
  if (const std::optional<Input> given = block.find_child("reference_density"))
    reference_density = given->non_negative<double>("@value");
}

void Mixing::read_streams() {
  for (int fraction = 0; fraction < 2; ++fraction) {
    const Input stream = element.child(fraction == 0 ? "stream_1" : "stream_0");
    cold.volume[fraction] = 1 / positive(stream, "@density");
    cold.temperature[fraction] = stream.non_negative<double>("@temperature");
  }
  inputs = {element.child("mixture_fraction").get<std::string>("@label")};
  reference_density = 1 / cold.volume[0];
}

void Mixing::read_classic() {
  element.refuse("post_mix", "mixing with an inert stream");
  element.ignore("cold_flow", "only the variables that are used are read");
  element.ignore("enthalpy_label", "that of the model heat_loss counts");
  if (const auto name = element.find<std::string>("temperature_label_name");
      name && name != "temperature")
    element.ignore("temperature_label_name", "as in Uintah, the table's 'temperature' is used");
  const Input name = element.child("inputfile");
  const TableFile file(name);
  if (file.columns.front() != "density")
    name.fail("this table has no 'density'", "Add that variable");
  table = file.layout;
  numbers = constants("table", file.numbers);
  columns = file.columns;
  keys = file.keys;
  if (keys.contains("transform_constant")) table->transform_constant = keys["transform_constant"];

  const auto is_given = [&](const Transform& each) {
    return element.find_child(each.tag).has_value();
  };
  const auto transform = std::ranges::find_if(transforms(), is_given);
  if (transform == transforms().end()) {
    element.fail("nothing says which fields the table's axes are",
                 "Add <single_iv>, <mixfrac_with_heatloss>, <standard_equilibrium>, <coal>, <rcce> "
                 "or <acidbase>");
  }
  const Input labels = element.child(transform->tag);
  if (std::ssize(transform->inputs) != table->axes) {
    labels.fail("the table's number of axes is " + std::to_string(table->axes) +
                    ", but this tag's is " + std::to_string(transform->inputs.size()),
                "Use the tag that fits it");
  }
  table->has_second_fuel = transform->has_second_fuel;
  const Input reference = element.child("reference_state");
  for (int n = 0; n < table->axes; ++n) {
    const std::string& input = transform->inputs[n];
    inputs.push_back(labels.get<std::string>("@" + input + "_label"));
    reference_state[n] = reference.get("@" + input, 0.0);
    require_within(n, reference_state[n], reference);
    if (input == "hl") heat_loss = n;
  }
  reference_density = value("density", reference_state);
}

bool Mixing::has(const std::string& name) const { return std::ranges::count(columns, name) > 0; }

int Mixing::column(const std::string& name) const {
  return static_cast<int>(std::ranges::find(columns, name) - columns.begin());
}

std::string Mixing::column_named(const Input& name) const {
  const auto given = name.value<std::string>();
  if (has(given)) return given;
  std::string list;
  for (const std::string& each : columns) list += (list.empty() ? "" : ", ") + each;
  name.fail("the table has no '" + given + "'", "Use one of: " + list);
}

double Mixing::value(const std::string& name, const Vec3& at) const {
  return with_law([&](const auto& law) { return law.at(numbers.on_host(), at)[column(name)]; });
}

Vec<double, 2> Mixing::range(int input) const {
  const bool is_last = table && input > 0 && input + 1 == table->axes;
  if (!table || (is_last && table->has_second_fuel)) return {0, 1};
  const int axis = is_last ? 2 : input;
  const InTable<0> all = numbers.on_host();
  return {all[table->grids[axis]], all[table->grids[axis] + table->nodes[axis] - 1]};
}

void Mixing::require_within(int input, double value, const Input& giver) const {
  const Vec<double, 2> ends = range(input);
  // Some tables stop just short of the pure streams.
  const double margin = 1e-6 + 1e-4 * (ends[1] - ends[0]);
  if (value >= ends[0] - margin && value <= ends[1] + margin) return;
  std::ostringstream remedy;
  remedy << "Use a value from " << ends[0] << " to " << ends[1];
  giver.fail("this '" + inputs[input] + "' lies outside the table", remedy.str());
}

}  // namespace selvage::components::fire
