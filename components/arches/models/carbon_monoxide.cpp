// CO that is in equilibrium where the gas is hot, and elsewhere is carried along and burns slowly.
#include "arches/models/gas_models.hpp"
#include "arches/scalar_flux.hpp"

namespace selvage::components::fire::gas_models {
namespace {

struct AdvanceMonoxide {
  static constexpr HeavyKernel on_gpu{};
  enum Field : std::uint8_t { temperature, moles, tabulated, water, oxygen, defect };
  enum Result : std::uint8_t { next, next_defect, rate, convection, diffusion };
  static constexpr double monoxide_mass = 28.01;
  static constexpr double water_mass = 18.01528;
  static constexpr double oxygen_mass = 31.9988;

  struct Kinetics {
    Vec3 orders;  ///< In CO, water and oxygen.
    double factor;
    double activation;  ///< A temperature, as is the next.
    double equilibrium_above;
  };
  ScalarFlux flux;
  Kinetics kinetics;
  double volume;

  SELVAGE_FUNCTION double burning(const PerMaterial<In<double>>& gas, const Point& p,
                                  double monoxide) const {
    const double molar_mass = 1 / gas(p, moles);
    const auto term = [&](double amount, int n) {
      return math::pow(math::max(amount, 0) * molar_mass, kinetics.orders[n]);
    };
    return kinetics.factor * molar_mass * math::exp(-kinetics.activation / gas(p, temperature)) *
           term(monoxide / monoxide_mass, 0) * term(gas(p, water) / water_mass, 1) *
           term(gas(p, oxygen) / oxygen_mass, 2);
  }

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<Vec3> velocity, In<double> eddy, In<double> monoxide,
                                  Optional<In<double>> molecular, PerMaterial<In<double>> gas,
                                  In<double> new_density, In<double> new_tabulated,
                                  PerMaterial<Out<double>> results) const {
    const ScalarGain gain =
        flux.of_cell({openings, density, velocity, eddy, monoxide, molecular}, p);
    double fraction = new_tabulated[p];
    double burnt = 0;
    if (Openings{openings[p]}.is_open() && gas(p, temperature) <= kinetics.equilibrium_above) {
      const double held = density[p] * (gas(p, tabulated) + gas(p, defect)) +
                          p.dt() * (gain.convected + gain.diffused);
      const double burnable =
          density[p] * monoxide_mass *
          math::min(2 * gas(p, oxygen) / oxygen_mass, gas(p, water) / water_mass);
      burnt = math::min(p.dt() * burning(gas, p, monoxide[p]), math::min(held, burnable));
      burnt = math::max(burnt, 0);
      fraction = (held - burnt) / new_density[p];
    }
    // The defect keeps what the bound takes, so no CO is made.
    results(p, next) = math::max(fraction, 0);
    results(p, next_defect) = fraction - new_tabulated[p];
    results(p, rate) = -burnt / p.dt();
    results(p, convection) = -volume * gain.convected;
    results(p, diffusion) = volume * gain.diffused;
  }
};

class CarbonMonoxide final : public Model {
 public:
  CarbonMonoxide(const Input& block, Setup& setup)
      : scalar_{block,
                provide_new(setup, block.get<std::string>("@label"), block, Beyond::conditions)},
        density_(setup.use(block, "density_label", label::density)),
        fields_{setup.use(block, "temperature_label", label::temperature),
                setup.use(block, "MW_label", "mixture_molecular_weight"),
                setup.use(block, "CO_label", "CO"),
                setup.use(block, "H2O_label", "H2O"),
                setup.use(block, "O2_label", "O2"),
                scalar_.label + "_defect"},
        results_{scalar_.label},
        kinetics_{{block.non_negative<double>("a", 1.0), block.non_negative<double>("b", 0.5),
                   block.non_negative<double>("c", 0.25)},
                  block.non_negative<double>("A", 2.61e12),
                  block.non_negative<double>("Ea", 45566.0) / 1.9872041,
                  block.non_negative<double>("Tcrit", 1150.0)} {
    for (const char* part : {"_defect", "_rate", "_conv", "_diff"})
      results_.push_back(provide_new(setup, scalar_.label + part, block));
    scalar_.is_convected = true;
    scalar_.diffuses = true;
    scalar_.limiter = read_limiter(block);
    scalar_.prandtl = positive(block, "Pr", 0.4);
    block.ignore("new_on_restart", "the model starts with the run");
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) start_at_zero(stage, results_);
    if (phase != Phase::end_step) return;
    std::vector<CellField<double>> gas;
    gas.reserve(fields_.size());
    for (const std::string& field : fields_) gas.push_back(stage.lasting(field));
    StageStart start(stage);
    start.density = {stage.lasting(density_), true};
    start.carrier = {stage.lasting<Vec3>(carrier_label(stage.setup)), true};
    start.eddy_viscosity = {stage.lasting(label::eddy_viscosity), true};
    const Grid& grid = stage.tasks.grid();
    with_scalar(stage, "carbon monoxide",
                AdvanceMonoxide{{scalar_, grid}, kinetics_, cell_volume(grid)}, {}, scalar_,
                {stage.lasting(scalar_.label), true}, start, reads(old(gas)), stage.read(density_),
                stage.read(fields_[AdvanceMonoxide::tabulated]),
                computes(renew_all(stage, results_)));
  }

 private:
  Scalar scalar_;
  std::string density_;
  std::vector<std::string> fields_;
  std::vector<std::string> results_;
  AdvanceMonoxide::Kinetics kinetics_;
};

}  // namespace

void add_carbon_monoxide(Catalogue& catalogue) { catalogue.properties.add<CarbonMonoxide>("CO"); }

}  // namespace selvage::components::fire::gas_models
