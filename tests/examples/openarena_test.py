"""Plays short matches of examples/openarena in the real game. They repeat exactly by their seed."""

import contextlib
import json
import os
import re
import socket
import subprocess
import sys
import time
import unittest
import urllib.error
import urllib.request
from pathlib import Path
from typing import Any

from serving import MHICS, PATIENCE, ProgramTest

PLAY = [sys.executable, "-B", "examples/openarena/play.py", "--mhics", MHICS,
        "--bridge", os.environ["BRIDGE"]]
TROOPER = Path("examples/openarena/trooper.yaml").read_text()
AUTHORED_STRENGTHS = {0, 1.5, 3}  # An exception starts at 3.


class OpenArena(ProgramTest):
    def play(self, results: str, *flags: str | Path, status: int = 0) -> str:
        return self.run_program(*PLAY, "--results", self.folder / results, *flags, status=status)

    def record(self, results: str, pattern: str = "*") -> Any:
        (path,) = (self.folder / results).glob(f"{pattern}.match.json")
        return json.loads(path.read_text())

    def variant(self, old: str, new: str) -> Path:
        self.assertIn(old, TROOPER)
        (self.folder / "variant.yaml").write_text(TROOPER.replace(old, new))
        return self.folder / "variant.yaml"


class OpenArenaMatch(OpenArena):
    def test_a_team_plays_learns_resumes_and_takes_its_brain_to_another_map(self) -> None:
        folder = "it's +quit; \"first\""
        series = ["--hours", "0.1", "--frozen-hours", "0.02", "--mode", "discover,frozen"]
        printed = self.play(folder, *series)
        learned = self.record(folder, "*discover*")
        end = learned["minutes"][-1]
        self.assertEqual(end["seconds"], 360)
        self.assertGreater(min(end["deaths"], end["rival_deaths"]), 20, end)
        self.assertTrue(any(bot["escort"] for bot in end["frames"]), "nobody took the flag")
        self.assertIn(f"hour 1: {end['captures']}:{end['rival_captures']} ", printed)
        rules = learned["brain"]["motivations"][0]["rules"]
        self.assertGreater(len({rule["strength"] for rule in rules} - AUTHORED_STRENGTHS), 3)
        frozen = self.record(folder, "*frozen*")["brain"]["motivations"][0]["rules"]
        self.assertEqual({rule["strength"] for rule in frozen}, AUTHORED_STRENGTHS)
        self.assertIn("actor_critic discover", (self.folder / folder / "curve.svg").read_text())
        self.assertIn("fetch their flag", (self.folder / folder / "report.html").read_text())

        self.assertEqual(self.play(folder, *series).count("is already played"), 2)
        (brain,) = (self.folder / folder).glob("*discover*.mhics")
        self.assertIn("another --brain", self.play(folder, "--brain", brain, status=1))

        self.play("moved", "--brain", brain, "--map", "oasago1", "--mode", "frozen",
                  "--hours", "0.02", "--first-seed", "2")
        moved = self.record("moved")["brain"]["motivations"][0]["rules"]
        self.assertEqual({rule["text"]: rule["strength"] for rule in moved},
                         {rule["text"]: rule["strength"] for rule in rules})


class OpenArenaBridge(OpenArena):
    def test_a_seed_repeats_exactly(self) -> None:
        for results, seed in ("once", "1"), ("again", "1"), ("other", "3"):
            self.play(results, "--hours", "0.02", "--first-seed", seed)
        self.assertEqual(self.record("once"), self.record("again"))
        self.assertNotEqual(self.record("once")["minutes"], self.record("other")["minutes"])

    def test_a_brain_that_never_fires_kills_hardly_anyone(self) -> None:
        meek = self.variant("fire: {uses: [trigger], never: *alone}",
                            "fire: {uses: [trigger], never: [{enemy: [none, other, carrier]}]}")
        self.play("meek", "--archetype", meek, "--hours", "0.03", "--first-seed", "2")
        end = self.record("meek")["minutes"][-1]
        self.assertGreater(end["deaths"], 2 * end["rival_deaths"], end)

    def test_a_match_can_be_watched_and_stopped_and_the_game_has_no_port(self) -> None:
        command = [*PLAY, "--results", str(self.folder / "watched"), "--speed", "20"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as match:
            self.addCleanup(match.kill)
            try:
                assert match.stdout is not None
                found = re.search(r"(http://127\.0\.0\.1:\d+)/",
                                  match.stdout.readline() + match.stdout.readline())
                assert found is not None
                self.assertIn("trooper", self.wait_for_decision(found[1]))
                children = Path(f"/proc/{match.pid}/task/{match.pid}/children").read_text().split()
                self.assertEqual(len(children), 2)
                for child in children:
                    self.assertEqual(datagram_sockets(child), set())
            finally:
                match.terminate()
            self.assertEqual(match.wait(PATIENCE), 130)
        self.assertEqual([child for child in children if Path("/proc", child).exists()], [])
        self.assertEqual(list((self.folder / "watched").iterdir()), [])
        with socket.socket(type=socket.SOCK_DGRAM) as control:
            control.bind(("127.0.0.1", 0))
            self.assertEqual(len(datagram_sockets("self")), 1)

    def wait_for_decision(self, address: str) -> str:
        """Returns the metrics, once the inspector shows a bot's decision and they count it."""
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            with contextlib.suppress(urllib.error.HTTPError):  # The bot has not joined yet.
                npc = json.load(direct.open(f"{address}/api/npc?id=trooper-1"))
                metrics: str = direct.open(f"{address}/metrics").read().decode()
                if "decision" in npc and 'action="raid"' in metrics:
                    return metrics
            time.sleep(0.1)
        self.fail("the inspector showed no decision")

    def test_bad_input_is_named(self) -> None:
        for flag, value in ("--hours", "nan"), ("--mode", "fast"), ("--seeds", "0"):
            self.assertIn(f"{flag}: '{value}' is not", self.play("bad", flag, value, status=2))
        for flag, value, cause in [
                ("--map", "ctf_gate", "did you mean ctf_gate1"),
                ("--map", "ctf_gate1; quit", "no map 'ctf_gate1; quit'"),
                ("--map", "oa_dm1", "no route between two flags"),
                ("--brain", "nowhere.mhics", "nowhere.mhics"),
                ("--brain", "README.md", "snapshot"),
                ("--archetype", str(self.variant("armed", "loaded")), '"armed"')]:
            self.assertIn(cause, self.play("bad", flag, value, status=1))
        (self.folder / "bad/cut.match.json").write_text('{"version": 1')
        self.assertIn("cut.match.json is not the record", self.play("bad", status=1))


def datagram_sockets(pid: str) -> set[str]:
    """The game speaks only UDP."""
    tables = [path.read_text() for path in Path(f"/proc/{pid}/net").glob("udp*")]
    known = {f"socket:[{row.split()[9]}]" for table in tables for row in table.splitlines()[1:]}
    held = set()
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            held.add(os.readlink(descriptor))
    return known & held


if __name__ == "__main__":
    unittest.main()
