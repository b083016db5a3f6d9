#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <selvage/input.hpp>
#include <system_error>

#include "core/input/refusal.hpp"
#include "core/util/printable.hpp"
#include "core/util/text.hpp"

namespace selvage {

std::string Input::file_text(const std::string& suffix) const {
  const std::string& bytes = file_contents(suffix);
  const int file = memfd_create("input", 0);
  if (file < 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes))
    throw std::system_error(errno, std::generic_category(), "cannot hold a file in memory");
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> stream(gzdopen(file, "rb"), gzclose);
  std::string text;
  std::array<char, 1 << 16> part{};
  for (int count = 1; count > 0 && text.size() <= std::size_t{1} << 30;) {
    count = gzread(stream.get(), part.data(), part.size());
    text.append(part.data(), std::max(count, 0));
  }
  int status = Z_OK;
  gzerror(stream.get(), &status);
  const std::string name = value<std::string>() + suffix;
  if (status != Z_OK)
    refuse_value(*this, fmt::format("the packed file '{}' is damaged or cut short", name),
                 "Copy it again");
  if (gzeof(stream.get()) == 0)
    refuse_value(*this, fmt::format("the file '{}' unpacks to more than 1 GiB", name),
                 "Name a smaller one");
  return text;
}

std::vector<double> Input::file_numbers(int columns, const std::string& suffix) const {
  const std::string name = value<std::string>() + suffix;
  if (element_->is_guessed()) return {};
  const std::string unpacked = file_text(suffix);
  std::string_view text = unpacked;
  if (constexpr std::string_view mark = "\xEF\xBB\xBF"; text.starts_with(mark))
    text.remove_prefix(mark.size());

  std::vector<double> values;
  constexpr std::string_view separators = " ,\t";
  for (std::int64_t number = 1; !text.empty(); ++number) {
    std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
    line = line.substr(0, line.find('#'));
    int count = 0;
    for (std::size_t at = line.find_first_not_of(separators); at < line.size(); ++count) {
      const std::string_view word = line.substr(at, line.find_first_of(separators, at) - at);
      const std::optional<double> real = parse_real(word);
      if (!real) {
        refuse_value(*this,
                     fmt::format("line {} of '{}' has '{}', which is not a finite number", number,
                                 name, printable(abridged(word))),
                     "Correct it, or start a comment with #");
      }
      values.push_back(*real);
      at = line.find_first_not_of(separators, at + word.size());
    }
    if (columns == 0 || count == 0 || count == columns) continue;
    refuse_value(*this, fmt::format("line {} of '{}' has {} numbers", number, name, count),
                 fmt::format("Give each line {}, with decimal points", columns));
  }
  if (values.empty()) refuse_value(*this, fmt::format("'{}' holds no number", name), "Fill it");
  return values;
}

}  // namespace selvage
