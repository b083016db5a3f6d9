#include <numbers>

#include "arches/setup.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

using Profiles = std::array<Profile, 3>;
constexpr double turn = 2 * std::numbers::pi;

/// `component(position, axis)` on the low faces of a cell.
template <class Component>
Profiles on_faces(const Component& component) {
  Profiles all;
  for (int axis = 0; axis < 3; ++axis) {
    all[axis] = [=](const Point& p) {
      Vec3 position = p.position();
      position[axis] -= 0.5 * p.spacing()[axis];
      return component(position, axis);
    };
  }
  return all;
}

Profiles almgren_vortices(const Input& block) {
  const int first = block.choice("plane", {"x-y", "y-z", "z-x"}, "x-y")[0] - 'x';
  const int second = (first + 1) % 3;
  const double a = block.get("A", 1.0);
  const double b = block.get("B", 1.0);
  return on_faces([=](Vec3 at, int axis) {
    if (axis == first) return 1 - a * std::cos(turn * at[first]) * std::sin(turn * at[second]);
    return axis == second ? 1 + b * std::sin(turn * at[first]) * std::cos(turn * at[second]) : 0;
  });
}

Profiles taylor_green_vortices(const Input& block) {
  const double phase = block.get("c", 2.0);
  return on_faces([=](Vec3 at, int axis) {
    const Vec3 shifts{turn / 3, -turn / 3, 0};
    return 2 * std::numbers::inv_sqrt3 * std::sin(phase + shifts[axis]) *
           std::sin(turn * at[axis]) * std::cos(turn * at[(axis + 1) % 3]) *
           std::cos(turn * at[(axis + 2) % 3]);
  });
}

/// Three sizes, and then the three components in each cell, with x fastest or behind its indices.
Profiles velocities_in_file(const Input& name) {
  const std::vector<double> numbers = name.file_numbers();
  if (numbers.size() < 3)
    name.fail("this file does not start with three sizes", "Give it those of the grid");
  const Int3 size =
      name.root().child("Grid").children("Level").back().children("Box").front().get<Int3>(
          "resolution");
  if (!(Vec3{numbers[0], numbers[1], numbers[2]} ==
        Vec3{1.0 * size[0], 1.0 * size[1], 1.0 * size[2]}))
    name.fail("the sizes in this file are not those of the grid",
              "Change the <resolution>, or the file");
  const Box cells{{}, size};
  const auto count = static_cast<std::size_t>(cells.volume());
  const bool is_indexed = numbers.size() == 3 + 6 * count;
  if (!is_indexed && numbers.size() != 3 + 3 * count)
    name.fail("this file does not have three velocities for each cell", "Make it again");
  const auto place_of = [size](Int3 cell) {
    return cell[0] + size[0] * (cell[1] + std::size_t{1} * size[1] * cell[2]);
  };
  const auto velocities = std::make_shared<std::vector<Vec3>>(count);
  for (std::size_t n = 0; n < count; ++n) {
    const double* row = &numbers[3 + (is_indexed ? 6 : 3) * n];
    Int3 cell{};
    for (int axis = 0; is_indexed && axis < 3; ++axis) {
      if (row[axis] < 0 || row[axis] >= size[axis])
        name.fail("an index in this file is outside the grid", "Count from 0");
      cell[axis] = static_cast<int>(*(row + axis));
    }
    row += is_indexed ? 3 : 0;
    (*velocities)[is_indexed ? place_of(cell) : n] = {row[0], row[1], row[2]};
  }
  Profiles all;
  for (int axis = 0; axis < 3; ++axis)
    all[axis] = [=](const Point& p) {
      return cells.contains(p) ? (*velocities)[place_of(p)][axis] : 0;
    };
  return all;
}

Profiles read_first_velocity(const std::optional<Input>& given) {
  if (!given) return on_faces([](Vec3 /*at*/, int /*axis*/) { return 0.0; });
  const Input& block = *given;
  const std::string kind =
      supported(block, "@type", {"constant", "formula", "almgren", "taylor-green", "input"});
  if (kind == "almgren") return almgren_vortices(block);
  if (kind == "taylor-green") return taylor_green_vortices(block);
  if (kind == "input") return velocities_in_file(block.child("input_file"));
  if (kind == "formula") {
    const std::array parts{Formula(block.child("u")), Formula(block.child("v")),
                           Formula(block.child("w"))};
    return on_faces([=](Vec3 at, int axis) { return parts.at(axis)(at, 0); });
  }
  const Vec3 velocity{block.get("const_u", 0.0), block.get("const_v", 0.0),
                      block.get("const_w", 0.0)};
  return on_faces([=](Vec3 /*at*/, int axis) { return velocity[axis]; });
}

}  // namespace

Momentum read_momentum(const Input& block, Setup& setup) {
  using Scheme = Momentum::Scheme;
  const std::map<std::string, Scheme> schemes{{"upwind", Scheme::upwind},
                                              {"central", Scheme::central},
                                              {"wall_upwind", Scheme::wall_upwind},
                                              {"hybrid", Scheme::hybrid}};
  Momentum momentum;
  momentum.scheme = schemes.at(
      supported(block, "convection_scheme", {"upwind", "central", "wall_upwind", "hybrid"}));
  if (momentum.scheme == Scheme::wall_upwind || momentum.scheme == Scheme::hybrid) {
    momentum.reynolds_limit = positive(block, "Re_limit", 2.0);
  } else {
    block.ignore("Re_limit", "only wall_upwind and hybrid take it");
  }
  block.ignore("filter_divergence_constraint", "as in Uintah, the density's rate is used");
  if (supported_type(block, "wall_closure", {"molecular", "constant_coefficient"}) != "molecular") {
    const Input closure = block.child("wall_closure");
    momentum.wall_coefficient = closure.non_negative<double>("wall_csmag", 0.17);
    momentum.standoff = closure.get("standoff_index", 1);
    if (momentum.standoff < 1 || momentum.standoff > 4)
      closure.child("standoff_index").fail("it is not from 1 to 4", "Use such a number of cells");
  }
  for (const Input& source : block.children("src"))
    momentum.sources.push_back(setup.use(source, "@label"));
  momentum.start = read_first_velocity(block.find_child("initialization"));
  return momentum;
}

}  // namespace selvage::components::fire
