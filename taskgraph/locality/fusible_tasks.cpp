#include "taskgraph/locality/fusible_tasks.hpp"

#include <algorithm>
#include <numeric>

namespace selvage {
namespace {

struct User {
  int task;
  const Use* use;
};

/// A heavy kernel would lose more by running again in a halo than it gains.
bool is_intermediate(const Program& program, const Variable& field, std::span<const User> users) {
  const std::vector<Task>& tasks = program.advance.tasks;
  const Task& producer = tasks[users.front().task];
  const auto can_be_stage = [&](const User& user) {
    const Task& task = tasks[user.task];
    const bool is_producer = &user == &users.front();
    return task.kernel && !task.on_host && !task.has_particles && !task.is_at_interface() &&
           task.segment == producer.segment && task.level == 0 && !user.use->whole &&
           user.use->mode == (is_producer ? Mode::computes : Mode::reads) &&
           !(producer.is_heavy && user.use->crosses);
  };
  return field.is_field() && !field.lasts && !field.members && !is_hidden(field.name) &&
         users.size() > 1 && std::ranges::all_of(users, can_be_stage);
}

int bytes_moved(const Variable& variable, const Use& use) {
  if (!variable.is_field()) return 0;
  return variable.components * bytes_of(variable.scalar) * (use.mode == Mode::modifies ? 2 : 1);
}

}  // namespace

std::vector<FusibleTasks> find_fusible_tasks(const Program& program) {
  const std::vector<Task>& tasks = program.advance.tasks;
  std::map<int, std::vector<User>> users;  // by variable
  for (int task = 0; task < std::ssize(tasks); ++task) {
    for (const Use& use : tasks[task].uses) {
      if (!tasks[task].serves.any()) users[use.variable].push_back({task, &use});
    }
  }
  std::vector<int> groups(tasks.size());
  std::iota(groups.begin(), groups.end(), 0);
  std::vector<int> saved(tasks.size());
  for (const auto& [variable, its] : users) {
    if (!is_intermediate(program, program.variables[variable], its)) continue;
    for (const User& user : its) {
      saved[user.task] += bytes_moved(program.variables[variable], *user.use);
      std::ranges::replace(groups, int{groups[user.task]}, int{groups[its.front().task]});
    }
  }
  std::map<int, FusibleTasks> by_group;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    if (saved[task] == 0) continue;
    FusibleTasks& group = by_group[groups[task]];
    group.names.push_back(tasks[task].name);
    group.saved_bytes += saved[task];
    for (const Use& use : tasks[task].uses)
      group.bytes += bytes_moved(program.variables[use.variable], use);
  }
  std::vector<FusibleTasks> found;
  found.reserve(by_group.size());
  for (auto& entry : by_group) found.push_back(std::move(entry.second));
  return found;
}

}  // namespace selvage
