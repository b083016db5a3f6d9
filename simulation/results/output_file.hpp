#pragma once

#include <compare>
#include <map>
#include <optional>

#include "core/grid/level.hpp"
#include "simulation/results/stored_field.hpp"
#include "simulation/results/stored_particles.hpp"

namespace selvage::inspect {

struct Owner {
  int rank;
  int device;  ///< -1 is the cores.

  auto operator<=>(const Owner&) const = default;
};

struct Decomposition {
  std::vector<Owner> owners;  ///< One for each block.
  std::vector<GridBox> boxes;
};

/// One level of one output. A failure to read names the file.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path, int level = 0);

  const std::filesystem::path& path() const { return path_; }
  std::int64_t step() const { return step_; }
  double time() const { return time_; }
  int level() const { return level_; }
  /// How many the output has.
  int levels() const { return levels_; }
  /// Its origin, its spacing and the cells of the whole domain; files do not hold the rest.
  const Grid& grid() const { return grid_; }
  /// The cells of each block.
  const std::vector<Box>& blocks() const { return blocks_; }
  /// Those on particles too.
  const std::vector<std::string>& field_names() const { return field_names_; }
  bool has(const std::string& name) const;
  bool is_on_particles(const std::string& name) const { return particle_sets_.contains(name); }

  /// Refuses a name that the level lacks.
  void check_name(const std::string& name) const;
  /// These two refuse one of the other kind too.
  StoredField field(const std::string& name) const;
  StoredParticles particles(const std::string& name) const;
  /// Nothing if the file does not record it.
  std::optional<Decomposition> decomposition() const;

 private:
  void read_header();

  hdf5::Object open_level(std::string_view top_group) const;

  std::filesystem::path path_;
  int level_;
  int levels_ = 0;
  hdf5::Object file_;
  std::int64_t step_ = 0;
  double time_ = 0;
  Grid grid_;
  std::vector<Box> blocks_;
  std::vector<std::string> field_names_;
  std::map<std::string, std::string> particle_sets_;  // by variable
};

/// The levels of an output up to `finest`, coarsest first. With a `field`, only those that have it.
std::vector<OutputFile> open_levels(const std::filesystem::path& path,
                                    std::optional<int> finest = std::nullopt,
                                    const std::string& field = "");

}  // namespace selvage::inspect
