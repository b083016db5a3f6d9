#include "tests/support/tamper.hpp"

#include <gtest/gtest.h>

#include "simulation/io/hdf5.hpp"

namespace selvage::test {

template <class T>
void set_stored_value(const std::filesystem::path& file, const std::string& dataset, int n,
                      T value) {
  const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hdf5::Object file_closer(opened);
  const hid_t stored = H5Dopen2(opened, dataset.c_str(), H5P_DEFAULT);
  const hdf5::Object table(stored);
  std::vector<T> values = table.read<T>(0, table.rows());
  values.at(n) = value;
  EXPECT_GE(H5Dwrite(stored, hdf5::native<T>(), H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), 0);
}

template void set_stored_value(const std::filesystem::path&, const std::string&, int, double);
template void set_stored_value(const std::filesystem::path&, const std::string&, int, std::int64_t);

void remove_stored_object(const std::filesystem::path& file, const std::string& name) {
  const hid_t opened = H5Fopen(file.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hdf5::Object file_closer(opened);
  EXPECT_GE(H5Ldelete(opened, name.c_str(), H5P_DEFAULT), 0);
}

}  // namespace selvage::test
