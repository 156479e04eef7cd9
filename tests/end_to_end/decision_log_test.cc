// The decision log of a real server, through the commands and in a real browser.

#include <gmock/gmock.h>

#include <csignal>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "mhics/tests/end_to_end/ogres.h"
#include "mhics/tests/support/browser.h"
#include "mhics/tests/support/certificates.h"

namespace mhics::test {
namespace {

using nlohmann::json;
using ::testing::AllOf;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class LoggedDecisionTest : public Ogres {
 protected:
  // "ID@TIME" for each.
  Words Found(Words flags) const {
    flags.insert(flags.begin(), {"brain", "history", "--json"});
    const json answer = json::parse(Run(flags));
    Words found;
    for (const json& one : answer["decisions"]) {
      found.push_back(absl::StrCat(one["reply"]["id"].get<std::string>(), "@",
                                   one["explanation"]["time"].get<double>()));
    }
    return found;
  }
};

TEST_F(LoggedDecisionTest, FindsAndExplainsTheDeadWithNothingSwitchedOn) {
  Live("Grok");
  Live("cub-1", "clan");
  Live("cub-2", "clan");
  EXPECT_THAT(Found({"--action", "flee"}), ElementsAre("Grok@4", "cub-1@4", "cub-2@4"));
  EXPECT_THAT(Found({"clan", "--action", "combo", "--to", "2"}), ElementsAre("cub-1@2", "cub-2@2"));
  EXPECT_THAT(Found({"--shared-brain", "clan", "--last", "1"}), ElementsAre("cub-2@5"));
  EXPECT_THAT(Found({"--part", "ROK", "--archetype", "ogre", "--from", "5", "--since", "1h"}),
              ElementsAre("Grok@5"));
  EXPECT_THAT(Found({"--until", "1h"}), IsEmpty());
  EXPECT_THAT(Run({"brain", "history", "clan"}), AllOf(HasSubstr("cub-2"), HasSubstr("(died)")));
  for (const char* id : {"Grok", "cub-1"}) {
    EXPECT_THAT(Run({"brain", "explain", id}), AllOf(HasSubstr("It died at game time 5."),
                                                     HasSubstr("starts flee: outranks combo 8")));
  }
  EXPECT_THAT(Run({"brain", "history", "--action", "flea"}, 1), HasSubstr(R"(mean "flee"?)"));
  EXPECT_THAT(Run({"brain", "history", "--since", "10"}, 1), HasSubstr("such as 90s"));
}

TEST_F(LoggedDecisionTest, ADecisionStaysAsItWasMadeThroughSteeringAPatchAndADeletion) {
  Live("Grok");
  const std::string made = Run({"brain", "history", "Grok", "--at", "1", "--all"});
  Run({"brain", "set", "Grok", "--exploration", "0"});
  const std::string patch = folder_.Write(
      "patch.yaml", absl::StrReplaceAll(kOgreYaml, {{"strength: 0}", "strength: 7}"}}));
  Run({"archetype", "apply", patch});
  Run({"brain", "delete", "Grok"});
  EXPECT_EQ(Run({"brain", "history", "Grok", "--at", "1", "--all"}), made);
}

TEST_F(LoggedDecisionTest, WhatIfDecidesAgainAndChangesNothing) {
  Live("Grok");
  const std::string brain = Run({"brain", "show", "Grok", "--json"});
  const auto what_if = [&](const char* time, const char* change, int status = 0) {
    return Run({"brain", "history", "Grok", "--at", time, "--what-if", change}, status);
  };
  EXPECT_THAT(what_if("2", "health=low"), HasSubstr("starts flee"));
  EXPECT_THAT(what_if("2", "health=29.5"), HasSubstr("starts flee"));
  EXPECT_THAT(what_if("2", "health=30"), HasSubstr("starts combo 8"));
  EXPECT_THAT(what_if("2", "7.distance=1"), HasSubstr("starts combo 7"));
  EXPECT_THAT(what_if("2", "angry=no"), Not(HasSubstr("starts combo")));
  EXPECT_THAT(what_if("1", "quiet=never"), HasSubstr("starts roar"));
  EXPECT_THAT(what_if("1", "quiet=59"), Not(HasSubstr("starts roar")));
  EXPECT_THAT(what_if("4", "health=high"), HasSubstr("keeps combo 8 (step slam 8)"));
  EXPECT_THAT(what_if("2", "helth=low", 1), HasSubstr(R"(mean "health"?)"));
  EXPECT_THAT(what_if("2", "health=lwo", 1), HasSubstr("unknown value"));
  EXPECT_THAT(what_if("2", "9.distance=1", 1), HasSubstr("no target 9"));
  EXPECT_EQ(Run({"brain", "show", "Grok", "--json"}), brain);
}

TEST_F(LoggedDecisionTest, ADecisionBecomesACaseThatNoticesAChangeOfTheRules) {
  const std::string id = "a \"cub\": #1";
  Live(id, "clan");
  const std::string file = folder_.Path("case.yaml");
  Run({"brain", "case", id, archetype_, file, "--at", "2"});
  EXPECT_THAT(ReadFile(file), HasSubstr(R"(expect: [{"action":"combo","target":8}])"));
  EXPECT_EQ(RunMhics({"test", file}).exit_code, 0) << ReadFile(file);
  EXPECT_THAT(Run({"brain", "case", id, archetype_, file}, 1), HasSubstr("--overwrite"));
  EXPECT_THAT(Run({"brain", "case", id, "archetypes/soldier.yaml", file}, 1), HasSubstr("ogre"));
  folder_.Write("ogre.yaml", absl::StrReplaceAll(kOgreYaml, {{"{min:", "{max:"}}));
  EXPECT_THAT(RunMhics({"test", file}).out, HasSubstr("combo 8 is expected"));
}

class LoggedDecisionPageTest : public Ogres {
 protected:
  void TearDown() override {
    const std::string page = browser_.Evaluate("document.body.outerHTML");
    for (const char* slip : {"NaN", "undefined", "Infinity", "[object"}) {
      EXPECT_THAT(page, Not(HasSubstr(slip)));
    }
    EXPECT_THAT(browser_.faults(), IsEmpty());
  }

