// The source `do_radiation`: its settings, and the tasks of a solve.
#include "arches/radiation/properties.hpp"
#include "arches/radiation/transfer.hpp"

namespace selvage::components::fire::optics {
namespace {

constexpr const char* incident_label = "radiationVolq";
/// In the order of `Fluxes`.
constexpr std::array flux_labels{"radiationFluxE", "radiationFluxW", "radiationFluxN",
                                 "radiationFluxS", "radiationFluxT", "radiationFluxB"};

std::string intensity_label(int direction) {
  const std::string digits = std::to_string(direction);
  return "Intensity" + std::string(4 - digits.size(), '0') + digits + "_00";
}

/// An intensity that has left through one side comes back through the other, in the next solve.
bool wraps_around(const Grid& grid) {
  return std::ranges::any_of(std::array{0, 1, 2}, [&](int axis) {
    return grid.periodic[axis] != 0 && !grid.is_flat(axis);
  });
}

auto read_old(const Stage& stage, const std::vector<std::string>& labels) {
  std::vector<CellField<double>> fields;
  fields.reserve(labels.size());
  for (const std::string& each : labels) fields.push_back(stage.lasting(each));
  if (fields.empty()) return only_if(false, reads(std::vector{volume_fraction()}));
  return reads(old(fields));
}

class DiscreteOrdinates final : public Source {
 public:
  DiscreteOrdinates(const Input& block, Setup& setup)
      : Source(block), period_(block.get("calc_frequency", 3)) {
    if (period_ < 1)
      block.child("calc_frequency").fail("it counts the steps between two solves", "Use 1 or more");
    if (setup.provides(incident_label))
      block.fail("this is a second model of radiation", "Remove one");
    block.refuse("use_dynamic_frequency", "solves at intervals that follow the heating");
    if (block.get("calc_on_all_RKsteps", false))
      block.refuse("calc_on_all_RKsteps", "a solve in each Runge-Kutta stage");
    block.ignore("checkForMissingIntensities", "a checkpoint holds all that a solve needs");

    const Input model = block.child("DORadiationModel");
    model.choice("@type", {"linearSolve", "sweepSpatiallyParallel"}, "sweepSpatiallyParallel");
    ignore_tags(model, {"LinearSolver", "initialGuess", "print_all_info"},
                "a sweep solves the equations exactly");
    refuse_if_true(model, {"addOrthogonalDirs"});
    set_ = read_quadrature(model);
    reflects_ = model.get("ReflectOn", false);
    medium_ = radiating_medium(block, setup, model.get("ScatteringOn", false));
    setup.use(label::radiation_temperature, block);

    results_.assign(flux_labels.begin(), flux_labels.end());
    results_.emplace_back(incident_label);
    for (const Input& save : block.root().child("DataArchiver").children("save")) {
      auto name = save.get<std::string>("@label");
      name.erase(0, name.rfind('.') + 1);  // A parent's scope.
      for (int direction = 0; direction < Octant::count * set_.count; ++direction) {
        if (name == intensity_label(direction) && saved_.insert(direction).second)
          results_.push_back(name);
      }
    }
    for (const std::string& each : results_) setup.provide(each);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start) return;
    for (const std::string& each : results_)
      stage.tasks.kernel("clear", Fill<double>{}, computes(stage.renew(each)));
    if (!wraps_around(stage.tasks.grid())) return;
    stage.tasks.kernel("clear", ClearIntensities{}, over(intensities(), on(region::all())),
                       computes(intensities()));
  }

  /// The medium is that of the step before. The results stay until the next solve.
  void compute(Stage& stage) const override {
    if (stage.number > 0) return;
    Tasks& tasks = stage.tasks;
    const Where due = every(period_);
    const std::int64_t first_step = period_;
    const CellField<double> incident = stage.in_place(incident_label);
    std::vector<CellField<double>> fluxes;
    fluxes.reserve(flux_labels.size());
    for (const char* each : flux_labels) fluxes.push_back(stage.in_place(each));
    const Vec3 moments = set_.half_moments();
    const Vec3 scales{std::numbers::pi / moments[0], std::numbers::pi / moments[1],
                      std::numbers::pi / moments[2]};

    const auto total = old(stage.lasting(medium_.total));
    const CellField<double> emission = stage.temporary("emission");
    tasks.kernel("emission", Emit{}, due, stage.read(label::radiation_temperature),
                 reads(old(stage.lasting(medium_.gas))), read_old(stage, medium_.particles),
                 read_old(stage, medium_.temperatures), computes(emission));
    const bool scatters = medium_.scattering.has_value();
    const auto scattering = reads(old(stage.lasting(label::scattering)));
    const CellField<double> evenly = stage.temporary("scattered evenly");
    const CellField<Vec3> ahead = stage.temporary<Vec3>("scattered ahead");
    if (scatters) {
      tasks.kernel("scattering", Scatter{scales}, due, scattering,
                   only_if(stage.setup.provides(label::asymmetry),
                           reads(old(stage.lasting(label::asymmetry)))),
                   reads(incident), reads(fluxes), computes(evenly), computes(ahead));
    }
    if (!wraps_around(tasks.grid())) {
      tasks.kernel("reserve intensities", ReserveIntensities{}, every(period_, on(region::all())),
                   computes_in_part(intensities()));
    }
    tasks.sweep("ordinates", CarryIntensities{set_, tasks.grid().inverse_spacing(), first_step},
                due, reads(openings()), reads(total, halo::faces(1)),
                stage.read(label::radiation_temperature, halo::faces(1)), reads(emission),
                only_if(scatters, reads(evenly)), only_if(scatters, reads(ahead)),
                only_if(reflects_, reads(fluxes)), modifies(intensities(), halo::faces(1)));
    tasks.kernel("radiative fluxes", AddUpDirections{set_, scales, first_step}, due,
                 reads(intensities()), modifies(incident), modifies(fluxes));
    tasks.kernel("radiative heating", FindHeating{first_step}, due, reads(openings()), reads(total),
                 only_if(scatters, scattering), reads(emission), reads(incident),
                 modifies(stage.in_place(label)));
    for (const int direction : saved_) {
      tasks.kernel("keep", KeepIntensity{direction, first_step}, due, reads(intensities()),
                   modifies(stage.in_place(intensity_label(direction))));
    }
  }

 private:
  CellField<double[]> intensities() const {
    return {".intensities", std::int64_t{Octant::count} * set_.count, ExtraCells{1}};
  }

  int period_;
  Quadrature set_;
  bool reflects_ = false;
  RadiatingMedium medium_;
  std::vector<std::string> results_;
  std::set<int> saved_;  // directions
};

}  // namespace

std::unique_ptr<Source> discrete_ordinates(const Input& block, Setup& setup) {
  return std::make_unique<DiscreteOrdinates>(block, setup);
}

}  // namespace selvage::components::fire::optics
