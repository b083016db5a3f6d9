// <WallHT>: its regions, and the walls without deposits.
#include "arches/walls/heat_transfer.hpp"

#include "arches/walls/surface.hpp"

namespace selvage::components::fire::wall {
namespace {

struct MarkRegions {
  const std::vector<std::optional<Shape>>* shapes;
  bool is_side;

  void operator()(Point p, In<std::int32_t> exposure, InOut<std::int32_t> region) const {
    for (int n = 0; n < std::ssize(*shapes) && exposure[p] != 0; ++n) {
      const std::optional<Shape>& shape = (*shapes)[n];
      if (shape ? shape->contains(p.position()) : is_side) region[p] = n;
    }
  }
};

struct CopyInRegions {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> region, In<double> from,
                                  InOut<double> to) const {
    if (region[p] >= 0) to[p] = from[p];
  }
};

/// The table has the resistance, the emissivity and the tube's temperature of each region.
struct HeatBareWalls {
  static constexpr HeavyKernel on_gpu{};
  Pace pace;
  Regions regions;
  bool is_bounded = false;
  double least = 0;
  double most = 0;

  KOKKOS_FUNCTION void operator()(Point p, InTable<0> table, In<std::int32_t> region,
                                  In<std::int32_t> exposure, PerMaterial<In<double>> fluxes,
                                  InOut<double> real, InOut<double> radiating) const {
    if (!pace.is_due(p) || !regions.have(region[p])) return;
    const int at = 3 * (region[p] - regions.first);
    const Surface surface{Exposure{exposure[p]}.incident(p, fluxes), table[at + 1]};
    double temperature = surface.temperature(table[at + 2], table[at]);
    // The tubes give no heat back: a wall that is hotter than the radiation reflects it all.
    double black = black_temperature(surface.incident - math::max(surface.gain(temperature), 0));
    if (is_bounded) black = temperature = math::max(least, math::min(most, temperature));
    real[p] = relaxed(real[p], temperature, pace.share);
    radiating[p] = relaxed(radiating[p], black, pace.share);
  }
};

class BareWalls final : public Model {
 public:
  BareWalls(const Input& block, bool is_simple, Setup& setup, Plan& plan)
      : kernel_{plan.pace, {static_cast<int>(plan.shapes.size()), 0}, is_simple},
        fluxes_(plan.fluxes) {
    for (const Input& region : is_simple ? std::vector{block} : at_least_one(block, "region")) {
      numbers_.insert(numbers_.end(),
                      {region.non_negative<double>("wall_thickness") / positive(region, "k"),
                       is_simple ? 1 : read_emissivity(region), positive(region, "tube_side_T")});
      plan.shapes.emplace_back();
      if (!is_simple) plan.shapes.back() = setup.shapes.read(region.child("geom_object"));
      ++kernel_.regions.count;
    }
    if (!is_simple) return;
    kernel_.least = positive(block, "T_wall_min", 373);
    kernel_.most = positive(block, "T_wall_max", 3000);
    if (kernel_.least > kernel_.most)
      block.fail("<T_wall_min> is above <T_wall_max>", "Lower it. Its default is 373");
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase != Phase::begin_step) return;
    const LookupTable<0> table =
        constants("walls from " + std::to_string(kernel_.regions.first), numbers_);
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.kernel("heat walls", kernel_, every(kernel_.pace.period, piece.where),
                         reads(table), reads(region_numbers()), reads(exposures()),
                         stage.read_all(fluxes_, piece.halo),
                         modifies(stage.in_place(true_temperature)),
                         modifies(stage.newest(label::radiation_temperature).field));
    }
  }

 private:
  HeatBareWalls kernel_;
  std::vector<std::string> fluxes_;
  std::vector<double> numbers_;
};

int radiation_period(const Input& asker, const Setup& setup) {
  for (const Input& source : sources_of(setup)) {
    const auto type = source.get<std::string>("@type");
    if (type == "do_radiation") return std::max(1, source.get("calc_frequency", 3));
    if (type == "rmcrt_radiation") return std::max(1, source.get("calc_frequency", 1));
  }
  asker.fail("the walls' temperatures follow from the radiation, and there is none",
             "Add a <src> of the type do_radiation or rmcrt_radiation");
}

class HeatTransfer final : public Model {
 public:
  HeatTransfer(const Input& block, Setup& setup)
      : plan_{{radiation_period(block, setup), read_relaxation(block)},
              flux_labels(block, setup),
              {}} {
    need_walls(block, setup);
    setup.use(label::radiation_temperature, block);
    setup.provide(region_numbers().variable().name, Beyond::extra_cells);
    block.ignore("temperature_label", "as in Uintah, it is always 'temperature'");
    for (const Input& model : at_least_one(block, "model")) {
      const std::string type = model.choice("@type", {"simple_ht", "region_ht", "coal_region_ht"});
      ignore_tags(model, {"max_it", "initial_tol", "tol"}, "the balance is solved to rounding");
      if (type == "coal_region_ht") {
        models_.push_back(ash_walls(model, setup, plan_));
      } else {
        models_.push_back(std::make_unique<BareWalls>(model, type == "simple_ht", setup, plan_));
      }
    }
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) mark_regions(stage);
    if (phase == Phase::begin_step) {
      for (const Piece& piece : pieces(stage)) {
        stage.tasks.kernel("keep walls", CopyInRegions{}, piece.where, reads(region_numbers()),
                           reads(old(stage.lasting(label::radiation_temperature))),
                           modifies(stage.newest(label::radiation_temperature).field));
      }
    }
    for (const auto& model : models_) model->declare(stage, phase);
    if (phase == Phase::after_table && !stage.setup.intrusions.empty()) {
      stage.tasks.kernel("heat intrusions", CopyInRegions{}, on(region::domain()),
                         reads(region_numbers()), stage.read(true_temperature),
                         modifies(stage.newest(label::temperature).field));
    }
  }

 private:
  void mark_regions(Stage& stage) const {
    stage.tasks.kernel("clear", Fill<std::int32_t>{-1}, on(region::all()),
                       computes(region_numbers()));
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.host_kernel("mark regions", MarkRegions{&plan_.shapes, piece.is_side},
                              piece.where, reads(exposures()), modifies(region_numbers()));
    }
  }

  Plan plan_;
  std::vector<std::unique_ptr<Model>> models_;
};

double read_share(const Input& block, const char* tag) {
  const double share = positive(block, tag, 1);
  if (share > 1) block.child(tag).fail("this is above 1", "Use more than 0, and at most 1");
  return share;
}

}  // namespace

double read_relaxation(const Input& block) { return read_share(block, "relaxation_coef"); }
double read_emissivity(const Input& region) { return read_share(region, "wall_emissivity"); }

std::unique_ptr<Model> heat_transfer(const Input& block, Setup& setup) {
  return std::make_unique<HeatTransfer>(block, setup);
}

}  // namespace selvage::components::fire::wall
