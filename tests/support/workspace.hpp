// Runs the programs as a user does. They lie beside the test program; SELVAGE_SOURCE names the
// source folder (default: the working directory) and MPIEXEC the launcher (default: mpirun).
#pragma once

#include <filesystem>
#include <map>

#include "tests/support/checks.hpp"
#include "tests/support/running.hpp"

namespace selvage::test {

using Arguments = std::vector<std::string>;

/// The lines of a text, split at `separator`.
using Table = std::vector<std::vector<std::string>>;
Table table_of(const std::string& text, char separator);
std::string contents_of(const std::filesystem::path& file);
std::filesystem::path source_folder();
std::string shipped_input(const std::string& name);
/// For --devices: two parts of a GPU if the build has one, and otherwise two emulated devices.
std::string two_devices();

/// The first component of a field, by index.
using Values = std::map<std::array<int, 3>, double>;

/// A temporary working directory.
class Workspace {
 public:
  explicit Workspace(std::string program = "selvage");
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  ~Workspace();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path mpi_folder() const { return path_.parent_path() / "mpi"; }
  void write(const std::string& file, const std::string& text) const;
  std::string read(const std::string& file) const { return contents_of(path_ / file); }
  Arguments list(const std::string& folder = ".") const;

  Finished run(const Arguments& arguments, int ranks = 1) const;
  /// Likewise, but it returns at once.
  Running start(const Arguments& arguments, int ranks = 1) const;
  /// One job, whose ranks each have their own arguments.
  Finished run_each(const std::vector<Arguments>& by_rank) const;
  /// Runs `input` with these --set overrides, and expects success. Its output is then in "out".
  Finished simulate(const std::string& input, const Arguments& overrides, int ranks = 1,
                    const Arguments& options = {}) const;

  /// These four read "out".
  std::string csv(const std::string& field, const Arguments& options = {}) const;
  Values values(const std::string& field, const Arguments& options = {}) const;
  std::vector<double> reduction(const std::string& name) const;
  /// The time of each step that was written.
  std::map<int, double> outputs() const;

 private:
  std::string program_;
  std::filesystem::path path_;
};

}  // namespace selvage::test
