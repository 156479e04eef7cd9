"""Patching a base patches the archetypes that extend it, on a single server and in a cluster."""

import json
import re
import shutil
import unittest
from collections.abc import Iterable
from pathlib import Path

from nodes import ClusterTest
from serving import MHICS, Server
from village import VILLAGER

SMITH = """name: smith
extends: villager
motivations:
  hunger:
    rules: [{name: day_job, when: {raining: true}, do: work}]
"""
MASTER = "name: master\nextends: smith\nactions: {eat: {cooldown: 4}}\n"
WALKER = "name: walker\nextends: villager\nmotivations: {hunger: {rules: [{do: stroll}]}}\n"
SLOWER = VILLAGER.replace("commit: 3", "commit: 7")
EDITED = SLOWER.replace("[home, market]}, do: eat", "home}, do: eat")
NO_STROLL = re.sub(r".*stroll.*\n", "", VILLAGER)
FAMILY = ["villager", "smith", "master"]


class FamilyTest(ClusterTest):
    """Serves a folder with the three generations, of which a smith and a master have learned."""

    def setUp(self) -> None:
        super().setUp()
        self.files = self.folder / "archetypes"
        self.files.mkdir()
        self.write(villager=VILLAGER, smith=SMITH, master=MASTER)
        self.server = self.start()
        self.play("smith", "master")
        self.learned = self.rules("smith", "master")

    def start(self) -> Server:
        return self.serve(self.files)

    def write(self, **texts: str) -> None:
        for name, text in texts.items():
            (self.files / f"{name}.yaml").write_text(text)

    def restart(self, **texts: str) -> str:
        """Returns the log."""
        self.server.stop()
        self.write(**texts)
        self.server.start()
        return self.server.log.read_text()

    def run_on(self, *words: str | Path, status: int = 0) -> str:
        return self.mhics(self.server, *words, status=status)

    def apply(self, text: str, *flags: str, status: int = 0) -> str:
        (patch := self.folder / "patch.yaml").write_text(text)
        return self.run_on("archetype", "apply", patch, *flags, status=status)

    def undo(self, said: str) -> str:
        (name,) = set(re.findall(r"(?i)to undo: mhics snapshot restore (\S+)", said))
        return self.run_on("snapshot", "restore", name)

    def play(self, *archetypes: str, steps: Iterable[int] = range(200), suffix: str = "") -> None:
        """Each NPC is named after its archetype."""
        game = self.game(self.server)
        for archetype in archetypes:
            game.attach([archetype + suffix], archetype=archetype)
        game.play(steps)
        self.assertEqual(game.detach(), "")

    def rules(self, *npcs: str) -> list[list[tuple[str, float]]]:
        brains = [self.json(self.server, "brain", "show", npc) for npc in npcs]
        return [sorted((it["text"], it["strength"]) for it in brain["motivations"][0]["rules"])
                for brain in brains]

    def show(self, name: str) -> str:
        return self.run_on("archetype", "show", name)

    def slower(self, names: Iterable[str] = tuple(FAMILY)) -> list[str]:
        return [name for name in names if "commit: 7" in self.show(name)]

    def listing(self) -> dict[str, list[str]]:
        """The version and the source of each archetype."""
        rows = [line.split() for line in self.run_on("archetype", "list").splitlines()[1:]]
        return {row[0]: row[1:3] for row in rows}


