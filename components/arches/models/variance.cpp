// The variance of a mixture fraction within a cell, and the rate at which mixing destroys it.
#include "arches/models/gas_models.hpp"

namespace selvage::components::fire::gas_models {
namespace {

constexpr double least_variance = 1e-10;

/// Over the greatest that this mean allows.
SELVAGE_FUNCTION double normalised(double variance, double mean) {
  const double most = math::max(mean * (1 - mean), 0);
  return variance <= least_variance ? 0 : math::min(variance, most) / (most + least_variance);
}

struct FindSimilarVariance {
  static constexpr HeavyKernel on_gpu{.registers = 64};
  double coefficient;
  bool is_box;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<double> fraction, Out<double> variance) const {
    const Openings open{openings[p]};
    std::int64_t inside = open.bits;
    SELVAGE_UNROLL
    for (int side = 0; side < 6; ++side) {
      const int sign = 2 * (side % 2) - 1;
      inside &= open.is_at_side(side / 2, sign) ? ~layer(side / 2, sign) : ~std::int64_t{0};
    }
    // Moments about the cell's own value, which lose no digits.
    const double own = fraction[p];
    double mass = 0;
    double first = 0;
    double second = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 27; ++n) {
      const Int3 cell = p + nth_neighbour(n);
      const double weight = (is_box ? 1 : filter_weight(nth_neighbour(n))) * density[cell];
      const double share = Openings{inside}.has(n) ? weight : 0;
      const double excess = fraction[cell] - own;
      mass += share;
      first += share * excess;
      second += share * excess * excess;
    }
    const double shift = first / mass;
    variance[p] =
        open.is_open() ? normalised(coefficient * (second / mass - shift * shift), own + shift) : 0;
  }

  /// The bits of the nine neighbours on one side.
  static constexpr std::int64_t layer(int axis, int sign) {
    const int stride = 1 + 2 * axis * axis;
    const std::int64_t lowest_in_plane = axis == 0 ? 0111111111 : 0007007007;
    return (axis == 2 ? 0777 : lowest_in_plane) << (sign > 0 ? 2 * stride : 0);
  }
};

class SimilarVariance final : public Property {
 public:
  SimilarVariance(const Input& block, Setup& setup)
      : Property(block, setup, Phase::before_table),
        fraction_(setup.use(block, "mixture_fraction_label")),
        density_(setup.use(block, "density_label", label::density)),
        kernel_{block.non_negative<double>("variance_coefficient"),
                block.choice("filter_type", {"moin98", "box"}, "moin98") == "box"} {
    if (block.get("filter_width", 3) != 3)
      block.refuse("filter_width", "a filter that is not 3 cells wide");
  }

 private:
  void compute(Stage& stage) const override {
    stage.tasks.kernel(
        "variance", kernel_, reads(openings()), read_lagged(stage, density_, halo::all(1)),
        read_lagged(stage, fraction_, halo::all(1)), computes(stage.renew(own_label())));
  }

  std::string fraction_;
  std::string density_;
  FindSimilarVariance kernel_;
};

struct NormaliseMoment {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> fraction, In<double> moment,
                                  Out<double> variance) const {
    variance[p] = normalised(moment[p] - fraction[p] * fraction[p], fraction[p]);
  }
};

struct ClipMoment {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> fraction, InOut<double> moment) const {
    const double least = fraction[p] * fraction[p];
    const double most = math::max(fraction[p], least);
    moment[p] = moment[p] - least <= least_variance ? least : math::min(moment[p], most);
  }
};

class TransportedVariance final : public Property {
 public:
  TransportedVariance(const Input& block, Setup& setup)
      : Property(block, setup, Phase::before_table),
        fraction_(setup.use(block, "mixture_fraction_label")),
        moment_(setup.use(block, "second_moment_label")),
        clips_(block.flag("Clip")) {
    if (!clips_) return;
    for (const std::string& label : {fraction_, moment_}) {
      Scalar* scalar = setup.scalar(label);
      if (scalar == nullptr)
        block.fail("'" + label + "' has no <Eqn>, which <Clip> needs", "Remove <Clip>");
      scalar->when = 0;
    }
  }

 private:
  void compute(Stage& stage) const override {
    stage.tasks.kernel("variance", NormaliseMoment{}, read_lagged(stage, fraction_),
                       read_lagged(stage, moment_), computes(stage.renew(own_label())));
    if (clips_ && (stage.number > 0 || stage.is_last())) {
      stage.tasks.kernel("clip moment", ClipMoment{}, stage.read(fraction_),
                         modifies(stage.newest(moment_).field));
    }
  }

  std::string fraction_;
  std::string moment_;
  bool clips_;
};

/// Central differences, for which a wall has the cell's own value.
struct Differences {
  In<double> field;
  Int3 cell;
  Openings open;
  Vec3 inverse;

  SELVAGE_FUNCTION double at(Int3 offset) const {
    const double other = field[cell + offset];
    return open.is_open(offset) ? other : field[cell];
  }
  SELVAGE_FUNCTION Vec3 gradient() const {
    Vec3 slopes{};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      slopes[axis] = 0.5 * inverse[axis] * (at(unit(axis)) - at(-1 * unit(axis)));
    return slopes;
  }
  SELVAGE_FUNCTION double second(int i, int j) const {
    const Int3 a = unit(i);
    const Int3 b = unit(j);
    const double difference = i == j ? at(a) - 2 * field[cell] + at(-1 * a)
                                     : 0.25 * (at(a + b) - at(a - b) - at(b - a) + at(-1 * a - b));
    return difference * inverse[i] * inverse[j];
  }
};

