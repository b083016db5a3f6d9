#include "taskgraph/model/dot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/util/printable.hpp"

namespace selvage {
namespace {

std::string quote(std::string_view text) {
  std::string result = "\"";
  for (const char letter : printable(text)) {
    if (letter == '"' || letter == '\\' || letter == '\n') result += '\\';
    result += letter == '\n' ? 'n' : letter;
    if (letter == '&') result += "amp;";  // Graphviz expands entities in any label.
  }
  return result + '"';
}

std::string label_of(const Use& use, const Variable& variable) {
  const Int3 reach = largest(use.reach.below, use.reach.above);
  const int width = std::max({reach[0], reach[1], reach[2]});
  std::string label = (use.old ? "old " : "") + variable.name;
  if (use.previous) label += ", from the pass before";
  if (use.whole) label += ", whole level";
  if (width > 0) label += fmt::format(", {} {}", use.reach.corners ? "all" : "faces", width);
  return use.mode == Mode::modifies ? label + " (modified)" : label;
}

/// Follows each variable through one phase.
class PhaseDrawing {
 public:
  PhaseDrawing(const Program& program, const Phase& phase, std::string name)
      : program_(program), phase_(phase), name_(std::move(name)) {
    for (int index = 0; index <= std::ssize(phase.tasks); ++index) {
      for (const Exchange& exchange : phase.exchanges) {
        if (exchange.before_task == index) draw(exchange);
      }
      if (index < std::ssize(phase.tasks)) draw(phase.tasks[index]);
    }
  }

  std::string text() const {
    return fmt::format("  subgraph cluster_{0} {{\n    label=\"{0}\";\n{1}  }}\n", name_, lines_);
  }

 private:
  using Sources = std::vector<std::string>;

  std::string add_node(std::string_view label, std::string_view style) {
    const std::string id = fmt::format("{}_{}", name_, nodes_++);
    lines_ += fmt::format("    {} [label={}, {}];\n", id, quote(label), style);
    return id;
  }

  void add_edges(const Sources& from, const std::string& to, std::string_view label) {
    for (const std::string& source : from) {
      lines_ += fmt::format("    {} -> {} [label={}];\n", source, to, quote(label));
    }
  }

  void draw(const Exchange& exchange) {
    const std::string id = add_node("halo exchange", "shape=hexagon");
    for (const GhostNeed& need : exchange.needs) {
      add_edges(writers_[need.variable], id, program_.variables[need.variable].name);
      ghosts_[need.variable] = {id};
    }
  }

  const Sources& reducer_of(int variable) {
    Sources& writers = writers_[variable];
    const std::string label = "reduce " + program_.variables[variable].name;
    if (writers.empty()) writers = {add_node(label, "shape=invtriangle")};
    return writers;
  }

  const Sources& sources_of(const Use& use) {
    if (use.previous) return reducer_of(use.variable);
    if (!use.old && writers_.contains(use.variable)) {
      return (use.crosses ? ghosts_ : writers_)[use.variable];
    }
    if (previous_step_.empty()) previous_step_ = {add_node("previous step", "shape=plaintext")};
    return previous_step_;
  }

  void draw(const Task& task) {
    std::string label = task.name;
    if (task.level > 0) label += fmt::format("\non level {}", task.level);
    if (task.period > 1) label += fmt::format("\nevery {} steps", task.period);
    if (task.serves.any()) label += "\nin steps that save it";
    if (const Loop* loop = phase_.loop_around(task.segment)) label += "\nin loop " + loop->name;
    const std::string id = add_node(label, task.general ? "shape=box, style=rounded" : "shape=box");
    for (const Use& use : task.uses) {
      const Variable& variable = program_.variables[use.variable];
      if (use.mode != Mode::computes) add_edges(sources_of(use), id, label_of(use, variable));
      if (use.mode == Mode::modifies) writers_[use.variable].clear();
      if (!use.writes()) continue;
      if (variable.kind == VariableKind::reduction) {
        add_edges({id}, reducer_of(use.variable).front(), variable.name);
      } else {
        writers_[use.variable].push_back(id);
      }
    }
  }

  const Program& program_;
  const Phase& phase_;
  std::string name_;
  std::string lines_;
  int nodes_ = 0;
  std::map<int, Sources> writers_;
  std::map<int, Sources> ghosts_;
  Sources previous_step_;
};

}  // namespace

std::string to_dot(const Program& program) {
  return fmt::format("digraph selvage {{\n{}{}}}\n",
                     PhaseDrawing(program, program.initialize, "initialize").text(),
                     PhaseDrawing(program, program.advance, "advance").text());
}

}  // namespace selvage
