"""What a real server makes of a data folder with a damaged log, and who else can read it."""

import json
import os
import shutil
import subprocess
import unittest
from pathlib import Path
from typing import Any

from postgres import unprivileged, unprivileged_folder
from serving import MHICS, ProgramTest, Server

VILLAGER = Path("archetypes/villager.yaml").absolute()
OLD = Path("tests/fixtures/format-1")
NPCS = [f"npc-{number}" for number in range(7)]


class FolderTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.data = self.folder / "data"

    def mhics(self, server: Server, *words: str | Path, **options: Any) -> str:
        return self.run_program(MHICS, *words, "--server", server.address, **options)

    def spawn(self, server: Server, npc: str) -> None:
        """The end of the stream acknowledges its save."""
        self.mhics(server, "play", VILLAGER, input=json.dumps({"time": 0, "npcs": [{"id": npc}]}))

    def brains(self, server: Server) -> list[str]:
        listed = json.loads(self.mhics(server, "brain", "list", "--json"))
        return [brain["id"] for brain in listed["brains"]]

    def store(self, *words: str | Path, status: int = 0) -> str:
        return self.run_program(MHICS, "store", *words, "--data", self.data, status=status)


class WriteAheadLog(FolderTest):
    def log(self) -> Path:
        """The newest. An empty one stays until the next flush."""
        return max(self.data.glob("store/*.log"))

    def files(self) -> dict[Path, bytes]:
        return {file: file.read_bytes() for file in self.data.glob("store/*")}

    def crash(self) -> tuple[bytes, list[int]]:
        """Returns the log of a killed server, and where each NPC's save begins in it."""
        self.serve(VILLAGER).stop()
        server = self.serve(VILLAGER, "--save-interval=86400")
        starts = []
        for npc in NPCS:
            starts.append(self.log().stat().st_size)
            self.spawn(server, npc)
        server.kill()
        return self.log().read_bytes(), starts

    def assert_serves(self, npcs: list[str]) -> None:
        self.assertIn(f": {len(npcs)} brain", self.store("verify"))
        server = self.serve(VILLAGER)
        self.assertEqual(self.brains(server), npcs)
        self.spawn(server, "one more")
        server.kill()
        self.assertIn(f": {len(npcs) + 1} brain", self.store("verify"))

    def assert_refused(self) -> None:
        before = self.files()
        lost = "acknowledged writes are lost.*mhics store salvage"
        self.assertRaisesRegex(AssertionError, lost, self.serve, VILLAGER)
        self.assertRegex(self.store("verify", status=1), lost)
        self.assertEqual(self.files(), before)

    def renew(self) -> None:
        """Puts the data folder back as it was at the first call."""
        original = self.folder / "original"
        if not original.exists():
            shutil.copytree(self.data, original)
        shutil.rmtree(self.data)
        shutil.copytree(original, self.data)

    def test_a_clean_stop_needs_no_log(self) -> None:
        server = self.serve(VILLAGER)
        for npc in NPCS:
            self.spawn(server, npc)
        for verb in "create", "delete":
            self.mhics(server, "snapshot", verb, "brief")
        self.mhics(server, "snapshot", "create", "kept")
        server.stop()
        self.assertEqual(self.log().read_bytes(), b"")
        self.log().unlink()
        self.assertIn("1 snapshot", self.store("verify"))
        self.assert_serves(NPCS)

    def test_lost_writes_are_refused_and_salvage_keeps_those_before(self) -> None:
        log, starts = self.crash()
        at = starts[3]
        for name, damaged, kept in [
            ("deleted", None, 0),
            ("cut between records", log[:at], 3),
            ("cut in the last record", log[:-1], 6),
            ("a length bit", log[:at + 5] + bytes([log[at + 5] ^ 0x40]) + log[at + 6:], 3),
            ("a payload bit", log[:at + 30] + bytes([log[at + 30] ^ 1]) + log[at + 31:], 3),
            ("zeroed from a record", log[:at].ljust(len(log), b"\0"), 3),
            ("zeroed from within one", log[:at + 30].ljust(len(log), b"\0"), 3),
        ]:
            with self.subTest(name):
                self.renew()
                if damaged is None:
                    self.log().unlink()
                else:
                    self.log().write_bytes(damaged)
                self.assert_refused()
                self.assertIn("log is damaged", self.store("salvage", "--to", self.folder / name))
                shutil.rmtree(self.data)
                (self.folder / name).rename(self.data)
                self.assertEqual(self.log().read_bytes(), b"")
                self.assert_serves(NPCS[:kept])

    def test_a_gap_before_sound_records_is_refused(self) -> None:
        log, starts = self.crash()
        self.log().write_bytes(log[:starts[2]] + log[starts[3]:])
        self.assert_refused()

    def test_a_manifest_that_lost_its_last_flush_is_refused(self) -> None:
        server = self.serve(VILLAGER)
        [manifest] = self.data.glob("store/MANIFEST-*")
        size = manifest.stat().st_size
        self.spawn(server, "anna")
        server.stop()
        os.truncate(manifest, size)
        self.assert_refused()

    def test_a_write_that_a_power_cut_tore_is_dropped(self) -> None:
        log, starts = self.crash()
        begun = log[starts[-1]:][:30]
        for name, tail in [("nothing", b""), ("cut short", begun), ("zeroes", bytes(4096)),
                           ("half zeroes", begun + bytes(40_000)), ("garbage", b"\x01" * 4096)]:
            with self.subTest(name):
                self.renew()
                self.log().write_bytes(log + tail)
                self.assert_serves(NPCS)

    def test_an_older_backup_is_no_loss_and_is_watched_from_then_on(self) -> None:
        backups = f"--backup-dir={self.folder / 'backups'}"
        server = self.serve(VILLAGER, backups)
        self.spawn(server, "anna")
        self.mhics(server, "backup", "create")
        self.spawn(server, "bert")
        server.kill()
        self.run_program(MHICS, "backup", "restore", backups, "--data", self.data, "--replace")
        self.assert_serves(["anna"])
        self.log().unlink()
        self.assert_refused()


