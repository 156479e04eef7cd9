"""Four mages learn which spell slays which monster, with their brains on a mhics server."""

import argparse
import random
import sys

import grpc  # type: ignore[import]

from play_stream import Action, Orders, PlayStream, Refused, Sight

MONSTERS = ("troll", "imp", "golem")
CAST_SECONDS = 2
REPORT_SECONDS = 600


def weakness(monster: str, raining: bool) -> str:
    """The secret that the mages must find out."""
    if monster == "troll":
        return "lightning" if raining else "fire"
    return "frost" if monster == "imp" else "lightning"


class Mage:
    """Faces one monster at a time, and has one spell's time to slay it."""

    def __init__(self, name: str, dice: random.Random) -> None:
        self.name = name
        self.dice = dice
        self.casts = 0  # Also the id of the monster that it faces.
        self.slain = 0
        self.monster = dice.choice(MONSTERS)
        self.spell: Action | None = None
        self.seconds_left = 0
        self.finished: list[Action] = []

    def look(self, raining: bool) -> Sight:
        finished, self.finished = self.finished, []
        return Sight(self.name, perceptions={"raining": raining},
                     signals={"glory": {"own": self.slain}},
                     targets={self.casts: {"kind": self.monster}}, finished=finished)

    def obey(self, orders: Orders) -> None:
        if self.spell in orders.stop:
            self.spell = None
        for spell in orders.start:
            self.spell, self.seconds_left = spell, CAST_SECONDS

    def tick(self, raining: bool) -> None:
        self.seconds_left -= 1
        if self.spell is None or self.seconds_left > 0:
            return
        self.slain += self.spell.name == weakness(self.monster, raining)
        self.casts += 1
        self.finished.append(self.spell)
        self.spell = None
        self.monster = self.dice.choice(MONSTERS)


def play(stream: PlayStream, minutes: int, seed: int) -> None:
    dice = random.Random(seed)
    mages = [Mage(f"mage-{number}", dice) for number in range(4)]
    stream.attach([mage.name for mage in mages], "mage", seed)
    raining = False
    reported_casts = reported_slain = 0
    for second in range(1, 60 * minutes + 1):
        raining ^= dice.random() < 1 / 60
        all_orders = stream.decide(second, [mage.look(raining) for mage in mages])
        for mage, orders in zip(mages, all_orders):
            mage.obey(orders)
            mage.tick(raining)
        if second % REPORT_SECONDS == 0 or second == 60 * minutes:
            casts, slain = sum(mage.casts for mage in mages), sum(mage.slain for mage in mages)
            share = (slain - reported_slain) / max(casts - reported_casts, 1)
            print(f"minute {second // 60:3}: {share:4.0%} of spells slay", flush=True)
            reported_casts, reported_slain = casts, slain
    stream.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("server", metavar="HOST:PORT", help="a server that has mage.yaml")
    parser.add_argument("--minutes", type=int, default=60, help="of game time (default: 60)")
    parser.add_argument("--seed", type=int, default=1, help="of the game and of new brains")
    flags = parser.parse_args()
    if flags.minutes < 1 or not 0 <= flags.seed < 2**64:
        parser.error("--minutes must be at least 1, and --seed from 0 to 2**64 - 1")
    with grpc.insecure_channel(flags.server) as channel:
        try:
            play(PlayStream(channel), flags.minutes, flags.seed)
        except Refused as error:
            sys.exit(f"{flags.server}: {error}")
        except grpc.RpcError as error:
            sys.exit(f"{flags.server}: {error.code().name}: {error.details()}")


if __name__ == "__main__":
    main()
