// The normals from the gradients of the masses, and how full a node is.
#include "mpm/contact/contact.hpp"
#include "mpm/projection.hpp"
#include "mpm/seeding.hpp"

namespace selvage::components::solids {
namespace {

/// Around an axis the density takes the mass's place, which grows with the radius. Uintah then also
/// takes the gradient in cells, and its answers need the same.
struct MassGradient {
  static constexpr int size = 9;
  bool is_axisymmetric;

  SELVAGE_FUNCTION void add(Row (&sums)[size], const Visit& visit, const ParticleIn<double>& mass,
                            const ParticleIn<double>& volume,
                            const ParticleIn<Tensor>& stress) const {
    const Particle p = visit.particle;
    const double amount = is_axisymmetric ? mass[p] / volume[p] : mass[p];
    const Tensor s = stress[p];
    const Vec<double, 6> upper{s[0], s[1], s[2], s[4], s[5], s[8]};
    SELVAGE_UNROLL
    for (int axis = 0; axis < 3; ++axis) sums[axis] += amount * visit.weights.slope[axis];
    SELVAGE_UNROLL
    for (int n = 0; n < 6; ++n) sums[3 + n] += upper[n] * visit.weights.value;
  }
  SELVAGE_FUNCTION void finish(const Point& node, const Vec<double, size>& s,
                               const Out<Vec3>& gradient, const Out<Tensor>& stress) const {
    gradient[node] = is_axisymmetric ? Vec3{s[0] * node.spacing()[0], s[1] * node.spacing()[1], 0}
                                     : Vec3{s[0], s[1], s[2]};
    stress[node] = Tensor{s[3], s[4], s[5], s[4], s[6], s[7], s[5], s[7], s[8]};
  }
};

/// The mean of a material's own normal and the opposite of the others', so that the two agree.
struct Colinear {
  KOKKOS_FUNCTION void operator()(Point node, PerMaterial<In<double>> mass,
                                  PerMaterial<In<Vec3>> gradient,
                                  PerMaterial<Out<Vec3>> normal) const {
    for (int m = 0; m < mass.size(); ++m) {
      Vec3 own{};
      if (mass(node, m) > least_amount) {
        double others = 1e-100;
        Vec3 theirs{};
        for (int n = 0; n < mass.size(); ++n) {
          if (n == m) continue;
          others += mass(node, n);
          theirs += mass(node, n) * gradient(node, n);
        }
        own = 0.5 * (gradient(node, m) - theirs * (1 / others));
      }
      normal(node, m) = own;
    }
  }
};

/// A plane of symmetry doubles what a node holds.
struct FindFilling {
  Box cells;
  Vec<bool, 6> is_mirror;
  bool is_axisymmetric;

  KOKKOS_FUNCTION void operator()(Point node, PerMaterial<In<double>> volume,
                                  Out<double> filling) const {
    double total = 0;
    for (int m = 0; m < volume.size(); ++m) total += volume(node, m);
    for (int axis = 0; axis < 3; ++axis) {
      if (is_mirror[2 * axis] && node[axis] == cells.lo[axis]) total *= 2;
      if (is_mirror[2 * axis + 1] && node[axis] == cells.hi[axis]) total *= 2;
    }
    const Vec3 h = node.spacing();
    filling[node] =
        total / (h[0] * h[1] * (is_axisymmetric ? math::max(node.position(0), h[0] / 3) : h[2]));
  }
};

}  // namespace

Surfaces::Surfaces(Tasks& tasks, const Settings& all, const std::vector<NodeWalls>& walls)
    : settings(all), least_mass(negligible_mass(all, tasks.grid())), walls_(walls) {
  if (needs(settings, Contact::Need::mass_gradients)) find_mass_gradients(tasks);
  if (needs(settings, Contact::Need::regression)) regress(tasks);
}

void Surfaces::find_mass_gradients(Tasks& tasks) const {
  const auto normals = each<Vec3>(normal);
  const auto gradients = settings.has_colinear_normals ? each<Vec3>(".g.mass gradient") : normals;
  Projection projection(tasks, settings, "normals");
  for (int material = 0; material < settings.count(); ++material) {
    const Variables& own = settings.variables[material];
    projection.declare(
        material, MassGradient{settings.is_axisymmetric},
        std::tuple(reads(own.mass), reads(own.volume), reads(own.stress)),
        std::tuple(computes(gradients[material]), computes(own.on_nodes<Tensor>(stress))));
  }
  if (settings.has_colinear_normals) {
    tasks.kernel("colinear normals", Colinear{}, on(region::all()),
                 reads(settings.each(&Variables::node_mass)), reads(gradients), computes(normals));
  }
  for (int material = 0; material < settings.count(); ++material)
    walls_[material].flatten(tasks, normals[material]);
}

void Surfaces::find_filling(Tasks& tasks, const std::vector<int>& materials,
                            const NodeField<double>& filling) const {
  FindFilling kernel{tasks.grid().cells, {}, settings.is_axisymmetric};
  for (const Face face : all_faces)
    kernel.is_mirror[index_of(face)] = walls_.front().is_mirror(face);
  tasks.kernel("filling", kernel, reads(settings.each(&Variables::node_volume, materials)),
               computes(filling));
}

}  // namespace selvage::components::solids
