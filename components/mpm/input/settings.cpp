// Reads the materials, and what acts on them.
#include "mpm/settings.hpp"

#include "mpm/contact/contact.hpp"
#include "mpm/damage.hpp"
#include "mpm/input/retired.hpp"
#include "reading.hpp"

namespace selvage::components::solids {
namespace {

void read_thermal_properties(const Input& block, Substance& substance) {
  substance.specific_heat = substance.is_thermal || substance.meets_fluids
                                ? positive(block, "specific_heat")
                                : block.non_negative<double>("specific_heat", 0);
  if (substance.specific_heat > 0) {
    substance.conductivity = block.non_negative<double>("thermal_conductivity", 0);
  } else {
    block.ignore("thermal_conductivity", "the material has no <specific_heat>");
  }
  block.ignore("C_p", "the material has its <specific_heat>");
  for (const char* tag : {"room_temp", "melt_temp"}) {
    if (substance.is_thermal) {
      block.find<double>(tag);
    } else {
      block.ignore(tag, "the stress does not depend on the temperature");
    }
  }
}

Substance read_substance(const Input& block, int number, const Method& method, const Models& models,
                         ShapeReader& shapes) {
  refuse_retired_in_material(block);
  Substance substance{{block, positive(block, "density"), method.meets_fluids()}, number};
  const std::optional<std::string> name = block.find<std::string>("@name");
  substance.description = "material " + (name ? "'" + *name + "'" : std::to_string(number));
  const Input model = block.child("constitutive_model");
  if (const auto other = unknown_option(models.names(), model.find<std::string>("@type")))
    block.refuse("constitutive_model", *other);
  substance.model = models.make(model, substance);
  if (method.meets_fluids() && substance.volume_law.kind == VolumeLaw::Kind::none)
    block.refuse("constitutive_model", "a model without a law for its volume among fluids");
  read_damage(substance);
  if (substance.is_coloured && !method.has_colour)
    block.fail("this material's properties depend on its colour", "Set <withColor> in <MPM>");
  if (!substance.is_thermal)
    block.refuse("linear_thermal_expansion_coef", "thermal expansion of this model");
  read_thermal_properties(block, substance);
  substance.is_rigid = block.get("is_rigid", false);
  substance.transmits_force = block.get("is_force_transmitting_material", false);
  substance.may_give_normal = block.get("possible_alpha_material", true);
  refuse_tags(block, {"is_active", "activation_time", "deactivation_time"},
              "a material that is switched on or off");
  refuse_tags(block,
              {"MatTypeIdx", "allow_DWIndex_correction", "applied_contact_model",
               "critical_density", "stress_free"},
              "a granular material");
  for (const Input& element : block.children("geom_object")) {
    Body& body = substance.bodies.emplace_back(element, method.has_colour, shapes);
    if (method.meets_fluids()) {
      body.fraction = element.non_negative<double>("volumeFraction", 1);
    } else {
      element.refuse("volumeFraction", "a mixture");
    }
  }
  return substance;
}

void read_physical_conditions(const Input& input, bool has_loads, Settings& settings) {
  if (!has_loads) {
    ignore_tags(input, {"keepPressBCNormalToSurface", "use_CBDI_boundary_condition"},
                "there are no loads");
    settings.root.ignore("PhysicalBC", "<use_load_curves> is false");
    return;
  }
  settings.loads_turn = input.get("keepPressBCNormalToSurface", false);
  settings.loads_act_on_faces = input.get("use_CBDI_boundary_condition", false);
  if (settings.loads_act_on_faces && settings.interpolator != Interpolator::cpdi &&
      settings.interpolator != Interpolator::gimp)
    input.refuse("use_CBDI_boundary_condition", "loads on faces without gimp or cpdi");
  if (const std::optional<Input> conditions = settings.root.find_child("PhysicalBC"))
    settings.loads =
        read_loads(conditions->child("MPM"), settings.loads_act_on_faces, settings.count());
}

}  // namespace

Settings::Settings(const Input& input, const Models& models, Coupling with_fluids,
                   ShapeReader& shapes)
    : Method(input, with_fluids), root(input.root()) {
  root.ignore("InitialConditions", "the bodies give the initial state");
  if (!meets_fluids())
    refuse_tags(root.child("MaterialProperties"), {"ICE", "exchange_properties"}, "a fluid");
  const bool uses_curves = input.get("use_load_curves", false);
  const Input block = root.child("MaterialProperties").child("MPM");
  refuse_retired(input, block);
  block.refuse("cohesive_zone", "cohesive zones");
  const std::vector<Input> given = at_least_one(block, "material");
  for (const Input& material : given) {
    const int number = count();
    materials.push_back(read_substance(material, number, *this, models, shapes));
    variables.emplace_back(
        given.size() > 1 || meets_fluids() ? std::optional(number) : std::nullopt, extra_layers(),
        static_cast<int>(materials.back().history.size()));
  }
  for (const Input& contact : block.children("contact")) {
    if (auto chosen = read_contact(contact, *this)) contacts.push_back(std::move(chosen));
  }
  if (conducts_heat) {
    has_thermal_contact = block.flag("thermal_contact");
  } else {
    block.ignore("thermal_contact", "no heat is conducted");
  }
  read_physical_conditions(input, uses_curves, *this);
}

bool Settings::has_loads(int material, bool of_heat) const {
  return std::ranges::any_of(loads, [&](const Load& load) {
    return load.material.value_or(material) == material &&
           (load.kind == Load::Kind::heat) == of_heat;
  });
}

}  // namespace selvage::components::solids
