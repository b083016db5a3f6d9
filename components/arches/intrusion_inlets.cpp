// Gas that enters from the faces of an intrusion. Those stay closed, so it acts as a source beside
// them.
#include "arches/flow.hpp"
#include "reading.hpp"

namespace selvage::components::fire {
namespace {

const std::string inflow_label = ".inflow";
/// By axis: the mass flux, and then the velocity.
using Inflow = Vec<double, 6>;
CellField<Inflow> inflows() { return {".inflows", walls::constant(0).fixed()}; }

struct Outlets {
  int intrusion;
  Vec<bool, 6> towards;  ///< By `Face`.

  /// Whether the gas enters this cell in that direction.
  SELVAGE_FUNCTION bool feeds(const Int3& p, int face, const In<std::int32_t>& type,
                              const In<std::int32_t>& zone) const {
    const Int3 from = p - (2 * (face % 2) - 1) * unit(face / 2);
    return towards[face] && type[p] == static_cast<int>(CellType::flow) &&
           type[from] == static_cast<int>(CellType::intrusion) && zone[from] == intrusion;
  }
};

struct MeasureInlet {
  Outlets outlets;
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, In<std::int32_t> zone,
                                  double& area) const {
    const Vec3 size = p.spacing();
    area = 0;
    for (int face = 0; face < 6; ++face)
      area += outlets.feeds(p, face, type, zone) ? size[0] * size[1] * size[2] / size[face / 2] : 0;
  }
};

struct AddInlet {
  Outlets outlets;
  double density;
  Vec3 velocity;
  double mass_flow;  ///< In place of the velocity, if it is not 0.

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> type, In<std::int32_t> zone,
                                  double area, InOut<Inflow> inflow, Out<double> mass) const {
    mass[p] = 0;
    for (int face = 0; face < 6; ++face) {
      if (!outlets.feeds(p, face, type, zone)) continue;
      const int axis = face / 2;
      const int sign = 2 * (face % 2) - 1;
      const double speed = mass_flow != 0 ? sign * mass_flow / (density * area) : velocity[axis];
      inflow[p][axis] = density * speed;
      inflow[p][3 + axis] = speed;
      mass[p] += sign * density * speed / p.spacing()[axis];
    }
  }
};

struct AddScaled {
  double factor;
  KOKKOS_FUNCTION void operator()(Point p, In<double> part, InOut<double> total) const {
    total[p] += factor * part[p];
  }
};

struct InflowStep {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION void operator()(Point p, In<Inflow> inflow, double& step) const {
    double rate = 1e-30;
    for (int axis = 0; axis < 3; ++axis)
      rate += std::abs(inflow.component(p, 3 + axis)) * inverse_spacing[axis];
    step = 1 / rate;
  }
};

struct AddInflowMomentum {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse_spacing;
  double share;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<Inflow> inflow,
                                  In<double> density, In<Vec3> velocity, In<double> new_density,
                                  InOut<Vec3> predicted) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (!Openings{openings[p]}.has_open_face(axis, -1)) continue;
      const auto carried = [&](const Int3& cell) {
        const double flux = inflow.component(cell, axis);
        return flux == 0 ? 0
                         : 0.25 * (mass_flux(density, velocity, p, axis) + flux) *
                               (velocity.component(p, axis) + inflow.component(cell, 3 + axis));
      };
      predicted[p][axis] += share * p.dt() * inverse_spacing[axis] *
                            (carried(p - unit(axis)) - carried(p)) / on_face(new_density, p, axis);
    }
  }
};

struct Inlet {
  AddInlet kernel;
  std::map<std::string, double> scalars;
};

std::map<std::string, double> read_carried(const Input& block, const Mixing& mixing, Vec3& inputs) {
  std::map<std::string, double> values;
  std::vector<Input> tabulated;
  if (const std::optional<Input> list = block.find_child("scalars")) {
    for (const Input& each : list->children("scalar")) {
      if (supported(each, "@type", {"flat", "tabulated"}) == "tabulated") {
        tabulated.push_back(each);
      } else {
        values[each.get<std::string>("@label")] = each.get("constant", 0.0);
      }
    }
  }
  for (int n = 0; n < std::ssize(mixing.inputs); ++n) {
    const std::string& input = mixing.inputs[n];
    if (!values.contains(input))
      block.fail("this inlet has no '" + input + "', which the table needs",
                 "Add a flat <scalar> for it");
    inputs[n] = values[input];
    mixing.require_within(n, inputs[n], block);
  }
  for (const Input& each : tabulated) {
    const std::string column = mixing.column_named(each.child("depend_varname"));
    values[each.get<std::string>("@label")] = mixing.value(column, inputs);
  }
  return values;
}

