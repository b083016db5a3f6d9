// The parameters of a task's function. Most stand for one of its uses each, but a list of fields
// stands for several, and a table for none.
#pragma once

#include "taskgraph/model/program.hpp"

namespace selvage {

struct TaskParameter {
  std::span<const Use> uses;
  bool is_list = false;
  const detail::PackedTable* table = nullptr;
};

std::vector<TaskParameter> parameters_of(const Task& task);
bool takes_a_list(const Task& task);
/// Each table that a task of the program reads, once.
std::vector<const detail::PackedTable*> tables_of(const Program& program);

}  // namespace selvage
