#include "scheduler/kernels/patch_sums.hpp"

#include "scheduler/kernels/device_columns.hpp"
#include "scheduler/memory/array_shape.hpp"

namespace selvage {
namespace {

std::vector<double> sum_on_host(const detail::Binding& array, const PatchRange& patches) {
  std::vector<double> sums;
  for_each_index(patches.positions, [&](Int3 position) {
    double sum = 0;
    for_each_index(patches.cells_at(position), [&](Int3 cell) { sum += *array.at<float>(cell); });
    sums.push_back(sum);
  });
  return sums;
}

#ifdef SELVAGE_HAS_DEVICE
struct SumColumn {
  static constexpr int depth = 16;
  detail::Binding array;
  GridBox box;
  Box cells;
  detail::Binding sums;

  SELVAGE_DEVICE_FUNCTION void operator()(std::int64_t thread) const {
    Int3 cell = column_foot(cells, depth, thread);
    const int top = std::min(cell[2] + depth, cells.hi[2]);
    while (cell[2] < top) {
      const Int3 patch = box.patch_at(cell);
      double sum = 0;
      for (; cell[2] < top && box.patch_at(cell)[2] == patch[2]; ++cell[2]) {
        sum += *array.at<float>(cell);
      }
      detail::atomic_add(sums.at<double>(patch), sum);
    }
  }
};

std::vector<double> sum_on_gpu(const detail::Binding& array, const PatchRange& patches, int memory,
                               const Backend& backend) {
  constexpr auto stream = Device::Stream::bulk;
  std::vector<double> sums(patches.positions.volume());
  const auto bytes = static_cast<std::int64_t>(sums.size() * sizeof(double));
  Device& device = backend.device(memory);
  const Memory there = backend.allocate_near(memory, "patch sums", bytes).memory;
  device.copy(stream, there.get(), sums.data(), bytes);
  for_each_column(
      device, "patch sums", patches.cells(),
      SumColumn{array, patches.box, patches.cells(), packed(there.get(), patches.positions)});
  device.copy(stream, sums.data(), there.get(), bytes);
  device.finish(stream);
  return sums;
}
#endif

}  // namespace

std::vector<double> sum_by_patch(const detail::Binding& array, const PatchRange& patches,
                                 [[maybe_unused]] Home home,
                                 [[maybe_unused]] const Backend& backend) {
#ifdef SELVAGE_HAS_DEVICE
  if (const int memory = home.memory(); memory != host && !backend.device(memory).is_emulated())
    return sum_on_gpu(array, patches, memory, backend);
#endif
  return sum_on_host(array, patches);
}

}  // namespace selvage
