// Faults of an input, each with what lets a `Validator` read on past it.
#pragma once

#include <functional>

#include "core/input/element.hpp"

namespace selvage {

class Refusal : public InputError {
 public:
  /// Changes how the input reads, so that the fault does not recur. False if nothing would help.
  using Mend = std::function<bool()>;

  /// From `explained_by` on, the guesses made so far may be what caused the fault.
  Refusal(detail::Element& element, std::string_view cause, std::string_view remedy,
          Doubt explained_by, Mend mend);

  detail::Element& element() const { return *element_; }
  bool is_real(Doubt doubt) const { return doubt < explained_by_ && !element_->is_guessed(); }
  bool needs_no_context() const { return explained_by_ == Doubt::everything; }
  /// The message without its remedy.
  std::string_view complaint() const { return {what(), complaint_length_}; }
  bool mend() const { return mend_(); }

 private:
  detail::Element* element_;
  std::size_t complaint_length_;
  Doubt explained_by_;
  Mend mend_;
};

/// Refuses a value that is wrong whatever the rest of the input says. A `correction` is what was
/// evidently meant.
[[noreturn]] void refuse_value(const Input& input, std::string_view cause, std::string_view remedy,
                               const std::optional<std::string>& correction = std::nullopt);
/// Refuses a label that the component, with the options given, does not know.
[[noreturn]] void refuse_label(const Input& input, std::string_view cause, std::string_view remedy);
/// Refuses an element that must go, whatever the rest of the input says.
[[noreturn]] void refuse_element(const Input& input, std::string_view cause,
                                 std::string_view remedy);
/// Refuses any child `name` that no code has asked for, as a `feature` that Selvage lacks.
void refuse_unsupported(const Input& parent, std::string_view name, std::string_view feature,
                        std::string_view remedy = "Remove it");

}  // namespace selvage
