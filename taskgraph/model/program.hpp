// The checked form of a component's declarations. It knows the levels, but no patch and no rank,
// so every rank builds the same one and finds the same faults.
#pragma once

#include <algorithm>
#include <map>
#include <set>

#include "core/grid/layout.hpp"
#include "taskgraph/model/declarations.hpp"
#include "taskgraph/model/step.hpp"

namespace selvage {

using detail::CheckAction;
using detail::Mode;
using VariableKind = detail::Variable::Kind;

struct WallZone {
  BoxSet points;
  std::vector<Walls::Wall> walls;  ///< One for all components, or one for each member of an array.

  const Walls::Wall& wall_of(int component) const {
    return walls[walls.size() == 1 ? 0 : component];
  }
};

struct Variable : detail::Variable {
  std::shared_ptr<const Points> points = nullptr;
  int level = 0;
  /// By face, if it has walls. The first zone applies wherever no other does.
  std::array<std::vector<WallZone>, 6> wall_zones = {};
  /// The functions in those, each once. Their values are added to a ghost in this order.
  std::vector<const detail::WallValues*> wall_functions = {};
  /// 1 for each axis of one cell along which all its ghosts would equal that cell.
  Int3 flat = {};

  int slot = -1;           ///< Its storage; -1 if nothing needs it.
  bool swaps = false;      ///< Old and new take turns in `slot` and the next.
  bool exchanged = false;  ///< Some task reads it across blocks.
  bool lasts = false;      ///< It outlives a step.
  /// The points that have a value after step 0, and after any later step.
  std::array<BoxSet, 2> defined = {};

  int particle_set = -1;
  int coarser = -1;  ///< On a refined level: the variable of its name on the level before.
  int substep_buffer_of = -1;  ///< The variable with which it takes turns between substeps.
  /// A coarsened buffer lies on the blocks of its level, but has the indices of the level before.
  std::optional<LevelMap> coarsening = std::nullopt;
  std::shared_ptr<const Points> fine_points = nullptr;  ///< Of such a buffer.
  std::optional<Face> layer = std::nullopt;  ///< A flux register has only the cells at this face.

  bool is_field() const { return kind == Kind::field; }
  bool has_timed_walls() const;
  /// As it was declared, without the level.
  std::string plain_name() const { return level == 0 ? name : name.substr(0, name.rfind('@')); }
  BoxSet owned_by(const Layout& layout, int block) const;
  int slot_at(std::int64_t step, bool old = false) const {
    return slot + (swaps ? static_cast<int>((step + (old ? 1 : 0)) % 2) : 0);
  }
};

/// What the blocks of one level see of a field on another.
struct Window {
  int variable;
  bool old;
  LevelMap map;
  Int3 below{};  ///< The halo, on the field's level.
  Int3 above{};
  /// Between the input's levels it holds the values of one moment, which only a copy can keep.
  bool is_a_copy = false;
};

/// Storage for one variable at a time: an array on each block, or one value for a reduction.
struct Slot {
  std::string name;
  VariableKind kind;
  int scalar_bytes;
  int components;
  int line_axis;
  Int3 below{};  ///< How far the array reaches beyond a block's cells.
  Int3 above{};
  int level = 0;  ///< Of the blocks that have it.
  std::optional<Window> window = std::nullopt;
  std::optional<LevelMap> coarsening = std::nullopt;
  std::optional<Face> layer = std::nullopt;

  bool is_on_the_grid() const { return kind == VariableKind::field || kind == VariableKind::line; }
  /// The indices of its array on a block. Those of a line run along x, whatever its axis.
  Box stored_around(const Box& cells) const;
};

struct Use {
  int variable;
  Mode mode;
  bool old;              ///< Also of what the first step of a pair contributes to a reduction.
  Halo reach;            ///< The halo in the variable's own indices.
  bool crosses = false;  ///< It may read points that another block owns, or none does.
  bool whole = false;    ///< It reads a replica of the whole level, and none of its block's arrays.
  int replica = -1;
  LevelMap map = {};  ///< From the task's points to the variable's, before the halo is added.
  int window = -1;    ///< The slot, if that leads to another level.
  bool previous = false;
  bool sees_ghost_particles = false;
  bool is_superseded = false;  ///< That result is no longer the newest when the task runs.
  bool is_across_levels = false;
  bool has_coarse_fine_ghosts = false;  ///< Where its level ends, it reads beyond that.
  /// The part of the declared halo that needs no ghosts, since the view's stride is 0 there.
  Halo flat_reach = {};
  /// If set, it reads only these points: a chain's halo is wider than what lies beyond the walls.
  std::optional<BoxSet> within = std::nullopt;
  bool is_in_part = false;  ///< It may leave some of the values that it computes undefined.

