"""Runs Debian's crossfire-server on files of our own, where it can reach nothing but loopback."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from processes import Failure, await_line, environment, running

PROGRAM = Path("/usr/sbin/crossfire-server")
DATA = Path("/usr/share/games/crossfire")
SETTINGS = Path("/etc/crossfire")
PLUGINS = Path(f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/crossfire/plugins")
START = "HallOfSelection"  # The map on which the game puts a new player.

PORTS = itertools.count(13327)

Files = dict[str, str | bytes]


def isolate() -> None:
    """Starts this program again in new namespaces, and returns only there.

    The game listens on every address, and has no option for that.
    """
    if not PROGRAM.is_file():
        raise Failure("the game is not installed; run: scripts/setup crossfire-server")
    if os.environ.pop("CROSSFIRE_ISOLATED", None) is None:
        as_user = [] if os.geteuid() == 0 else ["--map-current-user", "--keep-caps"]
        os.execvpe("unshare", ["unshare", *as_user, "--net", "--mount", *sys.orig_argv],
                   os.environ | {"CROSSFIRE_ISOLATED": "1"})
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise Failure(f"the namespace has more than loopback: {socket.if_nameindex()}")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)


def install_plugins(build: Path) -> None:
    """In this namespace alone, and in place of the game's own."""
    subprocess.run(["mount", "--types", "tmpfs", "--options", "mode=755", "none", PLUGINS],
                   check=True)
    for file in ("examples/crossfire/mhics.so", "examples/crossfire/referee.so",
                 "client/capi/libmhics.so.1"):
        Path(shutil.copy(build / file, PLUGINS)).chmod(0o755)


def lay_out(home: Path, files: Files) -> None:
    """`files` are by their paths, such as settings/mhics and data/maps/HallOfSelection."""
    shutil.copytree(SETTINGS, home / "settings")
    for folder in "data/maps", "local/account", "local/players", "local/unique-items", "tmp":
        (home / folder).mkdir(parents=True)
    for file in DATA.iterdir():
        if file.name != "maps":
            (home / "data" / file.name).symlink_to(file)
    ours: Files = {"settings/metaserver2": "metaserver2_notification off\n",
                   "settings/dm_file": "*:*:127.0.0.1\n",
                   "data/maps/regions.reg": "region world\nfallback 1\nend\n"}
    for name, text in (ours | files).items():
        (home / name).parent.mkdir(exist_ok=True)
        (home / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    if os.geteuid() == 0:
        subprocess.run(["chown", "--recursive", "games:games", home], check=True)


@contextlib.contextmanager
def playing(home: Path) -> Iterator[tuple["subprocess.Popen[bytes]", int]]:
    """Gives the game, whose output is a pipe and whose log is game.log, and its port."""
    port, log = next(PORTS), home / "game.log"
    command: list[str | Path] = [
        PROGRAM, "-conf", home / "settings", "-data", home / "data", "-local", home / "local",
        "-tmpdir", home / "tmp", "-p", str(port), "-log", "/dev/stderr", "-n"]
    # It refuses to run as root.
    user: dict[str, Any] = {"user": "games", "group": "games", "extra_groups": []}
    log.write_text("")
    log.chmod(0o666)
    with log.open("ab") as output, running(
            command, cwd=home, stdout=subprocess.PIPE, stderr=output,
            env=environment() | {"LD_LIBRARY_PATH": str(PLUGINS)},
            **(user if os.geteuid() == 0 else {})) as game:
        await_line(game, log, "Waiting for connections", "crossfire-server")
        yield game, port
