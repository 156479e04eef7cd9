"""Mistakes that leave NPCs acting but not learning must be noticed without being asked for."""

import os
import signal
import socket
import unittest
from pathlib import Path

from c_game import Game
from logged_server import SENTRY, LoggedServerTest
from postgres import until
from serving import MHICS

LOCAL = "NPCs act locally and learn nothing: "
CLOCK = r'NPCs of "sentry" learn nothing .* max_gap \(300 s\); give time in seconds'


class Warnings(LoggedServerTest):
    def capture_stderr(self) -> Path:
        path, usual = self.folder / "stderr", os.dup(2)
        with path.open("wb") as file:
            os.dup2(file.fileno(), 2)
        self.addCleanup(os.close, usual)
        self.addCleanup(os.dup2, usual, 2)
        return path

    def test_a_wrong_address_goes_to_stderr_by_default(self) -> None:
        stderr = self.capture_stderr()
        closed = self.enterContext(socket.socket())
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        with Game(default_log=True) as game:
            game.start(address)
            until(lambda: f"mhics: {LOCAL}cannot connect to the mhics server at {address}"
                  in stderr.read_text(), "the warning")

    def test_a_wrong_token_is_logged_once_and_so_is_its_end(self) -> None:
        known, own, audit = (self.folder / name for name in ("known", "own", "audit"))
        known.write_text("0123456789abcdef")
        own.write_text("fedcba9876543210")
        server = self.start(f"--game-token-file={known}", f"--audit-log={audit}")
        with Game(token_file=bytes(own), max_backoff_ms=20) as game:
            game.start(server.address)
            until(lambda: not game.decide() and audit.read_text().count("refused") > 30, "retries")
            known.replace(own)
            until(game.decide, "the server")
        self.assertEqual(len(game.lines), 2, game.lines)
        self.assertRegex(game.lines[0], LOCAL + ".*the server does not know this one")
        self.assertEqual(game.lines[1], "the server answers frames again")

    def test_a_server_that_is_always_late_is_logged(self) -> None:
        server = self.start()
        game = self.enterContext(Game(reply_deadline_ms=10, timeout_ms=3_600_000))
        game.start(server.address)
        self.assertTrue(game.decide())
        server.process.send_signal(signal.SIGSTOP)

        def tick() -> list[str]:
            game.tick()
            return game.lines
        self.assertRegex(until(tick, "the warning")[0], LOCAL + ".*reply_deadline")

    def test_an_archetype_that_the_server_cannot_serve_is_logged_once(self) -> None:
        edited = self.folder / "sentry.yaml"
        edited.write_text(Path(SENTRY).read_text("utf-8").replace("alarm", "bell"), "utf-8")
        with Game(str(edited)) as game:
            game.start(self.start().address)
            self.assertFalse(any(game.decide() for _ in range(30)))
        self.assertEqual(len(game.lines), 1, game.lines)
        self.assertIn('NPC "sam" acts locally', game.lines[0])

    def test_a_game_without_faults_logs_nothing(self) -> None:
        with Game() as game:
            game.start(self.start().address)
            self.assertTrue(all(game.decide() for _ in range(30)))
            game.close()
        self.assertEqual(game.lines, [])

    def test_a_clock_in_milliseconds_is_logged_once_in_process(self) -> None:
        with Game() as game:
            game.in_process()
            for pause in 1, 1000, 1, 1000, -1000, 1:
                game.decide(pause)
            self.assertEqual(game.lines, [])
            for _ in range(10):
                game.decide(1000)
        self.assertEqual(len(game.lines), 1, game.lines)
        self.assertRegex(game.lines[0], CLOCK)

    def test_a_clock_in_milliseconds_shows_in_the_log_the_metrics_and_explain(self) -> None:
        server = self.start()
        explain = [MHICS, "brain", "explain", "sam", "--server", server.address]
        game = self.enterContext(Game())
        game.connect(server.address)
        for _ in range(10):
            game.decide(1000)
        server.await_log("warning " + CLOCK)
        self.assertEqual(server.metric("clock_fault_frames_total"), 7)
        self.assertRegex(self.run_program(*explain), "Warning: " + CLOCK)
        game.decide(1)
        self.assertEqual(server.metric("clock_fault_frames_total"), 7)
        self.assertNotIn("Warning", self.run_program(*explain))


if __name__ == "__main__":
    unittest.main()
