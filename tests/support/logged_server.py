"""A real `mhics serve` at addresses of the test's choice, and what it logs and counts."""

import http.client
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path

from postgres import until
from serving import MHICS, PATIENCE, ProgramTest

SENTRY = "tests/capi/sentry.yaml"


class LoggedServer:
    def __init__(self, process: "subprocess.Popen[bytes]", log: Path) -> None:
        self.process = process
        self.log = log
        ready = self.await_log(r"serving on (\S+) with metrics on (\S+):(\d+)\n")
        self.address, self.metrics_port = ready[1], int(ready[3])
        self.port = int(self.address.rsplit(":", 1)[1])

    def await_log(self, pattern: str) -> re.Match[str]:
        def look() -> list[re.Match[str]]:
            if self.process.poll() is not None:
                raise AssertionError(f"the server has ended:\n{self.log.read_text()}")
            return list(re.finditer(pattern, self.log.read_text()))
        return until(look, f"{pattern!r} in the log")[0]

    def metric(self, name: str) -> float:
        """The sum of its series. For a server without TLS or tokens."""
        connection = http.client.HTTPConnection("127.0.0.1", self.metrics_port, timeout=PATIENCE)
        connection.request("GET", "/metrics")
        page = connection.getresponse().read().decode()
        connection.close()
        values = re.findall(rf"(?m)^mhics_{name}(?:{{.*}})? (\S+)$", page)
        if not values:
            raise AssertionError(f"there is no metric {name}")
        return sum(map(float, values))


class LoggedServerTest(ProgramTest):
    def start(self, *flags: str, listen: str = "127.0.0.1:0", metrics: str = "127.0.0.1:0",
              wrapper: Sequence[str] = ()) -> LoggedServer:
        """Each server has a folder of its own, and the archetype SENTRY."""
        home = self.folder / f"server-{len(list(self.folder.iterdir()))}"
        home.mkdir()
        with (home / "log").open("wb") as log:
            process = self.enterContext(subprocess.Popen(
                [*wrapper, MHICS, "serve", "--data", home / "data", "--archetypes", SENTRY,
                 "--listen", listen, "--metrics", metrics, *flags], stdout=log, stderr=log))
        self.addCleanup(process.kill)
        return LoggedServer(process, home / "log")
