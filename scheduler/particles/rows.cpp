#include "scheduler/particles/rows.hpp"

#include <algorithm>

namespace selvage::particles {

RowFormat::RowFormat(const Program& program, const ParticleSet& set) {
  const auto add = [&](int variable) {
    fields_.push_back({&program.variables[variable], words_});
    words_ += program.variables[variable].components;
  };
  add(set.position);
  add(set.id);
  const std::set<int> built_in{set.position, set.id, set.fates, set.bins};
  for (int number = 0; number < std::ssize(program.variables); ++number) {
    const Variable& variable = program.variables[number];
    if (variable.particle_set == program.variables[set.id].particle_set && variable.lasts &&
        variable.slot >= 0 && !built_in.contains(number)) {
      add(number);
    }
  }
}

const RowFormat::Field& RowFormat::field_of(const Variable& variable) const {
  return *std::find_if(fields_.begin(), fields_.end(),
                       [&](const Field& field) { return field.variable == &variable; });
}

RowWord* RowFormat::add_to(Rows& rows) const {
  rows.resize(rows.size() + words_);
  RowWord* row = &rows[rows.size() - words_];
  store_in(row, Address{});
  return row;
}

void store_in(RowWord* row, const RowFormat::Field& field, const void* components) {
  const std::size_t bytes = bytes_of(field.variable->scalar);
  for (int n = 0; n < field.variable->components; ++n) {
    std::memcpy(row + field.first_word + n, static_cast<const std::byte*>(components) + n * bytes,
                bytes);
  }
}

}  // namespace selvage::particles
