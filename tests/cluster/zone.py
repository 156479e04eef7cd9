"""A game server that keeps taking NPCs from the others, and records what it is told."""

import contextlib
import random
import threading
import time
from collections.abc import Iterator

from history import History
from nodes import Node
from village import ABORTED, ALREADY_EXISTS, UNAVAILABLE, Ended, Game

NPCS = [f"npc-{number}" for number in range(48)]


class Zone:
    def __init__(self, node: Node, seed: int, steps: Iterator[int], history: History,
                 over: threading.Event) -> None:
        self.node = node
        self.random = random.Random(seed)
        self.steps = steps
        self.history = history
        self.over = over
        self.saves = 0

    def run(self) -> None:
        while not self.over.is_set():
            game = Game(self.node.address)
            with contextlib.suppress(Ended), contextlib.closing(game):
                self.visit(game)
            time.sleep(0.02)

    def visit(self, game: Game) -> None:
        errors = game.try_attach(self.random.sample(NPCS, 6), take_over=True)
        # If a later frame is applied, the stream has had the brain all along, and this is exact.
        at = {npc: game.last_step(npc) for npc in game.handles}
        flushed: dict[str, int] = {}
        for _ in range(self.random.randrange(5, 30)):
            if not at or self.over.is_set():
                break
            step = next(self.steps)
            self.history.parents |= {(npc, step): parent for npc, parent in at.items()}
            _, refused = game.try_frame(step, list(at))
            errors |= refused
            # A flush says nothing of an NPC that another stream had taken by then.
            self.history.acknowledged += [(npc, saved) for npc, saved in flushed.items()
                                          if npc not in refused or refused[npc].code != ABORTED]
            at = {npc: step for npc in at if npc not in refused}
            flushed = at if self.random.random() < 0.2 and not game.flush() else {}
            self.saves += bool(flushed)
            time.sleep(0.01)
        if self.random.random() < 0.5:
            game.detach(in_background=True)
        if {error.code for error in errors.values()} - {ABORTED, ALREADY_EXISTS, UNAVAILABLE}:
            raise AssertionError(errors)
