"""The figures of the series that were played."""

import itertools
import statistics
from collections.abc import Sequence

from processes import Json
from series import Series

Played = dict[Series, list[Json]]

MOST_SEEDS = 16  # The exact test looks at every choice of signs.


def score(fights: Sequence[Json]) -> float:
    """Wins less losses, for each fight. A fight that runs out of time is neither."""
    return statistics.fmean(fight["won"] - fight["lost"] for fight in fights)


def signed_rank_p(differences: Sequence[float]) -> float:
    """Wilcoxon's test, exact and two-sided."""
    sizes = sorted(abs(one) for one in differences if one != 0)
    ranks = [(2 * sizes.index(abs(one)) + sizes.count(abs(one)) + 1) * (1 if one > 0 else -1)
             for one in differences if one != 0]
    sums = map(sum, itertools.product(*((rank, -rank) for rank in ranks)))
    return statistics.fmean(abs(total) >= abs(sum(ranks)) for total in sums)


def table(played: Played, judged: int) -> str:
    """`played` all have the same parties. Only their last `judged` fights count."""
    def of(contender: str) -> list[list[Json]]:
        return [fights for series, fights in played.items() if series.contender == contender]

    learning = [score(fights[-judged:]) for fights in of("learning")]
    lines = [f"  {'':9} {'won':>4} {'lost':>5} {'score':>6} {'by seed':^15} {'CPU a tick':>11}"]
    for contender in dict.fromkeys(series.contender for series in played):
        scores = [score(fights[-judged:]) for fights in of(contender)]
        total = {name: sum(fight[name] for fights in of(contender) for fight in fights[-judged:])
                 for name in ("won", "lost", "cpu", "ticks")}
        count = judged * len(scores)
        line = (f"  {contender:9} {total['won'] / count:4.0%} {total['lost'] / count:5.0%} "
                f"{statistics.fmean(scores):+6.2f} {min(scores):+6.2f} to {max(scores):+.2f} "
                f"{1e6 * total['cpu'] / total['ticks']:8.0f} µs")
        if learning and contender != "learning":
            leads = [round(ours - theirs, 9) for ours, theirs in zip(learning, scores)]
            line += (f"  learning leads by {statistics.fmean(leads):+.2f}, "
                     f"p = {signed_rank_p(leads):.3f}")
        lines.append(line)
    if learning and (count := len(of("learning")[0])) >= 8:
        eighths = [score([fight for fights in of("learning")
                          for fight in fights[part * count // 8:(part + 1) * count // 8]])
                   for part in range(8)]
        lines.append("  learning, by eighths of its fights: "
                     + " ".join(f"{one:+.2f}" for one in eighths))
    return "\n".join(lines)
