#include "xml_reader.hpp"

#include <fmt/format.h>
#include <libxml/parser.h>
#include <selvage/input.hpp>

#include <algorithm>
#include <fstream>
#include <sstream>

#include "text.hpp"

namespace selvage {
namespace {

namespace fs = std::filesystem;
using detail::Element;
using Elements = std::vector<std::unique_ptr<Element>>;

constexpr std::size_t most_bytes = std::size_t{16} << 20;
constexpr std::size_t most_include_depth = 32;
constexpr int most_includes = 10000;

std::string text_of(const xmlChar* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

/// Turns one file into a tree.
class Parser {
 public:
  explicit Parser(std::string file) : file_(std::move(file)) {}

  std::unique_ptr<Element> parse(std::string_view bytes) {
    if (bytes.size() > most_bytes) {
      throw InputError(fmt::format("{}: the file is larger than {}. Is it an input file?", file_,
                                   format_bytes(most_bytes)));
    }
    // XML forbids blank lines before the declaration, but people leave them.
    while (!bytes.empty() && std::string_view(" \t\r\n").find(bytes[0]) != std::string_view::npos) {
      skipped_lines_ += bytes[0] == '\n' ? 1 : 0;
      bytes.remove_prefix(1);
    }
    xmlSetStructuredErrorFunc(this, [](void* parser, auto* error) {
      static_cast<Parser*>(parser)->keep_first_error(*error);
    });
    const std::unique_ptr<xmlDoc, decltype(&xmlFreeDoc)> document(
        xmlReadMemory(bytes.data(), static_cast<int>(bytes.size()), nullptr, nullptr,
                      XML_PARSE_NONET | XML_PARSE_BIG_LINES),
        xmlFreeDoc);
    xmlSetStructuredErrorFunc(nullptr, nullptr);
    if (!document) {
      throw InputError(fmt::format("{}. Correct the XML.",
                                   error_.empty() ? place(1) + ": the file is empty" : error_));
    }
    const xmlNode& top = *xmlDocGetRootElement(document.get());
    auto root = std::make_unique<Element>();
    root->name = text_of(top.name);
    root->place = place(xmlGetLineNo(&top));
    convert(top, *root);
    return root;
  }

 private:
  std::string place(long line) const { return fmt::format("{}:{}", file_, line + skipped_lines_); }

  void keep_first_error(const xmlError& error) {
    if (!error_.empty() || error.level != XML_ERR_FATAL || error.message == nullptr) return;
    error_ = fmt::format("{}: not well-formed XML: {}", place(std::max(error.line, 1)),
                         squeeze_blanks(error.message));
  }

  void convert(const xmlNode& node, Element& element) const {
    for (const xmlAttr* attribute = node.properties; attribute != nullptr;
         attribute = attribute->next) {
      read_content(attribute->children,
                   element.add(fmt::format("@{}", text_of(attribute->name)), element.place));
    }
    read_content(node.children, element);
  }

  void read_content(const xmlNode* first, Element& element) const {
    std::string text;
    for (const xmlNode* node = first; node != nullptr; node = node->next) {
      if (node->type == XML_ELEMENT_NODE) {
        convert(*node, element.add(text_of(node->name), place(xmlGetLineNo(node))));
      } else if (node->type == XML_TEXT_NODE || node->type == XML_CDATA_SECTION_NODE) {
        text += text_of(node->content);
      } else if (node->type == XML_ENTITY_REF_NODE) {
        Input(element).fail(fmt::format("the entity &{}; is not expanded", text_of(node->name)),
                            "Write its value here, or use <include>");
      }
    }
    element.text = squeeze_blanks(text);
  }

  std::string file_;
  long skipped_lines_ = 0;
  std::string error_;
};

/// Replaces each <include> by what it names.
class Expander {
 public:
  explicit Expander(const FileReader& reader) : reader_(reader) {}

  std::unique_ptr<Element> load(const fs::path& path, const std::string& bytes) {
    auto root = Parser(path.string()).parse(bytes);
    open_files_.push_back(path.lexically_normal());
    expand(*root);
    open_files_.pop_back();
    return root;
  }

 private:
  void expand(Element& element) {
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
  }

  std::unique_ptr<Element> load_included(const Input& include) {
    const fs::path href = include.get<std::string>("@href");
    for (const fs::path& path : {open_files_.back().parent_path() / href, href}) {
      const std::optional<std::string> bytes = reader_(path);
      if (!bytes) continue;
      if (std::count(open_files_.begin(), open_files_.end(), path.lexically_normal()) > 0) {
        include.fail(fmt::format("'{}' includes itself", path.string()), "Break the cycle");
      }
      if (open_files_.size() > most_include_depth || ++includes_ > most_includes) {
        include.fail(fmt::format("includes go beyond {} levels or {} files", most_include_depth,
                                 most_includes),
                     "Look for a cycle, or merge some files");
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

  Elements contents(Element& element) {
    const Input include(element);
    const std::unique_ptr<Element> root = load_included(include);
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
};

}  // namespace

std::optional<std::string> read_file(const fs::path& path) {
  std::error_code ignored;
  std::ifstream file(path, std::ios::binary);
  if (!file || fs::is_directory(path, ignored)) return std::nullopt;
  std::string bytes;
  for (char byte = 0; bytes.size() <= most_bytes && file.get(byte);) bytes += byte;
  return bytes;
}

std::unique_ptr<Element> read_xml(const fs::path& path, const FileReader& reader) {
  const std::optional<std::string> bytes = reader(path);
  if (!bytes) {
    throw InputError(
        fmt::format("{}: cannot read this file. Check its name and permissions.", path.string()));
  }
  return Expander(reader).load(path, *bytes);
}

}  // namespace selvage
