// The reports of `mhics arena`, opened in a real browser.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "mhics/tests/support/browser.h"
#include "mhics/tests/support/process.h"
#include "mhics/tests/support/temp_dir.h"

namespace mhics::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Arguments = std::vector<std::string>;

constexpr const char* kMarkupName = "</script><img src=x><!--/*SCRIPT*/&amp;";
constexpr const char* kMarkupAsText = "&lt;/script&gt;&lt;img src=x&gt;&lt;!--/*SCRIPT*/&amp;amp;";

// The least that another game must write.
constexpr const char* kLeastResults = R"({"version": 1, "task": "TASK", "hours": 2, "contenders": [
    {"learner": "mine", "seeds": [{"last_quarter": {"score": 3}, "curve": [[1, 0], [2, 3]]}]}]})";

// Works every control once, as a reader would, and notes how far the replay has played.
constexpr const char* kReader = R"(<script>
  const press = (name) =>
      [...document.querySelectorAll('button')].find((one) => one.textContent === name).click();
  const frames = [];
  window.requestAnimationFrame = (step) => frames.push(step);
  for (const name of ['paper tune', 'Bot 2', 'early', '8\u00d7', 'Play']) press(name);
  const slider = document.querySelector('input');
  slider.value = 60;
  slider.dispatchEvent(new Event('input'));
  for (let frame = 1; frame <= 11; ++frame) frames.pop()(100 * frame);
  press('Pause');
  const figure = document.querySelector('select');
  figure.value = 'captures';
  figure.dispatchEvent(new Event('change'));
</script></body>)";

std::string ArenaOutput(Arguments arguments) {
  arguments.insert(arguments.begin(), "arena");
  const Outcome outcome = RunMhics(arguments);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  return outcome.out;
}

size_t Count(const std::string& text, const std::string& part) {
  return std::vector<std::string>(absl::StrSplit(text, part)).size() - 1;
}

class ArenaReportTest : public ::testing::Test {
 protected:
  // What the page's scripts have drawn.
  std::string Drawn(const std::string& page) const {
    Arguments command = ChromiumCommand(folder_.Path("browser"));
    command.insert(command.end(), {"--enable-logging=stderr", "--dump-dom", "file://" + page});
    const Outcome outcome = Process(command).Wait();
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr(":CONSOLE")));
    std::string drawn = outcome.out.substr(0, outcome.out.find("</main>"));
    EXPECT_THAT(drawn, HasSubstr(R"(<div id="faults" role="alert"></div>)"));
    for (const char* slip : {"NaN", "undefined", "[object", "<img"}) {
      EXPECT_EQ(Count(drawn, slip), 0) << slip;
    }
    return drawn;
  }

  const TempDir folder_;
  const std::string saved_ = folder_.Path("saved.json");
  const std::string page_ = folder_.Path("report.html");
  const std::string curve_ = folder_.Path("curve.svg");
};

TEST_F(ArenaReportTest, DrawsPlotsAndAReplayAndKeepsNamesAsText) {
  const std::string soldier =
      folder_.Write("soldier.yaml",
                    absl::StrReplaceAll(
                        ReadFile("archetypes/soldier.yaml"),
                        {{"do: shoot}", std::string("do: shoot, name: '") + kMarkupName + "'}"}}));
  ArenaOutput({"--archetype", soldier, "--learner", "paper", "--mode", "frozen,tune", "--hours",
               "0.1", "--seeds", "2", "--report", page_});
  const std::string drawn = Drawn(
      folder_.Write("read.html", absl::StrReplaceAll(ReadFile(page_), {{"</body>", kReader}})));
  for (const char* heading : {"Scores", "Learning curve", "Replay", "Motivational Intensity",
                              "Roles", "Eval by rule", "Rules"}) {
    EXPECT_EQ(Count(drawn, std::string("<h2>") + heading + "</h2>"), 1) << heading;
  }
  EXPECT_EQ(Count(drawn, "<polyline"), 2 + 3);  // Contenders, and motivations.
  EXPECT_EQ(Count(drawn, R"(class="ring")"), 3);
  EXPECT_EQ(Count(drawn, R"(class="actor")"), 8);
  EXPECT_EQ(Count(drawn, "0:01:08"), 1);  // A second at eight times the speed, from one minute.
  EXPECT_EQ(Count(drawn, "tie: survival"), 1);
  EXPECT_GT(Count(drawn, kMarkupAsText), 0);
}

TEST_F(ArenaReportTest, ComparesContendersOnlyUnderTheScoreAndNamesCoveringRules) {
  ArenaOutput({"--mode", "frozen,discover", "--hours", "0.01", "--seeds", "2", "--report", page_});
  const std::string drawn = Drawn(page_);
  EXPECT_EQ(Count(drawn, "Contenders compared by score"), 1);
  const std::string choose = R"(<script>
    const figure = document.querySelector('select');
    figure.value = 'captures';
    figure.dispatchEvent(new Event('change'));
    [...document.querySelectorAll('button')].filter((one) => /discover/.test(one.textContent))
        .forEach((one) => one.click());
  </script></body>)";
  const std::string captures = Drawn(
      folder_.Write("read.html", absl::StrReplaceAll(ReadFile(page_), {{"</body>", choose}})));
  EXPECT_EQ(Count(captures, "Contenders compared"), 0);
  EXPECT_GT(Count(captures, ">covering<"), 0);
  EXPECT_EQ(Count(captures, ">discovered<"), 0);  // Discovery takes longer than 36 seconds.
}