class Family(FamilyTest):
    def test_a_base_patches_every_descendant_and_its_stale_file_takes_nothing_back(self) -> None:
        self.apply(WALKER)
        before = self.listing()
        planned = json.loads(self.apply(SLOWER, "--dry-run", "--json"))
        self.assertEqual({it["archetype"]: int(it["brains"]) for it in planned["children"]},
                         {"smith": 1, "master": 1, "walker": 0})
        self.assertEqual(self.listing(), before)

        everyone = [*FAMILY, "walker"]
        self.assertCountEqual(re.findall(r'published "(\w+)"', self.apply(SLOWER)), everyone)
        self.assertEqual(self.slower(everyone), everyone)
        self.assertEqual(self.rules("smith", "master"), self.learned)
        after = self.listing()
        self.assertEqual(re.findall(r'"(\w+)" is stale', self.restart()), ["villager"])
        self.assertEqual(self.listing(), after)
        self.assertNotIn("stale", self.restart(villager=SLOWER, smith="# Tidied.\n" + SMITH))
        self.assertIn("is unchanged", self.apply(MASTER))

    def test_changed_and_new_child_files_follow_the_applied_base(self) -> None:
        self.apply(SLOWER.replace("  eat:", "  nap: {}\n  eat:"))
        self.restart(smith=SMITH + "learning: {horizon: 8}\n", walker=WALKER)
        self.assertEqual(self.slower(["master", "walker"]), ["master", "walker"])
        self.assertIn("horizon: 8", self.show("master"))
        self.play("walker", steps=[1])

    def test_an_applied_child_outlasts_its_stale_file_when_the_base_file_changes(self) -> None:
        self.apply(SMITH + "learning: {horizon: 8}\n")
        self.apply(WALKER)
        self.assertIn('"smith" is stale', self.restart(villager=SLOWER))
        self.assertEqual(self.slower([*FAMILY, "walker"]), [*FAMILY, "walker"])
        self.assertIn("horizon: 8", self.show("master"))

    def test_nothing_is_published_unless_every_child_resolves_and_has_consent(self) -> None:
        self.apply(WALKER)
        before = self.listing()
        self.assertRegex(self.apply(NO_STROLL, "--discard-learning", status=1),
                         '"walker" does not fit .* "villager": unknown action "stroll"')
        self.server.stop()
        self.write(villager=NO_STROLL)
        with self.assertRaisesRegex(AssertionError, '"walker" does not fit'):
            self.server.start()
        self.write(villager=VILLAGER)
        self.server.start()
        self.assertIn('in "master", ',
                      self.apply(SMITH + "learning: {learner: paper}\n", status=1))
        self.assertIn('cycle: "villager" -> "master" -> "smith" -> "villager"',
                      self.apply("name: villager\nextends: master\n", status=1))
        self.assertRegex(self.apply("name: a\nextends: smth\n", status=1),
                         'patch.yaml:2:10: .*did you mean "smith"')
        self.assertEqual(self.listing(), before)

    def test_one_undo_brings_fifty_children_back_for_good(self) -> None:
        mobs = [f"mob{number}" for number in range(50)]
        self.restart(**{mob: f"name: {mob}\nextends: villager\n" for mob in mobs})
        self.play(*mobs, steps=range(20))
        self.run_on("brain", "promote", "master")
        said = self.apply(EDITED)
        self.assertEqual(said.count("to undo"), 1)
        self.assertEqual(len(self.json(self.server, "snapshot", "list")["snapshots"]), 1)
        self.run_on("brain", "freeze", "--all")  # Stores the promoted rules as patched.
        patched = self.rules("smith", "master")
        self.assertNotEqual(patched, self.learned)

        said = self.undo(said)
        self.assertEqual(said.count("went back"), 53)
        self.undo(self.undo(said))
        self.restart()
        self.assertEqual(self.slower([*FAMILY, "mob49"]), [])
        self.assertEqual(self.rules("smith", "master"), self.learned)
        self.play("master", steps=[], suffix="-newborn")
        self.assertEqual(self.rules("master-newborn"), self.learned[1:])

    def test_the_undo_of_a_start_outlasts_the_changed_files(self) -> None:
        before = [self.show(name) for name in FAMILY]
        self.undo(self.restart(villager=EDITED, smith=SMITH + "learning: {horizon: 8}\n"))
        self.restart()
        self.assertEqual([self.show(name) for name in FAMILY], before)
        self.assertEqual(self.rules("smith", "master"), self.learned)

    def test_a_child_that_came_after_a_patch_follows_its_undo_or_is_named(self) -> None:
        said = self.apply(EDITED.replace("[legs, hands]\n", "[legs, hands, eyes]\n"))
        self.apply(WALKER)
        self.apply("name: seer\nextends: villager\nactions: {look: {uses: [eyes]}}\n")
        self.assertIn('"seer" keeps its version', self.undo(said))
        self.assertIn('"seer" keeps its version', self.restart())
        self.assertEqual(self.slower([*FAMILY, "walker", "seer"]), ["seer"])

    def test_undoing_a_childs_patch_keeps_the_later_base(self) -> None:
        said = self.apply(SMITH + "learning: {learner: paper}\n", "--discard-learning")
        self.apply(SLOWER)
        self.undo(said)
        self.assertEqual(self.slower(), FAMILY)
        self.assertNotIn("paper", self.show("master"))
        self.assertEqual(self.rules("smith", "master"), self.learned)

    def test_a_child_that_lost_its_file_follows_if_it_can_and_stays_removed(self) -> None:
        self.restart(walker=WALKER)
        (self.files / "walker.yaml").unlink()
        self.restart()
        self.apply(SLOWER)
        self.assertEqual(self.slower(["walker"]), ["walker"])
        self.assertEqual(self.listing()["walker"][1], "removed")
        self.apply(NO_STROLL, "--discard-learning")
        self.assertIn('"walker" keeps its version', self.server.log.read_text())


