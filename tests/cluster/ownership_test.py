"""Claims, handover, fencing, outages of the database and draining, on real nodes."""

import unittest
import unittest.mock

from nodes import ClusterTest, Node
from postgres import HOST, PORTS, until
from serving import MHICS
from village import ABORTED, ALREADY_EXISTS, UNAVAILABLE, Ended, Game

IDS = ["anna", "bert'); DROP TABLE mhics.brains; --", "ç\\x00\"{,}", *map(str, range(300))]


class Handover(ClusterTest):
    def test_a_brain_arrives_exactly_as_it_left(self) -> None:
        nodes = [self.node(name) for name in "abc"]
        single = self.serve(self.archetype)
        expected = self.game(single).attach(IDS).play(range(1, 121))
        replies = []
        last = None
        for leg in range(6):
            game = self.game(nodes[leg % 3]).attach(IDS, take_over=leg % 2 == 1)
            if last and last.handles:
                _, errors = last.try_frame(999, IDS)
                self.assertEqual([error.code for error in errors.values()], [ABORTED] * len(IDS))
            replies += game.play(range(20 * leg + 1, 20 * leg + 21))
            if leg % 2 == 1:
                self.assertEqual(game.detach(in_background=leg < 5), "")
            last = game
        self.assertEqual(replies, expected)
        self.assert_stored_as_on(single, len(IDS))
        self.assertEqual(sum(node.metric("cluster_handovers_total") for node in nodes),
                         5 * len(IDS))
        self.assertEqual(sum(node.metric("cluster_fenced_total") for node in nodes), 0)

    def test_a_driven_brain_moves_only_for_a_takeover_or_its_own_client(self) -> None:
        a, b = self.node("a"), self.node("b")
        first = self.game(a).attach(["anna"], origin={"client": 7, "sequence": 2})
        for origin in None, {"client": 8, "sequence": 3}, {"client": 7, "sequence": 1}:
            error = self.game(b).try_attach(["anna"], origin=origin)["anna"]
            self.assertEqual(error.code, ALREADY_EXISTS)
            self.assertIn(a.name, error.message)
        first.play([1])
        second = self.game(b).attach(["anna"], origin={"client": 7, "sequence": 3})
        self.assertEqual(second.last_step("anna"), 1)

    def test_calls_without_a_stream_take_turns_on_any_node(self) -> None:
        nodes = [self.node("a"), self.node("b")]
        single = self.serve(self.archetype)
        for step in range(1, 7):
            here, there = (self.game(server).decide(5 * step, "anna")
                           for server in (single, nodes[step % 2]))
            self.assertEqual(here, there)
        nodes[0].stop()
        self.assert_stored_as_on(single, 1)

    def test_an_evicted_brain_and_a_departed_member_leave_no_claim(self) -> None:
        game = self.game(self.node("a", memory_budget=1))
        game.attach(["anna"]).attach(["wolf"], shared_brain="pack").play([1, 2])
        self.assertEqual(game.detach(), "")
        rows = "SELECT encode(id, 'escape'), owner FROM mhics.brains ORDER BY id"
        until(lambda: self.database.sql(rows) == [["anna", ""], ["pack", ""]], "the releases")

    def test_sigterm_saves_releases_and_ends_streams(self) -> None:
        a, b = self.node("a"), self.node("b")
        game = self.game(a).attach(IDS)
        game.play(range(1, 9))
        a.stop()
        self.assertRaises(Ended, game.play, [9])
        self.assertEqual(self.database.sql("SELECT address FROM mhics.nodes"), [[b.name]])
        self.assertEqual(self.game(b).attach(IDS).last_step("anna"), 8)


