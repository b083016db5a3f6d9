#include "simulation/results/stored_particles.hpp"

#include <algorithm>
#include <numeric>

#include "simulation/results/reading.hpp"

namespace selvage::inspect {

StoredParticles::StoredParticles(std::filesystem::path file, hdf5::Object set, std::string variable)
    : file_(std::move(file)),
      set_(std::move(set)),
      variable_(std::move(variable)),
      components_(set_.open(variable_).columns()),
      names_(component_names_of(set_.open(variable_))),
      holds_integers_(set_.open(variable_).holds_integers()) {
  const hdf5::Object dataset = set_.open(set_.text("Identifier"));
  if (dataset.columns() != 1 || components_ < 1 ||
      set_.open(set_.text("Position")).columns() != 3) {
    throw std::runtime_error("the variables of its particles have the wrong shapes");
  }
  const std::vector<std::int64_t> stored = dataset.read<std::int64_t>(0, dataset.rows());
  rows_.resize(stored.size());
  std::iota(rows_.begin(), rows_.end(), 0);
  std::stable_sort(rows_.begin(), rows_.end(),
                   [&](auto a, auto b) { return stored[a] < stored[b]; });
  for (const std::int64_t row : rows_) ids_.push_back(stored[row]);
}

template <class T>
std::vector<T> StoredParticles::read(const std::string& variable) const {
  return reading(file_, [&] {
    const hdf5::Object dataset = set_.open(variable);
    if (dataset.rows() != std::ssize(rows_)) {
      throw std::runtime_error("'" + variable + "' does not have a value for each particle");
    }
    const std::vector<T> stored = dataset.read<T>(0, dataset.rows());
    const int columns = dataset.columns();
    std::vector<T> sorted;
    sorted.reserve(stored.size());
    for (const std::int64_t row : rows_) {
      std::copy_n(&stored[row * columns], columns, std::back_inserter(sorted));
    }
    return sorted;
  });
}

template std::vector<double> StoredParticles::read(const std::string&) const;
template std::vector<std::int64_t> StoredParticles::read(const std::string&) const;

std::vector<double> StoredParticles::positions() const {
  return read<double>(set_.text("Position"));
}

}  // namespace selvage::inspect
