"""Runs examples/zone. Its numbers were tuned on seeds below 100."""

import dataclasses
import os
import re
import subprocess
import unittest

from serving import MHICS, PATIENCE, ProgramTest

ZONE = os.environ["ZONE"]


@dataclasses.dataclass
class Row:
    """Each kind's score, as a multiple of its frozen twin's."""
    tactic: str
    wolves: float
    villagers: float
    boss: float
    local_percent: float


def rows_of(table: str) -> list[Row]:
    rows = []
    for tactic, figures in re.findall(r"(huddle|spread)(.*)", table):
        *scores, local = map(float, re.findall(r"[\d.]+", figures))
        wolves, villagers, boss = (own / twin for own, twin in zip(scores[::2], scores[1::2]))
        rows.append(Row(tactic, wolves, villagers, boss, local))
    return rows


class ZoneInProcess(ProgramTest):
    def test_all_three_kinds_learn_and_the_boss_learns_again(self) -> None:
        tables = [self.run_program(ZONE, "--seed", seed) for seed in ("101", "102")]
        self.assertNotEqual(*tables)
        for table in tables:
            with self.subTest(table):
                rows = rows_of(table)
                self.assertEqual([row.tactic for row in rows], 6 * ["huddle"] + 6 * ["spread"])
                self.assertGreater(rows[-1].wolves, 1.2)
                self.assertGreater(rows[-1].villagers, 1.15)
                self.assertGreater(rows[5].boss, 1.7)
                self.assertLess(rows[6].boss, 0.75 * rows[5].boss)
                self.assertGreater(rows[-1].boss, 1.9)

    def test_bad_flags_are_named(self) -> None:
        for flag, cause in [("--minutes=0", "--minutes"), ("--rows=0", "--rows"),
                            ("--speed=nan", "--speed"), ("--speed=-1", "--speed"),
                            ("stray", "stray"), ("--archetypes=nowhere", "nowhere"),
                            ("--archetypes=archetypes/soldier.yaml", '"wolf"')]:
            self.assertIn(cause, self.run_program(ZONE, flag, status=1))


class ZoneOnServer(ProgramTest):
    def test_lockstep_gives_what_it_gives_in_process(self) -> None:
        server = self.serve("archetypes/zone")
        flags = ["--seed=103", "--minutes=8", "--rows=4"]
        self.assertEqual(self.run_program(ZONE, *flags, "--server", server.address),
                         self.run_program(ZONE, *flags))
        brains = self.run_program(MHICS, "brain", "list", "--server", server.address)
        self.assertEqual(re.findall(r"(?m)^(?:boss|farmer|wolf)\S*", brains),
                         ["boss", "farmer-1", "farmer-2", "farmer-3", "farmer-4", "wolf-pack"])

    def test_a_live_zone_plays_on_while_its_server_is_away(self) -> None:
        server = self.serve("archetypes/zone")
        speed = 20
        zone = self.enterContext(subprocess.Popen(
            [ZONE, f"--speed={speed}", f"--minutes={PATIENCE * speed // 60}", "--rows=240",
             "--server", server.address], stdout=subprocess.PIPE, text=True))
        self.addCleanup(zone.kill)
        assert zone.stdout is not None
        lines = zone.stdout

        def await_row(local_percent: int) -> None:
            """One in which the boss, too, has done something."""
            wanted = re.compile(rf" [1-9][\d.]* \([ \d.]+\) +{local_percent}%$")
            self.assertTrue(any(map(wanted.search, lines)), f"never {local_percent}% local")

        await_row(local_percent=0)
        server.kill()
        await_row(local_percent=100)
        server.start()
        await_row(local_percent=0)


if __name__ == "__main__":
    unittest.main()
