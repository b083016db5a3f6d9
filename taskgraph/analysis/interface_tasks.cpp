#include "taskgraph/analysis/interface_tasks.hpp"

#include <fmt/format.h>

#include "taskgraph/analysis/level_transfers.hpp"
#include "taskgraph/analysis/passes.hpp"

namespace selvage {
namespace {

Use across_levels(int variable, bool old, Halo reach, LevelMap map = {}) {
  return {.variable = variable,
          .mode = Mode::reads,
          .old = old,
          .reach = reach,
          .crosses = true,
          .map = map,
          .is_across_levels = true};
}

/// The points at which a window on a field has values.
Box known_points(const Variable& field) {
  const Grid& grid = field.points->level().grid();
  constexpr int far = 1 << 30;
  Box known = grid.cells.grown({}, stagger(field.centring));
  for (int axis = 0; axis < 3; ++axis) {
    if (field.walls || grid.periodic[axis] == 1) known = known.sliced(axis, -far, far);
  }
  return known;
}

Resampling resampling_of(Resampling::Kind kind, const Variable& field, Int3 ratio) {
  return {kind,  field.scalar,           field.components,
          ratio, known_points(field),    field.points->all().bounds(),
          0,     stagger(field.centring)};
}

/// Whether the array has room for all fine cells of each coarse one that an interpolation meets.
bool has_whole_coarse_cells(const Task& task, const Variable& field, Int3 ratio) {
  const Box stored{-task.interface.reach.below, task.interface.reach.above + task.overhang()};
  return field.centring == Centring::cell && field.points->extra() == Int3{} &&
         task.points->extra() == Int3{} &&
         LevelMap{ratio, ratio}(stored.grown({}, ratio)) == stored.grown({}, ratio);
}

}  // namespace

bool serves(const Task& ghost_fill, const Task& reader, const Use& use) {
  return ghost_fill.points == reader.points && ghost_fill.region == reader.region &&
         includes(ghost_fill.interface.reach, use.reach) && reader.period % ghost_fill.period == 0;
}

InterfaceTasks::InterfaceTasks(Program& program, const ResamplingKernels& kernels)
    : program_(program), kernels_(kernels) {}

std::shared_ptr<const Points> InterfaceTasks::points_on(int level, Centring centring) {
  std::shared_ptr<const Points>& points = points_[{level, centring}];
  if (!points) points = std::make_shared<Points>((*program_.levels)[level], centring, Int3{});
  return points;
}

bool InterfaceTasks::is_everywhere(int field, const Phase& phase) const {
  if (field < 0) return false;
  const Phase& source = phase.computes(field) ? phase : program_.initialize;
  const BoxSet& domain = program_.variables[field].points->domain();
  return (domain - computed_points(source, field)).empty();
}

int InterfaceTasks::coarser_of(int field, const Phase& phase, std::string_view purpose) const {
  const Variable& fine = program_.variables[field];
  if (is_everywhere(fine.coarser, phase)) return fine.coarser;
  throw DeclarationError(
      fmt::format("to {} '{}' on level {}, all cells of level {} need it too. Compute it there{}.",
                  purpose, fine.plain_name(), fine.level, fine.level - 1,
                  &phase == &program_.advance ? "" : ", in initialize"));
}

void InterfaceTasks::require_sources(const LevelTransfer& transfer, int field, const Phase& phase,
                                     std::string_view purpose) const {
  const Variable& fine = program_.variables[field];
  for (const Use& use : transfer.uses) {
    if (use.variable == fine.coarser) coarser_of(field, phase, purpose);
    const bool is_result =
        use.writes() && (use.variable == field || transfer.kind == LevelTransfer::Kind::average);
    if (is_result || is_everywhere(use.variable, phase)) continue;
    const Variable& source = program_.variables[use.variable];
    throw DeclarationError(
        fmt::format("to {} '{}' on level {}, all cells of level {} need '{}'. Compute it there{}.",
                    purpose, fine.plain_name(), fine.level, source.level, source.plain_name(),
                    &phase == &program_.advance ? "" : ", in initialize"));
  }
}

Int3 InterfaceTasks::ratio_of(int field) const {
  return program_.levels->ratio_of(program_.variables[field].level);
}

void InterfaceTasks::require_nesting(int level, Int3 cells) {
  program_.nesting[level] = largest(program_.nesting[level], cells);
}

Task InterfaceTasks::blank(std::string_view verb, int field, CoarseFineInterface interface) const {
  const Variable& variable = program_.variables[field];
  Task task{fmt::format("{} {}", verb, variable.plain_name()), {}, nullptr, nullptr};
  task.points = variable.points;
  task.region = variable.points->all();
  task.level = variable.level;
  task.interface = interface;
  task.is_heavy = true;
  return task;
}

LevelTransfer InterfaceTasks::interpolation_of(int field) const {
  if (const LevelTransfer* own = program_.own_interpolation(field)) return *own;
  const auto kernel = [this](const detail::TransferSite& site) {
    return kernels_(site.coarse[0], {});
  };
  return {{.kind = LevelTransfer::Kind::interpolation, .kernel = kernel, .is_linear = true},
          {across_levels(program_.variables[field].coarser, false, slope_reach),
           {field, Mode::computes, false, {}}}};
}

Task InterfaceTasks::interpolation(Task task, int field, const Moments& moments) {
  const Variable& fine = program_.variables[field];
  const bool is_real =
      fine.scalar == detail::Scalar::float64 || fine.scalar == detail::Scalar::float32;
  if (!moments.terms.empty() || (fine.centring != Centring::cell && is_real))
    return combination(std::move(task), field, moments);
  const LevelTransfer transfer = interpolation_of(field);
  const Int3 ratio = ratio_of(field);
  const Halo ghosts = task.interface.reach;
  const Int3 in_coarse_cells = -coarse_index(-largest(ghosts.below, ghosts.above), ratio);
  detail::TransferSite site{(*program_.levels)[task.level].grid(), ratio, moments.ends_substep};
  task.interface.by_coarse_cells = transfer.is_linear && has_whole_coarse_cells(task, fine, ratio);
  std::vector<Use> declared;
  for (const Use& use : transfer.uses) {
    if (use.writes()) {
      declared.push_back(moments.fine(use.variable));
    } else if (use.is_across_levels) {
      const Variable& coarse = program_.variables[use.variable];
      const auto [earlier, later, weight] = moments.coarse(use.variable);
      const LevelMap map{.coarser_by = ratio, .centring = coarse.centring};
      task.uses.push_back(across_levels(later.variable, later.old, use.reach, map));
      declared.push_back(across_levels(earlier.variable, earlier.old, use.reach, map));
      Resampling& how =
          site.coarse.emplace_back(resampling_of(Resampling::Kind::interpolation, coarse, ratio));
      how.weight = weight;
      how.by_coarse_cells = task.interface.by_coarse_cells;
      require_nesting(task.level, largest(use.reach.below, use.reach.above) + in_coarse_cells);
    } else {
      const Halo reach{ghosts.below + use.reach.below, ghosts.above + use.reach.above, true};
      declared.push_back({use.variable, Mode::reads, false, reach, true});
    }
  }
  task.uses.insert(task.uses.end(), declared.begin(), declared.end());
  for (Use& use : task.uses) {
    use.flatten(program_.variables[use.variable],
                task.points->all().bounds().grown(ghosts.below, ghosts.above));
    if (!use.writes() && !use.is_across_levels) need_constant_ghosts(task, use);
  }
  if (transfer.kind == LevelTransfer::Kind::fill) {
    task.name = "fill " + program_.variables[field].plain_name();
  }
  task.kernel = transfer.kernel(site);
  task.on_host = transfer.on_host;
  task.parameters = transfer.parameters;
  return task;
}

Task InterfaceTasks::combination(Task task, int field, Moments moments) {
  const Variable& coarse = program_.variables[program_.variables[field].coarser];
  if (moments.terms.empty()) {
    const auto [earlier, later, weight] = moments.coarse(program_.variables[field].coarser);
    moments.terms = {earlier, later};
    moments.weights = weight == 0 ? std::vector{1.0} : std::vector{1 - weight, weight};
  }
  moments.terms.resize(Resampling::most_terms, moments.terms.front());
  const Int3 ratio = ratio_of(field);
  const Halo ghosts = task.interface.reach;
  const Int3 slopes = Int3::filled(1) - stagger(coarse.centring);
  for (const Use& term : moments.terms) {
    task.uses
        .emplace_back(across_levels(term.variable, term.old, halo::all(slopes),
                                    {.coarser_by = ratio, .centring = coarse.centring}))
        .flatten(coarse, task.points->all().bounds().grown(ghosts.below, ghosts.above));
  }
  task.uses.push_back(moments.fine(field));
  require_nesting(task.level,
                  Int3::filled(1) - coarse_index(-largest(ghosts.below, ghosts.above), ratio));
  task.kernel =
      kernels_(resampling_of(Resampling::Kind::combination, coarse, ratio), moments.weights);
  return task;
}

Task InterfaceTasks::keep_divergence(const std::array<int, 3>& vector) {
  Task task = blank("keep the divergence of", vector[0], {CoarseFineInterface::Kind::fresh});
  task.points = points_on(task.level, Centring::cell);
  task.region = task.points->domain();
  const Int3 ratio = ratio_of(vector[0]);
  Resampling how{Resampling::Kind::divergence, program_.variables[vector[0]].scalar, 1, ratio};
  for (int axis = 0; axis < 3; ++axis) {
    how.stagger[axis] = task.points->level().grid().is_flat(axis) ? 0 : 1;
    const Halo high_face{{}, unit(axis) * how.stagger[axis]};
    // Each cell reads the faces of the whole coarse cell.
    task.uses.emplace_back(Use{vector[axis], Mode::modifies, false, high_face, true}).map = {ratio,
                                                                                             ratio};
  }
  task.kernel = kernels_(how, {});
  return task;
}

Task InterfaceTasks::interpolate_ghosts(const Task& reader, const Use& use,
                                        const Moments& moments) {
  Task task = blank("interpolate", use.variable,
                    {CoarseFineInterface::Kind::ghosts, {}, use.variable, use.reach});
  task.points = reader.points;
  task.region = reader.region;
  task.period = reader.period;
  return interpolation(task, use.variable, moments);
}

Task InterfaceTasks::fresh(int field) {
  return interpolation(blank("prolong", field, {CoarseFineInterface::Kind::fresh}), field, {});
}

void InterfaceTasks::need_constant_ghosts(const Task& reader, const Use& use) {
  const auto does_it = [&](const Task& task) {
    return task.writes(use.variable) && serves(task, reader, use);
  };
  if (std::ranges::any_of(constant_ghosts_, does_it)) return;
  require_sources(interpolation_of(use.variable), use.variable, program_.initialize, "fill");
  Task task = interpolate_ghosts(reader, use, {});
  task.period = 1;
  constant_ghosts_.push_back(std::move(task));
}

int InterfaceTasks::coarsened_buffer_of(int field, std::optional<Face> face) {
  const auto [entry, is_new] =
      coarsened_buffers_.try_emplace({field, face}, static_cast<int>(program_.variables.size()));
  if (!is_new) return entry->second;
  const Variable& fine = program_.variables[field];
  Variable buffer{static_cast<const detail::Variable&>(fine)};
  buffer.name =
      face ? fmt::format("{} flux of {}", name_of(*face), fine.name) : "mean " + fine.name;
  buffer.walls.reset();
  buffer.points = points_on(fine.level - 1, fine.centring);
  buffer.fine_points = points_on(fine.level, fine.centring);
  buffer.level = fine.level;
  buffer.coarsening = LevelMap{.coarser_by = ratio_of(field)};
  buffer.layer = face;
  program_.variables.push_back(std::move(buffer));
  return entry->second;
}

/// All cell fields have the same site, which is then found once.
CoarseFineInterface InterfaceTasks::site_of_mean(CoarseFineInterface::Kind kind, int field) {
  if (program_.variables[field].centring == Centring::cell) return {kind};
  return {kind, {}, coarsened_buffer_of(field, std::nullopt)};
}

Task InterfaceTasks::average(int field, const LevelTransfer* own,
                             const std::function<int(int)>& newest) {
  Task task = blank("average", field, site_of_mean(CoarseFineInterface::Kind::coarsened, field));
  const Centring centring = program_.variables[field].centring;
  task.points = points_on(task.level, centring);
  task.region = task.points->domain();
  const Int3 ratio = ratio_of(field);
  if (own != nullptr && own->kernel) {
    task.uses = own->uses;
    task.parameters = own->parameters;
    task.kernel = own->kernel({(*program_.levels)[task.level - 1].grid(), ratio});
  } else {
    task.uses = {{field, Mode::computes, false, {}}, {field, Mode::reads, false, {}}};
    task.kernel =
        kernels_(resampling_of(Resampling::Kind::mean, program_.variables[field], ratio), {});
  }
  for (Use& use : task.uses) {
    if (use.writes()) {
      use.variable = coarsened_buffer_of(use.variable, std::nullopt);
    } else {
      use.variable = newest(use.variable);
      use.map = {.finer_by = ratio, .centring = centring};
    }
  }
  return task;
}

std::vector<Task> InterfaceTasks::averages(const std::vector<int>& fields, const Phase& phase,
                                           const std::function<int(int)>& newest) {
  std::vector<Task> tasks;
  std::set<const LevelTransfer*> done;
  for (const int field : fields) {
    const LevelTransfer* own = program_.own_average(field);
    if (own != nullptr) {
      if (!done.insert(own).second) continue;
      require_sources(*own, field, phase, "average");
    }
    tasks.push_back(average(field, own, newest));
  }
  return tasks;
}

Task InterfaceTasks::mark_covered(int field) const {
  Task task = blank("mark", field, {CoarseFineInterface::Kind::covered});
  task.uses = {{field, Mode::modifies, false, {}}};
  task.kernel = program_.cover_marks.at(field);
  return task;
}

Task InterfaceTasks::covered(int field, int coarse) {
  const int mean = coarsened_buffer_of(field, std::nullopt);
  const Variable& variable = program_.variables[field];
  Task task =
      blank("restrict", variable.coarser, site_of_mean(CoarseFineInterface::Kind::covered, field));
  task.uses = {{coarse, Mode::modifies, false, {}}, across_levels(mean, false, {})};
  task.kernel = kernels_(resampling_of(Resampling::Kind::mean, variable, Int3::filled(1)), {});
  return task;
}

Task InterfaceTasks::flux_sum(const Task& reader, Face face, bool follows_a_substep) {
  const Flux& flux = program_.fluxes[reader.flux];
  const Int3 ratio = ratio_of(flux.field);
  Task task = reader;
  task.name = "sum the " + reader.name;
  task.interface = {CoarseFineInterface::Kind::border, face};
  task.is_heavy = true;
  for (Use& use : task.uses) use.map = {.finer_by = ratio};
  const Mode mode = follows_a_substep ? Mode::modifies : Mode::computes;
  task.uses.insert(task.uses.begin(), Use{coarsened_buffer_of(flux.field, face), mode, false, {}});
  task.kernel = flux.add_up({face, ratio, follows_a_substep});
  require_nesting(task.level, Int3::filled(1));
  return task;
}

Task InterfaceTasks::flux_correction(const Task& reader, Face face, int field, int coarse) {
  Task task = reader;
  task.name = "correct the " + reader.name;
  task.interface = {CoarseFineInterface::Kind::abutting, face};
  task.is_heavy = true;
  task.uses.insert(task.uses.begin(), {Use{coarse, Mode::modifies, false, {}},
                                       across_levels(coarsened_buffer_of(field, face), false,
                                                     halo::toward(opposite(face), 1))});
  task.kernel = program_.fluxes[reader.flux].correct({face, ratio_of(field)});
  return task;
}

}  // namespace selvage
