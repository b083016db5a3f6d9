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
/// From the folder of the `selvage` program to that of its CMake package: installed, or as built.
std::vector<std::string_view> ways_to_package();

}  // namespace selvage