  bool writes() const { return mode != Mode::reads; }
  bool is_flat_along_x() const { return flat_reach.below[0] + flat_reach.above[0] > 0; }
  /// Moves the halo along the field's flat axes to `flat_reach`, for a task on these points.
  /// Only a task that goes through a scratchpad can do so along x.
  void flatten(const Variable& field, const Box& points, bool along_x = false);
};

/// The unit of execution: a box of points in one block.
struct Piece {
  int block;
  Box box = {};
  /// If set, the finer block whose coarsened buffers it reads where they lie, and not in a window.
  int source = -1;
  Int3 shift = {};  ///< From its own indices to those of that block.

  bool operator==(const Piece&) const = default;
};

/// One array.
struct Place {
  int slot;
  int block;
  Int3 shift = {};  ///< From a task's indices to the array's.
};

/// Whether what runs with this period does so in `step`.
constexpr bool is_due(std::int64_t period, std::int64_t step) {
  return step == 1 || step % period == 0;
}

/// Where a task runs that joins a refined level to the one before. That depends on the layout.
struct CoarseFineInterface {
  enum class Kind : std::uint8_t {
    none,
    // On the finer level:
    ghosts,     ///< The ghosts of `variable`, within `reach`, whose source is in no block.
    fresh,      ///< What the former layout lacked.
    coarsened,  ///< The coarse points that a block covers,
    border,     ///< and those of them where the level ends towards `face`.
    // On the coarser one:
    covered,   ///< The points under the finer level,
    abutting,  ///< and those just beyond its `face`.
  };

  Kind kind = Kind::none;
  Face face = Face::x_minus;
  int variable = -1;  ///< For `coarsened` and `covered`, a coarsened buffer unless it is on cells.
  Halo reach = {};
  /// For the first two kinds: the points are whole coarse cells, and the kernel runs over those.
  bool by_coarse_cells = false;

  bool reads_finer() const { return kind == Kind::covered || kind == Kind::abutting; }
  bool has_coarse_indices() const { return kind == Kind::coarsened || kind == Kind::border; }
  bool operator==(const CoarseFineInterface&) const = default;
};

struct LevelTransfer;

struct Task {
  std::string name;
  std::vector<Use> uses;
  std::function<void(const detail::Sweep&)> kernel;
  std::function<void(Patch&, const detail::Binding*, const detail::AccessChecker*)> general;
  bool on_host = false;

  std::shared_ptr<const Points> points = nullptr;
  BoxSet region = {};
  std::optional<int> line_axis = std::nullopt;  ///< Set if it computes lines.
  std::optional<std::int64_t> scratchpad = std::nullopt;
  std::int64_t period = 1;
  int level = 0;
  int segment = 0;
  bool has_particles = false;
  int depth = 0;  ///< The longest chain of tasks before it. Each segment starts beyond the last.
  CoarseFineInterface interface = {};
  int substep = 0;  ///< Which of so many equal parts of the step it takes.
  int substeps = 1;
  int flux = -1;  ///< Until the levels are joined, it stands for what this flux reads.
  std::function<void(Flow&, double* const* reductions)> flow = nullptr;
  Saves serves = {};  ///< If any, it is a diagnostic, and runs only in steps that save those.
  /// The last parameters of its function. Each use before those is a parameter of its own.
  std::vector<detail::ParameterSource> parameters = {};

  bool has_shares = false;  ///< It is part of a scatter.
  int source_set = -1;  ///< If set, it is a general task that calls `source` of these particles.
  int source = -1;
  /// Until the levels are joined, it stands for this average within the step.
  std::shared_ptr<const LevelTransfer> average = nullptr;
  bool is_heavy = false;  ///< On a GPU, each of its points gets a thread.
  /// Each block also computes these cells around its own. The reach of its reads includes them.
  Halo margin = {};
  std::shared_ptr<const detail::ChainDeclaration> chain = nullptr;
  std::shared_ptr<const std::vector<Task>> stages = nullptr;  ///< If it is the whole of that chain.
  bool is_upwind_sweep = false;  ///< It reads what it has written at neighbouring points.

