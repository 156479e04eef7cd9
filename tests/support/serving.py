"""A real `mhics serve` for tests in Python, on free loopback ports. MHICS names the program."""

import os
import re
import subprocess
import tempfile
import time
import unittest
from collections.abc import Sequence
from pathlib import Path
from typing import Any

MHICS = os.environ["MHICS"]
PATIENCE = 300  # Seconds. Only a failing test waits it out.


class Server:
    """Ready once made. `command` lacks only the addresses; `options` are those of Popen."""

    def __init__(self, command: Sequence[str], log: Path, **options: Any) -> None:
        self.command = command
        self.log = log
        self.options = options
        self.address = "127.0.0.1:0"
        self.start()

    def start(self) -> None:
        """After `stop` or `kill`, at the same address."""
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                [*self.command, "--listen", self.address, "--metrics", "127.0.0.1:0"],
                stdout=log, stderr=log, **self.options)
        deadline = time.monotonic() + PATIENCE
        while not (found := re.search(r"serving on ([\d.]+:\d+) ", self.log.read_text())):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise AssertionError(f"the server did not start:\n{self.log.read_text()}")
            time.sleep(0.02)
        self.address = found[1]

    def stop(self) -> None:
        self.process.terminate()
        if self.process.wait(PATIENCE) != 0:
            raise AssertionError(f"the server did not stop cleanly:\n{self.log.read_text()}")

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class ProgramTest(unittest.TestCase):
    """Has an empty folder, and ends the servers that it starts."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def serve(self, archetypes: str | Path, *flags: str) -> Server:
        server = Server([MHICS, "serve", "--data", str(self.folder / "data"),
                         "--archetypes", str(archetypes), *flags], self.folder / "server.log")
        self.addCleanup(server.kill)
        return server

    def run_program(self, *command: str | Path, status: int = 0, timeout: float = PATIENCE,
                    **options: Any) -> str:
        """Returns its output, or its error output if it is expected to fail."""
        done = subprocess.run(command, capture_output=True, text=True, timeout=timeout,
                              check=False, **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return str(done.stderr if status else done.stdout)

    def make_credentials(self) -> list[str]:
        """Writes a token, and a key and certificate for each side. Gives a server's flags."""
        for name in "server", "client":
            self.run_program("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                             "ec_paramgen_curve:P-256", "-nodes", "-subj", f"/CN={name}",
                             "-addext", "subjectAltName=DNS:brains.test", "-keyout", f"{name}.key",
                             "-out", f"{name}.pem", cwd=self.folder)
        (self.folder / "game.token").write_text("0123456789abcdef" * 4)
        (self.folder / "game.token").chmod(0o600)
        files = {"tls-cert": "server.pem", "tls-key": "server.key", "tls-client-ca": "client.pem",
                 "game-token": "game.token"}
        return [f"--{flag}-file={self.folder / file}" for flag, file in files.items()]


def code_blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", Path(page).read_text("utf-8"))
