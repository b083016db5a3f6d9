// A task writes an array's new contents into a room that is as large as they can be. Another then
// moves them into the array, which gets its memory only when their size is known.
#pragma once

#include "scheduler/flow/dependency_tracker.hpp"

namespace selvage::detail {

/// For the array of that name. Without one, it is scratch memory.
std::shared_ptr<LocalCopy> new_room(const std::string* array, DataUse::Room most,
                                    const std::shared_ptr<HostAllocator>& allocator);

/// Completes a task that writes the array and reads its room.
FlowTask as_resizing(FlowTask flow_task, DataUse::Room most);

}  // namespace selvage::detail
