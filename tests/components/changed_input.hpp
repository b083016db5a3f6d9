#pragma once

#include "tests/support/problems.hpp"

namespace selvage::test {

/// What is wrong with a shipped input under these --set overrides, or nothing.
inline std::string faults_of_changed(const std::string& name, const Arguments& changes) {
  try {
    Document document(shipped_input(name));
    for (const std::string& change : changes) document.set(change);
    const Problem problem(std::move(document), components::all(), {});
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace selvage::test
