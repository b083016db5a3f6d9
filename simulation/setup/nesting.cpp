#include "simulation/setup/nesting.hpp"

#include <fmt/format.h>

namespace selvage {
namespace {

Int3 margin_of(const Program& program, int level) {
  const auto& regridder = program.levels->rules().regridder;
  const Int3 needed = program.nesting.contains(level) ? program.nesting.at(level) : Int3{};
  return regridder ? largest(needed, regridder->nesting) : needed;
}

}  // namespace

Box footprint_of(const Program& program, int level, const Box& cells) {
  return program.levels->map(level, level - 1)(cells).grown(margin_of(program, level));
}

void check_nesting(const Program& program, const Input& grid) {
  const Cover cover = program.levels->rules().first_cover();
  for (int level = 2; level < std::ssize(cover); ++level) {
    const Level& coarser = (*program.levels)[level - 1];
    BoxSet present;
    for (const GridBox& box : cover[level - 1]) present |= box.cells;
    for (std::size_t n = 0; n < cover[level].size(); ++n) {
      const Box footprint = footprint_of(program, level, cover[level][n].cells);
      const BoxSet missing =
          coarser.images(coarser.cells(), footprint) - coarser.images(present, footprint);
      if (missing.empty()) continue;
      // After a refusal the input is read again, without the box.
      grid.children("Level").at(level).children("Box").at(n).fail(
          fmt::format("this box needs the cell {} of the level before, which has none there",
                      to_string(missing.begin()->lo)),
          fmt::format("Keep it within that level, {} of its cells from the edge",
                      to_string(margin_of(program, level))));
    }
  }
}

}  // namespace selvage
