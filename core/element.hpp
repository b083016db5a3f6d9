#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

namespace selvage::detail {

/// A node of the input tree. An attribute is a child whose name starts with '@'.
struct Element {
  std::string name;
  std::string text;
  std::string place;  // "file:line", or the option that set it
  Element* parent = nullptr;
  std::vector<std::unique_ptr<Element>> children;

  bool visited = false;
  bool text_read = false;
  std::set<std::string, std::less<>> asked_for;  // to suggest a spelling for an unknown child
  std::vector<std::string> notices;

  bool is_attribute() const { return name.starts_with('@'); }
  Element& add(std::string child_name, std::string child_place);
  /// Counts this element and all below it as read.
  void accept_whole();
  /// "<Time>", or "attribute 'side' of <Face>".
  std::string described() const { return describe(name, parent); }
  static std::string describe(std::string_view name, const Element* parent);
};

}  // namespace selvage::detail
