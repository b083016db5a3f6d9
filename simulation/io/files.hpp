#pragma once

#include <filesystem>
#include <string_view>

namespace selvage {

/// Writes a text file, and throws if that fails.
void write_text(const std::filesystem::path& path, std::string_view text);
/// Likewise, but the file appears or changes only when the text is whole.
void replace_text(const std::filesystem::path& path, std::string_view text);
/// Waits until what this node has written to a file or a folder is on the disk.
void flush_to_disk(const std::filesystem::path& path);
/// Whether `folder` is one that files can be made in.
bool is_writable_folder(const std::filesystem::path& folder);
/// The name under which a file is written until it is whole.
std::filesystem::path unfinished(const std::filesystem::path& path);
[[noreturn]] void refuse_write(const std::filesystem::path& path, std::string_view cause);
/// What the system says about the last call that failed.
std::string system_error_text();

}  // namespace selvage
