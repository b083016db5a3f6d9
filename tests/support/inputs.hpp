#pragma once

#include <map>

#include "core/grid/level.hpp"
#include "core/input/document.hpp"

namespace selvage::test {

/// Reads "in.ups" from files that exist only in memory.
inline Document read_files(const std::map<std::string, std::string>& files) {
  return Document(
      "in.ups",
      [=](const std::filesystem::path& path, std::size_t /*most*/) -> std::optional<std::string> {
        const auto found = files.find(path.lexically_normal());
        return found == files.end() ? std::nullopt : std::optional(found->second);
      });
}

/// Throws for all that nobody has read so far.
inline void refuse_unread(const Document& document) {
  document.validate([](Validator& /*validator*/) {});
}

/// `body` starts on line 1.
inline Document document_of(const std::string& body) {
  return read_files({{"in.ups", "<Uintah_specification>" + body + "</Uintah_specification>"}});
}

/// With cells of size 1.
inline Level level_of(std::vector<GridBox> boxes, Int3 periodic = {}, Int3 extra_cells = {}) {
  return {Grid{{}, {1, 1, 1}, {}, periodic, extra_cells}, std::move(boxes)};
}

inline Level level_of(Int3 cells, Int3 patches, Int3 periodic = {}, Int3 extra_cells = {}) {
  return level_of({{{{}, cells}, patches}}, periodic, extra_cells);
}

}  // namespace selvage::test
