// The inspector of a real server: over plain HTTP, and in a real browser.

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <httplib.h>

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/server/inspector/learning_curve.h"
#include "mhics/tests/support/browser.h"
#include "mhics/tests/support/eventually.h"
#include "mhics/tests/support/test_server.h"

namespace mhics::test {
namespace {

using nlohmann::json;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;
using ::testing::StartsWith;

constexpr const char* kMarkup = R"(</script><img id=x src=x onerror=alert(1)>&amp;"+%41#?)";

constexpr const char* kReadToken = "read+0123456789/abcdef==";
constexpr const char* kGameToken = "game+0123456789/abcdef==";

constexpr const char* kGuardYaml = R"(name: guard
resources: [legs]
perceptions: {alarm: bool}
actions:
  patrol: {uses: [legs]}
  charge: {uses: [legs]}
  nap: {uses: [legs], never: [{alarm: true}]}
motivations:
  duty:
    signal: need
    rules:
      - {when: {alarm: false}, do: patrol, name: 'MARKUP'}
      - {when: {alarm: true}, do: charge}
learning: {mode: frozen}
)";

class InspectorTest : public ::testing::Test {
 protected:
  std::string WriteArchetypes() const {
    folder_.Write("soldier.yaml",
                  ReadFile("archetypes/soldier.yaml") + "learning: {control_group: 0.5}\n");
    folder_.Write("guard.yaml", absl::StrReplaceAll(kGuardYaml, {{"MARKUP", kMarkup}}));
    return folder_.Path("");
  }

  // One frame for each guard. `more` adds to every NPC's entry.
  void Play(const std::vector<std::string>& ids, double time, bool alarm = false,
            const json& more = json::object()) const {
    json frame = {{"time", time}};
    for (const std::string& id : ids) {
      json npc = {{"id", id}, {"archetype", "guard"}, {"perceptions", {{"alarm", alarm}}}};
      npc["motivations"]["duty"]["need"] = alarm ? 0.75 : 0.25;
      npc.update(more);
      frame["npcs"].push_back(npc);
    }
    const Outcome outcome =
        RunMhics({"play", folder_.Path(""), "--server", server_.address()}, frame.dump() + "\n");
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
  }

  Outcome Run(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--server", server_.address()});
    return RunMhics(arguments);
  }

  std::string Url(const std::string& path = "/") const {
    return "http://" + server_.metrics_address() + path;
  }

  httplib::Client Client() const {
    httplib::Client client(Url(""));
    client.set_read_timeout(kPatience);
    return client;
  }

  httplib::Response Get(const std::string& path, const httplib::Headers& headers = {}) const {
    const httplib::Result result = Client().Get(path, headers);
    return result ? *result : httplib::Response();
  }

  void RequireTokens() {
    server_.set_flags({"--read-token-file", tokens_.Write("read", kReadToken), "--game-token-file",
                       tokens_.Write("game", kGameToken), "--inspector-host", "brains.example"});
    server_.Restart();
  }

