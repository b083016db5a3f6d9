#include "snapshot_writer.hpp"

#include "snapshot_format.hpp"

namespace selvage {
namespace {

using hdf5::Object;

void describe_grid(const Object& file, const Layout& layout, bool is_root) {
  const Grid& grid = layout.level().grid();
  const Object top = file.create_group("VTKHDF");
  top.set("Version", std::vector{2, 2});
  top.set("Type", "OverlappingAMR");
  top.set("GridDescription", "XYZ");
  top.set("Origin", std::vector{grid.origin[0], grid.origin[1], grid.origin[2]});
  const Object level = top.create_group("Level0");
  level.set("Spacing", std::vector{grid.spacing[0], grid.spacing[1], grid.spacing[2]});
  for (const char* name : {"CellData", "PointData", "FieldData"}) level.create_group(name);
  std::vector<Box> boxes;
  for (const Block& block : layout.blocks()) boxes.push_back(block.cells);
  level.create_table("AMRBox", snapshot::to_rows(boxes), 6, is_root);
}

void describe_decomposition(const Object& level, const Layout& layout, bool is_root) {
  std::vector<int> owners;
  for (const Block& block : layout.blocks()) {
    owners.insert(owners.end(), {block.owner, block.home.device});
  }
  level.create_table("Owners", owners, 2, is_root);
  std::vector<int> patches;
  for (const GridBox& box : layout.level().boxes()) {
    for (const int bound : snapshot::to_rows({box.cells})) patches.push_back(bound);
    for (int axis = 0; axis < 3; ++axis) patches.push_back(box.patch_counts[axis]);
  }
  level.create_table("Patches", patches, 9, is_root);
}

void describe_snapshot(const Object& file, const Snapshot& snapshot, const Layout& layout,
                       bool is_root) {
  describe_grid(file, layout, is_root);
  const Object own = file.create_group("Selvage");
  own.set("FormatVersion", std::vector{snapshot::format_version});
  own.set("Step", std::vector{snapshot.step});
  own.set("Time", std::vector{snapshot.time});
  const Object level = own.create_group("Level0");
  level.create_group("FaceData");
  describe_decomposition(level, layout, is_root);
  const Object points = level.create_group("Points");
  for (const Variable* field : snapshot.fields) {
    const BoxSet& domain = field->points->domain();
    points.create_table(field->name, snapshot::to_rows({domain.begin(), domain.end()}), 6, is_root)
        .set("Centring", std::string(name_of(field->centring)));
  }
  if (!snapshot.particles.empty()) file.create_group(snapshot::particles_group);
  for (const Snapshot::Particles& set : snapshot.particles) {
    const Object group = file.create_group(snapshot::particle_group(set.name));
    group.set("Position", set.position);
    group.set("Identifier", set.id);
  }
}

}  // namespace

FieldDataset dataset_on(Centring centring, const Variable& field, const Layout& layout,
                        bool narrowed) {
  FieldDataset dataset{snapshot::values_group(centring, 0) + '/' + field.name,
                       &field,
                       {},
                       narrowed,
                       centring != field.centring};
  for (int block = 0; block < std::ssize(layout.blocks()); ++block) {
    dataset.boxes.push_back({block, snapshot::stored_points(layout[block].cells, centring)});
  }
  return dataset;
}

FieldFile snapshot_file(const std::filesystem::path& path, const Snapshot& snapshot,
                        const Layout& layout, bool is_root) {
  FieldFile file{path, snapshot.step};
  for (const Variable* field : snapshot.fields) {
    file.datasets.push_back(dataset_on(field->centring, *field, layout, snapshot.single_precision));
    if (field->centring == Centring::cell || field->centring == Centring::node) continue;
    // VTK knows no face data, so it is shown the mean of each cell's two faces.
    file.datasets.push_back(dataset_on(Centring::cell, *field, layout, snapshot.single_precision));
  }
  for (const Snapshot::Particles& set : snapshot.particles) {
    for (const Variable* variable : set.variables) {
      file.datasets.push_back({.path = snapshot::particle_group(set.name) + '/' + variable->name,
                               .variable = variable,
                               .boxes = {},
                               .narrowed = snapshot.single_precision,
                               .particles = set.rows});
    }
  }
  // The layout is copied, since patches may move before the scribe gets to it.
  file.describe = [snapshot, layout, is_root](const Object& opened) {
    describe_snapshot(opened, snapshot, layout, is_root);
  };
  return file;
}

}  // namespace selvage
