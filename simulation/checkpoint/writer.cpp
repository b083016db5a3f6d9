#include "simulation/checkpoint/writer.hpp"

#include "simulation/checkpoint/checksum.hpp"
#include "simulation/io/snapshot_format.hpp"

namespace selvage::checkpoint {
namespace {

/// What is written of a variable, besides the values of its points.
struct Entry {
  const Variable* variable;
  std::vector<Box> boxes = {};
  std::vector<double> result = {};
};

void describe(const hdf5::Object& file, const Problem& problem, const Moment& moment,
              const std::vector<Entry>& entries, bool is_root) {
  const hdf5::Object own = file.create_group("Selvage");
  own.set("CheckpointVersion", std::vector{format_version});
  own.set("Settings", settings_of(problem));
  write_moment(own, moment);
  write_input(own, problem, is_root);
  const hdf5::Object identity = file.create_group("Identity");
  for (const auto& [name, text] : identity_of(problem)) identity.set(name, text);

  const hdf5::Object variables = file.create_group("Variables");
  for (const auto& [variable, boxes, result] : entries) {
    const hdf5::Object group = variables.create_group(variable->name);
    group.set("Type", type_of(*variable));
    if (const Statistic* statistic = problem.added_tasks().statistic_of(*variable))
      group.set("Statistic", statistic->definition);
    if (variable->kind == VariableKind::reduction) {
      group.set("Result", result);
    } else if (variable->kind != VariableKind::particle) {
      group.create_table("Boxes", snapshot::to_rows(boxes), 6, is_root);
    }
  }
}

}  // namespace

FieldFile file_of(const std::filesystem::path& path, const Problem& problem, const Layout& layout,
                  Runtime& runtime, const Moment& moment, int rank) {
  const Program& program = problem.program();
  FieldFile file{path, moment.step};
  std::vector<ParticleRows> particles;
  particles.reserve(program.particles.size());
  for (int set = 0; set < std::ssize(program.particles); ++set) {
    particles.push_back(ParticleRows::of(rank, runtime.particles_before(set)));
  }
  std::vector<Entry> entries;
  for (const int index : program.state) {
    const Variable& variable = program.variables[index];
    Entry& entry = entries.emplace_back(Entry{&variable});
    if (variable.kind == VariableKind::reduction) {
      const std::span<const double> result = runtime.result(index, moment.step);
      entry.result.assign(result.begin(), result.end());
      continue;
    }
    FieldDataset dataset{"/Variables/" + variable.name + "/Values", &variable, {}};
    if (variable.particle_set >= 0) dataset.particles = particles[variable.particle_set];
    for (int block = 0; block < layout.size(); ++block) {
      for (const Box& box : program.held_by(layout, block, index, moment.step)) {
        dataset.boxes.push_back({block, box});
        entry.boxes.push_back(box);
      }
    }
    file.datasets.push_back(std::move(dataset));
  }
  file.describe = [&problem, moment, entries, cover = layout.cover()](const hdf5::Object& opened,
                                                                      const Communicator& writers) {
    describe(opened, problem, moment, entries, writers.is_root());
    if (!problem.program().is_refined()) return;
    write_levels(opened, problem.refinement(), cover, moment, writers.is_root());
  };
  file.complete = append_checksum;
  return file;
}

}  // namespace selvage::checkpoint
