#pragma once

#include <selvage/detail/sweep.hpp>

#include "scheduler/backend/backend.hpp"

namespace selvage {

/// What a device needs in its own memory to run several pieces in one launch.
class PieceTables {
 public:
  PieceTables() = default;
  /// For the host it holds nothing.
  PieceTables(const Backend& backend, int device, const std::vector<detail::SweepPiece>& pieces,
              const std::vector<detail::Binding>& bindings);

  detail::Sweep added_to(detail::Sweep sweep) const {
    sweep.device_pieces = pieces_.get();
    sweep.device_bindings = bindings_.get();
    sweep.device_first_pieces = first_pieces_.get();
    return sweep;
  }

 private:
  std::shared_ptr<const detail::SweepPiece> pieces_;
  std::shared_ptr<const detail::Binding> bindings_;
  std::shared_ptr<const int> first_pieces_;
};

}  // namespace selvage
