#include "simulation/initial/initial_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <memory>
#include <set>

#include "core/util/text.hpp"
#include "simulation/initial/array_on_grid.hpp"
#include "simulation/io/files.hpp"
#include "simulation/io/snapshot_format.hpp"
#include "simulation/results/output_file.hpp"
#include "simulation/results/run_folder.hpp"

namespace selvage {
namespace {

constexpr const char* kinds_of_file = "Name a .npy file, an HDF5 file or the folder of a run";

std::string first_bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw UnfitFile("it cannot be opened: " + system_error_text(), kinds_of_file);
  std::string bytes(8, ' ');
  file.read(bytes.data(), std::ssize(bytes));
  return bytes;
}

/// The one that the rule names, or else the only one, or else that of the field's name.
std::string choose_dataset(const hdf5::Object& file, const InitialRule& rule,
                           const detail::Variable& field) {
  const std::vector<std::string> paths = file.dataset_paths();
  if (!rule.dataset && paths.size() == 1) return paths.front();
  std::string wanted = rule.dataset.value_or(field.name);
  if (file.has_dataset(wanted)) return wanted;
  throw UnfitFile(fmt::format("it has no dataset '{}'", abridged(wanted)),
                  paths.empty() ? "Name a file that has one"
                                : fmt::format(R"(Give dataset="..." one of: {})",
                                              abridged(fmt::to_string(fmt::join(paths, ", ")))));
}

StoredArray open_hdf5_array(const hdf5::Object& file, const std::string& name) {
  constexpr std::size_t cache_bytes = std::size_t{64} << 20;
  const auto dataset = std::make_shared<const hdf5::Object>(file.open_dataset(name, cache_bytes));
  if (!dataset->holds_numbers()) {
    throw UnfitFile(fmt::format("its dataset '{}' holds neither floats nor integers", name),
                    "Save an array of real numbers");
  }
  return {dataset->extents(), false,
          [dataset](const StoredArray::Extents& start, const StoredArray::Extents& counts) {
            return dataset->read_part(start, counts);
          }};
}

/// Outputs do not say which axes were periodic, so they count as such where they span this run's.
Grid with_periods_of(const Grid& own, Grid stored) {
  const Vec3 lower = index_at(own, Centring::node, stored.lower());
  const Vec3 upper = index_at(own, Centring::node, stored.upper());
  for (int axis = 0; axis < 3; ++axis) {
    const bool spans = lower[axis] == own.cells.lo[axis] && upper[axis] == own.cells.hi[axis];
    stored.periodic[axis] = spans ? own.periodic[axis] : 0;
  }
  return stored;
}

template <class T>
std::vector<Number> read_as_numbers(const inspect::StoredField& field, const Box& box) {
  const std::vector<T> values = field.read<T>(box);
  return {values.begin(), values.end()};
}

/// An output holds the fields of several materials under their own names.
std::string choose_saved_name(const std::filesystem::path& path, const InitialRule& rule,
                              const detail::Variable& field) {
  std::set<std::string> names;
  for (const inspect::OutputFile& level : inspect::open_levels(path)) {
    for (const std::string& name : level.field_names()) {
      if (!level.is_on_particles(name)) names.insert(name);
    }
  }
  std::string wanted = rule.dataset.value_or(field.name);
  if (names.contains(wanted)) return wanted;
  throw UnfitFile(fmt::format("that run has saved no field '{}'", abridged(wanted)),
                  names.empty()
                      ? "Save it in that run"
                      : fmt::format(R"(Save it in that run, or give dataset="..." one of: {})",
                                    fmt::join(names, ", ")));
}

StoredValues open_output(const std::filesystem::path& path, const std::string& name,
                         const detail::Variable& field, const Grid& grid) {
  StoredValues values{{}, field.centring, field.components};
  for (const inspect::OutputFile& level : inspect::open_levels(path, std::nullopt, name)) {
    const auto stored = std::make_shared<const inspect::StoredField>(level.field(name));
    if (stored->components() != field.components) {
      throw UnfitFile(fmt::format("its '{}' has {} components, but '{}' has {}", name,
                                  stored->components(), field.name, field.components),
                      "Name a field with as many");
    }
    values.centring = stored->centring();
    std::vector<Box> boxes = level.blocks();
    for (Box& box : boxes) box = snapshot::stored_points(box, values.centring);
    const auto read = [stored](const Box& box) {
      return stored->holds_integers() ? read_as_numbers<std::int64_t>(*stored, box)
                                      : read_as_numbers<double>(*stored, box);
    };
    values.levels.push_back({with_periods_of(grid, level.grid()), std::move(boxes), read});
  }
  return values;
}

}  // namespace

std::filesystem::path find_initial_file(const InitialRule& rule) {
  std::error_code error;
  std::filesystem::path path = std::filesystem::canonical(rule.file, error);
  if (error) {
    throw UnfitFile("there is no such file", "Put it beside the input or in the working directory");
  }
  if (std::filesystem::is_directory(path))
    return inspect::find_output(inspect::RunFolder(path), rule.step);
  if (!std::filesystem::is_regular_file(path))
    throw UnfitFile("it is no plain file", kinds_of_file);
  rule.element.ignore("@step", "the file is not the folder of a run");
  return path;
}

StoredValues open_initial_file(const std::filesystem::path& path, const InitialRule& rule,
                               const detail::Variable& field, const Hierarchy& levels) {
  const std::string magic = first_bytes_of(path);
  if (magic.starts_with("\x93NUMPY")) {
    if (rule.dataset)
      throw UnfitFile("a .npy file has no datasets", "Remove the attribute 'dataset'");
    return array_on_grid(open_numpy_array(path), field, levels);
  }
  if (magic.starts_with("PK"))
    throw UnfitFile("it is an archive, as from numpy.savez", "Write one array with numpy.save");
  if (!hdf5::is_file(path))
    throw UnfitFile("it is neither a NumPy nor an HDF5 file", kinds_of_file);

  const hdf5::Object file = hdf5::Object::open_file(path);
  if (!file.has("Selvage"))
    return array_on_grid(open_hdf5_array(file, choose_dataset(file, rule, field)), field, levels);
  if (!file.has("VTKHDF")) {
    throw UnfitFile("it is a checkpoint",
                    "Name the run's folder or one of its field files, or use --restart");
  }
  return open_output(path, choose_saved_name(path, rule, field), field, levels[0].grid());
}

}  // namespace selvage
