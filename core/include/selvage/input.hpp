/// @file
/// How a component reads its settings.
#pragma once

#include <selvage/errors.hpp>
#include <selvage/geometry.hpp>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace selvage {

namespace detail {
struct Element;
}  // namespace detail

/// One element of the input file. A component's constructor gets its own block.
///
/// A `name` is a child's tag, or an attribute if it starts with '@'. Values are `double`, `int`,
/// `std::int64_t`, `bool`, `std::string`, `Vec3`, `Int3` or `std::vector<double>`. A tag that has
/// not been read when set-up ends is an error, so a setting is never silently ignored.
///
/// An error throws `InputError`. To find all errors of a bad input, and for `selvage describe`, a
/// component is constructed several times, with placeholders for bad or missing values.
class Input {
 public:
  explicit Input(detail::Element& element) : element_(&element) {}

  /// A required value.
  template <class T>
  T get(std::string_view name) const {
    return child(name).value<T>();
  }
  /// An optional value, or `fallback` if it is absent.
  template <class T>
  T get(std::string_view name, T fallback) const {
    record<T>(name, &fallback);
    return find<T>(name).value_or(std::move(fallback));
  }
  /// An optional value, or nothing if it is absent.
  template <class T>
  std::optional<T> find(std::string_view name) const {
    record<T>(name, nullptr);
    const std::optional<Input> found = find_child(name);
    return found ? std::optional<T>(found->value<T>()) : std::nullopt;
  }
  /// A number that must not be negative. Without a `fallback` it is required.
  template <class T>
  T non_negative(std::string_view name, std::optional<T> fallback = std::nullopt) const {
    const T number = fallback ? get<T>(name, *fallback) : get<T>(name);
    record_non_negative(name);
    if (number < 0) child(name).refuse_negative();
    return number;
  }
  /// This element's own text.
  template <class T>
  T value() const;
  /// The contents of the file that this element's text and the `suffix` name, of at most 1 GiB. It
  /// is looked for beside the input, and then in the working directory. The run's folder keeps a
  /// copy.
  const std::string& file_contents(const std::string& suffix = "") const;
  /// The same, unpacked if gzip has packed it.
  std::string file_text(const std::string& suffix = "") const;

  /// The numbers in that file, with `columns` on each line unless that is 0. Blanks and commas part
  /// them, and '#' starts a comment. Only a placeholder gives none.
  std::vector<double> file_numbers(int columns = 0, const std::string& suffix = "") const;

  /// One of `choices`, spelled as there, whatever its letter case in the input. Without a
  /// `fallback` it is required.
  std::string choice(std::string_view name, const std::vector<std::string>& choices,
                     const std::optional<std::string>& fallback = std::nullopt) const;
  /// Whether an element such as `<outputInitTimestep/>` is present, and is empty or says true.
  bool flag(std::string_view name) const;

  /// A required child. It is an error if the tag is missing or repeated.
  Input child(std::string_view name) const;
  /// An optional child. It is an error if the tag is repeated.
  std::optional<Input> find_child(std::string_view name) const;
  /// All children with this tag, in the file's order.
  std::vector<Input> children(std::string_view name) const;
  /// The top-level element, for settings outside a component's own block.
  Input root() const;

  /// Accepts `name`, if present, with a notice that it has no effect because of `reason`.
  void ignore(std::string_view name, std::string_view reason) const;
  /// Accepts this element with such a notice, unless one of its tags is asked for.
  void ignore_unless_read(std::string_view reason) const;
  /// Reports an error if `name` is present, saying that `feature` is not supported.
  void refuse(std::string_view name, std::string_view feature) const;
  /// Prints a notice about this element, once, with its file and line.
  void notice(std::string_view text) const;
  /// Reports an error at this element's file and line: what is wrong, and how to correct it.
  [[noreturn]] void fail(std::string_view cause, std::string_view remedy) const;

 private:
  friend struct detail::Element;

  template <class T>
  void record(std::string_view name, const T* fallback) const;
  void record_non_negative(std::string_view name) const;
  [[noreturn]] void refuse_negative() const;

  detail::Element* element_;
};

}  // namespace selvage
