#pragma once

#include "tests/support/problems.hpp"

namespace selvage::test {

/// What is wrong with an input under these --set overrides, or nothing.
inline std::string faults_of_changed_file(const std::string& file, const Arguments& changes) {
  try {
    Document document(file);
    for (const std::string& change : changes) document.set(change);
    const Problem problem(std::move(document), components::all(), {});
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

/// Likewise with a shipped one.
inline std::string faults_of_changed(const std::string& name, const Arguments& changes) {
  return faults_of_changed_file(shipped_input(name), changes);
}

}  // namespace selvage::test
