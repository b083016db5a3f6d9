#include <selvage/input.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "element.hpp"
#include "text.hpp"

namespace selvage {

using detail::Element;

Element& Element::add(std::string child_name, std::string child_place) {
  Element& child = *children.emplace_back(std::make_unique<Element>());
  child.name = std::move(child_name);
  child.place = std::move(child_place);
  child.parent = this;
  return child;
}

void Element::accept_whole() {
  visited = text_read = true;
  for (const auto& child : children) child->accept_whole();
}

std::string Element::describe(std::string_view name, const Element* parent) {
  if (!name.starts_with('@')) return fmt::format("<{}>", name);
  return fmt::format("attribute '{}' of <{}>", name.substr(1), parent->name);
}

namespace {

template <class Integer>
std::optional<Integer> whole(std::string_view text) {
  const std::optional<std::int64_t> number = parse_integer(text);
  if (!number || *number < std::numeric_limits<Integer>::min() ||
      *number > std::numeric_limits<Integer>::max()) {
    return std::nullopt;
  }
  return static_cast<Integer>(*number);
}

template <class T, class Parse>
std::optional<std::vector<T>> list(std::string_view text, Parse parse) {
  const auto items = split_list(text);
  if (!items) return std::nullopt;
  std::vector<T> values;
  for (const std::string_view item : *items) {
    const std::optional<T> value = parse(item);
    if (!value) return std::nullopt;
    values.push_back(*value);
  }
  return values;
}

template <class T, class Parse>
std::optional<Vec<T, 3>> triple(std::string_view text, Parse parse) {
  const auto values = list<T>(text, parse);
  if (!values || values->size() != 3) return std::nullopt;
  return Vec<T, 3>{(*values)[0], (*values)[1], (*values)[2]};
}

/// The value, if the text is one, and a description of the form that it must have.
template <class T>
std::pair<std::optional<T>, std::string_view> parse(const std::string& text) {
  if constexpr (std::is_same_v<T, std::string>) {
    return {text, "some text"};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {parse_boolean(text), "true or false"};
  } else if constexpr (std::is_same_v<T, double>) {
    return {parse_real(text), "a finite number with a decimal point, such as 0.5 or 1e-3"};
  } else if constexpr (std::is_same_v<T, int>) {
    return {whole<int>(text), "a whole number of at most 2147483647"};
  } else if constexpr (std::is_same_v<T, std::int64_t>) {
    return {parse_integer(text), "a whole number"};
  } else if constexpr (std::is_same_v<T, Vec3>) {
    return {triple<double>(text, parse_real), "three numbers, such as [0, 0.5, 1]"};
  } else if constexpr (std::is_same_v<T, Int3>) {
    return {triple<int>(text, whole<int>), "three whole numbers, such as [2, 2, 1]"};
  } else {
    return {list<double>(text, parse_real), "a list of numbers, such as [0, 0.5]"};
  }
}

}  // namespace

template <class T>
T Input::value() const {
  element_->text_read = true;
  auto [parsed, form] = parse<T>(element_->text);
  if (element_->text.empty()) {
    fail(element_->described() + " is empty", fmt::format("Give it {}", form));
  }
  if (!parsed) {
    fail(fmt::format("{} cannot be '{}'", element_->described(), element_->text),
         fmt::format("Give it {}", form));
  }
  return *std::move(parsed);
}

template std::string Input::value() const;
template bool Input::value() const;
template double Input::value() const;
template int Input::value() const;
template std::int64_t Input::value() const;
template Vec3 Input::value() const;
template Int3 Input::value() const;
template std::vector<double> Input::value() const;

std::string Input::choice(std::string_view name, const std::vector<std::string>& choices,
                          const std::optional<std::string>& fallback) const {
  if (fallback && !find_child(name)) return *fallback;
  const Input given = child(name);
  const auto word = given.value<std::string>();
  for (const std::string& option : choices) {
    if (lower_case(option) == lower_case(word)) return option;
  }
  given.fail(fmt::format("{} cannot be '{}'", given.element_->described(), word),
             fmt::format("{}Use one of: {}", suggestion(word, choices), fmt::join(choices, ", ")));
}

bool Input::flag(std::string_view name) const {
  const std::optional<Input> found = find_child(name);
  return found && (found->element_->text.empty() || found->value<bool>());
}

Input Input::child(std::string_view name) const {
  if (const std::optional<Input> found = find_child(name)) return *found;
  for (const auto& other : element_->children) {
    if (!other->visited && is_misspelling(other->name, name)) {
      Input(*other).fail(fmt::format("{} is missing, and {} is unknown",
                                     Element::describe(name, element_), other->described()),
                         "Correct the spelling");
    }
  }
  fail(Element::describe(name, element_) + " is missing",
       fmt::format("Add it to <{}>", element_->name));
}

std::optional<Input> Input::find_child(std::string_view name) const {
  const std::vector<Input> found = children(name);
  if (found.size() > 1) {
    found[1].fail(fmt::format("<{}> is given twice, first at {}", name, found[0].element_->place),
                  "Remove one of them");
  }
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::vector<Input> Input::children(std::string_view name) const {
  element_->asked_for.emplace(name);
  std::vector<Input> found;
  for (const auto& child : element_->children) {
    if (child->name != name) continue;
    child->visited = true;
    found.emplace_back(*child);
  }
  return found;
}

Input Input::root() const {
  Element* top = element_;
  while (top->parent != nullptr) top = top->parent;
  return Input(*top);
}

void Input::ignore(std::string_view name, std::string_view reason) const {
  for (const Input& ignored : children(name)) {
    ignored.element_->accept_whole();
    ignored.notice(fmt::format("{} has no effect: {}", ignored.element_->described(), reason));
  }
}

void Input::notice(std::string_view text) const {
  std::string line = fmt::format("{}: {}.", element_->place, text);
  if (std::count(element_->notices.begin(), element_->notices.end(), line) == 0) {
    element_->notices.push_back(std::move(line));
  }
}

void Input::refuse_negative() const {
  fail(element_->described() + " is negative", "Use 0 or more");
}

void Input::fail(std::string_view cause, std::string_view remedy) const {
  throw InputError(fmt::format("{}: {}. {}.", element_->place, cause, remedy));
}

}  // namespace selvage
