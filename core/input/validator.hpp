#pragma once

#include <functional>
#include <set>

#include "core/input/element.hpp"

namespace selvage {

class Refusal;

/// Finds all the faults of an input, with readers that simply throw at the first.
///
/// After a fault, the element reads as what was evidently meant, or else as a guess, and the reader
/// runs again. A later fault that such a guess may have caused is held back. A sound input is read
/// once.
class Validator {
 public:
  /// Reads the whole input through `section`, replacing whatever an earlier call made.
  using Reading = std::function<void(Validator&)>;

  /// Throws one `InputError` that lists each fault and all that nobody read, in the file's order.
  static void validate(detail::Element& root, const Reading& reading);
  /// Reads once, with `number` for each number that is missing, and accepts any fault. Returns why
  /// a section did not get to its end, if one did not.
  static std::optional<std::string> run_dry(detail::Element& root, const Reading& reading,
                                            double number);

  /// Runs `read` until it ends without a fault, or no mending helps. `inherited` is the doubt about
  /// what it uses of earlier sections. Returns the doubt that it adds.
  Doubt section(const std::function<void()>& read, Doubt inherited = Doubt::none);

  /// This top-level block, and what is unread in it, is not known to be a fault.
  void pass_over(std::string_view block);
  /// Nor is an unread top-level block.
  void pass_over_unread_blocks() { unsure_.insert(&root_); }

 private:
  struct Fault {
    const detail::Element* element;
    std::string message;
    std::string complaint;  // The remedy may depend on the variant.
    bool needs_no_context = false;
    bool operator==(const Fault& other) const { return complaint == other.complaint; }
  };

  Validator(detail::Element& root, double number) : root_(root), number_(number) {}

  void read_once(const Reading& reading, const detail::Guesses& guesses);
  void read_each_variant(const Reading& reading);
  bool get_past(const Refusal& refusal, Doubt doubt, std::size_t& guess);
  void add(const Fault& fault);
  bool adopt_spellings(detail::Element& parent, bool is_sure);
  void list_faults(const detail::Element& element, bool is_sure,
                   std::vector<std::string>& lines) const;
  bool is_sure_of(const detail::Element& element) const { return !unsure_.contains(&element); }

  detail::Element& root_;
  double number_;  // the first guess at a number
  std::vector<Fault> faults_;
  std::map<const detail::Element*, std::string> misspellings_;
  std::set<const detail::Element*> unsure_;
  std::optional<std::string> obstacle_;
  int mends_ = 0;
};

}  // namespace selvage
