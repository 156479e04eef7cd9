"""How much later a species learns on three nodes, of which its owner is killed, than on one.

Usage: MHICS=build/mhics PYTHONPATH=tests/support /usr/bin/python3 tests/cluster/species_bench.py
It plays in real time, with default settings, for about four minutes.
"""

import statistics
import time
import unittest

from nodes import ClusterTest, Node
from pack import SECONDS_IN_A_HUNT, WOLF, Pack, names
from serving import Server
from village import Ended

SEEDS = range(601, 621)  # Each is a species.
WOLVES_IN_A_ZONE = 20
ZONES = 3
GOAL = 0.9  # The share of right tactics, over three hunts.
KILLED_AT_HUNT = 20
MOST_HUNTS = 120


class Bench(ClusterTest):
    def test(self) -> None:
        self.archetype.write_text(WOLF)
        nodes = [Node(name, self.folder, self.database, {}) for name in "abc"]
        for node in nodes:
            self.addCleanup(node.close)
        sides: dict[str, list[Server]] = {"one": [self.serve(self.archetype)] * ZONES,
                                          "three": [*nodes]}
        packs = {(side, seed): [Pack(self.game(server), names(f"{seed}-{zone}", WOLVES_IN_A_ZONE),
                                     seed * ZONES + zone, shared_brain=f"pack-{seed}")
                                for zone, server in enumerate(servers)]
                 for side, servers in sides.items() for seed in SEEDS}
        shares: dict[tuple[str, int], list[float]] = {key: [] for key in packs}
        seconds: dict[tuple[str, int], int] = {}
        start = time.monotonic()
        for hunt in range(MOST_HUNTS):
            if hunt == KILLED_AT_HUNT:
                nodes[0].kill()
            for key, zones in packs.items():
                played = []
                for zone, pack in enumerate(zones):
                    try:
                        played.append(pack.hunt(hunt))
                    except Ended:  # New wolves spawn on another node.
                        zones[zone] = Pack(self.game(nodes[1]),
                                           names(f"{key[1]}-new", WOLVES_IN_A_ZONE), key[1],
                                           shared_brain=f"pack-{key[1]}")
                        played.append(zones[zone].hunt(hunt))
                shares[key].append(statistics.fmean(played))
                if sum(shares[key][-3:]) >= 3 * GOAL:
                    seconds.setdefault(key, hunt * SECONDS_IN_A_HUNT)
            if len(seconds) == len(packs):
                break
            time.sleep(max(0, start + (hunt + 1) * SECONDS_IN_A_HUNT - time.monotonic()))
        medians = {side: statistics.median(seconds.get((side, seed), float("inf"))
                                           for seed in SEEDS) for side in sides}
        print(f"Game seconds to the goal: {medians}; ratio {medians['three'] / medians['one']:.2f}")


if __name__ == "__main__":
    unittest.main()
