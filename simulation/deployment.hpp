// Gives every block of every rank its home: a device, the cores, or the host's memory.
#pragma once

#include "layout.hpp"
#include "program.hpp"

namespace selvage {

/// What one rank has to offer.
struct Offer {
  int devices = 0;
  double host_share = 0;
};

struct DeviceLimit {
  std::optional<std::int64_t> bytes;  ///< On each device.
  bool emulated = false;
};

struct Deployment {
  std::vector<Block> blocks;
  std::int64_t streamed_bytes;  ///< For `Target`.
};

/// A device keeps what fits within its limit, beside a pool through which it streams the rest.
Deployment deploy(const Program& program, const std::vector<Offer>& offers,
                  const DeviceLimit& limit);

/// Where one rank's cells are.
struct Census {
  std::int64_t patches = 0;
  std::int64_t cells = 0;
  std::int64_t host_cells = 0;
  std::int64_t streamed_cells = 0;

  double host_share() const { return share_of(host_cells); }
  double streamed_share() const { return share_of(streamed_cells); }

 private:
  double share_of(std::int64_t part) const {
    return cells == 0 ? 0 : static_cast<double>(part) / static_cast<double>(cells);
  }
};
Census census_of(const Layout& layout, int rank);

}  // namespace selvage
