// Seeded random texts against the C library, a grammar, and what must hold for any input.
#include <fmt/format.h>

#include <cmath>
#include <regex>

#include "core/input/value_forms.hpp"
#include "core/util/printable.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/inputs.hpp"

namespace selvage::test {
namespace {

using Words = std::vector<std::string>;

std::string jumble(Dice& dice, const Words& words, int most) {
  std::string text;
  for (int n = dice.between(0, most); n > 0; --n) text += dice.pick(words);
  return text;
}

std::optional<double> real_by_the_c_library(std::string text) {
  static const std::regex grammar(R"([+-]?(\d+\.?\d*|\.\d+)([eEdD][+-]?\d+)?)");
  if (!std::regex_match(text, grammar)) return std::nullopt;
  const std::size_t exponent = text.find_first_of("eEdD");
  if (exponent != std::string::npos) text[exponent] = 'e';
  const double number = std::strtod(text.c_str(), nullptr);
  const bool has_vanished = number == 0 && text.find_first_of("123456789") < exponent;
  return std::isinf(number) || has_vanished ? std::nullopt : std::optional(number);
}

TEST(Fuzz, RealsAreThoseOfTheGrammar) {
  const Words words{"0", "1", "7", "25", "900", "3",  ".", ".", "e",   "E",   "d",   "D",
                    "-", "+", ",", " ",  "x",   "0x", "f", "_", "inf", "nan", "\xe9"};
  Dice dice(1);
  int accepted = 0;
  for (int trial = 0; trial < 30000; ++trial) {
    const std::string text = jumble(dice, words, 6);
    const std::optional<double> expected = real_by_the_c_library(text);
    if (expected && std::fpclassify(*expected) == FP_SUBNORMAL) continue;  // Libraries differ.
    ASSERT_EQ(parse_real(text), expected) << text;
    accepted += expected ? 1 : 0;
  }
  EXPECT_GT(accepted, 1000);
}

TEST(Fuzz, WholeNumbersAreExactOrRefused) {
  Dice dice(2);
  for (int trial = 0; trial < 10000; ++trial) {
    const std::int64_t number = std::int64_t{dice.between(0, 1 << 25)} * dice.between(0, 1 << 25);
    std::string digits = std::to_string(number);
    const int shift = dice.between(0, static_cast<int>(digits.size()));
    digits.insert(digits.size() - shift, ".").append(dice.between(0, 20), '0');
    const std::string exponent = dice.pick(Words{"e", "E+", "d", "D0"}) + std::to_string(shift);
    const std::string whole = digits + exponent;
    const std::string broken = digits.append("1") + exponent;
    ASSERT_EQ(parse_integer(whole), number) << whole;
    ASSERT_EQ(parse_integer("-" + whole), -number) << whole;
    ASSERT_EQ(parse_integer(broken), std::nullopt) << broken;
  }
}

TEST(Fuzz, VectorsKeepTheirBitsAndNeverHideADecimalComma) {
  Dice dice(3);
  for (int trial = 0; trial < 5000; ++trial) {
    Vec3 vector{};
    for (int axis = 0; axis < 3; ++axis) {
      vector[axis] = std::ldexp(dice.between(-(1 << 29), 1 << 29) / 3.0, dice.between(-900, 900));
    }
    const bool has_brackets = dice.one_in(2);
    const std::string text = fmt::format(
        "{4}{0:.17e}{3}{1:.17e}{3}{2:.17e}{5}", vector[0], vector[1], vector[2],
        dice.pick(Words{",", ", ", " , ", " "}), has_brackets ? "[ " : "", has_brackets ? "]" : "");
    ASSERT_EQ(ValueForm<Vec3>::parse(text), vector) << text;
    std::string continental = text;
    continental[dice.one_in(2) ? text.find('.') : text.rfind('.')] = ',';
    ASSERT_EQ(ValueForm<Vec3>::parse(continental), std::nullopt) << continental;
  }
}

std::string damaged(Dice& dice, std::string text) {
  const Words words{"<",
                    ">",
                    "/",
                    "&",
                    "&amp;",
                    "&#1;",
                    "&#233;",
                    "\"",
                    "'",
                    "<!--",
                    "-->",
                    "<a>",
                    "</a>",
                    "<a/>",
                    "\r",
                    "\n",
                    " ",
                    "\xe9",
                    "\xff",
                    "\xc3\xa9",
                    "]]>",
                    "<![CDATA[",
                    std::string(1, 0),
                    "<include href='p'/>",
                    "x",
                    "1"};
  for (int n = dice.between(1, 3); n > 0; --n) {
    const int at = dice.between(0, static_cast<int>(text.size()));
    text.replace(at, dice.one_in(3) ? dice.between(0, 8) : 0, jumble(dice, words, 1));
  }
  return text;
}

TEST(Fuzz, ADamagedFileIsRefusedByNameOrSurvivesBeingWritten) {
  const std::string main =
      "<?xml version='1.0'?>\n<Uintah_specification>\n  <a b='some words'>a longer run of "
      "text</a>\n"
      "  <!-- a comment of some length -->\n  <include href='p' "
      "section='c'/>\n</Uintah_specification>";
  const std::string included =
      "<Uintah_Include>\n  <c><d>[1, 2, 3] and more</d></c>\n</Uintah_Include>";
  Dice dice(4);
  int accepted = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    std::map<std::string, std::string> files{{"in.ups", main}, {"p", included}};
    std::string& victim = files[dice.one_in(3) ? "p" : "in.ups"];
    victim = damaged(dice, victim);
    std::string written;
    try {
      written = read_files(files).to_xml();
    } catch (const InputError& error) {
      const std::string_view message = error.what();
      ASSERT_TRUE(message.starts_with("in.ups:") || message.starts_with("p:")) << message;
      continue;
    }
    ASSERT_EQ(read_files({{"in.ups", written}}).to_xml(), written) << victim;
    ++accepted;
  }
  EXPECT_GT(accepted, 400);
}

TEST(Fuzz, AnyOverrideIsWrittenAsText) {
  const Words words{"<", "&",     "\"",       "'",    "]]>",  "\\",   "\n",
                    "a", "&amp;", "\xc3\xa9", "\xe9", "\x01", "\x7f", "\xed\xa0\x80"};
  Dice dice(5);
  for (int trial = 0; trial < 500; ++trial) {
    const std::string value = "a" + jumble(dice, words, 6);
    Document document = document_of("");
    document.set("b/c=" + value);
    document.set("b/@d=" + value);
    const Document reread = read_files({{"in.ups", document.to_xml()}});
    for (const char* name : {"c", "@d"}) {
      EXPECT_EQ(reread.root().child("b").get<std::string>(name), printable(squeeze_blanks(value)));
    }
  }
}

}  // namespace
}  // namespace selvage::test
