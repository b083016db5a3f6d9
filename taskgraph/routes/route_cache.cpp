#include "taskgraph/routes/route_cache.hpp"

#include "taskgraph/routes/sites.hpp"

namespace selvage {
namespace {

using Site = CoarseFineInterface::Kind;

/// One larger copy is cheaper than many small ones, up to this many times the cells.
constexpr int worth_of_one_box = 4;

std::vector<Piece> pieces_in(int block, const BoxSet& points) {
  std::vector<Piece> pieces;
  pieces.reserve(points.size());
  for (const Box& box : points) pieces.push_back({block, box});
  return pieces;
}

}  // namespace

RouteCache::RouteCache(const Program& program, Int3 margin)
    : program_(program), margin_(margin), of_levels_(program.levels->size()) {
  for (const Phase* phase : program.phases()) {
    for (const Task& task : phase->tasks) {
      // What computes shares must also clear those beyond the walls.
      const bool spans_walls =
          task.margin != Halo{} && std::ranges::count(task.uses, Mode::computes, &Use::mode) > 0;
      numbers_[&task] = add_site(
          task.level, {task.points, task.region, task.margin, {}, task.interface, spans_walls});
    }
    for (const Exchange& exchange : phase->exchanges) {
      for (const GhostNeed& need : exchange.needs) {
        numbers_[&need] = add_need(program.level_filled_by(need), need);
      }
    }
  }
}

int RouteCache::add_site(int level, Reader site) {
  CoarseFineInterface& interface = site.interface;
  Question question{.level = level, .levels = {level}};
  if (interface.kind == Site::ghosts) {
    interface.variable = program_.field_behind(interface.variable);
    question.parts = {
        add_need(level, {interface.variable, {{site.points, site.region, interface.reach}}})};
  } else if (interface.kind == Site::fresh) {
    question.depends_on_past = true;
  } else if (interface.kind != Site::none) {
    site = {nullptr, {}, {}, {}, interface};  // Nothing else decides its points.
  }
  if (interface.kind == Site::abutting)
    question.parts = {add_site(level + 1, {nullptr, {}, {}, {}, {Site::border, interface.face}})};
  if (interface.reads_finer()) question.levels.insert(level + 1);
  question.site = site;
  return add(std::move(question));
}

int RouteCache::add_need(int level, const GhostNeed& need) {
  const int variable = program_.field_behind(need.variable);
  Question question{.level = level,
                    .need = {variable, need.readers},
                    .levels = {level, program_.variables[variable].level}};
  for (const Reader& reader : need.readers) {
    const bool is_plain = reader.interface.kind == Site::none;
    question.parts.push_back(
        is_plain ? -1 : add_site(level, {reader.points, reader.region, {}, {}, reader.interface}));
    question.depends_on_past = question.depends_on_past || reader.interface.kind == Site::fresh;
  }
  return add(std::move(question));
}

int RouteCache::add(Question question) {
  std::vector<int>& known = of_levels_[question.level];
  for (const int number : known) {
    const Question& other = questions_[number];
    if (other.site == question.site && other.need.variable == question.need.variable &&
        other.need.readers == question.need.readers) {
      return number;
    }
  }
  places_.push_back(known.size());
  known.push_back(static_cast<int>(questions_.size()));
  questions_.push_back(std::move(question));
  return known.back();
}

void RouteCache::move_to(const Layout& layout, const LayoutDiff* diff, ThreadPool& threads) {
  layout_ = &layout;
  std::vector<Answers> former = std::exchange(by_block_, std::vector<Answers>(layout.size()));
  if (diff == nullptr) return;
  threads.for_each(former.size(), [&](std::size_t block) {
    Answers answers = std::move(former[block]);
    const int heir = diff->heir_of(static_cast<int>(block));
    if (heir < 0 || answers.empty()) return;
    keep_what_holds(answers, heir, *diff);
    by_block_[heir] = std::move(answers);
  });
}

void RouteCache::keep_what_holds(Answers& answers, int block, const LayoutDiff& diff) const {
  const Block& own = (*layout_)[block];
  std::map<int, bool> is_disturbed;  // by level
  const auto has_changed = [&](int level) {
    const auto [entry, is_new] = is_disturbed.try_emplace(level);
    if (is_new) {
      const Box around = program_.levels->map(own.level, level)(own.cells.grown(margin_));
      entry->second = diff.is_disturbed(level == own.level ? around : around.grown(margin_), level);
    }
    return entry->second;
  };
  for (std::size_t place = 0; place < answers.size(); ++place) {
    const Question& question = questions_[of_levels_[own.level][place]];
    Answer& answer = answers[place];
    if (!answer.is_known) continue;
    if (question.depends_on_past || std::ranges::any_of(question.levels, has_changed)) answer = {};
    for (Route& route : answer.routes) route.source_block = diff.heir_of(route.source_block);
    for (Piece& piece : answer.pieces) {
      piece.block = block;
      if (piece.source >= 0) piece.source = diff.heir_of(piece.source);
    }
  }
}

bool RouteCache::is_unchanged(int question, const LayoutDiff& diff) const {
  return !questions_[question].depends_on_past &&
         std::ranges::all_of(questions_[question].levels,
                             [&](int level) { return diff.is_same(level); });
}

RouteCache::Answer& RouteCache::answer_to(int question, int block) {
  Answers& answers = by_block_[block];
  if (answers.empty()) answers.resize(of_levels_[questions_[question].level].size());
  return answers[places_[question]];
}

const std::vector<Route>& RouteCache::routes_into(int block, int question) {
  Answer& answer = answer_to(question, block);
  if (answer.is_known) return answer.routes;
  const Question& asked = questions_[question];
  const Variable& variable = program_.variables[asked.need.variable];
  BoxSet wanted;
  for (std::size_t n = 0; n < asked.parts.size(); ++n)
    wanted |= wanted_by(asked.need.readers[n], asked.parts[n], block);
  if (variable.level == asked.level) wanted -= layout_->points_of(*variable.points, block);
  if (!variable.coarsening) wanted.coalesce();  // A coarsened buffer's boxes are many.
  answer = {true, {}, routes_to(wanted, block, *layout_, program_, asked.need.variable)};
  searches_.fetch_add(1, std::memory_order_relaxed);
  return answer.routes;
}

const std::vector<Piece>& RouteCache::pieces_of(int block, int question) {
  Answer& answer = answer_to(question, block);
  if (answer.is_known) return answer.pieces;
  answer = {true, find_pieces(questions_[question], block), {}};
  searches_.fetch_add(1, std::memory_order_relaxed);
  return answer.pieces;
}

BoxSet RouteCache::wanted_by(const Reader& reader, int site, int block) {
  if (site < 0) return read_by(reader, *layout_, block, (*layout_)[block].cells);
  const std::vector<Piece>& pieces = pieces_of(block, site);
  std::vector<Box> boxes(pieces.size());
  std::ranges::transform(pieces, boxes.begin(), &Piece::box);
  BoxSet points = BoxSet::of_disjoint(std::move(boxes));
  if (reader.interface.kind == Site::covered) return points;
  if (reader.interface.kind == Site::abutting)
    return points.shifted(-outward(reader.interface.face));

  const auto seen_from = [&](const Box& box) {
    return reader.map(box).grown(reader.reach.below, reader.reach.above);
  };
  std::int64_t cells = 0;
  for (const Box& box : points) cells += seen_from(box).volume();
  if (cells == 0) return {};
  const Box around = seen_from(points.bounds());
  if (around.volume() <= worth_of_one_box * cells) return around;
  return reach_of(reader.map(points), reader.reach);
}

std::vector<Piece> RouteCache::find_pieces(const Question& question, int block) {
  const Layout& layout = *layout_;
  const Block& own = layout[block];
  const Reader site = question.site.value_or(Reader{});
  const CoarseFineInterface& interface = site.interface;
  const Variable* buffer =
      interface.variable < 0 ? nullptr : &program_.variables[interface.variable];
  switch (interface.kind) {
    case Site::none:
      return pieces_in(block, points_with_margin(site, layout, block).coalesce());
    case Site::ghosts:
      return pieces_in(block, coarse_fine_ghosts_of(question, block));
    case Site::fresh:
      return pieces_in(block, fresh_points(*site.points, layout, block));
    case Site::coarsened:
      if (buffer != nullptr) return pieces_in(block, buffer->owned_by(layout, block));
      return {{block, program_.levels->map(own.level, own.level - 1)(own.cells)}};
    case Site::border:
      return pieces_in(block, border_of(own, interface.face, layout, *program_.levels));
    case Site::covered:
      if (buffer != nullptr) return covered_points(*buffer, layout, block);
      return covered_cells(layout, block, *program_.levels);
    case Site::abutting:
      break;
  }
  // Another thread may be asking about a finer block too, so nothing is noted for that here.
  const auto border = [&](int finer) {
    const Answers& answers = by_block_[finer];
    const std::size_t place = places_[question.parts.front()];
    if (!answers.empty() && answers[place].is_known) return answers[place].pieces;
    return pieces_in(finer, border_of(layout[finer], interface.face, layout, *program_.levels));
  };
  return abutting_cells(layout, block, interface.face, *program_.levels, border);
}

BoxSet RouteCache::coarse_fine_ghosts_of(const Question& question, int block) {
  const int number = question.parts.front();
  const GhostNeed& need = questions_[number].need;
  const Int3 ratio = question.site.value_or(Reader{}).interface.by_coarse_cells
                         ? program_.levels->ratio_of(question.level)
                         : Int3::filled(1);
  const LevelMap rounded{ratio, ratio};
  BoxSet ghosts;
  for (const Box& box : wanted_by(need.readers.front(), -1, block)) ghosts |= rounded(box);
  ghosts.coalesce() -= layout_->points_of(*program_.variables[need.variable].points, block);
  for (const Route& route : routes_into(block, number)) ghosts -= rounded(route.ghosts);
  return std::move(ghosts).coalesce();
}

}  // namespace selvage
