"""Which database a node accepts, and how a single server's brains get there."""

import os
import shutil
import subprocess
import unittest
import unittest.mock
from pathlib import Path
from typing import Any

from nodes import ClusterTest
from postgres import HOST, PORTS, Postgres, programs, until
from serving import MHICS, Server
from village import VILLAGER

OLD = Path("tests/fixtures/format-1")
PATCHED = VILLAGER.replace("  eat:", "  nap: {uses: [legs]}\n  eat:")
NO_STROLL = "".join(line for line in VILLAGER.splitlines(keepends=True) if "stroll" not in line)


class Uploading(ClusterTest):
    """The single server and the node named data have the same folder."""

    def upload(self, *flags: str, data: str = "data", status: int = 0) -> str:
        return self.run_program(MHICS, "store", "upload", "--data", self.folder / data,
                                "--cluster", self.database.conninfo(), *flags, status=status)

    def single(self, npcs: list[str], steps: int = 50) -> Server:
        server = self.serve(self.archetype)
        game = self.game(server).attach(npcs)
        game.play(range(1, steps + 1))
        self.assertEqual(game.detach(), "")
        return server

    def apply(self, server: Server, text: str, *flags: str) -> None:
        (self.folder / "patch.yaml").write_text(text)
        self.mhics(server, "archetype", "apply", self.folder / "patch.yaml", *flags)

    def rules(self, server: Server, npc: str) -> Any:
        return self.json(server, "brain", "show", npc, "--top=1000000")["motivations"]

    def test_an_empty_cluster_gets_all_that_the_single_server_had(self) -> None:
        for name in "data", "moved":
            shutil.copytree(OLD / "data", self.folder / name)
        self.assertIn("brains: 4, snapshots: 1", self.upload(data="moved"))
        node, single = self.node("a", archetypes=OLD / "archetypes"), self.serve(OLD / "archetypes")
        for listing in "brain", "snapshot", "archetype":
            self.assertEqual(self.json(node, listing, "list"), self.json(single, listing, "list"))
        self.assertEqual(self.mhics(node, "snapshot", "diff", "kept"),
                         self.mhics(single, "snapshot", "diff", "kept"))
        self.assert_stored_as_on(single, 4)

    def test_a_node_brings_its_brains_to_nodes_that_came_first(self) -> None:
        single = self.single(["anna", "bert"])
        self.apply(single, PATCHED)
        self.mhics(single, "brain", "promote", "bert")
        self.mhics(single, "snapshot", "create", "monday")
        learned = self.rules(single, "anna")
        first = self.node("a")
        game = self.game(first).attach(["anna", "cleo"])
        game.play([51])
        self.mhics(first, "snapshot", "create", "monday")
        game.play([52])
        single.stop()

        log = self.node("data").log.read_text()
        self.assertEqual(self.rules(first, "anna"), learned)
        self.assertEqual([game.last_step(npc) for npc in ("anna", "bert", "cleo")], [50, 50, 52])
        self.assertRegex(self.mhics(first, "archetype", "list"), "villager +2 .*bert")
        game.play([53])
        self.mhics(first, *log.split("to put them back: mhics ")[1].split()[:3])
        self.assertEqual(game.last_step("anna"), 52)
        self.mhics(first, "snapshot", "restore", "monday-uploaded")
        self.assertEqual(self.rules(first, "anna"), learned)

    def test_brains_and_snapshots_arrive_where_versions_are_numbered_otherwise(self) -> None:
        single = self.single(["anna"])
        self.mhics(single, "brain", "freeze", "anna")
        self.mhics(single, "snapshot", "create", "monday")
        learned = self.rules(single, "anna")
        single.stop()
        (self.folder / "monk.yaml").write_text(NO_STROLL.replace("villager", "monk"))
        node = self.node("a", archetypes=self.folder / "monk.yaml")
        self.upload()
        self.assertEqual(self.rules(node, "anna"), learned)
        self.assertIn("frozen", self.mhics(node, "brain", "show", "anna"))
        self.mhics(node, "brain", "delete", "anna")
        self.mhics(node, "snapshot", "restore", "monday")
        self.assertEqual(self.rules(node, "anna"), learned)

    def test_an_upload_that_would_discard_learning_leaves_the_folder_to_its_server(self) -> None:
        single = self.single(["anna"])
        single.stop()
        (self.folder / "other.yaml").write_text(NO_STROLL)
        self.node("a", archetypes=self.folder / "other.yaml")
        self.assertRaisesRegex(AssertionError, "stroll.*--discard-learning", self.node, "data")
        self.assertIn("stroll", self.upload(status=1))
        self.assertEqual(self.stored(), {})
        single.start()
        single.stop()
        self.upload("--discard-learning")
        self.assertEqual(list(self.stored()), ["anna"])

    def test_a_patch_that_would_cost_the_clusters_brains_needs_consent(self) -> None:
        single = self.single(["anna"])
        self.apply(single, NO_STROLL, "--discard-learning")
        single.stop()
        node = self.node("a")
        self.assertRegex(self.upload(status=1), "the cluster's brains would discard.*stroll")
        self.assertRegex(self.mhics(node, "archetype", "list"), "villager +1 ")
        self.apply(node, NO_STROLL, "--discard-learning")
        self.upload()
        self.assertEqual(self.game(node).last_step("anna"), 50)

    def test_an_uploaded_folder_serves_no_stale_brains_and_is_not_uploaded_again(self) -> None:
        single = self.single(["anna"])
        single.stop()
        shutil.copytree(self.folder / "data", self.folder / "copy")
        self.upload()
        self.assertRaisesRegex(AssertionError, "give --cluster", single.start)
        game = self.game(self.node("a")).attach(["anna"])
        game.play([60])
        for name in "data", "copy":
            self.assertIn("already", self.upload(data=name))
            self.assertIn("already", self.node(name).log.read_text())
        self.assertEqual(game.last_step("anna"), 60)

    def test_an_interrupted_upload_resumes_and_takes_no_learning_back(self) -> None:
        npcs = [f"npc-{number:03}" for number in range(600)]
        self.single(npcs, steps=2).stop()
        node = self.node("a")
        self.database.sql("ALTER TABLE mhics.brains ADD CONSTRAINT fault CHECK (id <> 'npc-599')")
        self.assertIn("resumes if you try again", self.upload(status=1))
        self.assertRaisesRegex(AssertionError, "give --cluster", self.serve, self.archetype)
        game = self.game(node).attach(npcs[:1])
        self.assertEqual(game.last_step(npcs[0]), 2)
        game.play([3])
        self.database.sql("ALTER TABLE mhics.brains DROP CONSTRAINT fault")
        self.node("data")
        self.assertCountEqual(self.stored(), npcs)
        self.assertEqual(game.last_step(npcs[0]), 3)

    def test_a_cluster_without_a_record_of_uploads_takes_one_only_when_asked(self) -> None:
        self.single(["anna"]).stop()
        self.node("a")
        self.database.sql("DELETE FROM mhics.records WHERE key = 'upload'")
        node = self.node("data")
        self.assertIn("run 'mhics store upload'", node.log.read_text())
        self.assertEqual(self.stored(), {})
        (self.folder / "aside").mkdir()
        (node.data / "store").rename(self.folder / "aside/store")
        self.upload(data="aside")
        self.assertEqual(self.game(node).last_step("anna"), 50)

    def test_a_database_that_cannot_be_reached_leaves_the_folder_to_its_server(self) -> None:
        single = self.single(["anna"])
        single.stop()
        self.assertRaisesRegex(AssertionError, "cannot be reached", self.node, "data",
                               cluster=self.database.conninfo([next(PORTS)]))
        single.start()
        self.assertEqual(self.game(single).last_step("anna"), 50)


