// Where a run writes. Only the root calls these, unless they take the ranks.
#pragma once

#include "core/parallel/communicator.hpp"
#include "simulation/io/writer_group.hpp"
#include "simulation/setup/problem.hpp"
#include "simulation/setup/run_options.hpp"

namespace selvage {

/// Refuses a file that cannot be written, or is the input or a run's data.
void check_destination(std::string_view option, const std::filesystem::path& file,
                       const std::filesystem::path& input);
/// Refuses a run whose folder could not be made, or whose other files could not be written.
void check_destinations(const RunOptions& options, const Problem& problem);
/// Refuses a place in which the ranks cannot write one file together. It leaves nothing there.
void check_shared_folder(const Problem& problem, const Communicator& ranks,
                         const WriterGroup& group);

/// Makes FILEBASE.NNN with `suffix` or the next unused number, and puts the input in it and the
/// name of the checkpoint that it resumes from, if any. Only then does it link FILEBASE to the
/// folder. A run's folder of that name is renamed, and `checkpoint` follows it.
std::filesystem::path create_output_folder(const Problem& problem, std::optional<int> suffix,
                                           std::filesystem::path& checkpoint);

}  // namespace selvage
