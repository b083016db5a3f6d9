// A particle on its way is a row of words: an address, and then one for each component of each
// variable that outlasts a step. Births, ghosts, restarts and migration all use this form.
#pragma once

#include <cstring>

#include "taskgraph/model/program.hpp"

namespace selvage::particles {

using RowWord = std::uint64_t;
using Rows = std::vector<RowWord>;

struct Address {
  int block = -1;
  int fate =
      detail::fate_gone;  ///< In the block that it leaves, and later in the one that it enters.
};

class RowFormat {
 public:
  struct Field {
    const Variable* variable;
    int first_word;
  };
  static constexpr int position_word = 1;
  static constexpr int id_word = 4;

  RowFormat(const Program& program, const ParticleSet& set);

  int words() const { return words_; }
  const std::vector<Field>& fields() const { return fields_; }
  const Field& field_of(const Variable& variable) const;
  /// Appends a row of zeros that belongs to no block.
  RowWord* add_to(Rows& rows) const;

 private:
  std::vector<Field> fields_;
  int words_ = 1;
};

/// A value starts at the first byte of its word.
template <class T>
SELVAGE_FUNCTION T load_from(const RowWord* words) {
  T value;
  memcpy(static_cast<void*>(&value), words, sizeof(T));
  return value;
}
template <class T>
SELVAGE_FUNCTION void store_in(RowWord* words, const T& value) {
  memcpy(words, &value, sizeof(T));
}

/// `components` lie side by side, in the field's own type.
void store_in(RowWord* row, const RowFormat::Field& field, const void* components);

}  // namespace selvage::particles
