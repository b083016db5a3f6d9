#include "core/input/element.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace selvage::detail {

Element& Element::root() { return parent == nullptr ? *this : parent->root(); }

Element& Element::add(std::string child_name, std::string child_place) {
  Element& child = *children.emplace_back(std::make_unique<Element>());
  child.name = std::move(child_name);
  child.place = std::move(child_place);
  child.parent = this;
  return child;
}

Element& Element::add_stand_in(std::string child_name) {
  Element& child = add(std::move(child_name), place);
  child.implied = child.visited = true;
  child.state = State::guessed;
  return child;
}

std::vector<Element*> Element::ask_for(std::string_view child_name) {
  request(child_name);
  std::vector<Element*> found;
  for (const auto& child : children) {
    if (child->read_as() != child_name) continue;
    child->visited = true;
    if (child->state == State::withdrawn) raise_doubt(Doubt::structure);
    if (!child->is_absent()) found.push_back(child.get());
  }
  return found;
}

bool Element::is_idle() const {
  const auto is_for_attribute = [](const auto& asked) { return asked.first.starts_with('@'); };
  return !idle_notice.empty() && std::all_of(requests.begin(), requests.end(), is_for_attribute);
}

void Element::accept_whole() {
  visited = text_read = true;
  for (const auto& child : children) child->accept_whole();
}

void Element::raise_doubt(Doubt doubt) {
  Doubt& current = root().guesses.doubt;
  current = std::max(current, doubt);
}

std::string Element::describe(std::string_view name, const Element* parent) {
  if (!name.starts_with('@')) return fmt::format("<{}>", name);
  return fmt::format("attribute '{}' of <{}>", name.substr(1), parent->name);
}

}  // namespace selvage::detail
