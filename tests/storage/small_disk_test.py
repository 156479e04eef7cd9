"""A real server whose data folder is on a file system of 64 MiB."""

import json
import subprocess
import unittest

from postgres import until
from private_network import enter_private_network
from serving import MHICS, ProgramTest

VILLAGER = "archetypes/villager.yaml"


class SmallDisk(ProgramTest):
    def test_scheduled_snapshots_leave_the_last_room_to_saves(self) -> None:
        (data := self.folder / "data").mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", data], check=True)
        self.addCleanup(lambda: subprocess.run(["umount", data], check=True))
        server = self.serve(VILLAGER, "--snapshot-interval=0.05")
        self.run_program(MHICS, "play", VILLAGER, "--server", server.address,
                         input=json.dumps({"time": 0, "npcs": [{"id": "anna"}]}))

        def snapshots() -> str:
            return self.run_program(MHICS, "snapshot", "list", "--server", server.address)

        until(lambda: "MiB free, which saves may need" in server.log.read_text(), "a refusal")
        self.assertNotIn("scheduled", snapshots())
        subprocess.run(["mount", "-o", "remount,size=1g", data], check=True)
        until(lambda: "scheduled" in snapshots(), "a snapshot")


if __name__ == "__main__":
    enter_private_network()
    unittest.main()
