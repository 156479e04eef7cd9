"""What the clusters of earlier versions stored, from tests/fixtures/, must open whole.

The class Maker writes a new fixture: see docs/storage.md.
"""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

from nodes import ClusterTest, Node
from postgres import programs, until
from serving import MHICS

FIXTURES = Path("tests/fixtures")
RELEASED = ["cluster-1", "cluster-2"]
SINGLE = FIXTURES / "format-1"


def essence(brain: Any) -> list[Any]:
    """What a brain has learned, without what a later version may word or order otherwise."""
    rules = sorted(" ".join([motivation["name"], rule["action"], str(rule["strength"]),
                             *(":".join([condition["perception"], *condition["values"]])
                               for condition in rule["when"])])
                   for motivation in brain["motivations"] for rule in motivation["rules"])
    running = sorted(action["action"] for action in brain["running"])
    return [brain["summary"].get("last_time"), running, rules]


class FixtureTest(ClusterTest):
    def brains(self, node: Node) -> dict[str, Any]:
        ids = [brain["id"] for brain in self.json(node, "brain", "list")["brains"]]
        return {npc: essence(self.json(node, "brain", "show", npc, "--top=1000000")) for npc in ids}


class Fixtures(FixtureTest):
    def test_a_dump_and_a_crashed_nodes_folder_open_whole(self) -> None:
        for name in RELEASED:
            self.database.sql("DROP SCHEMA IF EXISTS mhics CASCADE")
            self.run_program(programs() / "psql", "-X", "--set=ON_ERROR_STOP=1", "--file",
                             FIXTURES / name / "database.sql", self.database.conninfo())
            shutil.copytree(FIXTURES / name / "data", self.folder / name)
            node = self.node(name, archetypes=SINGLE / "archetypes")
            self.assertEqual(node.metric("cluster_recovered_brains_total"), 1)
            then = json.loads((FIXTURES / name / "brains.json").read_text("utf-8"))
            self.assertEqual(self.brains(node), then)
            self.assertIn("restored 4 brains", self.mhics(node, "snapshot", "restore", "kept"))
            self.assertLess(self.game(node).last_step("anna"), then["anna"][0] // 2)
            node.stop()


class Maker(FixtureTest):
    def checkpoint(self, node: Node, step: int) -> None:
        before = node.metric("cluster_checkpoints_total")
        self.game(node).decide(step, "anna")
        until(lambda: node.metric("cluster_checkpoints_total") > before, "the checkpoint")

    def test_write_a_cluster_whose_node_died_with_an_unsaved_brain(self) -> None:
        fixture = Path(os.environ["NEW_FIXTURE"])
        fixture.mkdir()
        shutil.copytree(SINGLE / "data", self.folder / "single")
        self.run_program(MHICS, "store", "upload", "--data", self.folder / "single",
                         "--cluster", self.database.conninfo())
        node = self.node("a", archetypes=SINGLE / "archetypes", save_interval=0.05)
        for step in range(701, 704):
            self.checkpoint(node, step)
        (fixture / "brains.json").write_text(json.dumps(self.brains(node), indent=0) + "\n")
        node.kill()
        shutil.copytree(node.data, fixture / "data",
                        ignore=shutil.ignore_patterns("LOCK", "OPTIONS-*"))
        dump = subprocess.check_output(
            [programs() / "pg_dump", "--schema=mhics", "--no-owner", self.database.conninfo()])
        # Comments name the server, and only the newest psql knows the other two.
        (fixture / "database.sql").write_bytes(b"".join(
            line for line in dump.splitlines(keepends=True)
            if line.strip() and not line.startswith((b"--", b"\\restrict", b"\\unrestrict"))))


if __name__ == "__main__":
    unittest.main()
