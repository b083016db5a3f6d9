#include "files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <system_error>

namespace selvage {

void write_text(const std::filesystem::path& path, std::string_view text) {
  std::ofstream file(path, std::ios::binary);
  file << text;
  file.close();
  if (!file) refuse_write(path, system_error_text());
}

bool is_writable_folder(const std::filesystem::path& folder) {
  return access((folder / ".").c_str(), W_OK | X_OK) == 0;
}

std::filesystem::path unfinished(const std::filesystem::path& path) {
  return path.string() + ".part";
}

void refuse_write(const std::filesystem::path& path, std::string_view cause) {
  throw std::runtime_error(fmt::format(
      "cannot write {}: {}. Check the space and permissions there.", path.string(), cause));
}

std::string system_error_text() { return std::generic_category().message(errno); }

}  // namespace selvage
