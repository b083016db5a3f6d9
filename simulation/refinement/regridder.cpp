#include "refinement/regridder.hpp"

#include "refinement/nesting.hpp"
#include "stopwatch.hpp"

namespace selvage {
namespace {

std::int64_t steps_since_regrid(const Moment& now) { return now.step + 1 - now.regrid_step; }

}  // namespace

Regridder::Regridder(Run run)
    : run_(std::move(run)),
      rules_(run_.program.levels->rules().regridder.value_or(RefinementRules::Regridder{})) {}

Regridder::Tiles Regridder::no_tiles() const {
  const auto& levels = run_.program.levels->rules().finer;
  return {levels.begin(), levels.end()};
}

/// From this rank's flags alone.
Regridder::Tiles Regridder::flagged_tiles(std::int64_t step, Int3 margin) const {
  Tiles tiles = no_tiles();
  std::vector<std::int32_t> flags;
  for (const int index : run_.program.flags) {
    const Variable& field = run_.program.variables[index];
    for (const int block : run_.layout.owned_by(run_.ranks.rank(), field.level)) {
      const Box& cells = run_.layout[block].cells;
      flags.resize(cells.volume());
      run_.runtime.storage().read(field, step, block, cells, 0, flags.data());
      tiles[field.level].add_flagged(cells, flags, margin);
    }
  }
  return tiles;
}

bool Regridder::has_stray_flags(std::int64_t step) {
  const Tiles needed = flagged_tiles(step, rules_.stability);
  Tiles present = no_tiles();
  std::int64_t strays = 0;
  for (std::size_t n = 0; n < needed.size(); ++n) {
    for (const GridBox& box : run_.layout.cover()[n + 1]) present[n].add(box.cells);
    if (!present[n].includes(needed[n])) strays = 1;
  }
  run_.runtime.agree_on_max({&strays, 1});
  return strays != 0;
}

Cover Regridder::next_cover(std::int64_t step) const {
  Tiles tiles = flagged_tiles(step, rules_.stability + rules_.reserve);
  std::int64_t nothing = 0;
  run_.runtime.agree_on_max({&nothing, 1});  // After this, blocking calls hold up no messages.
  Cover cover(tiles.size() + 1);
  for (int level = static_cast<int>(tiles.size()); level > 0; --level) {
    tiles[level - 1].unite(run_.ranks);
    cover[level] = tiles[level - 1].boxes();
    if (level == 1) break;
    for (const GridBox& box : cover[level])
      tiles[level - 2].add(footing_of(run_.program, level, box.cells));
  }
  return cover;
}

void Regridder::start(double time) {
  for (int level = 1; level < run_.program.levels->size(); ++level) {
    run_.runtime.flag(0, time);
    Cover cover = next_cover(0);
    if (cover == run_.layout.cover()) return;
    run_.move(std::move(cover), 0);
  }
}

bool Regridder::is_due(const Moment& now) const {
  return now.step > 0 && steps_since_regrid(now) >= rules_.least_interval;
}

void Regridder::check(Calendar& calendar) {
  const Moment& now = calendar.now();
  run_.runtime.wait(now.step);
  const Stopwatch watch;
  run_.runtime.flag(now.step, now.time);
  if (steps_since_regrid(now) > rules_.most_interval || has_stray_flags(now.step)) {
    calendar.note_regrid();
    if (Cover cover = next_cover(now.step); cover != run_.layout.cover()) {
      run_.move(std::move(cover), now.step);
      ++tally_.regrids;
    }
  }
  tally_.seconds += watch.seconds();
}

}  // namespace selvage
