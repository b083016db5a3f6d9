// Chooses how a GPU runs a kernel over pieces, and launches it.
#pragma once

#include <selvage/detail/direct_sweep.hpp>
#include <selvage/detail/queue.hpp>
#include <selvage/detail/shape_trial.hpp>
#include <selvage/detail/shared_pair.hpp>
#include <selvage/detail/tile_sweep.hpp>

#include <algorithm>

namespace selvage::detail {

template <class Kernel, class... Views>
class DirectLaunch {
 public:
  DirectLaunch(const Kernel& kernel, const Sweep& sweep) : kernel_(kernel), sweep_(sweep) {}

  void launch() const {
    if (sweep_.pieces.size() > 1) return launch_table();
    if constexpr (is_light) {
      if (suits_packs()) return launch_packs();
    }
    launch_lone<OnePoint>();
  }

 private:
  static constexpr int arity = sizeof...(Views);
  static constexpr int components = (0 + ... + FieldView<Views>::components);
  /// A thread of such a kernel needs several points to keep enough loads in flight.
  static constexpr bool is_light = !is_heavy<Kernel> && components > 0 && components <= 12 &&
                                   !(FieldView<Views>::is_looped_over || ...);
  static constexpr int width = ((FieldView<Views>::scalar_bytes > 4) || ...) ? 2 : 4;
  /// A smaller piece would leave multiprocessors idle.
  static constexpr std::int64_t least_for_packs = std::int64_t{1} << 17;
  /// A shorter launch cannot be timed well enough.
  static constexpr std::int64_t least_for_trial = std::int64_t{1} << 22;

  const Box& box() const { return sweep_.pieces[0].box; }

  bool suits_packs() const {
    const Binding* array = sweep_.bindings;
    const Int3 first{sweep_.aligned_x, 0, 0};
    return box().volume() >= least_for_packs && box().extent()[0] >= 8 * width &&
           box().volume() > box().extent()[0] && (is_aligned<Views>(*array++, first, width) && ...);
  }

  void launch_packs() const {
    if constexpr (is_pair<Kernel>) {
      launch_pair();
    } else if (box().extent()[2] == 1) {
      launch_lone<ThreadTile<width, 2, 1>>();
    } else {
      launch_best_packs();
    }
  }

  void launch_pair() const {
    if constexpr (can_share<Kernel>) {
      using Shared = SharedPair<Kernel, ThreadTile<width, 1, 8, 80>, 6, Views...>;
      if (Shared::suits(box(), sweep_.aligned_x)) return launch_shared<Shared>();
      launch_lone<OnePoint>();
    } else {
      // The larger the tile, the fewer values of the first step are computed twice.
      launch_lone<std::conditional_t<Kernel::spans_z, ThreadTile<width, 1, 8 / width, 128>,
                                     ThreadTile<width, 8 / width, 1, 128>>>();
    }
  }

  template <class Shared>
  void launch_shared() const {
    const Int3 blocks =
        Tiles::counts(box().extent(), {Shared::lanes * width, Shared::rows, Shared::depth});
    start(Shared{{lone(box().lo), nullptr, sweep_.device_copies, kernel_, sweep_.frame}},
          dim3(blocks[0], blocks[1], blocks[2]), dim3(Shared::lanes, Shared::rows + 2));
  }

  LonePiece<arity> lone(Int3 first) const {
    LonePiece<arity> piece{sweep_.pieces[0], first, {}};
    [[maybe_unused]] int n = 0;
    ((piece.views[n] = FieldView<Views>::centred(sweep_.bindings[n], first), ++n), ...);
    return piece;
  }

  void launch_best_packs() const {
    // Taller tiles suit stencils with corners and sums, and single points those with wide halos. A
    // chain needs more registers near walls than elsewhere, and may do better to spill those.
    using Other = std::conditional_t<recomputes<Kernel>, ThreadTile<width, 1, 2, 64>,
                                     ThreadTile<width, 1, 4>>;
    constexpr bool has_other = recomputes<Kernel> || (width == 2 && components <= 3);
    const auto launch = [this](int shape) {
      if (shape == 0) return launch_lone<ThreadTile<width, 1, 2>>();
      if constexpr (has_other) {
        if (shape == 2) return launch_lone<Other>();
      }
      launch_lone<OnePoint>();
    };
    if (sweep_.trial == nullptr || box().volume() < least_for_trial) return launch(0);
    sweep_.trial->launch(has_other ? 3 : 2, box().volume(), launch);
  }

  template <class Tile>
  void launch_lone() const {
    using Direct = DirectSweep<Kernel, Tile, LonePiece<arity>, Views...>;
    const int threads = Tile::points > 1 ? 128 : Direct::most_threads;
    // Fewer warps then meet an x wall, and the terms of a warp's sum lie closer together.
    constexpr bool is_compact = Tile::points > 1 && (recomputes<Kernel> || reduces<Views...>);
    constexpr BlockShape form = is_compact                       ? BlockShape::half_rows
                                : Tile::points == 1 && !is_light ? BlockShape::one_row
                                                                 : BlockShape::rows;
    const auto [first, block, blocks] =
        shape_launch(box(), sweep_.aligned_x, Tile::extent(), threads, form);
    for (int z = 0; z < blocks[2]; z += most_blocks) {
      for (int y = 0; y < blocks[1]; y += most_blocks) {
        const Int3 skipped{0, y * block[1] * Tile::extent()[1], z * block[2] * Tile::extent()[2]};
        const Direct direct{lone(first + skipped), sweep_.clock, sweep_.device_copies, kernel_,
                            sweep_.frame};
        start(direct,
              dim3(blocks[0], std::min(blocks[1] - y, most_blocks),
                   std::min(blocks[2] - z, most_blocks)),
              dim3(block[0], block[1], block[2]));
      }
    }
  }

  void launch_table() const {
    using Tile = std::conditional_t<is_light, ThreadTile<1, 1, ThreadMap::column_depth>, OnePoint>;
    const DirectSweep<Kernel, Tile, PieceTable<arity>, Views...> direct{
        {sweep_.device_pieces, sweep_.device_bindings, sweep_.device_first_pieces},
        sweep_.clock,
        sweep_.device_copies,
        kernel_,
        sweep_.frame};
    const ThreadMap& last = sweep_.pieces.back().threads;
    start(direct, dim3(last.end_group(), is_light ? 1 : last.depth()), ThreadMap::group_size);
  }

  template <class Direct>
  void start(const Direct& direct, dim3 blocks, dim3 threads) const {
    sweep_.queue->launch_plain(*sweep_.label, [&](cudaStream_t stream) {
      direct_sweep<<<blocks, threads, 0, stream>>>(direct);
    });
  }

  const Kernel& kernel_;
  const Sweep& sweep_;
};

template <class... Views, class Kernel>
void sweep_directly(const Kernel& kernel, const Sweep& sweep) {
  DirectLaunch<Kernel, Views...>(kernel, sweep).launch();
}

template <class... Views, class Kernel>
void sweep_on_device(const Kernel& kernel, const Sweep& sweep) {
  if (sweep.pieces[0].tiles != nullptr) return sweep_tiles_on_device<Views...>(kernel, sweep);
  sweep_directly<Views...>(kernel, sweep);
}

}  // namespace selvage::detail