class Membership(ClusterTest):
    def test_a_node_neither_founds_nor_joins_a_second_cluster(self) -> None:
        node = self.node("a")
        self.assertIn("founds a new cluster", node.log.read_text())
        node.stop()
        self.database.sql("DROP SCHEMA mhics CASCADE")
        self.assertRaisesRegex(AssertionError, "has no cluster; check --cluster", node.start)
        self.assertEqual(self.database.sql("SELECT 1 WHERE to_regnamespace('mhics') IS NULL"),
                         [["1"]])
        self.node("b")
        self.assertRaisesRegex(AssertionError, "has another cluster", node.start)
        shutil.rmtree(node.data / "node")
        node.start()
        self.assertNotIn("founds", node.log.read_text())

    def test_a_running_node_does_not_reconnect_to_another_cluster(self) -> None:
        node = self.node("a")
        game = self.game(node).attach(["anna"])
        game.play([1])
        [[own]] = self.database.sql("SELECT id FROM mhics.cluster")
        self.database.sql("UPDATE mhics.cluster SET id = gen_random_uuid()")
        self.postgres.stop()
        self.postgres.start()
        until(lambda: "another cluster" in game.flush(), "the refusal")
        self.assertEqual(self.stored(), {})
        self.database.sql(f"UPDATE mhics.cluster SET id = '{own}'")
        until(lambda: not game.flush(), "the save")

    def test_a_working_store_is_private_and_needs_its_log_only_after_a_crash(self) -> None:
        self.addCleanup(os.umask, os.umask(0))
        (self.folder / "a").mkdir()
        node = self.node("a")
        self.assertEqual((node.data / "node").stat().st_mode & 0o077, 0)

        def delete_log() -> None:
            max(node.data.glob("node/store/*.log")).unlink()

        node.stop()
        delete_log()
        node.start()
        node.kill()
        delete_log()
        self.assertRaisesRegex(AssertionError, "writes are lost.*delete that folder", node.start)
        self.assertRaisesRegex(AssertionError, "give --cluster", Server,
                               [MHICS, "serve", f"--data={node.data}",
                                f"--archetypes={self.archetype}"], node.log)
        shutil.rmtree(node.data / "node")
        node.start()

    def test_the_log_says_when_a_synchronous_standby_is_missing(self) -> None:
        def name_standby(name: str) -> None:
            self.database.sql(f"ALTER SYSTEM SET synchronous_standby_names = '{name}'")
            self.database.sql("SELECT pg_reload_conf()")

        node = self.node("a")
        self.assertEqual(node.log.read_text().count("no synchronous standby"), 1)
        (self.folder / "wal").mkdir()
        standby = subprocess.Popen([programs() / "pg_receivewal", "--synchronous", "--directory",
                                    self.folder / "wal", "--dbname", self.database.conninfo()])
        self.addCleanup(standby.wait)
        self.addCleanup(standby.kill)
        self.addCleanup(name_standby, "")
        name_standby("pg_receivewal")
        until(lambda: "has a synchronous standby now" in node.log.read_text(), "the news")
        self.assertNotIn("standby", self.node("b").log.read_text())
        name_standby("")
        until(lambda: node.log.read_text().count("no synchronous standby") == 2, "the warning")


