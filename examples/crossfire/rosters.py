"""Who fights, and the maps that say so. Creatures go by the names of the game's archetypes."""

import dataclasses

WIDTH, HEIGHT = 22, 18

MONSTERS = ("ogre", "ogre", "wolf", "wolf", "panther", "killer_bee", "killer_bee", "dark_elf")


@dataclasses.dataclass(frozen=True)
class Party:
    members: tuple[str, ...]
    reach: int  # Each goes for the weakest monster this near, or else for the nearest.


PARTIES = {
    "soldiers": Party(("fighter",) * 3 + ("dwarf",) * 2 + ("northman",), reach=1),
    "hunters": Party(("pirate_lass",) * 6 + ("chess_knight",) * 3 + ("dark_elf2",) * 2, reach=6),
}


def thing(archetype: str, x: int, y: int, *settings: str) -> str:
    return "\n".join([f"arch {archetype}", f"x {x}", f"y {y}", *settings, "end\n"])


def map_file(width: int, height: int, enter: tuple[int, int], things: list[str]) -> str:
    header = (f"arch map\nname arena\ndifficulty 5\nwidth {width}\nheight {height}\n"
              f"enter_x {enter[0]}\nenter_y {enter[1]}\nend\n")
    return header + "".join(things)


def arena() -> str:
    """An open field. The watching player is walled up below it."""
    cell = (1, HEIGHT - 2)
    return map_file(WIDTH, HEIGHT, cell, [
        thing("flagstone", x, y) if (x, y) == cell or (0 < x < WIDTH - 1 and 0 < y < HEIGHT - 3)
        else thing("flagstone", x, y, "move_block all", "blocksview 1")
        for x in range(WIDTH) for y in range(HEIGHT)])


def roster(party: Party) -> str:
    awake = ("sleep 0", "unaggressive 0", "neutral 0", "stand_still 0")
    creatures = [(name, "friendly 0") for name in MONSTERS]
    creatures += [(name, "friendly 1") for name in party.members]
    return map_file(len(creatures), 1, (0, 0), [
        thing(name, x, 0, side, *awake) for x, (name, side) in enumerate(creatures)])
