#include "core/input/xml_reader.hpp"

#include <fmt/format.h>
#include <selvage/input.hpp>

#include <algorithm>
#include <array>
#include <fstream>

#include "core/input/xml_parser.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;
using detail::Element;
using Elements = std::vector<std::unique_ptr<Element>>;

constexpr std::size_t most_include_depth = 32;
constexpr int most_includes = 10000;
constexpr std::size_t most_bytes_in_all = 4 * most_file_bytes;

/// Replaces each <include> by what it names.
class Expander {
 public:
  explicit Expander(const FileReader& reader) : reader_(reader) {}

  std::unique_ptr<Element> load(const fs::path& path, const std::string& bytes) {
    auto root = parse_xml(path.string(), bytes, elements_);
    open_files_.push_back(path.lexically_normal());
    expand(*root);
    open_files_.pop_back();
    return root;
  }

 private:
  void expand(Element& element) {
    if (++depth_ > most_tag_depth + 1) {
      Input(element).fail(
          fmt::format("with includes, tags are nested more than {} deep", most_tag_depth),
          "Look for a cycle");
    }
    Elements expanded;
    for (auto& child : element.children) {
      if (child->name != "include") {
        expand(*child);
        expanded.push_back(std::move(child));
        continue;
      }
      for (auto& included : contents(*child)) {
        included->parent = &element;
        if (!included->is_attribute()) expanded.push_back(std::move(included));
      }
    }
    element.children = std::move(expanded);
    --depth_;
  }

  std::unique_ptr<Element> load_included(const Input& include) {
    const fs::path href = include.get<std::string>("@href");
    for (const fs::path& path : {open_files_.back().parent_path() / href, href}) {
      const std::optional<std::string> bytes = reader_(path, most_file_bytes);
      if (!bytes) continue;
      if (std::count(open_files_.begin(), open_files_.end(), path.lexically_normal()) > 0) {
        include.fail(fmt::format("'{}' includes itself", path.string()), "Break the cycle");
      }
      if (open_files_.size() > most_include_depth || ++includes_ > most_includes) {
        include.fail(fmt::format("includes go beyond {} levels or {} files", most_include_depth,
                                 most_includes),
                     "Look for a cycle, or merge some files");
      }
      included_bytes_ += bytes->size();
      if (included_bytes_ > most_bytes_in_all) {
        include.fail(
            fmt::format("the included files come to more than {}", format_bytes(most_bytes_in_all)),
            "Look for a file that is included over and over");
      }
      auto root = load(path, *bytes);
      if (root->name != "Uintah_Include" && root->name != "Uintah_specification") {
        Input(*root).fail(fmt::format("an included file cannot start with <{}>", root->name),
                          "Wrap its contents in <Uintah_Include>");
      }
      return root;
    }
    include.fail(fmt::format("cannot read the included file '{}'", href.string()),
                 "Put it beside this file or in the working directory");
  }

  /// An <include> and the top element of its file vanish, so their parent speaks for them.
  static void keep_notices(Element& top, Element& include) {
    for (Element* vanishing : {&include, &top}) {
      if (!vanishing->text.empty()) {
        Input(*vanishing)
            .notice(fmt::format("the text '{}' in {} has no effect", abridged(vanishing->text),
                                vanishing->described()));
      }
      std::vector<std::string>& kept = include.parent->notices;
      kept.insert(kept.end(), vanishing->notices.begin(), vanishing->notices.end());
    }
  }

  Elements contents(Element& element) {
    const Input include(element);
    const std::unique_ptr<Element> root = load_included(include);
    keep_notices(*root, element);
    const auto section = include.find<std::string>("@section");
    const bool children_only = include.find_child("@excludeSectionTag").has_value();
    if (!section) {
      for (const auto& other : element.children) {
        if (other->name == "@href") continue;
        Input(*other).fail(other->described() + " applies to a section only",
                           "Add section=\"...\", or remove it");
      }
      return std::move(root->children);
    }
    std::unique_ptr<Element>* chosen = find_section(*root, *section, element);
    if (chosen == nullptr) {
      include.fail(
          fmt::format("the included file has no section '{}' with these attributes", *section),
          "Give the path below its top element, such as Grid/Level");
    }
    if (children_only) return std::move((*chosen)->children);
    Elements whole;
    whole.push_back(std::move(*chosen));
    return whole;
  }

  /// The first element at `path` that has each attribute of `include` that is not its own.
  static std::unique_ptr<Element>* find_section(Element& parent, std::string_view path,
                                                const Element& include) {
    const std::size_t slash = path.find('/');
    for (auto& child : parent.children) {
      if (child->name != path.substr(0, slash)) continue;
      if (slash != std::string_view::npos) {
        if (auto* found = find_section(*child, path.substr(slash + 1), include)) return found;
        continue;
      }
      const auto matches = [&](const auto& wanted) {
        return wanted->visited ||
               std::any_of(child->children.begin(), child->children.end(), [&](const auto& has) {
                 return has->name == wanted->name && has->text == wanted->text;
               });
      };
      if (std::all_of(include.children.begin(), include.children.end(), matches)) return &child;
    }
    return nullptr;
  }

  const FileReader& reader_;
  std::vector<fs::path> open_files_;
  int includes_ = 0;
  std::size_t included_bytes_ = 0;
  int elements_ = 0;
  int depth_ = 0;
};

}  // namespace

std::optional<std::string> read_from_disk(const fs::path& path, std::size_t most) {
  std::error_code ignored;
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path, ignored)) return std::nullopt;
  std::string bytes;
  for (std::array<char, 1 << 16> part{}; file && bytes.size() <= most;) {
    bytes.append(part.data(), file.read(part.data(), part.size()).gcount());
  }
  return bytes;
}

std::optional<std::string> read_file(const fs::path& path) {
  return read_from_disk(path, most_file_bytes);
}

std::unique_ptr<Element> read_xml(const fs::path& path, const FileReader& reader) {
  const std::optional<std::string> bytes = reader(path, most_file_bytes);
  if (!bytes) {
    throw InputError(
        fmt::format("{}: cannot read this file. Check its name and permissions.", path.string()));
  }
  return Expander(reader).load(path, *bytes);
}

}  // namespace selvage
