// A lattice Boltzmann kernel with plain loops over a Vec, for tools/bench-cores.
#include <selvage/selvage.hpp>

#include "boltzmann.hpp"

using namespace selvage;

namespace {

using boltzmann::directions;
using Populations = Vec<double, directions>;

struct Rest {
  KOKKOS_FUNCTION void operator()(Point p, Out<Populations> f, Out<double> solid) const {
    solid[p] = boltzmann::is_in_cylinder(p[0], p[1]) ? 1 : 0;
    for (int q = 0; q < directions; ++q) f[p][q] = boltzmann::weight(q);
  }
};

struct StreamAndCollide {
  KOKKOS_FUNCTION void operator()(Point p, In<Populations> f, In<double> solid,
                                  Out<Populations> next) const {
    constexpr boltzmann::Lattice lattice;
    Populations g;
    boltzmann::Moments moments;
    for (int q = 0; q < directions; ++q) {
      const auto from = p - Int3{lattice.c[q][0], lattice.c[q][1], lattice.c[q][2]};
      const double streamed = f.component(from, q);
      const double bounced = f.component(p, boltzmann::opposite(q));
      g[q] = solid[from] != 0 ? bounced : streamed;
      moments.add(q, g[q]);
    }
    moments.finish();
    const bool is_solid = solid[p] != 0;
    for (int q = 0; q < directions; ++q) g[q] = moments.relaxed(q, g[q], is_solid);
    next[p] = g;
  }
};

class Channel : public Component {
 public:
  explicit Channel(const Input& /*input*/) {}
  void initialize(Tasks& tasks) override {
    tasks.kernel("rest", Rest{}, computes(f_), computes(solid_));
  }
  void advance(Tasks& tasks) override {
    tasks.kernel("stream and collide", StreamAndCollide{}, reads(old(f_), halo::all(1)),
                 reads(solid_, halo::all(1)), computes(f_));
  }

 private:
  CellField<Populations> f_{"f", walls::neumann(0)};
  CellField<double> solid_{"solid", walls::constant(1)};
};

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, component<Channel>("channel")); }
