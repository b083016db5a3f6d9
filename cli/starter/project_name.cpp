#include "cli/starter/project_name.hpp"

#include <fmt/format.h>
#include <selvage/errors.hpp>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/util/text.hpp"

namespace selvage {
namespace {

constexpr std::size_t longest_project_name = 64;

/// Words between blanks, in lower case. One that ends in '*' stands for all that start so.
struct ReservedWords {
  std::string_view words;
  std::string_view reason;
};

constexpr std::array reserved_names{
    ReservedWords{
        "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
        "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
        "consteval constexpr constinit continue decltype default delete do double dynamic_cast "
        "else enum explicit export extern false float for friend goto if inline int long mutable "
        "namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
        "register reinterpret_cast requires return short signed sizeof static static_assert "
        "static_cast struct switch template this thread_local throw true try typedef typeid "
        "typename union unsigned using virtual void volatile wchar_t while xor xor_eq",
        "it is a keyword of C++"},
    ReservedWords{"all all_build clean cmake* default_target depend edit_cache help install "
                  "list_install_components makefile package package_source preinstall "
                  "rebuild_cache run_tests test zero_check",
                  "CMake keeps it for a target or a file of its own"},
    ReservedWords{"cudadevrt cudart_static dl gcc gcc_s c m pthread rt selvage* trilinos*",
                  "it would hide a library that the program links"}};

/// These apply to the tag of the component's block, which has no underscores.
constexpr std::array reserved_tags{
    ReservedWords{"amr dataarchiver grid include loadbalancer meta scheduler simulationcomponent "
                  "time",
                  "its block in the input would clash with one of Selvage's"},
    ReservedWords{"xml*", "XML keeps tags that start with 'xml' to itself"}};

bool is_among(std::string_view word, std::string_view words) {
  const auto matches = [word](std::string_view entry) {
    return entry.ends_with('*') ? word.starts_with(entry.substr(0, entry.size() - 1))
                                : word == entry;
  };
  const auto entries = split_list(words);
  return entries && std::ranges::any_of(*entries, matches);
}

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

bool is_name_character(char c) { return is_ascii_letter(c) || (c >= '0' && c <= '9') || c == '_'; }

[[noreturn]] void refuse_project_name(std::string_view name, std::string_view cause,
                                      std::string_view remedy) {
  throw InputError(fmt::format("a project cannot be called '{}': {}. {}.", name, cause, remedy));
}

}  // namespace

ProjectName::ProjectName(std::string name) : name_(std::move(name)) {
  if (name_.find('/') != std::string::npos) {
    refuse_project_name(name_, "that is a path",
                        "Go to the folder that is to hold the project, and give just its name");
  }
  if (name_.empty() || !is_ascii_letter(name_.front()) ||
      !std::ranges::all_of(name_, is_name_character)) {
    refuse_project_name(name_, "the name also serves for a class and an XML tag",
                        "Use a letter and then letters, digits or underscores, as in gray_scott");
  }
  if (name_.size() > longest_project_name) {
    refuse_project_name(name_, "that is too long",
                        fmt::format("Use at most {} characters", longest_project_name));
  }
  const auto refuse_if_reserved = [this](const std::string& form, const auto& table) {
    for (const auto& [words, reason] : table) {
      if (!is_among(lower_case(form), words)) continue;
      refuse_project_name(name_, reason, fmt::format("Choose another name, such as my_{}", name_));
    }
  };
  refuse_if_reserved(name_, reserved_names);
  refuse_if_reserved(capitalised(), reserved_tags);
}

std::string ProjectName::capitalised() const {
  std::string joined;
  bool starts_word = true;
  for (const char c : name_) {
    if (c != '_') joined += starts_word ? static_cast<char>(std::toupper(c)) : c;
    starts_word = c == '_';
  }
  return joined;
}

}  // namespace selvage
