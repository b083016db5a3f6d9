#pragma once

#include <string>
#include <vector>

namespace selvage {

struct Translation {
  std::vector<std::string> arguments;
  std::vector<std::string> notices;
};

/// Replaces the flags of Uintah's `sus` with Selvage's. Throws `InputError` for one that would
/// change what the run does, and that Selvage lacks.
Translation translate_uintah_flags(const std::vector<std::string>& arguments, bool has_gpus);

}  // namespace selvage
