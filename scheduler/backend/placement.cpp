#include "scheduler/backend/placement.hpp"

#include <dlfcn.h>
#include <hwloc.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "core/system/cgroups.hpp"
#include "scheduler/backend/backend.hpp"

namespace selvage {
namespace {

/// Any library may have brought OpenMP into the process.
template <class Function>
Function* openmp_function(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_DEFAULT, name));
}

/// Under OMP_PROC_BIND, libgomp binds the first thread as soon as it is loaded. Only its places
/// still tell what the launcher allowed. Returns false if OpenMP binds nothing.
bool add_openmp_places(hwloc_bitmap_t mask) {
  const auto binding = openmp_function<int()>("omp_get_proc_bind");
  if (binding == nullptr || binding() == 0) return false;
  for (int place = 0; place < openmp_function<int()>("omp_get_num_places")(); ++place) {
    std::vector<int> processors(openmp_function<int(int)>("omp_get_place_num_procs")(place));
    openmp_function<void(int, int*)>("omp_get_place_proc_ids")(place, processors.data());
    for (const int processor : processors) hwloc_bitmap_set(mask, processor);
  }
  return true;
}

/// A job may see many cores but get the time of a few, which the ranks in its cgroup share.
double granted_cores(const Communicator& node) {
  const std::vector<CpuQuota> quotas = cpu_quotas();
  std::string own = " ";
  for (const CpuQuota& quota : quotas) own += quota.identity + ' ';
  const std::vector<std::string> of_ranks = node.gather_all(own);
  double cores = std::numeric_limits<double>::infinity();
  for (const CpuQuota& quota : quotas) {
    const auto sharers = std::ranges::count_if(of_ranks, [&](const std::string& its) {
      return its.find(' ' + quota.identity + ' ') != std::string::npos;
    });
    cores = std::min(cores, std::ceil(quota.cores / static_cast<double>(sharers)));
  }
  return cores;
}

}  // namespace

struct Placement::Topology {
  explicit Topology(bool finds_gpus) {
    const auto filter = finds_gpus ? HWLOC_TYPE_FILTER_KEEP_IMPORTANT : HWLOC_TYPE_FILTER_KEEP_NONE;
    if (hwloc_topology_init(&machine) != 0 ||
        hwloc_topology_set_type_filter(machine, HWLOC_OBJ_PCI_DEVICE, filter) != 0 ||
        hwloc_topology_load(machine) != 0) {
      throw std::runtime_error("hwloc cannot read this machine's topology.");
    }
    if (hwloc_get_cpubind(machine, allowed, HWLOC_CPUBIND_PROCESS) != 0) hwloc_bitmap_fill(allowed);
    openmp_binds = add_openmp_places(allowed);
    hwloc_bitmap_and(allowed, allowed, hwloc_topology_get_allowed_cpuset(machine));
    const int depth = hwloc_get_type_or_below_depth(machine, HWLOC_OBJ_CORE);
    for (unsigned n = 0; n < hwloc_get_nbobjs_by_depth(machine, depth); ++n) {
      hwloc_const_cpuset_t core = hwloc_get_obj_by_depth(machine, depth, n)->cpuset;
      if (hwloc_bitmap_intersects(core, allowed) != 0) cores.push_back(core);
    }
  }
  Topology(const Topology&) = delete;
  Topology& operator=(const Topology&) = delete;
  ~Topology() {
    hwloc_bitmap_free(allowed);
    hwloc_topology_destroy(machine);
  }

  bool is_near(const std::string& address, hwloc_const_cpuset_t processors) const {
    hwloc_obj_t device = hwloc_get_pcidev_by_busidstring(machine, address.c_str());
    if (device == nullptr) return true;
    return hwloc_bitmap_intersects(hwloc_get_non_io_ancestor_obj(machine, device)->cpuset,
                                   processors) != 0;
  }

  int gpus() const {
    const std::map<std::string, unsigned> vendors{
        {"cuda", 0x10de}, {"rocm", 0x1002}, {"ze", 0x8086}};
    constexpr unsigned display_class = 0x03;
    constexpr unsigned accelerator_class = 0x12;
    const unsigned vendor = vendors.at(Backend::gpu_vendor());
    int count = 0;
    for (hwloc_obj_t device = hwloc_get_next_pcidev(machine, nullptr); device != nullptr;
         device = hwloc_get_next_pcidev(machine, device)) {
      const auto& pci = device->attr->pcidev;
      const unsigned its_class = pci.class_id >> 8;
      if (pci.vendor_id == vendor && (its_class == display_class || its_class == accelerator_class))
        ++count;
    }
    return count;
  }