Inlet read_inlet(const Input& block, int number, const Setup& setup) {
  Vec3 inputs{};
  Inlet inlet{{{number, {}}, 0, {}, 0}, read_carried(block, setup.mixing, inputs)};
  inlet.kernel.density = setup.mixing.value("density", inputs);
  for (const Input& direction : at_least_one(block, "flux_dir")) {
    const auto is_it = [&](Face face) {
      return is_mistyped(direction.value<std::string>(), name_of(face));
    };
    const auto* const face = std::ranges::find_if(all_faces, is_it);
    if (face == all_faces.end())
      direction.fail("this is no direction", "Use x-, x+, y-, y+, z- or z+");
    inlet.kernel.outlets.towards[index_of(*face)] = true;
  }
  const Input velocity = block.child("velocity");
  if (supported(velocity, "@type", {"flat", "massflow"}) == "massflow") {
    inlet.kernel.mass_flow = velocity.get<double>("flow_rate");
  } else if (velocity.find_child("u")) {
    inlet.kernel.velocity = {velocity.get<double>("u"), velocity.get<double>("v"),
                             velocity.get<double>("w")};
  } else {
    inlet.kernel.velocity = velocity.get<Vec3>("flat_velocity");
  }
  const bool may_lack = block.flag("ignore_missing_bc");
  for (const Scalar& scalar : setup.scalars) {
    if (!may_lack && !inlet.scalars.contains(scalar.label))
      block.fail("this inlet has no '" + scalar.label + "'", "Add a <scalar> for it");
  }
  return inlet;
}

class IntrusionInlets final : public Model {
 public:
  IntrusionInlets(std::vector<Inlet> inlets, Setup& setup) : inlets_(std::move(inlets)) {
    setup.provide(inflow_label);
    setup.mass_sources.push_back({inflow_label});
    for (const Inlet& inlet : inlets_) {
      for (const auto& [label, value] : inlet.scalars) {
        const std::string source = inflow_of(label);
        Scalar* scalar = setup.scalar(label);
        if (scalar != nullptr && !setup.provides(source)) scalar->sources.push_back({source});
        setup.provide(source);
        carried_.insert(label);
      }
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) start(stage);
    if (phase == Phase::started || phase == Phase::end_step) {
      stage.tasks.kernel("step size", InflowStep{inverse_spacing(stage.tasks.grid())},
                         reads(inflows()), computes(stable_step()));
    }
  }

 private:
  void start(Stage& stage) const {
    Tasks& tasks = stage.tasks;
    tasks.kernel("clear", Fill<Inflow>{}, computes(inflows()));
    tasks.kernel("clear", Fill<double>{}, computes(stage.renew(inflow_label)));
    for (const std::string& label : carried_)
      tasks.kernel("clear", Fill<double>{}, computes(stage.renew(inflow_of(label))));
    const auto type = reads(cell_types(), halo::faces(1));
    const auto zone = reads(zone_numbers(), halo::faces(1));
    for (const Inlet& inlet : inlets_) {
      const Outlets& outlets = inlet.kernel.outlets;
      const Sum<> area(".inlet area " + std::to_string(outlets.intrusion));
      const CellField<double> mass = stage.temporary("inflow");
      tasks.kernel("measure inlet", MeasureInlet{outlets}, on(region::domain()), type, zone,
                   computes(area));
      tasks.kernel("add inlet", inlet.kernel, type, zone, reads(area), modifies(inflows()),
                   computes(mass));
      tasks.kernel("add inlet", AddScaled{1}, reads(mass), modifies(stage.lasting(inflow_label)));
      for (const auto& [label, value] : inlet.scalars) {
        // The particles' values are for each volume.
        const bool is_of_gas = std::ranges::count(stage.setup.scalars, label, &Scalar::label) > 0;
        tasks.kernel("add inlet", AddScaled{is_of_gas ? value : value / inlet.kernel.density},
                     reads(mass), modifies(stage.lasting(inflow_of(label))));
      }
      if (inlet.kernel.mass_flow == 0) continue;
      tasks.fail_if(when([](double total) { return total == 0; }, area),
                    "the inlet of intrusion " + std::to_string(outlets.intrusion + 1) +
                        " meets the gas at no face in its <flux_dir>");
    }
  }

  std::vector<Inlet> inlets_;
  std::set<std::string> carried_;
};

}  // namespace

void add_intrusion_inlets(Setup& setup) {
  std::vector<Inlet> inlets;
  for (int n = 0; n < std::ssize(setup.intrusions); ++n) {
    const Input& block = setup.intrusions[n].block;
    if (block.find_child("velocity")) {
      inlets.push_back(read_inlet(block, n, setup));
    } else {
      ignore_tags(block, {"scalars", "flux_dir"}, "this intrusion has no <velocity>");
    }
  }
  if (!inlets.empty())
    setup.models.push_back(std::make_unique<IntrusionInlets>(std::move(inlets), setup));
}

void add_inlet_momentum(Stage& stage, const StageStart& start, const CellField<Vec3>& predicted) {
  if (!stage.setup.provides(inflow_label)) return;
  stage.tasks.kernel(
      "add inflow",
      AddInflowMomentum{inverse_spacing(stage.tasks.grid()), stage.scheme().blend.share},
      reads(openings()), reads(inflows(), to_low_faces), start.density.read(to_low_faces),
      start.velocity.read(), stage.read(label::density, to_low_faces), modifies(predicted));
}

}  // namespace selvage::components::fire
