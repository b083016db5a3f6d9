// Integrals over time of fields, of fluxes, and of their squares.
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

struct SumOverTime {
  static constexpr HeavyKernel on_gpu{};
  bool is_squared;

  KOKKOS_FUNCTION void operator()(Point p, In<double> field, InOut<double> sum) const {
    const double value = field[p];
    sum[p] += p.dt() * value * (is_squared ? value : 1);
  }
};

struct SumFluxOverTime {
  static constexpr HeavyKernel on_gpu{};
  int axis;
  bool is_squared;

  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<Vec3> velocity,
                                  Optional<In<double>> carried, InOut<double> sum) const {
    const double share = carried ? on_face(*carried, p, axis) : 1;
    const double flux = mass_flux(density, velocity, p, axis) * share;
    sum[p] += p.dt() * flux * (is_squared ? flux : 1);
  }
};

std::string sum_of(const std::string& label, bool is_squared) {
  return label + (is_squared ? "_squared_sum" : "_running_sum");
}

class Statistics final : public Model {
 public:
  Statistics(const Input& block, Setup& setup) {
    block.find<std::string>("@label");
    for (const Input& variable : block.children("single_variable")) {
      ignore_options(variable);
      const auto name = variable.get<std::string>("@label");
      if (name.ends_with("VelocitySPBC") || name == label::centred_velocity) {
        variable.fail("'" + name + "' is not a number in each cell",
                      "Use a <flux_variable> for the flow");
      }
      fields_.push_back({name, setup.use(variable, "@label")});
      for (const bool is_squared : {false, true})
        provide_new(setup, sum_of(name, is_squared), variable);
    }
    for (const Input& variable : block.children("flux_variable")) {
      ignore_options(variable);
      const bool carries = variable.find<std::string>("@phi").has_value();
      fluxes_.push_back(
          {variable.get<std::string>("@label"), carries ? setup.use(variable, "@phi") : ""});
    }
    if (const std::optional<Input> density = block.find_child("density"))
      density_ = setup.use(*density, "@label");
    ignore_tags(block, {"new_single_variable", "new_flux_variable"}, "sums start with the run");
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::start && phase != Phase::end_step) return;
    for (const bool is_squared : {false, true}) {
      for (const Summed& field : fields_) sum_field(stage, field, is_squared);
      for (const Summed& flux : fluxes_) {
        sum_flux<XFaceField<double>>(stage, flux, 0, is_squared);
        sum_flux<YFaceField<double>>(stage, flux, 1, is_squared);
        sum_flux<ZFaceField<double>>(stage, flux, 2, is_squared);
      }
    }
  }

 private:
  struct Summed {
    std::string name;
    std::string field;  ///< It is empty for the flux of mass.
  };

  static void ignore_options(const Input& variable) {
    variable.flag("table_variable");  // Any variable of the table can be summed.
    variable.ignore("new", "sums start with the run");
  }

  static void sum_field(Stage& stage, const Summed& summed, bool is_squared) {
    const CellField<double> sum = stage.in_place(sum_of(summed.name, is_squared));
    if (stage.is_initial) {
      stage.tasks.kernel("clear", Fill<double>{}, computes(sum));
      return;
    }
    // The lasting field, since a model that is declared later may still renew it.
    stage.tasks.kernel("sum over time", SumOverTime{is_squared}, reads(stage.lasting(summed.field)),
                       modifies(sum));
    stage.tasks.drop_unless_used(sum);
  }

  template <class FaceField>
  void sum_flux(Stage& stage, const Summed& flux, int axis, bool is_squared) const {
    const FaceField sum(sum_of(flux.name, is_squared) + "_" + "xyz" [axis], ExtraCells { 0 });
    if (stage.is_initial) {
      stage.tasks.kernel("clear", Fill<double>{}, computes(sum));
      return;
    }
    const Halo across = flow::across(axis);
    const bool carries = !flux.field.empty();
    stage.tasks.kernel(
        "sum over time", SumFluxOverTime{axis, is_squared}, reads(stage.lasting(density_), across),
        stage.read<Vec3>(label::velocity, across),
        only_if(carries, reads(stage.lasting(carries ? flux.field : density_), across)),
        modifies(sum));
    stage.tasks.drop_unless_used(sum);
  }

  std::vector<Summed> fields_;
  std::vector<Summed> fluxes_;
  std::string density_ = label::density;
};

}  // namespace

void add_statistics(Catalogue& catalogue) {
  catalogue.properties.add<Statistics>("variable_stats");
}

}  // namespace selvage::components::fire::gas_models
