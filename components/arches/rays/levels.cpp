#include "arches/rays/levels.hpp"

namespace selvage::components::fire {

const SourceOnLevels& source_on_levels(const Setup& setup) {
  for (const auto& source : setup.sources) {
    if (const auto* found = dynamic_cast<const SourceOnLevels*>(source.get())) return *found;
  }
  setup.block.root().child("Grid").fail(
      "several levels are not supported by arches, except for the source rmcrt_radiation",
      "Use one level");
}

void average_coefficients(Tasks& tasks, const FaceFields& k) {
  tasks.on_all_levels("average " + k.x.name(), [&](std::vector<Tasks>& levels) {
    for (std::size_t fine = levels.size() - 1; fine > 0; --fine) {
      const auto average = [&](const auto& faces) {
        levels[fine - 1].kernel("clear", Fill<double>{}, computes(faces));
        average_down(levels[fine], faces);
      };
      average(k.x);
      average(k.y);
      average(k.z);
    }
  });
}

void clear_coarse_levels(Tasks& tasks, const CellField<double>& unknown,
                         const CellField<double>& source) {
  tasks.on_all_levels("clear " + unknown.name(), [&](std::vector<Tasks>& levels) {
    for (Tasks& coarse : std::span(levels).first(levels.size() - 1)) {
      coarse.kernel("clear", Fill<double>{}, computes(unknown));
      coarse.kernel("clear", Fill<double>{}, computes(source));
    }
  });
}

}  // namespace selvage::components::fire
