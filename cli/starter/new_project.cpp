#include "cli/starter/new_project.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <filesystem>
#include <optional>
#include <ostream>

#include "cli/starter/embedded.hpp"
#include "simulation/io/files.hpp"

namespace selvage {
namespace {

struct Replacement {
  std::string_view placeholder;
  std::string text;
};

/// In one pass, since a name or a path may itself contain a placeholder.
std::string fill_in(std::string_view text, const std::vector<Replacement>& replacements) {
  std::string filled;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(
        replacements, [text](const Replacement& r) { return text.starts_with(r.placeholder); });
    if (found == replacements.end()) {
      filled += text.front();
      text.remove_prefix(1);
    } else {
      filled += found->text;
      text.remove_prefix(found->placeholder.size());
    }
  }
  return filled;
}

/// The package that came with this program. A user's own program has none.
std::optional<std::filesystem::path> find_own_package() {
  std::error_code failure;
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe", failure);
  if (failure) return std::nullopt;
  for (const std::string_view way : ways_to_package()) {
    auto folder = (program.parent_path() / way).lexically_normal();
    if (exists(folder / "SelvageConfig.cmake", failure)) return folder;
  }
  return std::nullopt;
}

std::string quoted_for_cmake(const std::filesystem::path& path) {
  return '"' + fill_in(path.string(), {{"\\", R"(\\)"}, {"\"", R"(\")"}, {"$", R"(\$)"}}) + '"';
}

/// Making the folder is the test for it, so that two calls at once cannot both succeed.
void claim_project_folder(const std::filesystem::path& folder) {
  std::error_code failure;
  if (create_directory(folder, failure)) return;
  if (failure && failure != std::errc::file_exists) refuse_write(folder, failure.message());
  throw InputError(fmt::format(
      "'{}' exists already, and is left as it is. Choose another name, or move it away.",
      folder.string()));
}

}  // namespace

void write_new_project(const ProjectName& name, std::ostream& out) {
  const std::optional<std::filesystem::path> package = find_own_package();
  const std::vector<Replacement> replacements{
      {"starter", name.as_given()},
      {"Starter", name.capitalised()},
      {"Selvage REQUIRED", fmt::format("Selvage {} REQUIRED{}", SELVAGE_VERSION,
                                       package ? " HINTS " + quoted_for_cmake(*package) : "")}};

  const std::filesystem::path folder = name.as_given();
  claim_project_folder(folder);
  try {
    for (const TemplateFile& file : starter_files()) {
      write_text(folder / fill_in(file.name, replacements), fill_in(file.text, replacements));
    }
  } catch (...) {
    std::error_code ignored;
    remove_all(folder, ignored);  // Half a project would block the next attempt.
    throw;
  }

  out << fmt::format(
      "Wrote a heat equation to {0}/{0}.cpp, with an input and a README. To build and run it:\n\n"
      "    cd {0}\n"
      "    cmake -B build{1}\n"
      "    cmake --build build\n"
      "    build/{0} {0}.ups\n",
      name.as_given(), package ? "" : " -DSelvage_ROOT=PREFIX");
  if (!package) {
    out << "\nNo Selvage package lies beside this program. For PREFIX, put the folder that "
           "Selvage\n"
           "is installed in, or was built in.\n";
  }
}

}  // namespace selvage
