#include <fmt/format.h>

#include <cmath>
#include <map>
#include <set>

#include "cli/plot/cut.hpp"
#include "simulation/results/run_folder.hpp"
#include "simulation/setup/console.hpp"

namespace selvage::inspect {
namespace {

/// The owners of all blocks are numbered, so that each keeps its colour from slice to slice.
class OwnerKey {
 public:
  explicit OwnerKey(const std::vector<Owner>& owners) {
    for (const Owner& owner : owners) numbers_[owner] = 0;
    int next = 0;
    for (auto& [owner, number] : numbers_) {
      number = next++;
      with_devices_ = with_devices_ || owner.device >= 0;
    }
  }

  int count() const { return static_cast<int>(numbers_.size()); }
  Colour colour(const Owner& owner) const { return pale_colour(numbers_.at(owner)); }
  std::string name(const Owner& owner) const {
    if (!with_devices_) return fmt::format("rank {}", owner.rank);
    if (owner.device < 0) return fmt::format("rank {}, cores", owner.rank);
    return fmt::format("rank {}, device {}", owner.rank, owner.device);
  }

 private:
  std::map<Owner, int> numbers_;
  bool with_devices_ = false;
};

/// Beyond a few dozen, colours cannot be told apart, and the names in the blocks have to serve.
std::vector<LegendEntry> legend_of(const std::set<Owner>& shown, const OwnerKey& key) {
  constexpr std::size_t most_entries = 32;

  std::vector<LegendEntry> legend;
  if (shown.size() > most_entries) return legend;
  for (const Owner& owner : shown) legend.push_back({key.colour(owner), key.name(owner)});
  return legend;
}

/// Draws the edges between the patches in `cells`, unless they are so close as to hide the colour.
void draw_patch_edges(const GridBox& box, const Box& cells, const Cut& cut, Figure& figure) {
  constexpr int least_pixels = 3;
  const Rectangle whole = cut.on(figure, box.cells);
  for (const int axis : cut.axes()) {
    const bool upright = axis == cut.axes().front();
    if ((upright ? whole.width() : whole.height()) / least_pixels < box.patch_counts[axis])
      continue;
    for (int patch = 1; patch < box.patch_counts[axis]; ++patch) {
      const int edge = box.cells_of(box.patches().sliced(axis, patch, patch + 1)).lo[axis];
      if (edge <= cells.lo[axis] || edge >= cells.hi[axis]) continue;
      Rectangle line = cut.on(figure, cells.sliced(axis, edge, edge));
      ++(upright ? line.right : line.bottom);
      figure.image().fill(line, colours::ink, 0.25);
    }
  }
}

/// Writes the first of `names` that fits.
void label_block(const Rectangle& block, const std::vector<std::string>& names, Colour ground,
                 Image& image) {
  for (const std::string& name : names) {
    const Lettering text = typeset(name, small_text);
    const int left = block.left + (block.width() - text.width) / 2;
    const int top = block.top + (block.height() - text.height) / 2;
    const Rectangle plate = Rectangle{left, top, left + text.width, top + text.height}.grown(2);
    if (plate.width() + 4 > block.width() || plate.height() + 4 > block.height()) continue;
    image.fill(plate, ground);
    image.write(text, left, top, colours::ink);
    return;
  }
}

Image plot_blocks_alone(const OutputFile& file, const Cut& cut) {
  notify(file.path().string() + " records no patches or owners, so only its blocks are drawn.");
  Figure figure({"Blocks", cut.description() + "; " + count_of(std::ssize(file.blocks()), "block"),
                 cut.figure_axis(0), cut.figure_axis(1)});
  for (const Cut::Part& part : cut.parts()) {
    figure.image().fill(cut.on(figure, part.cells), colours::grid_line);
    figure.image().outline(cut.on(figure, part.cells), colours::ink);
  }
  return std::move(figure.image());
}

struct DividedLevel {
  Cut cut;
  Decomposition decomposition;
};

/// Each level is a little darker than the one before.
void draw_level(const DividedLevel& level, int number, const OwnerKey& key, bool has_labels,
                Figure& figure) {
  const auto& [cut, decomposition] = level;
  for (const Cut::Part& part : cut.parts()) {
    const Owner& owner = decomposition.owners[part.block];
    const Rectangle block = cut.on(figure, part.cells);
    const Colour colour = mix(colours::ink, key.colour(owner), std::pow(0.85, number));
    figure.image().fill(block, colour);
    for (const GridBox& box : decomposition.boxes) {
      const Box cells = box.cells & part.points;
      if (!cells.empty()) draw_patch_edges(box, cells, cut, figure);
    }
    figure.image().outline(block, colours::ink);
    if (has_labels)
      label_block(block, {key.name(owner), std::to_string(owner.rank)}, colour, figure.image());
  }
}

}  // namespace

Image plot_patches(const PlotOptions& options) {
  const std::vector<OutputFile> files =
      open_levels(find_output(RunFolder(options.folder), options.step), options.level);
  std::vector<DividedLevel> levels;
  std::vector<Owner> owners;
  std::set<Owner> shown;
  std::int64_t patches = 0;
  for (const OutputFile& file : files) {
    const Cut cut = Cut::plane(files.front(), file, Centring::cell, options.at);
    const std::optional<Decomposition> decomposition = file.decomposition();
    if (!decomposition) return plot_blocks_alone(file, cut);
    owners.insert(owners.end(), decomposition->owners.begin(), decomposition->owners.end());
    for (const Cut::Part& part : cut.parts()) shown.insert(decomposition->owners[part.block]);
    for (const GridBox& box : decomposition->boxes) patches += box.patches().volume();
    levels.push_back({cut, *decomposition});
  }

  const OwnerKey key(owners);
  const Cut& cut = levels.front().cut;
  const std::string totals =
      fmt::format("; in all {}{}, {}, {}",
                  levels.size() > 1 ? count_of(std::ssize(levels), "level") + ", " : "",
                  count_of(patches, "patch"), count_of(std::ssize(owners), "block"),
                  count_of(key.count(), "owner"));
  Figure figure({"Patches and owners", cut.description() + totals, cut.figure_axis(0),
                 cut.figure_axis(1), std::nullopt, legend_of(shown, key)});
  for (int number = 0; number < std::ssize(levels); ++number) {
    draw_level(levels[number], number, key, number + 1 == std::ssize(levels), figure);
  }
  return std::move(figure.image());
}

}  // namespace selvage::inspect
