#include "core/grid/layout.hpp"

#include <algorithm>
#include <atomic>
#include <numeric>
#include <utility>

#include "core/grid/coarse_blocks.hpp"

namespace selvage {
namespace {

constexpr int usual_neighbours = 32;

void sort_unique(std::vector<int>& numbers) {
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

std::vector<Box> cells_of(const std::vector<GridBox>& boxes) {
  std::vector<Box> cells(boxes.size());
  std::ranges::transform(boxes, cells.begin(), &GridBox::cells);
  return cells;
}

}  // namespace

struct Layout::Answers {
  /// The points of one centring and number of extra layers.
  struct Owned {
    std::array<int, 4> kind;
    BoxSet points;
    const Owned* next;
  };
  struct OfBlock {
    std::atomic<const Owned*> owned = nullptr;
    std::atomic<int> has_finer_at_home = -1;

    ~OfBlock() {
      for (const Owned* each = owned; each != nullptr;) delete std::exchange(each, each->next);
    }
  };

  explicit Answers(int blocks) : by_block(blocks) {}
  std::vector<OfBlock> by_block;
};

Layout::Layout(const Level& level, std::vector<Block> blocks)
    : blocks_(std::move(blocks)), answers_(std::make_shared<Answers>(size())) {
  index(level, 0, size());
}

Layout::Layout(const Hierarchy& levels, std::vector<Block> blocks, Cover cover)
    : blocks_(std::move(blocks)), cover_(std::move(cover)) {
  const auto refined = std::partition_point(blocks_.begin(), blocks_.end(),
                                            [](const Block& block) { return block.level == 0; });
  others_.assign(refined, blocks_.end());
  blocks_.erase(refined, blocks_.end());
  cover_.resize(levels.rules().levels());

  for (int level = 0, end = 0; level < levels.size(); ++level) {
    if (levels.is_coarsened(level)) {
      const std::vector<Block> its = coarse_blocks(levels, level, *this);
      others_.insert(others_.end(), its.begin(), its.end());
    }
    const int first = end;
    while (end < size() && (*this)[end].level == level) ++end;
    index(levels[level], first, end);
    tiers_.back().is_partial = !levels.covers_domain(level);
    if (level > 0) tiers_.back().ratio = levels.ratio_of(level);
  }
  answers_ = std::make_shared<Answers>(size());
  for (const std::vector<GridBox>& boxes : cover_) indices_.emplace_back(boxes);
}

std::vector<Block> Layout::given_blocks() const {
  std::vector<Block> blocks = blocks_;
  std::ranges::copy_if(others_, std::back_inserter(blocks),
                       [&](const Block& block) { return block.level < std::ssize(cover_); });
  return blocks;
}

std::vector<int> Layout::on_level(int level) const {
  std::vector<int> blocks = tiers_[level].by_owner;
  std::sort(blocks.begin(), blocks.end());
  return blocks;
}

void Layout::index(const Level& level, int first, int end) {
  std::vector<int> by_owner(end - first);
  std::iota(by_owner.begin(), by_owner.end(), first);
  std::vector<Box> boxes;
  boxes.reserve(by_owner.size());
  for (const int block : by_owner) boxes.push_back((*this)[block].cells);
  const auto owner_first = [&](int a, int b) { return (*this)[a].owner < (*this)[b].owner; };
  if (!std::is_sorted(by_owner.begin(), by_owner.end(), owner_first)) {
    std::stable_sort(by_owner.begin(), by_owner.end(), owner_first);
  }
  const bool is_in_one_place = std::ranges::all_of(
      by_owner, [&](int block) { return (*this)[block].shares_home_with((*this)[first]); });
  tiers_.push_back({&level, std::move(by_owner), {boxes, first}, false, is_in_one_place});
}

std::vector<int> Layout::owned_by(int rank, int level) const {
  const std::vector<int>& all = tiers_[level].by_owner;
  const auto first = std::partition_point(all.begin(), all.end(),
                                          [&](int block) { return (*this)[block].owner < rank; });
  const auto last = std::partition_point(first, all.end(),
                                         [&](int block) { return (*this)[block].owner == rank; });
  return {first, last};
}

std::vector<int> Layout::on_all_levels_of(int rank) const {
  std::vector<int> blocks;
  for (int level = 0; level < levels(); ++level) {
    const std::vector<int> its = owned_by(rank, level);
    blocks.insert(blocks.end(), its.begin(), its.end());
  }
  return blocks;
}

std::vector<int> Layout::within(const Box& window, int level) const {
  std::vector<int> found;
  found.reserve(usual_neighbours);
  tiers_[level].tree.search(window, found);
  sort_unique(found);
  return found;
}

std::vector<int> Layout::near(const Box& window, int level) const {
  const Tier& tier = tiers_[level];
  std::vector<int> found;
  for (const Int3 shift : tier.level->periodic_shifts(tier.level->grid().cells, window)) {
    tier.tree.search(window.shifted(-shift), found);
  }
  sort_unique(found);
  return found;
}

std::vector<int> Layout::by_place(std::vector<int> blocks) const {
  std::ranges::sort(blocks, {}, [&](int block) {
    const Int3 first = (*this)[block].cells.lo;
    return std::tuple(first[2], first[1], first[0]);
  });
  return blocks;
}

std::optional<int> Layout::find(const Block& block) const {
  for (const int own : within({block.cells.lo, block.cells.lo + Int3::filled(1)}, block.level)) {
    if ((*this)[own].cells == block.cells) return own;
  }
  return std::nullopt;
}

bool Layout::are_in_one_place(int level, int other) const {
  const Tier& a = tiers_[level];
  const Tier& b = tiers_[other];
  return a.by_owner.empty() || b.by_owner.empty() ||
         (a.is_in_one_place && b.is_in_one_place &&
          (*this)[a.by_owner.front()].shares_home_with((*this)[b.by_owner.front()]));
}

bool Layout::has_finer_at_home(int block) const {
  const Block& own = (*this)[block];
  const int finer = own.level + 1;
  if (are_in_one_place(own.level, finer)) return true;
  std::atomic<int>& known = answers_->by_block[block].has_finer_at_home;
  if (known < 0) {
    const Box around = LevelMap{.finer_by = tiers_[finer].ratio}(own.cells.grown(Int3::filled(1)));
    known = static_cast<int>(std::ranges::all_of(
        near(around, finer), [&](int other) { return own.shares_home_with((*this)[other]); }));
  }
  return known == 1;
}

/// Two threads may both add the same answer, which does no harm.
const BoxSet& Layout::points_of(const Points& points, int block) const {
  const Int3 extra = points.extra();
  const std::array kind{static_cast<int>(points.centring()), extra[0], extra[1], extra[2]};
  std::atomic<const Answers::Owned*>& newest = answers_->by_block[block].owned;
  for (const Answers::Owned* known = newest; known != nullptr; known = known->next) {
    if (known->kind == kind) return known->points;
  }
  const Block& own = (*this)[block];
  auto* added =
      new Answers::Owned{kind,
                         is_partial(own.level) ? points_around(points, own.level, own.cells)
                                               : points.owned_by(own.grid_box, own.cells),
                         newest};
  while (!newest.compare_exchange_weak(added->next, added)) {
  }
  return added->points;
}

BoxSet Layout::points_of(const Points& points, int block, const BoxSet& region,
                         const Box& cells) const {
  const Block& own = (*this)[block];
  if (!is_partial(own.level) || points.centring() == Centring::cell)
    return region & points.owned_by(own.grid_box, cells);
  const BoxSet owned = points_of(points, block) & GridBox{own.cells}.territory(cells);
  return level(own.level).images(region, owned.bounds()) & owned;
}

BoxSet Layout::points_around(const Points& points, int level, const Box& cells) const {
  BoxSet owned = points.owned_by(0, cells);
  const Int3 overhang = stagger(points.centring());
  if (overhang == Int3{}) return owned;
  const Level& its = this->level(level);
  const Box around = cells.grown(overhang);
  std::vector<Box> present;
  for (const Int3 shift : its.periodic_shifts(its.grid().cells, around)) {
    for (const int other : by_place(within(around.shifted(-shift), level)))
      present.push_back((*this)[other].cells.shifted(shift));
  }
  BoxSet unclaimed = BoxSet(cells.grown({}, overhang)) - owned;
  for (const Int3 corner : corners_of_a_cell(points.centring())) {
    if (unclaimed.empty()) break;
    owned |= unclaimed & cells.shifted(corner);
    for (const Box& other : present) unclaimed -= other.shifted(corner);
  }
  return std::move(owned).coalesce();
}

Layout::CoverIndex::CoverIndex(const std::vector<GridBox>& boxes)
    : cells(cells_of(boxes)), tree(cells, 0), first_patches{0} {
  for (const GridBox& box : boxes)
    first_patches.push_back(first_patches.back() + box.patches().volume());
}

Box PatchRange::overlapping(const Box& window) const {
  const Box shared = cells() & window;
  if (shared.empty()) return {};
  return {box.patch_at(shared.lo), box.patch_at(shared.hi - Int3::filled(1)) + Int3::filled(1)};
}

std::vector<PatchRange> Layout::patches_in(int block) const {
  const Block& own = (*this)[block];
  std::vector<PatchRange> ranges;
  std::vector<int> numbers;
  if (own.level == 0) {
    numbers = {own.grid_box};
  } else {
    indices_[own.level].tree.search(own.cells, numbers);
    sort_unique(numbers);
  }
  for (const int number : numbers) {
    const GridBox& box = boxes_of(own.level)[number];
    ranges.push_back({number, box, PatchRange{number, box, box.patches()}.overlapping(own.cells)});
  }
  return ranges;
}

std::int64_t Layout::patch_id(int level, int box, Int3 position) const {
  if (level == 0) return this->level().patch_id(box, position);
  const Int3 counts = cover_[level][box].patch_counts;
  return indices_[level].first_patches[box] +
         (std::int64_t{position[0]} * counts[1] + position[1]) * counts[2] + position[2];
}

void Layout::follow(const Layout& before) { former_ = before.indices_; }

std::vector<Box> Layout::former_within(const Box& window, int level) const {
  std::vector<int> found;
  former_[level].tree.search(window, found);
  sort_unique(found);
  std::vector<Box> boxes;
  boxes.reserve(found.size());
  for (const int box : found) boxes.push_back(former_[level].cells[box]);
  return boxes;
}

}  // namespace selvage
