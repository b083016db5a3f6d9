// Uintah's RMCRT_Test: reverse Monte Carlo ray tracing through a grey gas in a box.
#include <selvage/components.hpp>
#include <selvage/components/rmcrt.hpp>
#include <selvage/selvage.hpp>

#include <numeric>

#include "prolong.hpp"
#include "scene.hpp"
#include "tracer.hpp"
#include "wall_cells.hpp"

namespace selvage::components::radiation {
namespace {

Vec3 size_of(const Grid& grid) { return grid.upper() - grid.lower(); }
double diagonal_of(const Grid& grid) { return std::sqrt(dot(size_of(grid), size_of(grid))); }

Enclosure enclosure_of(const Settings& settings, const Grid& grid, double longest_leg) {
  // In clear gas between mirrors, nothing else ends a ray.
  const double furthest = 1000 * diagonal_of(grid);
  const double longest_detour = 1000 * furthest;
  const bool is_bounded = settings.range.value_or(INFINITY) < longest_detour;
  Vec3 round_trip{};
  for (int axis = 0; axis < 3; ++axis) {
    round_trip[axis] = grid.periodic[axis] == 0 ? 2.0 * grid.cells.extent()[axis] : INFINITY;
  }
  return {.cells = grid.cells,
          .spacing = grid.spacing,
          .periodic = grid.periodic,
          .quantum = std::ldexp(1.0, std::ilogb(longest_leg) - 50),
          .range = is_bounded ? settings.range.value_or(0) : furthest,
          .detour = is_bounded || grid.periodic == Int3::filled(1) ? 0 : longest_detour,
          .round_trip = round_trip,
          .is_bounded = is_bounded,
          // From 4 times the input's, rays take about as long as if they were cut at that. Weights
          // below 1e-12 are lost in rounding, and above 0.5 too little has been seen for a mean.
          .threshold = std::clamp(4 * settings.threshold, 1e-12, 0.5),
          .reflects = settings.reflects};
}

template <class Medium>
Onion<Medium> onion_of(const Settings& settings, const std::vector<GridLevel>& levels) {
  const int finest = static_cast<int>(levels.size()) - 1;
  Onion<Medium> onion{{}, levels.front().grid.cells, finest, {}};
  double longest_leg = diagonal_of(levels.front().grid);
  for (int level = finest; level > 0; --level) {
    const Grid& grid = levels[level].grid;
    const Int3 radius = shell_radius(settings, levels, level);
    onion.peels[finest - level] = {grid.cells, ratio_between(levels[level - 1], levels[level]),
                                   radius};
    for (int axis = 0; axis < 3; ++axis) {  // A shell may be wider than a periodic domain.
      longest_leg = std::max(longest_leg, (2 * radius[axis] + 1) * grid.spacing[axis]);
    }
  }
  onion.domain = enclosure_of(settings, levels.back().grid, longest_leg);
  return onion;
}

Sampler sampler_of(const Settings& settings) {
  int sector_step = 0;
  if (settings.latin_hypercube) {  // The golden ratio spreads the directions most evenly.
    sector_step = static_cast<int>(std::lround(settings.rays / std::numbers::phi));
    while (std::gcd(sector_step, settings.rays) != 1) ++sector_step;
  }
  return {settings.rays, settings.from_centre, sector_step};
}

}  // namespace

/// The tasks behind `Radiation` and `RMCRT_Test`, which differ in where the gas comes from.
class RayTracing {
 public:
  RayTracing(Input input, GasSource source) : block_(input), settings_(input, source) {}

  void set_gas_and_walls(Tasks& tasks) const {
    check_levels(block_, settings_, tasks.levels());
    check_domain(tasks);
    tasks.kernel("gas", FillWithGas{Gas(settings_, tasks.grid())}, on(region::all()),
                 computes(temperature_), computes(absorption_), computes(type_));
    walls_.set_values(tasks);
    walls_.set_types(tasks, type_);
  }

  void take_medium(Tasks& tasks, const Radiation::Medium& given) const {
    tasks.kernel("take medium", TakeMedium{}, reads(given.temperature), reads(given.absorption),
                 modifies(temperature_), modifies(absorption_));
  }

  void update_emission(Tasks& tasks) const {
    tasks.kernel("emission", Emit{settings_.stefan_boltzmann}, reads(temperature_),
                 modifies(emission_));
  }

  void finish_start(Tasks& tasks) const {
    tasks.kernel("emission", Emit{settings_.stefan_boltzmann}, on(region::all()),
                 reads(temperature_), computes(emission_));
    if (has_constant_medium(tasks)) prepare(tasks, 1);
    tasks.kernel("clear", ClearResults{}, on(region::all()), computes(div_q_), computes(incident_),
                 computes(work_), computes(steps_));
  }

