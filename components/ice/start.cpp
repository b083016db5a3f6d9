// The state of step 0.
#include "ice/phases.hpp"

namespace selvage::components::fluids {
namespace {

/// The share of a cell's samples that lie in an object.
double share_of(const Object& object, const Grid& grid, Int3 cell) {
  const double depth = object.shape.depth(grid.position(cell, Centring::cell));
  if (depth * depth > 0.25 * dot(grid.spacing, grid.spacing)) return depth > 0 ? 1 : 0;
  double inside = 0;
  object.shape.seed(grid, cell, object.resolution, [&](Vec3 /*sample*/) { ++inside; });
  return inside / static_cast<double>(Box{{}, object.resolution}.volume());
}

std::vector<Shape> shapes_of(const std::vector<Object>& objects) {
  std::vector<Shape> shapes;
  shapes.reserve(objects.size());
  for (const Object& object : objects) shapes.push_back(object.shape);
  return shapes;
}

/// A fluid is in every cell, if only by a trace. An extra cell takes the objects of the nearest one
/// within.
struct SampleObjects {
  const Settings* settings;
  const Properties* fluid;
  Grid grid;
  std::shared_ptr<const ShapeSet> shapes;

  void operator()(Point p, Out<double> density, Out<Vec3> velocity, Out<double> temperature,
                  Out<double> fraction) const {
    Int3 cell = p;
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = std::clamp(p[axis], grid.cells.lo[axis], grid.cells.hi[axis] - 1);
    const Vec3 corner = grid.position(cell, Centring::node);
    const Object* last = &fluid->objects.front();
    double filled = 0;
    for (const int number : shapes->near(corner, corner + grid.spacing)) {
      const Object& object = fluid->objects[number];
      const double share = share_of(object, grid, cell);
      if (share == 0) continue;
      last = &object;
      filled = object.fraction ? *object.fraction * share : filled + share;
      if (settings->count() == 1) filled = 1;
    }
    filled += fluid->least_density;
    State state{last->density * filled, last->velocity[0], last->velocity[1],
                last->velocity[2],      last->temperature, 0};
    for (const CustomStart& change : settings->custom_starts) change(grid, p.position(), state);
    density[p] = state[at::density];
    velocity[p] = Vec3{state[1], state[2], state[3]};
    temperature[p] = state[at::temperature];
    fraction[p] = filled;
  }
};

struct Assemble {
  static constexpr HeavyKernel on_gpu{};
  KOKKOS_FUNCTION void operator()(Point p, In<double> density, In<Vec3> velocity,
                                  In<double> temperature, In<double> fraction,
                                  Out<State> state) const {
    const Vec3 u = velocity[p];
    state[p] = State{density[p], u[0], u[1], u[2], temperature[p], fraction[p] / density[p]};
  }
};

struct FirstThermodynamics {
  static constexpr HeavyKernel on_gpu{};
  EquationOfState law;
  TroubleCode code;

  KOKKOS_FUNCTION void operator()(Point p, In<State> start, Out<double> pressure, Out<double> sound,
                                  double& trouble) const {
    const State state = start[p];
    const Thermodynamics own = law.of_density(1 / state[at::volume], state[at::temperature]);
    pressure[p] = own.pressure;
    sound[p] = std::sqrt(own.sound_squared);
    trouble = code.unless(state[at::density] > 0 && state[at::temperature] > 0 &&
                              own.pressure > 0 && own.sound_squared > 0,
                          Trouble::unphysical_start, p);
  }
};

struct AddHydrostatic {
  static constexpr HeavyKernel on_gpu{};
  Vec3 gravity;
  Vec3 origin;
  KOKKOS_FUNCTION void operator()(Point p, In<State> fluid, InOut<double> pressure) const {
    pressure[p] += dot(gravity, p.position() - origin) / fluid.component(p, at::volume);
  }
};

struct CheckFilled {
  static constexpr HeavyKernel on_gpu{};
  TroubleCode code;
  double tolerance;
  KOKKOS_FUNCTION void operator()(Point p, PerMaterial<In<double>> fraction,
                                  double& trouble) const {
    double total = 0;
    for (int m = 0; m < fraction.size(); ++m) total += fraction(p, m);
    trouble = code.unless(std::abs(total - 1) <= tolerance,
                          total > 1 ? Trouble::overlap : Trouble::gap, p);
  }
};

}  // namespace

void start_fluids(Tasks& tasks, const Settings& settings, const Sides& sides) {
  const Where everywhere = on(region::all());
  const TroubleCode code(tasks);
  // Particles fill a cell at a body's surface only roughly.
  double tolerance = settings.solids > 0 ? 0.5 : 1e-10;
  for (const Material& fluid : settings.fluids()) {
    const Properties& own = settings.of(fluid);
    tolerance += own.least_density;
    const auto density = fluid.field("rho_CC");
    const auto velocity = fluid.field<Vec3>("vel_CC");
    const auto temperature = fluid.field("temp_CC");
    tasks.host_kernel("sample objects",
                      SampleObjects{&settings, &own, tasks.grid(),
                                    std::make_shared<ShapeSet>(shapes_of(own.objects))},
                      everywhere, computes(density), computes(velocity), computes(temperature),
                      computes(fluid.fraction()));
    tasks.kernel("assemble", Assemble{}, everywhere, reads(density), reads(velocity),
                 reads(temperature), reads(fluid.fraction()), computes(fluid.start()));
    sides.apply(tasks, fluid, Sides::Stage::first, fluid.start());
    tasks.kernel("conserve", Rescale{1}, everywhere, reads(fluid.start()),
                 computes(conserved(fluid)));
    show(tasks, fluid.start(), at::volume, 0, 1, fluid.field("sp_vol_CC"));
    // As in Uintah, the last fluid's pressure is the first guess for all.
    const bool is_last = fluid.number + 1 == settings.count();
    tasks.kernel("first pressure", FirstThermodynamics{own.law, code}, everywhere,
                 reads(fluid.start()),
                 computes(is_last ? pressure() : fluid.field(".own pressure")),
                 computes(sound_speed(fluid)), computes(first_trouble()));
    find_viscosity(tasks, settings, fluid, viscosity(fluid));
  }
  if (settings.is_hydrostatic) {
    tasks.kernel("first pressure", AddHydrostatic{settings.gravity, hydrostatic_origin(tasks)},
                 everywhere, reads(settings.mixture.materials[settings.surrounding].start()),
                 modifies(pressure()));
  }
  tasks.kernel("check fractions", CheckFilled{code, tolerance},
               reads(settings.each(&Material::fraction)), computes(first_trouble()));
}

}  // namespace selvage::components::fluids
