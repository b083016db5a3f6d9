// The nodes of a plan that compute or copy, bound to memory. Old and new swap every step, so each
// is bound twice, once, and a step only picks its side.
#pragma once

#include "core/parallel/thread_pool.hpp"
#include "core/util/memo.hpp"
#include "scheduler/executor/job_graph.hpp"
#include "scheduler/launch/kernel_modes.hpp"
#include "scheduler/memory/storage.hpp"

namespace selvage {

/// Where work goes: a worker's own queue, or a stream of a device.
struct Lane {
  Queue* queue;
  Device* device = nullptr;
  Device::Stream stream = Device::Stream::bulk;
  const detail::Clock* clock = nullptr;  ///< While launches are captured.
  const std::function<void()>* before_device_work = nullptr;
  /// In a timed step: called before a launch that fills the ghosts which a kernel has left.
  const std::function<void()>* before_ghosts = nullptr;
};

inline Lane lane_on(Device& device, Device::Stream stream) {
  return {&device.queue(stream), &device, stream};
}

using Launcher = std::function<void(const Step&, const Lane&)>;

class CopyTable;
class KernelTables;

/// The tables of launches. Those of one leaf on the same arrays are made once, for all invocations
/// and for as many layouts as the leaf and the arrays last.
struct TableCache {
  Memo<KernelTables> kernels;
  Memo<CopyTable> copies;

  /// Drops those that no launcher holds.
  void trim() {
    kernels.erase_unshared();
    copies.erase_unshared();
  }
};

struct LaunchContext {
  const Program& program;
  const Layout& layout;
  const Storage& storage;
  const Backend& backend;
  KernelModes& modes;
  TableCache& tables;
  bool has_one_worker = false;
  /// They share the binding of a plan, and with one worker the kernels that it stages to the host.
  ThreadPool* helpers = &ThreadPool::serial();
};

Launcher task_launcher(const LaunchContext& context, const Task& task, const Node& node);
/// `message` is the buffer that the node packs or unpacks, if it does.
Launcher transfer_launcher(const LaunchContext& context, const Node& node, std::byte* message);
/// Collects a reduction's partial results from a device, or publishes the result there.
Launcher reduction_launcher(const LaunchContext& context, const Node& node);

/// A flow task's function, with its reductions.
std::function<void(Flow&)> bind_flow(const LaunchContext& context, const Task& task);

/// Runs a staged task's pieces, without its transfers, on arrays that are bound only then. It takes
/// a binding for each parameter.
using StagedLauncher = std::function<void(const Step&, const Lane&, const detail::Binding*)>;
StagedLauncher staged_launcher(const LaunchContext& context, const Task& task, const Node& node);
/// An array as a use sees it: without a stride along the axes of its `flat_reach`.
detail::Binding as_seen_by(const Use& use, const Program& program, detail::Binding array);
/// Binds what is not on blocks, a reduction or a replica, for a task that runs on `device`.
detail::Binding bind_shared(const LaunchContext& context, const Task& task, const Use& use,
                            int side, int device);

}  // namespace selvage
