#include "tests/support/workspace.hpp"

#include <sys/wait.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "scheduler/backend/backend.hpp"

namespace selvage::test {
namespace {

namespace fs = std::filesystem;

std::string setting(const char* name, const char* fallback) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr ? value : fallback;
}

std::string for_shell(const std::string& word) {
  std::string result = " '";
  for (const char letter : word) result += letter == '\'' ? "'\\''" : std::string(1, letter);
  return result + "'";
}

}  // namespace

std::string two_devices() { return Backend::has_gpus() ? "logical:2" : "emulated:2"; }

Table table_of(const std::string& text, char separator) {
  Table table;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::vector<std::string>& row = table.emplace_back();
    std::istringstream words(line);
    for (std::string cell; std::getline(words, cell, separator);) row.push_back(cell);
  }
  return table;
}

std::string contents_of(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

fs::path source_folder() { return fs::absolute(setting("SELVAGE_SOURCE", ".")); }

std::string shipped_input(const std::string& name) {
  return source_folder() / "inputs" / (name + ".ups");
}

Workspace::Workspace(std::string program) : program_(std::move(program)) {
  std::string name = fs::temp_directory_path() / "selvage-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot create " + name);
  path_ = fs::path(name) / "run";
  fs::create_directory(path_);
}

Workspace::~Workspace() {
  std::error_code ignored;
  fs::remove_all(path_.parent_path(), ignored);
}

void Workspace::write(const std::string& file, const std::string& text) const {
  std::ofstream(path_ / file) << text;
}

Arguments Workspace::list(const std::string& folder) const {
  Arguments names;
  for (const auto& entry : fs::directory_iterator(path_ / folder)) {
    names.push_back(entry.path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Finished Workspace::run(const Arguments& arguments, int ranks) const {
  return run_each(std::vector(ranks, arguments));
}

Running Workspace::start(const Arguments& arguments, int ranks) const {
  fs::remove(path_ / "../processes");
  return {path_, std::async(std::launch::async, [=, this] { return run(arguments, ranks); })};
}

Finished Workspace::run_each(const std::vector<Arguments>& by_rank) const {
  // Jobs of Open MPI 4 that share a folder may remove it under each other.
  std::string command = "cd" + for_shell(path_) + " && env" +
                        for_shell("OMPI_MCA_orte_tmpdir_base=" + mpi_folder().string());
  command += " timeout 300";  // A run that hangs ends with status 124.
  if (by_rank.size() > 1) command += for_shell(setting("MPIEXEC", "mpirun"));
  for (const Arguments& arguments : by_rank) {
    if (by_rank.size() > 1) command += &arguments == by_rank.data() ? " -np 1" : " : -np 1";
    command += R"( sh -c 'echo $$ >>../processes && exec "$0" "$@"')";
    command += for_shell(fs::read_symlink("/proc/self/exe").replace_filename(program_));
    for (const std::string& argument : arguments) command += for_shell(argument);
  }
  command += " </dev/null >../out 2>../errors";
  const int status = std::system(command.c_str());  // NOLINT(concurrency-mt-unsafe)
  return {WEXITSTATUS(status), read("../out"), read("../errors")};
}

Finished Workspace::simulate(const std::string& input, const Arguments& overrides, int ranks,
                             const Arguments& options) const {
  Arguments arguments{input, "--set", "DataArchiver/filebase=out"};
  for (const std::string& change : overrides) arguments.insert(arguments.end(), {"--set", change});
  arguments.insert(arguments.end(), options.begin(), options.end());
  Finished finished = run(arguments, ranks);
  EXPECT_EQ(finished.status, 0) << finished.errors;
  return finished;
}

std::string Workspace::csv(const std::string& field, const Arguments& options) const {
  Arguments arguments{"extract", "out", field};
  arguments.insert(arguments.end(), options.begin(), options.end());
  const Finished finished = run(arguments);
  EXPECT_EQ(finished.status, 0) << finished.errors;
  return finished.out;
}

Values Workspace::values(const std::string& field, const Arguments& options) const {
  Values values;
  for (const auto& row : table_of(csv(field, options), ',')) {
    if (row[0] == "i") continue;
    values[{std::stoi(row[0]), std::stoi(row[1]), std::stoi(row[2])}] =
        std::strtod(row[3].c_str(), nullptr);
  }
  return values;
}

std::vector<double> Workspace::reduction(const std::string& name) const {
  std::vector<double> values;
  for (const auto& row : table_of(read("out/" + name + ".dat"), '\t')) {
    values.push_back(std::stod(row.back()));
  }
  return values;
}

std::map<int, double> Workspace::outputs() const {
  std::map<int, double> times;
  for (const auto& row : table_of(read("out/fields.vtkhdf.series"), '"')) {
    if (row.size() != 7 || row[1] != "name") continue;
    EXPECT_TRUE(fs::exists(path_ / "out" / row[3]));
    times[std::stoi(row[3].substr(row[3].find('_') + 1))] = std::stod(row[6].substr(1));
  }
  return times;
}

}  // namespace selvage::test