  const TempDir tokens_;
  const TempDir folder_;
  TestServer server_{WriteArchetypes()};
};

TEST_F(InspectorTest, IsAnnouncedAndGuarded) {
  EXPECT_THAT(server_.process().err(), HasSubstr("inspector at " + Url() + "\n"));
  const httplib::Response page = Get("/");
  EXPECT_EQ(page.status, 200);
  EXPECT_THAT(page.get_header_value("Content-Security-Policy"), StartsWith("default-src 'none';"));
  EXPECT_EQ(page.get_header_value("X-Content-Type-Options"), "nosniff");
  EXPECT_EQ(page.get_header_value("Cross-Origin-Resource-Policy"), "same-origin");
  EXPECT_EQ(Client().Delete("/api/npc?id=a")->status, 405);
  for (const char* path : {"/page.js", "/../CMakeLists.txt", "/api/", "/api/npc?id=nobody"}) {
    EXPECT_EQ(Get(path).status, 404) << path;
  }
  for (const char* path : {"/api/npc", "/api/npc?id=%ff", "/api/brains?archetype=%ff"}) {
    EXPECT_EQ(Get(path).status, 400) << path;
    EXPECT_TRUE(json::parse(Get(path).body).at("error").is_string()) << path;
  }
  EXPECT_EQ(Get("/api/overview", {{"Host", "localhost:9"}}).status, 200);
  for (const char* host : {"game.example", "localhost.game.example:80", "127.0.0.1.game.example"}) {
    EXPECT_EQ(Get("/", {{"Host", host}}).status, 403) << host;
    EXPECT_EQ(Get("/api/brains", {{"Host", host}}).status, 403) << host;
    EXPECT_EQ(Get("/metrics", {{"Host", host}}).status, 403) << host;
  }
  EXPECT_EQ(Get("/metrics", {{"Host", "192.0.2.7:7412"}}).status, 200);
}

TEST_F(InspectorTest, ItsDataAndTheMetricsNeedAReadToken) {
  RequireTokens();
  const auto bearer = [](const char* token, const char* host = "localhost") {
    return httplib::Headers{{"Authorization", absl::StrCat("bearer ", token)}, {"Host", host}};
  };
  EXPECT_EQ(Get("/").status, 200);
  for (const char* path : {"/metrics", "/api/overview", "/api/brains"}) {
    EXPECT_EQ(Get(path).status, 401) << path;
    EXPECT_EQ(Get(path, bearer("wrong")).status, 401) << path;
    EXPECT_EQ(Get(path, bearer(kGameToken)).status, 403) << path;
    EXPECT_EQ(Get(path, bearer(kReadToken)).status, 200) << path;
  }
  EXPECT_EQ(Get("/api/npc?id=nobody").get_header_value("WWW-Authenticate"), "Bearer");
  EXPECT_EQ(Get("/api/brains", bearer(kReadToken, "brains.example:443")).status, 200);
  EXPECT_EQ(Get("/api/brains", bearer(kReadToken, "game.example")).status, 403);
  EXPECT_EQ(Get("/metrics", bearer(kReadToken, "game.example")).status, 200);
  EXPECT_THAT(Get("/metrics", bearer(kReadToken)).body, HasSubstr("access_refusals_total 10\n"));
  EXPECT_THAT(server_.Stop().err, Not(HasSubstr("0123456789")));
}

TEST_F(InspectorTest, ARequestIsBoundedAndRangesAreIgnored) {
  httplib::Headers many;
  for (int i = 0; i < 10; ++i) many.emplace("Padding", std::string(4000, 'x'));
  EXPECT_NE(Get("/", many).status, 200);
  std::string ranges = "bytes=0-";
  while (ranges.size() < 8000) ranges += ",0-";
  EXPECT_EQ(Get("/", {{"Range", ranges}}).body, ReadFile("server/inspector/page/index.html"));
}

TEST_F(InspectorTest, CanBeSwitchedOff) {
  server_.set_flags({"--no-inspector"});
  server_.Restart();
  EXPECT_THAT(server_.process().err(), Not(HasSubstr("inspector at")));
  EXPECT_EQ(Get("/").status, 404);
  EXPECT_EQ(Get("/api/brains").status, 404);
  EXPECT_EQ(Get("/metrics").status, 200);
}

TEST_F(InspectorTest, LookingLeavesAStoredBrainOnDisk) {
  Play({"anna"}, 1);
  server_.Restart();
  const json npc = json::parse(Get("/api/npc?id=anna").body);
  EXPECT_EQ(npc["decision"]["options"][0]["action"]["action"], "patrol");
  EXPECT_EQ(json::parse(Get("/api/brains").body)["brains"][0]["resident"], false);
  EXPECT_EQ(json::parse(Get("/api/overview").body)["brains"]["resident"], 0);
}

TEST_F(InspectorTest, TheArenaSlowsDownToBeWatched) {
  ASSERT_EQ(Run({"arena", "--hours", "0.01", "--speed", "1000"}).exit_code, 0);
  // This match takes an hour, so one that is ten times as long and starts later overtakes it.
  Process slow(MhicsCommand({"arena", "--hours", "0.01", "--speed", "0.01", "--id-prefix", "slow",
                             "--server", server_.address()}));
  ASSERT_TRUE(Eventually(
      [&] { return Get("/api/brains?prefix=slow").body.find("slow") != std::string::npos; }));
  ASSERT_EQ(Run({"arena", "--hours", "0.1", "--id-prefix", "fast"}).exit_code, 0);
  EXPECT_TRUE(slow.Running());
  for (const char* speed : {"0", "nan"}) {
    EXPECT_THAT(Run({"arena", "--speed", speed}).err, HasSubstr("--speed must be"));
  }
}

TEST(LearningCurveTest, StaysSmallAndCoversAllOfPlayAtAnySpeed) {
  inspector::LearningCurve curve;
  double played = 0;
  curve.Add({});
  for (const double step : {0.4, 3000.0, 0.0, 0.4}) {
    for (int sample = 0; sample < 5000; ++sample) {
      played += step;
      curve.Add({.played = played, .seconds = played, .reward = 2 * played});
      ASSERT_LE(curve.points().size(), inspector::LearningCurve::kMaxPoints);
    }
    const auto& points = curve.points();
    EXPECT_EQ(points.front().played, 0);
    EXPECT_EQ(points.back().reward, 2 * played);
    for (size_t i = 1; i < points.size(); ++i) {
      EXPECT_LT(points[i].played - points[i - 1].played, played / 40);
    }
  }
}

class InspectorPageTest : public InspectorTest {
 protected:
  void TearDown() override {
    const std::string page = browser_.Evaluate("document.body.outerHTML");
    for (const char* slip : {"NaN", "undefined", "Infinity", "[object"}) {
      EXPECT_THAT(page, Not(HasSubstr(slip)));
    }
    EXPECT_THAT(browser_.faults(), IsEmpty());
    EXPECT_THAT(browser_.requests(), Contains(Url("/start.js")));
    EXPECT_THAT(browser_.requests(), Each(StartsWith(Url())));
  }

