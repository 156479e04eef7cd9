"""Whatever drops learning says so and can be undone, on a single server and in a cluster."""

import re
import shlex
import unittest
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from nodes import ClusterTest
from serving import MHICS, Server
from village import VILLAGER

EDITED = VILLAGER.replace("[home, market]}, do: eat", "home}, do: eat")
TRUNCATED = VILLAGER[:VILLAGER.index("      - {when: {raining")]
NIGHT = VILLAGER.replace("actions:", "  night: bool\nactions:")
EAT = "rule 'if place is not field then eat' of 'hunger' is removed or changed"


def renamed(name: str, was: str = "") -> str:
    """The villager, with another name for a perception, a value, an action and the motivation."""
    def mark(old: str) -> str:
        return f"was: {old}{was.strip()}" if was else ""
    text = (VILLAGER.replace("raining: bool", f"raining{name}: {{type: bool, {mark('raining')}}}")
            .replace("{raining:", f"{{raining{name}:")
            .replace("field, market]", f"field, {{name: market{name}, {mark('market')}}}]")
            .replace("home, market]", f"home, market{name}]")
            .replace("eat: {", f"eat{name}: {{{mark('eat')}, ").replace("do: eat", f"do: eat{name}")
            .replace("hunger:", f"hunger{name}:\n    {mark('hunger')}"))
    return text.replace("{, ", "{")


