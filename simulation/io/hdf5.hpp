// A thin, checked layer over HDF5's C interface.
#pragma once

#include <hdf5.h>
#include <selvage/geometry.hpp>

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/parallel/communicator.hpp"
#include "core/settings/output_rules.hpp"

namespace selvage::hdf5 {

/// Call this before MPI starts. HDF5 would otherwise shut down with it, and crash on any file that
/// could not be closed, as on a full disk.
void start();
/// Whether a file is in HDF5's format.
bool is_file(const std::filesystem::path& path);

template <class T>
hid_t native() {
  if (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  if (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if (std::is_same_v<T, std::uint8_t>) return H5T_NATIVE_UINT8;
  return std::is_same_v<T, std::int64_t> ? H5T_NATIVE_INT64 : H5T_NATIVE_INT32;
}

/// A file, group, dataset or other HDF5 object.
class Object {
 public:
  /// Several ranks ask for a stripe each, and start large datasets at the start of a stripe.
  static Object create_file(const std::filesystem::path& path, const Communicator& ranks,
                            std::int64_t stripe_bytes);
  static Object open_file(const std::filesystem::path& path);
  /// For one rank alone.
  static Object amend_file(const std::filesystem::path& path);

  /// Takes the result of an HDF5 call, and throws if that failed.
  explicit Object(hid_t id);
  Object(Object&& other) noexcept;
  Object& operator=(Object&&) = delete;
  ~Object();

  /// Unlike the destructor, this reports a failure.
  void close();

  Object create_group(const std::string& name) const;
  /// `rows` values with `columns` components each.
  Object create_dataset(const std::string& name, hid_t type, std::int64_t rows, int columns,
                        FileCompression compression = FileCompression::none) const;
  /// A virtual dataset over z, y and x, for a `source` in this file whose rows are the points of
  /// `boxes` in turn.
  void create_view(const std::string& name, const std::string& source,
                   const std::vector<Box>& boxes) const;
  /// Makes `name` stand for `target` in another file of the same folder.
  void link(const std::string& name, const std::string& file, const std::string& target) const;
  bool has(const std::string& name) const;
  Object open(const std::string& name) const;
  /// Keeps up to `cache_bytes` of inflated chunks, for a reader that comes back to them.
  Object open_dataset(const std::string& name, std::size_t cache_bytes) const;
  std::vector<std::string> names() const;
  /// These two look into groups too.
  std::vector<std::string> dataset_paths() const;
  bool has_dataset(const std::string& path) const;

  void set(const std::string& attribute, const std::string& text) const;
  template <class T>
  void set(const std::string& attribute, const std::vector<T>& values) const {
    set(attribute, native<T>(), values.data(), values.size());
  }
  bool has_attribute(const std::string& attribute) const;
  std::string text(const std::string& attribute) const;
  std::int64_t integer(const std::string& attribute) const;
  std::vector<double> reals(const std::string& attribute) const;

  /// Of a dataset.
  std::int64_t rows() const;
  int columns() const;
  bool holds_integers() const;
  /// Ranks must write a compressed dataset `collectively`, if only with no rows.
  void write(std::int64_t first_row, std::int64_t rows, hid_t type, const void* data,
             bool collectively = false) const;
  template <class T>
  std::vector<T> read(std::int64_t first_row, std::int64_t rows) const {
    std::vector<T> values(rows * columns());
    read(first_row, rows, native<T>(), values.data());
    return values;
  }

  /// Of another program's dataset, with any number of dimensions.
  std::vector<std::int64_t> extents() const;
  bool holds_numbers() const;
  /// So many entries along each dimension, with the last fastest.
  std::vector<long double> read_part(const std::vector<std::int64_t>& start,
                                     const std::vector<std::int64_t>& counts) const;

 private:
  void set(const std::string& attribute, hid_t type, const void* data, hsize_t count) const;
  void read(std::int64_t first_row, std::int64_t rows, hid_t type, void* data) const;
  std::pair<Object, Object> select(std::int64_t first_row, std::int64_t rows) const;
  std::array<hsize_t, 2> shape() const;

  hid_t id_;
  bool is_new_file_ = false;
};

}  // namespace selvage::hdf5