  bool is_at_interface() const { return interface.kind != CoarseFineInterface::Kind::none; }
  /// How far its nodes or faces reach above the cells.
  Int3 overhang() const;
  bool has_use(int variable, Mode mode) const;
  bool writes(int variable) const;
  /// Whether it reads a whole level, or another than its own.
  bool reads_afar() const;
};

/// The ghosts of one version of a field, as all its readers together need them.
struct GhostNeed {
  struct Reader {
    std::shared_ptr<const Points> points;
    BoxSet region;
    Halo reach;
    LevelMap map = {};
    CoarseFineInterface interface = {};
    bool spans_walls = false;  ///< For the points of a task: its margin goes beyond them.
    std::optional<BoxSet> within = std::nullopt;  ///< As in a `Use`.

    bool operator==(const Reader&) const = default;
  };
  int variable;
  std::vector<Reader> readers;
  /// From this task on, nothing reads the ghosts of an earlier version. So a task that writes a
  /// point may copy it to them at once, while it is still in cache.
  int first_carrier = 0;
  int window = -1;      ///< If set, it fills this slot on the readers' level, and no ghosts.
  bool old = false;     ///< It takes the values of the step before.
  double fraction = 0;  ///< Of the step: the time of the values, and so of their walls.
};

/// Ghosts that are ready together, and so share one message to each neighbour.
struct Exchange {
  int before_task;
  int tag;
  std::vector<GhostNeed> needs;
  int segment = 0;
};

/// Copies one version of a field from all ranks into a replica.
struct Gather {
  struct Writer {
    std::int64_t period;
    bool lags;  ///< What it writes is gathered only in the next step.
  };
  int before_task;
  int variable;
  int replica;
  bool old = false;
  /// The periods of the tasks in `advance` that read the replica, and that write the field.
  std::vector<std::int64_t> readers = {};
  std::vector<Writer> writers = {};

  /// In `advance`, only if a reader is due and the replica is stale. In other phases, always.
  bool runs_in(std::int64_t step) const;
};

struct Loop : detail::LoopDeclaration {
  std::vector<int> reductions = {};  ///< Those of its ending.
  std::set<int> carried = {};        ///< Those whose previous results its tasks read.
  Saves serves = {};                 ///< If any, all its tasks are diagnostics.
  std::int64_t period = 1;           ///< That of all its tasks.
  /// With subcycling, an outermost loop hands these results on. A last loop, which has no tasks,
  /// sets each to what those of all levels and substeps give together.
  std::set<int> partial_results = {};
  std::set<int> combined_results = {};
  std::string place = {};  ///< For messages: its level and substep, if it has its own.
};

struct StepCheck : detail::CheckDeclaration {
  std::vector<int> reductions = {};  ///< Those of its condition.
  int last_segment = 0;              ///< That contributes to any of them.
  /// For each that the phase computes, the periods of the tasks that do.
  std::vector<std::set<std::int64_t>> periods = {};

  /// Not in a step in which one of its reductions is that of nothing.
  bool applies_in(std::int64_t step) const;
};

/// In the average step, by name.
using LoopPasses = std::map<std::string, double>;

/// Tasks and exchanges in an order in which they could run one by one. The beginning and the end of
/// each loop divide it into segments.
struct Phase {
  std::vector<Task> tasks;
  std::vector<Exchange> exchanges;
  std::vector<Gather> gathers;
  std::vector<Loop> loops;  ///< Inner ones first.
  /// By segment: a depth that no task has, above all earlier segments and below all of its own.
  std::vector<int> opening_depths = {-1};
  std::vector<StepCheck> checks = {};

