#include "scheduler/step_backup.hpp"

#include <cstring>

namespace selvage {

class StepBackup::HostCopyJob final : public Job {
 public:
  HostCopyJob(const std::vector<Copy>& copies, int part, int parts)
      : copies_(copies), part_(part), parts_(parts) {}

  bool start(const Step& /*step*/, int /*worker*/) override {
    for (const Copy& each : copies_) {
      const std::int64_t first = each.bytes * part_ / parts_;
      std::memcpy(each.to + first, each.from + first, each.bytes * (part_ + 1) / parts_ - first);
    }
    return true;
  }

 private:
  const std::vector<Copy>& copies_;
  int part_;
  int parts_;
};

std::vector<JobGraph::Vertex> StepBackup::copy_jobs(const std::vector<Copy>& copies, int workers) {
  std::vector<JobGraph::Vertex> vertices;
  vertices.reserve(workers);
  for (int worker = 0; worker < workers; ++worker) {
    vertices.push_back({std::make_unique<HostCopyJob>(copies, worker, workers),
                        "the backup of the state", false, worker});
  }
  return vertices;
}

StepBackup::StepBackup(const JobContext& context)
    : context_(context), graph_(copy_jobs(on_host_, context.options.workers)) {}

std::pair<std::span<std::byte>, std::byte*> StepBackup::locate(const Program::Backup& backup,
                                                               int block) {
  const Variable& variable = context_.program.variables[backup.variable];
  if (variable.kind != VariableKind::particle) {
    const Slot& slot = context_.program.slots[variable.slot];
    const detail::Binding& array = context_.storage.array(variable.slot, block);
    const auto bytes =
        static_cast<std::size_t>(array.component * slot.components * slot.scalar_bytes);
    return {{static_cast<std::byte*>(array.data), bytes},
            static_cast<std::byte*>(context_.storage.array(backup.slot, block).data)};
  }
  const std::span<std::byte> values =
      context_.storage.particles().on(variable.particle_set, block).column(variable.slot);
  Column& column = columns_[{backup.variable, block}];
  if (column.bytes != std::ssize(values)) {
    column = {};
    column = {context_.backend.allocate(context_.layout[block].home.memory(),
                                        "backup of " + variable.name, std::ssize(values)),
              std::ssize(values)};
  }
  return {values, column.memory.get()};
}

void StepBackup::copy(Executor& executor, std::int64_t step, bool restores) {
  on_host_.clear();
  std::set<int> devices;
  for (const Program::Backup& backup : context_.program.backups) {
    const auto is_due_now = [step](std::int64_t period) { return is_due(period, step); };
    if (std::ranges::none_of(backup.periods, is_due_now)) continue;
    const Variable& variable = context_.program.variables[backup.variable];
    for (const int block :
         context_.program.blocks_with(variable, context_.layout, context_.ranks.rank())) {
      const auto [own, kept] = locate(backup, block);
      const Copy each{restores ? own.data() : kept, restores ? kept : own.data(), std::ssize(own)};
      const int memory = context_.layout[block].home.memory();
      if (memory == host) {
        on_host_.push_back(each);
        continue;
      }
      context_.backend.device(memory).copy(Device::Stream::bulk, each.to, each.from, each.bytes);
      devices.insert(memory);
    }
  }
  if (!on_host_.empty()) {
    executor.launch(graph_, {});
    executor.work_until([&] { return graph_.is_idle(); });
  }
  for (const int device : devices) context_.backend.device(device).finish(Device::Stream::bulk);
}

}  // namespace selvage
