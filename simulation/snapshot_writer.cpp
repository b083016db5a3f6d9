#include "snapshot_writer.hpp"

#include "hdf5.hpp"
#include "snapshot_format.hpp"

namespace selvage {
namespace {

using detail::Scalar;
using hdf5::Object;

/// Fields pass through a buffer of this many points, so writing needs no second copy of one.
constexpr std::int64_t chunk_points = std::int64_t{1} << 18;

/// Cuts a box into parts that follow each other in the file.
void cut_into_chunks(const Box& box, int axis, std::vector<Box>& chunks) {
  const std::int64_t layer = box.volume() / box.extent()[axis];
  const int layers = static_cast<int>(std::max<std::int64_t>(chunk_points / layer, 1));
  for (int first = box.lo[axis]; first < box.hi[axis]; first += layers) {
    const Box part = box.sliced(axis, first, std::min(first + layers, box.hi[axis]));
    if (axis > 0 && layer > chunk_points) {
      cut_into_chunks(part, axis - 1, chunks);
    } else {
      chunks.push_back(part);
    }
  }
}

class Writer {
 public:
  Writer(const Object& file, const Snapshot& snapshot, const Layout& layout, const Storage& storage,
         const Communicator& ranks)
      : file_(file), snapshot_(snapshot), layout_(layout), storage_(storage), ranks_(ranks) {}

  void write() const {
    write_grid();
    const Object own = file_.create_group("Selvage");
    own.set("FormatVersion", std::vector{snapshot::format_version});
    own.set("Step", std::vector{snapshot_.step});
    own.set("Time", std::vector{snapshot_.time});
    const Object level = own.create_group("Level0");
    level.create_group("FaceData");
    write_decomposition(level);
    const Object points = level.create_group("Points");
    for (const Variable* field : snapshot_.fields) {
      const BoxSet& domain = field->points->domain();
      write_boxes(points, field->name, {domain.begin(), domain.end()})
          .set("Centring", std::string(name_of(field->centring)));
      write_field(*field);
    }
  }

 private:
  void write_grid() const {
    const Grid& grid = layout_.level().grid();
    const Object top = file_.create_group("VTKHDF");
    top.set("Version", std::vector{2, 2});
    top.set("Type", "OverlappingAMR");
    top.set("GridDescription", "XYZ");
    top.set("Origin", std::vector{grid.origin[0], grid.origin[1], grid.origin[2]});
    const Object level = top.create_group("Level0");
    level.set("Spacing", std::vector{grid.spacing[0], grid.spacing[1], grid.spacing[2]});
    for (const char* name : {"CellData", "PointData", "FieldData"}) level.create_group(name);
    std::vector<Box> boxes;
    for (const Block& block : layout_.blocks()) boxes.push_back(block.cells);
    write_boxes(level, "AMRBox", boxes);
  }

  void write_decomposition(const Object& level) const {
    std::vector<int> owners;
    for (const Block& block : layout_.blocks()) {
      owners.insert(owners.end(), {block.owner, block.home.device});
    }
    write_table(level, "Owners", owners, 2);
    std::vector<int> patches;
    for (const GridBox& box : layout_.level().boxes()) {
      for (const int bound : snapshot::to_rows({box.cells})) patches.push_back(bound);
      for (int axis = 0; axis < 3; ++axis) patches.push_back(box.patch_counts[axis]);
    }
    write_table(level, "Patches", patches, 9);
  }

  Object write_table(const Object& group, const std::string& name, const std::vector<int>& numbers,
                     int columns) const {
    const std::int64_t rows = std::ssize(numbers) / columns;
    Object dataset = group.create_dataset(name, H5T_NATIVE_INT32, rows, columns);
    if (ranks_.is_root()) dataset.write(0, rows, H5T_NATIVE_INT32, numbers.data());
    return dataset;
  }

  Object write_boxes(const Object& group, const std::string& name,
                     const std::vector<Box>& boxes) const {
    return write_table(group, name, snapshot::to_rows(boxes), 6);
  }

  void write_field(const Variable& field) const {
    if (field.scalar == Scalar::float64) {
      write_as<double>(field, H5T_NATIVE_DOUBLE);
    } else if (field.scalar == Scalar::float32) {
      write_as<float>(field, H5T_NATIVE_FLOAT);
    } else if (field.scalar == Scalar::int32) {
      write_as<std::int32_t>(field, H5T_NATIVE_INT32);
    } else {
      write_as<std::int64_t>(field, H5T_NATIVE_INT64);
    }
  }

  template <class T>
  void write_as(const Variable& field, hid_t type) const {
    write_dataset(field, field.centring, type,
                  [&](int block, const Box& box) { return values<T>(field, block, box); });
    if (field.centring == Centring::cell || field.centring == Centring::node) return;
    // VTK knows no face data, so it is shown the mean of each cell's two faces.
    write_dataset(field, Centring::cell, H5T_NATIVE_DOUBLE, [&](int block, const Box& box) {
      const std::vector<T> low = values<T>(field, block, box);
      const std::vector<T> high = values<T>(field, block, box.shifted(stagger(field.centring)));
      std::vector<double> means(low.size());
      for (std::size_t n = 0; n < means.size(); ++n) {
        means[n] = 0.5 * (static_cast<double>(low[n]) + static_cast<double>(high[n]));
      }
      return means;
    });
  }

  /// With the components of each point side by side.
  template <class T>
  std::vector<T> values(const Variable& field, int block, const Box& box) const {
    std::vector<T> part(box.volume());
    std::vector<T> whole(field.components == 1 ? 0 : part.size() * field.components);
    for (int component = 0; component < field.components; ++component) {
      storage_.read(field, snapshot_.step, block, box, component, part.data());
      if (field.components == 1) return part;
      for (std::size_t n = 0; n < part.size(); ++n)
        whole[n * field.components + component] = part[n];
    }
    return whole;
  }

  template <class Fetch>
  void write_dataset(const Variable& field, Centring centring, hid_t type,
                     const Fetch& fetch) const {
    std::vector<std::int64_t> first_rows{0};
    for (const Block& block : layout_.blocks()) {
      first_rows.push_back(first_rows.back() +
                           snapshot::stored_points(block.cells, centring).volume());
    }
    const bool narrowed = snapshot_.single_precision && type == H5T_NATIVE_DOUBLE;
    Object dataset = file_.open(snapshot::values_group(centring, 0))
                         .create_dataset(field.name, narrowed ? H5T_NATIVE_FLOAT : type,
                                         first_rows.back(), field.components);
    for (const int block : layout_.owned_by(ranks_.rank())) {
      std::vector<Box> chunks;
      cut_into_chunks(snapshot::stored_points(layout_[block].cells, centring), 2, chunks);
      std::int64_t row = first_rows[block];
      for (const Box& chunk : chunks) {
        dataset.write(row, chunk.volume(), type, fetch(block, chunk).data());
        row += chunk.volume();
      }
    }
    dataset.close();
  }

  const Object& file_;
  const Snapshot& snapshot_;
  const Layout& layout_;
  const Storage& storage_;
  const Communicator& ranks_;
};

}  // namespace

void write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot,
                    const Layout& layout, const Storage& storage, const Communicator& ranks) {
  Object file = Object::create_file(path, ranks);
  Writer(file, snapshot, layout, storage, ranks).write();
  file.close();
}

}  // namespace selvage
