#pragma once

#include "cli/scaling/child.hpp"

namespace selvage::scaling {

/// The command that starts a job's ranks, such as "srun --mpi=pmix".
class Launcher {
 public:
  /// Quotes keep blanks in a word. Throws `InputError`.
  explicit Launcher(const std::string& command);

  /// What goes before the program.
  Words words_for(int ranks, int threads) const;

 private:
  bool has_option(const Words& names) const;
  Words slurm_options(int ranks, int threads) const;

  Words words_;
  bool has_placeholder_;
  bool is_slurm_ = false;
  bool is_mpirun_ = false;
};

}  // namespace selvage::scaling
