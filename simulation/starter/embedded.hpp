// What the build puts into the program for `selvage new`.
#pragma once

#include <string_view>
#include <vector>

namespace selvage {

struct TemplateFile {
  std::string_view name;
  std::string_view text;
};

/// The files of project/, which make a working project called "starter".
std::vector<TemplateFile> starter_files();
/// The way from the folder of the `selvage` program to that of its CMake package.
std::string_view program_to_package();

}  // namespace selvage