  bool computes(int variable) const;
  int segments() const { return 2 * static_cast<int>(loops.size()) + 1; }
  int segment_at(int depth) const;
  /// The innermost, or null.
  const Loop* loop_around(int segment) const;
  /// How often a segment runs in a step. A loop that is not listed counts once.
  double runs_of(int segment, const LoopPasses& passes) const;
  /// What a loop writes that begins with this segment, or ends just before it.
  std::set<int> written_around(int segment) const;
  /// What the tasks that count serve together, or nothing unless all are diagnostics.
  Saves served_by(const std::function<bool(const Task&)>& counts) const;
};

/// A host function that creates particles.
struct Source {
  std::string name;
  BoxSet cells;
  bool is_initial;
  std::int64_t period;
  std::vector<int> fields;
  detail::CreateInCell create;
  bool is_task = false;  ///< It reads variables, so a task calls it, and not the relocation.
  bool is_concurrent = false;

  bool runs_in(std::int64_t step) const {
    return is_initial ? step == 0 : step > 0 && is_due(period, step);
  }
};

struct ParticleSet {
  std::string name;
  int position = -1;  ///< These four are variables.
  int id = -1;
  int fates = -1;
  int bins = -1;
  std::vector<Source> sources = {};
  std::string complaint = {};  ///< About a particle that a kernel lets fail.
  bool has_ghosts = false;     ///< Some task reads particles that its block does not own.
};

/// What keeps a field conserved at the edges of its level, and of the next finer one.
struct Flux {
  int field;
  std::function<detail::KernelCall(detail::FluxSite)> add_up;
  std::function<detail::KernelCall(detail::FluxSite)> correct;
};

/// A kernel between a refined level and the one before.
struct LevelTransfer : detail::TransferDeclaration {
  /// One for each access. All name fields of the finer level, but the reads across levels.
  std::vector<Use> uses = {};
  bool is_constant = false;  ///< It fills fields that `advance` does not write.

  bool computes(int field) const;
};

/// The fields of a Runge-Kutta scheme on one level.
struct RungeKutta {
  std::vector<int> stages;  ///< The first is the stepped field itself.
  std::vector<std::vector<double>> tableau;
};

struct Program {
  /// A variable that a step changes in place, and so is copied before a step that may be undone.
  struct Backup {
    int variable;
    int slot = -1;                        ///< Of the copy. That of particles has none.
    std::set<std::int64_t> periods = {};  ///< Of the tasks that change it.
  };

  const Hierarchy* levels;
  const Level* level = &(*levels)[0];
  std::vector<Variable> variables = {};
  std::vector<Slot> slots = {};
  /// The variable of each replica: an array of the whole level, wherever tasks run.
  std::vector<int> replicas = {};

  Phase initialize = {};
  /// Like `initialize`, it ends with the ghosts that the next step reads, so that they travel as
  /// soon as they exist.
  Phase advance = {};
  /// Gives each block the saved nodes and faces on its high sides.
  Phase output = {};
  /// Fills the new cells, the ghosts and the replicas of a state that has been loaded or moved.
  Phase resume = {};
  /// Between steps, computes `flags`.
  Phase flagging = {};
  /// Two steps of `advance` as one task, for devices. It is empty unless they can be joined.
  Phase paired = {};
  /// Fills the deeper ghosts that a pair reads, after a single step.
  Phase before_pairs = {};
  /// Why the stages of a chain run as separate tasks, by its name.
  std::map<std::string, std::string> unfused_chains = {};

  std::vector<int> saved = {};
  /// The variables that later steps and their outputs take from a step: what a checkpoint holds.
  std::vector<int> state = {};
  std::optional<double> constant_step = std::nullopt;
  /// Each with the reduction that it is given. The least of all proposals counts.
  std::vector<std::pair<int, detail::StepRule>> step_rules = {};
  std::map<int, int> work_counters = {};  ///< These two are by level.
  std::map<int, Weights> weights = {};
  /// The positions of the nodes, if they move and any field is saved. They are then saved too.
  std::optional<int> mesh = std::nullopt;
  std::map<std::string, std::string> units = {};  ///< By a variable's plain name.
  std::string speed_unit = {};
  std::vector<ParticleSet> particles = {};
  std::vector<StepCheck> reports = {};  ///< They only describe the last step of `advance`.
  Saves diagnostics = {};               ///< What the diagnostics of `advance` serve together.
  bool may_undo_steps = false;
  std::vector<Backup> backups = {};

