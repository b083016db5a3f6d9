// The source `ht_convection`: conduction over the half cell between the gas and a wall.
#include "arches/walls/cells.hpp"

namespace selvage::components::fire::wall {
namespace {

struct Film {
  double factor = 1;

  /// That of air, in W/(m K), in steps of 100 K from 300 K.
  SELVAGE_FUNCTION static double conductivity(double t) {
    const double known[10] = {0.0262, 0.03335, 0.03984, 0.0458, 0.0512,
                              0.0561, 0.0607,  0.0648,  0.0685, 0.07184};
    if (!(t < 1200)) return known[9] * math::pow(t / 1200, 0.58);
    const double place = math::max(t - 300, 0) / 100;
    const int node = static_cast<int>(place);
    return relaxed(known[node], known[node + 1], place - node);
  }
  /// Into the wall.
  SELVAGE_FUNCTION double flux(double gas, double wall, double spacing) const {
    return 2 * factor * conductivity(0.5 * (gas + wall)) * (gas - wall) / spacing;
  }
};

struct CoolGas {
  static constexpr HeavyKernel on_gpu{};
  Film film;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> gas,
                                  In<double> wall, In<double> area_factor, Out<double> rate) const {
    const Openings open{openings[p]};
    double sum = 0;
    for (int face = 0; face < 6 && open.is_open(); ++face) {
      if (open.is_open(step_over(face))) continue;
      const Int3 solid = p + step_over(face);
      const double spacing = p.spacing()[face / 2];
      sum -= area_factor[solid] * film.flux(gas[p], wall[solid], spacing) / spacing;
    }
    rate[p] = sum;
  }
};

struct WarmWalls {
  static constexpr HeavyKernel on_gpu{};
  Film film;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int32_t> exposures, In<double> gas,
                                  In<double> wall, PerMaterial<InOut<double>> flux) const {
    const Exposure exposure{exposures[p]};
    if (exposure.bits == 0) return;
    double power = 0;
    for (int face = 0; face < 6; ++face) {
      if (!exposure.has(face)) continue;
      power +=
          face_area(p, face) * film.flux(gas[p + step_over(face)], wall[p], p.spacing()[face / 2]);
    }
    flux(p, 0) = power / exposure.area(p);
  }
};

class Convection final : public Source {
 public:
  Convection(const Input& block, Setup& setup)
      : Source(block),
        film_{block.non_negative<double>("temperatureGradientModifier", 1.0)},
        on_walls_({block.child("ConWallHT_src").get<std::string>("@label")}, setup) {
    need_walls(block, setup);
  }

  void declare(Stage& stage, Phase phase) const override {
    if (phase == Phase::start) on_walls_.clear(stage);
  }

  void compute(Stage& stage) const override {
    stage.tasks.kernel("wall convection", CoolGas{film_}, reads(openings()),
                       stage.read(label::temperature), stage.read(met_temperature, halo::faces(1)),
                       reads(stage.lasting(area_factor), halo::faces(1)),
                       computes(stage.renew(label)));
    if (!stage.is_last()) return;
    for (const Piece& piece : pieces(stage)) {
      stage.tasks.kernel("wall convection", WarmWalls{film_}, piece.where, reads(exposures()),
                         stage.read(label::temperature, piece.halo), stage.read(met_temperature),
                         on_walls_.update(stage));
    }
  }

 private:
  Film film_;
  Fields on_walls_;
};

}  // namespace

std::unique_ptr<Source> convection(const Input& block, Setup& setup) {
  return std::make_unique<Convection>(block, setup);
}

}  // namespace selvage::components::fire::wall
