// The 3-D Burgers model problem: du/dt = -w . grad u + nu Laplacian u, where each component of w
// solves the 1-D Burgers equation along its own axis. The product of the three is the exact u.
#include <selvage/components.hpp>
#include <selvage/math.hpp>
#include <selvage/selvage.hpp>

#include <cmath>

namespace selvage::components {
namespace {

constexpr double viscosity = 0.01;

/// Clang vectorises no loop that calls `math::exp`, unless the kernel takes lanes.
struct CallsExp {
#ifdef __clang__
  static constexpr bool in_lanes = true;
#endif
};

/// `Real` is a number or lanes.
template <class Real>
SELVAGE_FUNCTION Real speed(const Real& s, double t) {
  const Real a = -0.05 / viscosity * (s - 0.5 + 4.95 * t);
  const Real b = -0.25 / viscosity * (s - 0.5 + 0.75 * t);
  const Real c = -0.5 / viscosity * (s - 0.375);
  const Real top = math::max(a, math::max(b, c));  // keeps the exponentials finite
  const Real ea = math::exp(a - top);
  const Real eb = math::exp(b - top);
  const Real ec = math::exp(c - top);
  return (0.1 * ea + 0.5 * eb + ec) / (ea + eb + ec);
}

/// At the end of the step.
template <class P>
SELVAGE_FUNCTION ValueAt<P> exact(const P& p) {
  const double t = p.time() + p.dt();
  return speed(p.position(0), t) * speed(p.position(1), t) * speed(p.position(2), t);
}

struct Exact : CallsExp {
  template <class P>
  SELVAGE_FUNCTION void operator()(P p, Out<double> u) const {
    u[p] = exact(p);
  }
};

template <int Axis>
struct Tabulate {
  KOKKOS_FUNCTION void operator()(Point p, OutLine<double, Axis> w) const {
    w[p] = speed(p.position(Axis), p.time());
  }
};

template <class P, class Real>
SELVAGE_FUNCTION Real updated(const P& p, const In<double>& u, Vec3 inverse_spacing, const Real& wx,
                              const Real& wy, const Real& wz) {
  const auto slope = [&](int axis) { return (u[p] - u[p - unit(axis)]) * inverse_spacing[axis]; };
  return u[p] +
         p.dt() * (viscosity * laplacian(u, p) - (wx * slope(0) + wy * slope(1) + wz * slope(2)));
}

struct Update : CallsExp {
  Vec3 inverse_spacing;

  template <class P>
  SELVAGE_FUNCTION void operator()(P p, In<double> u, Out<double> next) const {
    const auto w = [&](int axis) { return speed(p.position(axis), p.time()); };
    next[p] = updated(p, u, inverse_spacing, w(0), w(1), w(2));
  }
};

struct UpdateByLines {
  Vec3 inverse_spacing;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, InLine<double, 0> wx, InLine<double, 1> wy,
                                  InLine<double, 2> wz, Out<double> next) const {
    next[p] = updated(p, u, inverse_spacing, wx[p], wy[p], wz[p]);
  }
};

struct Compare : CallsExp {
  double weight;

  template <class P>
  SELVAGE_FUNCTION void operator()(P p, In<double> u, ValueAt<P>& largest, ValueAt<P>& mean) const {
    const ValueAt<P> error = u[p] - exact(p);
    largest = math::max(error, 0.0 - error);
    mean = largest * largest * weight;
  }
};

class Burgers3D : public Component {
 public:
  explicit Burgers3D(Input input)
      : input_(input),
        tabulated_(input.choice("coefficients", {"per_node", "tabulated"}, "per_node") ==
                   "tabulated") {}

  void initialize(Tasks& tasks) override {
    tasks.kernel("exact start", Exact{}, computes(u_));
    measure_error(tasks);
  }

  void advance(Tasks& tasks) override {
    const Vec3 dx = tasks.grid().spacing;
    const Vec3 inverse{1 / dx[0], 1 / dx[1], 1 / dx[2]};  // No speed exceeds 1.
    const double limit = 1 / (dot(inverse, {1, 1, 1}) + 2 * viscosity * dot(inverse, inverse));
    tasks.step_size(input_.non_negative<double>("delt", 0.9 * limit), limit);

    if (tabulated_) {
      tasks.kernel("tabulate x", Tabulate<0>{}, computes(wx_));
      tasks.kernel("tabulate y", Tabulate<1>{}, computes(wy_));
      tasks.kernel("tabulate z", Tabulate<2>{}, computes(wz_));
      tasks.kernel("update", UpdateByLines{inverse}, on(region::interior()),
                   reads(old(u_), halo::faces(1)), reads(wx_), reads(wy_), reads(wz_),
                   computes(u_));
    } else {
      tasks.kernel("update", Update{{}, inverse}, on(region::interior()),
                   reads(old(u_), halo::faces(1)), computes(u_));
    }
    tasks.kernel("exact boundary", Exact{}, on(region::boundary()), computes(u_));
    measure_error(tasks);
  }

 private:
  void measure_error(Tasks& tasks) const {
    tasks.kernel("error", Compare{{}, 1 / static_cast<double>(tasks.count(Centring::node))},
                 reads(u_), computes(max_error_), computes(rms_error_));
  }

  Input input_;
  bool tabulated_;
  NodeField<double> u_{"u"};
  NodeLine<double, 0> wx_{"wx"};
  NodeLine<double, 1> wy_{"wy"};
  NodeLine<double, 2> wz_{"wz"};
  Max<> max_error_{"max_error"};
  Sum<> rms_error_{"rms_error", [](double mean_square) { return std::sqrt(mean_square); }};
};

}  // namespace

ComponentType burgers3d() { return component<Burgers3D>("burgers3d", "Burgers3D"); }

}  // namespace selvage::components
