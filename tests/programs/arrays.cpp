// Components for the tests of arrays, tables and lists of fields.
#include <selvage/lookup_table.hpp>
#include <selvage/selvage.hpp>

#include <cmath>

using namespace selvage;

namespace {

using Array = double[];

KOKKOS_INLINE_FUNCTION double bump(const Point& p, int member) {
  const Vec3 r = p.position() - Vec3{0.45, 0.5, 0.55};
  return 1 + (member + 1) / (1 + 60 * dot(r, r));
}
KOKKOS_INLINE_FUNCTION double flux_between(double low, double high, const Point& p, int axis,
                                           double diffusivity) {
  return diffusivity * (low - high) / p.spacing()[axis];
}

struct StartOne {
  int member;
  KOKKOS_FUNCTION void operator()(Point p, Out<double> u) const { u[p] = bump(p, member); }
};
struct StartAll {
  KOKKOS_FUNCTION void operator()(Point p, int s, Out<Array> y, PerMaterial<Out<double>> w) const {
    y(p, s) = w(p, s) = bump(p, s);
  }
};

struct StepOne {
  double diffusivity;
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, Out<double> next) const {
    next[p] = u[p] + p.dt() * diffusivity * laplacian(u, p);
  }
};
struct StepMember {
  KOKKOS_FUNCTION void operator()(Point p, int s, InTable<0> d, In<Array> y,
                                  Out<Array> next) const {
    next(p, s) = y(p, s) + p.dt() * d[s] * laplacian(y, p, s);
  }
};
struct StepArray {
  int too_far = 0;
  KOKKOS_FUNCTION void operator()(Point p, InTable<0> d, In<Array> y, Out<Array> next) const {
    for (int s = 0; s < y.size() + too_far; ++s) StepMember{}(p, s, d, y, next);
  }
};
struct StepList {
  int too_far = 0;
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<double>> w, PerMaterial<Out<double>> next,
                                  InTable<0> d) const {
    for (int m = 0; m < w.size(); ++m) StepOne{d[m]}(p, w[m + too_far], next[m]);
  }
};

struct FluxOne {
  double diffusivity;
  KOKKOS_FUNCTION double operator()(Point p, int axis, In<double> u) const {
    return flux_between(u[p - unit(axis)], u[p], p, axis, diffusivity);
  }
};
struct FluxMember {
  KOKKOS_FUNCTION double operator()(Point p, int axis, int s, InTable<0> d, In<Array> y) const {
    return flux_between(y(p - unit(axis), s), y(p, s), p, axis, d[s]);
  }
};
struct IsHigh {
  KOKKOS_FUNCTION bool operator()(Point p, In<Array> y) const { return y(p, 0) > 1.62; }
};

struct AddUp {
  KOKKOS_FUNCTION void operator()(Point p, In<double> u, double& total) const { total = u[p]; }
};
/// The members are named in another order than they are declared in.
struct Compare {
  struct Views {
    double mismatch;
    PerMaterial<In<double>> w;
    In<Array> y;
    PerMaterial<In<double>> z;
  };
  KOKKOS_FUNCTION void operator()(Point p, int s, Views& v) const {
    v.mismatch = std::fabs(v.y(p, s) - v.z(p, s)) + std::fabs(v.w(p, s) - v.z(p, s));
  }
};
struct AddUpMember {
  KOKKOS_FUNCTION void operator()(Point p, int s, In<Array> y, double& mass, double& peak) const {
    mass = peak = y(p, s);
  }
};
/// Counts the values by thirds of their member's peak.
struct Histogram {
  KOKKOS_FUNCTION void operator()(Point p, In<Array> y, ResultArray peak,
                                  ContributionArray counts) const {
    for (int s = 0; s < peak.size(); ++s) {
      const double share = y(p, s) / peak[s];
      counts.add((share > 1.0 / 3 ? 1 : 0) + (share > 2.0 / 3 ? 1 : 0), 1);
    }
  }
};

