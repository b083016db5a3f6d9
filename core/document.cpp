#include "document.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <regex>

#include "text.hpp"

namespace selvage {
namespace {

using detail::Element;

void list_unread(const Element& element, std::vector<std::string>& faults) {
  if (!element.text.empty() && !element.text_read && !element.is_attribute()) {
    faults.push_back(fmt::format("{}: {} holds the stray text '{}'. Remove it.", element.place,
                                 element.described(), element.text));
  }
  const std::vector<std::string> known(element.asked_for.begin(), element.asked_for.end());
  for (const auto& child : element.children) {
    if (child->visited) {
      list_unread(*child, faults);
      continue;
    }
    const std::string guess = suggestion(child->name, known);
    faults.push_back(fmt::format(
        "{}: {} is unknown{}. {}", child->place, child->described(),
        child->is_attribute() ? "" : fmt::format(" in <{}>", element.name),
        guess.empty() ? "Remove it, or see docs/input.md." : guess + "Correct or remove it."));
  }
}

void list_notices(const Element& element, std::vector<std::string>& notices) {
  notices.insert(notices.end(), element.notices.begin(), element.notices.end());
  for (const auto& child : element.children) list_notices(*child, notices);
}

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    const bool special = std::string_view("<>&\"").find(letter) != std::string_view::npos;
    result += special ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result;
}

std::string xml_of(const Element& element, const std::string& indent) {
  std::string attributes;
  std::string children;
  for (const auto& child : element.children) {
    if (child->is_attribute()) {
      attributes += fmt::format(" {}=\"{}\"", child->name.substr(1), escaped(child->text));
    } else {
      children += xml_of(*child, indent + "  ");
    }
  }
  if (children.empty() && element.text.empty()) {
    return fmt::format("{}<{}{}/>\n", indent, element.name, attributes);
  }
  return fmt::format("{0}<{1}{2}>{3}{4}</{1}>\n", indent, element.name, attributes,
                     escaped(element.text), children.empty() ? "" : "\n" + children + indent);
}

[[noreturn]] void refuse_override(const std::string& place, std::string_view why) {
  throw InputError(fmt::format("{}: {}.", place, why));
}

/// The child that one step of a --set path names. It is added if there is none.
Element& step_into(Element& parent, const std::string& step, const std::string& place) {
  static const std::regex form(R"((@?[A-Za-z_][\w.-]*)(?:\[([1-9]\d{0,5})\])?)");
  std::smatch parts;
  if (parent.is_attribute() || !std::regex_match(step, parts, form)) {
    refuse_override(place, "this is not a path. Write, for example, Time/maxTime=2");
  }
  const std::string name = parts[1];
  std::vector<Element*> found;
  for (const auto& child : parent.children) {
    if (child->name == name || child->name == "@" + name) found.push_back(child.get());
  }
  if (!parts[2].matched && found.size() > 1) {
    refuse_override(place, fmt::format("there are {0} <{1}> elements. Pick one, as in {1}[1]",
                                       found.size(), name));
  }
  const std::size_t position = parts[2].matched ? std::stoul(parts[2]) : 1;
  if (position > found.size() + 1) {
    refuse_override(place, fmt::format("there are only {0} <{1}> elements. {1}[{2}] adds one",
                                       found.size(), name, found.size() + 1));
  }
  return position <= found.size() ? *found[position - 1] : parent.add(name, place);
}

}  // namespace

Document::Document(const std::filesystem::path& path, const FileReader& reader)
    : root_(read_xml(path, reader)) {
  if (root_->name != "Uintah_specification") {
    root().fail(fmt::format("an input cannot start with <{}>", root_->name),
                "Wrap its contents in <Uintah_specification>");
  }
}

Input Document::block(std::string_view name) {
  for (const auto& child : root_->children) {
    if (lower_case(child->name) == lower_case(name)) return root().child(child->name);
  }
  root_->add(std::string(name), root_->place);
  return root().child(name);
}

void Document::skip(std::string_view name) {
  for (const auto& child : root_->children) {
    if (child->name == name) child->accept_whole();
  }
}

void Document::ignore_rest(std::string_view name, std::string_view reason) {
  for (const auto& block : root_->children) {
    if (block->name != name) continue;
    const std::vector<std::string> known(block->asked_for.begin(), block->asked_for.end());
    for (const auto& child : block->children) {
      if (child->visited) continue;
      const std::string guess = suggestion(child->name, known);
      Input(*child).notice(fmt::format(
          "{}{} has no effect{}", child->described(),
          child->is_attribute() ? "" : fmt::format(" in <{}>", name),
          guess.empty() ? fmt::format(": {}", reason) : ". " + guess + "Correct or remove it"));
      child->accept_whole();
    }
    block->text_read = true;
  }
}

bool Document::has_unread(std::string_view name) const {
  return std::any_of(root_->children.begin(), root_->children.end(),
                     [&](const auto& child) { return child->name == name && !child->visited; });
}

void Document::set(std::string_view assignment) {
  const std::string place = fmt::format("--set {}", assignment);
  const std::size_t equals = assignment.find('=');
  if (equals == std::string_view::npos) {
    refuse_override(place, "the value is missing. Write, for example, Time/maxTime=2");
  }
  const std::string path = squeeze_blanks(assignment.substr(0, equals));
  Element* element = root_.get();
  for (std::size_t start = 0; start <= path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    element = &step_into(*element, path.substr(start, end - start), place);
    start = end + 1;
  }
  const std::string value = squeeze_blanks(assignment.substr(equals + 1));
  if (value.empty()) {
    if (element->place == place) refuse_override(place, "there is no such element to remove");
    std::erase_if(element->parent->children, [&](auto& child) { return child.get() == element; });
  } else {
    element->text = value;
    element->place = place;
  }
}

void Document::refuse_unread() const {
  std::vector<std::string> faults;
  list_unread(*root_, faults);
  if (!faults.empty()) throw InputError(fmt::format("{}", fmt::join(faults, "\n")));
}

std::vector<std::string> Document::notices() const {
  std::vector<std::string> notices;
  list_notices(*root_, notices);
  return notices;
}

std::string Document::to_xml() const {
  return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n" + xml_of(*root_, "");
}

}  // namespace selvage
