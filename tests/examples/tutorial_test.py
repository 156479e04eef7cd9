"""Follows docs/tutorial.md from top to bottom, in an empty home folder.

A `cpp` or `cmake` block is saved under the name before it. A `sh` block is run, and each line of a
`text` block must be in the output of the last, but for its numbers. Only the server's address is
changed.
"""

import os
import re
import shlex
import unittest
from pathlib import Path

from serving import ProgramTest, Server

BLOCK = re.compile(r"(?ms)(?:Save this as `(\S+)`:\n\n)?^```(\w+)\n(.*?)^```$")
PAGE_ADDRESS = "127.0.0.1:7411"


def without_numbers(text: str) -> str:
    return re.sub(r" +", " ", re.sub(r"\d[\d.]*", "0", text)).strip()


class Tutorial(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.cwd = self.folder / "clone"
        self.cwd.mkdir()
        (self.cwd / "build").symlink_to(os.environ["MHICS_BUILD"])
        self.env = {"HOME": str(self.folder), "PATH": os.environ["PATH"]}
        self.server: Server | None = None

    def start_or_restart(self, command: str) -> None:
        if self.server is None:
            self.server = Server(shlex.split(command), self.folder / "server.log",
                                 cwd=self.cwd, env=self.env)
            self.addCleanup(self.server.kill)
            self.env["MHICS_SERVER"] = self.server.address
        else:
            self.assertEqual(shlex.split(command), self.server.command)
            self.server.stop()
            self.server.start()

    def shell(self, commands: str) -> str:
        """As in one terminal, the folder and the PATH carry over."""
        if PAGE_ADDRESS in commands:
            commands = commands.replace(PAGE_ADDRESS, self.env["MHICS_SERVER"])
        output = self.run_program("bash", "-eo", "pipefail", "-c",
                                  commands + 'printf "\\0%s\\0%s" "$PWD" "$PATH"',
                                  cwd=self.cwd, env=self.env)
        output, cwd, self.env["PATH"] = output.split("\0")
        self.cwd = Path(cwd)
        return output

    def test_every_step_does_what_the_page_says(self) -> None:
        output = ""
        games = []
        for file, language, text in BLOCK.findall(Path("docs/tutorial.md").read_text("utf-8")):
            if file:
                (self.cwd / file).write_text(text)
            elif language == "text":
                for line in text.splitlines():
                    self.assertIn(without_numbers(line), without_numbers(output))
            elif text.startswith("mhics serve"):
                self.start_or_restart(text)
            else:
                self.assertEqual(language, "sh")
                output = self.shell(text)
                if "build/gate" in text:
                    games.append([int(share) for share in re.findall(r"(\d+)% right\n", output)])

        in_process, on_server, after_restart = games
        self.assertEqual(in_process, on_server)
        self.assertGreater(in_process[-1], max(90, in_process[0] + 10))
        self.assertGreater(after_restart[0], 90)


if __name__ == "__main__":
    unittest.main()
