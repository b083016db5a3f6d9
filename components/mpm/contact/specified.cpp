// A rigid master, whose motion is its own or is given, drives the other materials.
#include <selvage/lookup_table.hpp>

#include "mpm/contact/contact.hpp"
#include "reading.hpp"

namespace selvage::components::solids {
namespace {

/// The velocity, the centre and the angular velocity, by time.
using Path = LookupTable<1>;
constexpr int path_width = 9;

/// For each listed material a force and a torque, and then the force on the master.
constexpr int reaction_width = 6;

struct Drive {
  int master = 0;  ///< Its place among the listed materials.
  bool has_path = false;
  bool rotates = false;
  double stop_time = HUGE_VAL;
  Vec3 after_stop{};
  Int3 direction{};
  double friction = -1;  ///< If negative, the materials stick along `direction`.
  double least_filling = 0;
  double least_mass = 0;
  bool is_last_pass = false;

  /// It turns by the finite angle of a step, so that a body keeps its size. `arm` is from the
  /// centre.
  SELVAGE_FUNCTION Vec3 velocity_at(const Point& node, const InTable<1>& path, Vec3 own,
                                    Vec3& arm) const {
    if (node.time() > stop_time) return after_stop;
    if (!has_path) return own;
    const auto now = path.at(node.time());
    const Vec3 velocity{now[0], now[1], now[2]};
    if (!rotates) return velocity;
    arm = node.position() - Vec3{now[3], now[4], now[5]};
    const Tensor turn = rotation_by(node.dt() * Vec3{now[6], now[7], now[8]}) - diagonal(1);
    return velocity + product(turn, arm) * (1 / node.dt());
  }

  SELVAGE_FUNCTION Vec3 stuck(Vec3 velocity, const Vec3& driven, bool is_master) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (direction[axis] != 0 || (is_master && is_last_pass)) velocity[axis] = driven[axis];
    }
    return velocity;
  }

  SELVAGE_FUNCTION static void add(const ContributionArray& totals, int first, const Vec3& value) {
    for (int axis = 0; axis < 3; ++axis) {
      if (value[axis] != 0) totals.add(first + axis, value[axis]);
    }
  }

  /// `prominence` is of all materials, since the leader need not be listed.
  KOKKOS_FUNCTION void operator()(Point node, InTable<1> path, PerMaterial<In<double>> mass,
                                  PerMaterial<In<Vec3>> force, Optional<In<double>> filling,
                                  Optional<In<std::int32_t>> leader, Optional<In<Vec3>> outward,
                                  PerMaterial<In<double>> listed_prominence,
                                  PerMaterial<In<double>> prominence,
                                  PerMaterial<InOut<Vec3>> velocity,
                                  ContributionArray reactions) const {
    const bool touches =
        mass(node, master) > least_mass && (!filling || filling[node] > least_filling);
    if (!touches && (friction < 0 || mass(node, master) == least_amount)) return;
    Vec3 arm{};
    const Vec3 driven = velocity_at(node, path, velocity(node, master), arm);
    for (int m = 0; m < mass.size(); ++m) {
      const Vec3 before = velocity(node, m);
      Vec3 after = driven;
      if (friction < 0) {
        after = stuck(before, driven, m == master);
      } else if (m != master) {
        if (!touches || leader[node] < 0 || mass(node, m) <= least_mass) continue;
        const Vec3 normal = outward[node] * (-1 / (norm(outward[node]) + 1e-100));
        if (listed_prominence(node, m) > prominence(node, leader[node]) ||
            dot(before - driven, normal) <= 0)
          continue;
        after = before + coulomb_change(before - driven, normal, friction);
      }
      velocity(node, m) = after;
      if (force.size() == 0 || mass(node, m) == least_amount) continue;
      add(reactions, reaction_width * m, -force(node, m));
      add(reactions, reaction_width * m + 3, cross(force(node, m), arm));
      add(reactions, reaction_width * mass.size(), (before - after) * (mass(node, m) / node.dt()));
    }
  }
};

struct NameReaction {
  int first;
  KOKKOS_FUNCTION void operator()(Point /*cell*/, ResultArray all, Vec3& named) const {
    named = {all[first], all[first + 1], all[first + 2]};
  }
};

std::optional<Path> read_path(const Input& block, bool rotates) {
  const std::optional<Input> file = block.find_child("filename");
  if (!file) return std::nullopt;
  const int columns = rotates ? 10 : 4;
  const std::vector<double> rows = file->file_numbers(columns);
  const std::vector<double> times = times_of(rows, columns, *file);
  if (times.empty()) return std::nullopt;
  std::vector<double> values(times.size() * path_width);
  for (std::size_t n = 0; n < times.size(); ++n)
    std::copy_n(&rows[n * columns + 1], columns - 1, &values[n * path_width]);
  return Path("path of the master", {TableAxis::at(times)}, values, path_width);
}

