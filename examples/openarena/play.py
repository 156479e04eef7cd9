"""Plays OpenArena's capture the flag: four bots with a mhics brain against four stock ones.

Each match is kept in the results folder as it ends. The same command then skips it, and so resumes.
"""

import argparse
import dataclasses
import difflib
import hashlib
import sys
import time
from pathlib import Path

import results
from match import Match, Setup, play, playable_maps
from processes import Failure, Json, exit_status, list_of, run_mhics, within, write_json

HERE = Path(__file__).resolve().parent
BUILD = HERE.parent.parent / "build"
MODES = ("discover", "tune", "frozen")
MOST_HOURS = 72  # The bots keep time in floats, which grow too coarse.
LAST_SEED = 2**31 - 1


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/openarena", description=__doc__)
    add = parser.add_argument
    hours = within(float, 0.01, MOST_HOURS)
    add("--map", default="ctf_gate1", help="default: %(default)s")
    add("--skill", type=within(int, 1, 5), default=5, help="of both teams; default: %(default)s")
    add("--hours", type=hours, default=2, help="game hours in a match; default: %(default)s")
    add("--frozen-hours", type=hours, metavar="HOURS", help="in a frozen one; default: --hours")
    add("--mode", type=list_of(*MODES), default="discover",
        help="discover (the default), tune or frozen; several, with commas, are compared")
    add("--seeds", type=within(int, 1, 1000), default=1, help="how many; default: %(default)s")
    add("--first-seed", type=within(int, 0, LAST_SEED - 1000), default=1, metavar="SEED",
        help="odd seeds play red and even ones blue; default: %(default)s")
    add("--archetype", type=Path, default=HERE / "trooper.yaml", metavar="FILE",
        help="your own variant of trooper.yaml")
    add("--brain", type=Path, metavar="FILE", help="start from the .mhics file of an earlier match")
    add("--results", type=Path, default="openarena-results", metavar="FOLDER",
        help="default: %(default)s")
    add("--speed", type=within(float, 0.01, 1_000_000), default=0,
        help="at most so many game seconds in a second; 1 is real time")
    add("--metrics-port", type=within(int, 0, 65535), default=0, metavar="PORT",
        help="for the inspector and Prometheus, on loopback; default: a free one")
    add("--mhics", type=Path, default=BUILD / "mhics", metavar="FILE", help="the program")
    add("--bridge", type=Path, default=BUILD / "examples/openarena/openarena.so", metavar="FILE",
        help="the module that this folder builds")
    return parser.parse_args()


class Progress:
    """A line for each game hour, and on a terminal a running one below them."""

    def __init__(self, match: Match) -> None:
        self.minutes = match.minutes
        self.started = time.monotonic()
        self.at_last_line = dict.fromkeys(results.COUNTS, 0)
        self.wipe = "\r\x1b[K" if sys.stdout.isatty() else ""

    def __call__(self, totals: Json) -> None:
        minute = totals["seconds"] // 60
        if minute == 0:
            return
        counts = {name: totals[name] - self.at_last_line[name] for name in results.COUNTS}
        left = (time.monotonic() - self.started) * (self.minutes - minute) / minute
        line = (f"{self.wipe}  hour {(minute - 1) // 60 + 1}: {results.score_text(counts)}; "
                f"{minute / self.minutes:.0%} done, about {left:.0f} s left")
        if minute % 60 == 0 or minute == self.minutes:
            self.at_last_line = totals
            print(line, flush=True)
        elif self.wipe:
            print(line, end="", flush=True)


def fingerprints(setup: Setup) -> dict[str, str | None]:
    files = {"--archetype": setup.archetype, "--brain": setup.brain, "--bridge": setup.bridge,
             "--mhics": setup.mhics}
    return {flag: hashlib.sha256(path.read_bytes()).hexdigest() if path else None
            for flag, path in files.items()}


def kept_records(folder: Path, inputs: dict[str, str | None]) -> list[Json]:
    """They are reported together, so all must come from the same files."""
    records = []
    for path in sorted(folder.glob("*.match.json")):
        records.append(results.read_record(path))
        for flag, fingerprint in inputs.items():
            if records[-1]["inputs"].get(flag) != fingerprint:
                raise Failure(f"{path} was played with another {flag}; give --results a new folder")
    return records


def report(mhics: Path, folder: Path, records: list[Json]) -> None:
    write_json(folder / "results.json", results.arena_results(records))
    run_mhics(mhics, "arena", "--from", folder / "results.json",
              "--report", folder / "report.html", "--curve", folder / "curve.svg")


def planned_matches(flags: argparse.Namespace) -> list[Match]:
    maps = playable_maps()
    if flags.map not in maps:
        near = difflib.get_close_matches(flags.map, maps)
        raise Failure(f"OpenArena has no map {flags.map!r} for bots"
                      + (f"; did you mean {' or '.join(near)}?" if near else ""))
    hours = dict.fromkeys(MODES, flags.hours) | {"frozen": flags.frozen_hours or flags.hours}
    return [Match(flags.map, flags.skill, mode, seed, round(60 * hours[mode]))
            for seed in range(flags.first_seed, flags.first_seed + flags.seeds)
            for mode in flags.mode]


def play_series(flags: argparse.Namespace) -> None:
    matches = planned_matches(flags)
    setup = Setup(flags.mhics.absolute(), flags.bridge.absolute(), flags.archetype.absolute(),
                  flags.brain and flags.brain.absolute(), flags.metrics_port, flags.speed)
    inputs = fingerprints(setup)
    folder = flags.results.absolute()
    records = kept_records(folder, inputs)
    folder.mkdir(parents=True, exist_ok=True)
    for match in matches:
        name = f"{match.map}-skill{match.skill}-{match.mode}-{match.minutes}min-seed{match.seed}"
        if any(Match(**record["match"]) == match for record in records):
            print(f"{name} is already played")
            continue
        print(f"{name}, as {match.colour}", flush=True)
        minutes, brain = play(match, setup, folder / f"{name}.mhics", Progress(match))
        records.append({"version": results.RECORD_VERSION, "match": dataclasses.asdict(match),
                        "inputs": inputs, "minutes": minutes, "brain": brain})
        write_json(folder / f"{name}.match.json", records[-1])
        if match != matches[-1]:
            report(setup.mhics, folder, records)
    report(setup.mhics, folder, records)
    print(f"\n{results.table(records)}\n\nThe report is {folder / 'report.html'}")


def main() -> int:
    flags = parse_flags()
    return exit_status("scripts/openarena", lambda: play_series(flags),
                       "The same command goes on after the last whole match.")


if __name__ == "__main__":
    sys.exit(main())
