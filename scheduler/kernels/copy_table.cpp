#include "scheduler/kernels/copy_table.hpp"

#include <selvage/detail/queue.hpp>

#include <utility>

namespace selvage {
namespace {

using detail::Copy;
using detail::Scalar;

constexpr std::int64_t chunk_threads = 64;
constexpr std::int64_t points_per_thread = 4;
constexpr std::int64_t chunk_points = chunk_threads * points_per_thread;

/// Calls `work.run<T>(copy)` with the copy's type.
template <class Work>
constexpr void with_type(const Copy& copy, const Work& work) {
  if (copy.scalar == Scalar::float64) {
    work.template run<double>(copy);
  } else if (copy.scalar == Scalar::float32) {
    work.template run<float>(copy);
  } else if (copy.scalar == Scalar::int32) {
    work.template run<std::int32_t>(copy);
  } else {
    work.template run<std::int64_t>(copy);
  }
}

struct Rows {
  Box box;

  template <class T>
  constexpr void run(const Copy& copy) const {
    for (int component = 0; component < copy.components; ++component) run<T>(copy, component);
  }

  template <class T>
  constexpr void run(const Copy copy, int component) const {
    const int length = box.extent()[0];
    for (int k = box.lo[2]; k < box.hi[2]; ++k) {
      const T* from = copy.from.at<T>({box.lo[0], box.lo[1], k}) + component * copy.from.component;
      T* to = copy.to.at<T>({box.lo[0], box.lo[1], k}) + component * copy.to.component;
      for (std::int64_t j = 0; j < box.extent()[1]; ++j) {
        for (int i = 0; i < length; ++i) {
          to[j * copy.to.row + i] = copy.mapped(from[j * copy.from.row + i]);
        }
      }
    }
  }
};

/// A device's thread takes the components of its points one after the other, and waits for each.
std::vector<Copy> with_long_arrays_split(std::vector<Copy> copies) {
  constexpr int most_components = 6;
  if (std::ranges::all_of(copies,
                          [](const Copy& copy) { return copy.components <= most_components; }))
    return copies;
  std::vector<Copy> split;
  split.reserve(copies.size());
  for (Copy copy : copies) {
    const int parts = copy.components > most_components ? std::exchange(copy.components, 1) : 1;
    for (int n = 0; n < parts; ++n) {
      split.push_back(copy);
      for (detail::Binding* array : {&copy.from, &copy.to})
        array->data =
            static_cast<std::byte*>(array->data) + array->component * bytes_of(copy.scalar);
    }
  }
  return split;
}

struct HostCopies {
  const Copy* copies;
  void operator()(int index) const { with_type(copies[index], Rows{copies[index].box}); }
};

#ifdef SELVAGE_HAS_DEVICE
/// A thread loads all its points before it stores any, so that it waits for them together.
struct SomePoints {
  std::int64_t first;

  template <class T>
  constexpr void run(const Copy& copy) const {
    const Int3 extent = copy.box.extent();
    const std::int64_t volume = copy.box.volume();
    const T* from[points_per_thread] = {};
    T* to[points_per_thread] = {};
    SELVAGE_UNROLL
    for (int n = 0; n < points_per_thread; ++n) {
      const std::int64_t point = first + n * chunk_threads;
      if (point >= volume) break;
      const Int3 index =
          copy.box.lo + (volume >> 32 == 0 ? position_of<unsigned>(point, extent)
                                           : position_of<std::int64_t>(point, extent));
      from[n] = copy.from.at<T>(index);
      to[n] = copy.to.at<T>(index);
    }
    for (int component = 0; component < copy.components; ++component) {
      T values[points_per_thread] = {};
      SELVAGE_UNROLL
      for (int n = 0; n < points_per_thread; ++n) {
        if (to[n] != nullptr) values[n] = from[n][component * copy.from.component];
      }
      SELVAGE_UNROLL
      for (int n = 0; n < points_per_thread; ++n) {
        if (to[n] != nullptr) to[n][component * copy.to.component] = copy.mapped(values[n]);
      }
    }
  }

  /// A GPU divides 32 bits several times as fast as 64.
  template <class Integer>
  static constexpr Int3 position_of(std::int64_t point, Int3 extent) {
    const auto number = static_cast<Integer>(point);
    const Integer row = number / static_cast<Integer>(extent[0]);
    const Integer plane = row / static_cast<Integer>(extent[1]);
    return {static_cast<int>(number - row * extent[0]), static_cast<int>(row - plane * extent[1]),
            static_cast<int>(plane)};
  }
};

struct DeviceCopies {
  const Copy* copies;
  const std::int64_t* first_chunks;
  const int* copy_of_chunk;
  std::int64_t skipped_chunks;

  SELVAGE_DEVICE_FUNCTION void operator()(unsigned thread) const {
    const std::int64_t chunk = skipped_chunks + thread / chunk_threads;
    const int number = copy_of_chunk[chunk];
    const Copy copy = copies[number];
    with_type(copy,
              SomePoints{(chunk - first_chunks[number]) * chunk_points + thread % chunk_threads});
  }
};
#endif

}  // namespace

void detail::run_copies(std::span<const Copy> copies, const Box& window) {
  for (const Copy& copy : copies) {
    if (copy.box.overlaps(window)) with_type(copy, Rows{copy.box & window});
  }
}

CopyTable::CopyTable(std::vector<Copy> copies, const Backend& backend, int device)
    : copies_(std::move(copies)), first_chunks_{0} {
  if (copies_.empty() || device == host) return;
  copies_ = with_long_arrays_split(std::move(copies_));
  first_chunks_.reserve(copies_.size() + 1);
  for (const Copy& copy : copies_) {
    first_chunks_.push_back(first_chunks_.back() + (copy.box.volume() - 1) / chunk_points + 1);
  }
  std::vector<int> owners;
  for (int copy = 0; copy < std::ssize(copies_); ++copy)
    owners.resize(first_chunks_[copy + 1], copy);
  copy_of_chunk_ = backend.mirror(device, owners);
  mirrored_copies_ = backend.mirror(device, copies_);
  mirrored_chunks_ = backend.mirror(device, first_chunks_);
}

void CopyTable::launch(Queue& queue) const {
  static const std::string label = "copy ghosts";
  if (copies_.empty()) return;
  const int count = static_cast<int>(copies_.size());
  if (queue.emulate) {
    const detail::SweepPiece all{.box = {}, .copy_count = count};
    queue.launch_emulated({&label, &queue, {}, {&all, 1}, nullptr, copies_.data()}, 0,
                          [count](const detail::Sweep& sweep) {
                            for (int n = 0; n < count; ++n) HostCopies{sweep.copies}(n);
                          });
    return;
  }
#ifdef SELVAGE_HAS_DEVICE
  constexpr std::int64_t most_chunks = 1 << 22;  // keeps thread numbers within 32 bits
  for (std::int64_t done = 0; queue.device && done < first_chunks_.back(); done += most_chunks) {
    const std::int64_t chunks = std::min(first_chunks_.back() - done, most_chunks);
    queue.for_each_on_device(
        label, static_cast<unsigned>(chunks * chunk_threads),
        DeviceCopies{mirrored_copies_.get(), mirrored_chunks_.get(), copy_of_chunk_.get(), done});
  }
  if (queue.device) return;
#endif
  queue.launch_on_host(label, count, HostCopies{copies_.data()});
}

}  // namespace selvage
