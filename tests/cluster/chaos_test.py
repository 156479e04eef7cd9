"""Three nodes under load and seeded faults, and a check of all that was recorded.

MHICS_TEST_SEED chooses the faults and the games' moves; MHICS_CHAOS_ROUNDS says how often each kind
of fault comes. scripts/endure runs the class Failover.
"""

import collections
import concurrent.futures
import dataclasses
import itertools
import os
import random
import shutil
import threading
import time
import unittest
from collections.abc import Callable

from history import History, Write
from nodes import ClusterTest, Node
from patroni_cluster import PatroniCluster
from postgres import until
from zone import NPCS, Zone

SEED = int(os.environ.get("MHICS_TEST_SEED", "1"))
ROUNDS = int(os.environ.get("MHICS_CHAOS_ROUNDS", "1"))

# The writer is known by its connection, so this does not rely on the fence that it checks.
WITNESS = """
CREATE TABLE mhics.witness (n serial, id text, epoch bigint, seq bigint, saved boolean,
                            writer text, owner text);
CREATE FUNCTION mhics.witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
  INSERT INTO mhics.witness VALUES (DEFAULT, encode(new.id, 'escape'), new.epoch, new.seq,
    new.state IS DISTINCT FROM old.state, substr(current_setting('application_name'), 7),
    (SELECT address FROM mhics.nodes WHERE incarnation = new.owner));
  RETURN NULL;
END $$;
CREATE TRIGGER witness AFTER INSERT OR UPDATE ON mhics.brains
FOR EACH ROW EXECUTE FUNCTION mhics.witness()"""

Fault = Callable[[Node], None]


class ChaosTest(ClusterTest):
    def endure(self, database_faults: list[Fault]) -> None:
        self.random = random.Random(SEED)
        self.history = History()
        self.fenced = 0.0
        nodes = [self.node(name, relayed=True, cluster_lease=1, cluster_save_interval=0.5,
                           save_interval=0.1) for name in "abc"]
        self.database.sql(WITNESS)
        faults = ROUNDS * [self.kill, self.lose_machine, self.drain, self.pause, self.cut,
                           self.partition, *database_faults]
        self.random.shuffle(faults)

        over = threading.Event()
        steps = itertools.count(1)
        self.zones = [Zone(node, self.random.getrandbits(32), steps, self.history, over)
                      for node in 2 * nodes]
        with concurrent.futures.ThreadPoolExecutor(len(self.zones)) as threads:
            self.runs = [threads.submit(zone.run) for zone in self.zones]
            try:
                for fault in faults:
                    self.await_saves()
                    time.sleep(self.random.uniform(0, 0.3))
                    fault(self.random.choice(nodes))
                self.await_saves()
            except BaseException:
                for node in nodes:
                    node.kill()
                raise
            finally:
                over.set()
        for run in self.runs:
            run.result()
        for node in nodes:
            self.fenced += node.metric("cluster_fenced_total")
            node.stop()
        self.check(len(faults))

    def check(self, faults: int) -> None:
        history = self.history
        rows = self.database.sql("SELECT * FROM mhics.witness ORDER BY n")
        history.writes = [Write(npc, int(epoch), int(seq), saved == "t", writer, owner)
                          for _, npc, epoch, seq, saved, writer, owner in rows]
        last = self.game(self.node("last"))
        history.final = {npc: last.last_step(npc) for npc in self.stored()}
        self.assertEqual(history.faults(), [])
        self.assertEqual({write.writer for write in history.writes if write.saved},
                         {zone.node.name for zone in self.zones})

        # Each brain is also just what a single node makes of the frames that led to it.
        frames = collections.defaultdict(list)
        for npc in history.final:
            for step in history.lineage(npc):
                frames[step].append(npc)
        single = self.serve(self.archetype)
        replay = self.game(single).attach(NPCS)
        for step in sorted(frames):
            replay.play([step], frames[step])
        self.assert_stored_as_on(single, len(history.final))
        print(f"seed {SEED}: {faults} faults, {len(history.parents)} NPC frames, "
              f"{len(history.acknowledged)} acknowledged saves, {len(history.writes)} row changes, "
              f"{self.fenced:.0f} brains fenced")

    def await_saves(self, but: Node | None = None) -> None:
        """Until a game on each node has had another flush acknowledged."""
        def saves(node: Node) -> int:
            for run in self.runs:
                if run.done():
                    run.result()
            return sum(zone.saves for zone in self.zones if zone.node is node)

        before = {zone.node: saves(zone.node) for zone in self.zones if zone.node is not but}
        until(lambda: all(saves(node) > count for node, count in before.items()), "saves")

    def restart(self, node: Node) -> None:
        def started() -> bool:
            try:
                node.start()
            except AssertionError as error:
                # With a lease this short, a busy machine can make the database seem away.
                self.assertIn("the cluster's database", str(error))
            return node.process.poll() is None

        until(started, "a start")

    def outlast(self, node: Node) -> None:
        """The other nodes take its brains, and go on."""
        self.await_expiry(node)
        for _ in range(2):
            self.await_saves(but=node)

    def kill(self, node: Node) -> None:
        self.fenced += node.metric("cluster_fenced_total")
        node.kill()
        self.restart(node)

    def lose_machine(self, node: Node) -> None:
        self.fenced += node.metric("cluster_fenced_total")
        node.kill()
        shutil.rmtree(node.data)
        self.outlast(node)
        self.restart(node)

    def drain(self, node: Node) -> None:
        self.fenced += node.metric("cluster_fenced_total")
        node.stop()
        self.restart(node)

    def pause(self, node: Node) -> None:
        node.pause()
        self.outlast(node)
        node.resume()

    def cut(self, node: Node) -> None:
        for _ in range(5):
            for relay in node.relays:
                relay.cut()
            time.sleep(self.random.uniform(0, 0.1))

    def partition(self, node: Node) -> None:
        for relay in node.relays:
            relay.hold()
        self.outlast(node)
        for relay in node.relays:
            relay.release()


