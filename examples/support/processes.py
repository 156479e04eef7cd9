"""What the scripts that play real games share: child processes, a `mhics serve`, and flags."""

import argparse
import contextlib
import json
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

PATIENCE = 300  # Seconds, for a server to start or stop.

Json = dict[str, Any]


class Failure(Exception):
    """Its text is all that the user needs."""


def environment() -> dict[str, str]:
    """Without the variables that would point mhics at another server, or change this one."""
    return {name: value for name, value in os.environ.items() if not name.startswith("MHICS_")}


def run_mhics(mhics: Path, *arguments: str | Path) -> str:
    done = subprocess.run([mhics, *arguments], capture_output=True, text=True, errors="replace",
                          env=environment(), check=False)
    if done.returncode != 0:
        raise Failure(done.stderr.strip() or f"{mhics} ended with status {done.returncode}")
    return done.stdout


@contextlib.contextmanager
def running(command: list[str | Path], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    # With setpriv, the kernel ends the child even if this process is killed outright.
    with subprocess.Popen(["setpriv", "--pdeathsig", "KILL", "--", *command],
                          stdin=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def last_lines(log: Path) -> str:
    return "\n".join(log.read_text(errors="replace").splitlines()[-3:])


def await_line(process: "subprocess.Popen[bytes]", log: Path, pattern: str,
               name: str) -> re.Match[str]:
    deadline = time.monotonic() + PATIENCE
    while not (found := re.search(pattern, log.read_text(errors="replace"))):
        if process.poll() is not None or time.monotonic() > deadline:
            raise Failure(f"{name} did not start:\n{last_lines(log)}")
        time.sleep(0.02)
    return found


@contextlib.contextmanager
def serving(mhics: Path, folder: Path, archetype: Path, seed: int,
            metrics_port: int = 0) -> Iterator[tuple[str, str]]:
    """Gives the addresses for games and for metrics."""
    log = folder / "server.log"
    command: list[str | Path] = [
        mhics, "serve", "--data", folder / "data", "--archetypes", archetype, "--seed", str(seed),
        "--listen", "127.0.0.1:0", "--metrics", f"127.0.0.1:{metrics_port}"]
    with log.open("wb") as output, running(command, stderr=output, env=environment()) as server:
        found = await_line(server, log, r"serving on (\S+) with metrics on (\S+)\n", "mhics serve")
        yield found[1], found[2]


def write_json(path: Path, value: Json) -> None:
    draft = path.with_name(path.name + ".part")
    draft.write_text(json.dumps(value, separators=(",", ":")) + "\n")
    draft.replace(path)


def within(kind: type[int] | type[float], low: float, high: float) -> Callable[[str], float]:
    def parse(text: str) -> float:
        try:
            if low <= kind(text) <= high:
                return kind(text)
        except ValueError:
            pass
        noun = "a whole number" if kind is int else "a number"
        raise argparse.ArgumentTypeError(f"{text!r} is not {noun} from {low} to {high}")
    return parse


def list_of(*names: str) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        if not set(text.split(",")) <= set(names):
            raise argparse.ArgumentTypeError(f"{text!r} is not a list of {', '.join(names)}")
        return list(dict.fromkeys(text.split(",")))
    return parse


def exit_status(script: str, work: Callable[[], None], if_stopped: str) -> int:
    for ending in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(ending) != signal.SIG_IGN:  # As under nohup.
            signal.signal(ending, signal.default_int_handler)
    try:
        work()
    except (Failure, OSError) as error:
        print(f"{script}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"\nStopped. {if_stopped}", file=sys.stderr)
        return 130
    return 0
