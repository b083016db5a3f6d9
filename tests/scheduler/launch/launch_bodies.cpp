// Instantiates each way of launching a kernel, so that a machine without a GPU at least compiles
// it.
#include <selvage/lookup_table.hpp>
#include <selvage/selvage.hpp>
#include <selvage/sweeps.hpp>

namespace selvage::test {
namespace {

/// It goes directly, in pairs of steps and in tiles.
struct Stencil {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    next[p] = u[p] + laplacian(u, p);
  }
};

struct SummedStencil {
  KOKKOS_FUNCTION void operator()(Point p, In<float> u, Out<float> next, double& change) const {
    next[p] = u[p] + laplacian(u, p);
    change = next[p] - u[p];
  }
};

struct Heavy {
  static constexpr HeavyKernel on_gpu{.writes_past_cache = true, .planes_ahead = 1};
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<Vec3> flow, double& sum) const {
    flow[p] = p.position();
    sum = u[p];
  }
};

/// It takes more than 4 KiB.
struct Table {
  double values[600];
  KOKKOS_FUNCTION void operator()(Point p, double& most) const { most = values[p[0]]; }
};

struct WarmWall {
  KOKKOS_FUNCTION double operator()(Vec3 position, double time) const { return position[0] * time; }
};

struct Drift {
  KOKKOS_FUNCTION void operator()(Point cell, Particle p, ParticleInOut<Vec3> position) const {
    position[p] += cell.spacing();
  }
};

struct Members {
  struct Views {
    InTable<1> rates;
    In<double[]> y;
    Out<double[]> next;
    double mass;
  };
  KOKKOS_FUNCTION void operator()(Point p, int s, Views& v) const {
    v.mass = v.next(p, s) = v.rates(v.y(p, s));
  }
};

struct Materials {
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<InOut<double>> all, ResultArray mass,
                                  ContributionArray peaks) const {
    for (int m = 0; m < all.size(); ++m) peaks.add(m, all(p, m) += mass[m]);
  }
};

struct Upwind {
  KOKKOS_FUNCTION void operator()(Point p, Octant octant, In<double> u,
                                  InOut<double[]> rays) const {
    rays(p, octant.number) = u[p] + rays(p + octant.upwind(0), octant.number);
  }
};

}  // namespace

void declare_each_launch(Tasks& tasks, const LookupTable<1>& rates) {
  const CellField<double> u{"u", walls::dirichlet(WarmWall{})};
  const Particles dust{"dust"};
  tasks.kernel("stencil", Stencil{}, reads(old(u), halo::faces(1)), computes(u));
  const CellField<float> v{"v", walls::neumann(0)};
  tasks.kernel("summed", SummedStencil{}, reads(old(v), halo::faces(1)), computes(v),
               computes(Sum<>("change")));
  tasks.kernel("heavy", Heavy{}, reads(u), computes(CellField<Vec3>("flow")),
               computes(Sum<>("sum")));
  tasks.kernel("table", Table{}, computes(Max<>("most")));
  tasks.kernel("drift", Drift{}, over(dust), modifies(dust.position()));

  const auto [between] = placeholders(CellField<double>("between", walls::neumann(0)));
  tasks.fused("chain", stage("first", Stencil{}, reads(u, halo::faces(1)), computes(between)),
              stage("second", Stencil{}, reads<halo::faces(1)>(between),
                    computes(CellField<double>("last"))));

  const CellField<double[]> y{"y", 3};
  const Sum<double[]> mass{"mass", 3};
  using Views = Members::Views;
  tasks.kernel("members", Members{}, over(y), named<&Views::rates>(reads(rates)),
               named<&Views::y>(reads(old(y))), named<&Views::next>(computes(y)),
               named<&Views::mass>(computes(mass)));
  tasks.kernel("materials", Materials{}, modifies(of_materials(3, u)), reads(mass),
               computes(Max<double[]>("peaks", 3)));
  const CellField<double[]> rays{"rays", Octant::count, ExtraCells{1}};
  tasks.sweep("upwind", Upwind{}, reads(u), modifies(rays, halo::faces(1)));
}

}  // namespace selvage::test
