"""The members of a shared brain teach it from every node."""

import itertools
import unittest
from typing import Any

from nodes import ClusterTest, Node
from pack import WOLF, Pack, names
from postgres import until


class Species(ClusterTest):
    def setUp(self) -> None:
        super().setUp()
        self.archetype.write_text(WOLF)
        self.hunts = itertools.count()

    def pack(self, node: Node, count: int) -> Pack:
        return Pack(self.game(node), names(f"{node.name}-{count}", count), seed=count,
                    shared_brain="pack")

    def rules(self, node: Node) -> Any:
        return self.json(node, "brain", "show", "pack")["motivations"][0]["rules"]

    def test_busy_guests_teach_an_idle_owner_and_outlive_it(self) -> None:
        a, b = self.node("a", cluster_lease=3, cluster_grace=3), self.node("b")
        self.pack(a, 1)
        busy = self.pack(b, 50)
        self.assertEqual(b.metric("cluster_guest_brains"), 1)

        def owner_plays_well() -> bool:
            for _ in range(10):
                busy.hunt(next(self.hunts))
            return sum(1 for it in self.rules(a) if it["strength"] > 2 and "prey" in it["text"]) > 3

        until(owner_plays_well, "the owner to learn")
        self.assertEqual(self.json(b, "brain", "show", "pack")["summary"]["node"], a.name)
        newcomers = self.pack(a, 40)
        self.assertGreater(sum(newcomers.hunt(number) for number in range(5)), 2.5)

        a.kill()
        until(lambda: busy.hunt(next(self.hunts)) >= 0 and b.metric("cluster_guest_brains") == 0,
              "the claim")
        self.assertGreater(sum(busy.hunt(next(self.hunts)) for _ in range(20)), 14)

    def test_an_adoption_from_the_trials_of_guests_is_shown_and_audited(self) -> None:
        self.archetype.write_text(WOLF.replace("{do: pounce}", "{do: pounce, strength: 20}")
                                  + "learning: {trials: 1}\n")
        audit = self.folder / "audit.log"
        a, b = self.node("a", audit_log=audit), self.node("b")
        self.pack(a, 1)
        busy = self.pack(b, 100)

        def adopted() -> bool:
            for _ in range(20):
                busy.hunt(next(self.hunts))
            return '"event":"adopted ' in audit.read_text()

        until(adopted, "an adoption")
        self.assertRegex(self.mhics(b, "brain", "show", "pack"),
                         r"\n  adopted if prey is .*: feeding \+\d+ an hour")


if __name__ == "__main__":
    unittest.main()
