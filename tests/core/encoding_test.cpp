#include "encoding.hpp"

#include "checks.hpp"
#include "inputs.hpp"

namespace selvage::test {
namespace {

/// Each of these takes Latin-1.
using Encode = std::function<std::string(const std::string&)>;

std::string as_utf8(const std::string& text) {
  std::string bytes;
  for (const unsigned char letter : text) {
    if (letter >= 0x80) bytes += static_cast<char>(0xc0 | letter >> 6);
    bytes += static_cast<char>(letter < 0x80 ? letter : letter & 0xbf);
  }
  return bytes;
}

Encode widened(const std::string& mark, std::size_t zeros_before, std::size_t zeros_after) {
  return [=](const std::string& text) {
    std::string bytes = mark;
    for (const char letter : text) {
      bytes.append(zeros_before, '\0').append(1, letter).append(zeros_after, '\0');
    }
    return bytes;
  };
}

std::map<std::string, Encode> encodings() {
  return {{"Latin-1", widened("", 0, 0)},
          {"UTF-8", as_utf8},
          {"UTF-8, marked", [](const std::string& text) { return "\xef\xbb\xbf" + as_utf8(text); }},
          {"UTF-16LE", widened("", 0, 1)},
          {"UTF-16BE", widened("", 1, 0)},
          {"UTF-16LE, marked", widened("\xff\xfe", 0, 1)},
          {"UTF-16BE, marked", widened("\xfe\xff", 1, 0)},
          {"UTF-32LE, marked", widened({"\xff\xfe\0\0", 4}, 0, 3)}};
}

void expect_clean_reading(const Encode& encode, const std::string& start, const std::string& end) {
  const auto file = [&](const std::string& top, const std::string& body) {
    return encode(end + " " + end + start + end + "<" + top + ">" + end + body + "</" + top + ">");
  };
  const std::string values = "<name>caf\xe9" + end + "\xb5m</name><n a=' 2 '>1<!-- , -->2</n>";
  const Document document =
      read_files({{"in.ups", file("Uintah_specification", values + "<b><include href=' p '/></b>")},
                  {"p", file("Uintah_Include", values)}});
  for (const auto& [block, place] :
       {std::pair(document.root(), "in.ups:6"), std::pair(document.root().child("b"), "p:6")}) {
    EXPECT_EQ(block.get<std::string>("name"), "caf\xc3\xa9 \xc2\xb5m");
    EXPECT_EQ(block.get<int>("n"), 12);
    EXPECT_EQ(block.child("n").get<int>("@a"), 2);
    EXPECT_EQ(detail::Element::of(block.child("n")).place, place);
  }
}

TEST(Encoding, TheBytesDecideWhateverIsDeclared) {
  for (const auto& [name, encode] : encodings()) {
    for (const char* start :
         {"", "<?xml version='1.0'?>", R"(<?xml version="1.0" encoding="UTF-8"?>)",
          "<?xml version='1.0' encoding = 'iso-8859-1' ?>",
          "<?xml version='1.0' encoding='UTF-16'?>", "<!-- ?> --><?xml version='1.0'?>"}) {
      for (const char* line_end : {"\n", "\r\n", "\r"}) {
        SCOPED_TRACE(name + ", " + start);
        expect_clean_reading(encode, start, line_end);
      }
    }
  }
}

TEST(Encoding, ADeclaredCodePageCounts) {
  const std::string text =
      decode_xml("<?xml version='1.0' encoding='windows-1252'?>\x80").value_or("");
  EXPECT_TRUE(text.ends_with(" \xe2\x82\xac")) << text;
}

TEST(Encoding, OtherBytesAreNoText) {
  for (const std::string& bytes :
       {std::string("\x89HDF\r\n\x1a\n\0\0", 10), std::string("\xff\xfe<\0a", 5)}) {
    EXPECT_TRUE(refuses([&] { read_files({{"in.ups", bytes}}); }, {"in.ups", "not a text file"}));
  }
}

TEST(Encoding, PrintableKeepsLettersAndReplacesTheRest) {
  const std::string sound = "a\t\n\"\\\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80";
  EXPECT_EQ(printable(sound), sound);
  for (const std::string bad :
       {"\x01", "\xe9", "\xc0\x80", "\xed\xa0\x80", "\xef\xbf\xbf", "\xf4\x90\x80\x80", "\xff"}) {
    std::string replaced;
    for (std::size_t n = 0; n < bad.size(); ++n) replaced += "\xef\xbf\xbd";
    EXPECT_EQ(printable("<" + bad + ">"), "<" + replaced + ">");
  }
}

}  // namespace
}  // namespace selvage::test
