"""The Play stream of docs/protocol.md, in lockstep: names go in and names come out."""

import dataclasses
import queue
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mhics.v1 import decision_pb2, decision_pb2_grpc, packed_frame_pb2  # type: ignore[import]

Percepts = Mapping[str, bool | float | str]
SIGNAL_FIELDS = ("own", "rival", "need", "personality")


class Refused(Exception):
    """The server refused a request, or one NPC of it. The stream is still open."""


@dataclasses.dataclass(frozen=True)
class Action:
    name: str
    target: int | None


@dataclasses.dataclass
class Sight:
    """What one NPC perceives in one frame."""
    npc: str
    perceptions: Percepts
    signals: Mapping[str, Mapping[str, float]]  # By motivation, then by one of SIGNAL_FIELDS.
    targets: Mapping[int, Percepts]
    finished: Sequence[Action]


@dataclasses.dataclass
class Orders:
    """What one NPC must stop, and then start. Its other actions run on."""
    stop: list[Action] = dataclasses.field(default_factory=list)
    start: list[Action] = dataclasses.field(default_factory=list)


def position(entries: Iterable[Any], name: str) -> int:
    names = [entry.name for entry in entries]
    if name not in names:
        raise Refused(f"the server's archetype has no {name!r}, only {', '.join(names)}")
    return names.index(name)


def pack_percepts(percepts: Percepts, specs: Any, counts: Any, keys: Any, values: Any) -> None:
    counts.append(len(percepts))
    for name, value in percepts.items():
        key = position(specs, name)
        keys.append(key)
        values.append(position(specs[key].values, value) if isinstance(value, str) else value)


def pack(sight: Sight, archetype: Any, frame: Any) -> None:
    """Appends one NPC to each group of columns."""
    pack_percepts(sight.perceptions, archetype.perceptions,
                  frame.perception_counts, frame.perception_keys, frame.perception_values)

    frame.signal_counts.append(sum(len(fields) for fields in sight.signals.values()))
    for motivation, fields in sight.signals.items():
        first_key = 4 * position(archetype.motivations, motivation)
        frame.signal_keys.extend(first_key + SIGNAL_FIELDS.index(field) for field in fields)
        frame.signal_values.extend(fields.values())

    frame.target_counts.append(len(sight.targets))
    for target, percepts in sight.targets.items():
        frame.target_ids.append(target)
        pack_percepts(percepts, archetype.target_perceptions, frame.target_perception_counts,
                      frame.target_perception_keys, frame.target_perception_values)

    frame.event_counts.append(len(sight.finished))
    for action in sight.finished:
        frame.event_kinds.append(packed_frame_pb2.EVENT_KIND_FINISHED)
        frame.event_actions.append(position(archetype.actions, action.name))
        frame.event_has_targets.append(action.target is not None)
        frame.event_targets.append(action.target or 0)


def unpack(reply: Any, archetypes: Sequence[Any]) -> list[Orders]:
    columns = zip(reply.actions, reply.action_states, reply.action_targets)
    all_orders = [Orders() for _ in archetypes]
    for orders, archetype, count in zip(all_orders, archetypes, reply.action_counts):
        for _ in range(count):
            key, state, target = next(columns)
            spec = archetype.actions[key]
            action = Action(spec.name, target if spec.takes_target else None)
            if state == packed_frame_pb2.ACTION_STATE_STOPPED:
                orders.stop.append(action)
            elif state == packed_frame_pb2.ACTION_STATE_STARTED:
                orders.start.append(action)
    return all_orders


def check(message: Any) -> None:
    if message.HasField("error"):
        raise Refused(message.error.message)


class PlayStream:
    """Each method sends one request and waits for its response. A lost server raises RpcError."""

    def __init__(self, channel: Any) -> None:
        self._requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        stub = decision_pb2_grpc.DecisionServiceStub(channel)
        self._responses = stub.Play(iter(self._requests.get, None))
        self._versions: dict[int, Any] = {}  # The server sends each only once.
        self._handles: dict[str, int] = {}
        self._archetypes: dict[str, Any] = {}

    def _exchange(self, **request: Any) -> Any:
        self._requests.put(decision_pb2.PlayRequest(**request))
        return next(self._responses)

    def attach(self, npcs: Sequence[str], archetype: str, seed: int) -> None:
        wanted = [{"id": npc, "archetype": archetype, "seed": seed} for npc in npcs]
        # With `wait`, no frame is answered "loading".
        response = self._exchange(attach={"npcs": wanted, "wait": True}).attach
        self._versions.update((version.id, version.archetype) for version in response.archetypes)
        for npc, attached in zip(npcs, response.npcs):
            check(attached)
            self._handles[npc] = attached.handle
            self._archetypes[npc] = self._versions[attached.archetype_version]

    def decide(self, time: float, sights: Sequence[Sight]) -> list[Orders]:
        frame = packed_frame_pb2.PackedFrame(time=time)
        for sight in sights:
            frame.handles.append(self._handles[sight.npc])
            pack(sight, self._archetypes[sight.npc], frame)
        reply = self._exchange(frame=frame).frame
        for outcome in (reply, *reply.npc_errors):
            check(outcome)
        return unpack(reply, [self._archetypes[sight.npc] for sight in sights])

    def close(self) -> None:
        """Returns once the brains are on disk."""
        check(self._exchange(detach={"handles": self._handles.values()}).detach)
        self._requests.put(None)