TEST_F(ArenaReportTest, ShowsAnotherGamesResults) {
  folder_.Write("saved.json",
                "\xEF\xBB\xBF" + absl::StrReplaceAll(kLeastResults, {{"TASK", kMarkupName}}));
  ArenaOutput({"--from", saved_, "--report", page_, "--curve", curve_});
  const std::string drawn = Drawn(page_);
  EXPECT_EQ(Count(drawn, "<polyline"), 1);
  EXPECT_EQ(Count(drawn, kMarkupAsText), 1);
  EXPECT_THAT(ReadFile(curve_), HasSubstr(kMarkupAsText));
  EXPECT_THAT(ReadFile(curve_), HasSubstr("M333.0,280.0 610.0,56.0"));  // From foot to top.
}

TEST_F(ArenaReportTest, TestsAnotherGamesSeedsInPairs) {
  const auto contender = [](const char* name, const std::vector<std::pair<int, int>>& scores) {
    nlohmann::json json = {{"learner", name}};
    for (const auto& [seed, score] : scores) {
      json["seeds"].push_back(
          {{"seed", seed}, {"last_quarter", {{"score", score}}}, {"curve", {{1, score}}}});
    }
    return json;
  };
  nlohmann::json results = nlohmann::json::parse(kLeastResults);
  results["opponent"] = "stock";
  results["contenders"] = {contender("old", {{1, -10}, {2, 20}, {3, -30}}),
                           contender("new", {{4, 90}, {3, -29}, {2, 22}, {1, -7}})};
  folder_.Write("saved.json", results.dump());
  ArenaOutput({"--from", saved_, "--report", page_});
  const std::string drawn = Drawn(page_);
  EXPECT_THAT(drawn, HasSubstr("W = 6, p = 0.25"));   // Three pairs, all won.
  EXPECT_THAT(drawn, HasSubstr("W = 2, p = 0.875"));  // "new" against a draw.
}

TEST_F(ArenaReportTest, ThePapersExperimentsAreReportedAgainFromTheirResults) {
  const Arguments paper = {"paper", "--hours",      "0.01", "--seeds",
                           "2",     "--first-seed", "010",  "--json"};
  Arguments reporting = paper;
  reporting.insert(reporting.end(), {"--save", saved_, "--report", page_, "--curve", curve_});
  const std::string printed = ArenaOutput(reporting);
  EXPECT_TRUE(printed == ArenaOutput(paper)) << "watching changed a match";

  const nlohmann::json experiments = nlohmann::json::parse(printed)["experiments"];
  ASSERT_EQ(experiments.size(), 4);
  EXPECT_EQ(experiments[0]["setting"], "1 motivation");
  EXPECT_EQ(experiments[3]["opponent"], "novice");
  EXPECT_EQ(experiments[3]["contenders"].size(), 9);
  EXPECT_EQ(experiments[3]["comparisons"].size(), 9);  // Three for each learner.
  EXPECT_EQ(experiments[3]["contenders"][8]["seeds"][0]["seed"], 10);
  EXPECT_EQ(experiments[3]["contenders"][8]["seeds"][0]["brains"][0]["motivations"].size(), 3);

  ArenaOutput({"--from", saved_, "--report", folder_.Path("again.html"), "--curve",
               folder_.Path("again.svg")});
  EXPECT_TRUE(ReadFile(page_) == ReadFile(folder_.Path("again.html")));
  EXPECT_TRUE(ReadFile(curve_) == ReadFile(folder_.Path("again.svg")));
}

TEST_F(ArenaReportTest, RefusesWhatIsNotResultsAndLosesNothing) {
  const auto changed = [](const char* from, const char* to) {
    return absl::StrReplaceAll(kLeastResults, {{from, to}});
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "saved.json does not hold the arena's results"},
      {std::string(100000, '['), "nested too deeply"},
      {changed("\"version\": 1", "\"version\": 2"), "of version 2"},
      {changed("[2, 3]", "[2]"), "\"curve\" must be a list of [hour, score]"},
      {changed("\"mine\"", "7"), "\"learner\" must be text"}};
  folder_.Write("report.html", "earlier");
  for (const auto& [text, message] : cases) {
    folder_.Write("saved.json", text);
    const Outcome outcome =
        RunMhics({"arena", "--from", saved_, "--report", page_, "--curve", curve_});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(ReadFile(page_), "earlier");
  EXPECT_FALSE(std::filesystem::exists(curve_));
  EXPECT_THAT(RunMhics({"arena", "--from", saved_, "--report", saved_}).err,
              HasSubstr("named twice"));
}

}  // namespace
}  // namespace mhics::test
