"""A game of villagers that speaks the protocol, and can say what no SDK would."""

import importlib
import queue
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from postgres import PATIENCE

VILLAGER = """name: villager
resources: [legs, hands]
perceptions:
  raining: bool
  place: [home, field, market]
actions:
  work: {uses: [legs, hands], commit: 3}
  eat: {uses: [hands]}
  stroll: {uses: [legs]}
motivations:
  hunger:
    signal: need
    rules:
      - {when: {place: [home, market]}, do: eat}
      - {when: {raining: false}, do: stroll}
      - {name: day_job, do: work}
"""
NEED = 2  # The key of the first motivation's need.
ALREADY_EXISTS, ABORTED, UNAVAILABLE = 6, 10, 14

grpc = importlib.import_module("grpc")  # It has no type stubs.
with tempfile.TemporaryDirectory() as stubs:
    subprocess.run(["protoc", "-Iproto", f"--python_out={stubs}",
                    *map(str, Path("proto").rglob("*.proto"))], check=True)
    sys.path.insert(0, stubs)
    admin, decision, frame, store = (importlib.import_module(f"mhics.v1.{name}_pb2")
                                     for name in ("admin", "decision", "frame", "store"))
    sys.path.remove(stubs)


class Ended(Exception):
    """The server ended the call, or went away."""


class Game:
    """One Play stream. Villagers all see the same at the same step."""

    def __init__(self, address: str) -> None:
        self.channel = grpc.insecure_channel(
            address, [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)])
        self.requests: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self.call = self.channel.stream_stream(
            "/mhics.v1.DecisionService/Play", decision.PlayRequest.SerializeToString,
            decision.PlayResponse.FromString)(iter(self.requests.get, None), timeout=PATIENCE)
        self.handles: dict[str, int] = {}

    def close(self) -> None:
        """Without a word, as when a game crashes."""
        self.channel.close()
        self.requests.put(None)

    def ask(self, **request: Any) -> Any:
        self.requests.put(decision.PlayRequest(**request))
        try:
            return next(self.call)
        except grpc.RpcError as error:
            raise Ended(f"{error.code().name}: {error.details()}") from None

    def try_attach(self, ids: Sequence[str], origin: Any = None, **how: Any) -> dict[str, Any]:
        """Returns the errors."""
        npcs = [{"id": npc, **how} for npc in ids]
        reply = self.ask(attach={"npcs": npcs, "wait": True, "origin": origin}).attach
        answers = dict(zip(ids, reply.npcs, strict=True))
        self.handles |= {npc: answer.handle for npc, answer in answers.items() if answer.handle}
        return {npc: answer.error for npc, answer in answers.items() if not answer.handle}

    def attach(self, ids: Sequence[str], **how: Any) -> "Game":
        if errors := self.try_attach(ids, **how):
            raise AssertionError(errors)
        return self

    def try_frame(self, step: int, ids: Sequence[str]) -> tuple[Any, dict[str, Any]]:
        """Returns the reply, and its errors."""
        count = len(ids)
        reply = self.ask(frame={
            "time": 2 * step, "handles": [self.handles[npc] for npc in ids],
            "perception_counts": [2] * count, "perception_keys": [0, 1] * count,
            "perception_values": [int(step % 7 < 2), step // 2 % 3] * count,
            "signal_counts": [1] * count, "signal_keys": [NEED] * count,
            "signal_values": [step * 37 % 101 / 100] * count}).frame
        if reply.HasField("error") or reply.loading:
            raise AssertionError(reply)
        return reply, {ids[fault.npc]: fault.error for fault in reply.npc_errors}

    def play(self, steps: Iterable[int], ids: Sequence[str] = ()) -> list[Any]:
        """Returns the replies, none of which may have an error."""
        replies = []
        for step in steps:
            reply, errors = self.try_frame(step, ids or list(self.handles))
            if errors:
                raise AssertionError(errors)
            replies.append(reply)
        return replies

    def flush(self) -> str:
        """Returns the error, if there is one."""
        return str(self.ask(flush={}).flush.error.message)

    def detach(self, in_background: bool = False) -> str:
        """Of all NPCs. Returns the error, if there is one."""
        request = {"handles": self.handles.values(), "in_background": in_background}
        error = self.ask(detach=request).detach.error
        self.handles = {}
        return str(error.message)

    def call_once(self, method: str, request: Any, response: Any) -> Any:
        call = self.channel.unary_unary(f"/mhics.v1.{method}")
        try:
            return response.FromString(call(request.SerializeToString(), timeout=PATIENCE))
        except grpc.RpcError as error:
            raise Ended(f"{error.code().name}: {error.details()}") from None

    def decide(self, step: int, npc: str) -> Any:
        """The call that needs no stream."""
        request = frame.DecideRequest(time=2 * step)
        request.npcs.add(id=npc).motivations["hunger"].need = step * 37 % 101 / 100
        return self.call_once("DecisionService/Decide", request, frame.DecideResponse)

    def last_step(self, npc: str) -> int:
        """Of a brain on any node; 0 before its first frame."""
        request = admin.GetBrainRequest(id=npc, top_rules=1)
        brain = self.call_once("AdminService/GetBrain", request, admin.GetBrainResponse)
        return int(brain.summary.last_time) // 2
