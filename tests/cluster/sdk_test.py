"""examples/zone, whose C++ client is given three nodes. ZONE names the program."""

import os
import subprocess
import unittest

from nodes import ClusterTest, Node
from postgres import until


class LiveZone(ClusterTest):
    def test_it_moves_on_from_a_drained_node_and_a_dead_one_with_its_brains(self) -> None:
        nodes = [self.node(name, archetypes="archetypes/zone", cluster_lease=2,
                           cluster_save_interval=0.5) for name in "abc"]
        zone = self.enterContext(subprocess.Popen(
            [os.environ["ZONE"], "--speed=10", "--minutes=100",
             "--server", ",".join(node.address for node in nodes)], stdout=subprocess.DEVNULL))
        self.addCleanup(zone.kill)

        def serving(counter: str) -> Node:
            """The node that has come by all six brains in this way, and has saved changes."""
            (node,) = until(lambda: [node for node in nodes if node.metric(counter) >= 6], counter)
            saves = node.metric("brain_saves_total")
            until(lambda: node.metric("brain_saves_total") >= saves + 12, "saves")
            nodes.remove(node)
            return node

        serving("brains_created_total").stop()
        serving("brain_loads_total").kill()
        self.assertEqual(serving("brain_loads_total").metric("brains_created_total"), 0)
        self.assertIsNone(zone.poll())


if __name__ == "__main__":
    unittest.main()
