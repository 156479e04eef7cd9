"""Plays one series of fights, in a game server and a `mhics serve` of its own."""

import contextlib
import dataclasses
import json
import tempfile
import threading
from pathlib import Path

import rosters
from game_server import START, Files, lay_out, playing
from player import joined
from processes import Failure, Json, last_lines, run_mhics, serving

TICK = 120_000  # Microseconds.
STOP = threading.Event()  # Ends every series after its present fight.


@dataclasses.dataclass(frozen=True)
class Series:
    contender: str
    archetype: Path | None  # The stock AI has none.
    mode: str
    parties: tuple[str, ...]  # They take equal turns, one after the other.
    seed: int
    fights: int
    skipped: int  # One that does not learn has no need of the first fights.
    speed: float


def schedule(series: Series) -> str:
    """Every contender meets the same gear and the same starting places."""
    lines = []
    for fight in range(series.skipped, series.fights):
        name = series.parties[fight * len(series.parties) // series.fights]
        seed = (series.seed * 1_000_003 + fight) % 2**32
        lines.append(f"{seed} /{name} {rosters.PARTIES[name].reach}\n")
    return "".join(lines)


def game_files(series: Series, server: str) -> Files:
    files: Files = {f"data/maps/{START}": rosters.arena(), "settings/fights": schedule(series)}
    files |= {f"data/maps/{name}": rosters.roster(rosters.PARTIES[name]) for name in series.parties}
    if series.archetype:
        for file in series.archetype, *series.archetype.parent.glob("*.yaml"):  # Its bases.
            files[f"settings/archetypes/{file.name}"] = file.read_bytes()
        files["settings/mhics"] = (f"server {server}\n"
                                   f'archetype "archetypes/{series.archetype.name}"\n'
                                   f"map /{START} {' '.join(rosters.MONSTERS)}\n"
                                   f"lockstep {'off' if series.speed else 'on'}\n")
    return files


def play(series: Series, mhics: Path) -> tuple[list[Json], list[str]]:
    """Returns each fight's result, and for each species what `mhics brain show` says."""
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mhics-crossfire-")))
        server = ""
        if series.archetype:
            brains = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mhics-brains-")))
            server, _ = stack.enter_context(serving(mhics, brains, series.archetype, series.seed))
            run_mhics(mhics, "brain", "set", "--all", "--mode", series.mode, "--server", server)
        lay_out(home, game_files(series, server))
        game, port = stack.enter_context(playing(home))
        tick = max(1, round(TICK / series.speed)) if series.speed else 1
        stack.enter_context(joined(port, "dm", f"server_speed {tick}"))

        assert game.stdout is not None
        fights = []
        for line in game.stdout:
            if "end" in (fight := json.loads(line)) or STOP.is_set():
                break
            fights.append(fight)
        if len(fights) < series.fights - series.skipped:
            raise Failure(f"the game ended early:\n{last_lines(home / 'game.log')}")
        shown = [run_mhics(mhics, "brain", "show", f"crossfire-{species}", "--server", server)
                 for species in dict.fromkeys(rosters.MONSTERS) if series.archetype]
    return fights, shown
