"""`mhics rollout`, on a single server and in a cluster."""

import itertools
import json
import re
import unittest
from pathlib import Path
from typing import Any

from nodes import ClusterTest
from pack import WOLF, Pack, names
from postgres import until
from serving import Server

# Pouncing is right for a quarter of the prey, and the rules know of one more tactic.
FAIR = WOLF.replace("{do: pounce}", "{do: pounce, strength: 1}").replace(
    "{do: chase}", "{do: chase}, {when: {prey: deer}, do: chase, strength: 2}")
CASE = """archetype: villager.yaml
cases:
  boars:
    perceptions: {prey: boar, night: false}
    expect: %s
"""


class RolloutTest(ClusterTest):
    """Has a brain that has learned better than the rules. Spawns live too briefly to."""

    def setUp(self) -> None:
        super().setUp()
        self.archetype.write_text(FAIR)
        self.server, self.zone = self.start()
        self.waves = itertools.count()
        teachers = Pack(self.game(self.server), names("teacher", 40), seed=1, shared_brain="wise")
        for number in range(500):
            teachers.hunt(number)
        self.assertEqual(teachers.game.detach(), "")

    def start(self) -> tuple[Server, Server]:
        """The server that is given commands, and the one that is played on."""
        server = self.serve(self.archetype, "--audit-log", str(self.folder / "audit.log"))
        return server, server

    def rollout(self, *words: str | Path, status: int = 0) -> str:
        return self.mhics(self.server, "rollout", *words, status=status)

    def status(self) -> Any:
        return json.loads(self.rollout("status", "--json"))["rollouts"][0]

    def wave(self, **how: object) -> float:
        """Has 100 spawns live for 12 hunts, and returns their share of right tactics."""
        wave = next(self.waves)
        pack = Pack(self.game(self.zone), names(f"wave{wave}", 100), seed=wave, **how)
        right = sum(pack.hunt(number) for number in range(12)) / 12
        pack.hunt(12, dies=True)
        pack.game.detach()
        return right

    def check_a_better_brain_is_seen_to_be_and_finished(self) -> None:
        before = self.wave()
        self.rollout("start", "wise", "--share", "0.5")
        self.assertGreater(self.wave() + self.wave() + self.wave(), 3 * before + 0.3)
        report = self.status()
        self.assertEqual(int(report["candidates"]) + int(report["incumbents"]), 300)
        self.assertAlmostEqual(int(report["candidates"]), 150, delta=40)
        self.assertIn("better by", self.rollout("status"))
        (undo,) = re.findall(r"snapshot restore (\S+)", self.rollout("finish"))
        self.assertGreater(self.wave(), before + 0.25)
        self.mhics(self.server, "snapshot", "restore", undo)
        self.assertAlmostEqual(self.wave(), before, delta=0.1)

    def check_a_worse_brain_aborts_by_itself(self) -> None:
        Pack(self.game(self.server), ["novice"], seed=1).game.detach()
        self.mhics(self.server, "brain", "promote", "wise")
        before = self.wave()
        self.rollout("start", "novice", "--share", "0.3")
        until(lambda: self.wave() > 0 and self.status()["state"] == "STATE_FAILED", "the abort")
        self.assertAlmostEqual(self.wave(), before, delta=0.08)


class Rollouts(RolloutTest):
    def test_a_better_brain_is_seen_to_be_and_finished(self) -> None:
        self.check_a_better_brain_is_seen_to_be_and_finished()

    def test_a_worse_brain_aborts_by_itself_and_the_audit_log_says_so(self) -> None:
        self.check_a_worse_brain_aborts_by_itself()
        until(lambda: "it was worse by" in (self.folder / "audit.log").read_text(), "the entry")

    def test_it_outlasts_a_restart_and_an_abort_leaves_nothing_in_any_brain(self) -> None:
        def shown(npc: str) -> Any:
            return self.json(self.server, "brain", "show", npc)

        self.rollout("start", "wise", "--share", "0.99")
        self.server.stop()
        self.server.start()
        self.assertIn("already", self.rollout("start", "wise", "--share", "0.1", status=1))
        pack = Pack(self.game(self.server), names("spawn", 20), seed=1)
        self.assertGreater(sum(pack.hunt(number) for number in range(100)), 80)
        treated = [npc for npc in pack.ids if "rollout_of" in shown(npc)]
        self.assertGreater(len(treated), 15)
        self.rollout("abort")
        self.assertLess(sum(pack.hunt(number) for number in range(100, 110)), 6.5)
        for npc in treated[:3]:
            self.assertNotIn("rollout_of", shown(npc))
            self.assertEqual(len(shown(npc)["motivations"][0]["rules"]), 5)
        self.assertIn("no rollout is running", self.rollout("finish", status=1))

    def test_it_starts_only_with_a_share_and_a_brain_that_passes_its_tests(self) -> None:
        self.assertIn("below 1", self.rollout("start", "wise", "--share", "1", status=1))
        self.assertIn("nobody", self.rollout("start", "nobody", "--share", "0.1", status=1))
        case = self.folder / "case.yaml"
        gated = ("start", "wise", "--share", "0.1", "--test", case)
        case.write_text(CASE % "pounce")
        self.assertIn("did not pass its tests", self.rollout(*gated, status=1))
        self.assertEqual(self.rollout("status"), "there has been no rollout\n")
        case.write_text(CASE % "circle")
        self.assertIn("is running", self.rollout(*gated))

    def test_a_finish_after_a_restart_reaches_shared_brains_and_can_be_undone(self) -> None:
        def rules() -> Any:
            return self.json(self.server, "brain", "show", "pack")["motivations"][0]["rules"]

        self.wave(shared_brain="pack")
        self.rollout("start", "wise", "--share", "0.5")
        self.wave(shared_brain="pack")
        self.assertAlmostEqual(int(self.status()["candidates"]), 50, delta=25)
        self.server.stop()
        self.server.start()
        before = rules()
        (undo,) = re.findall(r"snapshot restore (\S+)", self.rollout("finish"))
        self.assertGreater(len(rules()), len(before))
        self.mhics(self.server, "snapshot", "restore", undo)
        self.assertEqual(rules(), before)

    def test_it_goes_on_in_a_cluster_and_explains_by_the_lent_rules(self) -> None:
        self.rollout("start", "wise", "--share", "0.999")
        pack = Pack(self.game(self.server), ["spawn"], seed=1)
        pack.hunt(0)
        pack.game.detach()
        self.server.stop()
        self.server = self.node("data")
        self.assertEqual(self.status()["state"], "STATE_RUNNING")
        self.assertIn("trained brain of a rollout",
                      self.mhics(self.server, "brain", "explain", "spawn"))


class RolloutsInCluster(RolloutTest):
    def start(self) -> tuple[Server, Server]:
        return self.node("a"), self.node("b")

    def test_a_better_brain_is_seen_to_be_and_finished(self) -> None:
        self.check_a_better_brain_is_seen_to_be_and_finished()

    def test_a_worse_brain_aborts_by_itself(self) -> None:
        self.check_a_worse_brain_aborts_by_itself()


if __name__ == "__main__":
    unittest.main()
