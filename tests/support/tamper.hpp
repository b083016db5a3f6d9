// Changes an output file, to give the tools what a sound run does not write.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace selvage::test {

/// Sets the `n`th number of a dataset, counting through its rows. `T` is `double` or
/// `std::int64_t`.
template <class T>
void set_stored_value(const std::filesystem::path& file, const std::string& dataset, int n,
                      T value);
void remove_stored_object(const std::filesystem::path& file, const std::string& name);

}  // namespace selvage::test
