#include "simulation/setup/device_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "core/util/text.hpp"
#include "scheduler/device/policies.hpp"

namespace selvage {
namespace {

constexpr int most_devices = 64;

[[noreturn]] void refuse_devices(std::string_view text, std::string_view cause) {
  throw InputError(
      fmt::format("'{}' {}. Use all, none, a list such as 0,1, logical:N, emulated:N or cacheless",
                  text, cause));
}

std::vector<std::string> names_of(const std::vector<DevicePolicy>& policies) {
  std::vector<std::string> names;
  names.reserve(policies.size());
  for (const DevicePolicy& policy : policies) names.push_back(policy.name);
  return names;
}

std::string known_policy(const std::string& given, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (lower_case(name) == lower_case(given)) return name;
  }
  throw InputError(fmt::format("--device-policy cannot be '{}'. {}Use one of: {}.", given,
                               suggestion(given, names), fmt::join(names, ", ")));
}

}  // namespace

DeviceRequest parse_devices(std::string_view text) {
  if (text == "all") return {DeviceRequest::Kind::all};
  if (text == "none") return {DeviceRequest::Kind::none};
  if (text == "cacheless") return {DeviceRequest::Kind::cacheless, {}, 1};
  for (const auto& [prefix, kind] :
       {std::pair<std::string_view, DeviceRequest::Kind>("logical:", DeviceRequest::Kind::logical),
        {"emulated:", DeviceRequest::Kind::emulated}}) {
    if (!text.starts_with(prefix)) continue;
    const std::int64_t count = parse_integer(text.substr(prefix.size())).value_or(0);
    if (count < 1 || count > most_devices) {
      refuse_devices(text, fmt::format("needs a count from 1 to {}", most_devices));
    }
    return {kind, {}, static_cast<int>(count)};
  }
  DeviceRequest request{DeviceRequest::Kind::listed};
  for (const std::string_view item : split_list(text).value_or(std::vector<std::string_view>())) {
    const std::int64_t gpu = parse_integer(item).value_or(-1);
    if (gpu < 0 || gpu >= most_devices) refuse_devices(text, "is not understood");
    if (std::count(request.gpus.begin(), request.gpus.end(), gpu) > 0) {
      refuse_devices(text, "names a GPU twice");
    }
    request.gpus.push_back(static_cast<int>(gpu));
  }
  if (request.gpus.empty()) refuse_devices(text, "is not understood");
  return request;
}

std::int64_t parse_size(std::string_view text) {
  static const std::map<std::string, double> units{
      {"", 1},         {"b", 1},        {"k", 0x1p10},   {"m", 0x1p20},  {"g", 0x1p30},
      {"t", 0x1p40},   {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},    {"tb", 1e12},
      {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  const std::size_t digits = text.find_last_of("0123456789.") + 1;
  const auto unit = units.find(lower_case(squeeze_blanks(text.substr(digits))));
  const double bytes =
      unit == units.end() ? 0 : parse_real(text.substr(0, digits)).value_or(0) * unit->second;
  if (bytes < 1 || bytes > 0x1p60) {
    throw InputError(fmt::format("'{}' is not a size. Write, for example, 64MiB or 1.5GiB", text));
  }
  return std::llround(bytes);
}

HostShare parse_host_share(std::string_view text) {
  if (text == "auto") return {0, true};
  const bool is_percentage = text.ends_with('%');
  if (is_percentage) text.remove_suffix(1);
  const double fraction = parse_real(text).value_or(-1) / (is_percentage ? 100 : 1);
  if (fraction < 0 || fraction > 1) {
    throw InputError("the cores' share is a number from 0 to 1, a percentage, or auto");
  }
  return {fraction};
}

void read_scheduler_block(Document& document, const std::vector<DevicePolicy>& policies,
                          DeviceOptions& options) {
  const std::vector<std::string> names = names_of(policies);
  if (options.policy) options.policy = known_policy(*options.policy, names);
  DeviceOptions read;
  for (const Input& block : document.root().children("Scheduler")) {
    if (block.find_child("device_policy")) read.policy = block.choice("device_policy", names);
    if (const std::optional<Input> share = block.find_child("host_share")) {
      const auto text = share->value<std::string>();
      try {
        read.host_share = parse_host_share(text);
      } catch (const InputError& error) {
        share->fail(fmt::format("<host_share> cannot be '{}': {}", text, error.what()),
                    "Correct it");
      }
    }
  }
  document.ignore_rest("Scheduler", "Selvage has one scheduler");
  if (!options.policy) options.policy = read.policy;
  if (!options.host_share) options.host_share = read.host_share;
}

std::vector<DevicePolicy> with_built_in(const std::vector<DevicePolicy>& own) {
  std::vector<DevicePolicy> all = built_in_policies();
  for (const DevicePolicy& policy : own) {
    const auto has_its_name = [&](const DevicePolicy& other) {
      return lower_case(other.name) == lower_case(policy.name);
    };
    if (!policy.choose || std::any_of(all.begin(), all.end(), has_its_name)) {
      throw DeclarationError(fmt::format(
          "the device policy '{}' needs a function, and a name that no other has.", policy.name));
    }
    all.push_back(policy);
  }
  return all;
}

}  // namespace selvage
