#pragma once

#include <stdexcept>

namespace selvage {

/// A fault in the input file or on the command line. The run ends with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A fault in a component's task declarations, found before the first step. Status 1.
class DeclarationError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace selvage