  hwloc_topology_t machine = nullptr;
  bool openmp_binds = false;
  hwloc_bitmap_t allowed = hwloc_bitmap_alloc();
  std::vector<hwloc_const_cpuset_t> cores;  // within the mask; neighbours share caches
};

Placement::Placement(const Communicator& ranks, bool finds_gpus)
    : topology_(std::make_unique<Topology>(finds_gpus)) {
  mask_.resize(hwloc_bitmap_list_snprintf(nullptr, 0, topology_->allowed));
  hwloc_bitmap_list_snprintf(mask_.data(), mask_.size() + 1, topology_->allowed);

  const Communicator node = ranks.node();
  const std::vector<std::string> masks = node.gather_all(mask_);
  const auto sharers = std::count(masks.begin(), masks.end(), mask_);
  const auto before = std::count(masks.begin(), masks.begin() + node.rank(), mask_);
  cores_ = static_cast<int>(std::ssize(topology_->cores) / sharers);
  first_core_ = static_cast<int>(before) * cores_;
  share_ = static_cast<int>(std::max(std::min<double>(cores_, granted_cores(node)), 1.0));
  // A user who has placed the team knows best, but ranks with one mask would all get its first
  // cores.
  leaves_pinning_to_openmp_ = topology_->openmp_binds && Backend::has_team() && sharers == 1;
  if (!leaves_pinning_to_openmp_) release_from_openmp();
}

Placement::~Placement() = default;

void Placement::release_from_openmp() const {
  if (!topology_->openmp_binds) return;
  hwloc_set_cpubind(topology_->machine, topology_->allowed, HWLOC_CPUBIND_THREAD);
}

void Placement::pin(int thread, int threads) const {
  if (leaves_pinning_to_openmp_) return;
  if (threads != cores_) {
    release_from_openmp();
    return;
  }
  const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> core(hwloc_bitmap_alloc(),
                                                                           hwloc_bitmap_free);
  hwloc_bitmap_and(core.get(), topology_->cores[first_core_ + thread], topology_->allowed);
  // Where binding is forbidden, the thread still runs within the mask.
  hwloc_set_cpubind(topology_->machine, core.get(), HWLOC_CPUBIND_THREAD);
}

std::int64_t Placement::cache_bytes() const {
  constexpr std::int64_t usual_share = std::int64_t{2} << 20;
  std::int64_t of_a_core = usual_share;
  hwloc_topology_t machine = topology_->machine;
  for (hwloc_obj_t part = hwloc_get_obj_covering_cpuset(machine, topology_->cores.at(first_core_));
       part != nullptr; part = part->parent) {
    if (hwloc_obj_type_is_dcache(part->type) == 0 || part->attr->cache.size == 0) continue;
    const int sharers =
        hwloc_get_nbobjs_inside_cpuset_by_type(machine, part->cpuset, HWLOC_OBJ_CORE);
    of_a_core = static_cast<std::int64_t>(part->attr->cache.size) / std::max(sharers, 1);
  }
  // A virtual machine sees the whole of a cache that it shares with others.
  return std::min(of_a_core, 2 * usual_share);
}

bool Placement::is_near(const std::string& address) const {
  // Ranks that share a mask each take a stretch of it.
  return topology_->is_near(address,
                            cores_ > 0 ? topology_->cores[first_core_] : topology_->allowed);
}

std::vector<bool> Placement::are_near_mask(const std::vector<std::string>& addresses) {
  std::vector<bool> near(addresses.size(), true);
  if (addresses.size() == 1) return near;
  const Topology topology(true);
  for (std::size_t n = 0; n < near.size(); ++n) {
    near[n] = topology.is_near(addresses[n], topology.allowed);
  }
  return near;
}

int Placement::gpus_on_node() const { return topology_->gpus(); }

int Placement::count_gpus() { return Topology(true).gpus(); }

}  // namespace selvage
