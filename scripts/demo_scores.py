"""Prints and judges the matches of scripts/demo.

Usage: demo_scores.py learning|restart FOLDER
FOLDER holds the output of `mhics arena --json` as script.json, frozen.json, learning.json and
restarted.json.
"""

import json
import statistics
import sys
from pathlib import Path

CLEAR_ERRORS = 4  # A difference is clear at this many standard errors of the hourly scores.


def read_hours(folder: Path, name: str) -> list[float]:
    report = json.loads((folder / f"{name}.json").read_text(encoding="utf-8"))
    return [hour["score"] for hour in report["contenders"][0]["seeds"][0]["hours"]]


def clearly_better(one: list[float], other: list[float]) -> bool:
    variance = sum(statistics.variance(hours) / len(hours) for hours in (one, other))
    return bool(statistics.fmean(one) - statistics.fmean(other) > CLEAR_ERRORS * variance**0.5)


def judge_learning(script: list[float], frozen: list[float], learning: list[float]) -> None:
    quarter = len(script) // 4
    print(f"{'pulls won in hours':<20}{'the script':>12}{'its imitation':>15}{'learning':>10}")
    for first in range(0, len(script), quarter):
        won = [statistics.fmean(hours[first:first + quarter])
               for hours in (script, frozen, learning)]
        label = f"{first + 1} to {first + quarter}"
        print(f"{label:<20}{won[0]:12.0%}{won[1]:15.0%}{won[2]:10.0%}")
    if clearly_better(script, frozen):
        sys.exit("scripts/demo: the imitation does not match the script")
    if not clearly_better(learning[-quarter:], script):
        sys.exit("scripts/demo: the learning pack is not clearly better than the script")


def main() -> None:
    if len(sys.argv) != 3 or sys.argv[1] not in ("learning", "restart"):
        sys.exit(__doc__)
    folder = Path(sys.argv[2])
    script = read_hours(folder, "script")
    if sys.argv[1] == "learning":
        judge_learning(script, read_hours(folder, "frozen"), read_hours(folder, "learning"))
        return
    restarted = read_hours(folder, "restarted")
    print(f"In the next {len(restarted)} hours the pack wins {statistics.fmean(restarted):.0%}.")
    if not clearly_better(restarted, script):
        sys.exit("scripts/demo: the pack did not keep its skill")


if __name__ == "__main__":
    main()
