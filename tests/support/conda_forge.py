"""Programs that Debian 12 lacks, for tests that CMake's mhics_find_tool has let run."""

import fcntl
import os
import subprocess
from pathlib import Path

from serving import PATIENCE


def put_on_path(*packages: str, programs: str = "bin") -> None:
    """Uses the machine's own programs if CMake found them, or else installs these packages once."""
    source = Path(os.environ["TOOL_SOURCE"])
    folder = source.parent
    if source.name == "micromamba":
        prefix = Path(os.environ["TOOL_FOLDER"])
        prefix.parent.mkdir(parents=True, exist_ok=True)
        installed = prefix / "installed"
        with (prefix.parent / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)  # Tests run side by side.
            if not installed.exists() or installed.read_text() != " ".join(packages):
                subprocess.run([source, "create", "--yes", "--quiet", "--prefix", prefix,
                                "--channel", "conda-forge", *packages],
                               check=True, timeout=PATIENCE)
                installed.write_text(" ".join(packages))
        folder = prefix / programs
    os.environ["PATH"] = f"{folder}:{os.environ['PATH']}"