class Undo(ClusterTest):
    def setUp(self) -> None:
        super().setUp()
        self.server = self.start()
        self.play(["anna", "bert"], range(300))
        self.learned = self.rules("anna")

    def start(self) -> Server:
        return self.serve(self.archetype)

    def restart(self, archetype: str) -> str:
        """Returns the log."""
        self.server.stop()
        self.archetype.write_text(archetype)
        self.server.start()
        return self.server.log.read_text()

    def run_on(self, *words: str | Path, status: int = 0) -> str:
        return self.mhics(self.server, *words, status=status)

    def apply(self, archetype: str, *flags: str, status: int = 0) -> str:
        (patch := self.folder / "patch.yaml").write_text(archetype)
        return self.run_on("archetype", "apply", patch, *flags, status=status)

    def play(self, ids: Sequence[str], steps: Iterable[int], **how: str) -> None:
        game = self.game(self.server).attach(ids, **how)
        game.play(steps)
        self.assertEqual(game.detach(), "")

    def rules(self, npc: str) -> list[tuple[str, float]]:
        rules = self.json(self.server, "brain", "show", npc)["motivations"][0]["rules"]
        return sorted((rule["text"], rule["strength"]) for rule in rules)

    def mode(self, npc: str) -> str:
        return str(self.json(self.server, "brain", "show", npc)["mode"])

    def follow(self, advice: str, text: str) -> str:
        """Runs the command that `text` gives after the words `advice`."""
        command = re.findall(rf"(?i){advice}: mhics (snapshot restore auto-\S+)", text)
        self.assertEqual(len(command), 1, text)
        return self.run_on(*shlex.split(command[0]))

    def test_an_edit_of_unnamed_rules_says_what_it_drops_and_is_undone_by_one_command(self) -> None:
        before = self.run_on("archetype", "show", "villager")
        self.assertIn(EAT, self.apply(EDITED, "--dry-run"))
        said = self.apply(EDITED)
        self.assertIn(EAT, said)
        self.assertIn(f"drops learning from 2 brains: {EAT}", self.server.log.read_text())
        self.play(["anna", "cleo"], range(300, 320))
        patched = self.rules("anna"), self.rules("cleo")

        said = self.follow("to undo", said)
        self.assertIn('"villager" went back to version 1', said)
        self.assertEqual(self.rules("anna"), self.learned)
        self.assertEqual(self.run_on("archetype", "show", "villager"), before)
        self.follow("to undo", said)
        self.assertEqual((self.rules("anna"), self.rules("cleo")), patched)

    def test_a_patch_that_drops_nothing_takes_no_snapshot(self) -> None:
        self.assertNotIn("undo", self.apply(NIGHT))
        self.assertEqual(self.json(self.server, "snapshot", "list")["snapshots"], [])

    def test_a_start_on_a_truncated_file_is_logged_and_undone(self) -> None:
        log = self.restart(TRUNCATED)
        self.assertIn("rule 'if always then work' of 'hunger' is removed", log)
        self.play(["anna"], range(300, 320))
        self.follow("to undo", log)
        self.assertEqual(self.rules("anna"), self.learned)
        self.assertIn("is stale", self.restart(TRUNCATED))
        self.assertEqual(self.rules("anna"), self.learned)

    def test_going_back_spares_brains_that_slept_and_says_how_to_mend_the_others(self) -> None:
        slept = self.rules("bert")
        self.restart(TRUNCATED)
        self.play(["anna"], range(300, 320))
        log = self.restart(VILLAGER)
        self.assertEqual(self.rules("bert"), slept)
        self.assertNotEqual(self.rules("anna"), self.learned)
        self.follow("to bring back what was dropped since", log)
        self.assertEqual(self.rules("anna"), self.learned)

    def test_going_back_takes_any_number_of_renames_back(self) -> None:
        self.run_on("brain", "freeze", "anna")
        for archetype in renamed("1", was=" "), renamed("2", was="1"), renamed("2"):
            self.restart(archetype)
            self.play(["anna"], [300])  # So that she is stored in this version.
        self.assertIn("eat2", self.run_on("brain", "show", "anna"))
        log = self.restart(VILLAGER)
        self.assertIn("goes back to version 1", log)
        self.assertNotIn("drops", log)
        self.assertEqual(self.rules("anna"), self.learned)

    def test_going_back_from_an_added_perception_needs_no_flag(self) -> None:
        self.restart(NIGHT)
        self.play(["anna"], range(300, 400))
        learned = self.rules("anna")
        self.assertIn("perception 'night' is removed", self.restart(VILLAGER))
        self.assertNotIn("night", self.run_on("archetype", "show", "villager"))
        self.assertEqual(self.rules("anna"), learned)

    def test_what_drops_one_brain_or_the_promoted_rules_can_be_undone(self) -> None:
        self.play(["fresh"], [])
        for verb in "delete", "reset", "reheat":
            said = self.run_on("brain", verb, "anna")
            self.assertIn(f"1 brain, which had {len(self.learned)} rules", said)
            self.play(["anna"], [])
            self.assertNotEqual(self.rules("anna"), self.learned)
            self.follow("to undo", said)
            self.assertEqual(self.rules("anna"), self.learned)
        self.follow("to undo", self.run_on("brain", "clone", "fresh", "anna", "--overwrite"))
        self.assertEqual(self.rules("anna"), self.learned)

        self.run_on("brain", "promote", "anna")
        self.run_on("brain", "delete", "--all")
        self.play(["fresh"], range(50))
        steps: list[Callable[[], str]] = [lambda: self.run_on("brain", "promote", "fresh"),
                                          lambda: self.run_on("brain", "unpromote", "villager"),
                                          lambda: self.apply(EDITED)]
        for turn, step in enumerate(steps):
            text = step()
            self.run_on("brain", "freeze", "--all")  # Stores the rules of new brains again.
            self.follow("to undo", text)
            self.play([f"newborn-{turn}"], [])
            self.assertEqual(self.rules(f"newborn-{turn}"), self.learned)

    def test_small_changes_do_not_push_out_the_undo_of_a_large_one(self) -> None:
        herd = [f"herd-{number}" for number in range(100)]
        self.play(herd, range(300))
        learned = self.rules("herd-7")
        said = self.run_on("brain", "reset", "--prefix", "herd-")
        for _ in range(25):
            self.run_on("brain", "reheat", "anna")
        self.assertEqual(len(self.json(self.server, "snapshot", "list")["snapshots"]), 21)
        self.follow("to undo", said)
        self.assertEqual(self.rules("herd-7"), learned)

    def test_an_export_under_its_own_name_needs_consent_and_counts_nothing_twice(self) -> None:
        export = self.run_on("brain", "export", "anna")
        self.play(["cleo"], range(5, 90))
        own = self.rules("cleo")
        for text in export, export.replace("mode: frozen", "mode: tune"):
            self.assertIn("a brain's export", self.apply(text, status=1))
        unmarked = re.sub("export_id: .*", "", export).replace("do:", "origin: discovered, do:", 1)
        self.assertIn("a brain's export", self.apply(unmarked, "--discard-learning", status=1))
        self.server.stop()
        self.archetype.write_text(export)
        with self.assertRaisesRegex(AssertionError, "a brain's export"):
            self.server.start()
        self.archetype.write_text(VILLAGER)
        self.server.start()
        self.assertEqual((self.rules("anna"), self.mode("anna")), (self.learned, "MODE_DISCOVER"))

        said = self.apply(export, "--discard-learning")
        self.assertEqual((self.rules("anna"), self.rules("cleo")), (self.learned, self.learned))
        self.follow("to undo", said)
        self.assertIn("a brain's export", self.apply(export, status=1))
        self.restart(VILLAGER)
        self.assertIn("is stale", self.restart(export))
        self.assertEqual((self.rules("cleo"), self.mode("cleo")), (own, "MODE_DISCOVER"))

    def test_one_frozen_export_follows_another_without_a_flag(self) -> None:
        self.apply(self.run_on("brain", "export", "anna", "--name", "sage"))
        self.play(["pupil"], [1], archetype="sage")
        self.play(["anna"], range(300, 400), archetype="villager")
        self.apply(self.run_on("brain", "export", "anna", "--name", "sage"))
        self.assertEqual(self.rules("pupil"), self.rules("anna"))

    def test_a_withdrawn_brain_never_reaches_the_control_group(self) -> None:
        npcs = [f"npc-{number}" for number in range(30)]
        self.play(["fresh"], [])
        self.run_on("brain", "freeze", "--all")
        self.run_on("brain", "promote", "anna")
        self.play(npcs[:10], [1])  # These are drafted later.
        self.apply(VILLAGER + "learning: {control_group: 0.9}\n")
        self.play(npcs[10:], [1])
        self.play(["wolf"], [1], shared_brain="pack")
        self.assertEqual(self.rules("pack"), self.learned)
        controls = [npc for npc in npcs
                    if self.json(self.server, "brain", "show", npc)["in_control_group"]]
        self.assertGreater(len(controls), 20)
        self.run_on("brain", "unpromote", "villager")
        self.apply(VILLAGER)
        innate = self.rules("fresh")
        self.assertEqual([npc for npc in npcs if self.rules(npc) == innate], controls)

    def test_a_restore_lifts_no_freeze(self) -> None:
        self.play(["cleo"], [1])
        self.run_on("snapshot", "create", "early")
        self.run_on("brain", "freeze", "anna")
        self.run_on("snapshot", "restore", "early")
        self.assertEqual([self.mode("anna"), self.mode("bert")], ["MODE_FROZEN", "MODE_DISCOVER"])
        self.run_on("brain", "freeze", "--all")
        self.run_on("brain", "delete", "cleo")
        self.restart(VILLAGER)
        self.run_on("snapshot", "restore", "early")
        self.assertEqual({self.mode(npc) for npc in ("anna", "bert", "cleo")}, {"MODE_FROZEN"})

    def test_version_1_is_the_first_of_any_archetype(self) -> None:
        self.apply(VILLAGER.replace("villager", "priest"))
        first = self.run_on("archetype", "show", "priest")
        self.apply(NIGHT.replace("villager", "priest"))
        self.assertEqual(self.run_on("archetype", "show", "priest", "--version", "1"), first)

    def test_an_archetype_that_has_lost_its_file_is_logged(self) -> None:
        self.assertIn('archetype "villager" has no file any more',
                      self.restart(VILLAGER.replace("villager", "monk")))


