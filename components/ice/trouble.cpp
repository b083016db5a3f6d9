#include "ice/trouble.hpp"

#include <sstream>

namespace selvage::components::fluids {
namespace {

Box with_extra_cells(const Grid& grid) { return grid.cells.grown(Int3::filled(1)); }

double points_of(const Grid& grid) {
  const Int3 extent = with_extra_cells(grid).extent();
  return 1.0 * extent[0] * extent[1] * extent[2];
}

struct Witness {
  static constexpr HeavyKernel on_gpu{.registers = 32};
  TroubleCode code;
  int first_member;
  bool is_conserved;

  KOKKOS_FUNCTION void operator()(Point p, double trouble, In<State> state,
                                  ContributionArray found) const {
    if (trouble == INFINITY) return;
    const double kind = std::floor(trouble / TroubleCode::for_each_kind);
    if (trouble - kind * TroubleCode::for_each_kind != code.of_cell(p)) return;
    for (int n = 0; n < 6; ++n)
      found.add(
          first_member + n,
          state.component(p, n) / (is_conserved && n > 0 ? state.component(p, at::density) : 1));
  }
};

struct Report {
  std::vector<GridLevel> levels;
  std::vector<Material> materials;

  std::string operator()(std::span<const double* const> results) const {
    double place = std::fmod(*results[0], TroubleCode::for_each_kind);
    std::size_t level = 0;
    for (; level + 1 < levels.size() && place >= points_of(levels[level].grid); ++level)
      place -= points_of(levels[level].grid);
    const Box box = with_extra_cells(levels[level].grid);
    Int3 cell = box.lo;
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] += static_cast<int>(std::fmod(place, box.extent()[axis]));
      place = std::floor(place / box.extent()[axis]);
    }
    const Vec3 position = levels[level].grid.position(cell, Centring::cell);
    std::ostringstream text;
    text << "first at the position [" << position[0] << ", " << position[1] << ", " << position[2]
         << "], cell [" << cell[0] << ", " << cell[1] << ", " << cell[2] << "]";
    if (levels.size() > 1) text << " of level " << level;
    const double* state = results[1];
    for (const Material& material : materials) {
      text << "; material "
           << (material.name.empty() ? std::to_string(material.number) : "'" + material.name + "'")
           << " began with the density " << state[at::density] << ", velocity [" << state[1] << ", "
           << state[2] << ", " << state[3] << "], temperature " << state[at::temperature]
           << " and specific volume " << state[at::volume];
      state += 6;
    }
    return text.str();
  }
};

}  // namespace

TroubleCode::TroubleCode(const Tasks& tasks) {
  const std::vector<GridLevel> levels = tasks.levels();
  for (int level = 0; level < tasks.level(); ++level) first_ += points_of(levels[level].grid);
  const Box box = with_extra_cells(tasks.grid());
  row_ = box.extent()[0];
  plane_ = row_ * box.extent()[1];
  first_ -= box.lo[0] + row_ * box.lo[1] + plane_ * box.lo[2];
}

void check_troubles(Tasks& tasks, const Settings& settings, bool is_initial) {
  const Sum<double[]> found(".troubled cell", std::int64_t{6} * settings.count());
  for (const Material& material : settings.mixture.materials) {
    const bool is_conserved = !is_initial && !material.is_solid;
    tasks.kernel("witness", Witness{TroubleCode(tasks), 6 * material.number, is_conserved},
                 on(region::all(), Centring::cell), reads(first_trouble()),
                 is_conserved ? reads(old(conserved(material))) : reads(material.start()),
                 computes(found));
  }
  if (tasks.level() > 0) return;
  const auto with = [&](Trouble kind) {
    const auto holds = [kind](std::span<const double* const> results) {
      return std::floor(*results[0] / TroubleCode::for_each_kind) == static_cast<int>(kind);
    };
    return StepCondition{{first_trouble().variable(), found.variable()},
                         holds,
                         Report{tasks.levels(), settings.mixture.materials}};
  };
  tasks.fail_if(with(Trouble::unphysical_start),
                "a density, temperature, pressure or speed of sound is not positive");
  if (is_initial) {
    // Objects that meet in a cell fill it exactly only if they share their samples.
    const std::string or_samples = settings.count() > 1 ? ", or differ in their <res>" : "";
    tasks.fail_if(with(Trouble::gap), "the <geom_object>s leave a gap" + or_samples);
    tasks.fail_if(with(Trouble::overlap), "the <geom_object>s overlap" + or_samples);
    return;
  }
  tasks.fail_if(
      with(Trouble::no_equilibrium),
      "no pressure lets the materials fill a cell, within <max_iteration_equilibration> passes");
  tasks.redo_if(with(Trouble::outflow), "the outflow exceeds a cell's volume",
                settings.redo_rule());
  tasks.redo_if(with(Trouble::negative_volume), "a material's volume turns negative",
                settings.redo_rule());
  tasks.redo_if(with(Trouble::unphysical_end), "a density or temperature turns negative",
                settings.redo_rule());
}

}  // namespace selvage::components::fluids
