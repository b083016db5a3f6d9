// What <DataArchiver> asks for besides saved variables.
#pragma once

#include <selvage/input.hpp>

#include <cmath>

namespace selvage {

/// When one of Uintah's analysis modules takes its samples.
struct SamplingWindow {
  double start;
  double stop;
  double frequency;

  /// Whether the step from `before` to `time` gives one.
  bool takes(double before, double time) const {
    return time >= start && before < stop &&
           !(std::floor((time - start) * frequency) <= std::floor((before - start) * frequency));
  }
};

/// A <probe>, <line> or <plane>.
struct ProbeRule {
  Input element;
  std::string name;
  std::string label;
  std::vector<Vec3> positions = {};
  /// The steps from one sample to the next. Without it, they go with the lines of reductions.
  std::optional<std::int64_t> period = std::nullopt;
  std::optional<SamplingWindow> window = std::nullopt;
};

/// A <mean> or <variance>.
struct StatisticRule {
  Input element;
  bool is_variance;
  std::string label;
  std::string name = {};
  std::optional<double> start = std::nullopt;
};

std::vector<Input> probe_elements(const Input& archiver);
std::vector<Input> statistic_elements(const Input& archiver);
/// These two take one of those.
ProbeRule read_probe_rule(const Input& element);
StatisticRule read_statistic_rule(const Input& element);

/// One that becomes the name of a file or a dataset.
std::string read_output_name(const Input& attribute);
/// As it reads, such as "line".
const std::string& tag_of(const Input& element);

}  // namespace selvage
