// The real program on files past its limits, under a cap on memory and on processor time.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

using ::testing::HasSubstr;

// ASan reserves terabytes of address space, so there it watches the resident size itself.
#ifdef __SANITIZE_ADDRESS__
constexpr const char* kCaps =
    "export ASAN_OPTIONS=hard_rss_limit_mb=1500:quarantine_size_mb=16; ulimit -t 60";
#else
constexpr const char* kCaps = "ulimit -v 786432; ulimit -t 10";
#endif

constexpr const char* kSmallest = "name: a\nactions: {w: }\nmotivations: {m: {signal: need}}\n";

Outcome RunCapped(const std::vector<std::string>& arguments, std::string_view input = "") {
  std::vector<std::string> command = {"/bin/sh", "-ec", absl::StrCat(kCaps, R"(; exec "$@")"),
                                      "sh"};
  for (const std::string& word : MhicsCommand(arguments)) command.push_back(word);
  Process process(command);
  process.Write(input);
  return process.Wait();
}

void ExpectRefusal(const std::vector<std::string>& arguments, const std::string& cause,
                   std::string_view input = "") {
  const Outcome outcome = RunCapped(arguments, input);
  EXPECT_EQ(outcome.exit_code, 1) << cause;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

std::string Repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

// "PREFIX0SUFFIX", "PREFIX1SUFFIX" and so on.
std::string Numbered(const std::string& prefix, const std::string& suffix, int count) {
  std::string all;
  for (int i = 0; i < count; ++i) absl::StrAppend(&all, prefix, i, suffix);
  return all;
}

TEST(FileLimitsTest, AnArchetypePastALimitIsRefusedWithinTheCaps) {
  TempDir folder;
  const auto check = [&](const std::string& text, const std::string& cause) {
    ExpectRefusal({"check", folder.Write("a.yaml", text)}, cause);
  };
  const std::string huge = folder.Write("huge.yaml", kSmallest);
  std::filesystem::resize_file(huge, uint64_t{8} << 30);
  ExpectRefusal({"check", huge}, "larger than 4 MiB; --max-file-size");
  ExpectRefusal({"check", "/dev/zero"}, "larger than 4 MiB");

  check(Repeated("[", 900'000), "a.yaml:1:33: nested more than 32 levels deep; --max-nesting");
  check(Repeated("- ", 2'000'000), "a.yaml:1:65: nested more than 32");
  check("[" + Repeated("a,", 2'000'000), "more than 500000 keys and values");
  std::string laughs = "a0: &a0 [x, x]\n";
  for (int i = 1; i < 100; ++i) {
    absl::StrAppend(&laughs, "a", i, ": &a", i, " [*a", i - 1, ", *a", i - 1, "]\n");
  }
  check(laughs, "copy of its anchor; --max-file-nodes");

  // 30 kB, and within every limit on a count, but its matcher would take two gigabytes.
  check(absl::StrCat("name: a\nactions: {w: }\nperceptions:\n  p: &v [", Numbered("v", ", ", 255),
                     "]\n", Numbered("  p", ": *v\n", 1000),
                     "motivations:\n  m: &m {signal: need, rules: [&r {do: w}",
                     Repeated(", *r", 4000), "]}\n", Numbered("  m", ": *m\n", 16)),
        "255255 values of perceptions times 68017 rules");
}

TEST(FileLimitsTest, EndlessWarningsAreCutShort) {
  TempDir folder;
  const std::string file = folder.Write(
      "a.yaml", absl::StrCat("{name: a, actions: {w: {never: [{}]}},", Repeated(" ", 1'000'000),
                             "motivations: {m: &m {signal: need, rules: [&r {do: w}",
                             Repeated(", *r", 3999), "]}", Numbered(", m", ": *m", 9), "}}"));
  const Outcome outcome = RunCapped({"check", file});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.err, HasSubstr("warning: 39901 more"));
}

TEST(FileLimitsTest, AFramePastALimitIsRefusedWithinTheCaps) {
  TempDir folder;
  const std::string file = folder.Write("a.yaml", kSmallest);
  ExpectRefusal({"play", file}, "nested more than 32", Repeated("[", 1'000'000));
  ExpectRefusal({"play", file, "--max-line-size=1MiB"}, "131072 JSON values; --max-line-size",
                "[" + Repeated("0,", 500'000));
  ExpectRefusal({"play", file, "--max-line-size=10"}, "limit of 10 bytes", R"({"time": 100})");
}

TEST(FileLimitsTest, EachLimitCanBeRaisedAndLowered) {
  TempDir folder;
  const std::string large = folder.Write("large.yaml", kSmallest + Repeated(" ", 4 << 20));
  ExpectRefusal({"check", large}, "larger than 4 MiB");
  EXPECT_EQ(RunCapped({"check", large, "--max-file-size=5MiB"}).exit_code, 0);

  const std::string file = folder.Write("a.yaml", kSmallest);
  EXPECT_EQ(RunCapped({"check", file, "--max-nesting=3", "--max-file-nodes=13"}).exit_code, 0);
  ExpectRefusal({"check", file, "--max-nesting=2"}, "a.yaml:3:18: nested more than 2");
  ExpectRefusal({"check", file, "--max-file-nodes=12"}, "more than 12 keys and values");
  ExpectRefusal({"check", folder.Write("deep.yaml", Repeated("- ", 1000)), "--max-nesting=200"},
                "nested more than 200");
  for (const char* flag : {"--max-nesting=0", "--max-nesting=201", "--max-file-size=-1"}) {
    EXPECT_EQ(RunCapped({"check", file, flag}).exit_code, 2) << flag;
  }

  TestServer server(file);
  const std::vector<std::vector<std::string>> commands = {
      {"play", file},
      {"serve", "--archetypes", file, "--data", folder.Path("data"), "--listen=127.0.0.1:0",
       "--metrics=127.0.0.1:0"},
      {"archetype", "apply", file, "--server", server.address()},
      {"arena", "--archetype", file}};
  for (std::vector<std::string> command : commands) {
    command.emplace_back("--max-file-size=20");
    ExpectRefusal(command, "larger than 20 bytes");
  }
}

}  // namespace
}  // namespace mhics::test
