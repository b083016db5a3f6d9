#pragma once

#include <hdf5.h>

namespace selvage::hdf5 {

/// Makes HDF5's registered filter 32001 known, in the form that its plugin reads.
herr_t register_blosc();
/// Adds it to a dataset's options: a shuffle of bytes, and LZ4.
herr_t set_blosc(hid_t options, std::size_t value_bytes, std::size_t chunk_bytes);

}  // namespace selvage::hdf5