  void trace(Tasks& tasks) const {
    if (WallCells::depend_on_time(tasks)) {
      walls_.set_values(tasks);
      tasks.kernel("emission of walls", Emit{settings_.stefan_boltzmann}, on(region::extra()),
                   reads(temperature_), modifies(emission_));
    }
    if (!settings_.traces) return;
    if (!has_constant_medium(tasks)) prepare(tasks, settings_.period);
    settings_.single_precision ? trace<FloatMedium>(tasks) : trace<DoubleMedium>(tasks);
  }

  void refine(Refinement& refinement) const {
    for (const auto& field : {temperature_, absorption_, emission_}) refinement.average(field);
    if (settings_.algorithm != Algorithm::data_onion) return;
    for (const auto& field : {div_q_, incident_}) refinement.average(field);
  }

  Radiation::Fields fields(const Tasks& tasks) const {
    return {tasks.qualified(div_q_), tasks.qualified(incident_), tasks.qualified(work_)};
  }

  const Settings& settings() const { return settings_; }

 private:
  static constexpr ExtraCells wall_layer{1};

  bool has_constant_medium(const Tasks& tasks) const {
    return settings_.source == GasSource::input && !WallCells::depend_on_time(tasks);
  }

  /// Interpolation reads the results in the walls.
  template <class T>
  CellField<T> result(const std::string& name) const {
    if (settings_.algorithm == Algorithm::coarse_level) return {name, wall_layer};
    return CellField<T>(name);
  }

  /// On level 0.
  template <class Medium>
  static CellField<typename Medium::Value> medium() {
    return {"medium", wall_layer};
  }

  /// A shell, and the walls around it.
  Halo reach_on(const Tasks& tasks, int level) const {
    return halo::all(shell_radius(settings_, tasks.levels(), level) + Int3::filled(1));
  }

  /// On the finer levels. A halo must not reach beyond the extra cells, though no ray does.
  template <class Medium>
  CellField<typename Medium::Value> near_medium(const Tasks& tasks) const {
    int widest = 0;
    for (int level = 1; level < std::ssize(tasks.levels()); ++level) {
      const Int3 reach = reach_on(tasks, level).above;
      widest = std::max({widest, reach[0], reach[1], reach[2]});
    }
    return {"near medium", ExtraCells{widest}};
  }

  /// Packs what the rays read: once if the gas is constant, and otherwise for each trace.
  void prepare(Tasks& tasks, int period) const {
    settings_.single_precision ? pack<FloatMedium>(tasks, period)
                               : pack<DoubleMedium>(tasks, period);
  }

  template <class Medium>
  void pack(Tasks& tasks, int period) const {
    const Where everywhere = every(period, on(region::all()));
    if (tasks.level() == 0) {
      tasks.kernel("medium", PrepareMedium<Medium>{}, everywhere, reads(absorption_),
                   reads(emission_), computes(medium<Medium>()));
    } else if (settings_.algorithm == Algorithm::data_onion) {
      const auto near = near_medium<Medium>(tasks);
      const Box& cells = tasks.grid().cells;
      const Box with_walls{cells.lo - Int3::filled(1), cells.hi + Int3::filled(1)};
      tasks.kernel("pad", Clear<typename Medium::Value>{}, everywhere, computes(near));
      tasks.kernel("medium", PrepareMedium<Medium>{},
                   every(period, on(region::within({with_walls}))), reads(absorption_),
                   reads(emission_), modifies(near));
    }
  }

  template <class Medium>
  void trace(Tasks& tasks) const {
    const std::vector<GridLevel> levels = tasks.levels();
    if (settings_.algorithm == Algorithm::data_onion) {
      if (tasks.level() + 1 == std::ssize(levels)) trace_onion<Medium>(tasks);
    } else if (tasks.level() == 0) {
      const Grid& grid = tasks.grid();
      trace_along(OneLevel<Medium>{enclosure_of(settings_, grid, diagonal_of(grid))}, tasks,
                  reads(whole(medium<Medium>())));
    } else {
      const Int3 ratio = levels[tasks.level()].ratio;
      tasks.kernel("interpolate", Prolong{ratio, settings_.interpolates_linearly},
                   every(settings_.period), reads(coarser(div_q_, ratio), halo::all(1)),
                   reads(coarser(incident_, ratio), halo::all(1)), modifies(div_q_),
                   modifies(incident_));
    }
  }

