"""`mhics test` and the explanations that it prints, starting from the files that the docs give."""

import json
import re
import subprocess
import unittest
from pathlib import Path

from serving import MHICS, PATIENCE, ProgramTest, code_blocks

PAGES = ["docs/behaviour-trees.md", "docs/testing.md"]
COIN = """name: coin
resources: [hand]
perceptions: {lit: bool}
actions: {heads: {uses: [hand]}, tails: {uses: [hand]}}
motivations:
  luck:
    signal: score
    rules: [{when: {lit: true}, do: heads}, {when: {lit: true}, do: tails}]
learning: {horizon: 1}
"""
NEAR = "targets: [{id: 7, perceptions: {distance: 1, hp: 9}}]"


class AuthoringTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "archetypes/tests").mkdir(parents=True)
        self.write("archetypes/coin.yaml", COIN)
        for page in PAGES:
            for file, text in re.findall(r"(?s)ave this as `(\S+)`:\n\n```yaml\n(.*?)```",
                                         Path(page).read_text("utf-8")):
                self.write(file, text)

    def write(self, file: str, text: str) -> None:
        (self.folder / file).write_text(text, "utf-8")

    def mhics(self, *arguments: str, status: int) -> str:
        done = subprocess.run([MHICS, *arguments], cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, encoding="utf-8", timeout=PATIENCE,
                              check=False)
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout

    def run_case(self, archetype: str, case: str, *flags: str, status: int) -> str:
        self.write("t.yaml", f"archetype: archetypes/{archetype}.yaml\ncases:\n  one: {case}\n")
        return self.mhics("test", "t.yaml", *flags, status=status)


