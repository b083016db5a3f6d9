#include "cli/options/uintah_flags.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <map>
#include <optional>

namespace selvage {
namespace {

struct Idle {
  bool takes_value;
  std::string_view reason;
};

std::optional<std::string> alias_of(const std::string& flag) {
  // In Uintah -restart has no value. It makes the input's place name a folder.
  static const std::map<std::string, std::string> aliases{{"-restart", "--input-is-folder"},
                                                          {"-t", "--checkpoint"},
                                                          {"-nthreads", "--threads"},
                                                          {"-gpu", "--devices=all"},
                                                          {"-cpu", "--devices=none"},
                                                          {"-validate", "--check"},
                                                          {"-uda_suffix", "--suffix"},
                                                          {"-emit_taskgraphs", "--graph-in-folder"},
                                                          {"-help", "--help"},
                                                          {"-v", "--version"}};
  const auto found = aliases.find(flag);
  return found == aliases.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Idle> idle_flag(const std::string& flag) {
  constexpr Idle tuning{true, "Selvage shapes its loops itself"};
  constexpr Idle carrying{false, "earlier outputs stay in their own folder"};
  static const std::map<std::string, Idle> flags{
      {"-kokkos_policy", tuning},
      {"-kokkos_tile_size", tuning},
      {"-kokkos_chunk_size", tuning},
      {"-kokkos_instances_per_task", tuning},
      {"-kokkos_leagues_per_loop", tuning},
      {"-kokkos_teams_per_league", tuning},
      {"-copy", carrying},
      {"-move", carrying},
      {"-nocopy", carrying},
      {"-layout", {true, "the input's <patches> cut the grid"}},
      {"-solver", {true, "there is one solver, and <Solver> picks how it stops"}},
      {"-mpi", {false, "MPI is always on"}},
      {"-do_not_validate", {false, "reading the input checks it"}},
      {"-local_filesystem", {false, "all ranks write to one folder"}},
      {"-d", {false, "there are no debug streams; see --trace"}}};
  const auto found = flags.find(flag);
  return found == flags.end() ? std::nullopt : std::optional(found->second);
}

bool is_whole_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

Translation translate_uintah_flags(const std::vector<std::string>& arguments, bool has_gpus) {
  Translation result;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    const std::string& flag = *word;
    if (flag == "-postProcessUda" || flag == "-gpucheck") {
      throw InputError(fmt::format("Uintah's {} is not supported", flag));
    }
    if (flag == "-gpu" && !has_gpus) {
      result.notices.emplace_back("-gpu has no effect: this build has no GPU backend.");
      continue;
    }
    const std::optional<Idle> idle = idle_flag(flag);
    if (!idle) {
      result.arguments.push_back(alias_of(flag).value_or(flag));
      continue;
    }
    if (idle->takes_value && ++word == arguments.end()) throw InputError(flag + " needs a value");
    // A tile's size may be three numbers.
    while (flag == "-kokkos_tile_size" && word + 1 != arguments.end() && is_whole_number(word[1]))
      ++word;
    result.notices.push_back(fmt::format("{} has no effect: {}.", flag, idle->reason));
  }
  return result;
}

}  // namespace selvage
