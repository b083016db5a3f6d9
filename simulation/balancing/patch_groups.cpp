#include "simulation/balancing/patch_groups.hpp"

namespace selvage {

PatchGroups::PatchGroups(const Program& program, const Layout& layout, int ranks)
    : levels_(program.levels) {
  for (int level = 0; level < levels_->input_levels(); ++level)
    sizes_.push_back(group_size_for(layout.boxes_of(level), ranks));
}

void PatchGroups::for_each(int level, const PatchRange& patches,
                           const std::function<void(const Key&, const Box&)>& visit) const {
  const RefinementRules& rules = levels_->rules();
  const bool is_regridded = level > 0 && rules.regridder;
  Int3 offset{};
  if (is_regridded) {
    const RefinementRules::FinerLevel& its = rules.finer[level - 1];
    offset = coarse_index(patches.box.cells.lo - its.grid.cells.lo, its.patch_size);
  }
  const int size = sizes_[level];
  for_each_index(groups_of(patches.positions.shifted(offset), size), [&](Int3 cube) {
    visit({level, size, is_regridded ? 0 : patches.number, {cube[0], cube[1], cube[2]}},
          patches_of(cube, size).shifted(-offset) & patches.positions);
  });
}

}  // namespace selvage
