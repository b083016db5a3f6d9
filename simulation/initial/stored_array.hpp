#pragma once

#include <filesystem>
#include <stdexcept>

#include "core/grid/interpolator.hpp"

namespace selvage {

/// A file does not hold what the input asks of it.
struct UnfitFile : std::runtime_error {
  UnfitFile(const std::string& cause, std::string advice)
      : std::runtime_error(cause), remedy(std::move(advice)) {}
  std::string remedy;
};

/// An array of numbers in a file, which is read part by part.
struct StoredArray {
  using Extents = std::vector<std::int64_t>;

  Extents shape;
  bool is_fortran_order;  ///< Its first index varies fastest, and not its last.
  /// Gives so many entries along each dimension, in the file's order.
  std::function<std::vector<Number>(const Extents& start, const Extents& counts)> read;
};

/// Opens a .npy file, and reads only its header. Throws `UnfitFile`.
StoredArray open_numpy_array(const std::filesystem::path& path);

}  // namespace selvage
