// Gives every block of every rank its home: a device, the cores, or the host's memory.
#pragma once

#include "layout.hpp"
#include "program.hpp"

namespace selvage {

/// What one rank has to offer.
struct Offer {
  int devices = 0;
  double host_share = 0;
  std::optional<std::int64_t> cap = std::nullopt;  ///< On each device.
  bool emulated = false;
};

/// A device keeps what fits within its cap, beside a pool through which it streams the rest. Every
/// rank must be given the same offers, since each works out its neighbours' blocks too.
std::vector<Block> deploy(const Program& program, const std::vector<Offer>& offers);
/// For `Target`.
std::int64_t streamed_piece_bytes(const Program& program, const Offer& offer);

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
