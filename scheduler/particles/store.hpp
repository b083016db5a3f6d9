#pragma once

#include "core/parallel/communicator.hpp"
#include "scheduler/particles/block_particles.hpp"
#include "scheduler/particles/router.hpp"

namespace selvage::particles {

/// One rank's particles, and their relocation between two steps. No job may be running during any
/// call.
class Store {
 public:
  /// A step that has ended, or for step 0 one that is about to begin.
  struct Occasion {
    detail::Frame frame;
    bool has_births;
    const Communicator& ranks;
    int tag;  ///< Not that of the relocation before.
    /// Calls its argument until that returns true.
    std::function<void(const std::function<bool()>&)> wait_for;
  };

  /// Over all ranks.
  struct Outcome {
    std::int64_t outside = 0;  ///< The particles that have left the domain.
    std::string failure;       ///< Unless it is empty, the store is of no further use.
  };

  Store(const Program& program, const Layout& layout, int rank, const Backend& backend);

  const BlockParticles& on(int set, int block) const { return sets_[set].blocks.at(block); }
  detail::Binding binding(int slot, int block) const;
  const RowFormat& format(int set) const { return sets_[set].router.format(); }
  /// This rank's, without ghosts.
  std::int64_t count(int set) const;

  /// Takes particles that may belong anywhere. The next relocation brings them there.
  void admit(int set, std::span<const RowWord> rows);
  /// Gives up all the particles of a set.
  Rows take_all(int set, std::int64_t step);
  /// Moves each particle to the block that holds its position, and renews the ghosts. All ranks
  /// call it together.
  Outcome relocate(const Occasion& occasion);

 private:
  struct Set {
    Router router;
    Router::Outbox outbox = {};
    std::map<int, BlockParticles> blocks = {};
  };

  void create_particles(int set, const Source& source, const detail::Frame& frame);
  void deliver(int set, std::int64_t step, std::size_t least_words);
  std::vector<std::int64_t> exchange(const Occasion& occasion);
  std::string first_failure(const Occasion& occasion) const;

  const Program* program_;
  const Layout* layout_;
  std::vector<Set> sets_;
};

}  // namespace selvage::particles
