"""Admin calls through a node other than the one that has the brains."""

import concurrent.futures
import json
import os
import re
import unittest
from typing import Any

from nodes import ClusterTest
from postgres import until
from serving import Server
from village import VILLAGER

PATCHED = VILLAGER.replace("  eat:", "  nap: {uses: [legs]}\n  eat:")


class Admin(ClusterTest):
    def test_every_change_has_the_effect_that_it_has_on_a_single_node(self) -> None:
        a, b, c = (self.node(name) for name in "abc")
        single = self.serve(self.archetype)
        patch = self.folder / "patch.yaml"
        patch.write_text(PATCHED)

        def story(west: Server, east: Server, desk: Server) -> list[Any]:
            seen: list[Any] = []
            gone = self.game(east).attach(["idle"])
            gone.play(range(1, 9))
            self.assertEqual(gone.detach(), "")
            games = [self.game(west).attach(["anna", "bert"]), self.game(east).attach(["cleo"])]
            for turn, command in enumerate([
                "snapshot create early", "brain set --all --personality hunger=1.5",
                "brain freeze bert", "snapshot restore early", "brain reheat --all",
                "brain clone anna cleo --overwrite", "brain clone cleo dora", "brain delete bert",
                "brain promote cleo", "brain reset anna", f"archetype apply {patch}",
                "brain set --all --exploration 0.5",
            ]):
                for game in games:
                    seen += game.play(range(20 * turn + 1, 20 * turn + 21))
                self.mhics(desk, *command.split())
                games[0].attach([f"new-{turn}"])
            for game in games:
                seen += game.play(range(900, 920))
            seen.append(self.mhics(desk, "snapshot", "diff", "early"))
            seen.append(self.json(east, "archetype", "list"))
            return seen

        self.assertEqual(story(a, b, c), story(single, single, single))
        for node in a, b, c:
            node.stop()
        self.assert_stored_as_on(single, 17)

    def test_brains_streams_and_histories_are_seen_from_any_node(self) -> None:
        a, b = self.node("a"), self.node("b")
        self.mhics(b, "brain", "history", "anna", "--on")
        self.game(a).attach(["anna"]).play(range(1, 9))
        self.game(b).attach(["bert"]).play([1])
        listed = self.json(b, "brain", "list")["brains"]
        self.assertEqual([(brain["id"], brain["attached"], brain["last_time"], brain.get("node"))
                          for brain in listed],
                         [("anna", True, 16, a.name), ("bert", True, 2, None)])
        for command in "show", "explain", "history":
            here, there = (self.json(node, "brain", command, "anna") for node in (a, b))
            there.get("summary", {}).pop("node", None)
            self.assertEqual(here, there)
        self.assertIn("anna", b.get("/api/brains"))
        self.assertEqual(json.loads(b.get("/api/npc?id=anna"))["decision"],
                         json.loads(a.get("/api/npc?id=anna"))["decision"])
        self.assertEqual(self.stored(), {})

        streams = self.json(b, "stream", "list")["streams"]
        self.assertEqual([stream.get("node") for stream in streams], [a.name, None])
        self.assertIn(f"--server {a.name}", self.mhics(
            b, "stream", "record", streams[0]["id"], self.folder / "frames.jsonl", status=1))

    def test_decisions_are_found_and_shown_through_any_node(self) -> None:
        a, b, c = self.node("a"), self.node("b"), self.node("c")
        self.game(a).attach(["anna"]).play(range(1, 4))
        self.game(b).attach(["anna"], take_over=True).play(range(4, 7))
        gone = self.game(a).attach(["cub"], shared_brain="pack")
        gone.play([1])
        gone.close()
        self.mhics(c, "brain", "set", "anna", "--exploration", "0")
        found = self.json(c, "brain", "history", "anna")["decisions"]
        # The frames at 6 and 10 change no perception.
        self.assertEqual([one["explanation"]["time"] for one in found], [2, 4, 8, 12])
        self.assertEqual(self.json(c, "brain", "history", "anna", "--at", "5"), found[1])
        self.assertIn("cub", self.mhics(c, "brain", "history", "pack"))

        address = re.findall(r"inspector at (\S+)", c.log.read_text())[0]
        for query, command in (("npc=anna", ["explain", "anna"]), ("npc=cub", ["explain", "cub"]),
                               (f"npc=anna&decision={found[1]['number']}",
                                ["history", "anna", "--at", "5"])):
            page = self.run_program(
                "chromium", "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
                "--disable-background-networking", "--disable-component-update", "--disable-sync",
                *(["--no-sandbox"] if os.geteuid() == 0 else []), "--virtual-time-budget=400",
                f"--user-data-dir={self.folder / 'profile'}", "--dump-dom", f"{address}?{query}")
            lit = re.findall(r'<tr class="lit"><td[^>]*>([^<]*)<.*?>([^<>]*)</td></tr>', page)
            outcome = self.mhics(c, "brain", *command).split("Outcome\n")[1].split("\n\n")[0]
            self.assertEqual(lit, re.findall(r"(?m)^  (?:starts |keeps )?(.*?): (.*)$", outcome))
            self.assertTrue(lit)

    def test_snapshots_belong_to_the_cluster(self) -> None:
        a, b = self.node("a"), self.node("b")
        self.game(a).attach(["anna"]).play(range(1, 9))
        self.mhics(a, "snapshot", "create", "monday")
        self.assertIn("already a snapshot", self.mhics(b, "snapshot", "create", "monday", status=1))
        self.mhics(b, "snapshot", "export", "monday", self.folder / "monday.mhics")
        self.mhics(b, "snapshot", "import", self.folder / "monday.mhics", "--name", "copy")
        self.mhics(b, "snapshot", "delete", "monday")
        self.assertEqual([each["name"] for each in self.json(a, "snapshot", "list")["snapshots"]],
                         ["copy"])
        self.assertEqual(self.database.sql("SELECT count(*) FROM mhics.records WHERE kind = 'e'"),
                         [["1"]])

    def test_one_node_keeps_to_the_schedule_and_another_takes_it_over(self) -> None:
        a, b = (self.node(name, snapshot_interval=0.2) for name in "ab")
        self.game(b).attach(["anna"]).play([1])
        until(lambda: a.metric("snapshots_total") >= 2, "two snapshots")
        until(lambda: b.metric("last_snapshot_timestamp_seconds"), "news of them")
        self.assertEqual(b.metric("snapshots_total"), 0)
        a.stop()
        until(lambda: b.metric("snapshots_total"), "the next")

    def test_nodes_start_together_and_an_old_file_undoes_no_patch(self) -> None:
        with concurrent.futures.ThreadPoolExecutor() as threads:
            a, *_ = threads.map(self.node, "abc")
        patch = self.folder / "patch.yaml"
        patch.write_text(PATCHED)
        self.node("d", archetypes=patch)
        self.assertIn("is stale", self.node("e").log.read_text())
        self.assertEqual([each["version"] for each in
                          self.json(a, "archetype", "list")["archetypes"]], ["2"])


if __name__ == "__main__":
    unittest.main()