class TestCommand(AuthoringTest):
    def test_the_pages_show_what_it_prints(self) -> None:
        self.assertNotIn("warning", self.mhics("check", "archetypes", status=0))
        output = self.mhics("test", "archetypes/tests/", status=1)
        for page in PAGES:
            [shown] = code_blocks(page, "console")
            for line in shown.splitlines()[1:]:
                self.assertIn(line, output.splitlines())
        self.mhics("test", "archetypes/tests/ogre.yaml", status=0)

    def test_what_noise_sometimes_picks_fails_unless_a_share_allows_it(self) -> None:
        lit = "perceptions: {lit: yes}"
        output = self.run_case("coin", f"{{{lit}, forbid: tails}}", status=1)
        self.assertRegex(output, r"failed in [45]\d\d of 1000 runs: tails is forbidden")
        self.assertIn("starts tails: beat heads", output)
        self.assertEqual(output, self.mhics("test", "t.yaml", status=1))
        self.run_case("coin", f"{{{lit}, expect: heads, share: 0.4}}", status=0)
        self.assertIn("of 200 runs, and a share of 0.7 must pass", self.run_case(
            "coin", f"{{{lit}, expect: heads, share: 0.7}}", "--runs", "200", status=1))

    def test_each_kind_of_check_can_pass_and_fail(self) -> None:
        two = "targets: [{id: 7, perceptions: {distance: 1}}, {id: 8}]"
        for archetype, situation, running, absent in [
                ("coin", "perceptions: {lit: false}", "idle", "heads"),
                ("coin", "perceptions: {lit: true}, unavailable: tails", "heads", "idle"),
                ("ogre", two, "{action: combo, target: 7}", "{action: combo, target: 8}"),
                ("ogre", "time: 500, timers: {fight: 120}", "enrage", "patrol"),
                ("ogre", "timers: {fight: 120}, memory: {angry: on}", "roar", "enrage")]:
            for check, status in [(f"expect: {running}, forbid: {absent}", 0),
                                  (f"expect: [{running}, {absent}]", 1),
                                  (f"forbid: [{absent}, {running}]", 1)]:
                output = self.run_case(archetype, f"{{{situation}, {check}}}", status=status)
                self.assertIn("1 of 1 case failed" if status else "ok: 1 case passed", output)

    def test_a_mistake_is_reported_where_the_caret_is(self) -> None:
        for case, message in [
                ("{expect: ^partol}", 'did you mean "patrol"?'),
                ("{^expcet: patrol}", 'did you mean "expect"?'),
                ("{^expect: }", 'expected a name for "expect"'),
                ("{expect: roar, memory: {^angyr: true}}", 'did you mean "angry"?'),
                ("{expect: roar, memory: {angry: ^very}}", "expected true or false"),
                ("{expect: roar, timers: {fight: ^-1}}", "expected a number from 0"),
                ("{expect: roar, perceptions: {^angry: true}}", "is kept by the brain"),
                ("{expect: roar, motivations: {^menac: {own: 1}}}", 'did you mean "menace"?'),
                ("^{expect: roar, motivations: {menace: {need: 1}}}", "is a score"),
                ("^{expect: roar, reset: true, memory: {angry: true}}", "would clear"),
                ("{expect: roar, targets: [{id: ^wolf}]}", "expected a whole number"),
                ("{expect: roar, targets: [{id: 1, perceptions: {^hp: full}}]}", '"full"'),
                ("{expect: roar, finished: ^combo}", "is a sequence"),
                ("{expect: roar, share: ^0}", "above 0"),
                ("{forbid: ^{action: swing, target: 8}, " + NEAR + "}", "no target with the id 8"),
                ("{forbid: {action: roar, ^target: 7}, " + NEAR + "}", "takes no target"),
                ("{^expect: roar, frames: [{}]}", 'put "expect" in one of them'),
                ("{frames: [{time: 5}, {time: ^4, expect: roar}]}", "the last frame's time")]:
            output = self.run_case("ogre", case.replace("^", ""), status=1)
            self.assertRegex(output, rf"^t.yaml:3:{8 + case.index('^')}: .*{re.escape(message)}")

    def test_a_file_that_checks_nothing_is_an_error(self) -> None:
        for case in ["", f"{{{NEAR}}}", "{expect: []}", "{frames: []}", "{frames: [{time: 1}]}"]:
            self.assertIn('t.yaml:3:3: the case "one" checks nothing',
                          self.run_case("ogre", case, status=1))
        for text, message in [("", "is a map"), (COIN, "looks like an archetype"),
                              ("archetype: archetypes/coin.yaml", 'needs the key "cases"'),
                              ("archetype: archetypes/coin.yaml\ncases:", "at least one"),
                              ("archetype: coin\ncases:", 'there is no file "coin"')]:
            self.write("t.yaml", text)
            self.assertRegex(self.mhics("test", "t.yaml", status=1),
                             r"^t.yaml:\d+:\d+: .*" + message)
        self.assertIn("limit",
                      self.mhics("test", "archetypes/tests", "--max-nesting", "2", status=1))

    def train_for_heads(self, *server: str) -> None:
        with subprocess.Popen([MHICS, "play", "archetypes/coin.yaml", *server], cwd=self.folder,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as game:
            assert game.stdin and game.stdout
            score = 0
            tossed: list[str] = []
            for time in range(1000):
                npc = {"id": "penny", "archetype": "coin", "perceptions": {"lit": True},
                       "finished": [{"action": side} for side in tossed],
                       "motivations": {"luck": {"own": score}}}
                print(json.dumps({"time": 2 * time, "npcs": [npc]}), file=game.stdin, flush=True)
                [reply] = json.loads(game.stdout.readline())["npcs"]
                tossed = [action["action"] for action in reply.get("actions", [])]
                score += tossed.count("heads")
            game.communicate()

    def test_a_trained_brain_is_tested_and_left_as_it_was(self) -> None:
        server = ("--server", self.serve(self.folder / "archetypes").address)
        self.train_for_heads(*server)
        before = self.mhics("brain", "show", "penny", "--json", *server, status=0)

        case = "{perceptions: {lit: true}, expect: heads, share: 0.7}"
        self.run_case("coin", case, status=1)
        output = self.run_case("coin", case, "archetypes/tests", "--brain", "penny", *server,
                               status=0)
        self.assertIn("ogre.yaml: skipped", output)
        self.assertEqual(self.mhics("brain", "show", "penny", "--json", *server, status=0), before)

        self.assertIn('no file tests "coin"',
                      self.mhics("test", "archetypes/tests", "--brain", "penny", *server, status=1))
        self.assertIn("dime", self.mhics("test", "t.yaml", "--brain", "dime", *server, status=1))
        self.assertIn("--brain", self.mhics("test", "t.yaml", *server, status=2))


class Explanations(AuthoringTest):
    def explain(self, *frames: str, start: str = "") -> str:
        """The ogre is never idle, so the last frame fails and is explained."""
        listed = "{" + "}, {".join(frames) + ", expect: idle}"
        output = self.run_case("ogre", f"{{{start} frames: [{listed}]}}", status=1)
        self.assertNotIn("has changed", output)
        return output

    def edit_ogre(self, old: str, new: str) -> None:
        self.write("archetypes/ogre.yaml",
                   (self.folder / "archetypes/ogre.yaml").read_text("utf-8").replace(old, new))

    def test_a_winner_by_priority_owes_nothing_to_its_total(self) -> None:
        self.edit_ogre("do: swing,", "do: swing, strength: 50,")
        output = self.explain(NEAR)
        for line in ["starts combo 7 (step wind_up): outranks swing 7 by priority, 3 to 2\n",
                     "memory and timers: angry=false, fight=0, rested=never\n",
                     "target 7: distance=1, hp=9\n", "[priority 3]\n", "TOTAL  PRIORITY\n",
                     "runs as a step, not by itself: wind_up\n",
                     "no authored rule matches: enrage, slam 7, roar\n"]:
            self.assertIn(line, output)
        self.assertNotIn("through the noise", output)

    def test_a_lower_tier_does_not_make_a_win_among_equals_lucky(self) -> None:
        self.edit_ogre("priority: 3,", "priority: 2, strength: 9,")
        self.edit_ogre("do: patrol", "do: patrol, strength: 50")
        self.assertRegex(self.explain(NEAR),
                         r"starts combo 7 \(step wind_up\): beat swing 7 by [\d.]+\n")

    def test_a_sequence_that_is_midway_holds_against_its_equals(self) -> None:
        self.edit_ogre("priority: 2,", "priority: 3, strength: 50,")
        output = self.explain(NEAR + ", unavailable: swing", "finished: wind_up")
        self.assertIn("keeps combo 7 (step slam 7): midway, so only a higher priority", output)
        self.assertIn("3, midway\n", output)

    def test_says_what_keeps_an_action_from_starting(self) -> None:
        self.edit_ogre(", pick: {min: target.distance}", "")
        self.assertIn("requires that rested is at least 14: combo 7\n",
                      self.explain(NEAR, start="timers: {rested: 3},"))
        self.assertIn("its first step, wind_up, cannot start: combo 7\n",
                      self.explain(NEAR + ", unavailable: wind_up"))
        self.edit_ogre(", pick: {min: target.hp}", "")
        self.assertIn("backing off after a refusal, a timeout or a blocked step: swing 7\n",
                      self.explain(NEAR, "time: 5", start="timers: {rested: 0},"))


if __name__ == "__main__":
    unittest.main()
