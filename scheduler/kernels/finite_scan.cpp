#include "scheduler/kernels/finite_scan.hpp"

#include <algorithm>

#include "scheduler/kernels/device_columns.hpp"

namespace selvage {
namespace {

/// Unlike std::isfinite, this vectorises.
template <class T>
constexpr int non_finite_in(T value, T most) {
  return 1 - (static_cast<int>(value >= -most) & static_cast<int>(value <= most));
}

template <class T>
bool is_finite_on_host(const detail::Binding& array, const Box& box, T most) {
  int non_finite = 0;
  const int length = box.extent()[0];
  for_each_index(box.sliced(0, box.lo[0], box.lo[0] + 1), [&](Int3 first) {
    const T* row = array.at<T>(first);
    for (int i = 0; i < length; ++i) non_finite |= non_finite_in(row[i], most);
  });
  return non_finite == 0;
}

#ifdef SELVAGE_HAS_DEVICE
template <class T>
struct ScanColumn {
  static constexpr int depth = 16;
  detail::Binding array;
  Box box;
  T most;
  int* verdict;

  SELVAGE_DEVICE_FUNCTION void operator()(std::int64_t thread) const {
    Int3 index = column_foot(box, depth, thread);
    int non_finite = 0;
    for (int k = 0; k < depth && index[2] < box.hi[2]; ++k, ++index[2]) {
      non_finite |= non_finite_in(*array.at<T>(index), most);
    }
    if (non_finite != 0) *verdict = non_finite;
  }
};
#endif

}  // namespace

FiniteScan::FiniteScan(const Backend& backend)
    : backend_(&backend), verdict_(backend.allocate_shared("finite scan", sizeof(int))) {}

template <class T>
bool FiniteScan::is_finite_as(const detail::Binding& array, const Box& box,
                              [[maybe_unused]] int memory, T most) const {
#ifdef SELVAGE_HAS_DEVICE
  if (memory != host && !backend_->device(memory).is_emulated()) {
    Device& device = backend_->device(memory);
    int* verdict = reinterpret_cast<int*>(verdict_.get());
    *verdict = 0;
    for_each_column(device, "finite scan", box, ScanColumn<T>{array, box, most, verdict});
    device.finish(Device::Stream::bulk);
    return *verdict == 0;
  }
#endif
  return is_finite_on_host<T>(array, box, most);
}

bool FiniteScan::is_finite(const detail::Binding& array, const Box& box, detail::Scalar scalar,
                           int memory, double bound) const {
  if (scalar == detail::Scalar::float32) {
    const double most = std::min<double>(bound, std::numeric_limits<float>::max());
    return is_finite_as(array, box, memory, static_cast<float>(most));
  }
  return scalar != detail::Scalar::float64 || is_finite_as(array, box, memory, bound);
}

}  // namespace selvage