struct FindDissipation {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse;
  double diffusivity;
  double schmidt;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<double> eddy, In<double> fraction, Out<double> rate) const {
    const Openings open{openings[p]};
    const Vec3 slopes = Differences{fraction, p, open, inverse}.gradient();
    const double total = diffusivity + eddy[p] / (schmidt * density[p]);
    rate[p] = open.is_open() ? 2 * total * dot(slopes, slopes) : 0;
  }
};

class AlgebraicDissipation final : public Property {
 public:
  AlgebraicDissipation(const Input& block, Setup& setup)
      : Property(block, setup, Phase::before_table),
        fraction_(setup.use(block, "mixture_fraction_label")),
        diffusivity_(block.non_negative<double>("D")),
        schmidt_(positive(block, "turbulent_Sc")) {}

 private:
  void compute(Stage& stage) const override {
    stage.tasks.kernel(
        "dissipation", FindDissipation{inverse_spacing(stage.tasks.grid()), diffusivity_, schmidt_},
        reads(openings()), read_lagged(stage, label::density),
        read_lagged(stage, label::eddy_viscosity), read_lagged(stage, fraction_, halo::faces(1)),
        computes(stage.renew(own_label())));
  }

  std::string fraction_;
  double diffusivity_;
  double schmidt_;
};

class TransportedDissipation final : public Property {
 public:
  TransportedDissipation(const Input& block, Setup& setup)
      : Property(block, setup, Phase::before_table),
        gradient_(setup.use(block, "grad_mixfrac2_label")),
        diffusivity_(block.non_negative<double>("D")) {}

 private:
  void compute(Stage& stage) const override {
    multiply(stage, own_label(), 2 * diffusivity_, gradient_);
  }

  std::string gradient_;
  double diffusivity_;
};

class MomentSource final : public Source {
 public:
  MomentSource(const Input& block, Setup& setup)
      : Source(block),
        density_(setup.use(block, "density_label", label::density)),
        dissipation_(setup.use(block, "scalar_dissipation_label")) {}

  void compute(Stage& stage) const override { multiply(stage, label, -1, density_, dissipation_); }

 private:
  std::string density_;
  std::string dissipation_;
};

struct FindGradientSource {
  static constexpr HeavyKernel on_gpu{};
  Vec3 inverse;
  double diffusivity;
  double width;

  KOKKOS_FUNCTION void operator()(Point p, In<std::int64_t> openings, In<double> density,
                                  In<double> eddy, In<Vec3> velocity, In<double> fraction,
                                  In<double> squared_gradient, Out<double> rate) const {
    const Differences near{fraction, p, {openings[p]}, inverse};
    const Vec3 slopes = near.gradient();
    double stretching = 0;
    double curvature = 0;
    SELVAGE_UNROLL
    for (int n = 0; n < 9; ++n) {
      const int i = n / 3;
      const int j = n % 3;
      const double change = velocity.component(p + unit(j), i) - velocity.component(p - unit(j), i);
      stretching += 0.5 * inverse[j] * change * slopes[i] * slopes[j];
      curvature += flow::square(near.second(i, j));
    }
    const double resolved = dot(slopes, slopes);
    const double rest = squared_gradient[p] - resolved;
    const double large = -2 * density[p] * (stretching + diffusivity * curvature);
    const double small = 32 * eddy[p] - 12 * density[p] * diffusivity * rest / resolved;
    rate[p] = near.open.is_open() && resolved > 1e-10 ? large + small * rest / (width * width) : 0;
  }
};

/// That of the filtered square of the mixture fraction's gradient.
class GradientSource final : public Source {
 public:
  GradientSource(const Input& block, Setup& setup)
      : Source(block),
        density_(setup.use(block, "density_label", label::density)),
        eddy_(setup.use(block, "turb_visc_label", label::eddy_viscosity)),
        fraction_(setup.use(block, "mixture_fraction_label")),
        gradient_(setup.use(block, "gradmixfrac_label")),
        diffusivity_(block.non_negative<double>("D")) {}

  void compute(Stage& stage) const override {
    const Grid& grid = stage.tasks.grid();
    stage.tasks.kernel(
        "gradient source",
        FindGradientSource{inverse_spacing(grid), diffusivity_, 3 * std::cbrt(cell_volume(grid))},
        reads(openings()), read_lagged(stage, density_), read_lagged(stage, eddy_),
        read_lagged<Vec3>(stage, label::centred_velocity, halo::faces(1)),
        read_lagged(stage, fraction_, halo::all(1)), read_lagged(stage, gradient_),
        computes(stage.renew(label)));
  }

 private:
  std::string density_;
  std::string eddy_;
  std::string fraction_;
  std::string gradient_;
  double diffusivity_;
};

}  // namespace

void add_variance(Catalogue& catalogue) {
  catalogue.properties.add<SimilarVariance>("scalsim_variance")
      .add<TransportedVariance>("norm_scalar_var")
      .add<AlgebraicDissipation>("algebraic_scalar_diss")
      .add<TransportedDissipation>("scalar_diss");
  catalogue.sources.add<MomentSource>("moment2_mixture_fraction_src")
      .add<GradientSource>("dissipation_src");
}

}  // namespace selvage::components::fire::gas_models
