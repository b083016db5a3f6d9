// For the test programs that run on every rank of an MPI job.
#pragma once

#include "core/parallel/communicator.hpp"
#include "scheduler/backend/backend.hpp"

namespace selvage::test {

/// It lasts as long as the test program.
const Communicator& world();
#ifdef SELVAGE_DEVICE_KOKKOS
inline constexpr bool devices_replay = false;
#else
inline constexpr bool devices_replay = true;
#endif

/// So many devices: logical ones on this rank's GPU where the build has one, or else emulated.
Backend::Options devices_of_the_build(int count);

}  // namespace selvage::test