class Tls(ClusterTest):
    """Every connection goes to the database's loopback address, whatever its host's name is."""

    def setUp(self) -> None:
        super().setUp()
        clean = {name: value for name, value in os.environ.items() if not name.startswith("PG")}
        self.enterContext(unittest.mock.patch.dict("os.environ", clean, clear=True))

    def conninfo(self, database: Postgres, more: str = "", host: str = "db.example") -> str:
        return f"host={host} hostaddr={HOST} port={database.ports[0]} user=postgres {more}"

    def certificate(self, name: str) -> Path:
        self.run_program(*"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes "
                         f"-subj /CN=db.example -keyout {name}.key -out {name}.crt".split(),
                         cwd=self.folder)
        return self.folder / f"{name}.crt"

    def test_plaintext_is_for_loopback_and_for_those_who_ask(self) -> None:
        remote = self.conninfo(self.postgres)
        services = self.folder / "services"
        services.write_text("\n".join(["[remote]", *remote.split(),
                                       "[plain]", *remote.split(), "sslmode=prefer", ""]))
        os.environ["PGSERVICEFILE"] = str(services)
        refusal = "does not support SSL.*verify-full unless you set it"
        uri = f"postgresql://postgres@db.example:{self.postgres.ports[0]}?hostaddr={HOST}"
        for conninfo in (remote, uri, "service=remote",
                         self.conninfo(self.postgres, host="127.example"),
                         self.conninfo(self.postgres, f"hostaddr={HOST},{HOST}", f"{HOST},db")):
            self.assertRaisesRegex(AssertionError, refusal, self.node, "a", cluster=conninfo)
        shutil.copytree(OLD / "data", self.folder / "single")
        self.assertRegex(self.run_program(MHICS, "store", "upload", "--cluster", remote, "--data",
                                          self.folder / "single", status=1), refusal)
        for conninfo in (f"{remote} sslmode=disable", "service=plain",
                         f"host={HOST} port={self.postgres.ports[0]} user=postgres"):
            self.node("a", cluster=conninfo).stop()
        os.environ["PGSSLMODE"] = "prefer"
        self.node("a", cluster=remote).stop()

    def test_the_certificate_must_be_the_authoritys_and_name_the_host(self) -> None:
        database = Postgres("fsync=off")
        self.addCleanup(database.close)
        database.use_tls(self.certificate("own"), self.folder / "own.key")
        trusted = f"sslrootcert={self.folder}/own.crt"
        for conninfo, refusal in [
            (self.conninfo(database, f"sslrootcert={self.folder}/none"), "root certificate"),
            (self.conninfo(database, f"sslrootcert={self.certificate('other')}"), "verify failed"),
            (self.conninfo(database, trusted, "other.example"), "does not match host name"),
        ]:
            self.assertRaisesRegex(AssertionError, refusal, self.node, "a", cluster=conninfo)
        self.node("a", cluster=self.conninfo(database, trusted))
        self.assertEqual(database.sql("SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity "
                                      "USING (pid) WHERE application_name LIKE 'mhics%'"), [["t"]])


if __name__ == "__main__":
    unittest.main()
