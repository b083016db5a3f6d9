// The utility `mass_flow_rate`: what passes the <Face>s whose type is Inlet or Outflow.
#include "arches/coal/coal.hpp"
#include "arches/walls/cells.hpp"

namespace selvage::components::fire::wall {
namespace {

SELVAGE_FUNCTION double inward_area(const Point& p, Openings open, int face) {
  const int sign = 2 * (face % 2) - 1;
  return open.has_open_face(face / 2, sign) ? -sign * face_area(p, face) : 0;
}

struct CountGas {
  static constexpr HeavyKernel on_gpu{};
  int face;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, Optional<In<double>> scalar, double& own,
                                  double& total) const {
    const double carried = scalar ? 0.5 * (scalar[p] + scalar[p + step_over(face)]) : 1;
    own = total = inward_area(p, {openings[p]}, face) * carried *
                  mass_flux(density, velocity, p + face % 2 * unit(face / 2), face / 2);
  }
};

/// The list has one class's transported weight, raw coal, char and velocity across the face.
struct CountOrganics {
  static constexpr HeavyKernel on_gpu{};
  int face;
  double scales[4] = {};

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings,
                                  PerMaterial<In<double>> particles, double& own,
                                  double& total) const {
    const auto mean = [&](int n) {
      return 0.5 * (particles(p, n) + particles(p + step_over(face), n));
    };
    const double mass = scales[0] * (scales[1] * mean(1) + scales[2] * mean(2));
    const double speed = mean(0) > 0 ? scales[3] * mean(3) / mean(0) : 0;
    own = total = inward_area(p, {openings[p]}, face) * mass * speed;
  }
};

struct CountNothing {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, double& sum) const { sum = 0; }
};

class FlowRates final : public Model {
 public:
  FlowRates(const Input& block, Setup& setup) : label_(block.get<std::string>("@label")) {
    if (block.find_child("scalar")) scalar_ = setup.use(block, "scalar");
    if (setup.block.find_child("DQMOM") && coal::find_role(block, "raw_coal"))
      read_particles(block, setup);
    const std::optional<Input> sides = block.root().child("Grid").find_child("BoundaryConditions");
    for (const Input& face : sides ? sides->children("Face") : std::vector<Input>{}) {
      if (const std::optional<std::string> way = way_of(face))
        names_.insert(*way + "_" + face.get<std::string>("@name"));
    }
    if (names_.empty()) {
      block.fail("no <Face> is marked for counting",
                 R"(Give some a name, and type="Inlet" or type="Outflow")");
    }
    names_.insert({"in", "out"});
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::started && phase != Phase::end_step) return;
    Tasks& tasks = stage.tasks;
    for (const std::string& name : names_) {  // A <Face> may cover no cell.
      tasks.kernel("flow rate", CountNothing{}, on_first_cell(tasks), computes(of_gas(name)));
      if (!classes_.empty())
        tasks.kernel("flow rate", CountNothing{}, on_first_cell(tasks), computes(of_coal(name)));
    }
    for (const Zone& zone : stage.domain.zones()) {
      if (const std::optional<std::string> way = way_of(zone.element)) count(stage, zone, *way);
    }
  }

 private:
  /// The weight, the raw coal, the char and the three velocities.
  struct Class {
    std::array<std::string, 6> labels;
    std::array<double, 6> scales{};
  };

  static std::optional<std::string> way_of(const Input& face) {
    const std::optional<std::string> type = face.find<std::string>("@type");
    if (type == "Inlet") return "in";
    if (type == "Outflow") return "out";
    return std::nullopt;
  }
  Sum<> of_gas(const std::string& name) const { return Sum<>(label_ + "_mdot_g_" + name); }
  Sum<> of_coal(const std::string& name) const {
    return Sum<>(label_ + "_mdot_p_organics_" + name);
  }

  void read_particles(const Input& block, Setup& setup) {
    std::vector<std::string> names{coal::weights};
    for (const char* role : {"raw_coal", "char", "uvel", "vvel", "wvel"})
      names.push_back(coal::role(block, role));
    classes_.resize(coal::class_count(block));
    for (int n = 0; n < std::ssize(classes_); ++n) {
      for (int m = 0; m < std::ssize(names); ++m) {
        classes_[n].labels[m] = setup.use(coal::transported(names[m], n), block);
        classes_[n].scales[m] = coal::scaling_constant(block, names[m], n);
      }
    }
  }

  void count(Stage& stage, const Zone& zone, const std::string& way) const {
    std::vector<Box> cells = zone.cells;
    for (Box& box : cells) box = box.shifted(-1 * outward(zone.face));
    const Where where = on(region::within(cells), Centring::cell);
    const Halo outwards = halo::toward(zone.face, 1);
    const std::string name = way + "_" + zone.element.get<std::string>("@name");
    const int face = index_of(zone.face);
    stage.tasks.kernel(
        "flow rate", CountGas{face}, where, reads(openings()), stage.read(label::density, outwards),
        stage.read<Vec3>(label::velocity, outwards),
        only_if(scalar_.has_value(), stage.read(scalar_.value_or(label::density), outwards)),
        computes(of_gas(name)), computes(of_gas(way)));
    const int across = 3 + axis_of(zone.face);
    for (const auto& [labels, scales] : classes_) {
      stage.tasks.kernel(
          "flow rate", CountOrganics{face, {scales[0], scales[1], scales[2], scales[across]}},
          where, reads(openings()),
          stage.read_all({labels[0], labels[1], labels[2], labels[across]}, outwards),
          computes(of_coal(name)), computes(of_coal(way)));
    }
  }

  std::string label_;
  std::optional<std::string> scalar_;
  std::set<std::string> names_;
  std::vector<Class> classes_;
};

}  // namespace

std::unique_ptr<Model> flow_rates(const Input& block, Setup& setup) {
  return std::make_unique<FlowRates>(block, setup);
}

}  // namespace selvage::components::fire::wall
