#include "core/input/refusal.hpp"

#include <fmt/format.h>

#include <utility>

namespace selvage {

using detail::Element;
using State = Element::State;

namespace {

void refuse_children(const Element& element, std::string_view name, std::string_view feature,
                     std::string_view remedy) {
  for (const auto& child : element.children) {
    // A stand-in asks for nothing.
    if (child->name != name || child->is_absent() || child->is_placeholder()) continue;
    refuse_element(
        Input(*child),
        fmt::format("{} asks for {}, which is not supported", child->described(), feature), remedy);
  }
}

}  // namespace

Refusal::Refusal(Element& element, std::string_view cause, std::string_view remedy,
                 Doubt explained_by, Mend mend)
    : InputError(fmt::format("{}: {}. {}.", element.place, cause, remedy)),
      element_(&element),
      complaint_length_(fmt::formatted_size("{}: {}", element.place, cause)),
      explained_by_(explained_by),
      mend_(std::move(mend)) {}

void Input::fail(std::string_view cause, std::string_view remedy) const {
  // A value is guessed first. If that does not help, its presence may be the fault.
  throw Refusal(*element_, cause, remedy, Doubt::values, [&element = *element_] {
    const bool has_value = !element.text.empty();
    const bool is_block = element.parent == nullptr || element.parent->parent == nullptr;
    if (element.is_absent() || element.implied || (is_block && !has_value)) return false;
    element.state = has_value && !element.is_guessed() ? State::guessed : State::withdrawn;
    return true;
  });
}

void Input::refuse(std::string_view name, std::string_view feature) const {
  refuse_children(*element_, name, feature, "Remove it");
}

void refuse_value(const Input& input, std::string_view cause, std::string_view remedy,
                  const std::optional<std::string>& correction) {
  Element& element = Element::of(input);
  throw Refusal(element, cause, remedy, Doubt::everything, [&element, correction] {
    if (element.is_guessed()) return false;
    element.state = correction && element.state == State::given ? State::corrected : State::guessed;
    element.correction = correction.value_or("");
    return true;
  });
}

void refuse_label(const Input& input, std::string_view cause, std::string_view remedy) {
  Element& element = Element::of(input);
  throw Refusal(element, cause, remedy, Doubt::structure, [&element] {
    return std::exchange(element.state, State::guessed) != State::guessed;
  });
}

void refuse_element(const Input& input, std::string_view cause, std::string_view remedy) {
  Element& element = Element::of(input);
  throw Refusal(element, cause, remedy, Doubt::everything, [&element] {
    return std::exchange(element.state, State::dropped) != State::dropped;
  });
}

void refuse_unsupported(const Input& parent, std::string_view name, std::string_view feature,
                        std::string_view remedy) {
  const Element& element = Element::of(parent);
  if (!element.requests.contains(name)) refuse_children(element, name, feature, remedy);
}

}  // namespace selvage
