"""What games and the database saw during a run, and what must be true of it.

Steps are unique across a run, so a brain's last step names one state, and each frame leads from one
state to the next. The states of a brain form a tree, whose side branches are what failures lost.
"""

from dataclasses import dataclass, field


@dataclass
class Write:
    """A change to a row of mhics.brains, as a trigger saw it."""

    npc: str
    epoch: int
    seq: int
    saved: bool  # It changed the brain, and not only the claim.
    writer: str  # The node whose connection made it.
    owner: str


@dataclass
class History:
    parents: dict[tuple[str, int], int] = field(default_factory=dict)  # Of each frame sent.
    acknowledged: list[tuple[str, int]] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    final: dict[str, int] = field(default_factory=dict)

    def lineage(self, npc: str) -> list[int]:
        """The steps that made the brain what it finally is, the last first."""
        steps = []
        step = self.final[npc]
        while step != 0:
            steps.append(step)
            step = self.parents[npc, step]
        return steps

    def faults(self) -> list[str]:
        faults = []
        last: dict[str, Write] = {}
        for write in self.writes:
            before = last.get(write.npc, write)
            if write.saved and write.writer != write.owner:
                faults.append(f"two writers: {write}")
            if (write.epoch, write.seq) < (before.epoch, before.seq):
                faults.append(f"went back: {before}, then {write}")
            if write.epoch == before.epoch and write.owner not in ("", before.owner):
                faults.append(f"two owners of one epoch: {before}, then {write}")
            last[write.npc] = write
        kept = {npc: set(self.lineage(npc)) for npc in self.final}
        return faults + [f"lost: the acknowledged step {step} of {npc}"
                         for npc, step in self.acknowledged if step not in kept[npc]]
