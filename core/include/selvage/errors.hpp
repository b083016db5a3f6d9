/// @file
/// The exceptions that stop a run before its first step.
#pragma once

#include <stdexcept>

namespace selvage {

/// An error in the input file or on the command line. The run ends with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An error in a component's task declarations, found before the first step. The run ends with
/// status 1.
class DeclarationError : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

}  // namespace selvage
