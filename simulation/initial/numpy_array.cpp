// NumPy's .npy format: a magic string, a version, a Python dictionary as text, and the raw values.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <fstream>
#include <limits>

#include "core/util/text.hpp"
#include "simulation/initial/stored_array.hpp"

namespace selvage {
namespace {

constexpr const char* save_again = "Write it again with numpy.save";

/// As in "<f8".
struct NumpyType {
  bool is_big_endian;
  char kind;
  int bytes;
};

std::uint64_t unsigned_at(const char* bytes, int count, bool is_big_endian) {
  std::uint64_t bits = 0;
  for (int n = 0; n < count; ++n)
    bits = bits << 8 | static_cast<unsigned char>(bytes[is_big_endian ? n : count - 1 - n]);
  return bits;
}

double from_half_precision(std::uint64_t bits) {
  const auto exponent = static_cast<int>(bits >> 10 & 31);
  const auto fraction = static_cast<double>(bits & 1023);
  double size =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) {
    size = fraction == 0 ? std::numeric_limits<double>::infinity()
                         : std::numeric_limits<double>::quiet_NaN();
  }
  return bits >> 15 == 0 ? size : -size;
}

Number number_at(const char* bytes, NumpyType type) {
  const std::uint64_t bits = unsigned_at(bytes, type.bytes, type.is_big_endian);
  if (type.kind == 'i') {
    const int unused = 64 - 8 * type.bytes;
    return static_cast<Number>(static_cast<std::int64_t>(bits << unused) >> unused);
  }
  if (type.kind != 'f') return static_cast<Number>(bits);
  if (type.bytes == 8) return std::bit_cast<double>(bits);
  if (type.bytes == 4) return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  return from_half_precision(bits);
}

[[noreturn]] void refuse_numpy_header() { throw UnfitFile("its header is damaged", save_again); }

/// All that follows a key of the dictionary. Blanks are gone, and all quotes are single.
std::string_view entry_of(std::string_view header, std::string_view key) {
  const std::string opening = fmt::format("'{}':", key);
  const std::size_t at = header.find(opening);
  if (at == std::string_view::npos) refuse_numpy_header();
  return header.substr(at + opening.size());
}

NumpyType numpy_type_in(std::string_view header) {
  constexpr const char* convert = "Save an array of real numbers, such as a.astype(float)";
  std::string_view name = entry_of(header, "descr");
  if (!name.starts_with('\'')) throw UnfitFile("it holds records", convert);
  name = name.substr(1, name.find('\'', 1) - 1);
  constexpr std::array known{"b1", "i1", "i2", "i4", "i8", "u1",
                             "u2", "u4", "u8", "f2", "f4", "f8"};
  if (name.find_first_of("<>|=") != 0 || std::ranges::count(known, name.substr(1)) == 0)
    throw UnfitFile(fmt::format("it holds values of the type '{}'", abridged(name)), convert);
  return {name[0] == '>' || (name[0] == '=' && std::endian::native == std::endian::big), name[1],
          name[2] - '0'};
}

StoredArray::Extents numpy_shape_in(std::string_view header) {
  std::string_view rest = entry_of(header, "shape");
  if (!rest.starts_with('(') || rest.find(')') == std::string_view::npos) refuse_numpy_header();
  StoredArray::Extents shape;
  for (rest = rest.substr(1, rest.find(')') - 1); !rest.empty();) {
    std::string_view item = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    if (item.ends_with('L')) item.remove_suffix(1);  // as Python 2 wrote
    shape.push_back(parse_integer(item).value_or(-1));
    if (shape.back() < 0) refuse_numpy_header();
  }
  return shape;
}

std::string read_numpy_header(std::ifstream& file) {
  constexpr std::uint64_t longest = 1 << 20;
  const auto next = [&](std::uint64_t count) {
    std::string bytes(count, ' ');
    if (!file.read(bytes.data(), std::ssize(bytes))) refuse_numpy_header();
    return bytes;
  };
  const int version = static_cast<unsigned char>(next(8)[6]);
  if (version < 1 || version > 3) {
    throw UnfitFile(fmt::format("it has version {} of NumPy's format", version),
                    "Write it in one of the versions 1 to 3");
  }
  const int width = version == 1 ? 2 : 4;
  const std::uint64_t length = unsigned_at(next(width).data(), width, false);
  if (length > longest) refuse_numpy_header();
  std::string header = next(length);
  std::erase(header, ' ');
  std::ranges::replace(header, '"', '\'');
  return header;
}

struct NumpyReader {
  std::filesystem::path path;
  std::int64_t first_byte;
  NumpyType type;
  StoredArray::Extents shape;  // with the fastest dimension first
  bool is_fortran_order;

  std::vector<Number> operator()(StoredArray::Extents start, StoredArray::Extents counts) const {
    if (!is_fortran_order) {
      std::ranges::reverse(start);
      std::ranges::reverse(counts);
    }
    std::int64_t total = 1;
    std::int64_t run = 1;  // the entries that lie side by side
    bool is_contiguous = true;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      total *= counts[d];
      if (is_contiguous) run = total;
      is_contiguous = is_contiguous && counts[d] == shape[d];
    }
    std::ifstream file;
    file.rdbuf()->pubsetbuf(nullptr, 0);  // A buffer would take in the parts of other ranks.
    file.open(path, std::ios::binary);
    std::vector<char> bytes(run * type.bytes);
    std::vector<Number> values;
    values.reserve(total);
    for (std::int64_t done = 0; done < total; done += run) {
      file.seekg(first_byte + entry_at(start, counts, done) * type.bytes);
      if (!file.read(bytes.data(), std::ssize(bytes)))
        throw UnfitFile("it can no longer be read", "Leave it in place until the run has started");
      for (std::int64_t n = 0; n < run; ++n)
        values.push_back(number_at(&bytes[n * type.bytes], type));
    }
    return values;
  }

  /// Where the entry of a part with this number comes in the file.
  std::int64_t entry_at(const StoredArray::Extents& start, const StoredArray::Extents& counts,
                        std::int64_t number) const {
    std::int64_t entry = 0;
    std::int64_t stride = 1;
    for (std::size_t d = 0; d < shape.size(); ++d) {
      entry += (start[d] + number % counts[d]) * stride;
      number /= counts[d];
      stride *= shape[d];
    }
    return entry;
  }
};

}  // namespace

StoredArray open_numpy_array(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  const std::string header = read_numpy_header(file);
  const std::string_view order = entry_of(header, "fortran_order");
  if (!order.starts_with("True") && !order.starts_with("False")) refuse_numpy_header();
  const StoredArray::Extents shape = numpy_shape_in(header);
  NumpyReader reader{path, file.tellg(), numpy_type_in(header), shape, order.starts_with("True")};
  if (!reader.is_fortran_order) std::ranges::reverse(reader.shape);

  double wanted = reader.type.bytes;
  for (const std::int64_t extent : shape) wanted *= static_cast<double>(extent);
  const auto present = static_cast<double>(std::filesystem::file_size(path) - reader.first_byte);
  if (present != wanted) {
    throw UnfitFile(
        fmt::format("it has {} bytes of values, but its header promises {}", present, wanted),
        save_again);
  }
  return {shape, reader.is_fortran_order, reader};
}

}  // namespace selvage
