#include "core/input/validator.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "core/input/refusal.hpp"
#include "core/util/text.hpp"

namespace selvage {

using detail::Element;

namespace {

constexpr int most_mends = 300;
constexpr std::size_t most_faults_listed = 100;
/// One for each level of misspelt tags within misspelt tags.
constexpr int most_spelling_rounds = 6;

/// A reader may refuse one guess at a number and take another.
constexpr std::array guess_factors{1.0, 0.25, 10.0};

void undo_mends(Element& element) {
  // Readers may still hold an implied element, so it stays in the tree.
  element.state = element.implied ? Element::State::dropped : Element::State::given;
  for (const auto& child : element.children) undo_mends(*child);
}

bool has_child(const Element& parent, std::string_view name, bool implied) {
  return std::any_of(parent.children.begin(), parent.children.end(), [&](const auto& child) {
    return child->read_as() == name && child->implied == implied &&
           (!implied || child->state != Element::State::dropped);
  });
}

/// The names asked of `element`'s parent that are, like its own, attributes or tags.
template <class Filter>
std::vector<std::string> names_for(const Element& element, const Filter& is_wanted) {
  std::vector<std::string> names;
  for (const auto& [name, request] : element.parent->requests) {
    if (name.starts_with('@') == element.is_attribute() && is_wanted(name, request)) {
      names.push_back(name);
    }
  }
  return names;
}

/// A value may have been written as an attribute when it is a tag, or the reverse.
std::string advice_on_unknown(const Element& element) {
  const Element& parent = *element.parent;
  const std::string counterpart =
      element.is_attribute() ? element.name.substr(1) : "@" + element.name;
  if (parent.requests.contains(counterpart))
    return "Write it as " + Element::describe(counterpart, &parent);
  const std::string guess =
      suggestion(element.name, names_for(element, [](auto&, auto&) { return true; }));
  if (!guess.empty()) return guess + "Correct or remove it";
  std::vector<std::string> known =
      names_for(element, [](auto&, auto& request) { return request.no_effect.empty(); });
  if (known.empty()) return "Remove it";
  for (std::string& name : known) name.erase(0, element.is_attribute() ? 1 : 0);
  return fmt::format("Remove it, or use one of: {}", fmt::join(known, ", "));
}

std::string unknown(const Element& element, std::string_view remedy) {
  return fmt::format("{}: {} is unknown{}. {}.", element.place, element.described(),
                     element.is_attribute() ? "" : fmt::format(" in <{}>", element.parent->name),
                     remedy);
}

}  // namespace

Doubt Validator::section(const std::function<void()>& read, Doubt inherited) {
  Doubt& own = root_.guesses.doubt;
  // A guess made elsewhere changes what this section compares with, but not which tags it reads.
  const auto doubt = [&] { return std::max(own, std::min(inherited, Doubt::values)); };
  std::size_t guess = 0;
  for (bool is_mended = true; is_mended;) {
    own = Doubt::none;
    root_.guesses.number = number_ * guess_factors[guess];
    is_mended = false;
    try {
      read();
      return own;
    } catch (const Refusal& refusal) {
      is_mended = get_past(refusal, doubt(), guess);
      if (!is_mended) obstacle_ = refusal.what();
    } catch (const InputError& error) {
      if (doubt() == Doubt::none) add({&root_, error.what(), error.what()});
      obstacle_ = error.what();
    } catch (const std::exception& error) {
      if (faults_.empty() && misspellings_.empty() && mends_ == 0) throw;
      obstacle_ = error.what();
    }
  }
  return Doubt::everything;
}

/// Records a real fault, and then moves on to the next guess or mends the input.
bool Validator::get_past(const Refusal& refusal, Doubt doubt, std::size_t& guess) {
  if (refusal.is_real(doubt)) {
    add({&refusal.element(), refusal.what(), std::string(refusal.complaint()),
         refusal.needs_no_context()});
  } else if (root_.guesses.doubt != Doubt::none) {
    guess = (guess + 1) % guess_factors.size();
    if (guess != 0) return true;
  }
  return ++mends_ <= most_mends && refusal.mend();
}

void Validator::add(const Fault& fault) {
  if (std::find(faults_.begin(), faults_.end(), fault) == faults_.end()) faults_.push_back(fault);
}

void Validator::pass_over(std::string_view block) {
  for (const auto& child : root_.children) {
    if (lower_case(child->read_as()) == lower_case(block)) unsure_.insert(child.get());
  }
}

void Validator::read_once(const Reading& reading, const detail::Guesses& guesses) {
  faults_.clear();
  if (mends_ > 0 || !misspellings_.empty()) undo_mends(root_);
  mends_ = 0;
  root_.guesses = guesses;
  reading(*this);
}

// A bad choice leaves open which tags are read. A tag is unknown if no option reads it, and a fault
// that depends on the option is real if it is one for each.
void Validator::read_each_variant(const Reading& reading) {
  unsure_.clear();
  read_once(reading, {});
  std::vector<Fault> real = faults_;
  for (int variant = 1; variant < root_.guesses.variants; ++variant) {
    read_once(reading, {.variant = variant, .variants = root_.guesses.variants});
    std::erase_if(real, [&](const Fault& fault) {
      return !fault.needs_no_context && std::count(faults_.begin(), faults_.end(), fault) == 0;
    });
    for (const Fault& fault : std::exchange(faults_, real)) {
      if (fault.needs_no_context) add(fault);
    }
    real = faults_;
  }
  faults_ = std::move(real);
}

/// Lets each unread element stand for the absent one that it is nearest to.
bool Validator::adopt_spellings(Element& parent, bool is_sure) {
  const auto is_missing = [&](const std::string& name, const detail::Request& /*request*/) {
    return has_child(parent, name, true) && !has_child(parent, name, false);
  };
  const auto is_open = [&](const std::string& name, const detail::Request& request) {
    return request.repeats || (is_sure && !has_child(parent, name, false)) ||
           is_missing(name, request);
  };
  bool has_adopted = false;
  std::size_t tried = 0;
  for (const auto& child : parent.children) {
    if (child->state == Element::State::dropped || child->implied) continue;
    if (child->visited) {
      has_adopted |= adopt_spellings(*child, is_sure && is_sure_of(*child));
    } else if (child->meant.empty() && ++tried <= most_faults_listed) {
      // Of two that are as near, the one that the input cannot do without wins.
      std::optional<std::string> meant = nearest_spelling(child->name, names_for(*child, is_open));
      if (!meant) meant = nearest_spelling(child->name, names_for(*child, is_missing));
      if (!meant) continue;
      const char* remedy = has_child(parent, *meant, true) ? "That is missing: correct the spelling"
                                                           : "Correct or remove it";
      misspellings_[child.get()] = unknown(*child, suggestion(child->name, {*meant}) + remedy);
      child->meant = *meant;
      has_adopted = true;
    }
  }
  return has_adopted;
}

void Validator::list_faults(const Element& element, bool is_sure,
                            std::vector<std::string>& lines) const {
  if (const auto found = misspellings_.find(&element); found != misspellings_.end()) {
    lines.push_back(found->second);
  }
  for (const Fault& fault : faults_) {
    if (fault.element == &element) lines.push_back(fault.message);
  }
  is_sure = is_sure && !element.is_absent() && !element.is_idle() &&
            (&element == &root_ || is_sure_of(element));
  if (is_sure && !element.text.empty() && !element.text_read && !element.is_attribute()) {
    lines.push_back(fmt::format("{}: {} holds the stray text '{}'. Remove it.", element.place,
                                element.described(), abridged(element.text)));
  }
  for (const auto& child : element.children) {
    if (lines.size() > most_faults_listed) return;
    const bool is_unread = !child->visited && !child->is_absent() && child->meant.empty();
    if (is_unread && is_sure && is_sure_of(element) && is_sure_of(*child)) {
      lines.push_back(unknown(*child, advice_on_unknown(*child)));
    }
    list_faults(*child, is_sure && child->visited, lines);
  }
}

void Validator::validate(Element& root, const Reading& reading) {
  Validator validator(root, 1);
  const auto has_read_all = [&] { return validator.mends_ <= most_mends; };
  validator.read_each_variant(reading);
  for (int round = 0;
       round < most_spelling_rounds && has_read_all() && validator.adopt_spellings(root, true);
       ++round) {
    validator.read_each_variant(reading);
  }
  std::vector<std::string> lines;
  validator.list_faults(root, has_read_all(), lines);
  if (lines.empty() && validator.obstacle_) lines.push_back(*validator.obstacle_);
  if (lines.size() > most_faults_listed) {
    lines.resize(most_faults_listed);
    lines.emplace_back("there are more errors. Correct these, and they are listed next.");
  }
  if (!lines.empty()) throw InputError(fmt::to_string(fmt::join(lines, "\n")));
}

std::optional<std::string> Validator::run_dry(Element& root, const Reading& reading,
                                              double number) {
  Validator validator(root, number);
  validator.read_once(reading, {});
  return validator.obstacle_;
}

}  // namespace selvage