class Specified final : public Contact {
 public:
  Specified(const Input& block, Settings& settings, int master, bool has_friction)
      : Contact(block, settings, master), master_(master) {
    drive_.master = place_of(master);
    drive_.rotates = block.get("include_rotation", false);
    if (const std::optional<Path> path = read_path(block, drive_.rotates)) {
      path_ = *path;
      drive_.has_path = true;
    }
    drive_.stop_time = block.get("stop_time", HUGE_VAL);
    drive_.after_stop = block.get("velocity_after_stop", Vec3{});
    settings.materials[master].is_rigid = true;
    std::vector<std::string> used{"filename", "include_rotation", "master_material", "stop_time",
                                  "velocity_after_stop"};
    if (has_friction) used.emplace_back("mu");
    if (!has_friction) used.insert(used.end(), {"direction", "normal_only", "volume_constraint"});
    ignore_all_but(block, used);
    if (has_friction) {
      drive_.friction = block.non_negative<double>("mu");
      return;
    }
    refuse_if_true(block, {"normal_only"});
    drive_.direction = block.get("direction", Int3{0, 0, 1});
    drive_.least_filling = block.non_negative<double>("volume_constraint", 0);
    settings.materials[master].may_give_normal = false;
    if (settings.count() > 1 && !block.find_child("materials"))
      block.notice("as in Uintah, without <materials> this contact holds only its master");
  }

  Need need() const override { return drive_.friction < 0 ? Need::nothing : Need::regression; }

  void apply(Tasks& tasks, const Surfaces& surfaces, Pass velocity) const override {
    const Settings& settings = surfaces.settings;
    Drive kernel = drive_;
    kernel.least_mass = surfaces.least_mass;
    kernel.is_last_pass = velocity == &Variables::next_velocity;
    const bool has_filling = kernel.is_last_pass && kernel.least_filling > 0;
    const bool rubs = kernel.friction >= 0;
    const NodeField<double> filling(hidden("filling"), ExtraCells{0});
    if (has_filling) surfaces.find_filling(tasks, {}, filling);
    const int count = static_cast<int>(materials().size());
    const Sum<double[]> reactions(hidden(kernel.is_last_pass ? "reactions" : "no reactions"),
                                  reaction_width * count + 3);
    tasks.kernel("contact", kernel, reads(path_),
                 reads(settings.each(&Variables::node_mass, materials())),
                 only_if(kernel.is_last_pass, reads(settings.each(&Variables::force, materials()))),
                 only_if(has_filling, reads(filling)), only_if(rubs, reads(surfaces.leader)),
                 only_if(rubs, reads(surfaces.outward)),
                 only_if(rubs, reads(surfaces.each<double>(Surfaces::prominence, materials()))),
                 only_if(rubs, reads(surfaces.each<double>(Surfaces::prominence))),
                 modifies(settings.each(velocity, materials())), computes(reactions));
    if (kernel.is_last_pass) name_reactions(tasks, settings, reactions);
  }

 private:
  /// Each material has its own, and the master and the total have those of all.
  void name_reactions(Tasks& tasks, const Settings& settings,
                      const Sum<double[]>& reactions) const {
    const Variables& driver = settings.variables[master_];
    const auto name = [&](int first, const Sum<Vec3>& named) {
      tasks.kernel("reaction", NameReaction{first}, on_first_cell(tasks), reads(reactions),
                   computes(named));
    };
    for (const int material : materials()) {
      for (const auto& [label, offset] :
           {std::pair("RigidReactionForce", 0), {"RigidReactionTorque", 3}}) {
        const int first = reaction_width * place_of(material) + offset;
        const Sum<Vec3> total(label);
        driver.for_total_and_own([&](const auto& chosen) { name(first, chosen(total)); });
        if (material != master_) name(first, settings.variables[material].own(total));
      }
    }
    driver.for_total_and_own([&](const auto& chosen) {
      name(reaction_width * static_cast<int>(materials().size()),
           chosen(Sum<Vec3>("SumTransmittedForce")));
    });
  }

  int master_;
  Drive drive_;
  Path path_{"no path", {TableAxis::uniform(0, 1, 2)}, std::array<double, 2>{}};
};

}  // namespace

std::unique_ptr<Contact> specified(const Input& block, Settings& settings) {
  return std::make_unique<Specified>(
      block, settings, read_material_number(block, "master_material", settings, 0), false);
}

std::unique_ptr<Contact> specified_friction(const Input& block, Settings& settings) {
  return std::make_unique<Specified>(
      block, settings, read_material_number(block, "master_material", settings, 0), true);
}

}  // namespace selvage::components::solids
