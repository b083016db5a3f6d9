#include "mpm/contact/contact.hpp"

#include "reading.hpp"

namespace selvage::components::solids {

Contact::Contact(const Input& block, const Settings& settings, std::optional<int> master)
    : number_(settings.contacts.size()) {
  const auto listed = block.get<std::vector<double>>("materials", {});
  for (int material = 0; material < settings.count(); ++material) {
    if (material == master || std::ranges::count(listed, material) > 0 ||
        (listed.empty() && !master))
      materials_.push_back(material);
  }
  if (std::ranges::any_of(
          listed, [&](double number) { return std::ranges::count(materials_, number) == 0; }))
    block.child("materials").notice("as in Uintah, materials that do not exist are left out");
  const int passes = block.get("OneOrTwoStep", master ? 1 : 2);
  if (passes != 1 && passes != 2) {
    block.child("OneOrTwoStep").fail("<OneOrTwoStep> is out of range", "Use 1 or 2");
  }
  acts_twice_ = passes == 2 || (master && settings.has_xpic);
}

int read_material_number(const Input& block, const std::string& tag, const Settings& settings,
                         std::optional<int> fallback) {
  const int number = fallback ? block.get(tag, *fallback) : block.get<int>(tag);
  if (number < 0 || number >= settings.count()) {
    block.child(tag).fail("this material does not exist",
                          "Use 0 to " + std::to_string(settings.count() - 1));
  }
  return number;
}

std::shared_ptr<const Contact> read_contact(const Input& block, Settings& settings) {
  const auto none = [](const Input& element, Settings& /*settings*/) {
    ignore_tags(element, {"materials", "OneOrTwoStep"}, "there is no contact");
    ignore_all_but(element, {});
    return std::unique_ptr<Contact>();
  };
  ModelRegistry<Contact, Settings&> kinds("type", "null");
  kinds.add("null", none).add("single_velocity", single_velocity);
  for (const char* name : {"rigid", "specified", "specified_velocity"}) kinds.add(name, specified);
  kinds.add("specified_friction", specified_friction).add("friction_bard", friction_bard);
  kinds.add("approach", approach)
      .add("friction_LR", friction_lr)
      .add("friction_LRVar", friction_lr_var);
  supported(block, "type", kinds.names());
  refuse_tags(block, {"ExcludeMaterial", "condition", "conditionValue", "conditionAction"},
              "contact under a condition");
  return kinds.make(block, settings);
}

void ignore_all_but(const Input& block, const std::vector<std::string>& used) {
  for (const char* tag : {"direction", "filename", "include_rotation", "master_material", "mu",
                          "normal_only", "separation_factor", "stop_time", "variable_friction",
                          "vel_fields", "velocity_after_stop", "volume_constraint"}) {
    if (std::ranges::count(used, tag) == 0)
      block.ignore(tag, "this type of contact does not use it");
  }
}

bool needs(const Settings& settings, Contact::Need need) {
  return std::ranges::any_of(settings.contacts,
                             [&](const auto& contact) { return contact->need() == need; });
}

}  // namespace selvage::components::solids
