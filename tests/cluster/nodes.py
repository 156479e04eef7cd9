"""Real nodes of a cluster on a real PostgreSQL, all on loopback."""

import json
import re
import signal
import urllib.request
from pathlib import Path
from typing import Any

from postgres import PATIENCE, Database, Postgres, until
from relay import Relay
from serving import MHICS, ProgramTest, Server
from village import VILLAGER, Game, store


class Node(Server):
    """With `relayed`, it reaches the database by paths that can be broken."""

    def __init__(self, name: str, folder: Path, database: Database, flags: dict[str, Any],
                 relayed: bool = False) -> None:
        self.name = f"{name}:7411"
        self.data = folder / name
        self.relays = [Relay(port) for port in database.ports] if relayed else []
        flags = {"data": self.data, "archetypes": folder / "villager.yaml",
                 "cluster": database.conninfo([relay.port for relay in self.relays]),
                 "cluster_address": self.name, **flags}
        super().__init__([MHICS, "serve", *(f"--{flag.replace('_', '-')}={value}"
                                            for flag, value in flags.items())],
                         folder / f"{name}.log")

    def start(self) -> None:
        self.address = "127.0.0.1:0"  # Another program may have taken the last one.
        super().start()

    def close(self) -> None:
        self.kill()
        for relay in self.relays:
            relay.close()

    def pause(self) -> None:
        self.process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)

    def get(self, path: str) -> str:
        address = re.findall(r"with metrics on ([\d.:]+)", self.log.read_text())[0]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with opener.open(f"http://{address}{path}", timeout=PATIENCE) as response:
            return str(response.read().decode())

    def metric(self, name: str) -> float:
        return float(re.findall(rf"(?m)^mhics_{name} (\S+)$", self.get("/metrics"))[0])


class ClusterTest(ProgramTest):
    """Each test has an empty database. Unless it says otherwise, no lease runs out and nothing is
    saved unasked, however slow the machine is."""

    postgres: Postgres

    @classmethod
    def setUpClass(cls) -> None:
        cls.postgres = Postgres("fsync=off")
        cls.addClassCleanup(cls.postgres.close)

    def setUp(self) -> None:
        super().setUp()
        if self.postgres.process.poll() is not None:
            self.postgres.start()
        self.database: Database = self.postgres
        self.database.sql("SET client_min_messages = error; DROP SCHEMA IF EXISTS mhics CASCADE")
        self.archetype = self.folder / "villager.yaml"
        self.archetype.write_text(VILLAGER)

    def node(self, name: str, relayed: bool = False, **flags: Any) -> Node:
        usual = {"cluster_lease": 600, "cluster_grace": 600, "cluster_save_interval": 86400,
                 "save_interval": 86400}
        node = Node(name, self.folder, self.database, usual | flags, relayed)
        self.addCleanup(node.close)
        return node

    def game(self, server: Server) -> Game:
        game = Game(server.address)
        self.addCleanup(game.close)
        return game

    def mhics(self, server: Server, *words: str | Path, status: int = 0) -> str:
        return self.run_program(MHICS, *words, "--server", server.address, status=status)

    def json(self, server: Server, *words: str) -> Any:
        return json.loads(self.mhics(server, *words, "--json"))

    def stored(self) -> dict[str, bytes]:
        """The state of each brain in the database."""
        rows = self.database.sql("SELECT encode(id, 'hex'), encode(state, 'hex') FROM mhics.brains"
                                 " WHERE state IS NOT NULL")
        return {bytes.fromhex(npc).decode():
                store.StoredBrain.FromString(bytes.fromhex(record)[1:-8]).state
                for npc, record in rows}

    def assert_stored_as_on(self, single: Server, count: int) -> None:
        """The database has `count` brains, each byte for byte one that `single` has."""
        self.mhics(single, "snapshot", "create", "compared")
        self.mhics(single, "snapshot", "export", "compared", self.folder / "compared.mhics")
        exported = (self.folder / "compared.mhics").read_bytes()
        stored = self.stored()
        self.assertEqual(len(stored), count)
        self.assertEqual([npc for npc, state in stored.items()
                          if not state or state not in exported], [])

    def await_expiry(self, node: Node) -> None:
        live = f"SELECT 1 FROM mhics.nodes WHERE address = '{node.name}' AND expires > now()"
        until(lambda: not self.database.sql(live), f"the lease of {node.name} to run out")
