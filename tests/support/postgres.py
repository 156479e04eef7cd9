#!/usr/bin/python3
"""A real PostgreSQL on loopback. As a program: runs a command with MHICS_TEST_DATABASE naming one.

Usage: tests/support/postgres.py COMMAND...
"""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

PATIENCE = 300  # Seconds. Only a failing test waits it out.
# This process's own loopback address, so that nothing takes a port while its server restarts.
HOST = f"127.{64 + (os.getpid() >> 16)}.{os.getpid() >> 8 & 255}.{os.getpid() & 255}"
PORTS = itertools.count(25432)

Found = TypeVar("Found")


def until(condition: Callable[[], Found], what: str) -> Found:
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what}")
        time.sleep(0.02)
    return found


def programs() -> Path:
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    if not versions:
        raise AssertionError("PostgreSQL is not installed; run scripts/setup")
    return versions[-1].parent


def unprivileged(*command: str | Path) -> list[str]:
    """PostgreSQL refuses to run as root. The program also ends if the calling thread does."""
    user = ["--reuid=nobody", "--regid=nogroup", "--clear-groups"] if os.geteuid() == 0 else []
    return ["setpriv", *user, "--pdeathsig=QUIT", *map(str, command)]


def unprivileged_folder() -> Path:
    # TMPDIR may be closed to that user.
    folder = tempfile.mkdtemp(prefix="mhics-postgres-", dir="/tmp" if os.geteuid() == 0 else None)
    if os.geteuid() == 0:
        shutil.chown(folder, "nobody")
    return Path(folder)


class Database:
    """What a cluster's tests need of any database."""

    ports: list[int]

    def conninfo(self, ports: list[int] | None = None) -> str:
        ports = ports or self.ports
        return (f"host={','.join([HOST] * len(ports))} port={','.join(map(str, ports))} "
                "user=postgres dbname=postgres sslmode=disable target_session_attrs=read-write")

    def try_sql(self, statement: str) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([programs() / "psql", "-XAtq", "-c", statement, self.conninfo()],
                              capture_output=True, text=True, timeout=PATIENCE, check=False)

    def sql(self, statement: str) -> list[list[str]]:
        done = self.try_sql(statement)
        if done.returncode != 0:
            raise AssertionError(f"{statement}\n{done.stderr}")
        return [line.split("|") for line in done.stdout.splitlines()]

    def wait(self) -> None:
        until(lambda: self.try_sql("SELECT").returncode == 0, "the database")


class Postgres(Database):
    """Ready once made. `settings` are such as fsync=off."""

    def __init__(self, *settings: str) -> None:
        self.folder = unprivileged_folder()
        self.ports = [next(PORTS)]
        self.settings = [f"listen_addresses={HOST}", f"port={self.ports[0]}",
                         "unix_socket_directories=", "dynamic_shared_memory_type=mmap", *settings]
        subprocess.run(unprivileged(programs() / "initdb", "--no-sync", "--no-locale", "-E", "UTF8",
                                    "-U", "postgres", "-A", "trust", self.folder / "data"),
                       cwd=self.folder, stdout=subprocess.DEVNULL, check=True)
        self.start()

    def start(self) -> None:
        log = self.folder / "log"
        with log.open("ab") as out:
            self.process = subprocess.Popen(
                unprivileged(programs() / "postgres", "-D", self.folder / "data",
                             *(f"--{setting}" for setting in self.settings)),
                cwd=self.folder, stdout=out, stderr=out)
        until(lambda: self.process.poll() is not None or self.try_sql("SELECT").returncode == 0,
              "the database")
        if self.process.poll() is not None:
            raise AssertionError(f"PostgreSQL did not start:\n{log.read_text()}")

    def use_tls(self, certificate: Path, key: Path) -> None:
        self.stop()
        for source, name in (certificate, "server.crt"), (key, "server.key"):
            copy = Path(shutil.copyfile(source, self.folder / "data" / name))
            os.chown(copy, self.folder.stat().st_uid, -1)
            copy.chmod(0o600)
        self.settings.append("ssl=on")
        self.start()

    def stop(self, crash: bool = False) -> None:
        self.process.send_signal(signal.SIGQUIT if crash else signal.SIGINT)
        self.process.wait(PATIENCE)

    def close(self) -> None:
        self.stop(crash=True)
        shutil.rmtree(self.folder)


def main(command: list[str]) -> int:
    if not command:
        sys.exit(__doc__)
    database = Postgres()
    try:
        return subprocess.call(command,
                               env={**os.environ, "MHICS_TEST_DATABASE": database.conninfo()})
    finally:
        database.close()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