class Failures(ClusterTest):
    """A node with a short lease may lose it at any time, so the tests try again with that node."""

    def attached(self, node: Node, ids: list[str]) -> Game:
        game = self.game(node)
        until(lambda: not game.try_attach(ids), "the claims")
        return game

    def test_a_dead_nodes_brains_wait_for_its_lease_and_are_as_last_saved(self) -> None:
        a = self.node("a", cluster_lease=2, cluster_save_interval=0.2)
        b = self.node("b")
        self.attached(a, IDS).play(range(1, 9))
        until(lambda: self.database.sql("SELECT min(seq) FROM mhics.brains") == [["9"]], "a save")
        a.kill()
        game = self.game(b).attach(IDS)
        self.assertEqual(self.database.sql(
            f"SELECT expires < now() FROM mhics.nodes WHERE address = '{a.name}'"), [["t"]])
        self.assertEqual({game.last_step(npc) for npc in IDS}, {8})

    def test_an_owner_that_was_paused_or_cut_off_cannot_overwrite_its_successor(self) -> None:
        a, b = self.node("a", relayed=True, cluster_lease=1), self.node("b")
        (path,) = a.relays
        for npc, begin, end in ("anna", a.pause, a.resume), ("bert", path.hold, path.release):
            old = self.attached(a, [npc])
            old.play([1])
            until(lambda: not old.flush(), "a save")
            old.play([50])
            begin()
            new = self.game(b).attach([npc], take_over=True)
            self.assertEqual(new.last_step(npc), 1)
            new.play([2])
            self.assertEqual(new.flush(), "")
            successor = self.stored()[npc]
            end()

            def refused() -> bool:
                error = old.flush()
                self.assertNotEqual(error, "")
                return "another node claimed" in error

            until(refused, "the fence")
            self.assertEqual(old.try_frame(51, [npc])[1][npc].code, UNAVAILABLE)
            self.assertEqual(self.stored()[npc], successor)
        self.assertEqual(a.metric("cluster_fenced_total"), 2)

    def test_a_save_is_fenced_before_its_node_knows(self) -> None:
        a, b = self.node("a"), self.node("b")
        old = self.game(a).attach(["anna"])
        old.play([1, 2])
        a.pause()
        self.database.sql(f"UPDATE mhics.nodes SET expires = now() WHERE address = '{a.name}'")
        new = self.game(b).attach(["anna"])
        a.resume()
        self.assertEqual(old.detach(in_background=True), "")
        until(lambda: a.metric("cluster_fenced_total") == 1, "the fence")
        self.assertIn("another node claimed", old.flush())
        self.assertEqual(self.stored(), {})
        self.assertEqual(new.last_step("anna"), 0)

    def test_a_restart_recovers_the_working_store_unless_the_claim_is_lost(self) -> None:
        a, b = self.node("a", save_interval=0.05), self.node("b")
        game = self.game(a).attach(["anna", "bert"])
        until(lambda: a.metric("cluster_checkpoints_total") == 2, "the new brains' checkpoints")
        game.play([5])
        until(lambda: a.metric("cluster_checkpoints_total") == 4, "the frame's checkpoints")
        a.kill()
        expiry = f"UPDATE mhics.nodes SET expires = now() + '%s' WHERE address = '{a.name}'"
        self.database.sql(expiry % "0 s")
        other = self.game(b).attach(["bert"])
        self.database.sql(expiry % "1 day")
        a.start()
        self.assertEqual(a.metric("cluster_recovered_brains_total"), 1)
        self.assertEqual(other.attach(["anna"]).last_step("anna"), 5)
        self.assertEqual(list(self.stored()), ["anna"])

    def test_without_the_database_brains_go_on_and_claims_fail(self) -> None:
        a = self.node("a")
        game = self.game(a).attach(["anna"])
        self.postgres.stop(crash=True)
        until(lambda: a.metric("cluster_database_up") == 0, "the outage")
        game.play(range(1, 30))
        error = game.try_attach(["bert"])["bert"]
        self.assertEqual(error.code, UNAVAILABLE)
        self.assertIn("cannot claim this NPC: the cluster's database cannot be", error.message)
        self.assertIn("database cannot be reached", game.flush())
        self.assertEqual(game.last_step("anna"), 29)
        self.assertEqual(a.metric("store_failing"), 1)

        self.postgres.start()
        until(lambda: not game.flush(), "a save")
        self.assertEqual(list(self.stored()), ["anna"])
        game.attach(["bert"]).play([30])

    def test_after_the_grace_period_streams_end_and_nothing_is_lost(self) -> None:
        a = self.node("a", cluster_lease=1, cluster_grace=3)
        game = self.attached(a, ["anna"])
        game.play([1])
        self.postgres.stop()
        until(lambda: a.metric("cluster_lease_age_seconds") > 3, "the end of the grace period")
        self.assertRaisesRegex(Ended, "UNAVAILABLE.*--cluster-grace", game.play, [2])
        self.assertRaisesRegex(Ended, "--cluster-grace", self.game(a).attach, ["anna"])
        self.postgres.start()
        until(self.stored, "a save")
        self.assertEqual(self.game(self.node("b")).last_step("anna"), 1)

    def test_sigterm_without_the_database_keeps_brains_for_the_next_start(self) -> None:
        a = self.node("a")
        self.game(a).attach(["anna"]).play([1, 2, 3])
        self.postgres.stop()
        a.process.terminate()
        self.assertEqual(a.process.wait(), 1)
        self.assertIn("reach the database when this node starts again", a.log.read_text())
        self.postgres.start()

        # Nor does a start on the wrong database give them up.
        self.database.sql("ALTER SCHEMA mhics RENAME TO aside")
        self.assertRaisesRegex(AssertionError, "has no cluster", a.start)
        self.database.sql("ALTER SCHEMA aside RENAME TO mhics")
        a.start()
        self.assertEqual(self.game(a).last_step("anna"), 3)


