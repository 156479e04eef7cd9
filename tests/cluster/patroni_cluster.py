"""Three PostgreSQL servers with a synchronous standby, under Patroni and etcd, on loopback."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from postgres import (HOST, PATIENCE, PORTS, Database, programs, unprivileged, unprivileged_folder,
                      until)


class PatroniCluster(Database):
    def __init__(self) -> None:
        self.folder = unprivileged_folder()
        self.ports = [next(PORTS) for _ in range(3)]
        self.processes: dict[str, subprocess.Popen[bytes]] = {}

    def start(self) -> None:
        client, peer = (f"{HOST}:{next(PORTS)}" for _ in range(2))
        self.run("etcd", "etcd", "--name=only", f"--data-dir={self.folder}/etcd",
                 f"--listen-client-urls=http://{client}",
                 f"--advertise-client-urls=http://{client}",
                 f"--listen-peer-urls=http://{peer}", f"--initial-cluster=only=http://{peer}",
                 f"--initial-advertise-peer-urls=http://{peer}")
        for port in self.ports:
            api = f"{HOST}:{next(PORTS)}"
            self.config(port).write_text(json.dumps({
                "scope": "mhics", "name": f"db{port}", "etcd3": {"hosts": [client]},
                "restapi": {"listen": api, "connect_address": api}, "watchdog": {"mode": "off"},
                "bootstrap": {
                    "initdb": ["data-checksums", "no-locale", {"encoding": "UTF8"}],
                    "pg_hba": ["host all all 127.0.0.0/8 trust",
                               "host replication all 127.0.0.0/8 trust"],
                    "dcs": {"ttl": 20, "loop_wait": 1, "retry_timeout": 5,
                            "synchronous_mode": True, "synchronous_mode_strict": True,
                            "postgresql": {"use_pg_rewind": True}}},
                "postgresql": {
                    "listen": f"{HOST}:{port}", "connect_address": f"{HOST}:{port}",
                    "data_dir": f"{self.folder}/db{port}", "bin_dir": str(programs()),
                    "pgpass": f"{self.folder}/db{port}.pgpass",
                    "basebackup": [{"checkpoint": "fast"}],
                    "remove_data_directory_on_rewind_failure": True,
                    "parameters": {"unix_socket_directories": str(self.folder)},
                    "authentication": {"superuser": {"username": "postgres"},
                                       "replication": {"username": "replicator"}}}}))
            self.run(f"db{port}", "patroni", self.config(port))
        self.await_standbys()

    def config(self, port: int) -> Path:
        return self.folder / f"db{port}.yaml"

    def run(self, name: str, *command: str | Path) -> None:
        with (self.folder / f"{name}.log").open("ab") as log:
            self.processes[name] = subprocess.Popen(
                unprivileged(*command), stdout=log, stderr=log, cwd=self.folder,
                env={"PATH": "/usr/bin:/bin", "HOME": str(self.folder)})

    def await_standbys(self) -> None:
        states = "SELECT sync_state FROM pg_stat_replication WHERE state = 'streaming' ORDER BY 1"
        until(lambda: self.try_sql(states).stdout.split() == ["async", "sync"], "two standbys")
        until(lambda: "Sync Standby" in self.control("list").stdout, "Patroni to know of them")

    def control(self, *words: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run(["patronictl", "-c", self.config(self.ports[0]), *words], text=True,
                              env={"PATH": "/usr/bin:/bin"}, capture_output=True, timeout=PATIENCE,
                              check=False)

    def primary(self) -> int:
        return int(self.try_sql("SHOW port").stdout or 0)

    def kill_member(self, port: int) -> None:
        """As if its machine had died: Patroni, the server and every session."""
        self.processes[f"db{port}"].kill()
        self.processes[f"db{port}"].wait()
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            lock = self.folder / f"db{port}/postmaster.pid"
            server = int(lock.read_text().split()[0])
            os.kill(server, signal.SIGSTOP)
            sessions = Path(f"/proc/{server}/task/{server}/children").read_text().split()
            for pid in *map(int, sessions), server:
                os.kill(pid, signal.SIGKILL)
            lock.unlink()

    def kill_primary(self) -> None:
        old = until(self.primary, "a primary")
        self.kill_member(old)
        until(lambda: self.primary() not in (0, old), "the failover")
        self.run(f"db{old}", "patroni", self.config(old))
        self.await_standbys()

    def switch_over(self) -> None:
        old = until(self.primary, "a primary")
        sync = self.sql("SELECT application_name FROM pg_stat_replication "
                        "WHERE sync_state = 'sync'")
        done = self.control("switchover", "--force", "--candidate", sync[0][0])
        until(lambda: self.primary() not in (0, old), f"the switchover: {done}")
        self.await_standbys()

    def close(self) -> None:
        for port in self.ports:
            if f"db{port}" in self.processes:
                self.kill_member(port)
        for process in self.processes.values():
            process.kill()
            process.wait()
        shutil.rmtree(self.folder)
