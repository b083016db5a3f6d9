/// @file
/// The members of an array variable, such as the species of a mixture.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace selvage {

class Input;

/// The number and the names of an array's members. Pass a count, a list of names or an element of
/// the input wherever one is asked for. Copies share the names.
class ArrayMembers {
 public:
  /// The most members that an array may have.
  static constexpr int most = 4096;

  // NOLINTBEGIN(google-explicit-constructor)
  /// So many members, named by their numbers from 0.
  ArrayMembers(std::int64_t count);
  ///@{
  /// Members with these names, which must differ and hold no blank or comma.
  ArrayMembers(std::vector<std::string> names);
  ArrayMembers(std::initializer_list<std::string> names);
  ///@}
  /// From an element that holds a count, such as "9", or a list of names, such as "H2 O2 H2O". An
  /// error is reported at its line.
  ArrayMembers(const Input& element);
  // NOLINTEND(google-explicit-constructor)

  /// The number of members, which is at least 1.
  int size() const { return static_cast<int>(names_->size()); }
  /// Their names, in order.
  const std::vector<std::string>& names() const { return *names_; }

 private:
  std::shared_ptr<const std::vector<std::string>> names_;
};

}  // namespace selvage