class Permissions(FolderTest):
    def setUp(self) -> None:
        super().setUp()
        self.addCleanup(os.umask, os.umask(0))
        self.backups = self.folder / "backups"

    def exposed(self) -> list[Path]:
        """The files that a group or others can reach from the test's folder."""
        def within(folder: Path) -> list[Path]:
            return [file for entry in folder.iterdir() if entry.stat().st_mode & 0o077
                    for file in (within(entry) if entry.is_dir() else [entry])]
        return [file for file in within(self.folder) if file.name != "server.log"]

    def test_stores_backups_and_copies_are_private_in_folders_that_are_not(self) -> None:
        folders = [self.data, self.backups, self.folder / "salvaged", self.folder / "restored"]
        for folder in folders:
            folder.mkdir()
        server = self.serve(VILLAGER, f"--backup-dir={self.backups}")
        self.spawn(server, "anna")
        self.mhics(server, "backup", "create")
        server.stop()
        self.store("salvage", "--to", self.folder / "salvaged")
        for data in self.data, self.folder / "restored", self.folder / "new/deep":
            self.run_program(MHICS, "backup", "restore", "--backup-dir", self.backups,
                             "--data", data, "--replace")
        self.assertEqual(self.exposed(), [])
        self.assertEqual({folder.stat().st_mode & 0o777 for folder in folders}, {0o777})

    def test_a_start_closes_what_was_left_open(self) -> None:
        shutil.copytree(OLD / "data", self.data)
        server = self.serve(OLD / "archetypes", f"--backup-dir={self.backups}")
        self.mhics(server, "backup", "create")
        server.stop()
        shutil.copytree(OLD / "data/store", self.data / "store-replaced-1")
        self.run_program("chmod", "-R", "a+rX", self.data, self.backups)
        self.assertIn(self.data / "store/CURRENT", self.exposed())
        server.start()
        self.assertEqual(self.exposed(), [])

    def test_a_volume_that_only_a_group_opens_works_and_keeps_its_mode(self) -> None:
        """As Kubernetes' fsGroup leaves it. Only root can make it another user's, too."""
        home = unprivileged_folder()
        self.addCleanup(shutil.rmtree, home)
        volume = home / "volume"
        shutil.copytree(OLD / "data", volume)
        shutil.copytree(OLD / "archetypes", home / "archetypes")
        shutil.copy(MHICS, home / "mhics")
        group = subprocess.check_output(unprivileged("id", "-g"), text=True).strip()
        self.run_program("chgrp", "-R", group, volume)
        self.run_program("chmod", "-R", "g+rwXs,o=", volume)
        server = Server(unprivileged(home / "mhics", "serve", "--data", volume, "--archetypes",
                                     home / "archetypes"), self.folder / "server.log")
        self.addCleanup(server.kill)
        self.assertEqual(len(self.brains(server)), 4)
        server.stop()
        self.assertNotIn("every user", server.log.read_text())
        self.assertEqual(volume.stat().st_mode & 0o7777, 0o2770)

        (volume / "store").chmod(0o2775)
        server.start()
        still_open = (volume / "store").stat().st_mode & 0o007 != 0
        self.assertEqual(still_open, os.geteuid() == 0)
        self.assertEqual("every user can read" in server.log.read_text(), still_open)


if __name__ == "__main__":
    unittest.main()