class SharedBrains(ClusterTest):
    def test_one_node_keeps_the_brain_and_the_others_follow_it(self) -> None:
        a, b = self.node("a"), self.node("b", cluster_save_interval=0.1)
        home = self.game(a).attach(["wolf-1"], shared_brain="pack")
        home.play(range(1, 60))
        away = self.game(b).attach(["wolf-2"], shared_brain="pack")
        self.assertEqual(b.metric("cluster_guest_brains"), 1)
        away.play(range(1, 60))
        self.assertEqual(self.json(b, "brain", "show", "pack")["summary"]["node"], a.name)
        self.assertEqual(away.try_attach(["pack"], take_over=True)["pack"].code, ALREADY_EXISTS)

        # What the brain becomes reaches them.
        self.mhics(b, "brain", "freeze", "pack")
        until(lambda: "FROZEN" in self.json(b, "brain", "show", "wolf-2")["mode"], "the copy")

        # The brain moves on once it has no members left at home.
        self.assertEqual(home.detach(), "")
        until(lambda: b.metric("cluster_guest_brains") == 0, "the claim")
        self.mhics(a, "brain", "resume", "pack")
        kept = self.stored()["pack"]
        away.play(range(60, 120))
        self.assertEqual(away.flush(), "")
        self.assertNotEqual(self.stored()["pack"], kept)

    def test_a_member_is_one_npc_on_all_nodes(self) -> None:
        a, b = self.node("a"), self.node("b")
        home = self.game(a).attach(["wolf-1", "wolf-2"], shared_brain="pack")
        home.play(range(1, 9))
        self.assertEqual(self.mhics(b, "brain", "explain", "wolf-1"),
                         self.mhics(a, "brain", "explain", "wolf-1"))
        away = self.game(b)
        self.assertEqual(away.try_attach(["wolf-1"], shared_brain="pack")["wolf-1"].code,
                         ALREADY_EXISTS)
        away.attach(["wolf-1"], shared_brain="pack", take_over=True).play([9])
        self.assertEqual(list(home.try_frame(9, ["wolf-1", "wolf-2"])[1]), ["wolf-1"])


class Joining(ClusterTest):
    def test_a_node_that_lacks_its_flag_does_not_serve_empty_brains(self) -> None:
        self.node("data").stop()
        self.assertRaisesRegex(AssertionError, "a cluster node's folder; give --cluster",
                               self.serve, self.archetype)

    def test_the_images_settings_need_only_the_database_even_from_a_windows_file(self) -> None:
        self.enterContext(unittest.mock.patch.dict(
            "os.environ", MHICS_CLUSTER=f"\ufeff{self.database.conninfo()}\r\n"))
        node = self.serve(self.archetype, "--config=deploy/docker/mhics.yaml")
        self.assertIn("back the database up instead", node.log.read_text())
        self.assertIn("PostgreSQL's own tools", self.mhics(node, "backup", "create", status=1))

    def test_bad_settings_are_named_and_no_password_is_logged(self) -> None:
        good = self.database.conninfo()
        port = next(PORTS)
        closed = self.database.conninfo([port])
        for flags, status, complaint in [
            (["--cluster-lease=5"], 2, "--cluster-lease needs --cluster"),
            (["--cluster", ""], 2, "it is empty"),
            (["--cluster", good, "--cluster-lease=0.1"], 2, "must be from 1"),
            (["--cluster", good, "--cluster-grace=5"], 2, "at least --cluster-lease"),
            (["--cluster", good, "--cluster-address=nowhere"], 2, "--cluster-address"),
            (["--cluster", f"{closed} password=hunter2"], 1, "database cannot be reached"),
            (["--cluster", f"{closed} password=my hunter2"], 1, "not a connection string"),
            (["--cluster", f"postgresql://me:hunter2%zz@{HOST}:{port}"], 1, "not a connection"),
            (["--cluster", f"postgresql://me:my@hunter2@{HOST}:{port}"], 1, "%40"),
        ]:
            with self.subTest(flags):
                log = self.run_program(MHICS, "serve", "--archetypes", self.archetype, *flags,
                                       "--listen=127.0.0.1:0", "--metrics=127.0.0.1:0",
                                       status=status, cwd=self.folder)
                self.assertIn(complaint, log)
                self.assertNotIn("hunter2", log)


if __name__ == "__main__":
    unittest.main()
