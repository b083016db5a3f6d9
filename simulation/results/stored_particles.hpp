#pragma once

#include <filesystem>

#include "simulation/results/stored_field.hpp"

namespace selvage::inspect {

/// One variable of a set of particles in an output file. It is read in the order of the
/// identifiers, so the run's decomposition does not show.
class StoredParticles {
 public:
  /// `set` is the group that holds the set's variables.
  StoredParticles(std::filesystem::path file, hdf5::Object set, std::string variable);

  int components() const { return components_; }
  const ComponentNames& component_names() const { return names_; }
  bool holds_integers() const { return holds_integers_; }
  const std::vector<std::int64_t>& ids() const { return ids_; }
  /// As `double` or `std::int64_t`, with the components of a particle side by side.
  template <class T>
  std::vector<T> values() const {
    return read<T>(variable_);
  }
  std::vector<double> positions() const;

 private:
  template <class T>
  std::vector<T> read(const std::string& variable) const;

  std::filesystem::path file_;
  hdf5::Object set_;
  std::string variable_;
  int components_;
  ComponentNames names_;
  bool holds_integers_;
  std::vector<std::int64_t> ids_;
  std::vector<std::int64_t> rows_;  // of each of those in the file
};

}  // namespace selvage::inspect
