#include "simulation/setup/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/input/refusal.hpp"
#include "core/settings/read_refinement.hpp"
#include "core/util/text.hpp"
#include "scheduler/kernels/field_copy.hpp"
#include "scheduler/kernels/resampling.hpp"
#include "simulation/setup/fixed_step_count.hpp"
#include "simulation/setup/gridless_input.hpp"
#include "simulation/setup/nesting.hpp"
#include "simulation/setup/step_schedule.hpp"
#include "simulation/setup/uintah_blocks.hpp"
#include "taskgraph/analysis/analyse.hpp"

namespace selvage {
namespace {

ComponentType read_type(const Input& root, const std::vector<ComponentType>& components) {
  const Input element = root.child("SimulationComponent").child("@type");
  const auto name = element.value<std::string>();
  std::vector<std::string> names;
  for (const ComponentType& type : components) {
    if (lower_case(type.name) == lower_case(name)) return type;
    names.push_back(type.name);
  }
  // Uintah's poisson2 is no misspelling of poisson1, and its block must not be read as one.
  const std::optional<std::string> meant =
      is_uintah_component(name) ? std::nullopt : nearest_spelling(name, names);
  refuse_value(
      element, fmt::format("the component '{}' is not supported", abridged(name)),
      fmt::format("{}Use one of: {}", meant ? suggestion(name, names) : "", fmt::join(names, ", ")),
      meant);
}

/// With an unknown component, any component's block may be the one meant. False if that is not all:
/// Uintah's components have further blocks.
bool pass_over_blocks_of(const std::vector<ComponentType>& components, const Input& root,
                         Validator& validator) {
  for (const ComponentType& type : components) validator.pass_over(type.block);
  bool is_uintahs = false;
  validator.section([&] {
    const std::string& name =
        detail::Element::of(root.child("SimulationComponent").child("@type")).text;
    validator.pass_over(name);
    is_uintahs = is_uintah_component(name);
  });
  return !is_uintahs;
}

/// A component reads beyond its own block, so one that stopped early may have left any of these
/// unread.
void pass_over_blocks_for_components(const Input& root, Validator& validator) {
  constexpr std::array only_ours{"SimulationComponent", "Time", "DataArchiver", "LoadBalancer",
                                 "Scheduler"};
  for (const auto& block : detail::Element::of(root).children) {
    if (std::ranges::count(only_ours, block->read_as()) == 0) validator.pass_over(block->read_as());
  }
}

/// For the component to declare its tasks on, when the input gives no valid level.
Level stand_in_level() {
  constexpr int cells = 8;
  return {{.origin = {}, .spacing = Vec3::filled(1.0 / cells), .cells = {}},
          {{.cells = {{}, Int3::filled(cells)}}}};
}

constexpr double most_traced_cells = 0x1p26;

double largest_side(const Grid& grid) {
  const Int3 extent = grid.cells.extent();
  return std::max(
      {1.0 * extent[0] * extent[1], 1.0 * extent[1] * extent[2], 1.0 * extent[2] * extent[0]});
}

/// As in Uintah, what stands for all materials counts as one more after the last.
std::vector<const detail::Variable*> variables_saved_by(
    const OutputRules::Saved& saved, const std::map<std::string, detail::Variable>& known,
    const std::string& component) {
  std::set<std::string> labels;
  std::vector<const detail::Variable*> matches;
  int materials = 0;
  for (const auto& [name, variable] : known) {
    labels.insert(variable.label());
    if (name != saved.label && variable.label() != saved.label) continue;
    matches.push_back(&variable);
    materials = std::max(materials, variable.material.value_or(-1) + 1);
  }
  if (matches.empty()) {
    refuse_label(
        saved.element.child("@label"), fmt::format("{} computes no '{}'", component, saved.label),
        fmt::format("{}It can save: {}", suggestion(saved.label, {labels.begin(), labels.end()}),
                    fmt::join(labels, ", ")));
  }
  std::erase_if(matches, [&](const detail::Variable* variable) {
    return !saved.takes(variable->material.value_or(materials), std::max(materials, 1));
  });
  if (!matches.empty()) return matches;
  refuse_element(saved.element.child("@material"),
                 fmt::format("'{}' is saved for no material that exists", saved.label),
                 materials > 1 ? fmt::format("Use 0 to {}, or remove the attribute", materials - 1)
                               : "There is only number 0: include it, or remove the attribute");
}

/// A reduction belongs to all levels.
std::vector<std::string> names_on_levels(const OutputRules::Saved& saved,
                                         const detail::Variable& variable,
                                         const std::set<int>& computed_on, int levels) {
  const bool is_field = variable.kind == VariableKind::field;
  std::vector<std::string> names;
  for (int level = 0; level < levels; ++level) {
    if (!saved.takes_level(level, levels) || (is_field && !computed_on.contains(level))) continue;
    names.push_back(detail::name_on_level(variable.name, is_field ? level : 0));
  }
  if (!names.empty()) return names;
  refuse_element(
      saved.element.child("@levels"),
      fmt::format("'{}' is saved for no level that {}", saved.label,
                  levels > 1 ? "has it" : "exists"),
      levels > 1 ? fmt::format("Use {}, or remove the attribute", fmt::join(computed_on, " or "))
                 : "There is only number 0: include it, or remove the attribute");
}

/// In doubles, since this is what tells whether the sizes of arrays can be counted in integers.
double bytes_of_fields(const Program& program) {
  Cover cover = program.levels->rules().first_cover();
  cover.front() = program.level->boxes();
  double bytes = 0;
  for (const Slot& slot : program.slots) {
    if (!slot.is_on_the_grid() || program.levels->is_coarsened(slot.level) || slot.window) continue;
    for (const GridBox& box : cover[slot.level]) {
      const Int3 extent = slot.stored_around(box.cells).extent();
      bytes += 1.0 * extent[0] * extent[1] * extent[2] * slot.components * slot.scalar_bytes;
    }
  }
  return bytes;
}

}  // namespace

Problem::Problem(Document input, const std::vector<ComponentType>& components,
                 const Context& context)
    : document_(std::move(input)), ranks_(context.ranks) {
  document_.validate([&](Validator& validator) { read(validator, components, context); });
  // Only now, since the stand-in for a refused value says nothing about stability.
  if (const std::optional<double> dt = constant_step();
      dt && context.takes_steps && context.is_for_a_run) {
    require_stable(*dt,
                   time_.smallest.value > stable_step()
                       ? "Lower <delt_min>"
                       : "Lower <delt_max>, <timestep_multiplier> or the component's own step");
  }
}

std::unique_ptr<Problem> Problem::read_earlier(Document input) const {
  const Context context{.ranks = ranks_,
                        .read_others = [](Document& document) { document.skip("Scheduler"); },
                        .takes_steps = false,
                        .resumes = true};
  return std::make_unique<Problem>(std::move(input), std::vector{type_}, context);
}

void Problem::read(Validator& validator, const std::vector<ComponentType>& components,
                   const Context& context) {
  program_.reset();
  added_ = {};
  declarations_.reset();
  component_.reset();
  conditions_.reset();
  output_ = {};
  refinement_ = {};
  const Input root = document_.root();
  const auto read_block = [&](std::string_view name, const std::function<void()>& reader) {
    const Doubt doubt = validator.section(reader);
    if (doubt == Doubt::everything) validator.pass_over(name);
    return doubt;
  };

  if (context.read_others) read_block("Scheduler", [&] { context.read_others(document_); });
  const bool has_type =
      validator.section([&] { type_ = read_type(root, components); }) == Doubt::none;
  if (has_type && type_.is_gridless) complete_gridless_input(document_);

  const Doubt of_time = read_block("Time", [&] { time_ = read_time_rules(root.child("Time")); });
  read_block("DataArchiver", [&] {
    const Input archiver = root.child("DataArchiver");
    output_ = read_output_rules(archiver);
    if (type_.is_gridless && !archiver.find_child("checkpoint")) output_.checkpoints = {{}, 1, 1};
  });
  added_.read(root, validator);
  read_block("LoadBalancer", [&] {
    const std::optional<Input> block = root.find_child("LoadBalancer");
    balancing_ = block ? read_balance_rules(*block) : BalanceRules{};
  });
  const Doubt of_grid = read_grid(validator, context);
  const Doubt of_component = has_type ? declare(validator, of_grid, context) : Doubt::everything;

  if (has_type ? of_component == Doubt::everything
               : !pass_over_blocks_of(components, root, validator)) {
    validator.pass_over_unread_blocks();
    return;
  }
  validator.section([&] { settle_unread_blocks(document_, type_.name); });
  if (time_.land_on_outputs && of_time == Doubt::none &&
      output_.outputs.first_phase.interval + output_.checkpoints.first_phase.interval == 0) {
    root.child("Time").ignore("clamp_time_to_output", "nothing is written by simulated time");
  }
  if (!has_type) return;
  if (const auto steps = component_->fixed_step_count(); steps && of_time == Doubt::none)
    fix_step_count(root.child("Time"), *steps, time_);
  if (const auto block = root.find_child("LoadBalancer"); block && program_) {
    if (!program_->weights.empty()) notice_weights(*block, balancing_);
    notice_particles(*block, balancing_, !program_->particles.empty());
  }
  if (context.takes_steps)
    validator.section([&] { check_step_size(); }, std::max({of_time, of_grid, of_component}));
  validator.section(
      [&] {
        constexpr double most_bytes = 0x1p60;
        const double bytes = bytes_of_fields(*program_);
        if (bytes <= most_bytes) return;
        root.child("Grid").fail(
            fmt::format("the fields need {}, which no machine has", format_bytes(bytes)),
            "Use a coarser grid");
      },
      of_grid);
}

Doubt Problem::read_grid(Validator& validator, const Context& context) {
  const auto grid = [&] { return document_.root().child("Grid"); };
  const Doubt of_level = validator.section(
      [&] { level_ = std::make_unique<Level>(read_level(grid(), context.ranks)); });
  if (of_level == Doubt::everything) level_ = std::make_unique<Level>(stand_in_level());
  const auto read_refinement = [&] {
    refinement_ = read_refinement_rules(document_.root(), *level_, context.ranks);
  };
  const Doubt of_refinement = validator.section(read_refinement, of_level);
  if (of_refinement == Doubt::everything) {
    validator.pass_over("AMR");
    validator.pass_over("Grid");
  }
  const auto read_conditions = [&] {
    conditions_ = std::make_unique<BoundaryConditions>(grid(), *level_);
  };
  const Doubt of_conditions = validator.section(read_conditions, of_level);

  // Shapes are traced point by point, which on such a grid would outlast anyone's patience.
  const auto check_size = [&] {
    if (conditions_->has_shapes() && !refinement_.finer.empty() &&
        largest_side(refinement_.finer.back().grid) > most_traced_cells) {
      grid()
          .child("BoundaryConditions")
          .fail("shapes on a side of over 2^26 cells, as on the finest level, are not supported",
                "Use fewer levels, or whole sides");
    }
    const double bytes = sizeof(double) * static_cast<double>(level_->cells().volume());
    if (bytes <= context.memory || !conditions_->has_shapes()) return;
    grid().fail(fmt::format("each field needs {}, which is far out of reach", format_bytes(bytes)),
                "Use a coarser grid, or more nodes");
  };
  if (!conditions_ || validator.section(check_size, of_level) == Doubt::everything)
    conditions_.reset();
  return std::max({of_level, of_refinement, of_conditions});
}

Doubt Problem::declare(Validator& validator, Doubt of_grid, const Context& context) {
  Doubt doubt = validator.section([&] { component_ = type_.make(document_.block(type_.block)); });
  if (doubt == Doubt::everything) pass_over_blocks_for_components(document_.root(), validator);
  const auto go_on = [&](const std::function<void()>& section) {
    if (doubt != Doubt::everything)
      doubt = std::max(doubt, validator.section(section, std::max(doubt, of_grid)));
  };
  if (!conditions_) doubt = Doubt::everything;
  go_on([&] { collect_declarations(); });
  if (doubt >= Doubt::structure) {
    validator.pass_over(type_.block);
    validator.pass_over("DataAnalysis");
  }
  if (doubt == Doubt::everything) return doubt;

  const bool is_as_meant = doubt < Doubt::structure;
  const AddedTasks::Setting setting{time_.start, context.is_for_a_run && !context.resumes,
                                    std::max(doubt, of_grid)};
  const bool has_all_fields = is_as_meant && added_.declare(*declarations_, setting, validator);
  const std::vector<std::string> saved =
      has_all_fields ? saved_names(validator) : std::vector<std::string>();
  added_.notice_unused(saved, time_);
  if (!context.fuses_chains) declarations_->keep_stages_apart();
  go_on([&] {
    program_ = std::make_unique<Program>(
        analyse(*declarations_, saved, resampling_kernel, rare_saves(time_, output_)));
    added_.bind(*program_);
  });
  go_on([&] { check_refinement(); });
  if (is_as_meant) go_on([&] { conditions_->notice_unused(); });
  return doubt;
}

void Problem::collect_declarations() {
  auto* refined = dynamic_cast<RefinedComponent*>(component_.get());
  if (refinement_.levels() > 1 && refined == nullptr) {
    const Input root = document_.root();
    refuse_element(root.find_child("AMR").value_or(root.child("Grid")),
                   fmt::format("mesh refinement is not supported by {}", type_.name),
                   "Use one level");
  }
  if (refined != nullptr && refined->needs_lock_step() && may_have_edges(refinement_)) {
    require_lock_step(document_.root(), refinement_);
  }
  declarations_ = std::make_unique<detail::Declarations>(
      Hierarchy(*level_, refinement_), *conditions_,
      [this](Tasks& tasks) { component_->initialize(tasks); },
      [this](Tasks& tasks) { component_->advance(tasks); },
      [refined](Refinement& refinement) { refined->refine(refinement); });
  if (refinement_.levels() > 1 && !refinement_.lock_step && declarations_->needs_lock_step()) {
    require_lock_step(document_.root(), refinement_);
    declarations_.reset();
    component_ = type_.make(document_.block(type_.block));  // It may have kept the substeps.
    collect_declarations();
    return;
  }
  declarations_->add_older_fields(field_copy_kernel);
}

void Problem::check_refinement() const {
  const Input root = document_.root();
  if (refinement_.regridder && program_->flags.empty()) {
    refuse_element(
        root.child("AMR").child("Regridder"),
        fmt::format("a regridder is not supported by {}, which flags no cells", type_.name),
        R"(Give the levels in <Grid>, with <AMR type="StaticGridML"/>)");
  }
  check_nesting(*program_, root.child("Grid"));
}

std::vector<std::string> Problem::saved_names(Validator& validator) const {
  const std::map<std::string, detail::Variable> known = declarations_->savable();
  std::vector<std::string> names;
  for (const OutputRules::Saved& saved : output_.saved) {
    validator.section([&] {
      for (const detail::Variable* variable : variables_saved_by(saved, known, type_.name)) {
        for (const std::string& name : names_on_levels(
                 saved, *variable, declarations_->levels_with(*variable), refinement_.levels())) {
          if (output_.outputs.enabled() && std::count(names.begin(), names.end(), name) == 0)
            names.push_back(name);
        }
      }
    });
  }
  for (const auto& [name, window] : added_.extremes()) names.push_back(name);
  return names;
}

std::optional<double> Problem::constant_step() const {
  if (!program_->step_rules.empty()) return std::nullopt;
  // The clamps at the start and the end of the run do not help in between.
  TimeRules lasting = time_;
  lasting.initial = {};
  lasting.end_exactly = false;
  const double proposal = program_->constant_step.value_or(std::numeric_limits<double>::infinity());
  return lasting.choose(proposal, time_.start, 0, 0).dt;
}

void Problem::check_step_size() const {
  const std::optional<double> constant = constant_step();
  if (!constant) return;
  const double dt = *constant;
  const Input time = document_.root().child("Time");
  if (std::isinf(dt)) {
    time.child("delt_max")
        .fail(type_.name + " proposes no step size, and <delt_max> is 0",
              "Set <delt_max> to the step size");
  }
  if (!(dt > 0)) {
    time.child("delt_min")
        .fail(fmt::format("{} proposes a step of {}, and <delt_min> does not raise it", type_.name,
                          program_->constant_step.value_or(dt)),
              "Give a positive step size");
  }
  if (time_.start + dt == time_.start) {
    time.child("initTime")
        .fail(fmt::format("a step of {} is lost in rounding at this time", dt),
              "Start nearer to 0, or take larger steps");
  }
}

void Problem::require_stable(double step, std::string_view remedy) const {
  if (step <= stable_step() * (1 + 1e-12)) return;
  document_.root().child("Time").fail(
      fmt::format("the step is {:g}, but {} is stable only up to {:g}", step, type_.name,
                  stable_step()),
      remedy);
}

}  // namespace selvage
