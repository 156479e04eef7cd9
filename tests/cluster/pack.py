"""A game of wolves, each of which must find the tactic that suits its prey."""

import random
from collections.abc import Sequence

from village import Game

WOLF = """name: wolf
resources: [body]
perceptions:
  prey: [hare, deer, boar, elk]
  night: bool
actions:
  pounce: {uses: [body]}
  chase: {uses: [body]}
  circle: {uses: [body]}
  ambush: {uses: [body]}
motivations:
  feeding:
    signal: score
    rules: [{do: pounce}, {do: chase}, {do: circle}, {do: ambush}]
"""
SECONDS_IN_A_HUNT = 3
FINISHED, DIED, STOPPED = 2, 5, 3


class Pack:
    """The wolves of one stream. The right tactic has the prey's position, and feeds a wolf four
    times in five; any other does one time in five."""

    def __init__(self, game: Game, ids: Sequence[str], seed: int, **how: object) -> None:
        self.game = game.attach(ids, archetype="wolf", **how)
        self.ids = ids
        self.random = random.Random(seed)
        self.meals = [0] * len(ids)
        self.tactics: list[int | None] = [None] * len(ids)

    def hunt(self, number: int, dies: bool = False) -> float:
        """Returns the share of the wolves that took the right tactic."""
        count = len(self.ids)
        preys = [self.random.randrange(4) for _ in self.ids]
        events = [[(DIED, 0)] if dies else [] if tactic is None else [(FINISHED, tactic)]
                  for tactic in self.tactics]
        reply = self.game.ask(frame={
            "time": SECONDS_IN_A_HUNT * number,
            "handles": [self.game.handles[npc] for npc in self.ids],
            "perception_counts": [2] * count, "perception_keys": [0, 1] * count,
            "perception_values": [it for prey in preys for it in (prey, self.random.randrange(2))],
            "signal_counts": [1] * count, "signal_keys": [0] * count, "signal_values": self.meals,
            "event_counts": [len(own) for own in events],
            "event_kinds": [kind for own in events for kind, _ in own],
            "event_has_targets": [False] * sum(map(len, events)),
            "event_targets": [0] * sum(map(len, events)),
            "event_actions": [action for own in events for _, action in own]}).frame
        if reply.HasField("error") or reply.loading or reply.npc_errors:
            raise AssertionError(reply)
        entries = zip(reply.actions, reply.action_states, strict=True)
        for wolf, listed in enumerate(reply.action_counts):
            own = [next(entries) for _ in range(listed)]
            self.tactics[wolf] = next((action for action, state in own if state != STOPPED), None)
            chance = 0.8 if self.tactics[wolf] == preys[wolf] else 0.2
            self.meals[wolf] += self.tactics[wolf] is not None and self.random.random() < chance
        return sum(tactic == prey for tactic, prey in zip(self.tactics, preys)) / count


def names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}-{number}" for number in range(count)]