  void Open(const std::string& query, const std::string& until) {
    browser_.Open("about:blank");
    browser_.Await("!document.querySelector('main')");
    browser_.Open((credentials_.empty() ? "http://" : "https://") + server_.metrics_address() +
                  "/?" + query);
    browser_.AwaitText(until);
  }

  // What the page lights, and why, is the outcome that the command prints.
  void ExpectAgreement(const Words& command) {
    const Words names = browser_.Texts("#intensities .lit td:first-child");
    const Words verdicts = browser_.Texts("#intensities .lit td:last-child");
    const std::string text = Run(command);
    const size_t start = text.find("Outcome\n");
    const std::string outcome = text.substr(start, text.find("\n\n", start) + 1 - start);
    ASSERT_EQ(std::ranges::count(outcome, '\n'), 1 + std::ssize(names)) << outcome;
    for (size_t i = 0; i < names.size(); ++i) {
      EXPECT_THAT(outcome, AllOf(HasSubstr(" " + names[i].substr(0, names[i].find(" \u203a"))),
                                 HasSubstr(": " + verdicts[i] + "\n")));
    }
  }

  Browser browser_;
};

TEST_F(LoggedDecisionPageTest, AgreesWithTheCommandsAndTheGameAfterSteering) {
  // Without noise all would stroll. Some of these sit.
  json npcs = json::array();
  for (int i = 0; i < 40; ++i) {
    npcs.push_back({{"id", absl::StrCat("ogre-", i)}});
    if (i % 2 == 1) npcs.back()["shared_brain"] = "clan";
  }
  Process game(MhicsCommand({"play", archetype_, "--server", server_.address()}));
  game.Write(json{{"time", 1}, {"npcs", npcs}}.dump() + "\n");
  const json replies = json::parse(game.ReadLine().value_or("{}")).at("npcs");
  Run({"brain", "set", "--all", "--exploration", "0"});
  for (const size_t member : {0, 1}) {
    size_t i = member;
    while (replies.at(i)["actions"][0]["action"] != "sit") i += 2;
    const std::string id = absl::StrCat("ogre-", i);
    Open("npc=" + id, "it won only through the noise");
    EXPECT_THAT(browser_.Texts("#intensities .lit td:first-child"), Contains("sit"));
    EXPECT_THAT(browser_.Texts("#summary b"), Contains("sit"));
    ExpectAgreement({"brain", "explain", id});
  }
  // The log is gone with the server, and the page then lights nothing rather than the wrong action.
  server_.Restart();
  size_t own = 0;
  while (replies.at(own)["actions"][0]["action"] != "sit") own += 2;
  Open(absl::StrCat("npc=ogre-", own), "the brain has changed since. It runs sit, roar.");
  EXPECT_THAT(browser_.Texts(".flow"), IsEmpty());
}

TEST_F(LoggedDecisionPageTest, ABrainOneFrameOldHasCoveringRulesAndNoDiscoveredOne) {
  Run({"archetype", "apply", "archetypes/soldier.yaml"});
  Run({"play", "archetypes/soldier.yaml"}, 0, R"({"time": 1, "npcs": [{"id": "red"}]})");
  Open("npc=red", "Show more");
  browser_.Press("Show more");
  EXPECT_THAT(browser_.Texts("#rules .chip.covering"), Not(IsEmpty()));
  EXPECT_THAT(browser_.Texts("#rules .chip.discovered"), IsEmpty());
}

TEST_F(LoggedDecisionPageTest, FindsADeadMemberScrubsItsLifeAndAsksWhatIf) {
  Live("Cub-1", "clan");
  Open("npc=cub", "An id must be exact");
  browser_.Press("Search for it as a part of one");
  browser_.AwaitText("died");
  browser_.Press("Cub-1");
  browser_.AwaitText(
      "starts flee for pride, by your rule \u201ccoward\u201d, because health is low");
  browser_.AwaitText("It died at 0:00:05.");
  ExpectAgreement({"brain", "explain", "Cub-1"});
  browser_.Await("document.querySelector('#timeline .death') !== null");
  EXPECT_THAT(browser_.Texts("#timeline .lane"), Contains("combo \u203a slam"));
  EXPECT_THAT(browser_.Texts("#timeline .inside"), Contains("P1 \u00b7 8"));

  for (const char* time : {"At 0:00:04", "At 0:00:03", "At 0:00:02"}) {
    browser_.Press("Earlier");
    browser_.Await(absl::StrCat("paused && document.body.innerText.includes('", time, "')"));
  }
  ExpectAgreement({"brain", "history", "Cub-1", "--at", "2"});
  EXPECT_THAT(browser_.Texts("#seen .chip"), AllOf(Contains("angry true"), Contains("quiet 0")));
  Open(browser_.Evaluate("location.search.slice(1)"), "At 0:00:02");
  EXPECT_THAT(browser_.Texts("#pause, #link"), ElementsAre("Resume", "Paused"));

  browser_.Type("#supposed", "low");
  browser_.PressEnter();
  browser_.AwaitText("would have started flee");
  ExpectAgreement({"brain", "history", "Cub-1", "--at", "2", "--what-if", "health=low"});
  browser_.Press("As it was");
  browser_.AwaitText("starts combo 8");
  browser_.Press("Resume");
  browser_.AwaitText("It died at");
}

TEST_F(LoggedDecisionPageTest, AnswersWhyNotForAnyOfManyTargetsAndHoldsStill) {
  Play({{"id", "Grok"}}, 1, {"{}"});
  Open("npc=Grok", "Earlier");
  browser_.AwaitText("starts roar");
  const auto tops = [&] {
    return browser_.Evaluate(
        "['#intensities', '#seen', '#rules'].map((one) => "
        "document.querySelector(one).getBoundingClientRect().top + scrollY)");
  };
  const json before = tops();
  json npc = {{"id", "Grok"}, {"finished", {{{"action", "roar"}}}}};
  for (int id = 1; id <= 30; ++id) {
    npc["targets"].push_back({{"id", id}, {"perceptions", {{"distance", 31 - id}}}});
  }
  Play(npc, 2, {"{}"});
  browser_.AwaitText("starts combo 30");
  EXPECT_THAT(browser_.Texts("#seen td:first-child"), Contains("target 30"));
  EXPECT_THAT(browser_.Texts(".flow .when"), Contains(HasSubstr("lowest")));
  EXPECT_EQ(tops(), before);
  browser_.Type("#why-not", "Combo 29");
  EXPECT_THAT(browser_.Texts("#masked td"), ElementsAre("no authored rule matches", "combo 29"));
}

TEST_F(LoggedDecisionPageTest, TheListFollowsDeletionsAndAHungServerIsNotLive) {
  Live("Grok");
  Live("Mog");
  Open("", "Mog");
  Run({"brain", "delete", "Mog"});
  browser_.Await("!document.body.innerText.includes('Mog')");
  server_.process().Signal(SIGSTOP);
  browser_.AwaitText("The server does not answer");
  server_.process().Signal(SIGCONT);
  browser_.AwaitText("Live");
}

TEST_F(LoggedDecisionPageTest, AnArchetypesPageHasItsRolloutImitationAndDifficulty) {
  Live("Grok");
  Play({{"id", "Mog"}}, 1,
       {R"({"did": [{"action": "flee"}]})", R"({"watch": true, "outcome": "won"})"});
  Run({"rollout", "start", "Grok", "--share", "0.25"});
  Open("view=archetype&name=ogre", "Grok is being rolled out to 25% of the spawns");
  browser_.AwaitText("in 0% of 2 frames");
  browser_.AwaitText("It should win 50%. Its NPCs have won 50% of 2 encounters");
  browser_.AwaitText("pride: too early to say");
  browser_.AwaitText("This brain has run none");
}

TEST_F(LoggedDecisionPageTest, AgreesOverTls) {
  const Authority authority;
  const Authority::Issued issued = authority.Issue("brains");
  server_.set_flags({"--tls-cert-file", issued.certificate, "--tls-key-file", issued.key});
  server_.Restart();
  credentials_ = {"--server-ca-file", authority.certificate()};
  browser_.AcceptAnyCertificate();
  Live("cub", "clan");
  Open("npc=cub", "It died at");
  ExpectAgreement({"brain", "explain", "cub"});
}

}  // namespace
}  // namespace mhics::test
