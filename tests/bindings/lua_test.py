"""The Lua module under LuaJIT, and the mod in a real minetest-server. Both load the bundle."""

import json
import re
import shutil
import subprocess
import time
import unittest
from pathlib import Path

from binding import BindingTest
from private_network import enter_private_network
from serving import MHICS, PATIENCE, code_blocks

MOD = Path("examples/minetest/mhics_wolves")


class Lua(BindingTest):
    @classmethod
    def setUpClass(cls) -> None:
        cls.make_bundle()

    def luajit(self, script: Path) -> list[str | Path]:
        native = self.bundle / "native"
        return ["env", f"LUA_PATH={native}/lua/?.lua", "luajit", script.absolute(),
                native / "lib/libmhics.so"]

    def setUp(self) -> None:
        super().setUp()
        self.cases = self.luajit(Path("tests/bindings/cases.lua"))

    def test_it_declares_every_call(self) -> None:
        self.check_every_call_is_declared(Path("client/lua/mhics.lua").read_text())

    def test_every_call(self) -> None:
        self.check_in_process_and_on_a_server(self.cases)

    def test_npcs_act_through_an_outage(self) -> None:
        self.check_outage(self.cases)

    def test_credentials(self) -> None:
        self.check_credentials(self.cases)

    def test_the_manuals_game_learns(self) -> None:
        (source,) = code_blocks("docs/lua.md", "lua")
        (self.folder / "game.lua").write_text(source)
        self.check_fisher_learns(self.run_program(*self.luajit(self.folder / "game.lua")))


class Minetest(BindingTest):
    def await_more(self, pattern: str) -> None:
        """Until the log has it once more than it has now."""
        def count() -> int:
            return len(re.findall(pattern, self.log.read_text()))

        deadline, before = time.monotonic() + PATIENCE, count()
        while count() == before:
            self.assertTrue(self.game.poll() is None and time.monotonic() < deadline,
                            f"no {pattern} in:\n{self.log.read_text()}")
            time.sleep(0.05)

    def test_wolves_hunt_by_their_brain_and_through_an_outage(self) -> None:
        self.make_bundle()
        server = self.serve(MOD / "wolf.yaml")
        mods = self.folder / "world/worldmods"
        shutil.copytree(MOD, mods / MOD.name)
        shutil.copytree("tests/bindings/meadow", mods / "meadow")
        for folder in "lib", "lua":
            shutil.copytree(self.bundle / "native" / folder, mods / MOD.name / folder)
        settings = {"bind_address": "127.0.0.1", "ipv6_server": "false", "server_announce": "false",
                    "mg_name": "singlenode", "fixed_map_seed": "1",
                    "secure.trusted_mods": MOD.name, "mhics_wolves.server": server.address}
        (self.folder / "minetest.conf").write_text(
            "".join(f"{name} = {value}\n" for name, value in settings.items()))

        self.log = self.folder / "game.log"
        with self.log.open("w") as log, subprocess.Popen(
                ["/usr/lib/minetest/minetestserver", "--world", "world", "--gameid", "devtest",
                 "--config", "minetest.conf", "--logfile", ""],
                cwd=self.folder, env={"HOME": str(self.folder)}, stderr=log) as self.game:
            try:
                for _ in range(6):
                    self.await_more(r"wolves-\d+ bites a hare")
                wolf = re.findall(r"(wolves-\d+) bites", self.log.read_text())[-1]
                explained = json.loads(self.run_program(
                    MHICS, "brain", "explain", wolf, "--json", "--server", server.address))
                self.assertEqual(explained["shared_brain"], "wolves")

                server.stop()
                self.await_more("bites a hare")
                self.await_more("bites a hare")
                self.assertIn("mhics: NPCs act locally", self.log.read_text())
                server.start()
                self.assertIn("hunt target", self.run_program(
                    MHICS, "brain", "show", "wolves", "--server", server.address))
                if "answers frames again" not in self.log.read_text():
                    self.await_more("answers frames again")
                self.await_more("bites a hare")
                self.game.terminate()
                self.assertEqual(self.game.wait(PATIENCE), 0)
            finally:
                self.game.kill()
        self.assertNotRegex(self.log.read_text(), r"ERROR|mhics: wolves-")


if __name__ == "__main__":
    enter_private_network()
    unittest.main()
