"""What becomes of open streams when a real server's token files change."""

import subprocess
import unittest
from pathlib import Path

from c_game import Game
from logged_server import SENTRY, LoggedServerTest
from postgres import until
from serving import MHICS, PATIENCE

OLD, NEW, ADMIN, OTHER = (f"{name}-0123456789abcdef\n" for name in ("old", "new", "admin", "other"))
REVOKED = "the token of this call was revoked"


class Revocation(LoggedServerTest):
    def setUp(self) -> None:
        super().setUp()
        self.audit = self.write("audit", "")
        self.audit.chmod(0o644)
        self.server = self.start(f"--game-token-file={self.write('game', OLD)}",
                                 f"--admin-token-file={self.write('admin', ADMIN)}",
                                 f"--audit-log={self.audit}")

    def write(self, name: str, text: str) -> Path:
        (self.folder / "draft").write_text(text)
        return (self.folder / "draft").replace(self.folder / name)

    def reloads(self) -> int:
        return self.server.log.read_text().count("reloaded the token files")

    def publish(self, name: str, text: str) -> None:
        before = self.reloads()
        self.write(name, text)
        until(lambda: self.reloads() > before, "a reload")

    def connect(self, token: str) -> Game:
        game = self.enterContext(Game(token_file=bytes(self.write("own", token))))
        game.connect(self.server.address)
        return game

    def assert_ended(self, game: Game) -> None:
        until(lambda: REVOKED in self.audit.read_text(), "the audit record")
        self.assertRaisesRegex(AssertionError, REVOKED, game.decide)

    def test_rotation_ends_only_the_old_tokens_stream_and_frees_its_npcs(self) -> None:
        stale = self.connect(OLD)
        self.publish("game", NEW + OLD)
        current = self.connect(NEW)
        self.assertTrue(stale.decide())
        self.publish("game", NEW)
        self.assert_ended(stale)
        until(current.decide, "the NPC to be free")

    def test_a_game_from_start_goes_on_with_the_token_that_its_file_has_now(self) -> None:
        game = self.enterContext(Game(token_file=bytes(self.write("own", OLD))))
        game.start(self.server.address)
        self.assertTrue(game.decide())
        self.publish("game", NEW + OLD)
        self.write("own", NEW)
        self.publish("game", NEW)
        until(lambda: REVOKED in self.audit.read_text(), "the audit record")
        until(game.decide, "the server")
        self.assertIn(REVOKED, game.lines[0])

    def test_commenting_out_the_only_token_revokes_it(self) -> None:
        game = self.connect(OLD)
        self.publish("game", "# " + OLD)
        self.assert_ended(game)

    def test_a_file_that_is_blank_or_missing_ends_streams_only_if_it_stays_so(self) -> None:
        game = self.connect(OLD)
        self.publish("game", "")
        self.publish("game", OLD)
        self.assertTrue(game.decide())
        before = self.reloads()
        (self.folder / "game").unlink()
        until(lambda: self.reloads() > before, "a reload")
        self.publish("admin", OTHER)  # By the second reload, the first has been acted on.
        self.assertTrue(game.decide())
        self.assert_ended(game)

    def test_an_admins_stream_ends_when_its_token_gets_another_role(self) -> None:
        recorder = self.enterContext(subprocess.Popen(
            [MHICS, "stream", "record", self.folder / "frames", "--server", self.server.address,
             "--token-file", self.write("own", ADMIN)], stderr=subprocess.PIPE, text=True))
        self.addCleanup(recorder.kill)
        until(lambda: "RecordStream" in self.audit.read_text(), "the recording")
        self.publish("game", ADMIN)
        self.assertIn(REVOKED, recorder.communicate(timeout=PATIENCE)[1])
        self.assertEqual(recorder.returncode, 1)

    def test_the_audit_log_is_closed_to_other_users_also_after_rotation(self) -> None:
        self.assertEqual(self.audit.stat().st_mode & 0o777, 0o600)
        for made, kept in (None, 0o600), (0o666, 0o600), (0o640, 0o640):
            self.audit.unlink()
            if made:
                self.audit.touch()
                self.audit.chmod(made)
            self.run_program(MHICS, "archetype", "apply", SENTRY, "--server",
                             self.server.address, "--token-file", self.folder / "admin")
            self.assertEqual(self.audit.stat().st_mode & 0o777, kept)


if __name__ == "__main__":
    unittest.main()