  std::vector<int> averaged = {};  ///< The finer of each pair of fields.
  std::vector<Flux> fluxes = {};
  std::vector<LevelTransfer> transfers = {};  ///< The component's own.
  std::vector<RungeKutta> schemes = {};
  std::vector<std::array<int, 3>> staggered_vectors = {};  ///< Regrids keep their divergence.
  /// The fields that say which cells are covered, each with the kernel that marks those.
  std::map<int, detail::KernelCall> cover_marks = {};
  detail::RefinementHooks hooks = {};
  std::vector<int> flags = {};  ///< By ascending level, where the component flags.
  /// By refined level: how many cells of the one before the tasks need around it.
  std::map<int, Int3> nesting = {};

  std::array<Phase*, 7> phases() {
    return {&initialize, &advance, &output, &resume, &flagging, &paired, &before_pairs};
  }
  std::array<const Phase*, 7> phases() const {
    return {&initialize, &advance, &output, &resume, &flagging, &paired, &before_pairs};
  }
  /// Whether the phase takes steps, and so swaps old and new.
  bool steps_in(const Phase& phase) const { return &phase == &advance || &phase == &paired; }
  bool is_refined() const { return levels->is_refined(); }
  /// Otherwise any particles are relocated once it is known that the step stands.
  bool relocates_within_steps() const { return !particles.empty() && !may_undo_steps; }
  bool counts_work(int variable) const {
    const auto counter = work_counters.find(variables[variable].level);
    return counter != work_counters.end() && counter->second == variable;
  }
  /// The component's own way to compute a field's ghosts and new cells, or null.
  const LevelTransfer* own_interpolation(int field) const;
  /// Likewise to average it down.
  const LevelTransfer* own_average(int field) const;
  /// What flagging and resuming take from the step before.
  std::set<int> read_between_steps() const;

  /// The indices at which a block has its own values of a field or a line, after a step.
  BoxSet held_by(const Layout& layout, int block, int variable, std::int64_t step) const;
  /// A rank's blocks that have a variable. Particles are on all the input's levels.
  std::vector<int> blocks_with(const Variable& variable, const Layout& layout, int rank) const;
  /// The cells whose particles a block holds: its own, and those of its ghosts.
  Box cells_seen(const ParticleSet& set, const Layout& layout, int block) const;
  /// The array that a use takes for a piece.
  Place place_of(const Use& use, const Layout& layout, const Piece& piece, int side) const;
  /// A window that nothing would fill has none.
  bool has_array(int slot, const Layout& layout, int block) const;
  /// A block needs no window of its own if one block beside it, in its memory, owns all of that.
  std::optional<int> holder_of(int slot, const Layout& layout, int block) const;
  /// For a task that computes lines.
  int slot_of_line(const Task& task) const {
    return variables[std::ranges::find_if(task.uses, &Use::writes)->variable].slot;
  }
  /// The field itself, for its substep buffer.
  int field_behind(int variable) const {
    const int field = variables[variable].substep_buffer_of;
    return field < 0 ? variable : field;
  }
  /// The level of the blocks that get the ghosts or the window.
  int level_filled_by(const GhostNeed& need) const {
    return need.window < 0 ? variables[need.variable].level : slots[need.window].level;
  }
  /// Whether a use has an array on each block.
  bool is_on_blocks(const Use& use) const {
    return !use.whole && variables[use.variable].kind != VariableKind::reduction;
  }
  /// Whether a use in `advance` takes its data from the step before.
  bool looks_back(const Use& use) const {
    return use.old || (use.mode != Mode::computes && !advance.computes(use.variable));
  }
};

using detail::Resampling;
/// A combination also takes the weights of its coarse fields, which add up to 1.
using ResamplingKernels =
    std::function<detail::KernelCall(const Resampling&, std::span<const double> weights)>;

/// The memories in which a rank holds a replica: those where its readers may run.
std::vector<int> memories_of_replica(const Program& program, int replica, const Layout& layout,
                                     int rank, int devices);

BoxSet points_in(const Region& region, const Points& points);

/// Whether the first halo has all that the second has.
bool includes(const Halo& wide, const Halo& narrow);
/// What a halo covers around a box: one box, or a cross of three.
std::vector<Box> reach_of(const Box& box, const Halo& reach);
BoxSet reach_of(const BoxSet& points, const Halo& reach);

}  // namespace selvage
