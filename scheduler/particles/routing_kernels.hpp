// The loops that address the particles near a block, so that they need not pass through the host.
#pragma once

#include "scheduler/particles/neighbourhood.hpp"
#include "scheduler/particles/rows.hpp"
#include "scheduler/particles/sorting_kernels.hpp"

namespace selvage::particles {

/// By listed particle. It counts, and if it has `places` notes, the copies in each group: first
/// those for an owner by viewer, then the ghosts by viewer, and last the particles that the host
/// must route.
struct GroupCopies {
  Locator locator;
  const Box* cells;
  int cell_boxes;
  const Viewer* viewers;
  int viewer_count;
  const double* position;
  std::int64_t stride;
  const int* fates;
  const int* list;
  int* ends;
  int* places = nullptr;
  int* groups = nullptr;

  SELVAGE_FUNCTION void operator()(int entry) const {
    const int place = list[entry];
    const Vec3 x{position[place], position[place + stride], position[place + 2 * stride]};
    const bool is_inside = fates[place] != fate_failed && locator.holds(x);
    const Int3 cell = is_inside ? locator.cell_of(x) : Int3{};
    bool is_near = false;
    for (int box = 0; box < cell_boxes && is_inside && !is_near; ++box)
      is_near = cells[box].contains(cell);
    if (!is_near) {
      add(place, 2 * viewer_count);
      return;
    }
    for (int n = 0; n < viewer_count; ++n) {
      if (!viewers[n].seen.contains(cell + viewers[n].shift)) continue;
      if (!viewers[n].owns(cell)) {
        add(place, viewer_count + n);
      } else if (fates[place] < 0) {  // It has not stayed.
        add(place, n);
      }
    }
  }

 private:
  SELVAGE_FUNCTION void add(int place, int group) const {
    const int row = count_up(ends + group);
    if (places == nullptr) return;
    places[row] = place;
    groups[row] = group;
  }
};

/// By row.
struct AddressRows {
  Locator locator;
  Vec3 spacing;
  const Viewer* viewers;
  int viewer_count;
  const int* groups;
  RowWord* rows;
  std::int64_t words;

  SELVAGE_FUNCTION void operator()(int number) const {
    RowWord* row = rows + number * words;
    const auto position = load_from<Vec3>(row + RowFormat::position_word);
    address_row(row, position, locator.cell_of(position), viewers[groups[number] % viewer_count],
                groups[number] < viewer_count, spacing);
  }
};

}  // namespace selvage::particles
