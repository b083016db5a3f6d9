// Launches a body through Kokkos alone, on whichever backend is its default.
#pragma once

#include <Kokkos_Core.hpp>
#include <selvage/detail/thread_grid.hpp>

#include <algorithm>
#include <mutex>

namespace selvage::detail {

using DeviceSpace = Kokkos::DefaultExecutionSpace;

/// A flat range with a 32-bit index is twice as fast as MDRangePolicy.
template <class Body>
struct FlatLaunch {
  Body body;
  Int3 size;
  Divisor by_block;
  BoxNumbering threads;
  BoxNumbering blocks;
  unsigned first_block;

  SELVAGE_DEVICE_FUNCTION void operator()(unsigned number) const {
    const unsigned block = by_block.divide(number);
    body.run(Thread{blocks[first_block + block], threads[number - block * by_block.value()], size});
  }
};

struct KokkosTeam : Thread {
  using Member = Kokkos::TeamPolicy<DeviceSpace>::member_type;
  const Member& member;
  std::byte* memory;

  SELVAGE_DEVICE_FUNCTION std::byte* scratch() const { return memory; }
  SELVAGE_DEVICE_FUNCTION void barrier() const { member.team_barrier(); }
};

template <class Body>
struct TeamLaunch {
  static constexpr int alignment = 16;
  Body body;
  BoxNumbering blocks;
  int scratch_bytes;

  SELVAGE_DEVICE_FUNCTION void operator()(const KokkosTeam::Member& member) const {
    auto* memory = static_cast<std::byte*>(member.team_shmem().get_shmem(scratch_bytes));
    memory += -reinterpret_cast<std::uintptr_t>(memory) % alignment;
    const Thread thread{
        blocks[member.league_rank()], {member.team_rank(), 0, 0}, {member.team_size(), 1, 1}};
    body.run_team(KokkosTeam{thread, member, memory});
  }
};

class DeviceLauncher {
 public:
  /// Otherwise a team has one thread.
  static constexpr bool has_wide_teams =
      !std::is_same_v<DeviceSpace, Kokkos::DefaultHostExecutionSpace>;
  static constexpr unsigned most_merged_bytes = 0;

  /// All of a process's launches go to one instance, which takes them from one thread at a time.
  static std::unique_lock<std::mutex> take_turn() {
    static std::mutex launching;
    return std::unique_lock(launching);
  }

  template <class Body>
  void launch(const std::string& label, const ThreadGrid& grid, const Body& body) const {
    const auto turn = take_turn();
    const std::int64_t blocks = Box{{}, grid.blocks}.volume();
    if constexpr (TeamBody<Body>) {
      const int bytes = grid.scratch_bytes + TeamLaunch<Body>::alignment;
      Kokkos::TeamPolicy<DeviceSpace, AsParameters, Bounds<Body>> policy(
          space_, static_cast<int>(blocks), has_wide_teams ? grid.block[0] : 1);
      policy.set_scratch_size(0, Kokkos::PerTeam(bytes));
      Kokkos::parallel_for(label, policy, TeamLaunch<Body>{body, BoxNumbering(grid.blocks), bytes});
    } else {
      using Policy =
          Kokkos::RangePolicy<DeviceSpace, Kokkos::IndexType<unsigned>, AsParameters, Bounds<Body>>;
      const auto threads = static_cast<unsigned>(Box{{}, grid.block}.volume());
      const std::int64_t most_blocks = (1 << 30) / threads;
      for (std::int64_t first = 0; first < blocks; first += most_blocks) {
        const auto count = static_cast<unsigned>(std::min(blocks - first, most_blocks)) * threads;
        Kokkos::parallel_for(
            label, Policy(space_, 0, count),
            FlatLaunch<Body>{body, grid.block, Divisor(threads), BoxNumbering(grid.block),
                             BoxNumbering(grid.blocks), static_cast<unsigned>(first)});
      }
    }
  }

 private:
  /// Without the hint, a functor could go through constant memory and make the host wait.
  using AsParameters = Kokkos::Experimental::WorkItemProperty::HintLightWeight_t;
  template <class Body>
  using Bounds =
      Kokkos::LaunchBounds<Body::most_threads, occupancy_hint(Body::most_threads, Body::registers)>;

  DeviceSpace space_;
};

}  // namespace selvage::detail
