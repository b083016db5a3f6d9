#include "arches/coal/classes.hpp"

#include "arches/walls/deposition.hpp"

namespace selvage::components::fire::coal {
namespace {

const std::vector<std::string>& model_types() {
  static const std::vector<std::string> types{"ConstantModel",      "BirthDeath",
                                              "Deposition",         "Drag",
                                              "Thermophoresis",     "FOWYDevol",
                                              "LinearSwelling",     "CharOxidationShaddix",
                                              "CharOxidationSmith", "CharOxidationSmithConstLv0",
                                              "ShrinkageRate",      "EnthalpyShaddix",
                                              "MaximumTemperature"};
  return types;
}

std::vector<std::pair<std::string, Input>> read_rate_models(const Input& dqmom) {
  std::vector<std::pair<std::string, Input>> models;
  const std::optional<Input> list = dqmom.find_child("Models");
  if (!list) return models;
  std::set<std::string> labels;
  for (const Input& model : list->children("model")) {
    if (const auto other = unknown_option(model_types(), model.get<std::string>("@type")))
      dqmom.refuse("Models", *other);
    if (!labels.insert(label_of(model)).second)
      model.fail("two models are called '" + label_of(model) + "'", "Rename one");
    models.emplace_back(model.choice("@type", model_types()), model);
  }
  return models;
}

/// The physical value of a class at the start.
Profile read_class_start(const Input& equation, int n, Setup& setup) {
  const std::optional<Input> block = equation.find_child("initialization");
  if (!block) return read_start(equation, setup);
  std::vector<std::string> kinds = profile_kinds();
  kinds.insert(kinds.end(), {"env_constant", "env_step"});
  const std::string kind = supported(*block, "@type", kinds);
  if (!kind.starts_with("env_")) return read_profile(*block, kind, setup);
  const char* tag = kind == "env_step" ? "env_step_value" : "env_constant";
  std::optional<double> value;
  for (const Input& each : block->children(tag)) {
    const auto given = each.get<double>("@value");
    if (each.get<int>("@qn") == n) value = given;
  }
  if (!value) {
    block->fail("class " + std::to_string(n) + " has no value",
                "Add an <" + std::string(tag) + "> for it");
  }
  if (kind == "env_step") return read_step(*block, *value);
  return [constant = *value](const Point& /*p*/) { return constant; };
}

void read_listed_models(ClassEquation& equation, const Classes& classes) {
  for (const Input& listed : equation.block.children("model")) {
    const std::string label = label_of(listed);
    const auto found = std::ranges::find(classes.models, label,
                                         [](const auto& each) { return label_of(each.second); });
    if (found == classes.models.end())
      listed.fail("there is no model '" + label + "'", "Add it to <Models>");
    const auto& [type, model] = *found;
    if (type != "BirthDeath" && type != "Deposition") {
      equation.models.push_back(label);
      continue;
    }
    const std::string meant = model.flag("is_weight") ? weights : label_of(model.child("abscissa"));
    std::optional<std::string>& place = type == "BirthDeath" ? equation.births : equation.deposits;
    if (meant != equation.label)
      listed.fail("this is a model for '" + meant + "'", "List it there");
    if (place) listed.fail("this equation has two " + type + " models", "Remove one");
    place = label;
  }
}

ClassEquation read_class_equation(const Input& block, const std::string& label,
                                  const Classes& classes, Setup& setup) {
  ClassEquation equation{block, label};
  const bool is_weight = classes.equations.empty();
  block.refuse("src", "a source of the gas in a particles' equation");
  equation.nominal.resize(classes.count);
  if (!is_weight) equation.nominal = block.get("nominal_values", equation.nominal);
  if (std::ssize(equation.nominal) < classes.count)
    block.child("nominal_values").fail("some class has no value", "Give one for each");
  for (int n = 0; n < classes.count; ++n) {
    if (setup.provides(of_class(label, n)))
      block.fail("'" + label + "' exists already", "Give it another label");
    setup.provide(of_class(label, n));
    setup.provide(transported(label, n), Beyond::conditions);
    const double scale = equation.scales.emplace_back(scaling_constant(block, label, n));
    equation.start.emplace_back(
        [scale, value = read_class_start(block, n, setup),
         weight = is_weight ? nullptr : classes.equations[0].start[n]](const Point& p) {
          return value(p) / scale * (weight ? weight(p) : 1);
        });
  }
  equation.limiter = read_limiter(block);
  equation.is_convected = block.get("doConv", false);
  equation.diffuses = block.get("doDiff", false);
  equation.diffusivity = block.non_negative<double>("molecular_diffusivity", 0);
  equation.prandtl = positive(block, "turbulentPrandtlNumber", 0.4);
  if (!is_weight) block.ignore("Clipping", "as in Uintah, the particles' values are not clipped");
  read_listed_models(equation, classes);
  return equation;
}

double read_least_weight(const Input& block) {
  const std::optional<Input> bounds = block.find_child("Clipping");
  if (!bounds) return 1e-100;
  bounds->ignore("high", "as in Uintah, the weights are not clipped");
  const auto tolerance = bounds->non_negative<double>("tol", 1e-10);
  if (!bounds->find_child("low")) return 1e-100;
  const double least = bounds->non_negative<double>("low") + tolerance;
  return least > 0 ? least : 1e-16;
}

double read_kept_weight(const Classes& classes) {
  std::optional<double> kept;
  for (const Input& model : classes.of_type("BirthDeath")) {
    const auto given = model.non_negative<double>("small_weight");
    if (given != kept.value_or(given)) {
      model.child("small_weight")
          .fail("another BirthDeath model has another <small_weight>", "Give them all the same");
    }
    kept = given;
  }
  return kept.value_or(0);
}

bool has_deposition_rates(const Input& arches) {
  const std::optional<Input> list = arches.find_child("ParticleModels");
  return list && std::ranges::any_of(list->children("model"), [](const Input& model) {
           return is_mistyped(model.get<std::string>("@type"), "rate_deposition");
         });
}

}  // namespace

const std::vector<std::string>& char_types() {
  static const std::vector<std::string> types{"CharOxidationShaddix", "CharOxidationSmith",
                                              "CharOxidationSmithConstLv0"};
  return types;
}

Classes::Classes(const Input& dqmom, Setup& setup)
    : block(dqmom),
      count(class_count(dqmom)),
      models(read_rate_models(dqmom)),
      least_weight(read_least_weight(dqmom.child("Weights"))),
      as_in_uintah(dqmom.get("as_in_uintah", false)) {
  supported(block, "@type", {"weightedAbs"});
  supported_type(block, "VelModel", {"Dragforce"});
  refuse_if_true(block, {"adiabGas_nonadiabPart"});
  block.refuse("kokkos_translate", "Uintah's second form of the particles' equations");
  equations.push_back(read_class_equation(block.child("Weights"), weights, *this, setup));
  for (const Input& each : block.children("Ic")) {
    if (equations.size() == most_equations)
      each.fail("there are too many <Ic>s", "Use at most " + std::to_string(most_equations - 1));
    equations.push_back(read_class_equation(each, label_of(each), *this, setup));
  }
  kept_weight = read_kept_weight(*this);
  const std::vector<Input> depositing = of_type("Deposition");
  const bool has_rates = has_deposition_rates(setup.block);
  if (!depositing.empty() && !has_rates)
    depositing[0].fail("nothing computes the deposition", "Add the particle model rate_deposition");
  has_deposits = has_rates && (equations[0].births || equations[0].deposits);
  if (!has_deposits) return;
  use(setup, block, "size");
  use(setup, block, "density");
  for (int n = 0; n < count; ++n) setup.use(label::sticking(n), block);
}

int Classes::index(const std::string& label) const {
  const auto found = std::ranges::find(equations, label, &ClassEquation::label);
  return found == equations.end() ? -1 : static_cast<int>(found - equations.begin());
}

const ClassEquation& Classes::with_role(const Input& asker, const std::string& name) const {
  const std::string label = role(asker, name);
  if (index(label) < 1)
    asker.fail("this needs an equation for '" + label + "'", "Add an <Ic> with that label");
  return equations[index(label)];
}

const ClassEquation& Classes::target(const Input& model, const std::string& name) const {
  const ClassEquation& meant = with_role(model, name);
  for (const ClassEquation& each : equations) {
    if (&each != &meant && std::ranges::count(each.models, label_of(model)) > 0) {
      each.block.fail("'" + label_of(model) + "' is a model for '" + meant.label + "'",
                      "List it there");
    }
  }
  return meant;
}

double Classes::unit(const ClassEquation& equation, int n) const {
  return equations[0].scales[n] * (equation.label == weights ? 1 : equation.scales[n]);
}

std::vector<Input> Classes::of_type(const std::string& type) const {
  std::vector<Input> found;
  for (const auto& [own_type, model] : models) {
    if (own_type == type) found.push_back(model);
  }
  return found;
}

std::optional<Input> Classes::one_of(const std::vector<std::string>& types) const {
  std::optional<Input> found;
  for (const auto& [type, model] : models) {
    if (std::ranges::count(types, type) == 0) continue;
    if (found) model.fail("'" + label_of(*found) + "' does this model's job already", "Remove one");
    found = model;
  }
  return found;
}

std::string Classes::use(Setup& setup, const Input& asker, const std::string& name) const {
  std::string label = role(asker, name);
  for (int n = 0; n < count; ++n) setup.use(of_class(label, n), asker);
  return label;
}

void Classes::offer(Setup& setup, const std::string& label, TagList endings) {
  for (int n = 0; n < count; ++n) {
    for (const char* ending : endings)
      setup.provide(results.emplace_back(transported(label, n) + ending));
  }
}

}  // namespace selvage::components::fire::coal
