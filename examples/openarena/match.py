"""Plays one match: a `mhics serve` of its own, and OpenArena's server with the bridge in it."""

import dataclasses
import json
import re
import subprocess
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path

from processes import Failure, Json, environment, last_lines, run_mhics, running, serving

ENGINE = Path("/usr/lib/ioquake3/ioq3ded")
GAME = Path("/usr/lib/openarena-server")
MODULE_NAME = "baseoa/qagamex86_64.so"
BRAIN = "team"  # As in team.cc.

# The game gets no socket and knows no master server. It waits 1/20,000 s for a frame, which is no
# time at all, but reads "20e3" as 20 for the simulation, whose steps stay the usual 50 ms.
ENGINE_SETTINGS = {
    "com_basegame": "baseoa", "dedicated": "1", "net_enabled": "0", "vm_game": "0",
    "fixedtime": "50", "sv_fps": "20e3", "fs_basepath": str(GAME), "fs_homepath": "."}
MATCH_SETTINGS = {
    **{f"sv_master{number}": "" for number in range(1, 6)},
    "g_gametype": "4", "capturelimit": "0", "fraglimit": "0", "timelimit": "0",
    "sv_maxclients": "8", "bot_nochat": "1", "g_log": ""}


@dataclasses.dataclass(frozen=True)
class Match:
    """All that decides the result, besides the archetype and the brain that it starts with."""

    map: str
    skill: int
    mode: str
    seed: int
    minutes: int

    @property
    def colour(self) -> str:
        return "red" if self.seed % 2 else "blue"


@dataclasses.dataclass(frozen=True)
class Setup:
    mhics: Path
    bridge: Path
    archetype: Path
    brain: Path | None
    metrics_port: int
    speed: float


def playable_maps() -> set[str]:
    """Those with routes for bots. Not all of them have flags."""
    if not (ENGINE.is_file() and (GAME / MODULE_NAME).is_file()):
        raise Failure("the game is not installed; on x86-64, run: scripts/setup openarena-server")
    maps: set[str] = set()
    for pack in GAME.glob("baseoa/*.pk3"):
        with zipfile.ZipFile(pack) as files:
            maps.update(re.findall(r"(?m)^maps/([\w+-]+)\.aas$", "\n".join(files.namelist())))
    return maps


def game_minutes(match: Match, setup: Setup, server: str, home: Path) -> Iterator[Json]:
    """Plays, and gives the totals at the start and after each game minute."""
    (home / "baseoa").mkdir()
    (home / MODULE_NAME).symlink_to(setup.bridge)
    lines = [f'set {name} "{value}"' for name, value in MATCH_SETTINGS.items()]
    lines.append(f"map {match.map}")
    lines += [f"addbot sarge {match.skill} {colour} 0 {colour}{number}"
              for number in range(1, 5) for colour in ("red", "blue")]
    (home / "baseoa/match.cfg").write_text("\n".join(lines) + "\n")

    command: list[str | Path] = [ENGINE]
    for name, value in ENGINE_SETTINGS.items():
        command += ["+set", name, value]
    variables = {"STOCK_MODULE": GAME / MODULE_NAME, "SERVER": server, "SEED": match.seed,
                 "COLOUR": match.colour, "MINUTES": match.minutes, "SPEED": setup.speed}
    env = environment() | {f"BRIDGE_{name}": str(value) for name, value in variables.items()}
    log = home / "game.log"
    with log.open("wb") as output, running([*command, "+exec", "match.cfg"], cwd=home,
                                           env=env | {"HOME": str(home)},
                                           stdout=subprocess.PIPE, stderr=output) as game:
        assert game.stdout is not None
        totals = {"seconds": 0}
        for line in game.stdout:
            totals = json.loads(line)
            yield totals
        if game.wait() != 0 or totals["seconds"] != 60 * match.minutes:
            raise Failure(f"the game ended early:\n{last_lines(log)}")


def play(match: Match, setup: Setup, brain_file: Path,
         show: Callable[[Json], None]) -> tuple[list[Json], Json]:
    """Returns each minute's totals and the brain's rules, and exports the brain to `brain_file`."""
    with tempfile.TemporaryDirectory(prefix="mhics-openarena-") as name, \
            serving(setup.mhics, Path(name), setup.archetype, match.seed,
                    setup.metrics_port) as (server, metrics):
        def ask(*arguments: str | Path) -> str:
            return run_mhics(setup.mhics, *arguments, "--server", server)

        if setup.brain:
            ask("snapshot", "import", setup.brain, "--name", "start")
            ask("snapshot", "restore", "start", "--npc", BRAIN)
        ask("brain", "set", "--all", "--mode", match.mode)
        print(f"Server {server}, inspector http://{metrics}/?npc=trooper-1", flush=True)

        minutes = []
        for totals in game_minutes(match, setup, server, Path(name)):
            minutes.append(totals)
            show(totals)
        ask("snapshot", "create", f"end-{Path(name).name}", "--npc", BRAIN)
        ask("snapshot", "export", f"end-{Path(name).name}", brain_file)
        return minutes, json.loads(ask("brain", "show", BRAIN, "--json"))
