#include "cli/compare/compare_particles.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

template <class T>
void compare_by_particle(const StoredParticles& a, const StoredParticles& b, std::int64_t step,
                         Tally& tally) {
  const std::vector<T> in_a = a.values<T>();
  const std::vector<T> in_b = b.values<T>();
  const int components = a.components();
  for (std::int64_t n = 0; n < std::ssize(in_a); ++n) {
    tally.add(in_a[n], in_b[n], [&] {
      return Location{.step = step,
                      .component = component_name(a.component_names(), n % components),
                      .particle = a.ids()[n / components]};
    });
  }
}

}  // namespace

void compare_particles(const OutputFile& a, const OutputFile& b, const std::string& name,
                       Findings& findings) {
  const StoredParticles in_a = a.particles(name);
  const StoredParticles in_b = b.particles(name);
  std::vector<std::int64_t> unpaired;
  std::set_symmetric_difference(in_a.ids().begin(), in_a.ids().end(), in_b.ids().begin(),
                                in_b.ids().end(), std::back_inserter(unpaired));
  if (in_a.component_names() != in_b.component_names() ||
      in_a.holds_integers() != in_b.holds_integers()) {
    findings.differ(name + ": the types differ", a.step());
  } else if (!unpaired.empty()) {
    findings.differ(fmt::format("{}: only one run has {}, such as {}", name,
                                count_of(std::ssize(unpaired), "particle"), unpaired.front()),
                    a.step());
  } else if (!in_a.ids().empty()) {
    (in_a.holds_integers()
         ? compare_by_particle<std::int64_t>
         : compare_by_particle<double>)(in_a, in_b, a.step(), findings.values(name));
  }
}

}  // namespace selvage::inspect
