// The factor by which a real surface is larger than the faces of its cells.
#include "arches/walls/cells.hpp"

namespace selvage::components::fire::wall {
namespace {

/// The table has the factor of each zone, or of each intrusion, after that of the cells with none.
struct SetFactors {
  KOKKOS_FUNCTION void operator()(Point p, InTable<0> factors, In<std::int32_t> zone,
                                  Out<double> factor) const {
    factor[p] = factors[zone[p] + 1];
  }
};

/// A face at an open side counts too, if the shape ends there.
struct MeasureSurface {
  int intrusion;
  const Intrusion* body;
  Exposure inlets;

  void operator()(Point p, In<double> fraction, In<std::int32_t> zone, double& area) const {
    area = 0;
    for (int face = 0; face < 6 && zone[p] == intrusion; ++face) {
      const Point next = p.at(p + step_over(face));
      if (fraction[next] > 0 && !inlets.has(face) && !body->contains(next.position()))
        area += face_area(p, face);
    }
  }
};

struct SpreadArea {
  int intrusion;
  double real_area;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> zone, double area,
                                  InOut<double> factor) const {
    if (zone[p] == intrusion && area > 0) factor[p] = real_area / area;
  }
};

Exposure inlet_faces(const Input& intrusion) {
  Exposure faces{0};
  if (!intrusion.find_child("velocity")) return faces;
  for (const Input& direction : intrusion.children("flux_dir")) {
    for (const Face face : all_faces) {
      if (is_mistyped(direction.value<std::string>(), name_of(face)))
        faces.bits |= 1 << index_of(face);
    }
  }
  return faces;
}

double factor_on(const Domain& domain, const Zone& zone) {
  const std::optional<BoundaryCondition> given = domain.find_condition(zone, area_factor);
  if (!given) return 1;
  given->entry.choice("@var", {"Dirichlet", "ForcedDirichlet"});
  const auto factor = given->value<double>();
  if (!(factor >= 0)) given->entry.fail("this is a ratio of areas", "Use 0 or more");
  return factor;
}

class AreaFactors final : public Model {
 public:
  explicit AreaFactors(Setup& setup) {
    setup.provide(area_factor, Beyond::extra_cells);
    for (int n = 0; n < std::ssize(setup.intrusions); ++n) {
      const Input& block = setup.intrusions[n].block;
      const std::optional<Input> model = block.find_child("area_model");
      factors_.push_back(model ? model->non_negative<double>("alpha_g", 1.0) : 1);
      if (!model) continue;
      const bool has_area = model->find_child("physical_area").has_value();
      if (has_area == model->find_child("alpha_g").has_value())
        model->fail("this takes one of <physical_area> and <alpha_g>", "Give just one");
      if (has_area)
        areas_.push_back(
            {{n, &setup.intrusions[n], inlet_faces(block)}, positive(*model, "physical_area")});
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start) return;
    Tasks& tasks = stage.tasks;
    const CellField<double> field = stage.in_place(area_factor);
    std::vector<double> on_sides{1};
    for (const Zone& zone : stage.domain.zones()) on_sides.push_back(factor_on(stage.domain, zone));
    tasks.kernel("area factors", SetFactors{}, on(region::domain()),
                 reads(constants("areas of intrusions", factors_)), reads(zone_numbers()),
                 computes(field));
    tasks.kernel("area factors", SetFactors{}, on(region::extra()),
                 reads(constants("areas of sides", on_sides)), reads(zone_numbers()),
                 computes(field));
    for (const auto& [measure, real_area] : areas_) {
      const std::string number = std::to_string(measure.intrusion + 1);
      const Sum<> area(".wetted area " + number);
      tasks.host_kernel("measure surface", measure, on(region::domain()),
                        reads(volume_fraction(), halo::faces(1)), reads(zone_numbers()),
                        computes(area));
      tasks.kernel("area factors", SpreadArea{measure.intrusion, real_area}, on(region::domain()),
                   reads(zone_numbers()), reads(area), modifies(field));
      tasks.fail_if(when([](double total) { return total == 0; }, area),
                    "intrusion " + number + " has a <physical_area>, but no wall towards the gas");
    }
  }

 private:
  std::vector<double> factors_{0};
  std::vector<std::pair<MeasureSurface, double>> areas_;
};

}  // namespace

std::unique_ptr<Model> area_factors(Setup& setup) { return std::make_unique<AreaFactors>(setup); }

}  // namespace selvage::components::fire::wall
