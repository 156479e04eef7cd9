"""Prints and judges the matches of scripts/demo.

Usage: demo_scores.py learning|restart FOLDER
FOLDER holds the output of `mhics arena --json` as learning.json, frozen.json and restarted.json.
"""

import json
import statistics
import sys
from pathlib import Path

Hour = dict[str, float]

# A gain is clear when it is this share of what the frozen team loses by, and this many standard
# errors of the hourly scores.
CLEAR_SHARE = 1 / 3
CLEAR_ERRORS = 4


def read_hours(folder: Path, name: str) -> list[Hour]:
    report = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    hours: list[Hour] = report["contenders"][0]["seeds"][0]["hours"]
    return hours


def mean(hours: list[Hour], figure: str = "score") -> float:
    return statistics.fmean(hour[figure] for hour in hours)


def last_quarter(hours: list[Hour]) -> list[Hour]:
    return hours[-(len(hours) // 4):]


def print_teams(rows: dict[str, list[list[Hour]]], title: str, teams: list[str]) -> None:
    """Each row has, for each team, the hours whose means it shows."""
    print(f"{'':<{len(title)}}" + "".join(f"{team:>24}" for team in teams))
    print(title + f"{'for':>10}{'against':>9}{'net':>5}" * len(teams))
    for label, periods in rows.items():
        cells = (f"{mean(hours, 'captures'):10.0f}{mean(hours, 'rival_captures'):9.0f}"
                 f"{mean(hours):+5.0f}" for hours in periods)
        print(f"{label:<{len(title)}}" + "".join(cells))


def clearly_better(team: list[Hour], frozen: list[Hour]) -> bool:
    gain = mean(team) - mean(frozen)
    variance = sum(statistics.variance(hour["score"] for hour in hours) / len(hours)
                   for hours in (team, frozen))
    return bool(gain >= CLEAR_SHARE * abs(mean(frozen)) and gain > CLEAR_ERRORS * variance**0.5)


def judge_learning(learning: list[Hour], frozen: list[Hour]) -> None:
    rows = {str(number): [[own], [other]]
            for number, (own, other) in enumerate(zip(learning, frozen), start=1)}
    print_teams(rows, "hour", ["learning", "frozen"])
    trained, untrained = last_quarter(learning), last_quarter(frozen)
    print(f"\nIn the last {len(trained)} hours the learning team's net is {mean(trained):+.1f} "
          f"an hour, and the frozen team's {mean(untrained):+.1f}.")
    if not clearly_better(trained, untrained):
        sys.exit("scripts/demo: the learning team is not clearly better than the frozen one")


def judge_restart(learning: list[Hour], frozen: list[Hour], restarted: list[Hour]) -> None:
    count = len(restarted)
    print_teams({f"first {count} hours, as new brains": [learning[:count]],
                 f"last {count} hours before the restart": [learning[-count:]],
                 f"{count} hours after the restart": [restarted]},
                f"{'captures an hour':<32}", ["learning"])
    # New brains would learn a little in these hours too. The restart replays the first hours'
    # luck, so lost brains would repeat the first hours' scores exactly.
    if restarted == learning[:count] or not clearly_better(restarted, frozen):
        sys.exit("scripts/demo: the team did not keep its skill")
    print("\nThe team kept its skill.")


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ("learning", "restart"):
        sys.exit(__doc__)
    folder = Path(sys.argv[2])
    learning, frozen = read_hours(folder, "learning"), read_hours(folder, "frozen")
    if sys.argv[1] == "learning":
        judge_learning(learning, frozen)
    else:
        judge_restart(learning, frozen, read_hours(folder, "restarted"))


if __name__ == "__main__":
    main()
