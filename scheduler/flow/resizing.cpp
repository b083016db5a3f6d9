#include "scheduler/flow/resizing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "scheduler/flow/site_memory.hpp"

namespace selvage::detail {
namespace {

struct KeptBytes {
  void* to;
  const void* from;
  std::int64_t bytes;
};

const std::shared_ptr<const BatchKind>& resizing_batch() {
  static const auto batch = batch_kind<KeptBytes>([](Site& site, std::span<const KeptBytes> all) {
    for (const KeptBytes& kept : all) site.memory->copy(kept.to, kept.from, kept.bytes);
  });
  return batch;
}

}  // namespace

std::shared_ptr<LocalCopy> new_room(const std::string* array, DataUse::Room most,
                                    const std::shared_ptr<HostAllocator>& allocator) {
  auto room = std::make_shared<LocalCopy>(array != nullptr ? *array : "scratch",
                                          most.size * most.element_bytes, allocator, nullptr,
                                          LocalCopy::Size::scratch);
  if (array == nullptr) return room;
  room->new_size =
      std::static_pointer_cast<std::int64_t>(allocator->allocate(*array, sizeof(std::int64_t)));
  *room->new_size = -1;
  return room;
}

FlowTask as_resizing(FlowTask flow_task, DataUse::Room most) {
  const auto limit = static_cast<std::int64_t>(most.size);
  const std::int64_t* size = flow_task.needs[1].local_copy->new_size.get();
  flow_task.when_ready = [array = flow_task.needs[0].local_copy.get(), size, limit,
                          each = static_cast<std::int64_t>(most.element_bytes)] {
    array->shrink(each * std::clamp<std::int64_t>(*size, 0, limit));
  };
  const auto keep = [size, limit](Site& /*site*/, std::span<const UsedMemory> memory, void* items) {
    if (*size < 0 || *size > limit) {
      throw std::runtime_error(
          fmt::format("the task that wrote it left its size at {}. Set that to between 0 and {}.",
                      *size, limit));
    }
    static_cast<std::vector<KeptBytes>*>(items)->push_back(
        {memory[0].data, memory[1].data, memory[0].bytes});
  };
  flow_task.body = {keep, resizing_batch()};
  return flow_task;
}

}  // namespace selvage::detail
