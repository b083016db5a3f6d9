// The shipped components within a scope.
#include <selvage/child_component.hpp>

#include <regex>
#include <set>

#include "tests/support/problems.hpp"

namespace selvage::test {
namespace {

std::vector<ComponentType> components_as_children() {
  std::vector<ComponentType> types;
  for (const ComponentType& type : components::all()) {
    types.push_back(component<ChildComponent>(type.name, type.block, type, std::string("child")));
    types.back().is_gridless = type.is_gridless;
  }
  return types;
}

std::set<std::string> variable_names_of(const Problem& problem) {
  std::set<std::string> names;
  for (const Variable& variable : problem.program().variables) names.insert(variable.name);
  return names;
}

TEST(ChildComponents, EachShippedInputGivesTheSameProgramInAScope) {
  const Workspace workspace;
  const std::regex label(R"((<(save|BCType|Initial|probe|plane|mean)[^>]* label="))");
  const std::regex scope(R"(child\.)");
  for (const char* name : {"strain_path.txt", "methane_air.mix.gz", "coal_air.mix.gz"})
    workspace.write(name, contents_of(source_folder() / "inputs" / name));
  int compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator(source_folder() / "inputs")) {
    // A build without BLAS refuses some.
    if (entry.path().extension() != ".ups" || !verdict_on(entry.path()).faults.empty()) continue;
    SCOPED_TRACE(entry.path());
    workspace.write("in.ups", std::regex_replace(contents_of(entry.path()), label, "$1child."));
    const Problem alone(Document(entry.path()), components::all(), {});
    const Problem child(Document(workspace.path() / "in.ups"), components_as_children(), {});
    EXPECT_EQ(child.document().notices(), Arguments{});
    EXPECT_EQ(child.program().initialize.tasks.size(), alone.program().initialize.tasks.size());
    EXPECT_EQ(child.program().advance.tasks.size(), alone.program().advance.tasks.size());
    EXPECT_EQ(child.component().fixed_step_count(), alone.component().fixed_step_count());
    EXPECT_EQ(child.component().memory_needs(0, 1).size(),
              alone.component().memory_needs(0, 1).size());
    std::set<std::string> unscoped;
    for (const std::string& name : variable_names_of(child)) {
      // The flags of all scopes are joined.
      EXPECT_TRUE(mentions(name, {"child."}) || mentions(name, {".flags"})) << name;
      unscoped.insert(std::regex_replace(name, scope, ""));
    }
    EXPECT_EQ(unscoped, variable_names_of(alone));
    ++compared;
  }
  EXPECT_GE(compared, 15);
}

TEST(ChildComponents, OneThatCannotBeRefinedRefusesLevels) {
  Document document(shipped_input("sedov_amr"));
  for (const char* change : {"SimulationComponent/@type=diffusion", "Diffusion/diffusivity=1"})
    document.set(change);
  std::string message;
  try {
    const Problem problem(std::move(document), components_as_children(), {});
  } catch (const InputError& error) {
    message = error.what();
  }
  EXPECT_TRUE(mentions(message, {"mesh refinement is not supported by diffusion"}));
}

}  // namespace
}  // namespace selvage::test