class UndoInCluster(Undo):
    def start(self) -> Server:
        return self.node("a")

    def test_a_rollback_counts_while_other_nodes_run_and_a_restart_does_not(self) -> None:
        (own := self.folder / "b.yaml").write_text(VILLAGER)
        other = self.node("b", archetypes=own)
        self.restart(NIGHT)
        other.stop()
        other.start()
        self.assertIn("is stale", other.log.read_text())
        self.assertIn("night", self.mhics(other, "archetype", "show", "villager"))
        self.restart(VILLAGER)
        self.assertNotIn("night", self.mhics(other, "archetype", "show", "villager"))
        self.assertEqual(self.rules("anna"), self.learned)


class Outputs(ClusterTest):
    def test_no_command_replaces_a_file_unasked(self) -> None:
        server = self.serve(self.archetype)
        game = self.game(server).attach(["anna"])
        game.play([1])
        self.mhics(server, "snapshot", "create", "monday")
        for command in "brain export anna", "snapshot export monday", "stream record 1":
            refusal = self.mhics(server, *command.split(), self.archetype, status=1)
            self.assertIn("already exists; choose another name, or give --overwrite", refusal)
        for flag in "--save", "--report", "--curve":
            self.assertIn("already exists", self.run_program(
                MHICS, "arena", "--hours", "0.01", flag, self.archetype, status=1))
        self.assertEqual(self.archetype.read_text(), VILLAGER)

        self.mhics(server, "brain", "export", "anna", self.archetype, "--overwrite")
        self.assertIn("export_id", self.archetype.read_text())
        self.mhics(server, "snapshot", "export", "monday", self.archetype, "--overwrite")
        self.assertTrue(self.archetype.read_bytes().startswith(b"MHICSNAP"))


if __name__ == "__main__":
    unittest.main()
