#include "mhics/codec/text.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>
#include <string>
#include <vector>

namespace mhics {
namespace {

using std::string_literals::operator""s;
using ::testing::HasSubstr;
using ::testing::StartsWith;

template <typename Unit>
std::string Encode(const std::basic_string<Unit>& text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (size_t i = 0; i < sizeof(Unit); ++i) {
      bytes += static_cast<char>(unit >> (8 * (big_endian ? sizeof(Unit) - 1 - i : i)));
    }
  }
  return bytes;
}

std::string Decoded(const std::string& bytes) {
  const absl::StatusOr<std::string> text = DecodeText(bytes, "f");
  return text.ok() ? *text : std::string(text.status().message());
}

TEST(TextTest, EveryEncodingGivesTheSameText) {
  const std::string clean = "a: é\n村: 🙂\n\n";
  EXPECT_EQ(Decoded(clean), clean);
  EXPECT_EQ(Decoded("\ufeffa: é\r\n\ufeff村: 🙂\r\r\n"), clean);
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(Decoded(Encode(u"a: é\r\n村: 🙂\n\n"s, big_endian)), clean);
    EXPECT_EQ(Decoded(Encode(u"\ufeffa: é\r\n村: 🙂\n\n"s, big_endian)), clean);
    EXPECT_EQ(Decoded(Encode(U"a: é\r\n村: 🙂\n\n"s, big_endian)), clean);
    EXPECT_EQ(Decoded(Encode(U"\ufeffa: é\r\n村: 🙂\n\n"s, big_endian)), clean);
  }
  EXPECT_EQ(Decoded(""), "");
}

TEST(TextTest, UndecodableBytesArePlaced) {
  EXPECT_THAT(Decoded("a\r\né: caf\xe9\n"), StartsWith("f:2:7: not valid UTF-8"));
  EXPECT_THAT(Decoded("name\0"s), StartsWith("f:1:5: a NUL"));
  EXPECT_THAT(Decoded("a\0b\0c"s), StartsWith("f:1:3: a broken UTF-16"));
  EXPECT_THAT(Decoded("a\0b\0\x3d\xd8z\0"s), StartsWith("f:1:3: a broken UTF-16"));
  EXPECT_THAT(Decoded("a\0\0\0\0\0\x11\0"s), StartsWith("f:1:2: a broken UTF-16 or UTF-32"));
}

TEST(TextTest, ValidatesUtf8) {
  EXPECT_TRUE(IsValidUtf8("plain é 村 🙂 \U0010FFFF"));
  for (const char* bad : {"\x80", "\xc3", "\xc0\xaf", "\xe0\x80\xaf", "\xed\xa0\x80",
                          "\xf4\x90\x80\x80", "\xff", "\xe2\x28\xa1"}) {
    EXPECT_FALSE(IsValidUtf8(bad)) << Printable(bad);
  }
}

TEST(TextTest, UsersTextCannotSteerATerminal) {
  // The override is spelt in pieces, as compilers warn of one in a literal.
  const std::string hostile = "é\x1b[2J\n\u009b\xff"s + "\xe2\x80" + "\xae";
  EXPECT_EQ(Printable(hostile), R"(é\x1b[2J\n\u009b\xff\u202e)");
  EXPECT_EQ(Printable(Printable(hostile)), Printable(hostile));
  EXPECT_EQ(Quoted("a\"b\\c\t"), R"("a\"b\\c\t")");
  EXPECT_EQ(Quoted(std::string(256, 'x')), "\"" + std::string(256, 'x') + "\"");
  EXPECT_EQ(Quoted(std::string(9000, 'x')), "\"" + std::string(256, 'x') + "\"...");
}

TEST(TextTest, SuggestsTheNearestNameOnlyIfItIsClose) {
  const std::vector<std::string> names = {"gourds",  "guard",  "EAT",
                                          "actions", "--help", "MHICS_SEED"};
  EXPECT_THAT(UnknownName("name", "gaurd", names), HasSubstr(R"(did you mean "guard"?)"));
  EXPECT_THAT(UnknownName("name", "eat", names), HasSubstr(R"(did you mean "EAT"?)"));
  EXPECT_EQ(UnknownName("name", "eat", {}), R"(unknown name "eat"; none is declared)");
  for (const char* far : {"extends", "--prefix", "--tls", "MHICS_FOO", "x", ""}) {
    EXPECT_EQ(UnknownName("name", far, names), "unknown name " + Quoted(far));
  }
  EXPECT_EQ(UnknownName("action", "gard", names),
            R"(unknown action "gard"; did you mean "guard"?)");
}

TEST(TextTest, ComposesAccents) {
  EXPECT_EQ(Composed("e\u0301 \u1112\u1161\u11ab か\u3099"), "\u00e9 \ud55c \u304c");
  EXPECT_EQ(Composed("a\u0302\u0323"), Composed("a\u0323\u0302"));
  for (const std::string& same : {"x² ﬁ Ａ"s, "é\0é"s, "caf\xe9"s}) EXPECT_EQ(Composed(same), same);
}

TEST(TextTest, ReadsSpellingsOfBooleans) {
  for (const char* yes : {"true", "TRUE", " Yes ", "on", "Y", "1"}) EXPECT_EQ(ParseBool(yes), true);
  for (const char* no : {"false", "False", "no", "OFF", "n", "0"}) EXPECT_EQ(ParseBool(no), false);
  for (const char* other : {"", "2", "maybe", "tru"}) EXPECT_EQ(ParseBool(other), std::nullopt);
}

TEST(TextTest, ReadsSpellingsOfNumbers) {
  const std::vector<std::pair<const char*, double>> spellings = {
      {"12", 12},          {"+1.5", 1.5},          {"-.5", -0.5},       {"5.", 5},
      {"1E3", 1000},       {"1_000", 1000},        {"0x1F", 31},        {"010", 10},
      {"\u22122", -2},     {" 7\u00a0", 7},        {"0,5", 0.5},        {"0,500", 0.5},
      {"-12,25", -12.25},  {"1234,567", 1234.567}, {"1,234.5", 1234.5}, {"1.234,5", 1234.5},
      {"1,000,000", 1e6},  {"1.000.000", 1e6},     {"1 000", 1000},     {"1\u202f234,5", 1234.5},
      {"1'234.5", 1234.5}, {"1.500", 1.5},         {"１２．５", 12.5}};
  for (const auto& [text, number] : spellings) {
    EXPECT_EQ(ParseNumber(text).value_or(NAN), number) << text;
  }
  for (const char* bad :
       {"",       "-",     "--1", "+-1", "5s", "50%", "1 0",  "1, 2", "1,2,3", "1,",    ",5",
        "1,00.5", "0x1,5", "_1",  "1e",  "0x", "nan", "-inf", ".inf", "1e999", "1.2.3", "1:30"}) {
    EXPECT_FALSE(ParseNumber(bad).ok()) << bad;
  }
  EXPECT_THAT(std::string(ParseNumber("1,500").status().message()), HasSubstr("ambiguous"));
}

TEST(TextTest, FormattedNumbersReadBackExactly) {
  EXPECT_EQ(FormatNumber(100000), "100000");
  EXPECT_EQ(FormatNumber(0.1), "0.1");
  std::mt19937_64 random(1);
  for (int i = 0; i < 10000; ++i) {
    const auto number = std::bit_cast<double>(random());
    if (!std::isfinite(number)) continue;
    ASSERT_EQ(ParseNumber(FormatNumber(number)).value_or(NAN), number) << FormatNumber(number);
  }
}

}  // namespace
}  // namespace mhics
