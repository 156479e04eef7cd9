"""Watching a game's own AI, and `mhics train`."""

import json
import random
import re
import statistics
import subprocess
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from serving import MHICS, PATIENCE, ProgramTest

GUARD = """name: guard
resources: [body]
perceptions:
  health: number
  night: bool
target_perceptions:
  distance: number
actions:
  flee: {uses: [body]}
  strike: {uses: [body], target: true}
  patrol: {uses: [body]}
motivations:
  duty: {signal: score}
"""


def tree(health: int, night: bool, distances: list[float]) -> list[dict[str, Any]]:
    if health < 30:
        return [{"action": "flee"}]
    if distances and min(distances) < 5:
        return [{"action": "strike", "target": distances.index(min(distances))}]
    return [{"action": "patrol"}] if night else []


def log_of(ai: Callable[[int, bool, list[float]], Any], frames: int = 3000) -> str:
    dice = random.Random(1)
    lines = []
    for time in range(frames):
        health, night = dice.randrange(100), dice.random() < 0.5
        distances = [round(dice.uniform(0, 12), 3) for _ in range(dice.randrange(4))]
        npc = {"id": "g", "perceptions": {"health": health, "night": night},
               "targets": [{"id": i, "perceptions": {"distance": distance}}
                           for i, distance in enumerate(distances)],
               "did": ai(health, night, distances)}
        lines.append(json.dumps({"time": time, "npcs": [npc]}) + "\n")
    return "".join(lines)


def agreement(said: str) -> float:
    return float(re.findall(r"agreement: ([\d.]+)%", said)[0])


class Training(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.guard, self.log = self.folder / "guard.yaml", self.folder / "log.jsonl"
        self.out = self.folder / "trained.yaml"
        self.guard.write_text(GUARD)

    def train(self, log: str, *flags: str, status: int = 0) -> str:
        self.log.write_bytes(log.encode())
        return self.run_program(MHICS, "train", self.guard, "--from", self.log, "--out", self.out,
                                *flags, status=status)

    def test_a_tree_becomes_its_three_rules_however_its_log_was_saved(self) -> None:
        self.assertGreater(agreement(self.train(log_of(tree))), 99.4)
        trained = self.out.read_text()
        self.assertEqual(trained.count("do: "), 3)
        for part in ("health: {below: 30}", "distance: {below: 5}", "min: target.distance"):
            self.assertIn(part, trained)
        self.train("\ufeff" + log_of(tree).replace("\n", "\r\n\r\n"), "--overwrite")
        self.assertEqual(self.out.read_text(), trained)

    def test_a_server_reports_agreement_and_its_recording_trains_alike(self) -> None:
        self.train(log_of(tree))
        self.guard.write_text(self.out.read_text().replace("below: 30", "below: 20"))
        server = self.serve(self.guard)
        with subprocess.Popen([MHICS, "stream", "record", self.folder / "recording.jsonl",
                               "--server", server.address], stderr=subprocess.PIPE) as recorder:
            assert recorder.stderr
            recorder.stderr.readline()  # That it is waiting.
            self.run_program(MHICS, "play", self.guard, "--server", server.address,
                             input=log_of(tree))
            recorder.communicate(timeout=PATIENCE)
        said = self.run_program(MHICS, "archetype", "agreement", "guard", "--server",
                                server.address)
        self.assertAlmostEqual(agreement(said), 90, delta=2)
        self.assertIn("the AI did flee where the brain would strike", said)
        said = self.run_program(MHICS, "train", self.guard, "--out", self.out, "--overwrite",
                                "--from", self.folder / "recording.jsonl")
        self.assertGreater(agreement(said), 99.4)

    def test_a_choice_that_the_perceptions_cannot_explain_is_named(self) -> None:
        dice = random.Random(2)
        said = self.train(log_of(lambda health, night, distances: tree(
            health, night and dice.random() < 0.5, distances)))
        self.assertRegex(said, "cannot explain.*\n  patrol, in")
        self.assertLess(self.out.read_text().count("do: "), 6)

    def test_bad_input_is_named_and_nothing_is_written(self) -> None:
        good = log_of(tree, 200)
        for log, complaint in [
            ("", 'only 0 frames of "guard" have "did"'),
            (good.replace('"did"', '"unavailable"'), 'only 0 frames'),
            (good.replace('"g",', '"g", "archetype": "Guard",'), 'leaving out the NPCs of "Guard"'),
            (good + "{", "log.jsonl:201: "),
            (good.replace("flee", "fled"), 'did you mean "flee"'),
        ]:
            with self.subTest(complaint):
                self.assertRegex(self.train(log, status=1), complaint)
                self.assertFalse(self.out.exists())
        self.out.write_text("mine")
        self.assertIn("--overwrite", self.train(good, status=1))
        self.assertEqual(self.out.read_text(), "mine")


class Scripts(ProgramTest):
    """The arena's scripts, each from one game hour."""

    def score(self, task: str, *flags: str | Path) -> float:
        report = json.loads(self.run_program(MHICS, "arena", task, "--first-seed", "502", "--seeds",
                                             "10", "--hours", "2", "--json", *flags))
        return statistics.fmean(hour["score"] for seed in report["contenders"][0]["seeds"]
                                for hour in seed["hours"])

    def imitate(self, task: str, *roles: str) -> Path:
        log, trained = self.folder / "log.jsonl", self.folder / "trained"
        trained.mkdir()
        self.run_program(MHICS, "arena", task, "--first-seed", "501", "--hours", "1", "--log", log)
        for role in roles:
            said = self.run_program(MHICS, "train", f"archetypes/tasks/{role}.yaml", "--from", log,
                                    "--out", trained / f"{role}.yaml")
            self.assertGreater(agreement(said), 97, said)
        return trained

    def test_the_raid(self) -> None:
        trained = self.imitate("raid", "raid") / "raid.yaml"
        self.assertAlmostEqual(self.score("raid", "--mode", "frozen", "--archetype", trained),
                               self.score("raid", "--learner", "scripted"), delta=0.2)

    def test_the_dungeon(self) -> None:
        trained = self.imitate("dungeon", "dungeon_tank", "dungeon_healer", "dungeon_caster")
        self.assertAlmostEqual(self.score("dungeon", "--mode", "frozen", "--archetype", trained),
                               self.score("dungeon", "--learner", "scripted"), delta=0.05)


if __name__ == "__main__":
    unittest.main()
