#include "extract.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <set>

#include "box_set.hpp"
#include "hdf5.hpp"
#include "snapshot_format.hpp"
#include "text.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;
using hdf5::Object;

fs::path find_output(const ExtractOptions& options) {
  std::set<std::int64_t> steps;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(options.folder, error)) {
    if (const auto step = snapshot::step_of(entry.path())) steps.insert(*step);
  }
  if (steps.empty()) {
    throw InputError(fmt::format("{}: {}. Name the folder of a run that saved a field.",
                                 options.folder.string(),
                                 error ? error.message() : "there is no output file here"));
  }
  const std::int64_t step = options.step.value_or(*steps.rbegin());
  if (!steps.contains(step)) {
    const auto next = steps.lower_bound(step);
    const std::vector nearest(next == steps.begin() ? next : std::prev(next),
                              next == steps.end() ? next : std::next(next));
    throw InputError(fmt::format("{}: step {} was not written. The nearest: {}.",
                                 options.folder.string(), step, fmt::join(nearest, " and ")));
  }
  return options.folder / snapshot::file_name(step);
}

std::vector<Box> read_boxes(const Object& dataset) {
  return snapshot::from_rows(dataset.read<int>(0, dataset.rows()));
}

Centring read_centring(const Object& points) {
  const std::string name = points.text("Centring");
  for (const Centring centring :
       {Centring::cell, Centring::node, Centring::x_face, Centring::y_face, Centring::z_face}) {
    if (name == name_of(centring)) return centring;
  }
  throw std::runtime_error(fmt::format("the centring '{}' is unknown", name));
}

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string header(const std::string& name, int components) {
  std::string line = "i,j,k";
  for (int n = 0; n < components; ++n) {
    const std::string suffix = components == 3 ? std::string(1, "xyz"[n]) : std::to_string(n);
    line += ',' + csv_field(components == 1 ? name : fmt::format("{}_{}", name, suffix));
  }
  return line + '\n';
}

/// Holds one plane of a field at a time.
template <class T>
class Planes {
 public:
  Planes(const Object& values, const std::vector<Box>& stored)
      : values_(values), stored_(stored), components_(values.columns()) {}

  void load(int k) {
    loaded_.clear();
    std::int64_t first_row = 0;
    for (const Box& box : stored_) {
      const Box plane = box & box.sliced(2, k, k + 1);
      if (!plane.empty()) {
        const std::int64_t row = first_row + plane.volume() * (k - box.lo[2]);
        loaded_.push_back({plane, values_.read<T>(row, plane.volume())});
      }
      first_row += box.volume();
    }
    current_ = 0;
  }

  std::span<const T> at(Int3 index) {
    for (std::size_t tries = 0; tries < loaded_.size(); ++tries) {
      const auto& [box, values] = loaded_[current_];
      if (box.contains(index)) {
        const std::int64_t point =
            std::int64_t{index[1] - box.lo[1]} * box.extent()[0] + (index[0] - box.lo[0]);
        return std::span(values).subspan(point * components_, components_);
      }
      current_ = (current_ + 1) % loaded_.size();
    }
    throw std::runtime_error("there is no value at " + to_string(index));
  }

 private:
  struct Part {
    Box box;
    std::vector<T> values;
  };

  const Object& values_;
  const std::vector<Box>& stored_;
  int components_;
  std::vector<Part> loaded_;
  std::size_t current_ = 0;
};

template <class T>
void print_values(const Object& values, const std::vector<Box>& stored, std::vector<Box> points,
                  std::ostream& csv) {
  std::sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.lo[0] < b.lo[0]; });
  Box around;
  for (const Box& box : points) around = bounds(around, box);
  Planes<T> planes(values, stored);
  std::string lines;
  for (int k = around.lo[2]; k < around.hi[2] && csv; ++k) {
    planes.load(k);
    for (int j = around.lo[1]; j < around.hi[1]; ++j) {
      lines.clear();
      for (const Box& box : points) {
        for_each_index(box & around.sliced(2, k, k + 1).sliced(1, j, j + 1), [&](Int3 index) {
          fmt::format_to(std::back_inserter(lines), "{},{},{},{}\n", index[0], j, k,
                         fmt::join(planes.at(index), ","));
        });
      }
      csv << lines;
    }
  }
}

Object open_points(const Object& file, const fs::path& path, const ExtractOptions& options) {
  const Object own = file.open("Selvage");
  if (own.integer("FormatVersion") > snapshot::format_version) {
    throw std::runtime_error("its format is newer than this program. Use a later Selvage");
  }
  const std::string level = fmt::format("Level{}", options.level);
  if (!own.has(level)) {
    throw InputError(fmt::format("{}: there is no level {}. Levels count from 0.", path.string(),
                                 options.level));
  }
  const Object group = own.open(level + "/Points");
  const std::vector<std::string> names = group.names();
  if (std::find(names.begin(), names.end(), options.variable) == names.end()) {
    throw InputError(
        fmt::format("{}: there is no field '{}'. {}It has: {}. Reductions are in the "
                    ".dat files.",
                    path.string(), options.variable, suggestion(options.variable, names),
                    fmt::join(names, ", ")));
  }
  return group.open(options.variable);
}

void extract_from(const fs::path& path, const ExtractOptions& options, std::ostream& csv) {
  const Object file = Object::open_file(path);
  const Object points = open_points(file, path, options);
  const Centring centring = read_centring(points);
  std::vector<Box> stored =
      read_boxes(file.open(fmt::format("VTKHDF/Level{}/AMRBox", options.level)));
  for (Box& box : stored) box = snapshot::stored_points(box, centring);
  const Object values =
      file.open(snapshot::values_group(centring, options.level)).open(options.variable);

  csv << header(options.variable, values.columns());
  (values.holds_integers() ? print_values<std::int64_t>
                           : print_values<double>)(values, stored, read_boxes(points), csv);
}

}  // namespace

void extract(const ExtractOptions& options, std::ostream& csv) {
  const fs::path path = find_output(options);
  try {
    extract_from(path, options, csv);
  } catch (const InputError&) {
    throw;
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("cannot read {}: {}.", path.string(), error.what()));
  }
  if (!csv.flush()) throw std::runtime_error("cannot write the CSV.");
}

}  // namespace selvage
