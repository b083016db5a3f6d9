#include "simulation/io/mesh_writer.hpp"

#include "simulation/io/snapshot_format.hpp"

namespace selvage {
namespace {

using hdf5::Object;
using Numbers = std::vector<std::int64_t>;

constexpr std::uint8_t vtk_hexahedron = 12;
/// In VTK's order: anticlockwise round the bottom, then round the top.
constexpr std::array<Int3, 8> hexahedron_corners{
    {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}, {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}}};
constexpr std::int64_t corner_count = hexahedron_corners.size();

template <class T>
Object create_column(const Object& file, const std::string& name, std::int64_t rows) {
  return file.create_dataset(name, hdf5::native<T>(), rows, 1);
}

template <class T>
void fill_column(const Object& column, std::int64_t first_row, const std::vector<T>& values) {
  column.write(first_row, std::ssize(values), hdf5::native<T>(), values.data());
}

/// VTK takes each block as a partition, which numbers its own nodes and offsets from 0.
void write_partition_sizes(const Object& file, const std::vector<Block>& blocks, bool is_root) {
  std::map<std::string, Numbers> sizes;
  for (const Block& block : blocks) {
    sizes["NumberOfCells"].push_back(block.cells.volume());
    sizes["NumberOfConnectivityIds"].push_back(corner_count * block.cells.volume());
    sizes["NumberOfPoints"].push_back(
        snapshot::stored_points(block.cells, Centring::node).volume());
  }
  for (const auto& [name, numbers] : sizes) {
    const Object column = create_column<std::int64_t>(file, name, std::ssize(numbers));
    if (is_root) fill_column(column, 0, numbers);
  }
}

/// Of the cells from `first` up to `end` in a block with this extent, x fastest.
Numbers nodes_of_cells(Int3 extent, std::int64_t first, std::int64_t end) {
  Numbers nodes;
  nodes.reserve((end - first) * corner_count);
  for (std::int64_t cell = first; cell < end; ++cell) {
    const std::int64_t i = cell % extent[0];
    const std::int64_t j = cell / extent[0] % extent[1];
    const std::int64_t k = cell / extent[0] / extent[1];
    for (const Int3 corner : hexahedron_corners) {
      nodes.push_back(((k + corner[2]) * (extent[1] + 1) + j + corner[1]) * (extent[0] + 1) + i +
                      corner[0]);
    }
  }
  return nodes;
}

class HexahedronColumns {
 public:
  HexahedronColumns(const Object& file, std::int64_t cells, std::int64_t blocks)
      : nodes_(create_column<std::int64_t>(file, "Connectivity", cells * corner_count)),
        offsets_(create_column<std::int64_t>(file, "Offsets", cells + blocks)),
        types_(create_column<std::uint8_t>(file, "Types", cells)) {}

  void fill(const Box& cells, std::int64_t cells_before, std::int64_t blocks_before) const {
    constexpr std::int64_t cells_at_a_time = 1 << 15;
    for (std::int64_t first = 0; first < cells.volume(); first += cells_at_a_time) {
      const std::int64_t end = std::min(first + cells_at_a_time, cells.volume());
      const std::int64_t row = cells_before + first;
      Numbers offsets;
      for (std::int64_t cell = first; cell <= end; ++cell) offsets.push_back(cell * corner_count);
      fill_column(nodes_, row * corner_count, nodes_of_cells(cells.extent(), first, end));
      fill_column(offsets_, row + blocks_before, offsets);
      fill_column(types_, row, std::vector(end - first, vtk_hexahedron));
    }
  }

 private:
  Object nodes_;
  Object offsets_;
  Object types_;
};

void write_hexahedra(const Object& file, const std::vector<Block>& blocks,
                     const Communicator& writers) {
  write_partition_sizes(file, blocks, writers.is_root());
  std::int64_t cells = 0;
  for (const Block& block : blocks) cells += block.cells.volume();
  const HexahedronColumns columns(file, cells, std::ssize(blocks));
  std::int64_t cells_before = 0;
  for (int n = 0; n < std::ssize(blocks); ++n) {
    if (n % writers.size() == writers.rank()) columns.fill(blocks[n].cells, cells_before, n);
    cells_before += blocks[n].cells.volume();
  }
}

}  // namespace

FieldFile hexahedra_file(const std::filesystem::path& path, const Layout& layout) {
  FieldFile file{path, 0};
  file.describe = [blocks = layout.blocks()](const Object& opened, const Communicator& writers) {
    write_hexahedra(opened, blocks, writers);
  };
  return file;
}

FieldFile mesh_file(const std::filesystem::path& path, const Snapshot& snapshot,
                    const Variable& positions, const std::string& hexahedra, const Layout& layout) {
  FieldFile file{path, snapshot.step};
  FieldDataset points = dataset_on(Centring::node, positions, layout, snapshot.narrows(positions));
  const std::string saved_points = std::exchange(points.path, "/VTKHDF/Points");
  // The saved nodes at the end of a period are those of its start, a whole domain away.
  const bool is_periodic = layout.level().grid().periodic != Int3{};
  if (is_periodic) {
    points.unwrapped_on = &layout.level();
    file.datasets.push_back(std::move(points));
  }
  file.describe = [=, fields = snapshot::file_name(snapshot.step)](
                      const Object& opened, const Communicator& /*writers*/) {
    const Object top = opened.create_group("VTKHDF");
    top.set("Version", std::vector{2, 2});
    top.set("Type", "UnstructuredGrid");
    for (const char* name : {"NumberOfCells", "NumberOfConnectivityIds", "NumberOfPoints",
                             "Connectivity", "Offsets", "Types"}) {
      top.link(name, hexahedra, name);
    }
    top.link("CellData", fields, snapshot::values_group(Centring::cell, 0));
    top.link("PointData", fields, snapshot::values_group(Centring::node, 0));
    if (!is_periodic) top.link("Points", fields, saved_points);
  };
  return file;
}

}  // namespace selvage