class FamilyInCluster(Family):
    def start(self) -> Server:
        return self.node("a", archetypes=self.files)

    def test_a_rollout_and_its_rollback_reach_the_children_on_every_node(self) -> None:
        other = self.node("b", archetypes=shutil.copytree(self.files, self.folder / "old"))
        self.restart(villager=SLOWER, smith=SMITH + "learning: {horizon: 8}\n")
        other.stop()
        other.start()
        self.assertRegex(self.mhics(other, "archetype", "show", "master"),
                         "(?s)commit: 7.*horizon: 8")
        self.restart(villager=VILLAGER, smith=SMITH)
        self.assertNotRegex(self.mhics(other, "archetype", "show", "master"), "commit: 7|horizon")


class FamilyOnOtherServers(FamilyTest):
    def second(self, archetypes: Path) -> Server:
        server = Server([MHICS, "serve", "--data", str(self.folder / "second"),
                         "--archetypes", str(archetypes)], self.folder / "second.log")
        self.addCleanup(server.kill)
        return server

    def test_a_snapshot_of_a_child_needs_no_base_and_follows_one_that_comes(self) -> None:
        self.run_on("snapshot", "create", "smiths", "--archetype", "smith")
        self.run_on("snapshot", "export", "smiths", self.folder / "smiths.mhics")
        self.archetype.write_text(VILLAGER.replace("villager", "monk"))
        self.server = self.second(self.archetype)
        self.run_on("snapshot", "import", self.folder / "smiths.mhics")
        self.run_on("snapshot", "restore", "smiths")
        self.restart()
        self.assertEqual(self.rules("smith"), self.learned[:1])
        self.apply(SLOWER)
        self.assertEqual(self.slower(["smith"]), ["smith"])

    def test_one_file_is_served_without_its_base_and_changes_with_it(self) -> None:
        self.server = self.second(self.files / "master.yaml")
        self.assertEqual(list(self.listing()), ["master"])
        self.play("master")
        said = self.restart(villager=EDITED)
        self.assertEqual(self.slower(["master"]), ["master"])
        self.undo(said)
        self.restart()
        self.assertEqual(self.slower(["master"]), [])

    def test_what_show_prints_loads_alone_and_loses_nothing(self) -> None:
        self.archetype.write_text(shown := self.show("master"))
        self.assertIn("ok: master has", self.run_program(MHICS, "check", self.archetype))
        self.assertNotIn("loss", self.apply(shown))
        self.apply(SLOWER)
        self.assertEqual(self.slower(), ["villager", "smith"])

    def test_check_and_play_find_a_base_among_their_files(self) -> None:
        (child := self.folder / "apart" / "walker.yaml").parent.mkdir()
        child.write_text(WALKER)
        self.assertIn('unknown base "villager"', self.run_program(MHICS, "check", child, status=1))
        self.assertIn("ok: walker", self.run_program(MHICS, "check", child, self.files))
        frame = json.dumps({"time": 0, "npcs": [{"id": "a", "archetype": "walker"}]})
        self.assertIn("stroll", self.run_program(MHICS, "play", child, self.files, input=frame))


if __name__ == "__main__":
    unittest.main()
