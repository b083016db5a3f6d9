#include "simulation/io/files.hpp"

#include <fcntl.h>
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

void replace_text(const std::filesystem::path& path, std::string_view text) {
  try {
    write_text(unfinished(path), text);
  } catch (const std::runtime_error&) {
    std::error_code ignored;
    std::filesystem::remove(unfinished(path), ignored);
    throw;
  }
  std::filesystem::rename(unfinished(path), path);
}

void flush_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);  // NOLINT(*-vararg)
  if (file < 0 && errno == ENOENT) return;                    // Its user has moved it away.
  // Some file systems cannot flush a folder.
  const int error = file < 0 || (fsync(file) != 0 && errno != EINVAL) ? errno : 0;
  if (file >= 0) close(file);
  if (error != 0) throw std::runtime_error(std::generic_category().message(error));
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
