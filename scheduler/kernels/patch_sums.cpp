#include "scheduler/kernels/patch_sums.hpp"

#include "scheduler/kernels/gpu_columns.hpp"
#include "scheduler/memory/array_shape.hpp"

namespace selvage {
namespace {

std::vector<double> sum_on_host(const detail::Binding& array, const GridBox& box,
                                const Block& block) {
  std::vector<double> sums;
  for_each_index(block.patches, [&](Int3 position) {
    double sum = 0;
    for_each_index(box.cells_of({position, position + Int3::filled(1)}),
                   [&](Int3 cell) { sum += *array.at<float>(cell); });
    sums.push_back(sum);
  });
  return sums;
}

#ifdef SELVAGE_BACKEND_CUDA
struct SumColumn {
  static constexpr int depth = 16;
  detail::Binding array;
  GridBox box;
  Box cells;
  detail::Binding sums;

  __device__ void operator()(std::int64_t thread) const {
    Int3 cell = column_foot(cells, depth, thread);
    const int top = std::min(cell[2] + depth, cells.hi[2]);
    while (cell[2] < top) {
      const Int3 patch = box.patch_at(cell);
      double sum = 0;
      for (; cell[2] < top && box.patch_at(cell)[2] == patch[2]; ++cell[2]) {
        sum += *array.at<float>(cell);
      }
      atomicAdd(sums.at<double>(patch), sum);
    }
  }
};

std::vector<double> sum_on_gpu(const detail::Binding& array, const GridBox& box, const Block& block,
                               const Backend& backend) {
  constexpr auto stream = Device::Stream::bulk;
  std::vector<double> sums(block.patches.volume());
  const auto bytes = static_cast<std::int64_t>(sums.size() * sizeof(double));
  Device& device = backend.device(block.home.device);
  const Memory there = backend.allocate_near(block.home.device, "patch sums", bytes).memory;
  device.copy(stream, there.get(), sums.data(), bytes);
  for_each_column(device, "patch sums", block.cells,
                  SumColumn{array, box, block.cells, packed(there.get(), block.patches)});
  device.copy(stream, sums.data(), there.get(), bytes);
  device.finish(stream);
  return sums;
}
#endif

}  // namespace

std::vector<double> sum_by_patch(const detail::Binding& array, const Level& level,
                                 const Block& block, [[maybe_unused]] const Backend& backend) {
  const GridBox& box = level.boxes()[block.grid_box];
#ifdef SELVAGE_BACKEND_CUDA
  if (const int memory = block.home.memory();
      memory != host && !backend.device(memory).is_emulated()) {
    return sum_on_gpu(array, box, block, backend);
  }
#endif
  return sum_on_host(array, box, block);
}

}  // namespace selvage
