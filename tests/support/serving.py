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

    def run_program(self, *command: str | Path, status: int = 0, **options: Any) -> str:
        """Returns its output, or its error output if it is expected to fail."""
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE,
                              check=False, **options)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return str(done.stderr if status else done.stdout)


def code_blocks(page: str, language: str) -> list[str]:
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```$", Path(page).read_text("utf-8"))
