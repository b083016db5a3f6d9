// Reads the fluids, and what all materials exchange.
#include "ice/settings.hpp"
#include "reading.hpp"

namespace selvage::components::fluids {
namespace {

Object read_object(const Input& block, const EquationOfState& law, ShapeReader& shapes) {
  block.refuse("file", "a fluid around the points of a file");
  const Object object{shapes.read(block),          block.get<Int3>("res"),
                      block.get<Vec3>("velocity"), positive(block, "temperature"),
                      positive(block, "density"),  block.find<double>("volumeFraction")};
  if (!Box{Int3::filled(1), Int3::filled(33)}.contains(object.resolution))
    block.child("res").fail("<res> is out of range", "Use 1 to 32 samples along each axis");
  if (object.fraction < 0.0 && object.fraction)
    block.child("volumeFraction").fail("<volumeFraction> is negative", "Use 0 to 1");
  const Thermodynamics state = law.of_density(object.density, object.temperature);
  const double pressure = state.pressure;
  const bool is_physical = pressure > 0 && state.sound_squared > 0;
  if (!is_physical) {
    block.fail(pressure > 0 ? "this density and temperature give no speed of sound"
                            : "this density and temperature give no positive pressure",
               "Check them against the <EOS>");
  }
  if (std::abs(block.get("pressure", pressure) - pressure) > 0.01 * pressure) {
    block.child("pressure")
        .notice("as in Uintah, <pressure> has no effect: the density and the temperature give " +
                std::to_string(pressure));
  }
  return object;
}

void read_viscosity_models(const Input& list, Properties& properties) {
  for (const Input& model : list.children("Model")) {
    if (model.choice("@name", {"Sutherland", "SpongeLayer"}) == "Sutherland") {
      properties.sutherland = {positive(model, "a"), model.non_negative<double>("b")};
      continue;
    }
    const Input box = model.child("box");
    box.find<std::string>("@label");
    properties.sponges.push_back({box.get<Vec3>("min"), box.get<Vec3>("max"),
                                  model.non_negative<double>("maxDynamicViscosity")});
  }
}

void read_fluid(const Input& block, Material& material, Settings& settings, bool is_alone) {
  material.name = block.get<std::string>("@name", "");
  if (block.get("@index", material.number) != material.number)
    block.refuse("@index", "another order of the materials");
  block.refuse("SpecificHeatModel", "a specific heat that varies");
  material.specific_heat = positive(block, "specific_heat");
  const double gamma = positive(block, "gamma");
  Properties& properties = settings.properties.emplace_back(
      Properties{read_equation_of_state(block, gamma, material.specific_heat), gamma,
                 block.non_negative<double>("dynamic_viscosity", 0),
                 block.non_negative<double>("thermal_conductivity", 0),
                 positive(block, "tiny_rho", 1e-12), block.get("includeFlowWork", true)});
  if (const std::optional<Input> list = block.find_child("dynamicViscosityModels"))
    read_viscosity_models(*list, properties);
  if (block.get("isSurroundingMatl", false)) {
    if (settings.surrounding >= 0)
      block.child("isSurroundingMatl")
          .notice("several fluids are marked so, and the last one counts");
    settings.surrounding = material.number;
  }
  for (const Input& object : at_least_one(block, "geom_object")) {
    properties.objects.push_back(read_object(object, properties.law, *settings.mixture.shapes));
    if (is_alone && object.get("volumeFraction", 1.0) != 1)
      object.child("volumeFraction").notice("this has no effect: one material fills every cell");
    if (!is_alone && object.get("volumeFraction", 1.0) > 1)
      object.child("volumeFraction").fail("<volumeFraction> is above 1", "Use 0 to 1");
  }
}

Exchange read_exchange(const Input& block, const char* tag, int count) {
  Exchange exchange{std::vector<double>(std::size_t{1} * count * count)};
  if (const std::optional<Input> models = block.find_child("CoefficientModel")) {
    exchange.follows_masses =
        models->choice(tag, {"constant", "linearVariation"}, "constant") != "constant";
  }
  const Input lists = block.child("exchange_coefficients");
  if (exchange.follows_masses && std::string_view(tag) == "heat") {
    lists.ignore(tag, "the masses give the rates");
    return exchange;
  }
  const auto rates = lists.get<std::vector<double>>(tag);
  const int pairs = count * (count - 1) / 2;
  if (std::ssize(rates) != pairs ||
      std::ranges::any_of(rates, [](double rate) { return rate < 0; })) {
    lists.child(tag).fail("these are not the rates of " + std::to_string(count) + " materials",
                          "Give one that is not negative for each pair, " + std::to_string(pairs) +
                              " in all, in the order (0, 1), (0, 2), (1, 2)");
  }
  auto rate = rates.begin();
  for (int m = 0; m < count; ++m) {
    for (int n = m + 1; n < count; ++n)
      exchange.rates[m * count + n] = exchange.rates[n * count + m] = *rate++;
  }
  return exchange;
}

}  // namespace

void read_materials(Settings& settings, const std::vector<SolidInCells>& solids) {
  const Input properties = settings.root.child("MaterialProperties");
  const Input block = properties.child("ICE");
  const std::vector<Input> fluids = at_least_one(block, "material");
  const int count = static_cast<int>(solids.size() + fluids.size());
  if (count > most_materials)
    block.fail("over 16 materials are not supported", "Merge those that are alike");
  std::vector<Material>& materials = settings.mixture.materials;
  for (const SolidInCells& solid : solids) {
    Material& material = materials.emplace_back(settings.count(), false);
    material.name = solid.name;
    material.is_solid = true;
    material.specific_heat = solid.specific_heat;
    material.first_density = solid.density;
    material.histories = solid.histories;
    settings.properties.push_back({solid.law});
  }
  for (const Input& fluid : fluids)
    read_fluid(fluid, materials.emplace_back(settings.count(), count == 1), settings, count == 1);
  if (solids.empty()) properties.ignore("MPM", "ice has no solids; mpmice has");
  if (count == 1) {
    properties.ignore("exchange_properties", "there is one material");
    settings.momentum_exchange = settings.heat_exchange = {{0}};
    return;
  }
  const Input exchange = properties.child("exchange_properties");
  exchange.refuse("Model", "an exchange that slips");
  refuse_if_true(exchange, {"do_convective_heat_transfer"});
  settings.momentum_exchange = read_exchange(exchange, "momentum", count);
  settings.heat_exchange = read_exchange(exchange, "heat", count);
}

Material& Mixture::named(const Input& block, const std::string& tag,
                         const std::function<bool(const Material&)>& suits) {
  std::vector<std::string> labels;
  std::vector<Material*> labelled;
  for (Material& material : materials) {
    if (suits && !suits(material)) continue;
    for (const std::string& label : {material.name, std::to_string(material.number)}) {
      if (label.empty()) continue;
      labels.push_back(label);
      labelled.push_back(&material);
    }
  }
  if (labels.empty())
    block.fail("no material suits <" + tag + ">", "Add one to <MaterialProperties>");
  const std::optional<std::string> given = block.find<std::string>(tag);
  if (materials.size() == 1) return materials.front();  // As in Uintah, any name will do.
  const bool is_exact = given && std::ranges::count(labels, *given) > 0;
  const std::string label = is_exact ? *given : block.choice(tag, labels);
  Material* found = labelled[std::ranges::find(labels, label) - labels.begin()];
  for (std::size_t n = 0; n < labels.size(); ++n) {
    if (labels[n] == label && labelled[n] != found)
      block.child(tag).fail("'" + label + "' stands for two materials", "Rename one of them");
  }
  return *found;
}

Scalar Mixture::add_scalar(const std::string& name, const Material& fluid, double threshold) {
  return scalars.emplace_back(Scalar{name, fluid.number, threshold, fluid.field(name),
                                     fluid.field("." + name + " before"),
                                     fluid.field("." + name + " modified")});
}

}  // namespace selvage::components::fluids
