#include "simulation/resources/device_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "core/parallel/mpi_gpu_support.hpp"
#include "scheduler/backend/backend.hpp"
#include "scheduler/backend/gpu_map.hpp"
#include "simulation/setup/collective_setup.hpp"
#include "simulation/setup/console.hpp"

namespace selvage {
namespace {

using Kind = DeviceRequest::Kind;

constexpr std::string_view one_gpu_each =
    "a rank drives one GPU with {}, on the device in Kokkos alone. Start one rank for each GPU, "
    "as in mpirun -np {}";

bool is_emulated(const DeviceRequest& request) {
  return request.kind == Kind::emulated || request.kind == Kind::cacheless;
}

std::vector<std::string> addresses_of_gpus(const DeviceRequest& request, bool check_only) {
  try {
    return Backend::visible_gpus();
  } catch (const std::runtime_error&) {
    if (!check_only) throw;
  }
  std::vector<std::string> imagined(1);
  for (const int gpu : request.gpus) {
    while (std::ssize(imagined) <= gpu) imagined.push_back(std::to_string(imagined.size()));
  }
  return imagined;
}

/// The ordinals that this rank may choose from.
std::vector<int> candidates_of(const DeviceRequest& request, int visible) {
  if (request.kind != Kind::all && !Backend::has_gpus()) {
    throw InputError(
        "--devices asks for a GPU, and this build has no GPU backend. Use the cuda preset, or "
        "--devices emulated:N.");
  }
  for (const int gpu : request.gpus) {
    if (gpu < visible) continue;
    throw InputError(fmt::format("--devices names GPU {}, but this rank sees {}, counted from 0.",
                                 gpu, count_of(visible, "GPU")));
  }
  if (request.kind == Kind::listed) return request.gpus;
  std::vector<int> all(visible);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::vector<GpuView> views_of_node(const GpuView& own, const Communicator& node) {
  std::string text;
  for (const VisibleGpu& gpu : own) {
    text += fmt::format("@{} {:d} {:d} ", gpu.address, gpu.is_near, gpu.is_taken);
  }
  std::vector<GpuView> views;
  for (const std::string& each : node.gather_all(text)) {
    GpuView& view = views.emplace_back();
    std::istringstream words(each);
    for (VisibleGpu gpu{}; words >> gpu.address >> gpu.is_near >> gpu.is_taken;)
      view.push_back(gpu);
  }
  return views;
}

/// Ranks that want none take part too.
void take_gpus(const DeviceOptions& options, const Placement& placement, bool check_only,
               const Communicator& ranks, DeviceSet& device_set) {
  const DeviceRequest& request = options.request;
  std::vector<int> candidates;
  GpuView view;
  run_collectively(ranks, [&] {
    if (request.kind == Kind::none || is_emulated(request)) return;
    const std::vector<std::string> addresses = addresses_of_gpus(request, check_only);
    candidates = candidates_of(request, static_cast<int>(addresses.size()));
    for (const int gpu : candidates) {
      view.push_back(
          {addresses[gpu], placement.is_near(addresses[gpu]), gpu == options.gpu_before_mpi});
    }
  });
  if (!Backend::has_gpus()) return;
  const Communicator node = ranks.node();
  const std::vector<GpuView> views = views_of_node(view, node);
  const auto choose = [&](bool several) {
    return choose_gpus(views, node.rank(), launchers_local_rank(), several);
  };
  std::vector<int> share = choose(request.kind != Kind::logical);
  run_collectively(ranks, [&] {
    if (share.size() <= 1 || Backend::drives_several_gpus()) return;
    const std::string advice = fmt::format(one_gpu_each, Backend::name(), candidates.size());
    if (request.kind == Kind::listed) throw InputError("--devices: " + advice + ".");
    device_set.notices.push_back(advice + ".");
    share = choose(false);
  });
  for (const int place : share) {
    device_set.gpus.insert(device_set.gpus.end(), std::max(request.count, 1), candidates[place]);
    if (!check_only) device_set.addresses += view[place].address + " ";
  }
  device_set.gpus_on_node = std::max(placement.gpus_on_node(), static_cast<int>(view.size()));
}

}  // namespace

void take_gpu_before_mpi(DeviceOptions& options) {
  const std::optional<LocalRank> launched = launchers_local_rank();
  const DeviceRequest& request = options.request;
  if (!Backend::has_gpus() || !launched || request.kind == Kind::none || is_emulated(request))
    return;
  // The input, which might need them, is not known yet. But a shared GPU has too few for all.
  if (launched->size <= Placement::count_gpus()) Backend::ask_for_many_streams();
  std::vector<std::string> addresses;
  std::vector<int> candidates;
  try {
    addresses = Backend::visible_gpus();
    candidates = candidates_of(request, static_cast<int>(addresses.size()));
  } catch (const std::runtime_error&) {
    return;  // All ranks will meet that again, and report it together.
  }
  const std::vector<bool> near = Placement::are_near_mask(addresses);
  GpuView view;
  for (const int gpu : candidates) view.push_back({addresses[gpu], near[gpu]});
  const bool needs_gpu = options.gpu_aware_mpi.value_or(false) ||
                         is_switched_to_gpus(MpiProbes::of_this_library(Backend::gpu_vendor()));
  if (const std::optional<int> place = gpu_before_mpi(view, launched->rank, needs_gpu)) {
    options.gpu_before_mpi = candidates[*place];
    Backend::select_gpu(candidates[*place]);
  }
}

DeviceSet choose_device_set(const DeviceOptions& options, const Placement& placement,
                            bool check_only, const Communicator& ranks) {
  DeviceSet device_set;
  if (is_emulated(options.request)) device_set.emulated = options.request.count;
  take_gpus(options, placement, check_only, ranks, device_set);
  if (options.gpu_aware_mpi) {
    device_set.gpu_aware_mpi = *options.gpu_aware_mpi;
  } else if (!device_set.gpus.empty() && ranks.size() > 1) {
    device_set.gpu_aware_mpi = is_gpu_aware(MpiProbes::of_this_library(Backend::gpu_vendor()));
  }

  const auto notice_if = [&](bool is_given, std::string_view what, int least_devices) {
    if (!is_given || device_set.devices() >= least_devices) return;
    device_set.notices.push_back(fmt::format("{} has no effect: this rank has {}.", what,
                                             count_of(device_set.devices(), "device")));
  };
  notice_if(options.policy.has_value(), "the device policy", 2);
  notice_if(options.memory.has_value(), "--device-memory", 1);
  notice_if(options.host_share.has_value(), "the cores' share", 1);
  notice_if(options.gpu_aware_mpi.has_value(), "--gpu-aware-mpi", 1);
  notice_if(options.synchronous, "--offload", 1);
  return device_set;
}

std::map<std::string, int> users_by_gpu(const std::vector<std::string>& addresses) {
  std::map<std::string, int> users;
  for (const std::string& of_rank : addresses) {
    std::istringstream words(of_rank);
    for (std::string address; words >> address;) ++users[address];
  }
  return users;
}

std::string sharing_warning(const std::vector<std::string>& addresses, int gpus_on_node) {
  const std::map<std::string, int> users = users_by_gpu(addresses);
  if (std::all_of(users.begin(), users.end(), [](auto& gpu) { return gpu.second == 1; })) return "";
  const std::int64_t idle = gpus_on_node - std::ssize(users);
  if (idle <= 0) {
    return "some ranks share a GPU, and will take turns on it. One rank for each GPU is faster.";
  }
  return fmt::format(
      "some ranks share a GPU, while their node has {} that none of them uses. Check --devices and "
      "CUDA_VISIBLE_DEVICES.",
      count_of(idle, "GPU"));
}

}  // namespace selvage
