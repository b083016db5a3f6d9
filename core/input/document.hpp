#pragma once

#include <selvage/input.hpp>

#include "core/input/validator.hpp"
#include "core/input/xml_reader.hpp"

namespace selvage {

/// An input file, with its includes expanded and a record of what has been read from it.
class Document {
 public:
  explicit Document(const std::filesystem::path& path, const FileReader& reader = read_from_disk);

  Input root() const { return Input(*root_); }

  /// The top-level block of this name, in any letter case. An absent one reads as empty.
  Input block(std::string_view name);
  /// Accepts a top-level block of free text.
  void skip(std::string_view name);
  /// Accepts what nothing has read of such a block, with a notice that it has no effect.
  void ignore_rest(std::string_view name, std::string_view reason);
  /// Whether some code wants a top-level block of this name.
  bool is_wanted(std::string_view name) const;

  /// Applies "Time/maxTime=2". "Box[2]" picks among repeats, "@type" is an attribute, and an empty
  /// value removes the element.
  void set(std::string_view assignment);

  /// Throws one `InputError` that lists all the faults that `reading` meets, and all it leaves
  /// unread.
  void validate(const Validator::Reading& reading) const { Validator::validate(*root_, reading); }
  std::vector<std::string> notices() const;

  struct File {
    std::string name;
    std::string_view contents;
  };
  /// The files that the input names, under the names that `to_xml` gives them.
  std::vector<File> named_files() const;
  /// The input as it was run.
  std::string to_xml() const;

 private:
  std::unique_ptr<detail::Element> root_;
};

}  // namespace selvage
