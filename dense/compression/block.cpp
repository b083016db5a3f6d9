#include "dense/compression/block.hpp"

#include <selvage/group.hpp>

namespace selvage::compression {

std::int64_t Block::bytes() const {
  std::int64_t sum = full.bytes() + low.bytes();
  for (const Block& each : quarters) sum += each.bytes();
  return sum;
}

void Block::divide() {
  quarters.resize(4);
  for (int row = 0; row < 2; ++row) {
    for (int column = 0; column < 2; ++column) {
      Block& part = quarter(row, column);
      part.rows = row == 0 ? head_of(rows) : rows - head_of(rows);
      part.columns = column == 0 ? head_of(columns) : columns - head_of(columns);
      part.is_diagonal = is_diagonal && row == column;
      part.allowance = allowance / 2;
    }
  }
}

View Block::full_view() {
  if (full.is_empty()) full = Matrix(rows, columns);
  return full.view();
}

void for_parts(int rows, int count, const std::function<void(int)>& work) {
  constexpr int least_rows_for_tasks = 200;
  if (rows < least_rows_for_tasks) {
    for (int part = 0; part < count; ++part) work(part);
    return;
  }
  Group group;
  for (int part = 0; part < count; ++part) group.spawn([&work, part] { work(part); });
  group.wait();
}

void for_quarters(const Block& block, const std::function<void(int, int)>& work) {
  for_parts(block.rows, 4, [&](int part) {
    if (part != 1 || !block.is_diagonal) work(part / 2, part % 2);
  });
}

}  // namespace selvage::compression
