#include "simulation/io/snapshot_writer.hpp"

#include "simulation/io/snapshot_format.hpp"

namespace selvage {
namespace {

using hdf5::Object;

std::vector<Box> cells_on(int level, const Layout& layout) {
  std::vector<Box> boxes;
  for (const int block : layout.on_level(level)) boxes.push_back(layout[block].cells);
  return boxes;
}

/// Of the input's levels. Those that the regridder has left empty are the last.
int levels_in(const Layout& layout) {
  int levels = 1;
  while (levels < std::ssize(layout.cover()) && !layout.cover()[levels].empty()) ++levels;
  return levels;
}

void describe_grid(const Object& file, const Layout& layout, bool is_root) {
  const Vec3 origin = layout.level().grid().origin;
  const Object top = file.create_group("VTKHDF");
  top.set("Version", std::vector{2, 2});
  top.set("Type", "OverlappingAMR");
  top.set("GridDescription", "XYZ");
  top.set("Origin", std::vector{origin[0], origin[1], origin[2]});
  for (int number = 0; number < levels_in(layout); ++number) {
    const Vec3 spacing = layout.level(number).grid().spacing;
    const Object level = top.create_group("Level" + std::to_string(number));
    level.set("Spacing", std::vector{spacing[0], spacing[1], spacing[2]});
    for (const char* name : {"CellData", "PointData", "FieldData"}) level.create_group(name);
    level.create_table("AMRBox", snapshot::to_rows(cells_on(number, layout)), 6, is_root);
  }
}

void describe_decomposition(const Object& level, int number, const Layout& layout, bool is_root) {
  std::vector<int> owners;
  for (const int block : layout.on_level(number)) {
    owners.insert(owners.end(), {layout[block].owner, layout[block].home.device});
  }
  level.create_table("Owners", owners, 2, is_root);
  const std::vector<GridBox>& boxes = layout.boxes_of(number);
  level.create_table("Patches", snapshot::to_patch_rows(boxes), snapshot::patch_columns, is_root);
}

void describe_points(const Object& points, const Variable& field, const Layout& layout,
                     bool is_root) {
  const BoxSet& domain = field.points->domain();
  std::vector<Box> boxes(domain.begin(), domain.end());
  if (field.level > 0) {
    boxes.clear();
    for (const GridBox& box : layout.cover()[field.level]) {
      const BoxSet own = layout.points_around(*field.points, field.level, box.cells) &
                         snapshot::stored_points(box.cells, field.centring);
      boxes.insert(boxes.end(), own.begin(), own.end());
    }
  }
  points.create_table(field.plain_name(), snapshot::to_rows(boxes), 6, is_root)
      .set("Centring", std::string(name_of(field.centring)));
}

void describe_snapshot(const Object& file, const Snapshot& snapshot, const Layout& layout,
                       bool is_root) {
  describe_grid(file, layout, is_root);
  const Object own = file.create_group("Selvage");
  own.set("FormatVersion", std::vector{snapshot::format_version});
  own.set("Step", std::vector{snapshot.step});
  own.set("Time", std::vector{snapshot.time});
  for (int number = 0; number < levels_in(layout); ++number) {
    const Object level = own.create_group("Level" + std::to_string(number));
    for (const char* name : {"FaceData", "EdgeData"}) level.create_group(name);
    describe_decomposition(level, number, layout, is_root);
    const Object points = level.create_group("Points");
    for (const Variable* field : snapshot.fields) {
      if (field->level == number) describe_points(points, *field, layout, is_root);
    }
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
  FieldDataset dataset{snapshot::values_group(centring, field.level) + '/' + field.plain_name(),
                       &field,
                       {},
                       narrowed,
                       centring != field.centring};
  for (const int block : layout.on_level(field.level)) {
    dataset.boxes.push_back({block, snapshot::stored_points(layout[block].cells, centring)});
  }
  return dataset;
}

FieldFile snapshot_file(const std::filesystem::path& path, const Snapshot& snapshot,
                        const Layout& layout) {
  FieldFile file{path, snapshot.step};
  for (const Variable* field : snapshot.fields) {
    if (field->level >= levels_in(layout)) continue;
    file.datasets.push_back(dataset_on(field->centring, *field, layout, snapshot.narrows(*field)));
    if (field->centring == Centring::cell || field->centring == Centring::node) continue;
    // VTK knows no face or edge data, so it is shown the mean of those of each cell.
    file.datasets.push_back(dataset_on(Centring::cell, *field, layout, snapshot.narrows(*field)));
  }
  for (const Snapshot::Particles& set : snapshot.particles) {
    for (const Variable* variable : set.variables) {
      file.datasets.push_back({.path = snapshot::particle_group(set.name) + '/' + variable->name,
                               .variable = variable,
                               .boxes = {},
                               .narrowed = snapshot.narrows(*variable),
                               .particles = set.rows});
    }
  }
  // The layout is copied, since patches may move before the writer thread gets to it.
  file.describe = [snapshot, layout](const Object& opened, const Communicator& writers) {
    describe_snapshot(opened, snapshot, layout, writers.is_root());
  };
  return file;
}

}  // namespace selvage
