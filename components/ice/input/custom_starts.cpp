// Uintah's <customInitialization>.
#include <numbers>

#include "ice/settings.hpp"
#include "reading.hpp"

namespace selvage::components::fluids {
namespace {

CustomStart read_vortex(const Input& block) {
  const std::string axis = block.choice("axis", {"X", "Y", "Z"});
  return [first = axis == "X" ? 1 : 0, second = axis == "Z" ? 1 : 2,
          centre = block.get<Vec3>("origin"), strength = block.get<double>("strength"),
          radius = positive(block, "radius")](const Grid& /*grid*/, Vec3 position, State& state) {
    const Vec3 offset = position - centre;
    const double reach =
        (offset[first] * offset[first] + offset[second] * offset[second]) / (radius * radius);
    if (reach > 1) return;
    const double spin = strength * std::exp(-0.5 * reach) / (state[at::density] * radius * radius);
    state[at::velocity + first] -= spin * offset[second];
    state[at::velocity + second] += spin * offset[first];
  };
}

CustomStart read_hot_spot(const Input& block) {
  return [centre = block.get<Vec3>("origin"), amplitude = block.get<double>("amplitude"),
          wide = block.non_negative<double>("spread_x"),
          high = block.non_negative<double>("spread_y")](const Grid& /*grid*/, Vec3 position,
                                                         State& state) {
    const auto term = [](double offset, double spread) {
      return offset * offset / (2 * spread * spread + 1e-100);
    };
    state[at::temperature] = 300 + amplitude * std::exp(-term(position[0] - centre[0], wide) -
                                                        term(position[1] - centre[1], high));
  };
}

CustomStart read_counterflow(const Input& block) {
  block.ignore("referenceCell", "the density and the temperature give the pressure");
  return [rate = block.get<double>("strainRate")](const Grid& grid, Vec3 position, State& state) {
    const Vec3 offset = position - 0.5 * (grid.upper() + grid.lower());
    state[at::velocity] = -rate * offset[0];
    state[at::velocity + 1] = rate * offset[1];
  };
}

/// Taylor and Green's, turned by an angle.
CustomStart read_vortex_lattice(const Input& block) {
  return [angle = block.get<double>("angle")](const Grid& /*grid*/, Vec3 position, State& state) {
    const Vec3 turns{2 * std::numbers::pi / 3, -2 * std::numbers::pi / 3, 0};
    for (int axis = 0; axis < 3; ++axis) {
      state[at::velocity + axis] = 2 / std::numbers::sqrt3 * std::sin(angle + turns[axis]) *
                                   std::sin(position[axis]) * std::cos(position[(axis + 1) % 3]) *
                                   std::cos(position[(axis + 2) % 3]);
    }
  };
}

}  // namespace

std::vector<CustomStart> read_custom_starts(const Input& block) {
  refuse_tags(block,
              {"vortexPairs", "powerLawProfile", "powerLawProfile2", "logLawProfile", "DNS_Moser"},
              "a profile of Uintah's own (<Initial> takes any formula)");
  std::vector<CustomStart> starts;
  if (const std::optional<Input> flow = block.find_child("counterflow"))
    starts.push_back(read_counterflow(*flow));
  if (const std::optional<Input> solution = block.find_child("manufacturedSolution")) {
    supported_type(block, "manufacturedSolution", {"mms_3"});
    starts.push_back(read_vortex_lattice(*solution));
  }
  if (const std::optional<Input> spot = block.find_child("gaussianTemperature"))
    starts.push_back(read_hot_spot(*spot));
  for (const Input& list : block.children("vortices")) {
    for (const Input& vortex : list.children("vortex")) starts.push_back(read_vortex(vortex));
  }
  return starts;
}

}  // namespace selvage::components::fluids