  template <class Medium>
  void trace_onion(Tasks& tasks) const {
    const std::vector<GridLevel> levels = tasks.levels();
    const auto near = near_medium<Medium>(tasks);
    auto own = reads(near, reach_on(tasks, tasks.level()));
    const auto coarser_by = [&](int count) {
      const int level = tasks.level() - count;
      if (level < 1) return own;
      return reads(coarser(near, ratio_between(levels[level], levels.back())),
                   reach_on(tasks, level));
    };
    trace_along(onion_of<Medium>(settings_, levels), tasks, own, coarser_by(1), coarser_by(2),
                reads(whole(coarser(medium<Medium>(), levels.back().ratio))));
  }

  template <class Traversal, class... Reads>
  void trace_along(const Traversal& traversal, Tasks& tasks, const Reads&... levels) const {
    tasks.kernel("trace",
                 Tracer<Traversal>(traversal, sampler_of(settings_), settings_.varies_by_step),
                 every(settings_.period), modifies(div_q_), modifies(incident_), modifies(work_),
                 computes(steps_), levels...);
  }

  void check_domain(const Tasks& tasks) const {
    const Grid& grid = tasks.grid();
    if (tasks.count(Centring::cell) != grid.cells.volume()) {
      block_.fail("radiation in a domain that is not a box is not supported", "Fill the gaps");
    }
    const bool is_peaked = settings_.benchmark == Benchmark::burns_christon ||
                           settings_.benchmark == Benchmark::hot_centre;
    for (int axis = 0; axis < 3; ++axis) {
      if (grid.spacing[axis] < 1e-7 * diagonal_of(grid)) {
        block_.fail("radiation in cells thinner than 1e-7 of the domain is not supported",
                    "Use thicker cells");
      }
      if (is_peaked && size_of(grid)[axis] - grid.spacing[axis] > 1) {
        block_.root()
            .child("benchmark")
            .fail("this benchmark does not define the gas beyond a unit cube",
                  "Use a smaller domain, or benchmark 0");
      }
    }
  }

  Input block_;
  Settings settings_;
  CellField<double> temperature_{"color", wall_layer};
  CellField<double> absorption_{"abskg", wall_layer};
  CellField<std::int32_t> type_{"cellType", wall_layer};
  CellField<double> emission_{"sigmaT4", wall_layer};
  CellField<double> div_q_ = result<double>("divQ");
  CellField<double> incident_ = result<double>("radiationVolq");
  CellField<float> work_ = result<float>("ray_work");
  Sum<> steps_{"ray_steps"};
  WallCells walls_{block_, settings_, temperature_, absorption_};
};

namespace {

class ConstantGas : public RefinedComponent {
 public:
  explicit ConstantGas(const Input& input) : tracing_(input, GasSource::input) {}

  void initialize(Tasks& tasks) override {
    tracing_.set_gas_and_walls(tasks);
    tracing_.finish_start(tasks);
  }

  void advance(Tasks& tasks) override {
    tasks.step_size(tasks.grid().spacing[0]);
    tracing_.trace(tasks);
    const Settings& settings = tracing_.settings();
    const auto finest = std::ssize(tasks.levels()) - 1;
    if (settings.traces &&
        tasks.level() == (settings.algorithm == Algorithm::data_onion ? finest : 0))
      tasks.work(tracing_.fields(tasks).work);
  }

  void refine(Refinement& refinement) override { tracing_.refine(refinement); }

 private:
  RayTracing tracing_;
};

}  // namespace
}  // namespace selvage::components::radiation

namespace selvage::components {

Radiation::Radiation(const Input& block)
    : tracing_(std::make_unique<radiation::RayTracing>(block, radiation::GasSource::parent)) {}
Radiation::~Radiation() = default;

void Radiation::initialize(Tasks& tasks, const Medium& medium) const {
  tracing_->set_gas_and_walls(tasks);
  tracing_->take_medium(tasks, medium);
  tracing_->finish_start(tasks);
}
void Radiation::set_medium(Tasks& tasks, const Medium& medium) const {
  tracing_->take_medium(tasks, medium);
  tracing_->update_emission(tasks);
}
void Radiation::trace(Tasks& tasks) const { tracing_->trace(tasks); }
void Radiation::refine(Refinement& refinement) const { tracing_->refine(refinement); }
Radiation::Fields Radiation::fields(const Tasks& tasks) const { return tracing_->fields(tasks); }
double Radiation::stefan_boltzmann() const { return tracing_->settings().stefan_boltzmann; }

ComponentType rmcrt() { return component<radiation::ConstantGas>("RMCRT_Test", "RMCRT"); }

}  // namespace selvage::components
