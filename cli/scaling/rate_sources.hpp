// Where the kernels' rates come from.
#pragma once

#include "cli/scaling/model.hpp"

namespace selvage::scaling {

/// The input that rates are wanted for.
struct Subject {
  const Reader& reader;
  const Source& source;
  const Problem& problem;
  RankShape shape;
};

/// From a run of the same component, on a grid of any size but the same proportions. Throws
/// `InputError` if the report does not suit.
Rates rates_from_report(const Subject& subject, const RunReport& run,
                        const std::filesystem::path& file);

/// From brief runs on small grids, each in a process of its own, so that no failure of theirs ends
/// this one. Throws with the reason if not even the first can run.
Rates rates_from_trial(const Subject& subject);

}  // namespace selvage::scaling
