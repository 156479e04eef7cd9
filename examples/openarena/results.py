"""Turns the records of matches into a table, and into results for `mhics arena --from`."""

import collections
import itertools
import json
from pathlib import Path

from match import Match
from processes import Failure, Json

RECORD_VERSION = 1
COUNTS = ("captures", "rival_captures", "deaths", "rival_deaths")
FRAMES_IN_A_MINUTE = 1200
LEADING_RULES = 16


def read_record(path: Path) -> Json:
    try:
        record: Json = json.loads(path.read_bytes())
        if record["version"] != RECORD_VERSION:
            raise ValueError(f"its version is {record['version']}, not {RECORD_VERSION}")
        match = Match(**record["match"])
        if len(record["minutes"]) != match.minutes + 1 or not record["inputs"]:
            raise ValueError("it is incomplete")
        seed_results(record)
        showcase(record)
    except (ValueError, LookupError, TypeError) as error:
        raise Failure(f"{path} is not the record of a match: {error}") from error
    return record


def counted(record: Json, first: int, last: int) -> dict[str, int]:
    """From the end of one game minute to the end of another."""
    return {name: record["minutes"][last][name] - record["minutes"][first][name] for name in COUNTS}


def judged_minutes(record: Json) -> tuple[int, int]:
    """The last quarter; or all of a frozen team's match, which is the same throughout."""
    match = Match(**record["match"])
    return 0 if match.mode == "frozen" else match.minutes * 3 // 4, match.minutes


def share(counts: dict[str, int]) -> float:
    both = counts["captures"] + counts["rival_captures"]
    return counts["captures"] / both if both else 0.5


def score_text(counts: dict[str, int]) -> str:
    return f"{counts['captures']}:{counts['rival_captures']} ({share(counts):.0%})"


def figures(record: Json, first: int, last: int) -> dict[str, float]:
    counts = counted(record, first, last)
    rates = {name: count * 60 / (last - first) for name, count in counts.items()}
    return {"score": rates["captures"] - rates["rival_captures"], "share": share(counts), **rates}


def seed_results(record: Json) -> Json:
    minutes = record["match"]["minutes"]
    period = 60 if minutes >= 180 else 10 if minutes >= 30 else 1
    ends = [*range(0, minutes, period), minutes]
    return {"seed": record["match"]["seed"],
            "last_quarter": figures(record, *judged_minutes(record)),
            "whole": figures(record, 0, minutes),
            "curve": [[last / 60, figures(record, first, last)["score"]]
                      for first, last in itertools.pairwise(ends)]}


def showcase(record: Json) -> Json:
    first, last = judged_minutes(record)
    before, after = record["minutes"][first]["frames"], record["minutes"][last]["frames"]
    roles = [[(now[action] - was[action]) / ((last - first) * FRAMES_IN_A_MINUTE) for action in now]
             for was, now in zip(before, after)]
    motivations = [
        {"name": motivation["name"],
         "rules_by_action": collections.Counter(rule["action"] for rule in motivation["rules"]),
         "leading_rules": [{"rule": rule["text"], "name": rule["name"],
                            "strength": rule["strength"],
                            "authored": rule["origin"] == "ORIGIN_AUTHORED"}
                           for rule in motivation["rules"][:LEADING_RULES]]}
        for motivation in record["brain"]["motivations"]]
    return {"seed": record["match"]["seed"], "actions": list(after[0]), "roles": roles,
            "brains": [{"motivations": motivations}]}


def grouped(records: list[Json], *fields: str) -> list[list[Json]]:
    """Modes go from frozen to discover, so that a comparison is of the later with the earlier."""
    groups = collections.defaultdict(list)
    for record in sorted(records, key=lambda one: (
            ("frozen", "tune", "discover").index(one["match"]["mode"]), one["match"]["seed"])):
        groups[tuple(record["match"][field] for field in fields)].append(record)
    return list(groups.values())


def experiment(records: list[Json]) -> Json:
    first = Match(**records[0]["match"])
    contenders = [
        {"learner": same[0]["brain"]["learner"].removeprefix("LEARNER_").lower(),
         "mode": same[0]["match"]["mode"], "seeds": [seed_results(record) for record in same],
         "showcase": showcase(same[0])}
        for same in grouped(records, "mode", "minutes")]
    return {"version": 1, "task": f"OpenArena's {first.map}",
            "opponent": f"stock bots of skill {first.skill}",
            "score_meaning": "the lead in captures an hour; all of a frozen match counts",
            "hours": max(record["match"]["minutes"] for record in records) / 60,
            "contenders": contenders}


def arena_results(records: list[Json]) -> Json:
    return {"version": 1,
            "experiments": [experiment(same) for same in grouped(records, "map", "skill")]}


def table(records: list[Json]) -> str:
    lines = ["Captures, ours first, in the last quarter of each match and in all of a frozen one:"]
    for same in grouped(records, "map", "skill", "mode", "minutes"):
        first = Match(**same[0]["match"])
        lines.append(f"{first.map}, skill {first.skill}, {first.mode}, {first.minutes / 60:.3g} h")
        total: collections.Counter[str] = collections.Counter()
        for record in same:
            match, counts = Match(**record["match"]), counted(record, *judged_minutes(record))
            total.update(counts)
            lines.append(f"  seed {match.seed}, {match.colour}: {score_text(counts)}")
        if len(same) > 1:
            lines.append(f"  together: {score_text(total)}")
    return "\n".join(lines)