  void AwaitCount(const std::string& selector, int count) {
    browser_.Await(absl::StrCat("document.querySelectorAll('", selector, "').length === ", count));
  }

  Browser browser_;
};

TEST_F(InspectorPageTest, SearchesInPagesAndKeepsMarkupAsText) {
  browser_.Open(Url());
  browser_.AwaitText("No brains yet");
  std::vector<std::string> ids = {kMarkup};
  for (int i = 100; i < 125; ++i) ids.push_back(absl::StrCat("gate-", i));
  Play(ids, 1);
  AwaitCount("#brains a", 20);

  browser_.Type("input[type=search]", "gate");
  browser_.AwaitText("gate-119");
  browser_.Press("Next");
  AwaitCount("#brains a", 5);
  EXPECT_EQ(browser_.Texts("#brains a").front(), "gate-120");
  browser_.Press("gate-121");
  browser_.AwaitText("The four levels");
  browser_.Evaluate("history.back()");
  AwaitCount("#brains a", 5);
  browser_.Open(Url("/?prefix=gate&archetype=soldier"));
  browser_.AwaitText("No brain matches");

  browser_.Open(Url("/?prefix=%3C"));
  AwaitCount("#brains a", 1);
  browser_.Press(kMarkup);
  browser_.AwaitText("The four levels");
  EXPECT_THAT(browser_.Texts("h1"), ElementsAre(kMarkup));
  EXPECT_THAT(browser_.Texts("#rules .name"), ElementsAre(kMarkup));
  EXPECT_THAT(browser_.Texts(".flow .when"), Contains(StartsWith("</script><img id=x")));
  EXPECT_THAT(browser_.Texts("#x"), IsEmpty());
}

TEST_F(InspectorPageTest, FollowsAnNpcLiveUntilPausedOrTheServerGoes) {
  browser_.Open(Url("/?npc=anna"));
  browser_.AwaitText("No such NPC");
  Play({"anna"}, 1);
  browser_.AwaitText("0:00:01");
  EXPECT_THAT(browser_.Texts("#intensities .lit td:first-child"), ElementsAre("patrol"));

  browser_.Press("Pause");
  browser_.AwaitText("Paused");
  Play({"anna"}, 2, /*alarm=*/true);
  browser_.Evaluate("setTimeout(() => window.waited = true, 3 * POLL_MS)");
  browser_.Await("window.waited");
  EXPECT_THAT(browser_.Texts("#intensities .lit td:first-child"), ElementsAre("patrol"));

  browser_.Press("Resume");
  browser_.AwaitText("never when alarm is true");
  EXPECT_THAT(browser_.Texts("#intensities .lit td:first-child"), ElementsAre("charge"));
  EXPECT_THAT(browser_.Texts("#rules tr:has(.on) td:first-child"),
              ElementsAre("if alarm is true then charge"));
  EXPECT_EQ(browser_.Evaluate("document.querySelector('#motivations polyline').points.length"), 2);
  browser_.Type("input[type=search]", "PATROL");
  browser_.AwaitText("1 of 1 rules");

  server_.Stop();
  browser_.AwaitText("The server does not answer");
}

TEST_F(InspectorPageTest, ShowsPrioritiesStepsAndMemory) {
  folder_.Write("guard.yaml", R"(name: guard
resources: [legs]
perceptions: {alarm: bool}
memory: {tired: bool}
actions:
  patrol: {uses: [legs]}
  shout: {uses: [legs]}
  charge: {uses: [legs], sets: {tired: true}}
  nap: {uses: [legs], requires: {tired: true}}
  rush: {steps: [shout, charge]}
  rest: {steps: [nap]}
motivations:
  duty:
    signal: need
    rules: [{do: patrol}, {do: nap}, {do: rest}, {when: {alarm: true}, do: rush, priority: 2}]
learning: {mode: frozen}
)");
  server_.Restart();
  Play({"anna"}, 1, /*alarm=*/true);
  Play({"anna"}, 2, /*alarm=*/false, {{"finished", {{{"action", "shout"}}}}});
  browser_.Open(Url("/?npc=anna"));
  browser_.AwaitText("requires that tired is true");
  const std::vector<std::string> cells = browser_.Texts("#intensities td");
  ASSERT_THAT(cells, SizeIs(16));
  EXPECT_THAT((std::vector{cells[0], cells[1], cells[7], cells[8], cells[15]}),
              ElementsAre("rush \u203a charge", "2", "outranks patrol by priority, 2 to 0",
                          "patrol", "lost to rush by priority, 0 to 2"));
  EXPECT_THAT(browser_.Texts("#masked td:first-child"),
              ElementsAre("no authored rule matches", "runs as a step, not by itself",
                          "requires that tired is true", "its first step, nap, cannot start"));
  browser_.AwaitText("memory, timers");
}

TEST_F(InspectorPageTest, AsksForATokenAndKeepsItOutOfAddresses) {
  Play({"anna"}, 1);
  RequireTokens();
  const auto sign_in = [this](const std::string& token, const char* then) {
    browser_.Type("#token", token);
    browser_.PressEnter();
    browser_.AwaitText(then);
  };
  browser_.Open(Url());
  browser_.AwaitText("needs a read token");
  sign_in("wrong", "does not know that token");
  sign_in(kGameToken, "That is a game token");
  sign_in(absl::StrCat(" ", kReadToken, " # Zoë"), "anna");
  browser_.Press("anna");
  browser_.AwaitText("The four levels");
  browser_.Press("Sign out");
  browser_.AwaitText("needs a read token");
  EXPECT_THAT(browser_.requests(), Each(Not(HasSubstr("0123456789"))));
}

TEST_F(InspectorPageTest, ShowsAMemberAndItsSharedBrain) {
  Play({"pup"}, 1, /*alarm=*/true, {{"shared_brain", "pack"}});
  browser_.Open(Url());
  browser_.AwaitText("pack");
  // A member lasts as long as its stream.
  Process game(MhicsCommand({"play", folder_.Path(""), "--server", server_.address()}));
  game.Write(R"({"time": 5, "npcs": [{"id": "cub", "archetype": "guard", "shared_brain": "pack"}]})"
             "\n");
  ASSERT_TRUE(game.ReadLine());
  browser_.Type("header input", "cub");
  browser_.PressEnter();
  browser_.AwaitText("member of pack");
  browser_.Press("pack");
  browser_.AwaitText("No frame yet");
  EXPECT_THAT(browser_.Texts("#rules td:first-child"), SizeIs(2));
}

TEST_F(InspectorPageTest, ANeedsCurveIsItsLevelAndSaysThatItFell) {
  browser_.Open(Url());
  Process game(MhicsCommand({"play", folder_.Path(""), "--server", server_.address()}));
  for (int minute = 0; minute <= 20; ++minute) {
    json npc = {{"id", "anna"}, {"archetype", "guard"}};
    npc["motivations"]["duty"]["need"] = minute <= 10 ? 0.75 : 0.25;
    game.Write(json{{"time", 60 * minute}, {"npcs", {npc}}}.dump() + "\n");
    ASSERT_TRUE(game.ReadLine());
    ASSERT_EQ(Get("/api/overview").status, 200);  // It takes a sample.
  }
  browser_.AwaitText("Better than in the first quarter: 0.75 then, 0.25 now");
}

TEST_F(InspectorPageTest, DrawsAMatchsCurvesAndASoldiersDecision) {
  const Outcome match = Run({"arena", "--hours", "0.5", "--seeds", "2", "--id-prefix", "s"});
  ASSERT_EQ(match.exit_code, 0) << match.err;
  browser_.Open(Url());
  browser_.AwaitText("learning against control");
  EXPECT_THAT(browser_.Texts(".curves polyline"), SizeIs(3 * 2));

  int living = 0;
  for (const char* id : {"s-1-0", "s-1-1", "s-1-2", "s-1-3"}) {
    browser_.Open(Url("/?npc=") + id);
    browser_.Await(absl::StrCat("document.title.startsWith('", id, "')"));
    browser_.AwaitText("The four levels");
    EXPECT_THAT(browser_.Texts(".flow .stage"), SizeIs(4));
    EXPECT_THAT(browser_.Texts("#motivations polyline"), SizeIs(3));
    if (browser_.Texts(".square").empty()) {
      browser_.AwaitText("There was no candidate");  // Nothing is available to a dead soldier.
      continue;
    }
    ++living;
    EXPECT_THAT(browser_.Texts(".flow .wire.lit"), Not(IsEmpty()));
    const json square = browser_.Evaluate(
        "['width', 'height'].map((side) => document.querySelector('.square')[side].baseVal.value)");
    EXPECT_NEAR(square.at(0), square.at(1), 1);
    EXPECT_EQ(browser_.Evaluate(R"(
        [...document.querySelectorAll('.named')].map((one) => one.getBBox()).filter((box) =>
            [...document.querySelectorAll('.point')].some(({cx, cy}) =>
                cx.baseVal.value > box.x && cx.baseVal.value < box.x + box.width &&
                cy.baseVal.value > box.y && cy.baseVal.value < box.y + box.height)).length)"),
              0);
    const bool control = browser_.Texts("#summary")[0].find("control group") != std::string::npos;
    EXPECT_THAT(browser_.Texts("h1 + .chips .chip"),
                Contains(control ? "mode frozen" : "mode discover"));
  }
  EXPECT_GT(living, 0);
}

}  // namespace
}  // namespace mhics::test
