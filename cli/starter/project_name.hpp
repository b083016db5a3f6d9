#pragma once

#include <string>

namespace selvage {

/// A name that can serve as a folder, a CMake target, a part of a class name and an XML tag.
class ProjectName {
 public:
  /// Throws `InputError` if it cannot.
  explicit ProjectName(std::string name);

  const std::string& as_given() const { return name_; }
  /// "GrayScott" for "gray_scott".
  std::string capitalised() const;

 private:
  std::string name_;
};

}  // namespace selvage
