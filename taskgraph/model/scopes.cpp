// How a scope changes the names in its declarations.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/util/text.hpp"
#include "taskgraph/model/declarations.hpp"

namespace selvage {
namespace {

/// The variables that every set has are named after it.
bool is_built_into_set(const detail::Variable& variable) {
  if (variable.kind != detail::Variable::Kind::particle) return false;
  const Particles set(variable.set, variable.material);
  return variable.name == set.position().name() || variable.name == set.id().name() ||
         variable.name == detail::bins_of(set).name || variable.name == detail::fates_of(set).name;
}

void relabel_walls(detail::Variable& variable, const std::function<Walls(const Walls&)>& relabel) {
  if (variable.walls) variable.walls = relabel(*variable.walls);
  if (!variable.member_walls) return;
  auto by_member = std::make_shared<std::vector<Walls>>();
  for (const Walls& walls : *variable.member_walls) by_member->push_back(relabel(walls));
  variable.member_walls = std::move(by_member);
}

}  // namespace

Tasks Tasks::scope(const std::string& name) const {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_' || letter == '-';
  };
  if (name.empty() || !std::all_of(name.begin(), name.end(), is_plain)) {
    throw DeclarationError(fmt::format(
        "a scope cannot be called '{}'. Use letters, digits, '_' and '-'.", abridged(name)));
  }
  Tasks inner = *this;
  inner.prefix_ += name + '.';
  return inner;
}

Particles Tasks::qualified(Particles particles) const {
  if (!particles.is_qualified_) particles.label_.insert(0, prefix_);
  particles.is_qualified_ = true;
  return particles;
}

std::string Tasks::full_label(const std::string& label) const {
  if (label.empty()) return label;
  return label.starts_with('/') ? label.substr(1) : prefix_ + label;
}

detail::Variable Tasks::in_scope(detail::Variable variable) const {
  if (is_built_into_set(variable)) variable.is_qualified = variable.has_qualified_set;
  if (!variable.is_qualified && !variable.name.empty()) {
    variable.name.insert(is_hidden(variable.name) ? 1 : 0, prefix_);
  }
  if (!variable.has_qualified_set && !variable.set.empty()) variable.set.insert(0, prefix_);
  variable.is_qualified = variable.has_qualified_set = true;
  relabel_walls(variable, [&](const Walls& walls) {
    const std::optional<std::string>& label = walls.label();
    return label ? walls.labelled(full_label(*label)) : walls;
  });
  return variable;
}

/// The label is spelled out, since a field in another scope may copy these walls.
detail::Variable Tasks::for_any_scope(const detail::Variable& variable) const {
  detail::Variable full = in_scope(variable);
  relabel_walls(full, [&](const Walls& walls) {
    const std::string label = walls.label().value_or(full.name);
    return label.empty() ? walls : walls.labelled('/' + label);
  });
  return full;
}

}  // namespace selvage
