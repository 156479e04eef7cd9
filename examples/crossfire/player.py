"""A scripted player, without whom the game stands still."""

import contextlib
import socket
import struct
import threading
from collections.abc import Iterator

from processes import PATIENCE, Failure

# What to reply to a query that has these words.
REPLIES = {b"name?": "Watcher", b"password": "watching", b"roll new stats": "n",
           b"choose a character": "d"}


class Player:
    """A packet is a length in two bytes, and that many more."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.incoming = connection.makefile("rb")

    def send(self, packet: bytes) -> None:
        self.connection.sendall(struct.pack(">H", len(packet)) + packet)

    def receive(self) -> bytes:
        if len(size := self.incoming.read(2)) < 2:
            raise Failure("the game hung up")
        return self.incoming.read(struct.unpack(">H", size)[0])

    def join(self) -> None:
        self.send(b"version 1023 1029 mhics")
        self.send(b"addme")
        reply = ""
        while reply != "d":
            if (packet := self.receive()).startswith(b"query "):
                reply = next((text for words, text in REPLIES.items() if words in packet), "")
                if not reply:
                    raise Failure(f"the game asks {packet!r}")
                self.send(b"reply " + reply.encode())

    def command(self, text: str) -> None:
        self.send(b"ncom " + struct.pack(">Hi", 0, 0) + text.encode())

    def ignore_the_rest(self) -> None:
        with contextlib.suppress(OSError):
            while self.connection.recv(1 << 16):
                pass


@contextlib.contextmanager
def joined(port: int, *commands: str) -> Iterator[None]:
    with socket.create_connection(("127.0.0.1", port), PATIENCE) as connection:
        player = Player(connection)
        player.join()
        for command in commands:
            player.command(command)
        threading.Thread(target=player.ignore_the_rest, daemon=True).start()
        yield
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)