/// The same diffusion three times: of the array Y, of the list w, and of the fields z with a task
/// for each, which use none of those features. They must not differ in any bit.
class Mixture : public RefinedComponent {
 public:
  explicit Mixture(Input input)
      : how_(input.choice("how", {"members", "loop", "host", "general"}, "members")),
        fault_(input.choice("fault", {"none", "member", "material", "sums", "scratchpad"}, "none")),
        members_(input.child("members")),
        y_("Y", members_, walls_of_members(input.flag("closed"))),
        table_("diffusivity", input.child("diffusivity"), y_.size()) {
    const std::vector<Walls> walls = walls_of_members(input.flag("closed"));
    for (int s = 0; s < y_.size(); ++s) {
      const std::string& name = members_.names()[s];
      z_.emplace_back("z_" + name, walls[s].labelled("z_" + name));
      w_.push_back(of_material(s, CellField<double>("w", walls[s].labelled("z_" + name))));
    }
  }

  void initialize(Tasks& tasks) override {
    tasks.kernel("start all", StartAll{}, over(w_), computes(y_), computes(w_));
    for (int s = 0; s < y_.size(); ++s)
      tasks.kernel("start " + z_[s].name(), StartOne{s}, computes(z_[s]));
  }

  void advance(Tasks& tasks) override {
    for (int s = 0; s < y_.size(); ++s) {
      tasks.kernel("step " + z_[s].name(), StepOne{table_.on_host()[s]}, reads(old(z_[s]), reach),
                   computes(z_[s]));
    }
    step(tasks);
    using Views = Compare::Views;
    tasks.kernel("compare", Compare{}, over(y_), named<&Views::y>(reads(y_)),
                 named<&Views::z>(reads(z_)), named<&Views::mismatch>(computes(mismatch_)),
                 named<&Views::w>(reads(w_)));
    if (tasks.level() > 0) return;
    tasks.kernel("add up", AddUp{}, reads(z_.back()), computes(last_mass_));
    tasks.kernel("add up all", AddUpMember{}, over(y_), reads(y_),
                 computes(fault_ == "sums" ? Sum<Array>("few", 2) : mass_), computes(peak_));
    tasks.kernel("histogram", Histogram{}, reads(y_), reads(peak_), computes(counts_));
  }

  void refine(Refinement& refinement) override {
    refinement.flag(IsHigh{}, reads(y_));
    refinement.conserve(y_, FluxMember{}, reads(table_), reads(old(y_), reach));
    for (int s = 0; s < y_.size(); ++s) {
      for (const CellField<double>& field : {z_[s], w_[s]})
        refinement.conserve(field, FluxOne{table_.on_host()[s]}, reads(old(field), reach));
    }
  }

 private:
  static constexpr Halo reach = halo::faces(1);

  std::vector<Walls> walls_of_members(bool is_closed) const {
    const std::array kinds{walls::dirichlet(2), walls::symmetry(),
                           walls::neumann(0.5).with(Face::y_plus, walls::constant(3))};
    std::vector<Walls> all(members_.size(), walls::neumann(0));
    for (std::size_t s = 0; s < all.size() && !is_closed; ++s) all[s] = kinds[s % kinds.size()];
    return all;
  }

  void step(Tasks& tasks) const {
    const auto d = reads(table_);
    const auto y = reads(old(y_), reach);
    const auto w = reads(old(w_), reach);
    if (how_ == "host") {
      tasks.host_kernel("step Y", StepArray{}, d, y, computes(y_));
      tasks.host_kernel("step w", StepList{}, w, computes(w_), d);
    } else if (how_ == "general") {
      const auto both = [](Patch& patch, InTable<0> table, In<Array> from, Out<Array> to,
                           PerMaterial<In<double>> list, PerMaterial<Out<double>> next,
                           Contribution<Sum<Array>> patches) {
        patch.for_each(StepArray{}, table, from, to);
        patch.for_each(StepList{}, list, next, table);
        patch.contribute(patches, list.size() - 1, 1.0);
      };
      tasks.general("step both", both, d, y, computes(y_), w, computes(w_), computes(patches_));
    } else {
      if (how_ == "members") tasks.kernel("step Y", StepMember{}, over(y_), d, y, computes(y_));
      if (how_ == "loop")
        tasks.kernel("step Y", StepArray{fault_ == "member" ? 1 : 0}, d, y, computes(y_));
      tasks.kernel("step w", StepList{fault_ == "material" ? 1 : 0},
                   fault_ == "scratchpad" ? in_scratchpad(1 << 16) : Where{}, w, computes(w_), d);
    }
  }

