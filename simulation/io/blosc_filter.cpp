#include "simulation/io/blosc_filter.hpp"

#include <blosc.h>

#include <array>
#include <utility>

namespace selvage::hdf5 {
namespace {

constexpr H5Z_filter_t blosc_id = 32001;
constexpr unsigned plugin_revision = 2;
constexpr int level = 5;

/// Returns the size of the new `*data`, or 0 if it fails.
std::size_t apply(unsigned flags, std::size_t count, const unsigned* settings, std::size_t bytes,
                  std::size_t* room, void** data) {
  const bool expands = (flags & H5Z_FLAG_REVERSE) != 0;
  std::size_t needed = bytes + BLOSC_MAX_OVERHEAD;
  if (expands ? blosc_cbuffer_validate(*data, bytes, &needed) != 0 : count < 3) return 0;
  void* result = H5allocate_memory(needed, false);
  if (result == nullptr) return 0;
  const int size = expands ? blosc_decompress_ctx(*data, result, needed, 1)
                           : blosc_compress_ctx(level, BLOSC_SHUFFLE, settings[2], bytes, *data,
                                                result, needed, BLOSC_LZ4_COMPNAME, 0, 1);
  if (size > 0) {
    std::swap(*data, result);
    *room = needed;
  }
  H5free_memory(result);
  return size > 0 ? size : 0;
}

}  // namespace

herr_t register_blosc() {
  const H5Z_class2_t filter{H5Z_CLASS_T_VERS, blosc_id, 1, 1, "blosc", nullptr, nullptr, apply};
  return H5Zregister(&filter);
}

herr_t set_blosc(hid_t options, std::size_t value_bytes, std::size_t chunk_bytes) {
  const std::array<unsigned, 7> settings{plugin_revision,
                                         BLOSC_VERSION_FORMAT,
                                         static_cast<unsigned>(value_bytes),
                                         static_cast<unsigned>(chunk_bytes),
                                         level,
                                         BLOSC_SHUFFLE,
                                         BLOSC_LZ4};
  return H5Pset_filter(options, blosc_id, H5Z_FLAG_MANDATORY, settings.size(), settings.data());
}

}  // namespace selvage::hdf5
