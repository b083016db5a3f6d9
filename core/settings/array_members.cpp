#include <fmt/format.h>
#include <selvage/array_members.hpp>
#include <selvage/input.hpp>

#include <algorithm>
#include <set>

#include "core/input/refusal.hpp"
#include "core/util/printable.hpp"
#include "core/util/text.hpp"

namespace selvage {
namespace {

using MemberNames = std::vector<std::string>;

/// Files hold the names in one attribute, which HDF5 limits to 64 KiB.
constexpr std::size_t most_bytes_of_names = 60000;

[[noreturn]] void refuse_declared_members(std::string_view cause, std::string_view remedy) {
  throw DeclarationError(fmt::format("{}. {}.", cause, remedy));
}

template <class Refuse>
void check_member_count(std::int64_t count, const Refuse& refuse) {
  if (count >= 1 && count <= ArrayMembers::most) return;
  refuse(fmt::format("an array cannot have {} members", count),
         fmt::format("Give it 1 to {}", ArrayMembers::most));
}

template <class Refuse>
MemberNames numbered_members(std::int64_t count, const Refuse& refuse) {
  check_member_count(count, refuse);
  MemberNames names(count);
  for (int n = 0; n < count; ++n) names[n] = std::to_string(n);
  return names;
}

template <class Refuse>
std::shared_ptr<const MemberNames> checked_members(MemberNames names, const Refuse& refuse) {
  check_member_count(std::ssize(names), refuse);
  std::set<std::string_view> seen;
  std::size_t bytes = 0;
  for (const std::string& name : names) {
    if (name.empty() || name.find_first_of(" ,\t\n") != std::string::npos ||
        printable(name) != name) {
      refuse(fmt::format("a member of an array cannot be called '{}'", printable(abridged(name))),
             "Give it a name without blanks, commas or control characters");
    }
    if (!seen.insert(name).second) {
      refuse(fmt::format("two members of an array are called '{}'", abridged(name)),
             "Give each a name of its own");
    }
    bytes += name.size() + 1;
  }
  if (bytes > most_bytes_of_names) {
    refuse(fmt::format("the names of an array's members take {} bytes", bytes),
           fmt::format("Shorten them to {} together", most_bytes_of_names));
  }
  return std::make_shared<const MemberNames>(std::move(names));
}

}  // namespace

ArrayMembers::ArrayMembers(std::int64_t count)
    : ArrayMembers(numbered_members(count, refuse_declared_members)) {}

ArrayMembers::ArrayMembers(std::vector<std::string> names)
    : names_(checked_members(std::move(names), refuse_declared_members)) {}

ArrayMembers::ArrayMembers(std::initializer_list<std::string> names)
    : ArrayMembers(MemberNames(names)) {}

ArrayMembers::ArrayMembers(const Input& element) {
  const auto refuse = [&](std::string_view cause, std::string_view remedy) {
    refuse_value(element, cause, remedy);
  };
  const auto text = element.value<std::string>();
  const std::vector<std::string_view> items =
      split_list(text).value_or(std::vector<std::string_view>{});
  const bool is_number = items.size() == 1 && parse_real(items[0]).has_value();
  const std::optional<std::int64_t> count = is_number ? parse_integer(items[0]) : std::nullopt;
  if (items.empty() || (is_number && !count)) {
    refuse(fmt::format("'{}' is neither a count nor a list of names", abridged(text)),
           "Give a whole number, or names with blanks between them");
  }
  check_member_count(std::ssize(items), refuse);
  names_ = checked_members(
      count ? numbered_members(*count, refuse) : MemberNames(items.begin(), items.end()), refuse);
}

}  // namespace selvage
