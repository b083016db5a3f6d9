// The nodes of a plan that compute or copy, bound to memory. Old and new swap every step, so each
// is bound twice, once, and a step only picks its side.
#pragma once

#include "job_graph.hpp"
#include "storage.hpp"

namespace selvage {

/// Where work goes: a worker's own queue, or a stream of the device.
struct Lane {
  Queue* queue;
  void* stream = nullptr;
};

using Launcher = std::function<void(const Step&, const Lane&)>;

struct LaunchContext {
  const Program& program;
  const Layout& layout;
  const Storage& storage;
  const Backend& backend;
};

Launcher kernel_launcher(const LaunchContext& context, const Task& task, const Node& node);
Launcher general_launcher(const LaunchContext& context, const Task& task, const Node& node);
/// `message` is the buffer that the node packs or unpacks, if it does.
Launcher transfer_launcher(const LaunchContext& context, const Node& node, std::byte* message);

}  // namespace selvage
