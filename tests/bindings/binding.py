"""What a binding of the C API must do, in any language. Its own program has the cases."""

import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from serving import PATIENCE, ProgramTest

SENTRY = "tests/capi/sentry.yaml"


class BindingTest(ProgramTest):
    bundle: Path

    @classmethod
    def make_bundle(cls, *flags: str) -> None:
        """It is then moved, as a game would move it."""
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        subprocess.run(["scripts/bundle", *flags, "--library", os.environ["LIBMHICS"],
                        folder / "made"], check=True, timeout=PATIENCE)
        cls.bundle = (folder / "made").rename(folder / "moved here")

    def check_every_call_is_declared(self, source: str) -> None:
        names = re.findall(r"(mhics_\w+)\(", Path("tests/capi/abi.txt").read_text())
        # Warnings come by mhics_client_next_warning.
        self.assertEqual(set(names) - set(re.findall(r"(mhics_\w+)\(", source)),
                         {"mhics_options_set_log"})

    def check_in_process_and_on_a_server(self, program: Sequence[str | Path]) -> None:
        self.run_program(*program, "in_process")
        server = self.serve(SENTRY)
        self.run_program(*program, "connect", server.address)
        server.stop()

    def check_outage(self, program: Sequence[str | Path]) -> None:
        """The program plays on, and says when it has seen each state."""
        server = self.serve(SENTRY)
        with subprocess.Popen([*program, "outage", server.address], stdout=subprocess.PIPE,
                              text=True) as game:
            self.addCleanup(game.kill)
            assert game.stdout is not None
            self.assertEqual(game.stdout.readline(), "served\n")
            server.kill()
            self.assertEqual(game.stdout.readline(), "local\n")
            server.start()
            self.assertEqual(game.stdout.readline(), "served\n")
        self.assertEqual(game.returncode, 0)
        server.stop()

    def check_credentials(self, program: Sequence[str | Path]) -> None:
        server = self.serve(SENTRY, *self.make_credentials())
        self.run_program(*program, "credentials", server.address, cwd=self.folder,
                         env=os.environ | {"MHICS_TOKEN_FILE": "game.token"})
        server.stop()

    def check_fisher_learns(self, output: str) -> None:
        shares = [int(share) for share in re.findall(r"(\d+)%", output)]
        self.assertGreater(shares[-1], max(90, shares[0] + 10), shares)
