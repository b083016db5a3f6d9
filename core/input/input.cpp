#include <selvage/input.hpp>

#include "core/input/paths.hpp"
#include "core/input/refusal.hpp"
#include "core/input/value_forms.hpp"

namespace selvage {

using detail::Element;

namespace {

const std::string& text_to_read(const Element& element) {
  return element.state == Element::State::corrected ? element.correction : element.text;
}

std::string cannot_be(const Element& element) {
  return fmt::format("{} cannot be '{}'", element.described(), abridged(element.text));
}

template <class T>
[[noreturn]] void refuse_form(Element& element) {
  const Input input(element);
  const std::string remedy = fmt::format("Give it {}", ValueForm<T>::form);
  if (element.text.empty()) refuse_value(input, element.described() + " is empty", remedy);
  const std::string pointed = with_decimal_points(element.text);
  if (pointed != element.text && ValueForm<T>::parse(pointed)) {
    refuse_value(input, cannot_be(element) + ", which has a decimal comma",
                 remedy + ", with no mark for thousands", pointed);
  }
  refuse_value(input, cannot_be(element), remedy);
}

/// A list has no length that would give a decimal comma away, but its spacing may.
void notice_doubtful_commas(const Input& list, const std::string& text, std::size_t items) {
  const auto pointed = ValueForm<std::vector<double>>::parse(with_decimal_points(text));
  if (!pointed || pointed->size() == items || pointed->size() == 1) return;
  list.notice(fmt::format("'{}' is read as {} numbers. If it has decimal commas, write points",
                          abridged(text), items));
}

/// That of the file which holds the element. One from the command line counts as in the input.
std::filesystem::path folder_of(Element& element) {
  const std::string& place = element.place.starts_with("--") ? element.root().place : element.place;
  return std::filesystem::path(place.substr(0, place.rfind(':'))).parent_path();
}

}  // namespace

std::filesystem::path locate_path(const Input& input) {
  namespace fs = std::filesystem;
  Element& element = Element::of(input);
  const fs::path name = input.value<std::string>();
  if (element.is_guessed()) input.fail("no file is named", "Name one");
  std::error_code ignored;
  const fs::path beside = folder_of(element) / name;
  fs::path path =
      fs::absolute(fs::exists(beside, ignored) || !fs::exists(name, ignored) ? beside : name);
  if (!path.has_filename()) path = path.parent_path();
  element.text = path;
  return path;
}

const std::string& Input::file_contents(const std::string& suffix) const {
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  const std::filesystem::path name = value<std::string>() + suffix;
  if (element_->is_guessed()) fail("no file is named", "Name one");
  for (const std::filesystem::path& path : {folder_of(*element_) / name, name}) {
    if (element_->files.contains(suffix)) break;
    if (auto contents = element_->root().reader(path, most_bytes))
      element_->files[suffix] = *std::move(contents);
  }
  if (!element_->files.contains(suffix)) {
    refuse_value(*this, fmt::format("cannot read the file '{}'", name.string()),
                 "Put it beside the input or in the working directory");
  }
  if (element_->files[suffix].size() > most_bytes) {
    refuse_value(*this, fmt::format("the file '{}' is larger than 1 GiB", name.string()),
                 "Name a smaller one");
  }
  return element_->files[suffix];
}

template <class T>
T Input::value() const {
  element_->text_read = true;
  if (element_->parent != nullptr)
    element_->parent->request(element_->read_as()).type = ValueForm<T>::name;
  if (element_->is_guessed()) {
    element_->raise_doubt(ValueForm<T>::doubt);
    return ValueForm<T>::guess(element_->root().guesses);
  }
  const std::string& text = text_to_read(*element_);
  std::optional<T> parsed = ValueForm<T>::parse(text);
  if (text.empty() || !parsed) refuse_form<T>(*element_);
  if constexpr (std::is_same_v<T, std::vector<double>>) {
    notice_doubtful_commas(*this, text, parsed->size());
  }
  return *std::move(parsed);
}

template <class T>
void Input::record(std::string_view name, const T* fallback) const {
  detail::Request& request = element_->request(name);
  request.type = ValueForm<T>::name;
  if (fallback != nullptr) request.fallback = spelled(*fallback);
}

template std::string Input::value() const;
template bool Input::value() const;
template double Input::value() const;
template int Input::value() const;
template std::int64_t Input::value() const;
template Vec3 Input::value() const;
template Int3 Input::value() const;
template std::vector<double> Input::value() const;

template void Input::record(std::string_view, const std::string*) const;
template void Input::record(std::string_view, const bool*) const;
template void Input::record(std::string_view, const double*) const;
template void Input::record(std::string_view, const int*) const;
template void Input::record(std::string_view, const std::int64_t*) const;
template void Input::record(std::string_view, const Vec3*) const;
template void Input::record(std::string_view, const Int3*) const;
template void Input::record(std::string_view, const std::vector<double>*) const;

void Input::record_non_negative(std::string_view name) const {
  element_->request(name).non_negative = true;
}

std::string Input::choice(std::string_view name, const std::vector<std::string>& choices,
                          const std::optional<std::string>& fallback) const {
  element_->request(name).choices = choices;
  element_->request(name).fallback = fallback;
  element_->request(name).required = !fallback;
  if (fallback && !find_child(name)) return *fallback;
  const Input given = child(name);
  given.element_->text_read = true;
  if (given.element_->is_guessed() && !choices.empty()) {
    detail::Guesses& guesses = element_->root().guesses;
    guesses.variants = std::max(guesses.variants, static_cast<int>(choices.size()));
    return choices[guesses.variant % choices.size()];
  }
  const std::string& word = text_to_read(*given.element_);
  for (const std::string& option : choices) {
    if (lower_case(option) == lower_case(word)) return option;
  }
  refuse_value(
      given, word.empty() ? given.element_->described() + " is empty" : cannot_be(*given.element_),
      fmt::format("{}Use one of: {}", suggestion(word, choices), fmt::join(choices, ", ")),
      nearest_spelling(word, choices));
}

bool Input::flag(std::string_view name) const {
  const bool absent = false;
  record(name, &absent);
  const std::optional<Input> found = find_child(name);
  return found && (found->element_->text.empty() || found->value<bool>());
}

Input Input::child(std::string_view name) const {
  if (!element_->requests.contains(name)) element_->request(name).required = true;
  if (const std::optional<Input> found = find_child(name)) return *found;
  const auto was_refused = [&](const auto& each) {
    return each->name == name && !each->implied && each->state == Element::State::dropped;
  };
  // What a missing element would have held is no further fault, and nor is the gap of a refused
  // one.
  if (element_->is_placeholder() ||
      std::any_of(element_->children.begin(), element_->children.end(), was_refused)) {
    return Input(element_->add_stand_in(std::string(name)));
  }
  throw Refusal(*element_, Element::describe(name, element_) + " is missing",
                fmt::format("Add it to <{}>", element_->name), Doubt::structure,
                [element = element_, missing = std::string(name)] {
                  element->add_stand_in(missing);
                  return true;
                });
}

std::optional<Input> Input::find_child(std::string_view name) const {
  const std::vector<Element*> found = element_->ask_for(name);
  if (found.size() > 1) {
    refuse_element(Input(*found[1]),
                   fmt::format("<{}> is given twice, first at {}", name, found[0]->place),
                   "Remove one of them");
  }
  return found.empty() ? std::nullopt : std::optional(Input(*found[0]));
}

std::vector<Input> Input::children(std::string_view name) const {
  element_->request(name).repeats = true;
  std::vector<Input> found;
  for (Element* each : element_->ask_for(name)) found.emplace_back(*each);
  return found;
}

Input Input::root() const { return Input(element_->root()); }

void Input::ignore(std::string_view name, std::string_view reason) const {
  // A setting whose value was read is idle only in this input, and keeps its description.
  if (element_->request(name).type.empty()) element_->request(name).no_effect = reason;
  for (Element* ignored : element_->ask_for(name)) {
    ignored->accept_whole();
    Input(*ignored).notice(fmt::format("{} has no effect: {}", ignored->described(), reason));
  }
}

void Input::ignore_unless_read(std::string_view reason) const {
  element_->idle_notice =
      fmt::format("{}: {} has no effect: {}.", element_->place, element_->described(), reason);
}

void Input::notice(std::string_view text) const {
  std::string line = fmt::format("{}: {}.", element_->place, text);
  if (std::count(element_->notices.begin(), element_->notices.end(), line) == 0) {
    element_->notices.push_back(std::move(line));
  }
}

void Input::refuse_negative() const {
  refuse_value(*this, element_->described() + " is negative", "Use 0 or more");
}

}  // namespace selvage
