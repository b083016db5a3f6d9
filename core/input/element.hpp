#pragma once

#include <selvage/input.hpp>

#include <any>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>

namespace selvage {

/// Gives a file's bytes, or nothing if it cannot be read. It may stop once it has more than `most`.
using FileReader =
    std::function<std::optional<std::string>(const std::filesystem::path&, std::size_t most)>;

/// How much of what a reader concludes may rest on a guess, and not on the input.
enum class Doubt : std::uint8_t {
  none,
  values,     ///< A number was guessed, so a comparison may fail for no fault of the user's.
  structure,  ///< So may the choice of tags to read.
  everything  ///< The reader did not get to its end.
};

namespace detail {

/// What the code has asked of an element's children of one name.
struct Request {
  std::string type;  ///< Empty if no value was read.
  std::optional<std::string> fallback;
  std::vector<std::string> choices;
  std::string no_effect;  ///< The reason, if it is only tolerated.
  std::string holds;      ///< What listings say in place of its tags, which nest without end.
  bool non_negative = false;
  bool repeats = false;
  bool required = false;  ///< It was demanded before anyone looked whether it is there.
};

/// What takes the place of a value that is refused or missing.
struct Guesses {
  double number = 1;
  int variant = 0;   ///< Picks among the options of a choice or a boolean.
  int variants = 1;  ///< How many it takes to try each option.
  Doubt doubt = Doubt::none;
};

/// A node of the input tree. An attribute is a child whose name starts with '@'.
struct Element {
  /// How it reads. Only a `Validator` takes it from `given`, to get past a fault.
  enum class State : std::uint8_t {
    given,
    corrected,  ///< As its `correction`.
    guessed,
    withdrawn,  ///< As absent, though it may have mattered.
    dropped     ///< As absent.
  };

  std::string name;
  std::string text;
  std::string place;  // "file:line", or the option that set it
  Element* parent = nullptr;
  std::vector<std::unique_ptr<Element>> children;

  bool visited = false;
  bool text_read = false;
  std::map<std::string, Request, std::less<>> requests;
  std::vector<std::string> notices;
  std::string idle_notice;  ///< If it has one, its tags may all stay unread.
  /// If its text was read as the name of files: their contents, by the suffix that was added to it.
  std::map<std::string, std::string> files;
  std::any built;     ///< What a reader has made of those files, for when it runs again.
  FileReader reader;  ///< The root's serves all.

  State state = State::given;
  std::string correction;
  std::string meant;     ///< The name that `name` is a misspelling of.
  bool implied = false;  ///< The input lacks it.
  Guesses guesses;       ///< Those of the root count.

  static Element& of(const Input& input) { return *input.element_; }
  Element& root();

  bool is_attribute() const { return name.starts_with('@'); }
  bool is_absent() const { return state == State::withdrawn || state == State::dropped; }
  bool is_guessed() const { return state == State::guessed || state == State::withdrawn; }
  /// It stands in for a required element that the input lacks.
  bool is_placeholder() const { return implied && is_guessed(); }
  bool is_idle() const;
  const std::string& read_as() const { return meant.empty() ? name : meant; }

  Element& add(std::string child_name, std::string child_place);
  /// Adds a child for one that is missing. All that is read from it is guessed.
  Element& add_stand_in(std::string child_name);
  /// The children that read as `child_name`. This counts as a request for them.
  std::vector<Element*> ask_for(std::string_view child_name);
  Request& request(std::string_view child_name) { return requests[std::string(child_name)]; }
  /// Counts this element and all below it as read.
  void accept_whole();
  void raise_doubt(Doubt doubt);

  /// "<Time>", or "attribute 'side' of <Face>".
  std::string described() const { return describe(name, parent); }
  static std::string describe(std::string_view name, const Element* parent);
};

}  // namespace detail
}  // namespace selvage
