#pragma once

#include <mutex>

#include "core/parallel/communicator.hpp"
#include "scheduler/particles/block_particles.hpp"
#include "scheduler/particles/router.hpp"

namespace selvage::particles {

/// One rank's particles, and their relocation between two steps. No job may be running during any
/// call but `run_source`.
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
  /// This rank's, on all the input's levels.
  const std::vector<int>& blocks() const { return blocks_; }
  detail::Binding binding(int slot, int block) const;
  const RowFormat& format(int set) const { return sets_[set].router.format(); }
  /// This rank's, without ghosts.
  std::int64_t count(int set) const;

  /// Takes particles that may belong anywhere. The next relocation brings them there.
  void admit(int set, std::span<const RowWord> rows);
  /// Calls the source of a task for these cells, and keeps the new particles for the next
  /// relocation. Jobs may do so at the same time. Without `checkers`, access is not checked.
  void run_source(const Task& task, std::span<const Box> cells, const detail::Frame& frame,
                  const detail::Binding* bindings, std::span<detail::AccessChecker> checkers);
  /// Forgets those particles, if their step is undone.
  void discard_newborn();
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
    std::vector<Rows> newborn = {};
    std::vector<BlockParticles::Batch> in_place = {};  ///< In the memory of their takers.
  };

  void create_particles(int set, int source, const detail::Frame& frame);
  void forward(Set& set, int sender, const BlockParticles::Batch& batch) const;
  void admit_newborn(int set, std::int64_t step);
  void deliver(int set, std::int64_t step, std::size_t least_words);
  std::vector<std::int64_t> exchange(const Occasion& occasion);
  std::string first_failure(const Occasion& occasion) const;

  const Program* program_;
  const Layout* layout_;
  std::vector<int> blocks_;
  std::vector<Set> sets_;
  std::mutex newborn_mutex_;
};

}  // namespace selvage::particles
