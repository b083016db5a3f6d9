#include "scheduler/kernels/piece_tables.hpp"

namespace selvage {

PieceTables::PieceTables(const Backend& backend, int device,
                         const std::vector<detail::SweepPiece>& pieces,
                         const std::vector<detail::Binding>& bindings) {
  if (device == host || pieces.size() == 1) return;
  constexpr unsigned stride = detail::Sweep::groups_per_entry;
  std::vector<int> first;
  for (int piece = 0; piece < std::ssize(pieces); ++piece)
    first.resize((pieces[piece].threads.end_group() + stride - 1) / stride, piece);
  pieces_ = backend.mirror(device, pieces);
  bindings_ = backend.mirror(device, bindings);
  first_pieces_ = backend.mirror(device, first);
}

}  // namespace selvage