class Chaos(ChaosTest):
    def restart_database(self, _: Node) -> None:
        self.postgres.stop()
        self.postgres.start()

    def crash_database(self, _: Node) -> None:
        self.postgres.stop(crash=True)
        self.postgres.start()

    def test_one_writer_and_no_acknowledged_save_lost(self) -> None:
        self.endure([self.restart_database, self.crash_database])


class Failover(ChaosTest):
    def test_one_writer_and_no_acknowledged_save_lost(self) -> None:
        patroni = self.database = PatroniCluster()
        self.addCleanup(patroni.close)
        patroni.start()
        self.endure([lambda _: patroni.kill_primary(), lambda _: patroni.switch_over()])
        timeline = "SELECT ('x' || left(pg_walfile_name(pg_current_wal_lsn()), 8))::bit(32)::int"
        self.assertGreater(int(patroni.sql(timeline)[0][0]), 2 * ROUNDS)


class Checker(unittest.TestCase):
    def test_it_finds_each_kind_of_fault(self) -> None:
        # Node a saved step 1 and lost step 2; node b went on from step 1.
        writes = [Write("anna", 1, 0, False, "a", "a"), Write("anna", 1, 2, True, "a", "a"),
                  Write("anna", 2, 0, False, "b", "b"), Write("anna", 2, 1, True, "b", "b")]
        sound = History({("anna", 1): 0, ("anna", 2): 1, ("anna", 3): 1, ("anna", 4): 2},
                        [("anna", 1), ("anna", 3)], writes, {"anna": 3})
        self.assertEqual(sound.faults(), [])
        for kind, faulty in {
            "two writers": Write("anna", 2, 3, True, "a", "b"),
            "went back": Write("anna", 1, 3, True, "a", "a"),
            "two owners": Write("anna", 2, 1, False, "a", "a"),
        }.items():
            (fault,) = dataclasses.replace(sound, writes=[*writes, faulty]).faults()
            self.assertIn(kind, fault)
        for final in 1, 4:
            self.assertEqual(dataclasses.replace(sound, final={"anna": final}).faults(),
                             ["lost: the acknowledged step 3 of anna"])


if __name__ == "__main__":
    unittest.main()
