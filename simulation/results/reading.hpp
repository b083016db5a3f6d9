#pragma once

#include <selvage/errors.hpp>

#include <filesystem>
#include <string>

namespace selvage::inspect {

/// Calls `read`, and adds the name of the file to a failure that is not the user's mistake.
template <class Read>
auto reading(const std::filesystem::path& file, const Read& read) {
  try {
    return read();
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error("cannot read " + file.string() + ": " + error.what() + '.');
  }
}

}  // namespace selvage::inspect
