"""A Debian 12 with nothing but its essential packages, and this build's packages to put on it."""

import fcntl
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from serving import MHICS, PATIENCE, ProgramTest

FISHER = """name: fisher
resources: [rod]
actions: {worm: {uses: [rod]}, fly: {uses: [rod]}}
motivations: {catch: {signal: score, rules: [{do: worm}, {do: fly}]}}
learning: {horizon: 2}
"""


def bare_system() -> Path:
    """It is downloaded once for a build folder. Use a copy."""
    root = Path(MHICS).parent / "bare-system"
    with root.with_suffix(".lock").open("w+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run side by side.
        if not root.exists():
            draft = root.with_suffix(".part")
            subprocess.run(["rm", "-rf", "--one-file-system", draft], check=True)
            # In a namespace, so that its mounts cannot outlive it.
            subprocess.run(["unshare", "--mount", "debootstrap", "--variant=minbase", "bookworm",
                            draft], check=True, stdout=subprocess.DEVNULL, timeout=PATIENCE)
            draft.rename(root)
    return root


class BareSystemTest(ProgramTest):
    def make_server_package(self, folder: Path) -> Path:
        self.run_program("cpack", "--config", Path(MHICS).parent / "CPackConfig.cmake",
                         "-B", folder,
                         "-D", "CPACK_COMPONENTS_ALL=server;service",
                         "-D", "CPACK_DEBIAN_COMPRESSION_TYPE=zstd")
        return next(folder.glob("mhics_*.deb"))

    def ask(self, pid: int, *arguments: str | Path, **options: Any) -> str:
        """Runs this build's program in the network of the process `pid`."""
        return self.run_program("nsenter", "--net", "--target", str(pid), MHICS, *arguments,
                                status=0, **options)

    def await_server(self, pid: int) -> None:
        self.run_program("timeout", str(PATIENCE - 10), "nsenter", "--net", "--target", str(pid),
                         "sh", "-c", 'until "$0" archetype list; do sleep 0.1; done', MHICS)

    def teach(self, pid: int) -> None:
        """A fisher catches fish with flies alone."""
        command: Sequence[str | Path] = [
            "nsenter", "--net", "--target", str(pid), MHICS, "play", self.folder / "fisher.yaml",
            "--server", "127.0.0.1:7411"]
        (self.folder / "fisher.yaml").write_text(FISHER)
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                              bufsize=1) as game:
            assert game.stdin is not None and game.stdout is not None
            fish = 0
            casts: list[dict[str, str]] = []
            for second in range(600):
                npc = {"id": "finn", "motivations": {"catch": {"own": fish}}, "finished": casts}
                print(json.dumps({"time": second, "npcs": [npc]}), file=game.stdin)
                actions = json.loads(game.stdout.readline())["npcs"][0].get("actions", [])
                casts = [{"action": action["action"]} for action in actions]
                fish += casts == [{"action": "fly"}]
        self.assertEqual(game.returncode, 0)

    def learned(self, pid: int) -> dict[str, float]:
        brain = json.loads(self.ask(pid, "brain", "show", "finn", "--json"))
        strengths = {rule["action"]: rule["strength"] for rule in brain["motivations"][0]["rules"]}
        self.assertGreater(strengths["fly"], strengths["worm"] + 1)
        return strengths