  std::string how_;
  std::string fault_;
  ArrayMembers members_;
  CellField<Array> y_;
  LookupTable<0> table_;
  std::vector<CellField<double>> z_;
  std::vector<CellField<double>> w_;
  Max<> mismatch_{"mismatch"};
  Sum<> last_mass_{"last_mass"};
  Sum<Array> mass_{"mass", members_};
  Max<Array> peak_{"peak", members_};
  Sum<Array> counts_{"counts", {"low", "middle", "high"}};
  Sum<Array> patches_{"patches", members_};
};

struct FillFaces {
  KOKKOS_FUNCTION void operator()(Point p, int s, Out<float[]> f) const {
    f(p, s) = static_cast<float>((s + 1) * p[1] + 1);
  }
};
struct CopyGhost {
  KOKKOS_FUNCTION void operator()(Point p, int s, In<float[]> f, Out<float[]> before) const {
    before(p, s) = f(p - unit(1), s);
  }
};
struct Carry {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p, ParticleInOut<Vec3> x,
                                  ParticleIn<std::int32_t[]> gain, ParticleInOut<Array> load,
                                  ContributionArray total) const {
    x[p][0] += 0.3;
    for (int s = 0; s < load.size(); ++s) {
      load(p, s) += gain(p, s);
      total.add(s, load(p, s));
    }
  }
};
struct Gain {
  KOKKOS_FUNCTION void operator()(Point /*cell*/, Particle p,
                                  ParticleOut<std::int32_t[]> gain) const {
    for (int s = 0; s < gain.size(); ++s) gain(p, s) = s + 1;
  }
};
struct LookUp {
  KOKKOS_FUNCTION void operator()(Point p, InTable<2> table, Out<double> u) const {
    u[p] = table.at(p.position(0), p.position(1))[1];
  }
};

/// Arrays on faces and on particles, and a large table with an uneven axis.
class Grains : public Component {
 public:
  explicit Grains(Input input) : given_(input.get("given", 3)), table_(large_table()) {}

  void initialize(Tasks& tasks) override {
    const auto seed = [given = given_](Point cell, Births<Array> births) {
      std::vector<double> load(given);
      for (int s = 0; s < given; ++s) load[s] = 100 * s + cell[0];
      births.add(particle_id(cell, 0), cell.position(), load);
    };
    tasks.create("seed", seed, over(grains_), load_);
    tasks.kernel("gain", Gain{}, over(grains_), computes(gain_));
    tasks.kernel("fill", FillFaces{}, over(faces_), computes(faces_));
  }
  void advance(Tasks& tasks) override {
    tasks.kernel("carry", Carry{}, over(grains_), modifies(grains_.position()), reads(gain_),
                 modifies(load_), computes(total_));
    tasks.kernel("copy", CopyGhost{}, over(faces_), reads(faces_, halo::faces(unit(1))),
                 computes(before_));
    tasks.kernel("look up", LookUp{}, reads(table_), computes(u_));
  }

 private:
  /// Its values are 0 and x + 2 y + 4 x y. It is beyond the 30 KiB that a functor could carry.
  static LookupTable<2> large_table() {
    constexpr int nodes = 1 << 14;
    const std::vector<double> uneven{0, 0.125, 0.5, 1};
    std::vector<double> values;
    for (int node = 0; node <= nodes; ++node) {
      const double x = 1.0 * node / nodes;
      for (const double y : uneven) values.insert(values.end(), {0, x + 2 * y + 4 * x * y});
    }
    return {"large", {TableAxis::uniform(0, 1, nodes + 1), TableAxis::at(uneven)}, values, 2};
  }

  int given_;
  LookupTable<2> table_;
  Particles grains_{"grains"};
  ParticleField<Array> load_{grains_, "load", {"sand", "silt", "clay"}};
  ParticleField<std::int32_t[]> gain_{grains_, "gain", load_.members()};
  Sum<Array> total_{"total", load_.members()};
  YFaceField<float[]> faces_{"faces", 3, walls::symmetry()};
  YFaceField<float[]> before_{"before", 3};
  CellField<double> u_{"u"};
};

}  // namespace

int main(int argc, char** argv) {
  return run(argc, argv, component<Mixture>("mixture"), component<Grains>("grains"));
}
