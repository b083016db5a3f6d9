#include "cli/catalog/dry_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cli/catalog/listing_rows.hpp"
#include "core/input/document.hpp"
#include "core/input/refusal.hpp"
#include "core/util/text.hpp"
#include "taskgraph/model/declarations.hpp"

namespace selvage {
namespace {

using detail::Element;

Document sample_input(StandIns sample) {
  return Document("the sample input", [=](const std::filesystem::path& path, std::size_t most) {
    if (path != "the sample input") return read_from_disk(path, most);
    return std::optional(fmt::format(
        "<Uintah_specification><Grid><Level><Box><lower>0 0 0</lower><upper>1 1 1</upper>"
        "<resolution>{0} {0} {0}</resolution></Box>{1}</Level></Grid></Uintah_specification>",
        sample.cells, sample.is_periodic ? "<periodic>1 1 1</periodic>" : ""));
  });
}

void apply_setting(const Setting& setting, Element& root) {
  Element* element = &root;
  for (const std::string& name : setting.path) {
    const auto found = std::find_if(element->children.begin(), element->children.end(),
                                    [&](const auto& child) { return child->name == name; });
    element = found != element->children.end() ? found->get() : &element->add(name, root.place);
  }
  if (element->text.empty()) element->text = setting.value;
}

/// Gives each side a condition of each label.
void add_conditions(const std::set<std::string>& labels, Element& grid) {
  Element& block = grid.add("BoundaryConditions", grid.place);
  for (const Face face : all_faces) {
    Element& side = block.add("Face", grid.place);
    side.add("@side", grid.place).text = name_of(face);
    for (const std::string& label : labels) {
      Element& entry = side.add("BCType", grid.place);
      entry.add("@id", grid.place).text = "all";
      entry.add("@label", grid.place).text = label;
      entry.add("@var", grid.place).text = "Dirichlet";
      entry.add("value", grid.place).text = std::string("0");
    }
  }
}

std::vector<std::string> options_of(const detail::Request& request) {
  if (!request.no_effect.empty() || !request.holds.empty()) return {};
  if (!request.choices.empty()) return request.choices;
  if (request.type == "boolean") return {"false", "true"};
  return {""};  // Being there may be what counts.
}

std::optional<std::string> departure_of(const detail::Request& request) {
  if (!request.no_effect.empty() || !request.choices.empty()) return std::nullopt;
  if (request.type.empty()) return "";
  if (request.type == "boolean") return request.fallback == "true" ? "false" : "true";
  const std::optional<double> number = parse_real(request.fallback.value_or(""));
  return number ? std::optional(fmt::to_string(*number + 1)) : std::nullopt;
}

std::string path_to(const Element& element) {
  if (element.parent == nullptr || element.parent->parent == nullptr) return element.name;
  return path_to(*element.parent) + "/" + element.name;
}

std::unique_ptr<Component> construct(const ComponentType& type, const Input& block, DryRun& seen) {
  try {
    return type.make(block);
  } catch (const Refusal& refusal) {
    if (refusal.complaint().ends_with("not supported"))
      seen.unsupported.insert(path_to(refusal.element()));
    throw;
  }
}

const Element* last_child(const Element& element, const std::string& name) {
  const Element* last = nullptr;
  for (const auto& child : element.children) {
    if (child->name == name) last = child.get();
  }
  return last;
}

void note_requests(const Element& element, std::vector<std::string> path, DryRun& seen) {
  for (const auto& [name, request] : element.requests) {
    const Element* given = last_child(element, name);
    const bool is_root = path.empty();
    if (is_root && name == "Grid") continue;
    path.push_back(name);
    const bool is_missing = given != nullptr && given->implied;
    if (!is_root || !is_missing || given->is_guessed()) {
      seen.inputs.push_back(
          input_row(fmt::to_string(fmt::join(path, "/")), request, is_missing || request.required));
    }
    for (const std::string& option : options_of(request)) {
      // An optional value is the same to the listing whether it is there or not.
      const bool adds_nothing = option.empty() && (given != nullptr || request.fallback);
      if (!adds_nothing) seen.alternatives.push_back({path, option});
    }
    if (const auto value = departure_of(request); value && given == nullptr)
      seen.departures.push_back({path, *value});
    if (given != nullptr && request.holds.empty()) note_requests(*given, path, seen);
    path.pop_back();
  }
}

void note_unread(const Element& element, DryRun& seen) {
  if (element.children.empty() && !element.visited && element.place.starts_with("--set")) {
    seen.unread.push_back(element.place);
  }
  for (const auto& child : element.children) note_unread(*child, seen);
}

void note_variable(const detail::Variable& variable,
                   const std::map<std::string, detail::Variable>& savable, DryRun& seen) {
  if (is_hidden(variable.name)) return;
  seen.variables.push_back(variable_row(variable, savable.contains(variable.name)));
  const std::string label = variable.walls ? variable.walls->label().value_or(variable.name) : "";
  if (!label.empty()) seen.labels.push_back({label, "overrides the walls of " + variable.name});
  if (!label.empty() && variable.members)
    seen.labels.push_back(
        {label + "_MEMBER", "overrides the walls of one member of " + variable.name});
}

void note_declarations(const detail::Declarations& declarations, DryRun& seen) {
  const std::map<std::string, detail::Variable> savable = declarations.savable();
  const auto note_sources = [&](const auto& sources, Listing& rows) {
    for (const detail::SourceDeclaration& source : sources) {
      rows.push_back(
          {source.name, "source", "creates the particles " + source.over.particles.label()});
      for (const detail::Variable& variable : source.variables())
        note_variable(variable, savable, seen);
    }
  };
  const auto note_tasks = [&](const auto& tasks, const auto& loops, Listing& rows) {
    for (const detail::TaskDeclaration& task : tasks) {
      const auto is_shown = [](const auto& access) { return !is_hidden(access.variable.name); };
      if (!task.accesses.empty() &&
          std::none_of(task.accesses.begin(), task.accesses.end(), is_shown))
        continue;
      rows.push_back(task_row(task));
      for (const detail::LoopDeclaration& loop : loops) {
        if (loop.holds(task.segment) && !loop.has_one_pass)
          rows.back().back() += fmt::format("; in loop '{}'", loop.name);
      }
      for (const detail::Access& access : task.accesses)
        note_variable(access.variable, savable, seen);
    }
  };
  note_sources(declarations.initial_sources(), seen.initial_tasks);
  note_tasks(declarations.initial_tasks(), declarations.initial_loops(), seen.initial_tasks);
  note_tasks(declarations.stepping_tasks(), declarations.stepping_loops(), seen.stepping_tasks);
  note_sources(declarations.stepping_sources(), seen.stepping_tasks);
}

}  // namespace

DryRun run_dry(const ComponentType& type, const std::vector<std::string>& overrides,
               const std::vector<Setting>& settings, StandIns sample) {
  Document document = sample_input(sample);
  Element& root = Element::of(document.root());
  for (const std::string& assignment : overrides) document.set(assignment);
  for (const Setting& setting : settings) apply_setting(setting, root);
  const Input grid = document.root().child("Grid");
  const Level level = read_level(grid, 1);

  DryRun seen;
  std::unique_ptr<Component> component;
  std::unique_ptr<BoundaryConditions> conditions;
  std::unique_ptr<detail::Declarations> declarations;
  const auto declare = [&](Validator& validator) {
    conditions = std::make_unique<BoundaryConditions>(grid, level);
    return validator.section([&] {
      declarations = std::make_unique<detail::Declarations>(
          Hierarchy(level), *conditions, [&](Tasks& tasks) { component->initialize(tasks); },
          [&](Tasks& tasks) { component->advance(tasks); });
    });
  };
  const auto set_up = [&](Validator& validator) {
    validator.section([&] { component = construct(type, document.block(type.block), seen); });
    if (!component || declare(validator) == Doubt::everything) return;
    // Only now is it known which conditions the tasks on the sides need.
    std::set<std::string> labels;
    for (const std::string& label : conditions->labels_asked_for()) {
      const bool is_optional = conditions->is_optional(label);
      seen.labels.push_back({label, is_optional ? "optional" : "required on each side"});
      if (!is_optional) labels.insert(label);
    }
    if (labels.empty() || grid.find_child("BoundaryConditions")) return;
    add_conditions(labels, Element::of(grid));
    declare(validator);
  };
  try {
    seen.obstacle = Validator::run_dry(root, set_up, sample.number);
  } catch (const std::exception& error) {
    seen.obstacle = error.what();
  }
  note_requests(root, {}, seen);
  note_unread(root, seen);
  if (declarations) note_declarations(*declarations, seen);
  return seen;
}

}  // namespace selvage
