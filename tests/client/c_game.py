"""A game of one sentry in this process, through the C API. LIBMHICS names the library."""

import ctypes
import os
from typing import Any

from logged_server import SENTRY

LIBRARY = ctypes.CDLL(os.environ["LIBMHICS"])
LIBRARY.mhics_last_error.restype = ctypes.c_char_p
LOG_FUNCTION = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_char_p)


class Npc(ctypes.Structure):
    _fields_ = [("id", ctypes.c_char_p), ("error", ctypes.c_char_p), ("code", ctypes.c_int32),
                ("loading", ctypes.c_int32), ("local", ctypes.c_int32)]


LIBRARY.mhics_reply_npc.restype = ctypes.POINTER(Npc)


def call(function: str, *arguments: Any) -> None:
    if LIBRARY[f"mhics_{function}"](*arguments) != 0:
        raise AssertionError(LIBRARY.mhics_last_error().decode())


class Game:
    """`options` are those of mhics_options_set_*. Its log is in `lines`, unless `default_log`."""

    def __init__(self, archetype: str = SENTRY, default_log: bool = False, **options: Any) -> None:
        self.archetypes, self.options, self.frame, self.reply = map(
            self.new, ("archetypes", "options", "frame", "reply"))
        self.client = ctypes.c_void_p()
        self.time = 0.0
        self.lines: list[str] = []
        self.log = LOG_FUNCTION(lambda _, line: self.lines.append(line.decode()))
        call("archetypes_load", self.archetypes, archetype.encode())
        if not default_log:
            call("options_set_log", self.options, self.log, None)
        for name, value in options.items():
            call(f"options_set_{name}", self.options, value)

    @staticmethod
    def new(kind: str) -> ctypes.c_void_p:
        function = LIBRARY[f"mhics_{kind}_new"]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function())

    def __enter__(self) -> "Game":
        return self

    def __exit__(self, *_: object) -> None:
        for kind in "client", "archetypes", "options", "frame", "reply":
            LIBRARY[f"mhics_{kind}_free"](getattr(self, kind))

    def start(self, *addresses: str) -> None:
        texts = (ctypes.c_char_p * len(addresses))(*map(str.encode, addresses))
        call("client_start", self.archetypes, texts, len(addresses), self.options,
             ctypes.byref(self.client))

    def connect(self, address: str) -> None:
        call("client_connect", address.encode(), self.options, ctypes.byref(self.client))

    def in_process(self) -> None:
        call("client_in_process", self.archetypes, self.options, ctypes.byref(self.client))

    def close(self) -> None:
        call("client_close", self.client)

    def build(self, step: float) -> None:
        self.time += step
        LIBRARY.mhics_frame_begin(self.frame, ctypes.c_double(self.time))
        LIBRARY.mhics_frame_add_npc(self.frame, b"sam", None)

    def decide(self, step: float = 1) -> bool:
        """One frame in lockstep. Whether a server's or an in-process brain answered."""
        self.build(step)
        call("client_decide", self.client, self.frame, self.reply)
        npc = LIBRARY.mhics_reply_npc(self.reply, 0).contents
        return not (npc.code or npc.loading or npc.local)

    def tick(self) -> None:
        """As in a live game."""
        while LIBRARY.mhics_client_poll(self.client, self.reply):
            pass
        self.build(1)
        LIBRARY.mhics_client_submit(self.client, self.frame)
