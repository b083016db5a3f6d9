#include "cli/inspect/extract.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "simulation/results/output_file.hpp"
#include "simulation/results/run_folder.hpp"

namespace selvage::inspect {
namespace {

std::string csv_field(const std::string& text) {
  if (text.find_first_of(",\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char letter : text) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

std::string csv_header(std::string line, const std::string& name,
                       const ComponentNames& components) {
  if (components.empty()) line += ',' + csv_field(name);
  for (const std::string& component : components)
    line += ',' + csv_field(fmt::format("{}_{}", name, component));
  return line + '\n';
}

/// `parts` are the field's points in one plane, from left to right.
template <class T>
void print_plane(const StoredField& field, const std::vector<Box>& parts, std::ostream& csv) {
  std::vector<std::vector<T>> values;
  values.reserve(parts.size());
  for (const Box& part : parts) values.push_back(field.read<T>(part));
  const Box plane = bounds_of(parts);
  const int components = field.components();
  std::string lines;
  for (int j = plane.lo[1]; j < plane.hi[1]; ++j) {
    lines.clear();
    for (std::size_t n = 0; n < parts.size(); ++n) {
      for_each_index(parts[n] & plane.sliced(1, j, j + 1), [&](Int3 index) {
        const T* first = &values[n][offset_in(parts[n], index) * components];
        fmt::format_to(std::back_inserter(lines), "{},{},{},{}\n", index[0], j, index[2],
                       fmt::join(first, first + components, ","));
      });
    }
    csv << lines;
  }
}

void print_field(const StoredField& field, const std::string& name, std::ostream& csv) {
  std::vector<Box> points = field.points();
  std::sort(points.begin(), points.end(), [](auto& a, auto& b) { return a.lo[0] < b.lo[0]; });
  const Box around = bounds_of(points);

  csv << csv_header("i,j,k", name, field.component_names());
  for (int k = around.lo[2]; k < around.hi[2] && csv; ++k) {
    std::vector<Box> parts;
    for (const Box& box : points) {
      const Box part = box & around.sliced(2, k, k + 1);
      if (!part.empty()) parts.push_back(part);
    }
    (field.holds_integers() ? print_plane<std::int64_t> : print_plane<double>)(field, parts, csv);
  }
}

template <class T>
void print_particles(const StoredParticles& particles, const std::string& name, std::ostream& csv) {
  const int components = particles.components();
  const std::vector<T> values = particles.values<T>();
  csv << csv_header("id", name, particles.component_names());
  auto next = values.begin();
  for (const std::int64_t id : particles.ids()) {
    csv << fmt::format("{},{}\n", id, fmt::join(next, next + components, ","));
    next += components;
  }
}

}  // namespace

void extract(const ExtractOptions& options, std::ostream& csv) {
  const OutputFile file(find_output(RunFolder(options.folder), options.step), options.level);
  const std::string& name = options.variable;
  if (file.is_on_particles(name)) {
    const StoredParticles particles = file.particles(name);
    (particles.holds_integers() ? print_particles<std::int64_t>
                                : print_particles<double>)(particles, name, csv);
  } else {
    print_field(file.field(name), name, csv);
  }
  if (!csv.flush()) throw std::runtime_error("cannot write the CSV.");
}

}  // namespace selvage::inspect
