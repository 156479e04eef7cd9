"""Plays examples/crossfire in the real game, in a network that has loopback alone."""

import contextlib
import json
import re
import signal
import subprocess
import sys
import unittest
from collections.abc import Iterator
from pathlib import Path

import game_server
import rosters
import series
import tables
from player import joined
from serving import MHICS, PATIENCE, ProgramTest, code_blocks

BUILD = Path(MHICS).parent
MONSTER = Path("examples/crossfire/monster.yaml").absolute()


class CrossfireFights(ProgramTest):
    def fight(self, *flags: str | Path, status: int = 0) -> str:
        return self.run_program(sys.executable, "-B", "examples/crossfire/fights.py", "--build",
                                BUILD, "--results", self.folder, *flags, status=status)

    def fights(self, name: str) -> list[dict[str, float]]:
        kept = json.loads((self.folder / f"{name}.json").read_text())["fights"]
        return [fight | {"cpu": 0} for fight in kept]

    def test_fixed_rules_lead_the_monsters_to_beat_the_stock_ai(self) -> None:
        report = self.fight("--contenders", "stock,fixed", "--fights", "120")
        self.assertRegex(report, r"(?m)^  stock +\d+% +\d+% +[-+]0\.\d\d .* µs$")
        self.assertGreater(tables.score(self.fights("soldiers-fixed-seed1")),
                           tables.score(self.fights("soldiers-stock-seed1")) + 0.5)

    def test_monsters_that_flee_and_hold_their_fire_win_nothing(self) -> None:
        coward = self.folder / "a coward.yaml"
        coward.write_text(MONSTER.read_text().split("    rules:")[0] + "    rules: [{do: flee}]\n")
        self.fight("--contenders", "fixed", "--fixed", coward, "--fights", "20")
        self.assertEqual([fight["won"] for fight in self.fights("soldiers-fixed-seed1")], [0] * 5)

    def test_each_species_learns_and_a_seed_repeats(self) -> None:
        flags = ("--contenders", "learning", "--parties", "soldiers,hunters", "--in-turn",
                 "--fights", "24")
        self.assertIn("learning, by eighths", self.fight(*flags))
        first = self.fights("soldiers-hunters-learning-seed1")
        brains = (self.folder / "soldiers-hunters-learning-seed1.txt").read_text()
        for species in rosters.MONSTERS:
            self.assertIn(f"crossfire-{species}: crossfire_monster", brains)
        self.assertRegex(brains, r"(?m)^ +\S+ +- +[-+]\d\S* .* then chase$")
        self.fight(*flags)
        self.assertEqual(self.fights("soldiers-hunters-learning-seed1"), first)

    def test_mistakes_are_named(self) -> None:
        self.assertIn("soldiers, hunters", self.fight("--parties", "elves", status=2))
        self.assertIn("none.yaml", self.fight("--archetype", "none.yaml", status=1))

    def test_the_signed_rank_test_has_its_known_values(self) -> None:
        self.assertEqual(tables.signed_rank_p([1, 2, 3, 4, 5, 6]), 2 / 64)
        self.assertEqual(tables.signed_rank_p([-1, 2, 3, 4, 5, 6, 7, 0]), 4 / 128)
        self.assertEqual(tables.signed_rank_p([1, -1]), 1)


class CrossfireServer(ProgramTest):
    """As on a live server: no tick waits for a brain."""

    @classmethod
    def setUpClass(cls) -> None:
        game_server.isolate()
        game_server.install_plugins(BUILD)

    def setUp(self) -> None:
        super().setUp()
        self.folder.chmod(0o755)
        self.server = self.serve(MONSTER)

    def ask(self, *arguments: str) -> str:
        return self.run_program(MHICS, *arguments, "--server", self.server.address)

    @contextlib.contextmanager
    def playing(self, files: game_server.Files, *commands: str
                ) -> Iterator["subprocess.Popen[bytes]"]:
        self.home = self.folder / f"game-{len(list(self.folder.iterdir()))}"
        game_server.lay_out(self.home, files)
        with game_server.playing(self.home) as (game, port), joined(port, *commands):
            yield game

    def fights(self, count: int) -> "contextlib.AbstractContextManager[subprocess.Popen[bytes]]":
        plan = series.Series("learning", MONSTER, "discover", ("soldiers",), 1, count, 0, speed=1)
        return self.playing(series.game_files(plan, self.server.address), "dm", "server_speed 1000")

    def await_fights(self, game: "subprocess.Popen[bytes]", count: int) -> list[dict[str, float]]:
        assert game.stdout is not None
        return [json.loads(game.stdout.readline()) for _ in range(count)]

    def stints(self) -> int:
        brain = json.loads(self.ask("brain", "show", "crossfire-wolf", "--json"))
        return int(brain["floor"]["stints"])

    def test_the_game_plays_on_while_mhics_hangs_and_brains_outlive_both_servers(self) -> None:
        with self.fights(1000) as game:
            self.await_fights(game, 3)
            self.server.process.send_signal(signal.SIGSTOP)
            self.assertTrue(all(fight["ticks"] > 0 for fight in self.await_fights(game, 2)))
            self.assertIn("mhics: NPCs act locally", (self.home / "game.log").read_text())
            self.server.process.send_signal(signal.SIGCONT)
        self.server.stop()
        self.server.start()
        before = self.stints()
        self.assertGreater(before, 0)
        with self.fights(1000) as game:
            self.await_fights(game, 2)
            self.assertGreater(self.stints(), before)

    def test_the_manuals_settings_set_one_species_on_a_real_player(self) -> None:
        (settings,) = code_blocks("docs/crossfire.md", "text")
        settings = settings.replace("127.0.0.1:7411", self.server.address)
        settings = re.sub(r"map \S+", f"map /{game_server.START}", settings)
        room = [rosters.thing("flagstone", x, y) for x in range(9) for y in range(3)]
        room += [rosters.thing(name, 8, y, "sleep 0", "stand_still 1")
                 for y, name in enumerate(("orc", "kobold"))]
        with self.playing({"settings/mhics": "\ufeff" + settings.replace("\n", "\r\n"),
                           "settings/monster.yaml": MONSTER.read_text(),
                           f"data/maps/{game_server.START}": rosters.map_file(9, 3, (0, 1), room)}):
            self.run_program("timeout", str(PATIENCE - 10), "sh", "-c",
                             'until "$0" brain explain crossfire-orc-1 --server "$1"; '
                             "do sleep 0.1; done", MHICS, self.server.address)
            self.assertRegex(self.ask("brain", "explain", "crossfire-orc-1"),
                             r"target \d+: distance=far \(8\), health=full")
            self.assertNotIn("kobold", self.ask("brain", "list"))

    def test_with_bad_settings_the_game_goes_on_and_says_why(self) -> None:
        for settings, fault in ((b"\nsever x\n", r'mhics:2: unknown setting "sever"'),
                                ("server x:1\n".encode("utf-16"), "not in UTF-8"),
                                (b"server x:1\narchetype no.yaml\nmap /a orc\n", "no.yaml")):
            with self.playing({"settings/mhics": settings,
                               f"data/maps/{game_server.START}": rosters.arena()}):
                self.assertRegex((self.home / "game.log").read_text(), f"mhics is off: .*{fault}")


if __name__ == "__main__":
    unittest.main()
