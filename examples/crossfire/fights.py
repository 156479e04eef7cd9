"""Plays headless fights in Crossfire: a mixed group of monsters against a party of adventurers.

The monsters are led in turn by the stock AI, by fixed rules, and by brains frozen and learning.
"""

import argparse
import concurrent.futures
import dataclasses
import os
import sys
from pathlib import Path

import game_server
import tables
from processes import exit_status, list_of, run_mhics, within, write_json
from rosters import PARTIES
from series import STOP, Series, play

HERE = Path(__file__).resolve().parent
CONTENDERS = ("stock", "fixed", "frozen", "learning")


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/crossfire", description=__doc__)
    add = parser.add_argument
    add("--contenders", type=list_of(*CONTENDERS), default=",".join(CONTENDERS),
        help="default: %(default)s")
    add("--parties", type=list_of(*PARTIES), default="soldiers",
        help=f"any of {','.join(PARTIES)}; default: %(default)s")
    add("--in-turn", action="store_true", help="meet the parties in one series, one after another")
    add("--fights", type=within(int, 4, 1_000_000), default=800,
        help="of a series that learns; the others play its last quarter; default: %(default)s")
    add("--seeds", type=within(int, 1, tables.MOST_SEEDS), default=1, help="default: %(default)s")
    add("--first-seed", type=within(int, 0, 2**31), default=1, metavar="SEED",
        help="default: %(default)s")
    add("--archetype", type=Path, default=HERE / "monster.yaml", metavar="FILE",
        help="for frozen and learning; default: monster.yaml")
    add("--fixed", type=Path, default=HERE / "veteran.yaml", metavar="FILE",
        help="for fixed; default: veteran.yaml")
    add("--speed", type=within(float, 0.01, 1000), default=0,
        help="so many times real time, with no tick waiting for a brain, as on a live server")
    add("--results", type=Path, default="crossfire-results", metavar="FOLDER",
        help="for each series' fights and brains; default: %(default)s")
    add("--build", type=Path, default=HERE.parent.parent / "build", metavar="FOLDER",
        help="where mhics was built")
    return parser.parse_args()


def plan(flags: argparse.Namespace, parties: tuple[str, ...]) -> list[Series]:
    archetypes = {"stock": None, "fixed": flags.fixed.absolute()}
    return [Series(contender, archetypes.get(contender, flags.archetype.absolute()),
                   "discover" if contender == "learning" else "frozen", parties, seed,
                   flags.fights, 0 if contender == "learning" else flags.fights - flags.fights // 4,
                   flags.speed)
            for contender in flags.contenders
            for seed in range(flags.first_seed, flags.first_seed + flags.seeds)]


def play_all(flags: argparse.Namespace) -> None:
    build = flags.build.absolute()
    run_mhics(build / "mhics", "check", flags.archetype)
    run_mhics(build / "mhics", "check", flags.fixed)
    game_server.isolate()
    game_server.install_plugins(build)
    flags.results.mkdir(parents=True, exist_ok=True)

    def play_and_keep(series: Series) -> list[dict[str, float]]:
        fights, brains = play(series, build / "mhics")
        name = f"{'-'.join(series.parties)}-{series.contender}-seed{series.seed}"
        settings = dataclasses.asdict(series) | {"archetype": str(series.archetype or "")}
        write_json(flags.results / f"{name}.json", {"series": settings, "fights": fights})
        if series.mode == "discover":
            (flags.results / f"{name}.txt").write_text("\n".join(brains))
        print(f"{name}: {tables.score(fights[-(flags.fights // 4):]):+.2f}", flush=True)
        return fights

    groups = [tuple(flags.parties)] if flags.in_turn else [(party,) for party in flags.parties]
    pool = concurrent.futures.ThreadPoolExecutor(1 if flags.speed else len(os.sched_getaffinity(0)))
    try:
        started = {parties: {series: pool.submit(play_and_keep, series)
                             for series in plan(flags, parties)} for parties in groups}
        played = {parties: {series: fights.result() for series, fights in group.items()}
                  for parties, group in started.items()}
    finally:
        STOP.set()
        pool.shutdown(cancel_futures=True)
    for parties, group in played.items():
        print(f"\nAgainst the {', then the '.join(parties)}, in the last {flags.fights // 4} "
              f"fights of each seed:\n{tables.table(group, flags.fights // 4)}")
    if "learning" in flags.contenders:
        print(f"\nWhat each species learned is in {flags.results}/*.txt")


if __name__ == "__main__":
    chosen = parse_flags()
    sys.exit(exit_status("scripts/crossfire", lambda: play_all(chosen), "Whole series are kept."))
