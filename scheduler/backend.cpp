#include "backend.hpp"

#include <sys/mman.h>
#include <selvage/detail/queue.hpp>

#include <cstring>

#include "kokkos_memory.hpp"

#ifdef SELVAGE_BACKEND_CUDA
#include "cuda_device.hpp"
#endif
#ifdef SELVAGE_BACKEND_OPENMP
#include <omp.h>
#endif

namespace selvage {
namespace {

void start_kokkos(int threads, int gpu) {
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  settings.set_num_threads(threads).set_disable_warnings(true);
  if (Backend::has_gpus()) settings.set_device_id(gpu);
#else
  Kokkos::InitArguments settings(threads, -1, Backend::has_gpus() ? gpu : -1, true);
#endif
  Kokkos::initialize(settings);
}

/// A stencil strides over planes, and so misses the TLB often unless its pages are large.
void ask_for_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (std::align(huge_page, huge_page, data, bytes) != nullptr) {
    madvise(data, bytes / huge_page * huge_page, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace

std::string Backend::name() {
  std::string space = detail::HostSpace::name();
  if (has_gpus()) space = "Cuda";
  return "Kokkos " + std::to_string(KOKKOS_VERSION / 10000) + "." +
         std::to_string(KOKKOS_VERSION / 100 % 100) + " " + space;
}

#ifdef SELVAGE_BACKEND_CUDA
bool Backend::has_gpus() { return true; }
int Backend::visible_gpus() { return count_cuda_devices(); }
#else
bool Backend::has_gpus() { return false; }
int Backend::visible_gpus() { return 0; }
#endif

Target::Processor Backend::processor([[maybe_unused]] bool use_gpu) {
#ifdef SELVAGE_BACKEND_OPENMP
  return Target::Processor::team;
#else
  return use_gpu && has_gpus() ? Target::Processor::device : Target::Processor::cores;
#endif
}

Backend::Backend(const Options& options) : started_here_(!Kokkos::is_initialized()) {
  const bool has_team = processor(options.use_gpu) == Target::Processor::team;
  if (started_here_) start_kokkos(has_team ? options.threads : 1, options.gpu);
#ifdef SELVAGE_BACKEND_OPENMP
  // A user who has told OpenMP where to put its threads knows best.
  if (options.pin_thread && omp_get_proc_bind() == omp_proc_bind_false) {
#pragma omp parallel num_threads(options.threads)
    options.pin_thread(omp_get_thread_num());
  }
#endif
#ifdef SELVAGE_BACKEND_CUDA
  if (options.use_gpu) device_ = make_cuda_device();
#endif
}

Backend::~Backend() {
  device_.reset();
  if (started_here_) Kokkos::finalize();
}

Memory Backend::allocate(const std::string& label, std::int64_t bytes) const {
  if (device_) return device_->allocate(label, bytes);
  Memory memory = allocate_in<Kokkos::HostSpace>(label, bytes);
  ask_for_huge_pages(memory.get(), bytes);
  return memory;
}

Memory Backend::allocate_shared(const std::string& label, std::int64_t bytes) const {
  return device_ ? device_->allocate_pinned(label, bytes) : allocate(label, bytes);
}

void Backend::fill(void* to, std::byte value, std::int64_t bytes) const {
  if (!device_) {
    std::memset(to, static_cast<int>(value), bytes);
    return;
  }
  device_->fill(Device::Stream::bulk, to, value, bytes);
  device_->finish(Device::Stream::bulk);
}

Memory Backend::upload(std::span<const std::byte> bytes) const {
  if (!device_ || bytes.empty()) return {};
  Memory memory = device_->allocate("table", std::ssize(bytes));
  device_->copy(Device::Stream::bulk, memory.get(), bytes.data(), std::ssize(bytes));
  device_->finish(Device::Stream::bulk);
  return memory;
}

std::shared_ptr<Queue> Backend::make_host_queue() {
  auto queue = std::make_shared<Queue>();
#if KOKKOS_VERSION >= 40000 && !defined(SELVAGE_BACKEND_OPENMP)
  // From version 4 on, a kernel locks its instance, so workers that shared one would take turns.
  queue->host = Kokkos::Experimental::partition_space(queue->host, 1, 1).front();
#endif
  return queue;
}

std::int64_t Backend::launches(const Queue& queue) { return queue.launches; }

}  // namespace selvage
