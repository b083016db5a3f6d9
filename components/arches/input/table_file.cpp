// Reads a table in Uintah's classic form.
#include <charconv>
#include <cmath>

#include "arches/table.hpp"

namespace selvage::components::fire {
namespace {

/// The words of the file, without its comments.
class Words {
 public:
  Words(const Input& name, std::map<std::string, double>& keys)
      : name_(name), text_(name.file_text()), rest_(text_), keys_(&keys) {
    if (rest_.starts_with("\xEF\xBB\xBF")) rest_.remove_prefix(3);
  }
  Words(const Words&) = delete;
  Words& operator=(const Words&) = delete;
  ~Words() = default;

  [[noreturn]] void fail(const std::string& cause) const {
    const auto line = 1 + std::count(text_.begin(), text_.end() - std::ssize(rest_), '\n');
    name_.fail("line " + std::to_string(line) + " of the table '" + name_.value<std::string>() +
                   "' " + cause,
               "Make the table again, or copy it again");
  }

  bool is_at_end() {
    for (skip_blanks(); rest_.starts_with('#'); skip_blanks())
      read_comment(take(rest_.find_first_of("\r\n")));
    return rest_.empty();
  }
  std::string_view next(const std::string& what) {
    if (is_at_end()) fail("ends it, before " + what);
    return take(rest_.find_first_of(blanks));
  }
  double number(const std::string& what) {
    const std::string_view word = next(what);
    const std::optional<double> value = parsed(word);
    if (!value) {
      require_plain(word);
      fail("has '" + std::string(word.substr(0, 40)) + "', and no finite number, for " + what);
    }
    return *value;
  }
  int count(const std::string& what, int least, int most) {
    const double value = number(what);
    if (value < least || value > most || value != std::floor(value))
      fail("does not have a count from " + std::to_string(least) + " to " + std::to_string(most) +
           " for " + what);
    return static_cast<int>(value);
  }
  std::vector<std::string> names(int count, const std::string& what) {
    std::vector<std::string> all(count);
    for (std::string& name : all) {
      name = next(what);
      require_plain(name);
    }
    return all;
  }
  /// Some tables list more units than variables.
  void skip_rest_of_units() {
    for (;;) {
      take(rest_.find_first_not_of(" \t"));
      const std::string_view word = rest_.substr(0, rest_.find_first_of(blanks));
      if (word.empty() || word.starts_with('#') || parsed(word)) return;
      require_plain(take(word.size()));
    }
  }
  std::size_t bytes_left() const { return rest_.size(); }

 private:
  static constexpr std::string_view blanks = " \t\r\n";

  static std::optional<double> parsed(std::string_view word) {
    if (word.starts_with('+')) word.remove_prefix(1);
    double value = 0;
    const char* last = std::to_address(word.end());
    const auto [end, error] = std::from_chars(std::to_address(word.begin()), last, value);
    return error == std::errc() && end == last && std::isfinite(value) ? std::optional(value)
                                                                       : std::nullopt;
  }
  /// An editor would show neither.
  void require_plain(std::string_view word) const {
    if (std::ranges::any_of(word, [](unsigned char letter) { return letter < ' '; }) ||
        word.find("\xC2\xA0") != std::string_view::npos)
      fail("has a control character or a no-break space");
  }
  std::string_view take(std::size_t length) {
    const std::string_view taken = rest_.substr(0, length);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  void skip_blanks() { take(rest_.find_first_not_of(blanks)); }
  void read_comment(std::string_view line) {
    const std::size_t equals = line.find('=');
    if (!line.starts_with("#KEY") || equals == std::string_view::npos) return;
    const auto trimmed = [](std::string_view text) {
      text.remove_prefix(std::min(text.size(), text.find_first_not_of(blanks)));
      return text.substr(0, text.find_first_of(blanks));
    };
    const std::string key(trimmed(line.substr(4, equals - 4)));
    const std::optional<double> value = parsed(trimmed(line.substr(equals + 1)));
    if (!value) fail("has no finite number for the key '" + key + "'");
    (*keys_)[key] = *value;
  }

  Input name_;
  std::string text_;
  std::string_view rest_;
  std::map<std::string, double>* keys_;
};

void read_grid(Words& words, const std::string& axis, std::span<double> nodes) {
  const std::string what = "the grid of '" + axis + "'";
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    nodes[n] = words.number(what);
    if (n > 0 && nodes[n] < nodes[n - 1]) words.fail("has a falling number in " + what);
  }
}

/// The values of one variable for one node of the last axis.
void read_slice(Words& words, const std::string& column, int count, int stride,
                std::span<double> values) {
  const std::string what = "a value of '" + column + "'";
  for (int n = 0; n < count; ++n) {
    const double value = values[std::size_t{1} * n * stride] = words.number(what);
    if (column == "density" && value <= 0) words.fail("has a density that is not positive");
    if (column == "temperature" && value < 0) words.fail("has a temperature below 0 K");
  }
}

}  // namespace

TableFile::TableFile(const Input& name) {
  Words words(name, keys);
  layout.axes = words.count("the number of axes", 1, 3);
  axes = words.names(layout.axes, "the names of the axes");
  const auto place_of = [&](int axis) { return axis > 0 && axis + 1 == layout.axes ? 2 : axis; };
  for (int axis = 0; axis < layout.axes; ++axis)
    layout.nodes[place_of(axis)] =
        words.count("the size of '" + axes[axis] + "'", axis == 0 ? 2 : 1, 100000);
  layout.columns = words.count("the number of variables", 1, 10000);
  columns = words.names(layout.columns, "the names of the variables");
  for (const std::string& column : columns) {
    if (std::ranges::count(columns, column) > 1) words.fail("names '" + column + "' twice");
  }
  words.names(layout.columns, "the units");
  words.skip_rest_of_units();
  const Int3 nodes = layout.nodes;
  if (2.0 * nodes[0] * nodes[1] * nodes[2] * layout.columns >
      static_cast<double>(words.bytes_left()))
    words.fail("announces more values than the file holds");

  const int slice = nodes[0] * nodes[1];
  layout.grids = {nodes[1] + nodes[2], 0, nodes[1]};
  layout.values = layout.grids[0] + nodes[0] * nodes[2];
  numbers.resize(layout.values + std::size_t{1} * slice * nodes[2] * layout.columns);
  const std::span all(numbers);
  for (int axis = layout.axes - 1; axis > 0; --axis)
    read_grid(words, axes[axis], all.subspan(layout.grids[place_of(axis)], nodes[place_of(axis)]));
  // The density comes first in memory, where kernels expect it.
  const auto density = std::ranges::find(columns, "density");
  const int first = density == columns.end() ? 0 : static_cast<int>(density - columns.begin());
  std::vector<double> repeated(nodes[0]);
  for (int column = 0; column < layout.columns; ++column) {
    const int place = column == first ? 0 : column + (column < first ? 1 : 0);
    for (int k = 0; k < nodes[2]; ++k) {
      read_grid(words, axes[0],
                column == 0 ? all.subspan(layout.grids[0] + k * nodes[0], nodes[0]) : repeated);
      read_slice(words, columns[column], slice, layout.columns,
                 all.subspan(layout.values + std::size_t{1} * k * slice * layout.columns + place));
    }
  }
  if (!words.is_at_end()) words.fail("has more values than the sizes announce");
  std::rotate(columns.begin(), columns.begin() + first, columns.begin() + first + 1);
}

}  // namespace selvage::components::fire
