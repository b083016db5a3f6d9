#pragma once

#include <iosfwd>

#include "cli/starter/project_name.hpp"

namespace selvage {

/// Writes a project into a new folder in the working directory, and tells `out` how to go on.
void write_new_project(const ProjectName& name, std::ostream& out);

}  // namespace selvage
